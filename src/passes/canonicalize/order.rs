//! Puts nodes back in the order of the source, which the printed IR and the RTL follow.

use slotmap::SecondaryMap;

use super::editor::Channels;
use crate::graph::{ChannelId, Graph, NodeId};

/// `nodes` are all of the graph's. Those from one place in the source keep the order given.
pub fn in_source_order(graph: &Graph, mut nodes: Vec<NodeId>) -> Graph {
    nodes.sort_by_cached_key(|&node| graph[node].span.start);
    let mut sorted = Graph::with_capacity(nodes.len(), graph.channels().len());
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
