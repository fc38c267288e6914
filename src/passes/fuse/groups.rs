//! Finds the ops that can share one handshake.
//!
//! A group's results move in step, and its other ops feed nothing else. Each result waits for all of
//! the group's inputs anyway, so the group is convex and joins nothing that was independent.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::{Clock, Survey, operator, takes_apart};
use crate::analysis::register_cost::RegisterCost;
use crate::graph::{Graph, NodeId};

/// A group's results leave together, so results that are ready this many cycles apart stay in
/// separate groups.
const CYCLES_APART: f32 = 2.0;

/// Each group's ops, operands first. A register on a recurrence costs each iteration a cycle, so
/// there an op stands alone, and only if it divides or misses a period that was asked for.
pub fn find(graph: &Graph, survey: &Survey, clock: Clock) -> Vec<Vec<NodeId>> {
    let mut groups: Vec<Vec<NodeId>> = Vec::new();
    let mut group_of: SecondaryMap<NodeId, usize> = SecondaryMap::new();
    let mut in_step = FxHashMap::default();
    for id in survey.nodes().rev() {
        let (operator, results) = (operator(graph, id), graph[id].outputs());
        match survey.register_cost(graph, id) {
            Some(RegisterCost::Free) if operator.is_some() || takes_apart(graph, id) => {
                let uses = results.iter().flat_map(|&result| graph[result].uses());
                let mut users = uses.map(|port| group_of.get(port.node).copied());
                let only = users.next().flatten().filter(|&first| users.all(|u| u == Some(first)));
                let group = match only {
                    Some(group) => group,
                    None if operator.is_none() => continue,
                    None => {
                        let sources = survey.sources.of_all(graph, results);
                        let cycles = survey.sources.time(results[0]) / clock.budget().max(1.0);
                        match sources.is_empty() || !survey.is_free(graph, id) {
                            true => groups.len(),
                            false => *in_step
                                .entry((sources, (cycles / CYCLES_APART) as u32))
                                .or_insert(groups.len()),
                        }
                    }
                };
                groups.resize_with(groups.len().max(group + 1), Vec::new);
                groups[group].push(id);
                group_of.insert(id, group);
            }
            Some(RegisterCost::OneCycle)
                if operator
                    .is_some_and(|o| o.is_division() || o.is_float() || clock.period.is_some()) =>
            {
                groups.push(vec![id])
            }
            _ => {}
        }
    }
    groups.iter_mut().for_each(|group| group.reverse());
    groups
}
