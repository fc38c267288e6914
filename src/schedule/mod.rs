//! Scheduling: a nest becomes a pipeline in three steps.
//!
//! 1. `placement` gives each op a stage, by modulo scheduling against its `resources`.
//! 2. `binding` gives each request a RAM port or a copy of a shared operator.
//! 3. `control` builds the registers, the waits and the handshakes, once `stalls` has said which
//!    stages can wait at all.
//!
//! `search` takes the first two steps for each choice that it has, and keeps the one that
//! `cycles` and `estimate` find best.

mod binding;
mod channels;
mod control;
mod cycles;
mod estimate;
mod overlap;
mod placement;
mod resources;
mod search;
mod stalls;
mod trial;

use self::binding::Binding;
use self::cycles::Cycles;
use self::placement::{Constraints, Placement};
use self::stalls::Stalls;
use crate::graph::pipeline::Pipeline;
use crate::nest::Nest;

pub use search::pipeline;

/// The pipeline's inputs are the nest's, then a reply for each access to a memory behind channels.
/// Its outputs are the nest's, then for each such access an address and, if it stores, the data.
pub struct Scheduled {
    pub pipeline: Pipeline,
    /// What the pipeline computes, after all passes. It has the accesses and their memories.
    pub nest: Nest,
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
        let mut placement = Placement::new(constraints.clone());
        let sequential = overlap::sequential_loops(&placement);
        if sequential.contains(&true) {
            placement = Placement::new(Constraints { sequential, ..constraints });
        }
        let cycles = Cycles::of(&placement);
        let (binding, stalls) =
            (Binding::new(&placement, &cycles), Stalls::new(&placement, &cycles));
        Self { placement, units, binding, stalls }
    }
}
