//! Finds the channels on which a buffer would let tokens overtake one another.
//!
//! Where a branch's sides meet at a merge with no buffer between, tokens leave in the order in
//! which they came. Optional buffers stay off those sides, so that this order is kept.

use petgraph::Direction::Incoming;
use petgraph::visit::EdgeRef;

use crate::analysis::flow::Unit;
use crate::analysis::throughput::Throughput;
use crate::graph::{Graph, Op};

/// For each link, whether it lies between a branch and a merge.
pub fn keeps_order(graph: &Graph, throughput: &Throughput) -> Vec<bool> {
    let Throughput { flow, loops, zones, order, .. } = throughput;
    let mut found = vec![false; flow.units.edge_count()];
    if !graph.nodes().any(|(_, node)| matches!(node.op, Op::Merge | Op::ControlMerge)) {
        return found;
    }
    let op = |unit: Unit| &graph[flow.units[unit]].op;
    let inputs = |unit| {
        let links = flow.units.edges_directed(unit, Incoming);
        links.filter(|link| zones.is_level[link.id().index()] && !loops.is_back(link.id()))
    };
    let is_merge =
        |unit| matches!(op(unit), Op::Merge | Op::ControlMerge) && inputs(unit).count() > 1;
    // How many branches are open at each unit's outputs.
    let mut open = vec![0u32; order.len()];
    for &unit in order {
        let before = inputs(unit).map(|link| open[link.source().index()]).max().unwrap_or(0);
        open[unit.index()] = match op(unit) {
            Op::CondBranch => before + 1,
            Op::Buffer(_) => 0,
            Op::Mux => before.saturating_sub(1),
            _ => before.saturating_sub(is_merge(unit).into()),
        };
    }
    for &unit in order.iter().rev() {
        if is_merge(unit) || flow.units.edges(unit).any(|link| found[link.id().index()]) {
            inputs(unit)
                .for_each(|link| found[link.id().index()] = open[link.source().index()] > 0);
        }
    }
    found
}
