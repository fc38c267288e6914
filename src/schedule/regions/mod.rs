//! Regions: runs of ops that matter only where one predicate holds. Where it does not, an iteration
//! jumps over their stages.
//!
//! A jump could overtake another iteration or upset its timing, so there are regions only where one
//! thread of control runs: in a sequential loop with none but sequential loops around it.

mod length;
mod literals;
mod order;
mod relevance;

use rustc_hash::FxHashMap;

use self::order::Gathering;
use self::relevance::{Relevance, predicate};
use super::resources::Resources;
use crate::nest::{Id, LoopId, Nest};

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Place(Id),
    /// Begins a region, which is guessed to run in this share of the times that it is reached.
    Open {
        predicate: Id,
        chance: f64,
    },
    Close,
}

/// The regions of a nest. All is empty if it has none.
#[derive(Default)]
pub struct Regions {
    /// Every node, in the order of placement.
    steps: Vec<Step>,
    /// For each loop, whether it or a loop inside it has a region.
    has_any: Vec<bool>,
    /// The value that each gate has when it is jumped over. Any other value is then undefined.
    resting: FxHashMap<Id, bool>,
}

impl Regions {
    pub fn find(resources: &Resources, sequential: &[bool], period: f32) -> Self {
        let nest = resources.nest;
        let mut may_jump = vec![false; nest.loops.len()];
        for level in nest.loop_ids() {
            may_jump[level.index()] = sequential[level.index()]
                && nest.stop(level).is_none()
                && nest[level].parent.is_none_or(|parent| may_jump[parent.index()]);
        }
        if !may_jump[LoopId::CALLS.index()] || nest.ids().all(|id| predicate(nest, id).is_none()) {
            return Self::default();
        }
        let relevance = Relevance::of(nest, &may_jump);
        let gathering = Gathering { resources, relevance: &relevance, may_jump: &may_jump, period };
        let constants = nest.ids().take(nest[LoopId::CALLS].enter.index()).map(Step::Place);
        let steps: Vec<Step> = constants.chain(gathering.steps(LoopId::CALLS)).collect();
        let has_any = loops_with_regions(nest, &steps);
        if !has_any[LoopId::CALLS.index()] {
            return Self::default();
        }
        let resting = nest.ids().filter_map(|id| Some((id, relevance.predicates.resting(id)?.0)));
        Self { steps, has_any, resting: resting.collect() }
    }

    /// Every node in the order of placement, which without regions is that of the nest.
    pub fn steps(&self, nest: &Nest) -> impl Iterator<Item = Step> {
        let plain = self.steps.is_empty().then(|| nest.ids().map(Step::Place));
        self.steps.iter().copied().chain(plain.into_iter().flatten())
    }

    pub fn has_any(&self, level: LoopId) -> bool {
        self.has_any.get(level.index()) == Some(&true)
    }

    pub fn resting(&self, id: Id) -> Option<bool> {
        self.resting.get(&id).copied()
    }
}

fn loops_with_regions(nest: &Nest, steps: &[Step]) -> Vec<bool> {
    let (mut has_any, mut level) = (vec![false; nest.loops.len()], LoopId::CALLS);
    for step in steps {
        match *step {
            Step::Place(id) if nest[id].is_enter() => level = nest[id].level,
            Step::Place(id) if nest[id].is_repeat() => {
                let parent = nest[level].parent.unwrap_or(level);
                has_any[parent.index()] |= has_any[level.index()];
                level = parent;
            }
            Step::Open { .. } => has_any[level.index()] = true,
            Step::Place(_) | Step::Close => {}
        }
    }
    has_any
}
