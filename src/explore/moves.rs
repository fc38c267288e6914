//! The neighbours of a design in the search within a budget: one loop unrolled, jammed or
//! interchanged further.

use rustc_hash::FxHashMap;

use super::design::{Design, Explorer, Plan, chosen};
use crate::nest::analysis::induction::constant_trips;
use crate::nest::{LoopId, passes};

/// The most trips that are unrolled in one step.
const MOST_AT_ONCE: u64 = 32;
/// How many loops around the busiest are tried for unroll-and-jam.
const MOST_JAMMED: usize = 2;

pub struct Moves {
    /// Of the source's loops, where they are constants.
    trips: FxHashMap<LoopId, u64>,
}

impl Moves {
    pub fn new(explorer: &Explorer) -> Self {
        let shaped = passes::reshape(explorer.source.clone(), explorer.target);
        let trips =
            |level: LoopId| Some((shaped[level].hints.origin?, constant_trips(&shaped, level)?));
        Self { trips: shaped.loop_ids().filter_map(trips).collect() }
    }

    /// The plans that might speed up a scheduled loop, each with the loop of the source that it changes.
    pub fn of(&self, explorer: &Explorer, design: &Design, level: LoopId) -> Vec<(LoopId, Plan)> {
        let (nest, plan) = (&design.scheduled.nest, &design.plan);
        let is_free = |own: &LoopId| explorer.source[*own].hints.wishes.leave_shape_open();
        // The copies would take turns on the channels of the one access, or on the stream.
        let uses_channels = nest.body(level).any(|id| {
            nest[id].stream_end().is_some()
                || nest[id].access().is_some() && !nest.memory(id).is_ram()
        });
        let Some(inner) = nest[level].hints.origin.filter(|_| !uses_channels) else {
            return Vec::new();
        };
        let mut moves = Vec::new();
        let unrollings = |plan: &Plan, own: LoopId| {
            let wishes = explorer.wishes(plan, own);
            let present = wishes.unroll.and_then(|wish| wish.value).unwrap_or(1);
            let factors = self.factors(own, present).into_iter().filter(|_| is_free(&own));
            let whole =
                |factor: u32| Some(factor).filter(|&n| self.trips.get(&own) != Some(&n.into()));
            // Unrolling comes first, and would leave too few trips to jam.
            let unrolled = |factor| {
                explorer
                    .with(plan, own, |own| (own.unroll, own.jam) = (chosen(whole(factor)), None))
            };
            Vec::from_iter(factors.map(|factor| (own, unrolled(factor))))
        };
        moves.extend(unrollings(plan, inner));
        let around = nest.ancestors(level).skip(1).filter_map(|own| nest[own].hints.origin);
        for (depth, outer) in around.take(MOST_JAMMED).enumerate().filter(|(_, own)| is_free(own)) {
            let wishes = explorer.wishes(plan, outer);
            let factors = self.factors(outer, wishes.jam.map_or(1, |wish| wish.value));
            let jammed =
                |factor| (outer, explorer.with(plan, outer, |own| own.jam = chosen(factor)));
            moves.extend(factors.into_iter().map(jammed));
            if depth == 0 && !wishes.fix_shape() && !explorer.wishes(plan, inner).fix_shape() {
                let swapped = explorer.with(plan, outer, |own| own.interchange = chosen(()));
                moves.extend(unrollings(&swapped, outer).into_iter().take(2));
                moves.push((outer, swapped));
            }
        }
        moves
    }

    /// The next to try for a loop of the source: about twice and four times the `present` one,
    /// if possible such that they divide its trips, and then all its trips.
    fn factors(&self, level: LoopId, present: u32) -> Vec<u32> {
        let (present, trips) = (u64::from(present), self.trips.get(&level).copied());
        let from = |least: u64| match trips {
            Some(trips) => {
                (least..=least * 3 / 2).find(|n| trips % n == 0).unwrap_or(least).min(trips)
            }
            None => least,
        };
        let whole = trips.filter(|&trips| trips <= MOST_AT_ONCE.max(8 * present));
        let factors =
            [Some(from(2 * present)), Some(from(4 * present)), whole].into_iter().flatten();
        let mut factors =
            Vec::from_iter(factors.filter(|&n| n > present).filter_map(|n| n.try_into().ok()));
        factors.dedup();
        factors
    }
}
