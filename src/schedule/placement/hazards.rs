//! Data hazards: accesses of a later iteration that could overtake those of an earlier one.

use super::Placement;
use crate::nest::analysis::dependence::{Dependence, is_guarded_word};
use crate::nest::{Id, LoopId};

/// A loop-carried dependence between two accesses.
#[derive(Clone, Copy)]
pub struct Hazard {
    pub older: Id,
    pub younger: Id,
    pub dependence: Dependence,
}

/// Where an iteration compares addresses, and so waits only for an older one that it really meets.
/// Each choice adds comparators to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Comparing {
    /// Within a run of a loop, on memories behind channels, whose stages can stall anyway.
    OnChannels,
    /// Within a run of a loop, on any memory.
    WithinRuns,
    /// Also from one run of an inner loop to the next.
    AcrossRuns,
}

impl Placement<'_> {
    /// The stages from the younger access's request to the older one's commit.
    pub fn gap(&self, hazard: &Hazard) -> u32 {
        self.commit(hazard.older).saturating_sub(self.request(hazard.younger))
    }

    /// Whether both accesses are in the loop that carries the dependence, and in no inner one.
    pub fn is_within_run(&self, hazard: &Hazard) -> bool {
        [hazard.older, hazard.younger]
            .iter()
            .all(|&id| self.nest[id].level == hazard.dependence.level)
    }

    /// The stages that lie between the two iterations while their loop runs at its interval.
    pub fn separation(&self, hazard: &Hazard) -> u64 {
        let own = self.nest[hazard.younger].level;
        let interval = if self.nest[hazard.older].level == own { self.interval(own) } else { 1 };
        hazard.dependence.distance.saturating_mul(interval.into())
    }

    /// Whether the loop's interval alone does not keep the two apart, so an iteration may have to wait.
    pub fn is_open(&self, hazard: &Hazard) -> bool {
        u64::from(self.gap(hazard)) >= self.separation(hazard)
    }

    pub fn open_hazards(&self) -> impl Iterator<Item = &Hazard> {
        self.hazards.iter().filter(|hazard| self.is_open(hazard))
    }

    /// The least choice under which the younger access compares addresses, if any does.
    pub fn comparing_needed(&self, hazard: &Hazard) -> Option<Comparing> {
        let (own, dependence) = (self.nest[hazard.younger].level, &hazard.dependence);
        let on_channels = self.resources().uses_channels(hazard.younger);
        match dependence.level {
            _ if dependence.is_fence || self.nest[hazard.older].level != own => None,
            LoopId::CALLS if own != LoopId::CALLS => None,
            level if level != own => Some(Comparing::AcrossRuns),
            _ if on_channels && (dependence.chance < 1.0 || dependence.distance > 1) => {
                Some(Comparing::OnChannels)
            }
            _ => (dependence.chance < 1.0).then_some(Comparing::WithinRuns),
        }
    }

    /// Whether the younger access waits only for equal addresses, and not for all before it.
    pub fn compares(&self, hazard: &Hazard) -> bool {
        self.comparing_needed(hazard).is_some_and(|needed| needed <= self.constraints.comparing)
    }

    /// The open hazards for which addresses are compared.
    pub fn compared_hazards(&self) -> impl Iterator<Item = &Hazard> {
        self.open_hazards().filter(|hazard| self.compares(hazard))
    }

    /// What a comparison needs of an access. An undefined address must not decide the timing, so
    /// it counts only together with its predicate. In a memory of one word, only the predicate tells.
    pub fn compared_operands(&self, access: Id) -> impl Iterator<Item = Id> + use<> {
        let (address, predicate) = (self.nest[access].address(), self.nest[access].predicate());
        let may_be_undefined = self.constraints.taints[address.index()].undefined;
        let counts = may_be_undefined || is_guarded_word(self.nest, access);
        std::iter::once(address).chain(counts.then_some(predicate))
    }

    /// The first stage of its loop that has in registers what a comparison needs of an access.
    fn address_known(&self, access: Id) -> u32 {
        let registered = |id: Id| self.stage(id) + u32::from(self.finish(id) > 0.0);
        self.compared_operands(access)
            .map(registered)
            .fold(self.head(self.nest[access].level), u32::max)
    }

    /// Whether the older access's address is there by the time that the younger one asks.
    pub fn knows_older_address(&self, hazard: &Hazard) -> bool {
        self.address_known(hazard.older) <= self.request(hazard.younger)
    }

    /// The stage in which an iteration compares the addresses of a hazard, and waits.
    pub fn comparing_stage(&self, hazard: &Hazard) -> u32 {
        let request = self.request(hazard.younger);
        if self.resources().uses_channels(hazard.younger) {
            return request;
        }
        let older = self.knows_older_address(hazard).then(|| self.address_known(hazard.older));
        self.address_known(hazard.younger).max(older.unwrap_or(0)).min(request)
    }

    /// The part of the gap that the younger access waits for whatever the addresses: all of it
    /// unless they are compared, and else the stages that do not know the older one yet.
    pub fn certain_gap(&self, hazard: &Hazard) -> u32 {
        if !self.compares(hazard) || hazard.dependence.chance >= 1.0 {
            return self.gap(hazard);
        }
        let known =
            self.compared_operands(hazard.older).map(|id| self.stage(id)).max().unwrap_or(0);
        known.saturating_sub(self.comparing_stage(hazard)).min(self.gap(hazard))
    }

    /// The number of address comparators: one between a younger access and each stage that may hold
    /// an older one.
    pub fn comparators(&self) -> u64 {
        self.compared_hazards().map(|hazard| u64::from(self.gap(hazard))).sum()
    }
}
