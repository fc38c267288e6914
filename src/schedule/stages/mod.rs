//! A nest as a line of stages that each hold one iteration.
//!
//! A loop owns a run of stages. Its first stage, the head, keeps what came from outside and issues
//! iteration after iteration; only the last iteration leaves its last stage. An access asks in one
//! stage and takes the reply in the next. A phi is a register in front of the stage that reads it,
//! and that stage waits while an older iteration has yet to write it. So any assignment that keeps
//! the order of operands and effects is correct, and recurrences decide only the speed.

mod assign;
mod awaits;
mod chains;
mod channels;
mod control;
mod datapath;
mod delay;
mod figures;
pub mod netlist;
mod sink;

use rustc_hash::FxHashMap;

use crate::nest::analysis::dependence::Dependence;
use crate::nest::{Id, LoopId, Nest, Role};
use crate::target::Target;

pub use control::build;

/// A loop this long does not feel one idle cycle between its runs.
const LONG_LOOP: u64 = 16;

#[derive(Clone)]
pub struct Schedule<'a> {
    nest: &'a Nest,
    target: &'a Target,
    /// Where each value is ready. For an access that is its reply, for `Enter` the head, and for
    /// `Repeat` the stage that decides.
    stage: Vec<u32>,
    /// When in its stage each value is ready, in ns.
    finish: Vec<f32>,
    /// The stage that writes each phi.
    written: FxHashMap<Id, u32>,
    /// For a phi that stands in for outer ones too, the outermost of those.
    outermost: FxHashMap<Id, Id>,
    /// Each loop's last stage.
    end: Vec<u32>,
    hazards: Vec<Hazard>,
    /// Whether a run of an inner loop waits only for equal addresses, and not for the whole run
    /// before it.
    compares_across_runs: bool,
}

/// A dependence from one iteration to a later one.
#[derive(Clone, Copy)]
struct Hazard {
    older: Id,
    younger: Id,
    dependence: Dependence,
}

impl Schedule<'_> {
    /// This schedule, and the same with more comparators if those could save cycles.
    pub fn variants(self) -> impl Iterator<Item = Self> {
        let is_across_runs = |hazard: &Hazard| {
            ![LoopId::CALLS, self.nest[hazard.younger].level].contains(&hazard.dependence.level)
        };
        let may_gain = self.open_hazards().any(is_across_runs);
        let comparing = may_gain.then(|| Self { compares_across_runs: true, ..self.clone() });
        std::iter::once(self).chain(comparing)
    }

    fn stage(&self, id: Id) -> u32 {
        self.stage[id.index()]
    }

    /// When the way through an operand of `id` ends, if `id` reads it in `stage`.
    fn time_through(&self, id: Id, role: Role, stage: u32) -> f32 {
        let operand = self.nest[id].operand(role);
        if self.nest.constant(operand).is_some() {
            return 0.0;
        }
        let ready = if self.stage(operand) == stage { self.finish[operand.index()] } else { 0.0 };
        ready + delay::delay(self.nest, self.target, id, role)
    }

    fn arrival(&self, id: Id, stage: u32) -> f32 {
        self.nest[id]
            .operands()
            .map(|(role, _)| self.time_through(id, role, stage))
            .fold(0.0, f32::max)
    }

    fn request(&self, access: Id) -> u32 {
        self.stage(access) - 1
    }

    fn head(&self, level: LoopId) -> u32 {
        self.stage(self.nest[level].enter)
    }

    fn decision(&self, level: LoopId) -> u32 {
        self.stage(self.nest[level].repeat)
    }

    fn end(&self, level: LoopId) -> u32 {
        self.end[level.index()]
    }

    /// The loops inside `level` that own `stage`, from the outside in.
    fn open_within(&self, level: LoopId, stage: u32) -> impl Iterator<Item = LoopId> {
        let inner = move |&outer: &LoopId| self.child_at(outer, stage);
        std::iter::successors(inner(&level), inner)
    }

    /// The innermost loop that owns `stage`.
    fn owner(&self, stage: u32) -> LoopId {
        self.open_within(LoopId::CALLS, stage).last().unwrap_or(LoopId::CALLS)
    }

    /// The loop whose head `stage` is.
    fn headed(&self, stage: u32) -> Option<LoopId> {
        Some(self.owner(stage)).filter(|&level| level != LoopId::CALLS && self.head(level) == stage)
    }

    /// Whether `stage` accepts only when it is empty. That cuts the path of ready, and halves the
    /// rate, which does no harm where an inner loop takes longer anyway.
    fn is_relaxed(&self, stage: u32) -> bool {
        let of_loop = &self.nest[self.owner(stage)];
        let is_slow = |&child: &LoopId| !self.nest[child].hints.conditional;
        let is_long = of_loop.parent == Some(LoopId::CALLS)
            && of_loop.hints.trips.is_none_or(|trips| trips >= LONG_LOOP);
        of_loop.children.iter().any(is_slow)
            || self.headed(stage).is_some_and(|level| is_long || self.decision(level) > stage)
    }

    fn child_at(&self, level: LoopId, stage: u32) -> Option<LoopId> {
        let children = &self.nest[level].children;
        let begun = &children[..children.partition_point(|&child| self.head(child) <= stage)];
        begun.last().copied().filter(|&child| stage <= self.end(child))
    }

    /// The stages from the younger access's request to the older one's reply.
    fn gap(&self, hazard: &Hazard) -> u32 {
        self.stage(hazard.older).saturating_sub(self.request(hazard.younger))
    }

    /// The hazards in which the younger access could overtake the older.
    fn open_hazards(&self) -> impl Iterator<Item = &Hazard> {
        self.hazards
            .iter()
            .filter(|hazard| u64::from(self.gap(hazard)) >= hazard.dependence.distance)
    }
}
