//! What a schedule is estimated to achieve: its period, its loops' rates and its run time.

use super::delay::delay;
use super::{Hazard, Schedule, channels};
use crate::graph::pipeline::{Figures, LoopFigures, PathOp};
use crate::nest::{Id, Kind, LoopId, Role};

/// The trips assumed of a loop that does not tell, and the calls of a kernel without loops.
const ASSUMED_TRIPS: f64 = 64.0;
/// The flip-flops that a stage is assumed to enable.
const ASSUMED_ENABLES: u32 = 64;

/// A recurrence: the cycles that it takes, and the nodes where it begins and ends.
#[derive(Clone, Copy)]
struct Recurrence {
    cycles: u32,
    start: Id,
    end: Id,
}

impl Schedule<'_> {
    /// In ns.
    pub fn period(&self) -> f32 {
        let logic = self.latest_arrival().map_or(0.0, |(time, _)| time);
        self.target.register + logic.max(self.handshake().delay)
    }

    /// The longest way of ready, from the channels of a run of stages to its registers' enables.
    fn handshake(&self) -> PathOp {
        let (mut signals, mut widest) = (0, (0, 0));
        for (stage, ports) in (0..).zip(channels::by_stage(self)) {
            signals += ports.signals() + u32::from(!ports.is_empty());
            widest = widest.max((signals, stage));
            if self.is_relaxed(stage) {
                signals = 0;
            }
        }
        let loads = if self.end(LoopId::CALLS) == 0 { 1 } else { ASSUMED_ENABLES };
        let delay = self.target.tree_delay(widest.0) + self.target.fanout_delay(loads);
        let span = self.nest[self.nest[self.owner(widest.1)].enter].span;
        PathOp { op: "handshake", name: None, span, delay }
    }

    /// The estimated cycles of a typical run.
    pub fn cycles(&self) -> f64 {
        let nest = self.nest;
        let mut stalls = vec![0.0f64; nest.loops.len()];
        for hazard in self.open_hazards() {
            let share = if self.compares(hazard) { hazard.dependence.chance } else { 1.0 };
            let stall = &mut stalls[hazard.dependence.level.index()];
            *stall =
                stall.max(share * f64::from(self.gap(hazard)) / hazard.dependence.distance as f64);
        }
        let mut cycles = vec![0.0; nest.loops.len()];
        for level in nest.loop_ids().rev() {
            let inner: f64 = nest[level].children.iter().map(|child| cycles[child.index()]).sum();
            let waits = self.register_recurrences(level).map(|r| r.cycles - 1).max().unwrap_or(0);
            let trips = match nest[level].hints.trips {
                Some(trips) => trips as f64,
                None if level == LoopId::CALLS && nest.loops.len() > 1 => 1.0,
                None => ASSUMED_TRIPS,
            };
            let iteration = inner.max(1.0) + f64::from(waits).max(stalls[level.index()]);
            cycles[level.index()] = (trips * iteration).min(f64::from(f32::MAX));
        }
        // Calls overlap, so a pipeline's depth counts for less than its rate.
        cycles[LoopId::CALLS.index()] + f64::from(self.end(LoopId::CALLS)) / 4.0
    }

    pub(super) fn figures(&self) -> Figures {
        let of_loop = |level: LoopId| {
            let slowest = self.recurrences(level).filter(|r| r.cycles > 1).max_by_key(|r| r.cycles);
            LoopFigures {
                span: self.nest[self.nest[level].enter].span,
                parent: self.nest[level].parent.map(LoopId::index),
                stages: (self.head(level), self.end(level)),
                trips: self.nest[level].hints.trips,
                interval: slowest.map_or(1, |recurrence| recurrence.cycles),
                recurrence: slowest.map(|recurrence| self.steps_of(recurrence)).unwrap_or_default(),
            }
        };
        let handshake = self.handshake();
        let critical_path = match self.latest_arrival().filter(|&(time, _)| time > handshake.delay)
        {
            Some((_, end)) => self.steps_to(end, |operand| self.stage(operand) == self.stage(end)),
            None => vec![handshake],
        };
        Figures {
            latency: self.end(LoopId::CALLS),
            period: self.period(),
            critical_path,
            loops: self.nest.loop_ids().map(of_loop).collect(),
        }
    }

    /// Whether the younger access waits only for equal addresses, and not for all before it.
    pub(super) fn compares(&self, hazard: &Hazard) -> bool {
        let (own, dependence) = (self.nest[hazard.younger].level, &hazard.dependence);
        let pays = match dependence.level {
            level if level == own => dependence.chance < 1.0 || dependence.distance > 1,
            LoopId::CALLS => false,
            _ => self.compares_across_runs,
        };
        pays && self.nest[hazard.older].level == own
    }

    /// Of addresses, between a younger access and each stage that may hold an older one.
    pub fn comparators(&self) -> u64 {
        let compared = self.open_hazards().filter(|hazard| self.compares(hazard));
        compared.map(|hazard| u64::from(self.gap(hazard))).sum()
    }

    /// The longest time that logic takes in any stage, and the last value on that way.
    fn latest_arrival(&self) -> Option<(f32, Id)> {
        let nest = self.nest;
        let mut ends: Vec<(f32, Id)> = nest.ids().map(|id| (self.finish[id.index()], id)).collect();
        let mut end_through = |id: Id, role: Role, extra: f32| {
            if let Some(stage) = self.reads_in(id, role) {
                ends.push((self.time_through(id, role, stage) + extra, nest[id].operand(role)));
            }
        };
        for id in nest.ids().filter(|&id| !nest[id].is_pure()) {
            nest[id].operands().for_each(|(role, _)| end_through(id, role, 0.0));
        }
        for hazard in self.open_hazards().filter(|hazard| self.compares(hazard)) {
            let younger = hazard.younger;
            let compare =
                self.target.tree_delay(2 * nest.memory(younger).address_width() * self.gap(hazard));
            end_through(
                younger,
                Role::Address,
                compare + delay(nest, self.target, younger, Role::Predicate),
            );
        }
        ends.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn register_recurrences(&self, level: LoopId) -> impl Iterator<Item = Recurrence> {
        let (nest, of_loop) = (self.nest, &self.nest[level]);
        let phis = self.registers(level).map(move |(phi, written)| Recurrence {
            cycles: written - self.stage(phi) + 1,
            start: phi,
            end: nest[phi].next(),
        });
        let is_alone = level == LoopId::CALLS && self.has_late_inputs();
        let next_waits_for = if is_alone { self.end(level) } else { self.decision(level) };
        let cycles = next_waits_for - self.head(level) + 1;
        phis.chain([Recurrence { cycles, start: of_loop.enter, end: nest.condition(level) }])
    }

    /// Those that hold the loop back whatever the data.
    fn recurrences(&self, level: LoopId) -> impl Iterator<Item = Recurrence> {
        let is_certain = move |hazard: &&Hazard| {
            hazard.dependence.level == level
                && !(self.compares(hazard) && hazard.dependence.chance < 1.0)
        };
        let through_memory = self.open_hazards().filter(is_certain).map(|hazard| {
            let cycles =
                u64::from(self.gap(hazard) + 1).div_ceil(hazard.dependence.distance) as u32;
            Recurrence { cycles, start: hazard.younger, end: hazard.older }
        });
        self.register_recurrences(level).chain(through_memory)
    }

    fn steps_of(&self, Recurrence { start, end, .. }: Recurrence) -> Vec<PathOp> {
        let nest = self.nest;
        let mut follows = vec![false; (end.index() + 1).saturating_sub(start.index())];
        for id in (start.index()..=end.index()).map(Id::new) {
            let is_start = id == start || nest[start].is_enter() && nest[id].is_phi();
            let from_start = |operand: Id| {
                (start..id).contains(&operand) && follows[operand.index() - start.index()]
            };
            follows[id.index() - start.index()] = is_start || nest[id].reads().any(from_start);
        }
        let is_on_it =
            |id: Id| id >= start && follows.get(id.index() - start.index()) == Some(&true);
        let mut steps = self.steps_to(end, is_on_it);
        if nest[start].access().is_some() && !is_on_it(end) {
            steps.splice(0..0, self.step(start));
        }
        steps
    }

    /// The ops that lead to `end`, each time through the latest of the operands that `counts` takes.
    fn steps_to(&self, end: Id, counts: impl Fn(Id) -> bool) -> Vec<PathOp> {
        let latest_operand = |&id: &Id| {
            let operands = self.nest[id].reads().filter(|&o| o < id && counts(o));
            let time = |id: Id| (self.stage(id), self.finish[id.index()]);
            operands.max_by(|&a, &b| time(a).partial_cmp(&time(b)).unwrap_or(a.cmp(&b)))
        };
        let mut steps: Vec<PathOp> = std::iter::successors(Some(end), latest_operand)
            .filter_map(|id| self.step(id))
            .collect();
        steps.reverse();
        steps
    }

    /// Nothing for what takes no time.
    fn step(&self, id: Id) -> Option<PathOp> {
        let node = &self.nest[id];
        let slowest = || {
            node.operands()
                .map(|(role, _)| delay(self.nest, self.target, id, role))
                .fold(0.0, f32::max)
        };
        let (op, delay) = match node.kind {
            Kind::Apply { operator, .. } => {
                (operator.name(), Some(slowest()).filter(|&d| d > 0.0)?)
            }
            Kind::Load { .. } => ("load", self.finish[id.index()]),
            Kind::Store { .. } => ("store", 0.0),
            _ => return None,
        };
        Some(PathOp { op, name: node.name.clone(), span: node.span, delay })
    }
}
