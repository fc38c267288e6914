//! The stages in which streams are read and written, as `StreamOrder` constrains them.

use super::Placement;
use crate::nest::{Id, LoopId};

/// The transfers at one end of a stream within a loop, where there are several. An iteration may
/// be in the stage of `first` only once the older ones have left that of `last`.
#[derive(Clone, Copy)]
pub struct Turns {
    pub first: Id,
    pub last: Id,
}

impl Placement<'_> {
    /// The first stage that the earlier transfers of its iteration leave to `transfer`.
    pub(super) fn behind_transfers(&self, transfer: Id) -> u32 {
        let earlier = self.resources().stream_order.follows[&transfer].iter();
        earlier.map(|&(other, gap)| self.stage(other) + gap).max().unwrap_or(0)
    }

    pub fn turns(&self, level: LoopId) -> impl Iterator<Item = Turns> {
        let ends = self.resources().stream_order.shared_ends.get(&level).into_iter().flatten();
        ends.filter_map(|transfers| {
            let first = transfers.iter().copied().min_by_key(|&id| self.stage(id))?;
            Some(Turns { first, last: transfers.iter().copied().max_by_key(|&id| self.stage(id))? })
        })
    }
}
