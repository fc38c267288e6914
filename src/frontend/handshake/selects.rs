//! CIRCT steers the muxes after an `if` with `arith.index_cast %condition : i1 to index`, and
//! means 0 or 1 by it. MLIR's cast gives 0 or -1, which as a select could only be out of range.
//!
//! ```text
//! %s = arith.index_cast %c : i1 to index   =>   %s = arith.index_castui %c : i1 to index
//! %r = mux %s [%a, %b]                          %r = mux %s [%a, %b]
//! ```

use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, Node, Op};

/// Makes such a cast unsigned where its result is used only as the select of muxes.
pub fn read_conditions_as_unsigned(graph: &mut Graph) {
    let is_cast = |node: &Node| match (&node.op, node.inputs(), node.outputs()) {
        (Op::Compute(Compute::Arith(Operator::SignExtend)), &[from], &[to]) => {
            graph[from].ty == Type::BOOL && graph[to].ty == Type::Index && only_selects(graph, to)
        }
        _ => false,
    };
    let casts: Vec<_> = graph.nodes().filter(|(_, node)| is_cast(node)).map(|(id, _)| id).collect();
    for cast in casts {
        *graph.op_mut(cast) = Op::Compute(Compute::Arith(Operator::ZeroExtend));
    }
}

/// The walk passes only through nodes of one input, so it meets no cycle.
fn only_selects(graph: &Graph, channel: ChannelId) -> bool {
    let (mut pending, mut selects) = (vec![channel], false);
    while let Some(channel) = pending.pop() {
        for port in graph[channel].uses() {
            let node = &graph[port.node];
            match node.op {
                Op::Mux if port.index == 0 => selects = true,
                Op::Fork | Op::LazyFork | Op::Buffer(_) | Op::Branch | Op::Merge | Op::Sink
                    if node.inputs().len() == 1 =>
                {
                    pending.extend(node.outputs());
                }
                _ => return false,
            }
        }
    }
    selects
}
