//! The cycles that each loop of a placement takes.

use rustc_hash::FxHashMap;

use super::placement::{Hazard, Placement};
use super::resources::Pool;
use crate::nest::analysis::frequency::ASSUMED_TRIPS;
use crate::nest::{Id, LoopId};

/// Counts of iterations and cycles are capped here, so that their sums stay finite.
const MOST: f64 = f32::MAX as f64;

/// A recurrence: the stages that it spans, and the nodes where it begins and ends.
#[derive(Clone, Copy)]
pub struct Recurrence {
    pub stages: (u32, u32),
    pub start: Id,
    pub end: Id,
}

/// Each list is by loop.
pub struct Cycles {
    trips: Vec<f64>,
    /// From one iteration to the next.
    interval: Vec<f64>,
    /// In a call.
    iterations: Vec<f64>,
    /// What the earlier loops of the same parent add to its stages.
    before: Vec<f64>,
    /// Whether an inner loop's last iteration is taken to last a whole interval, as a margin.
    has_margin: bool,
}

impl Cycles {
    /// For typical trip counts.
    pub fn of(placement: &Placement) -> Self {
        Self::assuming(placement, ASSUMED_TRIPS as f64)
    }

    /// With `assumed` trips for each loop whose count is not known, and as many calls of a kernel
    /// without loops.
    pub fn assuming(placement: &Placement, assumed: f64) -> Self {
        let nest = placement.nest;
        let trips_of = |level: LoopId| match nest[level].hints.trips {
            Some(trips) => trips as f64,
            None if level == LoopId::CALLS && nest.loops.len() > 1 => 1.0,
            None => nest[level].hints.wishes.expected_trips.map_or(assumed, |trips| trips as f64),
        };
        let trips = nest.loop_ids().map(trips_of).collect();
        let chance = |hazard: &Hazard| hazard.dependence.chance;
        Self::given(placement, trips, |level| placement.interval(level), chance, true)
    }

    /// `least` gives each loop's least interval, and `chance` how often compared addresses are equal.
    pub fn given(
        placement: &Placement,
        trips: Vec<f64>,
        least: impl Fn(LoopId) -> u32,
        chance: impl Fn(&Hazard) -> f64,
        has_margin: bool,
    ) -> Self {
        let nest = placement.nest;
        let zeros = vec![0.0; nest.loops.len()];
        let mut cycles = Self {
            trips,
            interval: zeros.clone(),
            iterations: zeros.clone(),
            before: zeros,
            has_margin,
        };
        for level in nest.loop_ids() {
            let runs = nest[level].parent.map_or(1.0, |parent| cycles.iterations(parent));
            cycles.iterations[level.index()] = (runs * cycles.trips[level.index()]).min(MOST);
        }
        let mut hazards = vec![Vec::new(); nest.loops.len()];
        placement.open_hazards().for_each(|h| hazards[h.dependence.level.index()].push(h));
        // The requests to each pool in one iteration.
        let mut requests = vec![FxHashMap::<Pool, f64>::default(); nest.loops.len()];
        let mut first_requests = FxHashMap::<(LoopId, Pool), u32>::default();
        for (id, pool) in placement.resources().requests() {
            first_requests.entry((nest[id].level, pool)).or_insert(placement.request(id));
            *requests[nest[id].level.index()].entry(pool).or_default() += 1.0;
        }

        for level in nest.loop_ids().rev() {
            let (mut unhindered, mut added) = (f64::from(least(level)), 0.0);
            let mut starved = Vec::new();
            for &child in &nest[level].children {
                cycles.before[child.index()] = added;
                added += cycles.added(child);
                unhindered = unhindered.max(cycles.run(child));
                for (pool, count) in std::mem::take(&mut requests[child.index()]) {
                    // A request ahead of a loop that leaves it no slot waits for that loop's end.
                    let is_saturated = count / f64::from(pool.count) >= cycles.interval(child);
                    let waiting = first_requests.get(&(level, pool)).filter(|_| is_saturated);
                    let head = placement.head(child);
                    starved
                        .extend(waiting.filter(|&&stage| stage < head).map(|&stage| (stage, head)));
                    let count = (count * cycles.trips[child.index()]).min(MOST);
                    *requests[level.index()].entry(pool).or_default() += count;
                }
            }
            let span = |stages| cycles.span(placement, level, stages);
            let by_pools =
                requests[level.index()].iter().map(|(pool, n)| n / f64::from(pool.count));
            let by_registers =
                recurrences(placement, level).map(|r| r.stages).chain(starved).map(span);
            let by_memory = hazards[level.index()].iter().map(|hazard| {
                let stages = (placement.request(hazard.younger), placement.commit(hazard.older));
                let within_run = placement.is_within_run(hazard);
                let distance = if within_run { hazard.dependence.distance } else { 1 };
                let share = if placement.compares(hazard) { chance(hazard) } else { 1.0 };
                let certain = f64::from(placement.certain_gap(hazard) + 1) / distance as f64;
                let least = if within_run { unhindered.max(certain) } else { unhindered };
                least + share * (span(stages) / distance as f64 - least).max(0.0)
            });
            let interval = by_pools.chain(by_registers).chain(by_memory).fold(unhindered, f64::max);
            cycles.interval[level.index()] = interval;
        }
        cycles
    }

    /// From one iteration of a loop to the next.
    pub fn interval(&self, level: LoopId) -> f64 {
        self.interval[level.index()]
    }

    pub fn trips(&self, level: LoopId) -> f64 {
        self.trips[level.index()]
    }

    /// How often a loop iterates in a whole call.
    pub fn iterations(&self, level: LoopId) -> f64 {
        self.iterations[level.index()]
    }

    fn run(&self, level: LoopId) -> f64 {
        (self.trips[level.index()] * self.interval(level)).clamp(1.0, MOST)
    }

    /// What a run of an inner loop takes beyond one pass through its stages.
    fn added(&self, level: LoopId) -> f64 {
        self.run(level)
            - if self.has_margin { 1.0 } else { self.interval(level).min(self.run(level)) }
    }

    /// The cycles in which an iteration of `level` passes from one stage through another.
    fn span(&self, placement: &Placement, level: LoopId, (first, last): (u32, u32)) -> f64 {
        let children = &placement.nest[level].children;
        let begun = &children[..children.partition_point(|&child| placement.head(child) <= last)];
        let inside = &begun[begun.partition_point(|&child| placement.end(child) < first)..];
        let added = inside.first().zip(inside.last()).map_or(0.0, |(&from, &to)| {
            self.before[to.index()] - self.before[from.index()] + self.added(to)
        });
        f64::from(last - first + 1) + added
    }

    /// The cycles that one iteration of a loop takes from its head through its last stage.
    pub fn latency(&self, placement: &Placement, level: LoopId) -> f64 {
        self.span(placement, level, (placement.head(level), placement.end(level)))
    }

    /// The cycles of a typical use: one call, or many for a kernel without loops.
    pub fn total(&self, placement: &Placement) -> f64 {
        match placement.nest.loops.len() {
            // Calls overlap, so a pipeline's depth counts for less than its rate.
            1 => self.run(LoopId::CALLS) + f64::from(placement.last_stage()) / 4.0,
            _ => self.latency(placement, LoopId::CALLS),
        }
    }
}

/// The recurrences through a loop's registers: each phi, and the decision to go on. Transfers that
/// take turns at a stream count as one too.
pub fn recurrences<'a>(
    placement: &'a Placement,
    level: LoopId,
) -> impl Iterator<Item = Recurrence> + 'a {
    let nest = placement.nest;
    let phis = placement.registers(level).map(move |(phi, written)| Recurrence {
        stages: (placement.stage(phi), written),
        start: phi,
        end: nest[phi].next(),
    });
    let stages = (placement.head(level), placement.decision(level));
    let turns = placement.turns(level).map(|turns| Recurrence {
        stages: (placement.stage(turns.first), placement.stage(turns.last)),
        start: turns.first,
        end: turns.last,
    });
    phis.chain(turns).chain([Recurrence {
        stages,
        start: nest[level].enter,
        end: nest.condition(level),
    }])
}
