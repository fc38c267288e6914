//! What list scheduling remembers of the regions that it has placed.

use crate::nest::Id;

/// Stages of regions that have closed, with no other stage among them.
#[derive(Clone, Copy)]
pub struct Run {
    pub first: u32,
    pub last: u32,
    /// The most regions that an iteration may test as it comes to `first`.
    pub chained: u32,
}

/// The regions while they are being placed.
#[derive(Default)]
pub struct PlacedRegions {
    /// The position of the innermost open one.
    pub open: Option<usize>,
    /// In the order of their stages.
    pub closed: Vec<Run>,
    /// The last stage that holds any op, but for those of `recent`, which may yet move.
    pub frontier: u32,
    pub recent: Vec<Id>,
}

impl PlacedRegions {
    pub fn run_at(&self, stage: u32) -> Option<&Run> {
        let begun = &self.closed[..self.closed.partition_point(|run| run.first <= stage)];
        begun.last().filter(|run| stage <= run.last)
    }

    /// The first stage from `stage` on that is in no closed region.
    pub fn outside(&self, stage: u32) -> u32 {
        self.run_at(stage).map_or(stage, |run| run.last + 1)
    }
}
