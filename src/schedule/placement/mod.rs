//! Placement: the stage of every op.
//!
//! The nest is laid along one line of stages that each hold one iteration. A loop owns a run of
//! them. Its first stage, the head, keeps what came from outside and issues iteration after
//! iteration; only the last iteration leaves its last stage. A phi is a register in front of the
//! stage that reads it.
//!
//! Control makes an iteration wait for whatever an older one has yet to do. So any placement that
//! keeps the order of operands and effects, and asks no more of a pool in one stage than it has, is
//! correct. Recurrences and resources decide only the speed.

mod coalesce;
mod hazards;
mod jumps;
mod late_inputs;
mod list;
mod modulo;
mod placed_regions;
mod reservation;
mod sink;
mod streams;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use self::hazards::{Comparing, Hazard};
pub use self::jumps::Jump;
pub use self::late_inputs::Barrier;
use super::regions::Regions;
use super::resources::Resources;
use crate::nest::analysis::dependence::Dependence;
use crate::nest::analysis::taint::Taint;
use crate::nest::{Id, LoopId, Nest, Role};

/// What is chosen before placement.
#[derive(Clone)]
pub struct Constraints<'a> {
    pub resources: Rc<Resources<'a>>,
    pub dependences: &'a [Dependence],
    pub taints: &'a [Taint],
    /// In ns.
    pub period: f32,
    pub comparing: Comparing,
    /// For each loop, whether an iteration starts only when the one before has ended. Such a loop
    /// keeps each value in one register, and its parts share resources without any check.
    pub sequential: Vec<bool>,
    pub regions: Rc<Regions>,
}

#[derive(Clone)]
pub struct Placement<'a> {
    pub nest: &'a Nest,
    pub constraints: Constraints<'a>,
    /// Where each value is ready. For an access that is its reply, for `Enter` the head, and for
    /// `Repeat` the stage that decides whether the loop goes on.
    stage: Vec<u32>,
    /// When in its stage each value is ready, in ns.
    finish: Vec<f32>,
    /// The stage that writes each phi that has a register.
    written: FxHashMap<Id, u32>,
    /// For a phi whose register stands in for outer phis too, the outermost of those.
    outermost: FxHashMap<Id, Id>,
    /// Each loop's last stage.
    end: Vec<u32>,
    /// The initiation interval of each loop that is modulo scheduled.
    interval: Vec<Option<u32>>,
    pub hazards: Vec<Hazard>,
    /// One for each region, outer before inner and otherwise in the order of their stages.
    pub jumps: Vec<Jump>,
    /// For each op in a region, the position of the innermost.
    homes: FxHashMap<Id, usize>,
}

impl<'a> Placement<'a> {
    pub fn resources(&self) -> &Resources<'a> {
        &self.constraints.resources
    }

    pub fn stage(&self, id: Id) -> u32 {
        self.stage[id.index()]
    }

    pub fn finish(&self, id: Id) -> f32 {
        self.finish[id.index()]
    }

    /// The stage in which an access or a shared op hands over its operands.
    pub fn request(&self, id: Id) -> u32 {
        self.stage(id) - self.resources().latency(id)
    }

    /// The stage that an access must have left before another can rely on it: its request on a
    /// RAM, and its reply on channels.
    pub fn commit(&self, access: Id) -> u32 {
        match self.resources().uses_channels(access) {
            true => self.stage(access),
            false => self.request(access),
        }
    }

    /// When the way through an operand of `id` ends, if `id` reads it in `stage`.
    pub fn time_through(&self, id: Id, role: Role, stage: u32) -> f32 {
        let operand = self.nest[id].operand(role);
        if self.nest.constant(operand).is_some() {
            return 0.0;
        }
        let ready = match stage.checked_sub(self.stage(operand)) {
            Some(0) => self.finish(operand),
            // The first register must lie beside the RAM, and so lies far from what reads it.
            Some(1) if self.is_block_ram_output(operand) => self.resources().target.lut,
            _ => 0.0,
        };
        ready + self.resources().delay(id, role)
    }

    fn is_block_ram_output(&self, mut id: Id) -> bool {
        let is_late = self.finish(id) >= self.resources().target.ram;
        while let Some((operator, &[whole])) = self.nest.applied(id)
            && operator.is_wiring()
        {
            id = whole;
        }
        is_late && self.nest[id].is_load()
    }

    fn arrival(&self, id: Id, stage: u32) -> f32 {
        let ways = self.nest[id].operands().map(|(role, _)| self.time_through(id, role, stage));
        ways.fold(0.0, f32::max)
    }

    pub fn head(&self, level: LoopId) -> u32 {
        self.stage(self.nest[level].enter)
    }

    pub fn decision(&self, level: LoopId) -> u32 {
        self.stage(self.nest[level].repeat)
    }

    pub fn end(&self, level: LoopId) -> u32 {
        self.end[level.index()]
    }

    /// The stage that offers the outputs.
    pub fn last_stage(&self) -> u32 {
        self.end(LoopId::CALLS)
    }

    pub fn is_sequential(&self, level: LoopId) -> bool {
        self.constraints.sequential[level.index()]
    }

    /// The outermost of `level` and the loops around it that overlaps its iterations.
    pub fn outermost_overlapping(&self, level: LoopId) -> Option<LoopId> {
        self.nest.ancestors(level).filter(|&outer| !self.is_sequential(outer)).last()
    }

    /// The cycles between iterations that a loop's resources are reserved for.
    pub fn interval(&self, level: LoopId) -> u32 {
        self.interval[level.index()].unwrap_or(1)
    }

    /// Where in its loop's reservation table a request lies.
    pub fn slot(&self, id: Id) -> u32 {
        let request = self.request(id);
        self.interval[self.nest[id].level.index()].map_or(request, |interval| request % interval)
    }

    /// The loops inside `level` that own `stage`, from the outside in.
    pub fn open_within(&self, level: LoopId, stage: u32) -> impl Iterator<Item = LoopId> {
        let inner = move |&outer: &LoopId| self.child_at(outer, stage);
        std::iter::successors(inner(&level), inner)
    }

    /// The innermost loop that owns `stage`.
    pub fn owner(&self, stage: u32) -> LoopId {
        self.open_within(LoopId::CALLS, stage).last().unwrap_or(LoopId::CALLS)
    }

    /// The innermost of `level` and the loops around it that owns `stage`.
    pub fn enclosing(&self, level: LoopId, stage: u32) -> LoopId {
        let owns = |&outer: &LoopId| (self.head(outer)..=self.end(outer)).contains(&stage);
        self.nest.ancestors(level).find(owns).unwrap_or(LoopId::CALLS)
    }

    fn child_at(&self, level: LoopId, stage: u32) -> Option<LoopId> {
        let children = &self.nest[level].children;
        let begun = &children[..children.partition_point(|&child| self.head(child) <= stage)];
        begun.last().copied().filter(|&child| stage <= self.end(child))
    }
}
