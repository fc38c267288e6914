//! Dead code elimination by mark and sweep, which removes whole loops too.

use slotmap::SecondaryMap;

use super::editor::{Editor, must_stay};
use crate::graph::NodeId;

/// Removes the dead nodes. Returns the others, each after its producers except around a cycle.
pub fn sweep(editor: &mut Editor) -> Vec<NodeId> {
    let graph = &*editor.graph;
    let mut live = SecondaryMap::with_capacity(graph.nodes().len());
    let (mut order, mut path) = (Vec::with_capacity(graph.nodes().len()), Vec::new());
    for (root, _) in graph.nodes().filter(|(_, node)| must_stay(&node.op)) {
        if live.insert(root, ()).is_none() {
            path.push((root, graph[root].inputs().iter()));
        }
        while let Some((node, inputs)) = path.last_mut() {
            let mut producers = inputs.map(|&input| graph.producer(input).node);
            if let Some(next) = producers.find(|&producer| live.insert(producer, ()).is_none()) {
                path.push((next, graph[next].inputs().iter()));
            } else {
                order.push(*node);
                path.pop();
            }
        }
    }
    if order.len() < graph.nodes().len() {
        let ids = graph.nodes().map(|(id, _)| id);
        let dead: Vec<NodeId> = ids.filter(|&id| !live.contains_key(id)).collect();
        dead.into_iter().for_each(|node| editor.remove(node));
    }
    order
}
