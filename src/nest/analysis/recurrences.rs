//! The ops that lie on a recurrence.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use crate::nest::Nest;

/// Whether each node waits, in the end, for its own last value.
pub fn on_recurrences(nest: &Nest) -> Vec<bool> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = nest.ids().map(|_| graph.add_node(())).collect();
    for id in nest.ids() {
        let repeat = (nest[id].is_phi()).then(|| nest[nest[id].level].repeat);
        for operand in nest[id].reads().chain(repeat) {
            graph.add_edge(nodes[operand.index()], nodes[id.index()], ());
        }
    }
    let mut recurrent = vec![false; nodes.len()];
    for component in petgraph::algo::kosaraju_scc(&graph).iter().filter(|members| members.len() > 1)
    {
        // A recurrence of an outer loop alone leaves an inner loop's iterations independent.
        let phis =
            component.iter().map(|member| &nest.nodes[member.index()]).filter(|n| n.is_phi());
        let levels: FxHashSet<_> = phis.map(|phi| phi.level).collect();
        for member in component {
            recurrent[member.index()] = levels.contains(&nest.nodes[member.index()].level);
        }
    }
    recurrent
}
