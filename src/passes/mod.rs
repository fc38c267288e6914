//! Rewrites of a design that keep every token, and the table that names them.

pub mod arbitrate_rams;
mod canonicalize;
mod dematerialize;
mod fuse;
mod insert_buffers;
mod lower_tuples;
mod materialize;
mod narrow;
pub mod reset_state;
mod worklist;

use std::collections::{BTreeMap, BTreeSet};

use crate::base::diagnostic::Diagnostic;
use crate::base::directive::Verdict;
use crate::explore::Choices;
use crate::graph::{Design, Function, Graph};
use crate::target::{Area, Target};
pub use insert_buffers::missed_period;

pub struct Pass {
    pub name: &'static str,
    pub help: &'static str,
    /// Takes any verified design, with or without forks and sinks, and leaves a verified one.
    pub run: fn(&mut Design, &mut Context) -> Result<(), Diagnostic>,
}

/// In the order in which `build` runs them.
pub const PASSES: &[Pass] = &[
    Pass {
        name: "dematerialize",
        help: "Remove forks and sinks, so that a value has any number of uses",
        run: |design, _| each_graph(design, dematerialize::dematerialize),
    },
    Pass {
        name: "canonicalize",
        help: "Dematerialize, then fold, simplify and remove what changes no token",
        run: canonicalize::run,
    },
    Pass {
        name: "narrow",
        help: "Give each integer only the bits that its values need and its users read",
        run: narrow::run,
    },
    Pass {
        name: "fuse",
        help: "Turn groups of arithmetic into static pipelines with one handshake",
        run: fuse::run,
    },
    Pass {
        name: "lower-floats",
        help: "Turn each floating-point op that is left into integer logic",
        run: fuse::floats::run,
    },
    Pass {
        name: "arbitrate-rams",
        help: "Share the ports of each RAM argument among a graph's loads and stores",
        run: arbitrate_rams::run,
    },
    Pass {
        name: "lower-tuples",
        help: "Turn tuples into !hw.struct, and pack and unpack into the hw ops",
        run: lower_tuples::run,
    },
    Pass {
        name: "materialize",
        help: "Add forks and sinks, so that every value has exactly one use",
        run: |design, _| each_graph(design, materialize::materialize),
    },
    Pass {
        name: "insert-buffers",
        help: "Materialize, then add the buffers that --buffers and --period ask for",
        run: insert_buffers::run,
    },
];

/// Which buffers the compiler adds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BufferStrategy {
    /// Those that give the shortest run time.
    #[default]
    Auto,
    /// Only those that break combinational loops.
    Minimal,
    /// One on every channel.
    All,
    /// None: a combinational loop is an error.
    None,
}

/// What passes are told, and what they have to say.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// A position in `Design::functions`.
    pub top: usize,
    pub buffers: BufferStrategy,
    /// The clock target in ns.
    pub period: Option<f32>,
    pub target: Target,
    pub warnings: Vec<Diagnostic>,
    /// On the directives of the kernels that have been lowered.
    pub verdicts: Vec<Verdict>,
    /// What the search has decided for those kernels.
    pub choices: Choices,
    /// The area to stay within, and the arguments whose banks the user has chosen.
    pub budget: Option<(Area, Vec<String>)>,
    /// Whether the top function was a graph and has been made a kernel.
    pub is_raised: bool,
    /// Whether `order-calls` has run, which need not repeat its warnings.
    pub has_ordered_calls: bool,
    /// Whether `order-calls` has left a function whose calls may race.
    pub has_racing_calls: bool,
    /// Whether the globals that several instances use have been checked, which may warn.
    pub has_checked_globals: bool,
    /// The positions of the functions whose graphs were made from kernels.
    pub lowered_kernels: BTreeSet<usize>,
    /// How often each rule fired, by its name.
    pub rule_counts: BTreeMap<&'static str, u64>,
}

fn each_graph(design: &mut Design, rewrite: impl FnMut(&mut Graph)) -> Result<(), Diagnostic> {
    design.functions.iter_mut().filter_map(Function::graph_mut).for_each(rewrite);
    Ok(())
}
