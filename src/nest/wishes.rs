//! What directives, or the search for a faster circuit, want of a loop. A pass clears each wish
//! that it has met, so what is left in the end was not.

use crate::base::directive::{Limited, Stated};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Wishes {
    /// The factor of unrolling. Without a factor, the loop is unrolled in full.
    pub unroll: Option<Stated<Option<u32>>>,
    /// The factor of unroll-and-jam.
    pub jam: Option<Stated<u32>>,
    /// To swap it with its one inner loop.
    pub interchange: Option<Stated<()>>,
    /// The initiation interval. No pass clears it: it is compared with the finished schedule.
    pub interval: Option<Stated<u32>>,
    /// The most operators of each kind that the loop may have, with its inner loops.
    pub multipliers: Option<Stated<u32>>,
    pub dividers: Option<Stated<u32>>,
    /// To run its inner loops at once. No pass clears this either.
    pub dataflow: Option<Stated<()>>,
    /// What to assume where the trip count is no constant.
    pub expected_trips: Option<u64>,
    /// Only on the loop of calls. Keeps `reroll-loops` from merging two loops that are alike.
    pub keeps_twins: bool,
}

impl Wishes {
    pub fn limit(&self, operator: Limited) -> Option<Stated<u32>> {
        match operator {
            Limited::Multipliers => self.multipliers,
            Limited::Dividers => self.dividers,
        }
    }

    pub fn limit_mut(&mut self, operator: Limited) -> &mut Option<Stated<u32>> {
        match operator {
            Limited::Multipliers => &mut self.multipliers,
            Limited::Dividers => &mut self.dividers,
        }
    }

    /// Whether they unroll, jam or interchange the loop, or ask to keep it as it is.
    pub fn fix_shape(&self) -> bool {
        self.unroll.is_some() || self.jam.is_some() || self.interchange.is_some()
    }

    /// Whether the search may choose the loop's shape.
    pub fn leave_shape_open(&self) -> bool {
        !self.fix_shape() && self.interval.is_none()
    }
}
