//! Data hazards: when a stage waits for older iterations. They may have yet to write a phi, to
//! commit an access, to take their turn at a stream, or to get an input that they await.
//!
//! A wait of a free-running stage is moved to its issue stage, and there it looks only at the
//! iterations that will still be in the way when this one gets that far.

use std::collections::{BTreeMap, BTreeSet};

use super::stages::Stages;
use super::subjects::subject;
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
    /// Each with the last stage that may hold an iteration that matters, and the node that it guards.
    drains: BTreeMap<Drain, (u32, Id)>,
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
                all.add_drain(schedule, drain, written, phi);
            }
            for turns in placement.turns(level) {
                let stage = placement.stage(turns.first);
                let drain = Drain { stage, level, nearest: stage + 1, guards_offers: true };
                all.add_drain(schedule, drain, placement.stage(turns.last), turns.first);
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
            let drain = Drain { stage, level, nearest, guards_offers };
            all.add_drain(schedule, drain, through, hazard.younger);
        }
        for barrier in placement.barriers() {
            all.0.entry(barrier.stage).or_default().barriers.insert(barrier);
        }
        all
    }

    /// The older iterations must have left `through`.
    fn add_drain(&mut self, schedule: &Schedule, drain: Drain, through: u32, guarded: Id) {
        if through > drain.stage {
            let furthest = schedule.stalls.furthest_ahead(drain.stage, through);
            let waits = self.0.entry(schedule.stalls.issue(drain.stage)).or_default();
            let last = waits.drains.entry(drain).or_insert((furthest, guarded));
            *last = (furthest, guarded).max(*last);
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
        let label = |stages: &mut Stages, wait: SignalId, what: &str| {
            stages.data.net.labelled(wait, || format!("wait_for_{what}"))
        };
        let too_soon = stages.is_on_its_way(issue, issue + spacing - 1);
        let (mut held, mut blocked) = (Vec::new(), vec![label(stages, too_soon, "interval")]);
        let none = Waits::default();
        let waits = self.0.get(&issue).unwrap_or(&none);
        for (&drain, &(furthest, guarded)) in &waits.drains {
            let (reasons, nearest) = match drain.guards_offers && has_offers {
                true => (&mut held, issue + 1),
                false => (&mut blocked, drain.nearest),
            };
            let wait = draining(stages, Drain { nearest, ..drain }, furthest);
            reasons.push(label(stages, wait, subject(placement.nest, guarded)));
        }
        for hazard in &waits.compared {
            let (reasons, nearest) = match placement.resources().uses_channels(hazard.younger) {
                true => (&mut held, issue + 1),
                false => (
                    &mut blocked,
                    stalls.nearest_ahead(placement, issue, hazard.dependence.distance),
                ),
            };
            let (wait, memory) =
                (conflict(stages, hazard, nearest), subject(placement.nest, hazard.younger));
            reasons.push(label(stages, wait, &format!("same_address_in_{memory}")));
        }
        for barrier in &waits.barriers {
            let present = stages.data.net.signal(Driver::InputValid(barrier.input), 1);
            let terms = [
                stages.data.net.not(present),
                stages.begins(barrier.level, issue),
                stages.any_valid(issue, barrier.through),
            ];
            let wait = stages.data.net.all(&terms);
            held.push(label(stages, wait, "late_input"));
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
