//! Facts about graphs that passes, simulation and reports read.

pub mod area;
mod contention;
pub mod copies;
pub mod cost;
pub mod estimate;
pub mod flow;
pub mod loops;
pub mod order;
pub mod paths;
pub mod ranges;
pub mod rates;
mod ratio;
mod regions;
pub mod register_cost;
pub mod throughput;
pub mod timing;
pub mod wires;

use crate::graph::{Graph, Op};

/// Whether the op is a whole lowered kernel. Fused ops have no loop, and no result that only says
/// that a call is done.
pub fn is_kernel(op: &Op) -> bool {
    let Op::Pipeline(unit) = op else { return false };
    let says_done = unit.outputs.iter().any(|output| output.data.is_none());
    unit.stands_for.is_none()
        && !unit.faces_bus
        && (unit.figures.loops.len() > 1 || (unit.outputs.len() > 1 && says_done))
}

/// Such a graph is timed already: the scheduler's figures cover its memories and ports too.
pub fn holds_kernel(graph: &Graph) -> bool {
    graph.nodes().any(|(_, node)| is_kernel(&node.op))
}
