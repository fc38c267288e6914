//! Puts the pipelines of a kernel's tasks into one graph. Every task takes each call's arguments,
//! and the call is done when all tasks are.

use std::sync::Arc;

use super::memories::{self, Client};
use super::streams::Streams;
use crate::base::bits::Bits;
use crate::base::types::Type;
use crate::graph::{self, Carries, ChannelId, Compute, Graph, Op, ParamKind};
use crate::kernel::ir::{Deferred, Function};
use crate::nest::{Access, Nest, Node, Storage};
use crate::schedule::Scheduled;

/// Takes the pipelines out of `tasks`, the last of which has the results.
pub fn assemble(tasks: &mut [Scheduled], kernel: &Function, signature: &graph::Function) -> Graph {
    let (mut graph, span) = (Graph::default(), signature.span);
    let mut streams = Streams::default();
    let mut arguments: Vec<ChannelId> = Vec::new();
    for (position, param) in signature.params.iter().enumerate() {
        let ParamKind::Channel(ty) = &param.kind else { continue };
        let input = graph.add_channel(ty.clone(), Some(param.name.clone()));
        graph.add_node(Op::Input(position), &[], &[input], span);
        match param.carries {
            Carries::Calls => arguments.push(input),
            Carries::Stream | Carries::Elements(_) | Carries::Bus(_) => {
                _ = streams.inputs.insert(position, input)
            }
        }
    }
    for (&input, _) in kernel.deferred.iter().filter(|d| *d.1 == Deferred::Ignored) {
        let ty = graph[arguments[input]].ty.clone();
        let zero = Op::Compute(Compute::Constant(Bits::zero(ty.width())));
        arguments[input] = graph.add_value(zero, &[], ty, span);
    }
    let mut results: Vec<ChannelId> = Vec::new();
    for (position, output) in signature.outputs.iter().enumerate() {
        let channel = graph.add_channel(output.ty.clone(), Some(output.name.clone()));
        graph.add_node(Op::Output(position), &[channel], &[], span);
        match output.carries {
            Carries::Calls => results.push(channel),
            Carries::Stream | Carries::Elements(_) | Carries::Bus(_) => {
                _ = streams.outputs.insert(position, channel)
            }
        }
    }

    let mut outputs = vec![Vec::new(); tasks.len() - 1];
    let done = results.pop().expect("a kernel's last result says that a call is done");
    outputs.push(results);
    let parts = match tasks.len() {
        1 => vec![done],
        _ => {
            let part = |_| graph.add_channel(Type::None, Some("task_done".into()));
            let parts: Vec<ChannelId> = tasks.iter().map(part).collect();
            graph.add_node(Op::Compute(Compute::Join), &parts, &[done], span);
            parts
        }
    };
    let mut clients = Vec::new();
    for ((task, mut outputs), done) in tasks.iter_mut().zip(outputs).zip(parts) {
        let mut inputs = arguments.clone();
        outputs.push(done);
        for client in add_clients(&mut graph, &task.nest) {
            inputs.push(client.reply);
            outputs.extend(std::iter::once(client.address).chain(client.data));
            clients.push(client);
        }
        for end in task.nest.transfers().into_keys() {
            let channel = streams.channel(&mut graph, &task.nest.streams[end.stream], end);
            if end.is_written { &mut outputs } else { &mut inputs }.push(channel);
        }
        let pipeline = Arc::new(std::mem::take(&mut task.pipeline));
        graph.add_node(Op::Pipeline(pipeline), &inputs, &outputs, span);
    }
    memories::connect(&mut graph, kernel, &tasks[0].nest.memories, clients);
    streams.finish(&mut graph, &tasks[tasks.len() - 1].nest.streams, span);
    graph
}

/// The channels for each access to a memory behind channels.
fn add_clients(graph: &mut Graph, nest: &Nest) -> Vec<Client> {
    let accesses = nest.nodes.iter().filter_map(|node| Some((node, node.access()?)));
    let client = |(node, access): (&Node, Access)| {
        let memory = &nest.memories[access.memory];
        let (Storage::Argument { position: param, .. }, false) = (&memory.storage, memory.is_ram())
        else {
            return None;
        };
        let name = &memory.name;
        let mut channel =
            |ty: Type, role: &str| graph.add_channel(ty, Some(format!("{name}_{role}").into()));
        let element = memory.ty.element.clone();
        let address = channel(Type::Int(memory.address_width()), "address");
        let (data, reply) = match node.is_store() {
            true => (Some(channel(element, "stored")), channel(Type::None, "done")),
            false => (None, channel(element, "loaded")),
        };
        Some(Client { param: *param, port: access.port, span: node.span, address, data, reply })
    };
    accesses.filter_map(client).collect()
}
