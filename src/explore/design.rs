//! One point of the design space, and what it takes to get its figures.

use std::collections::BTreeMap;

use crate::base::Name;
use crate::base::diagnostic::Diagnostic;
use crate::base::directive::Stated;
use crate::base::operator::Operator;
use crate::nest::analysis::frequency::ASSUMED_TRIPS;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{LoopId, Nest, Storage, Wishes, passes};
use crate::schedule::{self, Scheduled};
use crate::target::{Area, Operand, Operation, Spending, Target};

/// A trial gets this much more than the period that it is held against, which rounding has cut.
const PERIOD_SLACK: f32 = 1.02;
/// What a smaller circuit may cost in run time.
const TOLERATED_SLOWDOWN: f64 = 1.05;

#[derive(Clone)]
pub struct Plan {
    /// The wishes that replace those of some loops of the source.
    pub wishes: BTreeMap<LoopId, Wishes>,
    pub spending: Spending,
}

impl Plan {
    pub fn new(spending: Spending) -> Self {
        Self { wishes: BTreeMap::new(), spending }
    }
}

/// A wish of the search's own.
pub fn chosen<T>(value: T) -> Option<Stated<T>> {
    Some(Stated { value, span: None })
}

pub struct Design {
    pub plan: Plan,
    pub scheduled: Scheduled,
    /// The run time of one call, in ns.
    pub time: f64,
    pub area: Area,
}

impl Design {
    /// For each loop of the scheduled nest, its iterations in a call times their interval.
    pub fn busy_cycles(&self) -> Vec<f64> {
        let (nest, mut iterations) = (&self.scheduled.nest, Vec::<f64>::new());
        for own in &nest.loops {
            let trips =
                own.hints.trips.or(own.hints.wishes.expected_trips).unwrap_or(ASSUMED_TRIPS);
            let share = if own.hints.conditional { 0.5 } else { 1.0 };
            let count =
                own.parent.map_or(1.0, |outer| iterations[outer.index()] * share * trips as f64);
            iterations.push(count.min(f32::MAX.into()));
        }
        let figures = &self.scheduled.pipeline.figures.loops;
        iterations.iter().zip(figures).map(|(count, own)| count * f64::from(own.interval)).collect()
    }
}

pub struct Explorer<'a> {
    pub source: Nest,
    pub period: Option<f32>,
    pub target: &'a Target,
    /// The nodes of all nests that trials have scheduled. It stands in for time, and unlike time gives
    /// the same circuit in every run.
    pub effort: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(mut source: Nest, period: Option<f32>, target: &'a Target) -> Self {
        let loops = source.loop_ids().zip(&mut source.loops).skip(1);
        loops.for_each(|(level, own)| own.hints.origin = Some(level));
        // The search must see each of the loops that it may unroll.
        source.loops[LoopId::CALLS.index()].hints.wishes.keeps_twins = true;
        Self { source, period, target, effort: 0 }
    }

    pub fn wishes(&self, plan: &Plan, level: LoopId) -> Wishes {
        plan.wishes.get(&level).copied().unwrap_or(self.source[level].hints.wishes)
    }

    /// `plan`, with `change` to the wishes of one loop of the source.
    pub fn with(&self, plan: &Plan, level: LoopId, change: impl FnOnce(&mut Wishes)) -> Plan {
        let (mut plan, mut wishes) = (plan.clone(), self.wishes(plan, level));
        change(&mut wishes);
        plan.wishes.insert(level, wishes);
        plan
    }

    pub fn nest(&self, plan: &Plan) -> Nest {
        let mut nest = self.source.clone();
        plan.wishes.iter().for_each(|(level, own)| nest.loops[level.index()].hints.wishes = *own);
        nest
    }

    /// Schedules a plan, with the scheduler's whole search for a period.
    pub fn build(&self, plan: Plan) -> Result<Design, Diagnostic> {
        self.schedule(plan, self.period)
    }

    /// Schedules a plan only at the period of the design that it is to beat, which takes a tenth of
    /// the time.
    pub fn attempt(&mut self, plan: Plan, rival: &Design) -> Option<Design> {
        let reached = rival.scheduled.pipeline.figures.period.max(self.target.shortest_period);
        let design = self.schedule(plan, Some(self.period.unwrap_or(reached * PERIOD_SLACK))).ok();
        self.effort += design.as_ref().unwrap_or(rival).scheduled.nest.nodes.len();
        design
    }

    fn schedule(&self, plan: Plan, period: Option<f32>) -> Result<Design, Diagnostic> {
        let mut target = *self.target;
        target.spending = plan.spending;
        let scheduled = schedule::pipeline(self.nest(&plan), period, &target)?;
        let figures = &scheduled.pipeline.figures;
        // The scheduler counts many calls of a nest without loops.
        let has_lost_its_loops = scheduled.nest.loops.len() == 1 && self.source.loops.len() > 1;
        let once = f64::from(figures.latency + figures.loops[0].interval);
        let cycles = if has_lost_its_loops { once } else { scheduled.cycles };
        let clock = figures.period.max(self.period.unwrap_or(target.shortest_period));
        let (time, area) = (cycles * f64::from(clock), scheduled.pipeline.area(&target));
        Ok(Design { plan, scheduled, time, area })
    }

    /// `design` with its loops rerolled, if that saves area and hardly costs time.
    pub fn rerolled(&self, design: &Design) -> Option<Design> {
        let loops = &design.scheduled.nest.loops;
        loops.iter().find(|own| own.children.len() > 1)?;
        let plan = self.with(&design.plan, LoopId::CALLS, |own| own.keeps_twins = false);
        let [apart, merged] =
            [&design.plan, &plan].map(|own| passes::optimize(self.nest(own), self.target));
        (merged.nodes.len() < apart.nodes.len()).then_some(())?;
        self.build(plan).ok().filter(|merged| {
            let (new, old) = (merged.area, design.area);
            merged.time < TOLERATED_SLOWDOWN * design.time
                && TOLERATED_SLOWDOWN * (new.luts as f64) < old.luts as f64
                && new.dsps <= old.dsps
                && new.block_rams <= old.block_rams
        })
    }

    /// The DSP blocks of the largest product in a loop of the source.
    pub fn dsps_of_a_product(&self, level: LoopId) -> u64 {
        let (nest, ranges) = (&self.source, Ranges::of(&self.source));
        let dsps = |id| {
            let (a, b) =
                nest.pair(id, Operator::Mul).filter(|&(_, b)| nest.constant(b).is_none())?;
            let operands =
                [a, b].map(|own| Operand::extended(ranges.fit(&[own]).0, nest[id].width));
            Some(self.target.area(&Operation::new(Operator::Mul, operands)).dsps)
        };
        nest.body(level).filter_map(dsps).fold(1, u64::max)
    }

    /// What a design takes of a budget. Each bank that an argument gains is one more RAM, though it
    /// lies outside the module.
    pub fn taken(&self, design: &Design) -> Area {
        let gained: u64 = self.gained_banks(design).map(|(_, banks)| u64::from(banks - 1)).sum();
        Area { block_rams: design.area.block_rams + gained, ..design.area }
    }

    /// The arguments that have banks which nobody has asked for, and how many.
    pub fn gained_banks(&self, design: &Design) -> impl Iterator<Item = (&Name, u32)> {
        let banks = design.scheduled.nest.argument_banks();
        self.source.memories.iter().filter_map(move |memory| match memory.storage {
            Storage::Argument { position, .. } if memory.may_gain_banks => {
                Some((&memory.name, *banks.get(&position).filter(|&&banks| banks > 1)?))
            }
            Storage::Argument { .. } | Storage::Local { .. } => None,
        })
    }
}
