//! How often each loop iterates beside the others, as far as constant trip counts tell.

use rustc_hash::FxHashSet;

use super::induction::{Counter, constant_trips};
use crate::nest::{Id, LoopId, Nest};

/// The trips assumed of a loop whose count is not known.
pub const ASSUMED_TRIPS: u64 = 64;

/// A cold loop's work takes at most one part in this many of the time.
const COLD_SHARE: f64 = 16.0;

/// The trips of a loop that `resumes`.
const RESUMED_TRIPS: u64 = 2;

/// The trips of a loop that does not count them, where a directive or its shape gives a hint.
pub fn likely_trips(nest: &Nest, level: LoopId) -> Option<u64> {
    nest[level]
        .hints
        .wishes
        .expected_trips
        .or_else(|| resumes(nest, level).then_some(RESUMED_TRIPS))
}

/// Whether a `while` tests a value that the loop around it carries from one run of it to the next.
/// It then only undoes what the outer loop has done meanwhile, as in popping a stack or falling
/// back in a pattern, and most runs end at their first test.
fn resumes(nest: &Nest, level: LoopId) -> bool {
    let (of_loop, parent) = (&nest[level], nest[level].parent.unwrap_or(LoopId::CALLS));
    if parent == LoopId::CALLS
        || !of_loop.children.is_empty()
        || Counter::of(nest, level).is_some_and(|counter| counter.sole)
    {
        return false;
    }
    let is_carried = |first: Id| {
        nest[first].is_phi() && nest[first].level == parent && nest[first].next() > of_loop.enter
    };
    let mut tested = FxHashSet::from_iter(nest[of_loop.repeat].reads());
    nest.body(level).rev().any(|id| {
        let is_tested = tested.contains(&id);
        tested.extend(nest[id].reads().filter(|_| is_tested));
        is_tested && nest[id].first().is_some_and(is_carried)
    })
}

pub struct Frequencies<'a> {
    nest: &'a Nest,
    /// For each loop, the iterations that its inner loops take at least in one of its own.
    work: Vec<f64>,
}

impl<'a> Frequencies<'a> {
    pub fn of(nest: &'a Nest) -> Self {
        let mut work = vec![0.0_f64; nest.loops.len()];
        for level in nest.loop_ids().rev() {
            if let Some(parent) = nest[level].parent {
                let trips = constant_trips(nest, level).unwrap_or(1) as f64;
                work[parent.index()] += trips * work[level.index()].max(1.0);
            }
        }
        Self { nest, work }
    }

    /// Whether `cycles` more in each iteration of `level` would add little to a loop around it.
    pub fn is_cold(&self, level: LoopId, cycles: u32) -> bool {
        let mut added = f64::from(cycles);
        let mut outward = self.nest.ancestors(level).map_while(|inner| {
            added *= constant_trips(self.nest, inner)? as f64;
            Some((added, self.nest[inner].parent?))
        });
        outward.any(|(added, outer)| added * COLD_SHARE <= self.work[outer.index()])
    }
}
