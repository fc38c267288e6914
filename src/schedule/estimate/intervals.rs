//! The shortest and the longest time from one iteration of each loop to the next, inner loops included.

use rustc_hash::FxHashMap;

use crate::graph::pipeline::Intervals;
use crate::nest::LoopId;
use crate::schedule::cycles::Cycles;
use crate::schedule::placement::{Hazard, Placement};

/// A deeper nest of loops that compete for ports may take longer than its longest interval says.
const DEEPEST_CONTENTION: usize = 4;

/// By loop. `own` has the interval of each when its inner loops run once and no addresses meet.
pub fn intervals(placement: &Placement, own: &[u32]) -> Vec<Intervals> {
    let nest = placement.nest;
    // A loop that is skipped still runs once.
    let certain =
        nest.loops.iter().map(|each| each.hints.trips.filter(|_| !each.hints.conditional));
    let trips = certain.map(|trips| trips.unwrap_or(1) as f64).collect();
    let best = Cycles::given(placement, trips, |level| own[level.index()], |_| 0.0, false);
    let worst = at_worst(placement, own.to_vec());

    let mut is_bounded = vec![true; nest.loops.len()];
    for level in nest.loop_ids().rev() {
        if let Some(parent) = nest[level].parent {
            is_bounded[parent.index()] &=
                is_bounded[level.index()] && nest[level].hints.trips.is_some();
        }
    }
    let mut compared: Vec<Option<&Hazard>> = vec![None; nest.loops.len()];
    for hazard in placement.compared_hazards() {
        let longest = &mut compared[hazard.dependence.level.index()];
        if longest.is_none_or(|known| placement.gap(known) < placement.gap(hazard)) {
            *longest = Some(hazard);
        }
    }
    let jumping = with_all_jumps(placement, &best);
    let of_loop = |level: LoopId| {
        let (shortest, longest) = (best.interval(level), worst.interval(level));
        let compared = compared[level.index()].filter(|_| longest > shortest);
        Intervals {
            shortest: jumping[level.index()].unwrap_or(shortest),
            jumps: jumping[level.index()].is_some(),
            longest: is_bounded[level.index()].then_some(longest),
            compared: compared.map(|hazard| nest.memory(hazard.younger).name.clone()),
            is_conditional: nest[level].hints.conditional,
        }
    };
    nest.loop_ids().map(of_loop).collect()
}

/// All compared addresses are equal, and parts of a loop that compete for a port never overlap.
fn at_worst(placement: &Placement, mut least: Vec<u32>) -> Cycles {
    let trips = Vec::from_iter(
        placement.nest.loops.iter().map(|each| each.hints.trips.unwrap_or(1) as f64),
    );
    let given = |least: &[u32]| {
        Cycles::given(placement, trips.clone(), |level| least[level.index()], |_| 1.0, true)
    };
    let (contended, mut cycles) = (contended_loops(placement), given(&least));
    // Each round carries the longer intervals one loop further out.
    for _ in (0..DEEPEST_CONTENTION).filter(|_| !contended.is_empty()) {
        for &level in &contended {
            least[level.index()] =
                least[level.index()].max(cycles.latency(placement, level) as u32);
        }
        cycles = given(&least);
    }
    cycles
}

/// The loops that overlap their iterations, and in which an inner loop shares a RAM or an operator with
/// another, or with the loop's own stages.
fn contended_loops(placement: &Placement) -> Vec<LoopId> {
    let nest = placement.nest;
    let (mut first_users, mut contended) = (FxHashMap::default(), Vec::new());
    for (id, pool) in placement.resources().requests() {
        let mut part = nest[id].level;
        for level in nest.ancestors(part) {
            if *first_users.entry((level, pool.resource)).or_insert(part) != part {
                contended.push(level);
            }
            part = level;
        }
    }
    contended.retain(|&level| !placement.is_sequential(level));
    contended.sort_unstable();
    contended.dedup();
    contended
}

/// For each loop with a region in it or in an inner loop, the cycles of an iteration that jumps over
/// them all. Such a loop is sequential, so its stages and its inner loops add up.
fn with_all_jumps(placement: &Placement, best: &Cycles) -> Vec<Option<f64>> {
    let nest = placement.nest;
    let is_skipped = |level: LoopId, stage: u32| {
        placement.regions_at(stage).any(|region| placement.jumps[region].level == level)
    };
    let mut cycles = vec![0.0; nest.loops.len()];
    for stage in 0..=placement.last_stage() {
        let level = placement.owner(stage);
        cycles[level.index()] += f64::from(!is_skipped(level, stage));
    }
    let mut jumps = vec![false; nest.loops.len()];
    placement.jumps.iter().for_each(|jump| jumps[jump.level.index()] = true);
    for level in nest.loop_ids().rev() {
        let Some(parent) = nest[level].parent else { continue };
        jumps[parent.index()] |= jumps[level.index()];
        let (first, later) = match jumps[level.index()] {
            true => (cycles[level.index()], cycles[level.index()]),
            false => (best.latency(placement, level), best.interval(level)),
        };
        if !is_skipped(parent, placement.head(level)) {
            cycles[parent.index()] += first + (best.trips(level) - 1.0) * later;
        }
    }
    jumps.into_iter().zip(cycles).map(|(jumps, cycles)| jumps.then_some(cycles)).collect()
}
