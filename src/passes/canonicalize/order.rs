//! Puts nodes back in the order of the source, which the printed IR and the RTL follow.

use slotmap::SecondaryMap;

use super::editor::Channels;
use crate::graph::{ChannelId, Graph, NodeId};

/// Forks and buffers are yet to make a graph up to about this many times as large. Room for them
/// costs nothing until it is written, and saves copying the graph each time that it doubles.
const GROWTH: usize = 3;

/// `nodes` are all of the graph's. Those from one place in the source keep the order given.
pub fn in_source_order(graph: &Graph, mut nodes: Vec<NodeId>) -> Graph {
    nodes.sort_by_cached_key(|&node| graph[node].span.start);
    let mut sorted = Graph::with_capacity(GROWTH * nodes.len(), GROWTH * graph.channels().len());
    let mut copies = SecondaryMap::with_capacity(graph.channels().len());
    for &output in nodes.iter().flat_map(|&node| graph[node].outputs()) {
        let channel = &graph[output];
        copies.insert(output, sorted.add_channel(channel.ty.clone(), channel.name.clone()));
    }
    let copied = |channels: &[ChannelId]| channels.iter().map(|&c| copies[c]).collect::<Channels>();
    for node in nodes.into_iter().map(|node| &graph[node]) {
        sorted.add_node(
            node.op.clone(),
            &copied(node.inputs()),
            &copied(node.outputs()),
            node.span,
        );
    }
    sorted
}
