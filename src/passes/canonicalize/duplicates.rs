//! Common subexpressions: merges stateless ops that have the same inputs.
//!
//! Two such ops already move in step, since they share a fork. Buffers and merges are left alone:
//! two buffers hold more than one, and two merges may choose differently.

use std::hash::BuildHasher;
use std::mem::{Discriminant, discriminant};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Fired;
use super::editor::{Channels, Editor};
use super::inspect::{Inspect, is_pure};
use crate::base::types::Type;
use crate::graph::{Compute, Graph, NodeId, Op};

/// A twin is looked for among the users of an input that has at most this many.
const MOST_USERS_SEARCHED: usize = 8;

/// The nodes with no such input, by the hash of their key. An entry may be out of date, so a hit is
/// compared in full.
#[derive(Default)]
pub struct Seen(FxHashMap<u64, NodeId>);

#[derive(PartialEq, Hash)]
struct Key<'a> {
    op: Discriminant<Op>,
    compute: Option<&'a Compute>,
    inputs: Channels,
    result: &'a Type,
}

fn key(graph: &Graph, node: NodeId) -> Option<Key<'_>> {
    let node = &graph[node];
    let steers = matches!(node.op, Op::Mux | Op::CondBranch);
    // Steady inputs have no fork that would keep two ops in step.
    let in_step = node.inputs().iter().any(|&input| !graph.is_steady(input));
    if !(node.is_steady()
        || matches!(node.op, Op::Never)
        || in_step && (steers || is_pure(&node.op)))
    {
        return None;
    }
    let compute = if let Op::Compute(compute) = &node.op { Some(compute) } else { None };
    let mut inputs = Channels::from(node.inputs());
    match compute {
        Some(Compute::Join) => inputs.sort_unstable(),
        Some(Compute::Arith(operator)) if operator.is_commutative() => inputs.sort_unstable(),
        _ => {}
    }
    let result = &graph[*node.outputs().first()?].ty;
    Some(Key { op: discriminant(&node.op), compute, inputs, result })
}

impl Seen {
    pub fn merge(&mut self, editor: &mut Editor, node: NodeId) -> Fired {
        let twin = self.twin(editor.graph, node)?;
        let mut pair = [node, twin];
        pair.sort_by_key(|&id| (editor.graph[id].span, id));
        let [first, second] = pair;
        editor.forward_all(&editor.outputs(second), &editor.outputs(first));
        editor.revisit(first);
        Some("common-subexpression")
    }

    fn twin(&mut self, graph: &Graph, node: NodeId) -> Option<NodeId> {
        let inputs = graph[node].inputs();
        let users = inputs.iter().map(|&input| graph[input].uses()).min_by_key(|uses| uses.len());
        if let Some(users) = users.filter(|users| users.len() <= MOST_USERS_SEARCHED) {
            return users.iter().map(|port| port.node).find(|&other| {
                other != node
                    && discriminant(&graph[other].op) == discriminant(&graph[node].op)
                    && graph[other].inputs().len() == inputs.len()
                    && inputs.iter().take(2).all(|input| graph[other].inputs().contains(input))
                    && key(graph, node).is_some_and(|own| key(graph, other) == Some(own))
            });
        }
        let own = key(graph, node)?;
        let entry = self.0.entry(FxBuildHasher.hash_one(&own)).or_insert(node);
        if *entry != node && graph.contains(*entry) && key(graph, *entry) == Some(own) {
            return Some(*entry);
        }
        *entry = node;
        None
    }
}
