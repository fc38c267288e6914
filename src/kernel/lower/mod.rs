//! Lowers a prepared kernel to a graph: one pipeline, and the memories around it.

mod flow;
mod gates;
mod if_convert;
mod memories;

use std::sync::Arc;

use super::ir::{Deferred, Module};
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::base::types::Type;
use crate::graph::{self, ChannelId, Compute, Graph, Op, ParamKind};
use crate::nest::Nest;
use crate::schedule::{self, Scheduled};
use crate::target::Target;
pub use if_convert::if_convert;
use memories::Client;

/// `module` is what `prepare` gives, and `signature` the function that the graph will be the body
/// of. Without a period, the one with the shortest estimated run time is taken.
pub fn lower(
    module: &Module,
    signature: &graph::Function,
    period: Option<f32>,
    target: &Target,
) -> Result<Graph, Diagnostic> {
    let nest = if_convert(module, signature)?;
    Ok(lower_nest(nest, module, signature, period, target)?.0)
}

/// `lower`, for a kernel that is a nest already. Also gives the nest as it was scheduled.
pub fn lower_nest(
    nest: Nest,
    module: &Module,
    signature: &graph::Function,
    period: Option<f32>,
    target: &Target,
) -> Result<(Graph, Nest), Diagnostic> {
    let span = signature.span;
    let Scheduled { pipeline, nest } = schedule::pipeline(nest, period, target)?;

    let mut graph = Graph::default();
    let (mut inputs, mut outputs): (Vec<ChannelId>, Vec<ChannelId>) = Default::default();
    for (position, param) in signature.params.iter().enumerate() {
        if let ParamKind::Channel(ty) = &param.kind {
            inputs.push(graph.add_channel(ty.clone(), Some(param.name.clone())));
            graph.add_node(Op::Input(position), &[], &inputs[inputs.len() - 1..], span);
        }
    }
    for (&input, _) in module.functions[0].deferred.iter().filter(|d| *d.1 == Deferred::Ignored) {
        let ty = graph[inputs[input]].ty.clone();
        let zero = Op::Compute(Compute::Constant(Bits::zero(ty.width())));
        inputs[input] = graph.add_value(zero, &[], ty, span);
    }
    for (position, output) in signature.outputs.iter().enumerate() {
        outputs.push(graph.add_channel(output.ty.clone(), Some(output.name.clone())));
        graph.add_node(Op::Output(position), &outputs[position..], &[], span);
    }
    let mut clients = Vec::new();
    for (node, access) in nest.nodes.iter().filter_map(|node| Some((node, node.access()?))) {
        let memory = &nest.memories[access.memory];
        if memory.is_ram() {
            continue;
        }
        let (name, is_store) = (&memory.name, node.is_store());
        let mut channel =
            |ty: Type, role: &str| graph.add_channel(ty, Some(format!("{name}_{role}").into()));
        let element = memory.ty.element.clone();
        let address = channel(Type::Int(memory.address_width()), "address");
        let (data, reply) = match is_store {
            true => (Some(channel(element, "stored")), channel(Type::None, "done")),
            false => (None, channel(element, "loaded")),
        };
        inputs.push(reply);
        outputs.extend(std::iter::once(address).chain(data));
        clients.push(Client { access, span: node.span, address, data, reply });
    }
    graph.add_node(Op::Pipeline(Arc::new(pipeline)), &inputs, &outputs, span);
    memories::connect(&mut graph, &module.functions[0], &nest.memories, clients);
    Ok((graph, nest))
}
