//! How many cycles the ports of each RAM need for one iteration of each loop: the resource bound
//! on the initiation interval.

use std::collections::BTreeMap;

use super::frequency::ASSUMED_TRIPS;
use super::ranges::Ranges;
use crate::nest::{Id, LoopId, Nest, Ports};

/// A number of accesses.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub loads: usize,
    pub stores: usize,
}

impl Traffic {
    pub fn of(nest: &Nest, accesses: &[Id]) -> Self {
        let stores = accesses.iter().filter(|&&id| nest[id].is_store()).count();
        Self { loads: accesses.len() - stores, stores }
    }

    pub fn add(&mut self, is_store: bool) {
        *if is_store { &mut self.stores } else { &mut self.loads } += 1;
    }

    pub fn cycles(self, ports: Ports) -> usize {
        ports.cycles(self.loads, self.stores)
    }
}

/// The accesses of one RAM that lie in a loop, and in none inside it.
pub struct Use {
    pub memory: usize,
    pub ports: Ports,
    pub accesses: Vec<Id>,
    pub cycles: usize,
}

pub struct Pressure {
    /// For each loop, by memory.
    uses: Vec<BTreeMap<usize, Use>>,
    intervals: Vec<usize>,
}

impl Pressure {
    pub fn of(nest: &Nest) -> Self {
        let mut uses: Vec<BTreeMap<usize, Use>> =
            nest.loop_ids().map(|_| BTreeMap::new()).collect();
        for id in nest.ids().filter(|&id| nest[id].access().is_some()) {
            let (memory, Some(ports)) = (nest.access(id).memory, nest.memory(id).ports()) else {
                continue;
            };
            let unused = Use { memory, ports, accesses: Vec::new(), cycles: 0 };
            uses[nest[id].level.index()].entry(memory).or_insert(unused).accesses.push(id);
        }
        for entry in uses.iter_mut().flat_map(BTreeMap::values_mut) {
            entry.cycles = Traffic::of(nest, &entry.accesses).cycles(entry.ports);
        }
        let slowest = |of: &BTreeMap<usize, Use>| of.values().map(|u| u.cycles).max().unwrap_or(1);
        Self { intervals: uses.iter().map(slowest).collect(), uses }
    }

    pub fn uses(&self, level: LoopId) -> impl Iterator<Item = &Use> {
        self.uses[level.index()].values()
    }

    /// The cycles that the busiest RAM of `level` needs.
    pub fn interval(&self, level: LoopId) -> usize {
        self.intervals[level.index()]
    }

    /// The cycles that the RAM of `access` needs in its loop.
    pub fn cycles(&self, nest: &Nest, access: Id) -> usize {
        self.uses[nest[access].level.index()][&nest.access(access).memory].cycles
    }

    /// Whether the RAM of `access` holds back an innermost loop, and no other does so more.
    pub fn is_bottleneck(&self, nest: &Nest, access: Id) -> bool {
        let (level, cycles) = (nest[access].level, self.cycles(nest, access));
        nest[level].children.is_empty() && cycles > 1 && cycles == self.interval(level)
    }
}

/// The iterations expected in one run of a loop.
pub fn expected_trips(ranges: &Ranges, level: LoopId) -> f64 {
    match (ranges.reach(level), ranges.nest[level].hints.wishes.expected_trips) {
        _ if level == LoopId::CALLS => 1.0,
        (Some(reach), _) if reach.exact => reach.repeats as f64 + 1.0,
        (_, Some(trips)) => trips as f64,
        (Some(reach), None) => (reach.repeats / 2 + 1).min(ASSUMED_TRIPS) as f64,
        (None, None) => ASSUMED_TRIPS as f64,
    }
}
