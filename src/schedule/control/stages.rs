//! The handshake of the stages: when each holds an iteration, waits, and hands it on.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::datapath::{Datapath, Origin};
use super::jumps;
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{SignalId, Start};
use crate::nest::LoopId;
use crate::schedule::Schedule;
use crate::schedule::placement::Placement;
use crate::schedule::stalls::Stalls;

/// Waits for more stages than this share their gates, or many would grow with their square.
const LONGEST_PLAIN_WAIT: u32 = 64;
/// To watch more stages than this for one iteration, a flag is smaller than a gate.
const MOST_WATCHED: u32 = 3;

/// One stage's control signals.
#[derive(Clone, Copy)]
pub struct Stage {
    pub valid: SignalId,
    /// Valid, and not a head that waits to hear whether its loop goes on.
    pub offers: SignalId,
    /// Has all that it needs to hand its iteration on, but for room.
    pub done: SignalId,
    /// Hands its iteration on.
    pub fire: SignalId,
    /// Takes what the stage before it has, which may be nothing.
    pub accepts: SignalId,
}

/// A register that says that one iteration is on its way from a stage through a later one.
struct InFlight {
    flag: SignalId,
    from: u32,
    through: u32,
    /// Only an iteration that gets as far as this stage counts.
    bound_for: u32,
}

pub struct Stages<'a> {
    pub schedule: &'a Schedule<'a>,
    pub placement: &'a Placement<'a>,
    pub stalls: &'a Stalls,
    pub data: Datapath<'a>,
    stages: Vec<Stage>,
    /// For each loop, the register at its head that marks the first iteration.
    pub firsts: Vec<SignalId>,
    /// For each loop, whether it goes on, in the stage that decides.
    conditions: Vec<SignalId>,
    /// For each loop with a stop flag, the register that tells its head.
    pub stops: Vec<(LoopId, SignalId)>,
    in_flight: Vec<InFlight>,
    /// What `any_valid_in_run` has made.
    runs: FxHashMap<(u32, u32), SignalId>,
}

impl Index<u32> for Stages<'_> {
    type Output = Stage;

    fn index(&self, stage: u32) -> &Stage {
        &self.stages[stage as usize]
    }
}

impl<'a> Stages<'a> {
    /// Each stage starts out as one that runs free.
    pub fn new(schedule: &'a Schedule<'a>) -> Self {
        let (placement, mut data) = (&schedule.placement, Datapath::new(schedule));
        let always = data.net.flag(true);
        let running =
            |valid| Stage { valid, offers: valid, done: valid, fire: valid, accepts: always };
        let mut stages = Self {
            schedule,
            placement,
            stalls: &schedule.stalls,
            data,
            stages: vec![running(always); placement.last_stage() as usize + 1],
            firsts: Vec::new(),
            conditions: Vec::new(),
            stops: Vec::new(),
            in_flight: Vec::new(),
            runs: FxHashMap::default(),
        };
        for stage in stages.backwards().filter(|&stage| stage > 0) {
            stages.move_to(stage);
            stages.stages[stage as usize] = running(stages.data.net.flag_register("valid"));
        }
        for level in placement.nest.loop_ids() {
            let head = placement.head(level);
            stages.move_to(head);
            let first = stages.data.net.register(1, Start::Unknown);
            stages.firsts.push(stages.data.net.named(first, "first"));
            let undecided = stages.is_on_its_way(head, placement.decision(level));
            let stage = &mut stages.stages[head as usize];
            stage.offers = stages.data.net.unless(stage.valid, undecided);
            stages.add_condition(level);
        }
        stages
    }

    fn add_condition(&mut self, level: LoopId) {
        let (nest, decision) = (self.placement.nest, self.placement.decision(level));
        self.move_to(decision);
        let mut condition = self.data.at(nest.condition(level), decision);
        if nest.stop(level).is_some() {
            let stopped = self.data.net.register(1, Start::Unknown);
            self.stops.push((level, self.data.net.named(stopped, "stopped")));
            condition = self.data.net.unless(condition, stopped);
        }
        self.conditions.push(self.data.net.named(condition, "repeats"));
    }

    pub fn backwards(&self) -> impl Iterator<Item = u32> + use<> {
        (0..self.stages.len() as u32).rev()
    }

    /// Gives the signals made next to `stage`, and to the source line of its loop.
    pub fn move_to(&mut self, stage: u32) {
        let nest = self.placement.nest;
        self.data.net.span = nest[nest[self.stalls.owner(stage)].enter].span;
        self.data.net.stage = stage;
    }

    /// Whether a stage after `after`, up to `through`, holds an iteration.
    pub fn any_valid(&mut self, after: u32, through: u32) -> SignalId {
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
        let Some(lower) = order.checked_sub(1) else { return self[first].valid };
        if let Some(&known) = self.runs.get(&(first, order)) {
            return known;
        }
        let halves = [first, first + (1 << lower)].map(|half| self.any_valid_in_run(half, lower));
        let any = self.data.net.any(&halves);
        self.runs.insert((first, order), any);
        any
    }

    /// `any_valid`, for a stage `from` that lets no iteration go while this holds. Both stages are
    /// in the loop that owns `from`.
    pub fn is_on_its_way(&mut self, from: u32, through: u32) -> SignalId {
        if through - from <= MOST_WATCHED {
            return self.any_valid(from, through);
        }
        let flag = self.data.net.flag_register("busy");
        self.in_flight.push(InFlight { flag, from, through, bound_for: from });
        flag
    }

    /// Whether `stage` holds the first iteration of `level`, which owns it.
    pub fn is_first(&mut self, level: LoopId, stage: u32) -> SignalId {
        let (signal, head) = (self.firsts[level.index()], self.placement.head(level));
        self.data.carry(Origin::control(signal, head, level), stage)
    }

    /// Whether `stage` holds the first iteration of all the loops inside `level` that own it.
    pub fn begins(&mut self, level: LoopId, stage: u32) -> SignalId {
        let inner = self.placement.open_within(level, stage);
        let firsts: Vec<_> = inner.map(|inner| self.is_first(inner, stage)).collect();
        self.data.net.all(&firsts)
    }

    pub fn goes_on(&mut self, level: LoopId, stage: u32) -> SignalId {
        let (signal, decision) = (self.conditions[level.index()], self.placement.decision(level));
        self.data.carry(Origin::control(signal, decision, level), stage)
    }

    /// Whether `stage` holds the last iteration of each of `loops`.
    pub fn ends(&mut self, loops: impl Iterator<Item = LoopId>, stage: u32) -> SignalId {
        let conditions: Vec<SignalId> = loops.map(|level| self.goes_on(level, stage)).collect();
        let any_goes_on = self.data.net.any(&conditions);
        self.data.net.not(any_goes_on)
    }

    /// The loops that own `stage` and end before `later`.
    fn closing(&self, stage: u32, later: u32) -> impl Iterator<Item = LoopId> + use<'a> {
        let placement = self.placement;
        let around = placement.nest.ancestors(self.stalls.owner(stage));
        around.take_while(move |&level| level != LoopId::CALLS && placement.end(level) < later)
    }

    /// Whether the iteration in `stage` gets as far as `later`. A loop that has not decided by
    /// `stage` is taken to end.
    fn survives(&mut self, stage: u32, later: u32) -> SignalId {
        let placement = self.placement;
        let decided =
            self.closing(stage, later).filter(|&level| placement.decision(level) <= stage);
        self.ends(decided, stage)
    }

    /// `survives`, from registers alone: a decision that `stage` is still computing does not count.
    pub fn may_reach(&mut self, stage: u32, later: u32) -> SignalId {
        let placement = self.placement;
        let is_known = |&level: &LoopId| {
            placement.decision(level) <= stage && !self.decides_late(level, stage)
        };
        let known: Vec<LoopId> = self.closing(stage, later).filter(is_known).collect();
        self.ends(known.into_iter(), stage)
    }

    fn decides_late(&self, level: LoopId, stage: u32) -> bool {
        let condition = self.placement.nest.condition(level);
        self.placement.stage(condition) == stage && self.placement.finish(condition) > 0.0
    }

    /// The iteration of `level` in `stage` moves on, in the last iteration of its inner loops.
    pub fn completes(&mut self, level: LoopId, stage: u32) -> SignalId {
        let is_last = self.ends(self.placement.open_within(level, stage), stage);
        self.data.net.all(&[self[stage].fire, is_last])
    }

    /// Whether the next stage that can stall will take the iteration, or never see it.
    pub fn room_after(&mut self, stage: u32) -> SignalId {
        let (placement, stalls, exit) = (self.placement, self.stalls, self.stalls.exit(stage));
        if stage == placement.last_stage() || stalls.has_free_exit(placement, stage) {
            return self.data.net.flag(true);
        }
        let level = stalls.owner(stage);
        let (has_room, needs_room) = if exit > stage + 1 {
            (self.has_credit(stage, exit), self.may_reach(stage, exit))
        } else if self.decides_late(level, stage)
            && stalls.is_half_rate(placement, placement.head(level))
        {
            // Waiting for room that is not needed costs less than the longer path would.
            return self[exit].accepts;
        } else {
            (self[exit].accepts, self.survives(stage, exit))
        };
        let is_dropped = self.data.net.not(needs_room);
        self.data.net.any(&[has_room, is_dropped])
    }

    /// Whether `exit` is empty, and no iteration that `issue` has let go is on its way there.
    fn has_credit(&mut self, issue: u32, exit: u32) -> SignalId {
        // Until its loops have decided, no other iteration can follow one that may get there.
        let decisions = self.closing(issue, exit).map(|level| self.placement.decision(level));
        let (from, flag) =
            (decisions.fold(issue, u32::max), self.data.net.flag_register("promised"));
        self.in_flight.push(InFlight { flag, from, through: exit, bound_for: exit });
        self.data.net.not(flag)
    }

    /// `is_plain` says that the stage never waits for anything but room.
    pub fn finish_stage(&mut self, stage: u32, done: SignalId, fire: SignalId, is_plain: bool) {
        let (placement, stalls, valid) = (self.placement, self.stalls, self[stage].valid);
        let empty = self.data.net.not(valid);
        let is_inside = placement.end(stalls.owner(stage)) > stage
            && stalls.headed(placement, stage + 1).is_none()
            && !stalls.runs_free(stage + 1)
            && !stalls.is_half_rate(placement, stage + 1);
        let accepts = match stalls.headed(placement, stage) {
            _ if stalls.is_half_rate(placement, stage) => empty,
            Some(level) => {
                let goes_on = self.goes_on(level, stage);
                let leaves = self.data.net.unless(fire, goes_on);
                self.data.net.any(&[empty, leaves])
            }
            None if fire == valid => self.data.net.flag(true),
            // Moving in step with the next stage needs no logic at all.
            None if is_plain && is_inside => self[stage + 1].accepts,
            None => self.data.net.any(&[empty, fire]),
        };
        self.data.net.named(accepts, "accept");
        let done = if stalls.runs_free(stage + 1) { fire } else { done };
        let entry = &mut self.stages[stage as usize];
        *entry = Stage { done, fire, accepts, ..*entry };
    }

    /// Whether the stage before `stage` has an iteration for it, or for a jump over it.
    fn arrives(&mut self, stage: u32) -> SignalId {
        let survives = self.survives(stage - 1, stage);
        self.data.net.all(&[self[stage - 1].done, survives])
    }

    /// Whether the iteration in `stage` is gone after this cycle. A head keeps its last one until
    /// the loop has decided to end.
    fn leaves(&mut self, stage: u32) -> SignalId {
        let Some(level) = self.stalls.headed(self.placement, stage) else {
            return self[stage].fire;
        };
        let decision = self.placement.decision(level);
        let (decided, goes_on) = (self.completes(level, decision), self.goes_on(level, decision));
        self.data.net.unless(decided, goes_on)
    }

    /// Drives the valid bits, the flags, and the registers that carry values.
    pub fn finish(mut self) -> Netlist {
        let always = self.data.net.flag(true);
        for InFlight { flag, from, through, bound_for } in std::mem::take(&mut self.in_flight) {
            self.move_to(from);
            let terms = [self[from].fire, self.survives(from, bound_for)];
            let ends = match bound_for == through {
                true => self.leaves(through),
                false => self.completes(self.stalls.owner(from), through),
            };
            let net = &mut self.data.net;
            let terms = [net.all(&terms), net.unless(flag, ends)];
            let next = net.any(&terms);
            net.drive(flag, next, always);
        }
        let mut arrivals = vec![always; self.stages.len()];
        for stage in self.backwards().filter(|&stage| stage > 0) {
            self.move_to(stage);
            arrivals[stage as usize] = self.arrives(stage);
        }
        let entries = jumps::entries(&mut self.data, self.placement, &arrivals);
        for stage in self.backwards().filter(|&stage| stage > 0) {
            self.move_to(stage);
            let (own, arrives) = (self[stage], entries[stage as usize]);
            if self.stalls.is_half_rate(self.placement, stage) {
                let leaves = self.leaves(stage);
                let stays = self.data.net.not(leaves);
                let next = self.data.net.select(own.valid, stays, arrives);
                self.data.net.drive(own.valid, next, always);
            } else {
                self.data.net.drive(own.valid, arrives, own.accepts);
            }
        }
        for copy in std::mem::take(&mut self.data.copies_to_drive) {
            self.move_to(copy.stage);
            // A register that later stages read must not take what a bubble brings.
            let arrives = if copy.outlives_stage { arrivals[copy.stage as usize] } else { always };
            let enable = self.data.net.all(&[arrives, self[copy.stage].accepts]);
            let (mut source, mut enable) = (copy.source, enable);
            if let Some((head, value)) = copy.resting {
                let (restarts, net) = (self[head].fire, &mut self.data.net);
                let value = net.flag(value);
                (source, enable) =
                    (net.select(enable, source, value), net.any(&[enable, restarts]));
            }
            self.data.net.drive(copy.register, source, enable);
        }
        self.data.net
    }
}
