//! The shortest and the longest time from one iteration of each loop to the next, inner loops included.

use crate::graph::pipeline::Intervals;
use crate::nest::{LoopHints, LoopId};
use crate::schedule::cycles::Cycles;
use crate::schedule::placement::{Hazard, Placement};

/// By loop. `own` has the interval of each when its inner loops run once and no addresses meet.
pub fn intervals(placement: &Placement, own: &[u32]) -> Vec<Intervals> {
    let nest = placement.nest;
    let cycles = |trips: fn(&LoopHints) -> Option<u64>, chance: f64| {
        let trips = nest.loops.iter().map(|each| trips(&each.hints).unwrap_or(1) as f64).collect();
        Cycles::given(placement, trips, |level| own[level.index()], |_| chance)
    };
    // A loop that is skipped still runs once.
    let best = cycles(|hints| hints.trips.filter(|_| !hints.conditional), 0.0);
    let worst = cycles(|hints| hints.trips, 1.0);

    let mut is_bounded = vec![true; nest.loops.len()];
    for level in nest.loop_ids().rev() {
        if let Some(parent) = nest[level].parent {
            is_bounded[parent.index()] &=
                is_bounded[level.index()] && nest[level].hints.trips.is_some();
        }
    }
    let mut compared: Vec<Option<&Hazard>> = vec![None; nest.loops.len()];
    for hazard in placement.open_hazards().filter(|hazard| placement.compares(hazard)) {
        let longest = &mut compared[hazard.dependence.level.index()];
        if longest.is_none_or(|known| placement.gap(known) < placement.gap(hazard)) {
            *longest = Some(hazard);
        }
    }
    let of_loop = |level: LoopId| {
        let (shortest, longest) = (best.interval(level), worst.interval(level));
        let compared = compared[level.index()].filter(|_| longest > shortest);
        Intervals {
            shortest,
            longest: is_bounded[level.index()].then_some(longest),
            compared: compared.map(|hazard| nest.memory(hazard.younger).name.clone()),
            is_conditional: nest[level].hints.conditional,
        }
    };
    nest.loop_ids().map(of_loop).collect()
}
