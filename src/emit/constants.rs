//! Finds the payloads that a lint tool may prove to be all zeros or all ones.
//!
//! Verilator follows constants through wires and warns of `x >= 0`. The graph cannot always fold
//! such a comparison: its operand may be a constant that a branch or a mux passes on.

use slotmap::SecondaryMap;

use crate::base::operator::Operator;
use crate::graph::{ChannelId, Compute, Graph, Node, NodeId, Op, Port};

/// The set may hold a payload that no tool proves extreme, which costs only a wider comparison.
pub fn may_be_extreme(graph: &Graph) -> SecondaryMap<ChannelId, ()> {
    // Each constant payload, and whether it can be an extreme one.
    let mut pending: Vec<(ChannelId, bool)> = (graph.nodes())
        .filter_map(|(_, node)| match &node.op {
            Op::Compute(Compute::Constant(value)) => {
                Some((node.outputs()[0], value.is_zero() || value.is_ones()))
            }
            Op::Never => Some((node.outputs()[0], true)),
            _ => None,
        })
        .collect();
    let mut found = SecondaryMap::new();
    let mut missing: SecondaryMap<NodeId, usize> = SecondaryMap::new();
    while let Some((channel, extreme)) = pending.pop() {
        if graph[channel].ty.width() == 0 {
            continue;
        }
        if extreme {
            found.insert(channel, ());
        }
        let Port { node: id, index } = graph.consumer(channel);
        let node = &graph[id];
        let left = missing.get(id).copied().unwrap_or_else(|| operands_with_bits(graph, node));
        let Some(weight) = weight(&node.op, index, extreme) else { continue };
        missing.insert(id, left.saturating_sub(weight));
        if (1..=weight).contains(&left) {
            let copies = matches!(node.op, Op::Fork | Op::LazyFork | Op::Branch);
            pending.extend(node.outputs().iter().map(|&output| (output, extreme || !copies)));
        }
    }
    found
}

/// A mux's select is left out: constant values decide a mux without it.
fn operands_with_bits(graph: &Graph, node: &Node) -> usize {
    let operands = &node.inputs()[usize::from(matches!(node.op, Op::Mux))..];
    operands.iter().filter(|&&input| graph[input].ty.width() > 0).count()
}

/// For how many operands a constant at `input` counts; absent if it never reaches a result.
fn weight(op: &Op, input: u32, extreme: bool) -> Option<usize> {
    use Operator::*;
    let all_if = |decides: bool| Some(if decides { usize::MAX } else { 1 });
    match op {
        Op::Compute(Compute::Arith(Add | Sub | Xor | Concat)) => all_if(false),
        Op::Compute(Compute::Arith(And | Or | Mul | Compare(_))) => all_if(extreme),
        Op::Compute(Compute::Constant(_)) => None,
        Op::Mux => all_if(input == 0),
        Op::Merge | Op::ControlMerge => all_if(false),
        Op::CondBranch => (input == 1).then_some(usize::MAX),
        Op::Compute(_)
        | Op::Fork
        | Op::LazyFork
        | Op::Unpack
        | Op::StructExplode
        | Op::Sync
        | Op::Branch
        | Op::Load
        | Op::Store => all_if(true),
        Op::Input(_)
        | Op::Output(_)
        | Op::Buffer(_)
        | Op::Source
        | Op::Never
        | Op::Sink
        | Op::Memory(_)
        | Op::ExtMemory { .. }
        | Op::Instance { .. }
        | Op::Pipeline(_) => None,
    }
}
