//! The modulo reservation table of one loop: how much of each pool each slot has left.

use rustc_hash::FxHashMap;

use crate::schedule::resources::Pool;

#[derive(Clone, Copy, Default)]
struct Slot {
    taken: u32,
    /// Once the slot is full: so many slots from it on are known to be full.
    full_ahead: u32,
}

#[derive(Clone, Default)]
pub struct ReservationTable {
    /// Stages this far apart share a slot. Without it, each stage has its own.
    interval: Option<u32>,
    slots: FxHashMap<(Pool, u32), Slot>,
}

impl ReservationTable {
    /// The interval must leave every pool room for all its users.
    pub fn new(interval: Option<u32>) -> Self {
        Self { interval, slots: FxHashMap::default() }
    }

    fn slot(&mut self, pool: Pool, stage: u32) -> &mut Slot {
        let slot = self.interval.map_or(stage, |interval| stage % interval);
        self.slots.entry((pool, slot)).or_default()
    }

    /// Takes one of the pool in the first stage from `earliest` on that has one, and returns that.
    pub fn reserve(&mut self, pool: Pool, earliest: u32) -> u32 {
        let (mut stage, mut passed) = (earliest, Vec::new());
        while self.slot(pool, stage).taken == pool.count {
            passed.push(stage);
            stage += self.slot(pool, stage).full_ahead.max(1);
        }
        // Path compression keeps thousands of accesses to one memory linear.
        for full in passed {
            self.slot(pool, full).full_ahead = stage - full;
        }
        self.slot(pool, stage).taken += 1;
        stage
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::resources::Resource;

    #[test]
    fn stages_an_interval_apart_compete() {
        let pool = Pool { resource: Resource::Ram(0), first: 0, count: 2 };
        let mut table = ReservationTable::new(Some(3));
        let stages = [1, 1, 4, 2, 1, 7].map(|earliest| table.reserve(pool, earliest));
        assert_eq!(stages, [1, 1, 5, 2, 3, 9]);
    }
}
