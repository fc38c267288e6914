//! Removes eager forks and sinks. Neither holds a token, so use counts say all that they did.
//!
//! ```text
//! %c:2 = fork [2] %a   =>   return %a, %a
//! sink %b
//! return %c#0, %c#1
//! ```

use crate::graph::{ChannelId, Graph, NodeId, Op};

pub fn dematerialize(graph: &mut Graph) {
    let nodes: Vec<NodeId> = graph
        .nodes()
        .filter(|(_, node)| matches!(node.op, Op::Fork | Op::Sink))
        .map(|(id, _)| id)
        .collect();
    // From the root of each tree of forks down, so that a use moves only once.
    for &node in &nodes {
        if graph.contains(node) && !follows_fork(graph, node) {
            remove_tree(graph, node);
        }
    }
    // What is left hangs on rings of forks, which no token can enter.
    for node in nodes {
        if graph.contains(node) {
            let (outputs, span) = (graph[node].outputs().to_vec(), graph[node].span);
            for output in outputs {
                let never = graph.add_value(Op::Never, &[], graph[output].ty.clone(), span);
                graph.replace_uses(output, never);
            }
            graph.remove_node(node);
        }
    }
}

fn follows_fork(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.definition(graph[node].inputs()[0]).op, Op::Fork)
}

fn remove_tree(graph: &mut Graph, root: NodeId) {
    let source = graph[root].inputs()[0];
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        let copies: Vec<ChannelId> = graph[node].outputs().to_vec();
        for copy in copies {
            let users = graph[copy].uses().iter().map(|port| port.node);
            pending.extend(users.filter(|&user| matches!(graph[user].op, Op::Fork | Op::Sink)));
            graph.replace_uses(copy, source);
        }
        graph.remove_node(node);
    }
}
