//! The ops that lie on a recurrence.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dependence::dependences;
use crate::nest::{Id, Nest};

/// Whether each node waits, in the end, for its own last value.
pub fn on_recurrences(nest: &Nest) -> Vec<bool> {
    on_cycles(nest, &[])
}

/// `on_recurrences`, and also through a word that each iteration loads after the last has stored it.
pub fn on_any_recurrences(nest: &Nest) -> Vec<bool> {
    let ids = nest.access_ids();
    let carried = dependences(nest, &FxHashMap::default()).into_iter().filter_map(|dependence| {
        let (store, load) = (ids[&dependence.older], ids[&dependence.younger]);
        let is_certain =
            dependence.distance == 1 && dependence.chance >= 1.0 && !dependence.is_fence;
        let is_own = [store, load].iter().all(|&id| nest[id].level == dependence.level);
        (is_certain && is_own && nest[store].is_store() && nest[load].is_load())
            .then_some((store, load))
    });
    on_cycles(nest, &Vec::from_iter(carried))
}

/// `carried` has the stores whose data a load of the next iteration takes, each with that load.
fn on_cycles(nest: &Nest, carried: &[(Id, Id)]) -> Vec<bool> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = nest.ids().map(|_| graph.add_node(())).collect();
    for id in nest.ids() {
        let repeat = (nest[id].is_phi()).then(|| nest[nest[id].level].repeat);
        for operand in nest[id].reads().chain(repeat) {
            graph.add_edge(nodes[operand.index()], nodes[id.index()], ());
        }
    }
    let mut carries = Vec::from_iter(nest.nodes.iter().map(|node| node.is_phi()));
    for &(store, load) in carried {
        graph.add_edge(nodes[store.index()], nodes[load.index()], ());
        carries[load.index()] = true;
    }
    let mut recurrent = vec![false; nodes.len()];
    for component in petgraph::algo::kosaraju_scc(&graph).iter().filter(|members| members.len() > 1)
    {
        // A recurrence of an outer loop alone leaves an inner loop's iterations independent.
        let carriers = component.iter().map(|member| member.index()).filter(|&node| carries[node]);
        let levels: FxHashSet<_> = carriers.map(|node| nest.nodes[node].level).collect();
        for member in component {
            recurrent[member.index()] = levels.contains(&nest.nodes[member.index()].level);
        }
    }
    recurrent
}
