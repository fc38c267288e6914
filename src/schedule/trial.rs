//! One nest at one period: what it takes to schedule it, and what the result is worth.

use std::borrow::Cow;
use std::rc::Rc;

use super::Schedule;
use super::cycles::Cycles;
use super::estimate;
use super::placement::{Comparing, Constraints, Placement};
use super::resources::{Resources, UnitTiming};
use crate::base::limits::PIPELINE_REGISTERS;
use crate::nest::analysis::dependence::{Dependence, after_rewrites};
use crate::nest::analysis::taint::{Taint, taints};
use crate::nest::passes::{self, Sharing};
use crate::nest::{Id, Kind, LoopId, Nest, Node};
use crate::target::Target;

/// Where no period was asked for, an adder that misses one by less than this stays whole.
const ADDER_SLACK: f32 = 1.1;

/// What the user has asked for.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub period: Option<f32>,
    pub target: &'a Target,
}

impl Goal<'_> {
    /// The run time in ns, weighted by how far the schedule misses the period and by how much of the
    /// device its registers take. Nothing if it is past the limit on registers.
    pub(super) fn time(self, schedule: &Schedule) -> Option<f64> {
        let Schedule { placement, stalls, .. } = schedule;
        let registers = PIPELINE_REGISTERS.checked_sub(placement.comparators())?;
        let bits = estimate::carried_bits(placement, stalls, registers)?;
        let clock = estimate::period(placement, stalls)
            .max(self.period.unwrap_or(self.target.shortest_period));
        // Missing the period that was asked for weighs more than any number of cycles.
        let miss = self.period.map_or(1.0, |period| f64::from(clock / period).powi(16));
        let crowding = 1.0 + bits as f64 / f64::from(self.target.flip_flops);
        let (nest, cycles) = (placement.nest, Cycles::of(placement));
        // An interval that a directive asks for is worth a slower clock.
        let overrun = |level: LoopId| {
            let wish =
                nest[level].hints.wishes.interval.filter(|_| nest[level].children.is_empty());
            wish.map_or(1.0, |wish| cycles.interval(level).floor() / f64::from(wish.value))
        };
        let overrun = nest.loop_ids().map(overrun).fold(1.0, f64::max).powi(4);
        Some(cycles.total(placement) * f64::from(clock) * miss * crowding * overrun)
    }
}

/// A nest after the passes that do not depend on the period.
pub struct Lowered {
    /// Before its operators were cut into pieces.
    whole: Nest,
    expanded: Nest,
    dependences: Vec<Dependence>,
}

impl Lowered {
    pub fn new((whole, dependences): (Nest, Vec<Dependence>), target: &Target) -> Self {
        let dependences = after_rewrites(&whole, &dependences).into_owned();
        Self { expanded: passes::expand_operators(&whole, target), whole, dependences }
    }

    /// The same with operators shared, and about how many LUTs that saves.
    pub fn shared(&self, sharing: &Sharing, target: &Target) -> Option<(Self, u64)> {
        let (nest, saved) = passes::share_operators(&self.whole, sharing, target)?;
        Some((Self::new((nest, self.dependences.clone()), target), saved))
    }

    pub fn divides(&self) -> bool {
        let nest = &self.whole;
        nest.ids().filter_map(|id| nest.applied(id)).any(|(op, _)| passes::is_divider(op))
    }

    /// How many times as long the kernel may take in return for `saved` LUTs. Floating-point units
    /// are most of a circuit that has them, so half its area is worth a fifth more time.
    pub fn tolerated_slowdown(&self, saved: u64, target: &Target) -> f64 {
        if !passes::has_floats(&self.whole) {
            return 1.0;
        }
        let luts = passes::operator_luts(&self.whole, target);
        (luts as f64 / luts.saturating_sub(saved).max(1) as f64).powf(0.25)
    }
}

/// A lowered nest and the bodies of its units, with adders that fit the period.
pub struct Trial<'a> {
    nest: Cow<'a, Nest>,
    bodies: Vec<Nest>,
    dependences: Cow<'a, [Dependence]>,
    taints: Vec<Taint>,
    period: f32,
    target: &'a Target,
}

impl<'a> Trial<'a> {
    pub fn new(lowered: &'a Lowered, period: f32, goal: Goal<'a>) -> Self {
        let (target, slack) = (goal.target, if goal.period.is_some() { 1.0 } else { ADDER_SLACK });
        let widest = target.widest_adder(period * slack);
        let nest = passes::split_adders(&lowered.expanded, widest);
        let body = |body: &Nest| {
            passes::split_adders(&passes::expand_operators(body, target), widest).into_owned()
        };
        let bodies = nest.units.iter().map(|unit| body(&unit.body)).collect();
        let dependences = after_rewrites(&nest, &lowered.dependences);
        Self { taints: taints(&nest), nest, bodies, dependences, period, target }
    }

    pub(super) fn schedule(&self, comparing: Comparing) -> Schedule<'_> {
        let placed = |body| Placement::new(self.overlapping(body, Vec::new()));
        let units: Vec<Placement> = self.bodies.iter().map(placed).collect();
        let constraints = Constraints {
            dependences: &self.dependences,
            taints: &self.taints,
            comparing,
            ..self.overlapping(&self.nest, units.iter().map(unit_timing).collect())
        };
        Schedule::new(constraints, units)
    }

    /// For a nest without dependences, in which every loop overlaps its iterations.
    fn overlapping<'n>(&'n self, nest: &'n Nest, units: Vec<UnitTiming>) -> Constraints<'n> {
        Constraints {
            resources: Rc::new(Resources::new(nest, self.target, units)),
            dependences: &[],
            taints: &[],
            period: self.period,
            comparing: Comparing::OnChannels,
            sequential: vec![false; nest.loops.len()],
            regions: Rc::default(),
        }
    }
}

/// The body's first stage is the one after the request, behind the registers for its operands.
fn unit_timing(body: &Placement) -> UnitTiming {
    let (nest, last) = (body.nest, body.last_stage());
    let outputs = nest.nodes.iter().filter(|node| matches!(node.kind, Kind::Output { .. }));
    let results = outputs.flat_map(Node::reads).filter(|&id| body.stage(id) == last);
    let later = |time: f32, id: Id| time.max(body.finish(id));
    UnitTiming {
        latency: last + 1,
        arrival: results.fold(0.0, later),
        longest_path: nest.ids().fold(0.0, later),
    }
}
