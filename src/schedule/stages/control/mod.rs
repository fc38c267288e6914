//! The handshake of the stages: when each holds an iteration, waits, and hands it on.

mod interlock;
mod state;

use rustc_hash::FxHashMap;

use super::datapath::Datapath;
use super::{Schedule, channels};
use crate::graph::pipeline::{Pipeline, SignalId, Start};
use crate::nest::LoopId;
use crate::schedule::Scheduled;
use interlock::Interlocks;

/// Waits for more stages than this share their gates, or many would grow with their square.
const LONGEST_PLAIN_WAIT: u32 = 64;

pub fn build(schedule: &Schedule) -> Scheduled {
    let ports = channels::by_stage(schedule);
    let mut control = Control::new(schedule, Datapath::new(schedule, schedule.nest.inputs()));
    let interlocks = Interlocks::of(schedule);
    let mut pipeline = Pipeline { figures: schedule.figures(), ..Pipeline::default() };
    let mut links = channels::Links::default();

    for stage in control.backwards() {
        control.move_to(stage);
        let held = interlocks.hold(&mut control, stage);
        let free = control.data.net.unless(control.stages[stage as usize].offers, held);
        let room = control.room_after(stage);
        let ports = &ports[stage as usize];
        let (done, fire) = links.connect(&mut control.data, stage, ports, free, room);
        control.finish_stage(
            stage,
            done,
            fire,
            ports.is_empty() && control.data.net.is(held, false),
        );
    }
    control.drive_valids();
    control.drive_phis();
    control.drive_stops();
    for (copy, source) in std::mem::take(&mut control.data.carried) {
        let accepts = control.stages[control.data.net.signals[copy.index()].stage as usize].accepts;
        control.data.net.drive(copy, source, accepts);
    }
    links.attach(&mut pipeline);
    Scheduled { pipeline: control.data.net.finish(pipeline), nest: schedule.nest.clone() }
}

/// One stage's control signals.
#[derive(Clone, Copy)]
struct Stage {
    /// The innermost loop that owns it.
    level: LoopId,
    valid: SignalId,
    /// Valid, and not a head that waits to hear whether its loop goes on.
    offers: SignalId,
    /// Has all that it needs to hand its iteration on, but for room.
    done: SignalId,
    /// Hands its iteration on.
    fire: SignalId,
    /// Takes what the stage before it has, which may be nothing.
    accepts: SignalId,
}

struct Control<'a> {
    schedule: &'a Schedule<'a>,
    data: Datapath,
    stages: Vec<Stage>,
    /// For each loop, the register at its head that marks the first iteration.
    firsts: Vec<SignalId>,
    /// For each loop, whether it goes on, in the stage that decides.
    conditions: Vec<SignalId>,
    /// For each loop with a stop flag, the register that tells its head.
    stops: Vec<(LoopId, SignalId)>,
    /// What `any_valid_in_run` has made.
    runs: FxHashMap<(u32, u32), SignalId>,
}

impl<'a> Control<'a> {
    fn new(schedule: &'a Schedule<'a>, mut data: Datapath) -> Self {
        let (nest, always) = (schedule.nest, data.net.flag(true));
        let blank = Stage {
            level: LoopId::CALLS,
            valid: always,
            offers: always,
            done: always,
            fire: always,
            accepts: always,
        };
        let stages = vec![blank; schedule.end(LoopId::CALLS) as usize + 1];
        let mut control = Self {
            schedule,
            data,
            stages,
            firsts: Vec::new(),
            conditions: Vec::new(),
            stops: Vec::new(),
            runs: FxHashMap::default(),
        };
        for stage in control.backwards().filter(|&stage| stage > 0) {
            let level = schedule.owner(stage);
            control.stages[stage as usize].level = level;
            control.move_to(stage);
            let valid = control.data.net.flag_register("valid");
            control.stages[stage as usize] = Stage { level, valid, offers: valid, ..blank };
        }
        for level in nest.loop_ids() {
            let head = schedule.head(level);
            control.move_to(head);
            let first = control.data.net.register(1, Start::Unknown);
            control.firsts.push(control.data.net.named(first, "first"));
            let undecided = control.any_valid(head, schedule.decision(level));
            let stage = &mut control.stages[head as usize];
            stage.offers = control.data.net.unless(stage.valid, undecided);
            control.add_condition(level);
        }
        control
    }

    fn add_condition(&mut self, level: LoopId) {
        let (nest, decision) = (self.schedule.nest, self.schedule.decision(level));
        self.move_to(decision);
        let mut condition = self.data.at(nest.condition(level), decision);
        if nest.stop(level).is_some() {
            let stopped = self.data.net.register(1, Start::Unknown);
            self.stops.push((level, self.data.net.named(stopped, "stopped")));
            condition = self.data.net.unless(condition, stopped);
        }
        self.conditions.push(condition);
    }

    fn backwards(&self) -> impl Iterator<Item = u32> + use<> {
        (0..self.stages.len() as u32).rev()
    }

    /// Gives the signals made next to `stage`, and to the source line of its loop.
    fn move_to(&mut self, stage: u32) {
        let nest = self.schedule.nest;
        self.data.net.span = nest[nest[self.stages[stage as usize].level].enter].span;
        self.data.net.stage = stage;
    }

    fn valid(&self, stage: u32) -> SignalId {
        self.stages[stage as usize].valid
    }

    /// Whether a stage after `after`, up to `through`, holds an iteration.
    fn any_valid(&mut self, after: u32, through: u32) -> SignalId {
        let (mut terms, mut stage) = (Vec::new(), after + 1);
        while stage <= through {
            let aligned = stage.trailing_zeros().min((through + 1 - stage).ilog2());
            let order = if through - after > LONGEST_PLAIN_WAIT { aligned } else { 0 };
            terms.push(self.any_valid_in_run(stage, order));
            stage += 1 << order;
        }
        self.data.net.any(&terms)
    }

    /// Whether one of the 2^`order` stages from `first` on holds an iteration.
    fn any_valid_in_run(&mut self, first: u32, order: u32) -> SignalId {
        let Some(lower) = order.checked_sub(1) else { return self.valid(first) };
        if let Some(&known) = self.runs.get(&(first, order)) {
            return known;
        }
        let halves = [first, first + (1 << lower)].map(|half| self.any_valid_in_run(half, lower));
        let any = self.data.net.any(&halves);
        self.runs.insert((first, order), any);
        any
    }

    /// Whether `stage` holds the first iteration of all the loops inside `level` that own it.
    fn begins(&mut self, level: LoopId, stage: u32) -> SignalId {
        let inner = self.schedule.open_within(level, stage);
        let firsts: Vec<_> =
            inner.map(|inner| self.data.carry(self.firsts[inner.index()], stage)).collect();
        self.data.net.all(&firsts)
    }

    fn goes_on(&mut self, level: LoopId, stage: u32) -> SignalId {
        self.data.carry(self.conditions[level.index()], stage)
    }

    /// Whether `stage` holds the last iteration of each of `loops`.
    fn ends(&mut self, loops: impl Iterator<Item = LoopId>, stage: u32) -> SignalId {
        let conditions: Vec<SignalId> = loops.map(|level| self.goes_on(level, stage)).collect();
        let any_goes_on = self.data.net.any(&conditions);
        self.data.net.not(any_goes_on)
    }

    /// Whether the iteration in `stage` is needed in the next.
    fn survives(&mut self, stage: u32) -> SignalId {
        let schedule = self.schedule;
        let closing = schedule
            .open_within(LoopId::CALLS, stage)
            .filter(|&level| schedule.end(level) == stage);
        self.ends(closing, stage)
    }

    fn room_after(&mut self, stage: u32) -> SignalId {
        let Some(next) = self.stages.get(stage as usize + 1).map(|next| next.accepts) else {
            return self.data.net.flag(true);
        };
        let (nest, level) = (self.schedule.nest, self.stages[stage as usize].level);
        let condition = nest.condition(level);
        let decides_late = self.schedule.stage(condition) == stage
            && self.schedule.finish[condition.index()] > 0.0;
        if decides_late && self.schedule.is_relaxed(self.schedule.head(level)) {
            // Waiting for room that is not needed costs less than the longer path would.
            return next;
        }
        let survives = self.survives(stage);
        let is_dropped = self.data.net.not(survives);
        self.data.net.any(&[next, is_dropped])
    }

    /// `is_plain` says that the stage never waits for anything but room.
    fn finish_stage(&mut self, stage: u32, done: SignalId, fire: SignalId, is_plain: bool) {
        let empty = self.data.net.not(self.valid(stage));
        let level = self.stages[stage as usize].level;
        let is_inside =
            self.schedule.end(level) > stage && self.schedule.headed(stage + 1).is_none();
        let accepts = match self.schedule.headed(stage) {
            _ if self.schedule.is_relaxed(stage) => empty,
            Some(level) => {
                let goes_on = self.goes_on(level, stage);
                let leaves = self.data.net.unless(fire, goes_on);
                self.data.net.any(&[empty, leaves])
            }
            // Moving in step with the next stage needs no logic at all.
            None if is_plain && is_inside && !self.schedule.is_relaxed(stage + 1) => {
                self.stages[stage as usize + 1].accepts
            }
            None => self.data.net.any(&[empty, fire]),
        };
        self.data.net.named(accepts, "accept");
        let entry = &mut self.stages[stage as usize];
        *entry = Stage { done, fire, accepts, ..*entry };
    }

    /// The iteration of `level` in `stage` moves on, in the last iteration of its inner loops.
    fn completes(&mut self, level: LoopId, stage: u32) -> SignalId {
        let is_last = self.ends(self.schedule.open_within(level, stage), stage);
        self.data.net.all(&[self.stages[stage as usize].fire, is_last])
    }

    fn drive_valids(&mut self) {
        for stage in self.backwards().filter(|&stage| stage > 0) {
            self.move_to(stage);
            let (own, survives) = (self.stages[stage as usize], self.survives(stage - 1));
            let arrives = self.data.net.all(&[self.stages[stage as usize - 1].done, survives]);
            if !self.schedule.is_relaxed(stage) {
                self.data.net.drive(own.valid, arrives, own.accepts);
                continue;
            }
            let leaves = match self.schedule.headed(stage) {
                Some(level) => {
                    let decision = self.schedule.decision(level);
                    let (decided, goes_on) =
                        (self.completes(level, decision), self.goes_on(level, decision));
                    self.data.net.unless(decided, goes_on)
                }
                None => own.fire,
            };
            let (stays, always) = (self.data.net.not(leaves), self.data.net.flag(true));
            let next = self.data.net.select(own.valid, stays, arrives);
            self.data.net.drive(own.valid, next, always);
        }
    }
}
