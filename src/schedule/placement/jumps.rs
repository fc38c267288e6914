//! The stages of regions. No op lies in those of a region that it does not belong to.

use super::Placement;
use super::list::ListScheduler;
use super::placed_regions::Run;
use crate::nest::{Id, LoopId};

/// The regions that one cycle may pass, which bounds the logic between two valid bits.
const MOST_CHAINED: u32 = 10;

/// An iteration of `level` passes over the stages from `first` through `last` in no time, unless
/// `predicate` holds.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    pub predicate: Id,
    pub level: LoopId,
    pub first: u32,
    pub last: u32,
    /// How often the predicate is guessed to hold.
    pub chance: f64,
    /// The position of the region around it.
    pub around: Option<usize>,
}

impl ListScheduler<'_> {
    /// The last stage that holds any op.
    pub(super) fn frontier(&mut self) -> u32 {
        let stages = self.regions.recent.drain(..).map(|id| self.placement.stage(id));
        self.regions.frontier = stages.fold(self.regions.frontier, u32::max);
        self.regions.frontier
    }

    pub(super) fn open_region(&mut self, level: LoopId, predicate: Id, chance: f64) {
        let (frontier, placement) = (self.frontier(), &self.placement);
        let finish = placement.finish(predicate);
        let is_late =
            finish > 0.0 && finish + placement.resources().handshake_delay() > self.budget;
        let known = self.regions.outside(placement.stage(predicate) + u32::from(is_late));
        let mut before = known.max(frontier).max(placement.end(level));
        before += u32::from(self.regions.run_at(before).is_some_and(|r| r.chained >= MOST_CHAINED));
        self.go_on_after(level, before);
        let around = self.regions.open.replace(self.placement.jumps.len());
        let first = before + 1;
        self.placement.jumps.push(Jump { predicate, level, first, last: first, chance, around });
    }

    pub(super) fn close_region(&mut self) {
        let position = self.regions.open.expect("a region closes after it has opened");
        let Jump { level, first, around, .. } = self.placement.jumps[position];
        let last = self.frontier().max(self.placement.end(level)).max(first);
        (self.placement.jumps[position].last, self.regions.open) = (last, around);
        self.go_on_after(level, last);

        let mut whole = Run { first, last, chained: 1 };
        while let Some(run) = self.regions.closed.pop_if(|run| run.last + 1 >= first) {
            if run.first <= first {
                whole = Run { first: run.first, last, chained: run.chained + 1 };
            }
        }
        self.regions.closed.push(whole);
    }
}

impl Placement<'_> {
    /// The regions that begin in `stage`, from the outside in.
    pub fn jumps_from(&self, stage: u32) -> &[Jump] {
        let begun = &self.jumps[..self.jumps.partition_point(|jump| jump.first <= stage)];
        &begun[begun.partition_point(|jump| jump.first < stage)..]
    }

    /// The positions of the regions that hold `stage`, from the inside out.
    pub fn regions_at(&self, stage: u32) -> impl Iterator<Item = usize> {
        let latest = self.jumps.partition_point(|jump| jump.first <= stage).checked_sub(1);
        let outward = std::iter::successors(latest, |&inner| self.jumps[inner].around);
        outward.skip_while(move |&position| self.jumps[position].last < stage)
    }

    /// The last stage up to `stage` in which `id` may lie.
    pub(super) fn latest_for(&self, id: Id, stage: u32) -> u32 {
        let home = self.homes.get(&id).copied();
        let stage = home.map_or(stage, |home| stage.min(self.jumps[home].last));
        let is_foreign = |&region: &usize| {
            home.is_none_or(|home| {
                region > home || self.jumps[region].last < self.jumps[home].first
            })
        };
        match self.regions_at(stage).any(|region| is_foreign(&region)) {
            true => self.stage(id),
            false => stage,
        }
    }
}
