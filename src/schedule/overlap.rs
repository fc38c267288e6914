//! Which loops give up overlapping their iterations, because that gains next to nothing, or less
//! than jumping over what does not run.

use std::rc::Rc;

use super::cycles::Cycles;
use super::placement::{Constraints, Placement};
use super::regions::Regions;
use super::resources::Resources;
use crate::nest::{Id, Kind, LoopId, Nest};

/// The trips assumed where the count is not known. Few, since short loops gain most from overlap.
const FEW_TRIPS: f64 = 8.0;
/// The share of their time that calls may lose. They seldom come back to back.
const LOSS_BETWEEN_CALLS: f64 = 0.03;
/// The share of its time that a loop may lose, and of a call's that all cold loops together may.
const LOSS: f64 = 0.01;
/// The share of its time that a loop must save by its jumps to become sequential for them.
const GAIN_BY_JUMPS: f64 = 0.05;
/// Checking each request against all others would take logic that grows with their square.
const MOST_OVERLAPPING_REQUESTS: usize = 256;

/// For each loop, whether it is sequential whatever that costs.
pub fn crowded_loops(resources: &Resources) -> Vec<bool> {
    let nest = resources.nest;
    let requests = count_within(nest, |id| resources.pool(id).is_some());
    let is_crowded = |level: LoopId| {
        !nest[level].children.is_empty() && requests[level.index()] > MOST_OVERLAPPING_REQUESTS
    };
    nest.loop_ids().map(is_crowded).collect()
}

/// For each loop, the nodes in it and in its inner loops that `counts` takes.
fn count_within(nest: &Nest, counts: impl Fn(Id) -> bool) -> Vec<usize> {
    let mut found = vec![0; nest.loops.len()];
    nest.ids().filter(|&id| counts(id)).for_each(|id| found[nest[id].level.index()] += 1);
    for level in nest.loop_ids().rev() {
        if let Some(parent) = nest[level].parent {
            found[parent.index()] += found[level.index()];
        }
    }
    found
}

/// For each loop of a placement in which all but the crowded overlap, whether it should be
/// sequential.
pub fn sequential_loops(placement: &Placement) -> Vec<bool> {
    let (nest, cycles) = (placement.nest, Cycles::assuming(placement, FEW_TRIPS));
    let on_channels = count_within(nest, |id| placement.resources().uses_channels(id));
    let mut is_counted = vec![true; nest.loops.len()];
    for level in nest.loop_ids() {
        if let Some(parent) = nest[level].parent {
            is_counted[level.index()] =
                is_counted[parent.index()] && nest[level].hints.trips.is_some();
        }
    }
    let of_call = cycles.total(placement) / nest.loops.len() as f64;
    let has_late_inputs = nest.nodes.iter().any(|node| matches!(node.kind, Kind::LateInput(_)));

    let is_sequential = |level: LoopId| {
        let (interval, index) = (cycles.interval(level), level.index());
        let allowed_loss = match level {
            LoopId::CALLS => LOSS_BETWEEN_CALLS * interval,
            // Stages that wait for channels keep their handshakes either way, so little is saved.
            _ if on_channels[index] > 0 => 0.0,
            _ if is_counted[index] => LOSS * interval.max(of_call / cycles.iterations(level)),
            _ => LOSS * interval,
        };
        let is_cheap = cycles.latency(placement, level) - interval <= allowed_loss;
        // A late input shows only once the call before has left.
        level == LoopId::CALLS && has_late_inputs
            || placement.is_sequential(level)
            || !nest[level].children.is_empty() && is_cheap
    };
    nest.loop_ids().map(is_sequential).collect()
}

/// Makes those loops sequential too that are faster so, since they or their inner loops can jump.
pub fn add_jumping_loops(overlapping: &Placement, sequential: &mut [bool]) {
    let (nest, constraints) = (overlapping.nest, &overlapping.constraints);
    if nest.loops.len() == 1 {
        return;
    }
    let all = vec![true; nest.loops.len()];
    let regions = Rc::new(Regions::find(&constraints.resources, &all, constraints.period));
    if !regions.has_any(LoopId::CALLS) {
        return;
    }
    let jumping = Placement::new(Constraints { sequential: all, regions, ..constraints.clone() });
    let chance = |level: LoopId, stage: u32| -> f64 {
        let regions = jumping.regions_at(stage).map(|region| &jumping.jumps[region]);
        regions.filter(|jump| jump.level == level).map(|jump| jump.chance).product()
    };
    // The cycles of one iteration of each loop, were it sequential.
    let mut times = vec![0.0; nest.loops.len()];
    for stage in 0..=jumping.last_stage() {
        let level = jumping.owner(stage);
        times[level.index()] += chance(level, stage);
    }
    let (cycles, mut gains) = (Cycles::assuming(overlapping, FEW_TRIPS), vec![false; times.len()]);
    for level in nest.loop_ids().rev() {
        let (time, latency) = (times[level.index()], cycles.latency(overlapping, level));
        // Calls seldom come back to back.
        let interval = if level == LoopId::CALLS { latency } else { cycles.interval(level) };
        gains[level.index()] =
            jumping.constraints.regions.has_any(level) && time < (1.0 - GAIN_BY_JUMPS) * interval;
        if let Some(parent) = nest[level].parent {
            let (first, later) =
                if gains[level.index()] { (time, time) } else { (latency, interval) };
            // `Cycles` lets every loop run all its trips, so only the way through it can be saved.
            let stages = f64::from(overlapping.end(level) - overlapping.head(level) + 1);
            let saved = (1.0 - chance(parent, jumping.head(level))) * stages.min(first);
            times[parent.index()] += first + (cycles.trips(level) - 1.0) * later - saved;
        }
    }
    for level in nest.loop_ids().filter(|level| gains[level.index()]) {
        sequential[level.index()] |= nest.ancestors(level).skip(1).all(|l| sequential[l.index()]);
    }
}
