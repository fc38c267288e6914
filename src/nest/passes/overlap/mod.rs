//! The passes that let loops which an array joins run at once, and the split into tasks behind them.
//!
//! | The consumer | Pass | The array becomes |
//! |---|---|---|
//! | Moves through it as the producer does | `fuse` | Wires, registers and line buffers, or stays a RAM |
//! | Reads it in order, in loops of another shape | `fifos` | A stream between two tasks |
//! | Reads it in another order | `double` | Two buffers that take turns |
//!
//! `ports` and `buffer` do the same between a loop and a memory argument that is a stream.

mod band;
mod buffer;
mod contract;
mod dataflow;
mod distances;
pub mod double;
mod fifos;
mod footprint;
mod fuse;
mod group;
mod in_order;
mod merge_stores;
mod ports;
mod rules;

use std::borrow::Cow;

use crate::base::diagnostic::Diagnostic;
use crate::base::stream::Stream;
use crate::nest::passes::Pass;
use crate::nest::{Id, Nest, tasks};
use crate::target::Target;

pub use dataflow::unmet_dataflow;

/// The passes on the whole nest. `double` then runs on each task.
pub const BEFORE_SPLITTING: &[&Pass] = &[&ports::PASS, &fuse::PASS, &buffer::PASS, &fifos::PASS];

/// In a larger nest, only streams make loops overlap.
const MOST_NODES: usize = 50_000;

pub struct Tasks {
    /// As `tasks::split` gives them, but each has only the streams of those up to it.
    pub nests: Vec<Nest>,
    /// What they were split from, if they are several.
    pub whole: Option<Nest>,
}

/// `shape` brings loops into the form that these passes look for. Unless one of them finds work, the
/// one task is the nest as it came.
pub fn tasks(
    nest: Nest,
    shape: impl Fn(&Nest) -> Nest,
    target: &Target,
) -> Result<Tasks, Diagnostic> {
    let is_dataflow = nest.loops.iter().any(|own| own.hints.wishes.dataflow.is_some());
    let must_change =
        is_dataflow || nest.streams.iter().any(|own| own.is_inside() || own.elements_of.is_some());
    let joins_loops = |accesses: &Vec<Id>| {
        let is_elsewhere = |&id: &Id| nest[id].level != nest[accesses[0]].level;
        accesses.iter().any(is_elsewhere)
            && accesses.iter().any(|&id| nest[id].is_store() && nest.memory(id).is_local())
    };
    if !must_change && (nest.nodes.len() > MOST_NODES || !nest.accesses().iter().any(joins_loops)) {
        return Ok(Tasks { nests: vec![nest], whole: None });
    }
    let shaped = shape(&nest);
    let whole =
        BEFORE_SPLITTING.iter().fold(Cow::Borrowed(&shaped), |nest, pass| pass.run(nest, target));
    buffer::check(&whole)?;
    let has_streams = whole.streams.iter().any(Stream::is_inside);
    // With `dataflow`, loops that nothing joins become tasks too.
    let is_of_use =
        |all: &Vec<Nest>| has_streams || all.iter().filter(|task| task.loops.len() > 1).count() > 1;
    let split = (has_streams || is_dataflow).then(|| tasks::split(&whole)).filter(is_of_use);
    let mut nests = split.unwrap_or_else(|| vec![Nest::clone(&whole)]);
    let mut streams = nests[0].streams.clone();
    for task in &mut nests {
        let own = Nest { streams, ..std::mem::take(task) };
        *task = double::PASS.run(Cow::Owned(own), target).into_owned();
        streams = task.streams.clone();
    }
    if !must_change && matches!(whole, Cow::Borrowed(_)) && streams.len() == nest.streams.len() {
        nests = vec![nest];
    }
    Ok(Tasks { whole: (nests.len() > 1).then(|| whole.into_owned()), nests })
}
