//! Where a register costs a loop a cycle, and where it would let tokens overtake one another.
//!
//! Where a branch's sides meet at a merge with no buffer between, tokens leave in the order in
//! which they came. Optional buffers stay off those sides, so that this order is kept. The same
//! holds for loads and stores that reach a memory with no token to order them.

use petgraph::Direction::Incoming;
use petgraph::visit::EdgeRef;
use slotmap::SecondaryMap;

use super::copies;
use super::flow::{Link, Unit};
use super::throughput::Throughput;
use crate::graph::{ChannelId, Graph, MemoryPorts, Op};

/// What a register on a channel costs in throughput, from the least on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RegisterCost {
    /// The channel lies on no loop that sets a rate.
    Free,
    /// Costs every iteration a cycle.
    OneCycle,
    /// It could reorder tokens, or the channel carries a constant.
    Forbidden,
}

/// A channel with several uses has the highest cost among them, and one with none has no entry.
/// `ordered` is what `keeps_order` gives.
pub fn register_costs(
    graph: &Graph,
    throughput: &Throughput,
    ordered: &[bool],
) -> SecondaryMap<ChannelId, RegisterCost> {
    let Throughput { flow, loops, regions, .. } = throughput;
    let constants = copies::constants(graph);
    let cost = |link: Link| {
        let (channel, (from, to)) = (flow.channel(link), flow.ends(link));
        let around = loops.innermost[from.index()];
        let on_cycle = around.is_some() && around == loops.innermost[to.index()];
        let cost = if ordered[link.index()] || constants.contains_key(channel) {
            RegisterCost::Forbidden
        } else if on_cycle && !regions.is_outer[regions.of_unit(to)] {
            RegisterCost::OneCycle
        } else {
            RegisterCost::Free
        };
        (channel, cost)
    };
    let mut costs = SecondaryMap::with_capacity(graph.channels().len());
    for (channel, cost) in flow.units.edge_indices().map(cost) {
        costs.insert(channel, costs.get(channel).map_or(cost, |&other| cost.max(other)));
    }
    costs
}

/// For each link, whether a buffer on it could change the order of tokens or of accesses.
pub fn keeps_order(graph: &Graph, throughput: &Throughput) -> Vec<bool> {
    let mut found = between_branch_and_merge(graph, throughput);
    if graph.nodes().any(|(_, node)| matches!(node.op, Op::Memory(_))) {
        let requests = before_unordered_memory(graph, throughput);
        found.iter_mut().zip(requests).for_each(|(found, request)| *found |= request);
    }
    found
}

/// The links that lead, with no storage between, to a memory whose accesses only timing orders:
/// nothing can wait for a store of an earlier iteration unless that store lies on a cycle.
fn before_unordered_memory(graph: &Graph, throughput: &Throughput) -> Vec<bool> {
    let Throughput { flow, loops, order, .. } = throughput;
    let mut is_unordered = SecondaryMap::new();
    for (id, node) in graph.nodes() {
        if let Op::Memory(memory) = &node.op {
            let (MemoryPorts { loads, stores }, first) = (memory.ports, flow.unit(id).index());
            let mut on_cycles = loops.innermost[first + loads..][..stores].iter();
            is_unordered.insert(id, loads + stores > 1 && on_cycles.any(Option::is_none));
        }
    }
    let mut found = vec![false; flow.units.edge_count()];
    for &unit in order.iter().rev() {
        let leads_there = match graph[flow.units[unit]].op {
            Op::Memory(_) => is_unordered[flow.units[unit]],
            Op::Buffer(_) => false,
            ref op if op.ext_memory().is_some() => false,
            _ => flow.units.edges(unit).any(|link| found[link.id().index()]),
        };
        for link in flow.units.edges_directed(unit, Incoming) {
            found[link.id().index()] = leads_there && !loops.is_back(link.id());
        }
    }
    found
}

fn between_branch_and_merge(graph: &Graph, throughput: &Throughput) -> Vec<bool> {
    let Throughput { flow, loops, regions, order, .. } = throughput;
    let mut found = vec![false; flow.units.edge_count()];
    if !graph.nodes().any(|(_, node)| matches!(node.op, Op::Merge | Op::ControlMerge)) {
        return found;
    }
    let op = |unit: Unit| &graph[flow.units[unit]].op;
    let inputs = |unit| {
        let links = flow.units.edges_directed(unit, Incoming);
        links.filter(|link| regions.is_single_rate[link.id().index()] && !loops.is_back(link.id()))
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
