//! Scheduling: a nest becomes a pipeline in three steps.
//!
//! 1. `placement` gives each op a stage, by modulo scheduling against its `resources`. It keeps
//!    the `regions` together that an iteration may jump over.
//! 2. `binding` gives each request a RAM port or a copy of a shared operator.
//! 3. `control` builds the registers, the waits and the handshakes, once `stalls` has said which
//!    stages can wait at all.
//!
//! `search` takes the first two steps for each of its `choices`, and keeps the one that `cycles`
//! and `estimate` find best.

mod binding;
mod channels;
mod choices;
mod control;
mod cycles;
mod estimate;
mod overlap;
mod placement;
mod regions;
mod resources;
mod search;
mod stalls;
mod tasks;
mod trial;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use self::binding::{Binding, Instance};
use self::cycles::Cycles;
use self::placement::{Constraints, Placement};
use self::regions::Regions;
use self::resources::Resource;
use self::stalls::Stalls;
use crate::graph::pipeline::Pipeline;
use crate::nest::{Id, LoopId, Nest};

pub use search::pipeline;
pub use tasks::tasks;

/// The pipeline's inputs are the nest's, then a reply for each access to a memory behind channels.
/// Its outputs are the nest's, then for each such access an address and, if it stores, the data.
/// Both end with the streams that it reads or writes, in the order of `Nest::transfers`.
pub struct Scheduled {
    pub pipeline: Pipeline,
    /// What the pipeline computes, after all passes. It has the accesses and their memories.
    pub nest: Nest,
    /// The cycles of a typical use: one call, or many for a nest without loops.
    pub cycles: f64,
}

/// Everything that control is built from.
struct Schedule<'a> {
    placement: Placement<'a>,
    /// The body of each shared operator.
    units: Vec<Placement<'a>>,
    binding: Binding,
    stalls: Stalls,
}

impl<'a> Schedule<'a> {
    /// Loops that gain nothing from overlapping their iterations are placed again without.
    fn new(constraints: Constraints<'a>, units: Vec<Placement<'a>>) -> Self {
        let crowded = overlap::crowded_loops(&constraints.resources);
        let mut placement =
            Placement::new(Constraints { sequential: crowded.clone(), ..constraints.clone() });
        let mut sequential = overlap::sequential_loops(&placement);
        overlap::add_jumping_loops(&placement, &mut sequential);
        let regions =
            Rc::new(Regions::find(&constraints.resources, &sequential, constraints.period));
        if sequential != crowded || regions.has_any(LoopId::CALLS) {
            placement = Placement::new(Constraints { sequential, regions, ..constraints });
        }
        let cycles = Cycles::of(&placement);
        let (binding, stalls) =
            (Binding::new(&placement, &cycles), Stalls::new(&placement, &cycles));
        Self { placement, units, binding, stalls }
    }

    fn finish(&self) -> Scheduled {
        let (placement, pipeline) = (&self.placement, control::build(self));
        let cycles = Cycles::of(placement).total(placement);
        Scheduled { pipeline, nest: placement.nest.clone(), cycles }
    }

    /// Whether a reply stays in the resource for as long as its iteration stalls. A local RAM's port
    /// holds its data until the next request. A shared operator can stall along with the stages of
    /// its user, if only one of those can hold iterations at a time.
    fn holds_replies(&self, instance: Instance) -> bool {
        let (placement, users) = (&self.placement, &self.binding.users[&instance]);
        let are_apart = |pair: &[Id]| {
            let (first, later) = (pair[0], placement.request(pair[1]));
            placement.stage(first) < later
                && placement.is_sequential(placement.enclosing(placement.nest[first].level, later))
        };
        match instance.resource {
            Resource::Ram(memory) => placement.nest.memories[memory].is_local() && users.len() == 1,
            Resource::Unit(_) => users.windows(2).all(are_apart),
        }
    }

    /// The loads and shared ops whose replies must wait in a buffer.
    fn buffered(&self) -> FxHashSet<Id> {
        let passing =
            self.binding.users.iter().filter(|&(&instance, _)| !self.holds_replies(instance));
        let users = passing.flat_map(|(_, users)| users).copied();
        users.filter(|&id| self.stalls.may_miss_reply(&self.placement, id)).collect()
    }
}
