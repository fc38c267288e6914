//! The instance of a module that the user supplies for a function without a body.

use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::base::stream::{ModuleEnd, Stream};
use crate::base::types::{INDEX_WIDTH, Type};
use crate::graph::{Buffer, BufferKind, ChannelId, Compute, Graph, Op, Purpose};

/// Takes each token of `arguments` apart for the module's inputs, and gathers its outputs for
/// `results`, which is the channel of the stream `answers`.
pub fn instantiate(
    graph: &mut Graph,
    module: ModuleEnd,
    answers: &Stream,
    arguments: ChannelId,
    results: Option<ChannelId>,
) {
    let span = answers.span;
    let on_port = |ty: &Type| match ty {
        Type::Index if module.index_width != INDEX_WIDTH => Type::Int(module.index_width),
        _ => ty.clone(),
    };
    let resize = |graph: &mut Graph, channel: ChannelId, ty: Type| {
        if graph[channel].ty == ty {
            return channel;
        }
        let is_wider = ty.width() > graph[channel].ty.width();
        let operator = if is_wider { Operator::SignExtend } else { Operator::Extract { low: 0 } };
        graph.add_value(Op::Compute(Compute::Arith(operator)), &[channel], ty, span)
    };
    let fields = |ty: &Type| Vec::from_iter(ty.fields().iter().map(|field| field.ty.clone()));

    let given = fields(&graph[arguments].ty);
    let mut inputs = Vec::from_iter(given.iter().map(|ty| graph.add_channel(ty.clone(), None)));
    graph.add_node(Op::Unpack, &[arguments], &inputs, span);
    let start = inputs.split_off(inputs.len() - 1);
    inputs
        .iter_mut()
        .zip(&given)
        .for_each(|(input, ty)| *input = resize(graph, *input, on_port(ty)));
    inputs.push(graph.add_value(Op::Compute(Compute::Join), &start, Type::None, span));

    let mut returned = fields(&answers.ty);
    returned.pop();
    let ports = returned.iter().map(on_port).chain([Type::None]);
    let mut outputs = Vec::from_iter(ports.map(|ty| graph.add_channel(ty, None)));
    graph.add_node(
        Op::Instance { callee: module.function, memories: [].into() },
        &inputs,
        &outputs,
        span,
    );
    let Some(results) = results else { return };
    let done = outputs.split_off(outputs.len() - 1);
    outputs.iter_mut().zip(returned).for_each(|(output, ty)| *output = resize(graph, *output, ty));
    let bit = Op::Compute(Compute::Constant(Bits::zero(1)));
    outputs.push(graph.add_value(bit, &done, Type::BOOL, span));
    let packed = graph.add_value(Op::Compute(Compute::Pack), &outputs, answers.ty.clone(), span);
    // A module that answers early leaves here the results of every call that is under way.
    let queue = Buffer::new(BufferKind::Queue, module.latency + 2, Purpose::Stream);
    graph.add_node(Op::Buffer(queue), &[packed], &[results], span);
}
