//! What the passes of this folder ask of two loops before they let them run at once.

use super::footprint::Footprints;
use crate::nest::analysis::frequency::ASSUMED_TRIPS;
use crate::nest::analysis::induction::{constant_trips, step};
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::passes::scratch::is_slow;
use crate::nest::{Id, Kind, LoopId, Nest, tasks};
use crate::target::Target;

pub struct Rules<'a> {
    nest: &'a Nest,
    /// For each loop: its expected trips, and the iterations of innermost loops in one of its own.
    trips: Vec<f64>,
    work: Vec<f64>,
    /// For each loop, whether it or one inside it waits for a float unit's last result. Such a loop
    /// gains more from being reordered, which needs it as it is.
    is_float_bound: Vec<bool>,
    /// Whether the tasks that the nest has so far can never wait for each other.
    cannot_deadlock: bool,
}

impl<'a> Rules<'a> {
    pub fn of(footprints: &Footprints<'a>, target: &Target) -> Self {
        let nest = footprints.nest;
        let expected = |level: LoopId| {
            let assumed = footprints.most_trips[level.index()].map(|most| most.min(ASSUMED_TRIPS));
            constant_trips(nest, level).or(assumed).unwrap_or(ASSUMED_TRIPS) as f64
        };
        let trips = Vec::from_iter(nest.loop_ids().map(expected));
        let mut is_float_bound = vec![false; nest.loops.len()];
        let slow = Vec::from_iter(nest.ids().filter(|&id| is_slow(nest, id, target)));
        let recurrent = if slow.is_empty() { Vec::new() } else { on_recurrences(nest) };
        let updates = updating_loops(nest);
        for id in slow {
            let level = nest[id].level.index();
            is_float_bound[level] |= recurrent[id.index()] || updates[level];
        }
        let mut work = vec![0.0f64; nest.loops.len()];
        for level in nest.loop_ids().rev() {
            let (own, Some(parent)) = (level.index(), nest[level].parent) else { break };
            work[own] = work[own].clamp(1.0, f32::MAX.into());
            work[parent.index()] += trips[own] * work[own];
            is_float_bound[parent.index()] |= is_float_bound[own];
        }
        Self { nest, trips, work, is_float_bound, cannot_deadlock: tasks::cannot_deadlock(nest) }
    }

    pub fn trips(&self, level: LoopId) -> f64 {
        self.trips[level.index()]
    }

    /// About the cycles of one iteration, if each innermost loop takes one.
    pub fn iteration(&self, level: LoopId) -> f64 {
        self.work[level.index()]
    }

    /// About the cycles of all its iterations.
    pub fn run_time(&self, level: LoopId) -> f64 {
        self.trips(level) * self.iteration(level)
    }

    pub fn is_float_bound(&self, level: LoopId) -> bool {
        self.is_float_bound[level.index()]
    }

    /// Whether whoever is at the other ends of the streams of two loops can go on if the loops run at
    /// once. Each stream keeps its order, and no read goes ahead of an earlier read or write.
    pub fn may_interleave(&self, earlier: LoopId, later: LoopId) -> bool {
        let nest = self.nest;
        let ends = |level| Vec::from_iter(nest.body(level).filter_map(|id| nest[id].stream_end()));
        let (mut first, mut second) = (ends(earlier), ends(later));
        for ends in [&mut first, &mut second] {
            ends.sort_unstable();
            ends.dedup();
        }
        first.iter().all(|a| {
            second.iter().all(|b| {
                let [one, other] = [a, b].map(|end| &nest.streams[end.stream]);
                let is_safe = self.cannot_deadlock || !one.is_inside() && !other.is_inside();
                let is_of_memory = one.elements_of.is_some() || other.elements_of.is_some();
                a.stream != b.stream && is_safe && (is_of_memory || !a.is_written && b.is_written)
            })
        })
    }
}

/// For each loop, whether it both loads and stores one memory.
pub fn updating_loops(nest: &Nest) -> Vec<bool> {
    let mut updates = vec![false; nest.loops.len()];
    for ((level, _), (loads, stores)) in nest.accesses_by_loop() {
        updates[level.index()] |= loads > 0 && stores > 0;
    }
    updates
}

/// Whether an iteration of a loop, or of one inside it, needs more of the last one than counters.
pub fn has_recurrence(nest: &Nest, level: LoopId, updates: &[bool]) -> bool {
    let carries = |id: Id| nest[id].is_phi() && step(nest, id).is_none();
    nest.body(level).any(|id| carries(id) || updates[nest[id].level.index()])
}

pub fn has_late_inputs(nest: &Nest) -> bool {
    nest.nodes.iter().any(|node| matches!(node.kind, Kind::LateInput(_)))
}
