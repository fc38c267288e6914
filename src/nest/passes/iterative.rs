//! An operator that takes many steps may become a loop in its place, with the area of one step.

use crate::nest::analysis::induction::constant_trips;
use crate::nest::{Id, LoopHints, Nest, Rewriter};

/// Whether a loop of `steps` cycles in the place of `id` would cost its own loop little.
pub fn has_time(nest: &Nest, id: Id, recurrent: &[bool], steps: u32) -> bool {
    let is_long =
        |&child: &_| constant_trips(nest, child).is_none_or(|trips| trips >= u64::from(steps) / 2);
    // A loop could be neither shared nor part of a pipeline.
    let is_spoken_for = nest.ancestors(nest[id].level).any(|level| {
        let wishes = &nest[level].hints.wishes;
        wishes.dividers.is_some() || wishes.interval.is_some()
    });
    !is_spoken_for && (recurrent[id.index()] || nest[nest[id].level].children.iter().any(is_long))
}

/// The guard and the hints of a loop in the place of the old `id`. It is skipped where the result is
/// not needed.
pub fn entry(new: &mut Rewriter, id: Id) -> (Id, LoopHints) {
    let (nest, needed) = (new.old, new.old[id].needed());
    let conditional = needed.is_some_and(|needed| !nest.is_invariant(needed, nest[id].level));
    let guard = needed.map(|needed| new.get(needed)).unwrap_or_else(|| new.flag(true));
    (guard, LoopHints { conditional, ..LoopHints::default() })
}
