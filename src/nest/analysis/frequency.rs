//! How often each loop iterates beside the others, as far as constant trip counts tell.

use super::induction::constant_trips;
use crate::nest::{LoopId, Nest};

/// A cold loop's work takes at most one part in this many of the time.
const COLD_SHARE: f64 = 16.0;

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
