//! Data hazards: when a stage waits for older iterations. They may have yet to write a phi, to
//! commit an access, to take their turn at a stream, or to get an input that they await.
//!
//! A wait of a free-running stage is moved to its issue stage, and there it looks only at the
//! iterations that will still be in the way when this one gets that far.

use std::collections::{BTreeMap, BTreeSet};

use super::stages::Stages;
use crate::base::operator::{Operator, Predicate};
use crate::graph::pipeline::{Driver, SignalId};
use crate::nest::{Id, Kind, LoopId};
use crate::schedule::Schedule;
use crate::schedule::placement::{Barrier, Hazard};

/// An iteration may be in `stage` only once the older ones of `level` have gone far enough.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Drain {
    stage: u32,
    level: LoopId,
    /// The first stage that may hold one that matters.
    nearest: u32,
    /// Whether what the stage offers on its channels depends on the wait.
    guards_offers: bool,
}

/// What one issue stage waits for.
#[derive(Default)]
struct Waits {
    /// Each with the last stage that may hold an iteration that matters.
    drains: BTreeMap<Drain, u32>,
    /// The hazards for which addresses are compared.
    compared: Vec<Hazard>,
    barriers: BTreeSet<Barrier>,
}

/// By issue stage.
pub struct Interlocks(BTreeMap<u32, Waits>);

impl Interlocks {
    pub fn of(schedule: &Schedule) -> Self {
        let (placement, stalls) = (&schedule.placement, &schedule.stalls);
        let mut all = Self(BTreeMap::new());
        for level in placement.nest.loop_ids().filter(|&level| !placement.is_sequential(level)) {
            for (phi, written) in placement.registers(level) {
                let stage = placement.stage(phi);
                let issue = stalls.issue(stage);
                let nearest = stalls.nearest_ahead(placement, issue, 1);
                let drain = Drain { stage, level, nearest, guards_offers: stage == issue };
                all.add_drain(schedule, drain, written);
            }
            for turns in placement.turns(level) {
                let stage = placement.stage(turns.first);
                let drain = Drain { stage, level, nearest: stage + 1, guards_offers: true };
                all.add_drain(schedule, drain, placement.stage(turns.last));
            }
        }
        for hazard in &placement.hazards {
            let (stage, level) = (placement.request(hazard.younger), hazard.dependence.level);
            let (issue, through) = (stalls.issue(stage), placement.commit(hazard.older));
            let nearest = stalls.nearest_ahead(placement, issue, hazard.dependence.distance);
            if through <= stage || nearest > stalls.furthest_ahead(stage, through) {
                continue;
            }
            let is_known = |id: Id| placement.stage(id) <= issue;
            if placement.compares(hazard)
                && placement.compared_operands(hazard.younger).all(is_known)
            {
                all.0.entry(issue).or_default().compared.push(*hazard);
                continue;
            }
            // Only the first iteration of an inner loop waits, and it does so for the whole run.
            let nearest = if placement.is_within_run(hazard) { nearest } else { issue + 1 };
            let guards_offers = placement.resources().uses_channels(hazard.younger);
            all.add_drain(schedule, Drain { stage, level, nearest, guards_offers }, through);
        }
        for barrier in placement.barriers() {
            all.0.entry(barrier.stage).or_default().barriers.insert(barrier);
        }
        all
    }

    /// The older iterations must have left `through`.
    fn add_drain(&mut self, schedule: &Schedule, drain: Drain, through: u32) {
        if through > drain.stage {
            let furthest = schedule.stalls.furthest_ahead(drain.stage, through);
            let waits = self.0.entry(schedule.stalls.issue(drain.stage)).or_default();
            let last = waits.drains.entry(drain).or_insert(furthest);
            *last = furthest.max(*last);
        }
    }

    /// Whether the stage must hold its offers back, and whether it must only stay where it is.
    ///
    /// The first can only end while an iteration stays in the stage, so an offer that was raised
    /// stays raised. The second may come and go as the older iterations move on.
    pub(super) fn waits(
        &self,
        stages: &mut Stages,
        issue: u32,
        has_offers: bool,
    ) -> (SignalId, SignalId) {
        let (placement, stalls) = (stages.placement, stages.stalls);
        let spacing = stalls.spacing(placement, issue);
        let (mut held, mut blocked) =
            (Vec::new(), vec![stages.is_on_its_way(issue, issue + spacing - 1)]);
        let none = Waits::default();
        let waits = self.0.get(&issue).unwrap_or(&none);
        for (&drain, &furthest) in &waits.drains {
            match drain.guards_offers && has_offers {
                true => {
                    held.push(draining(stages, Drain { nearest: issue + 1, ..drain }, furthest))
                }
                false => blocked.push(draining(stages, drain, furthest)),
            }
        }
        for hazard in &waits.compared {
            match placement.resources().uses_channels(hazard.younger) {
                true => held.push(conflict(stages, hazard, issue + 1)),
                false => {
                    let nearest =
                        stalls.nearest_ahead(placement, issue, hazard.dependence.distance);
                    blocked.push(conflict(stages, hazard, nearest))
                }
            }
        }
        for barrier in &waits.barriers {
            let present = stages.data.net.signal(Driver::InputValid(barrier.input), 1);
            let terms = [
                stages.data.net.not(present),
                stages.begins(barrier.level, issue),
                stages.any_valid(issue, barrier.through),
            ];
            held.push(stages.data.net.all(&terms));
        }
        let held = stages.data.net.any(&held);
        (stages.data.net.named(held, "hold"), stages.data.net.any(&blocked))
    }
}

/// Whether an older iteration from `drain.nearest` to `furthest` is in the way.
fn draining(stages: &mut Stages, drain: Drain, furthest: u32) -> SignalId {
    let Drain { stage, level, nearest, .. } = drain;
    let (placement, issue) = (stages.placement, stages.stalls.issue(stage));
    if nearest > furthest {
        return stages.data.net.flag(false);
    }
    // Up to here, an iteration may yet drop out at the end of an inner loop.
    let owner = stages.stalls.owner(stage);
    let closed =
        placement.nest.ancestors(stages.stalls.owner(issue)).take_while(|&inner| inner != owner);
    let uncertain = closed.last().map_or(issue, |inner| placement.end(inner)).min(furthest);
    let mut older = vec![stages.any_valid(uncertain.max(nearest - 1), furthest)];
    for ahead in nearest..=uncertain {
        let terms = [stages[ahead].valid, stages.may_reach(ahead, stage)];
        older.push(stages.data.net.all(&terms));
    }
    let mut terms = vec![stages.data.net.any(&older), stages.may_reach(issue, stage)];
    for inner in placement.open_within(level, stage) {
        terms.push(stages.is_first(inner, issue));
    }
    stages.data.net.all(&terms)
}

/// Whether an older iteration, from the stage `nearest` on, may yet touch the address that the
/// younger access is about to ask for.
fn conflict(stages: &mut Stages, hazard: &Hazard, nearest: u32) -> SignalId {
    let (placement, nest) = (stages.placement, stages.placement.nest);
    let (older, younger) = (&nest[hazard.older], &nest[hazard.younger]);
    let request = placement.request(hazard.younger);
    let issue = stages.stalls.issue(request);
    // What a stage computes may rest on a reply that has not come.
    let is_settled = |value: Id, ahead: u32| {
        placement.stage(value) < ahead || matches!(nest[value].kind, Kind::Constant(_))
    };
    let address = stages.data.at(younger.address(), issue);
    let mut conflicts = Vec::new();
    for ahead in nearest..=stages.stalls.furthest_ahead(request, placement.commit(hazard.older)) {
        let mut terms = vec![stages[ahead].valid];
        if is_settled(older.predicate(), ahead) {
            terms.push(stages.data.at(older.predicate(), ahead));
        }
        if placement.compared_operands(hazard.older).all(|value| is_settled(value, ahead)) {
            let other = stages.data.at(older.address(), ahead);
            terms.push(stages.data.net.apply(
                Operator::Compare(Predicate::Eq),
                &[address, other],
                1,
            ));
        }
        conflicts.push(stages.data.net.all(&terms));
    }
    let mut terms = vec![stages.data.net.any(&conflicts)];
    if placement.stage(younger.predicate()) <= issue {
        terms.push(stages.data.at(younger.predicate(), issue));
    }
    stages.data.net.all(&terms)
}
