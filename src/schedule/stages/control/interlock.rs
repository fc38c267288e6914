//! When a stage waits for older iterations: for a phi that they have yet to write, an access that
//! they have yet to finish, or an input that they await. A wait can only end while an iteration
//! stays in its stage, so a request that was raised stays raised.

use std::collections::{BTreeMap, BTreeSet};

use super::Control;
use crate::base::operator::{Operator, Predicate};
use crate::graph::pipeline::{Driver, SignalId};
use crate::nest::analysis::taint::{Taint, taints};
use crate::nest::{Id, Kind, LoopId};
use crate::schedule::stages::awaits::Barrier;
use crate::schedule::stages::{Hazard, Schedule};

pub struct Interlocks {
    /// By stage and loop, the last stage that the loop's older iterations must have left.
    drains: BTreeMap<(u32, LoopId), u32>,
    /// By stage, the hazards for which addresses are compared.
    compared: BTreeMap<u32, Vec<Hazard>>,
    barriers: BTreeMap<u32, BTreeSet<Barrier>>,
    taints: Vec<Taint>,
}

impl Interlocks {
    pub fn of(schedule: &Schedule) -> Self {
        let (mut drains, mut compared) = (BTreeMap::new(), BTreeMap::<u32, Vec<Hazard>>::new());
        let mut drain = |stage: u32, level: LoopId, through: u32| {
            let last = drains.entry((stage, level)).or_insert(through);
            *last = through.max(*last);
        };
        for (&phi, &written) in &schedule.written {
            drain(schedule.stage(phi), schedule.nest[phi].level, written);
        }
        for hazard in schedule.open_hazards() {
            let request = schedule.request(hazard.younger);
            if schedule.compares(hazard) {
                compared.entry(request).or_default().push(*hazard);
            } else {
                drain(request, hazard.dependence.level, schedule.stage(hazard.older));
            }
        }
        if schedule.has_late_inputs() {
            drain(0, LoopId::CALLS, schedule.end(LoopId::CALLS));
        }
        let mut barriers = BTreeMap::<u32, BTreeSet<Barrier>>::new();
        for barrier in schedule.barriers() {
            barriers.entry(barrier.stage).or_default().insert(barrier);
        }
        Self { drains, compared, barriers, taints: taints(schedule.nest) }
    }

    pub(super) fn hold(&self, control: &mut Control, stage: u32) -> SignalId {
        let mut reasons = Vec::new();
        for (&(_, level), &through) in
            self.drains.range((stage, LoopId::CALLS)..(stage + 1, LoopId::CALLS))
        {
            if through > stage {
                let terms = [control.begins(level, stage), control.any_valid(stage, through)];
                reasons.push(control.data.net.all(&terms));
            }
        }
        for hazard in self.compared.get(&stage).into_iter().flatten() {
            reasons.push(conflict(control, hazard, stage, &self.taints));
        }
        for barrier in self.barriers.get(&stage).into_iter().flatten() {
            let present = control.data.net.signal(Driver::InputValid(barrier.input), 1);
            let terms = [
                control.data.net.not(present),
                control.begins(barrier.level, stage),
                control.any_valid(stage, barrier.through),
            ];
            reasons.push(control.data.net.all(&terms));
        }
        let held = control.data.net.any(&reasons);
        control.data.net.named(held, "hold")
    }
}

/// Whether an older iteration may yet touch the address that `stage` is about to ask for.
fn conflict(control: &mut Control, hazard: &Hazard, stage: u32, taints: &[Taint]) -> SignalId {
    let (schedule, nest) = (control.schedule, control.schedule.nest);
    let (older, younger) = (&nest[hazard.older], &nest[hazard.younger]);
    // What a stage computes may rest on a reply that has not come.
    let is_settled = |value: Id, ahead: u32| {
        schedule.stage(value) < ahead || matches!(nest[value].kind, Kind::Constant(_))
    };
    let address = control.data.at(younger.address(), stage);
    let mut conflicts = Vec::new();
    for ahead in stage + 1..=schedule.stage(hazard.older) {
        let mut terms = vec![control.valid(ahead)];
        if is_settled(older.predicate(), ahead) {
            terms.push(control.data.at(older.predicate(), ahead));
        }
        // An address that nobody was to read must not decide the timing.
        let is_meant =
            is_settled(older.predicate(), ahead) || !taints[older.address().index()].undefined;
        if is_meant && is_settled(older.address(), ahead) {
            let other = control.data.at(older.address(), ahead);
            terms.push(control.data.net.apply(
                Operator::Compare(Predicate::Eq),
                &[address, other],
                1,
            ));
        }
        conflicts.push(control.data.net.all(&terms));
    }
    let terms = [control.data.at(younger.predicate(), stage), control.data.net.any(&conflicts)];
    control.data.net.all(&terms)
}
