//! Follows a value through the ops that only copy it: forks, syncs and buffers without initial
//! tokens.

use slotmap::SecondaryMap;

use crate::base::bits::Bits;
use crate::graph::{ChannelId, Compute, Graph, Node, Op};

/// How many forks and buffers `origin` looks through.
const MOST_HOPS: usize = 16;

/// The channel whose values this one repeats, token for token.
pub fn origin(graph: &Graph, mut channel: ChannelId) -> ChannelId {
    for _ in 0..MOST_HOPS {
        let port = graph.producer(channel);
        let node = &graph[port.node];
        channel = match node.op {
            Op::Sync => node.inputs()[port.index as usize],
            _ if repeats_its_input(node) => node.inputs()[0],
            _ => break,
        };
    }
    channel
}

fn repeats_its_input(node: &Node) -> bool {
    match &node.op {
        Op::Fork | Op::LazyFork | Op::Branch => true,
        Op::Merge => node.inputs().len() == 1,
        Op::Buffer(buffer) => buffer.initial.is_empty(),
        _ => false,
    }
}

/// The channels that carry a constant, as far as can be seen without analysis.
pub fn constants(graph: &Graph) -> SecondaryMap<ChannelId, ()> {
    let nodes = graph.nodes().filter(|(_, n)| matches!(n.op, Op::Compute(Compute::Constant(_))));
    let mut pending: Vec<ChannelId> = nodes.map(|(_, node)| node.outputs()[0]).collect();
    let mut found = SecondaryMap::new();
    while let Some(channel) = pending.pop() {
        found.insert(channel, ());
        for port in graph[channel].uses() {
            let user = &graph[port.node];
            match user.op {
                Op::Sync => pending.push(user.outputs()[port.index as usize]),
                _ if repeats_its_input(user) => pending.extend(user.outputs()),
                _ => {}
            }
        }
    }
    found
}

/// The one value that the channel carries, if it plainly has only one.
pub fn constant(graph: &Graph, channel: ChannelId) -> Option<&Bits> {
    match &graph.definition(origin(graph, channel)).op {
        Op::Compute(Compute::Constant(value)) => Some(value),
        _ => None,
    }
}
