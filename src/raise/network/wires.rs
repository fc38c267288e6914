//! Follows tokens through the ops that only hand them on: forks, buffers and the like.

use slotmap::SecondaryMap;

use crate::base::bits::Bits;
use crate::graph::{ChannelId, Compute, Graph, Node, Op};

/// The outputs to which a node hands the tokens of one of its inputs, and nothing else.
fn wired_outputs(node: &Node, input: usize) -> &[ChannelId] {
    match node.op {
        Op::Fork | Op::Branch | Op::Buffer(_) => node.outputs(),
        Op::Merge if node.inputs().len() == 1 => node.outputs(),
        Op::Load if input == node.inputs().len() - 2 => &node.outputs()[..1],
        _ => &[],
    }
}

/// Where a channel's tokens come from.
#[derive(Clone)]
pub struct Origin {
    pub channel: ChannelId,
    /// The initial token on the way.
    pub resting: Option<Bits>,
    /// The first channel after the last buffer. All that it leads to share one token at a time.
    pub unbuffered: ChannelId,
}

/// `None` if a path holds several initial tokens.
pub fn origins(graph: &Graph) -> Option<SecondaryMap<ChannelId, Origin>> {
    let mut wired = SecondaryMap::new();
    for (_, node) in graph.nodes() {
        let outputs = (0..node.inputs().len()).flat_map(|input| wired_outputs(node, input));
        wired.extend(outputs.map(|&output| (output, ())));
    }
    let produced = graph.channels().map(|(id, _)| id).filter(|&id| !wired.contains_key(id));
    let mut pending: Vec<_> =
        produced.map(|id| (id, Origin { channel: id, resting: None, unbuffered: id })).collect();
    let mut origins = SecondaryMap::new();
    while let Some((channel, origin)) = pending.pop() {
        for port in graph[channel].uses() {
            let node = &graph[port.node];
            let initial = if let Op::Buffer(buffer) = &node.op { &buffer.initial[..] } else { &[] };
            let mut tokens = initial.iter().chain(&origin.resting).cloned();
            let (token, None) = (tokens.next(), tokens.next()) else { return None };
            for &output in wired_outputs(node, port.index as usize) {
                let is_buffer = matches!(node.op, Op::Buffer(_));
                let unbuffered = if is_buffer { output } else { origin.unbuffered };
                pending.push((output, Origin { resting: token.clone(), unbuffered, ..origin }));
            }
        }
        origins.insert(channel, origin);
    }
    Some(origins)
}

/// The channels that offer one constant for ever.
pub fn endless_channels(graph: &Graph) -> SecondaryMap<ChannelId, Bits> {
    let mut endless = SecondaryMap::new();
    let sources = graph.nodes().filter(|(_, node)| node.inputs().is_empty());
    let mut pending: Vec<(&Node, Bits)> = sources.map(|(_, node)| (node, Bits::NONE)).collect();
    while let Some((node, input)) = pending.pop() {
        let value = match &node.op {
            Op::Source => Bits::NONE,
            Op::Compute(Compute::Constant(value)) => value.clone(),
            Op::Buffer(buffer) if !buffer.initial.is_empty() => continue,
            Op::Fork | Op::Branch | Op::Buffer(_) => input,
            Op::Merge if node.inputs().len() == 1 => input,
            _ => continue,
        };
        for &output in node.outputs() {
            pending
                .extend(graph[output].uses().iter().map(|port| (&graph[port.node], value.clone())));
            endless.insert(output, value.clone());
        }
    }
    endless
}
