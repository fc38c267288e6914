//! The passes over a nest, one to a file, and the order in which they run.

mod affine;
mod compare;
mod counted;
mod counters;
mod distribute;
mod divide;
mod dividers;
mod early_exit;
mod exit_tests;
mod exit_values;
mod floats;
mod forward;
mod guarded_updates;
mod interchange;
mod interleave;
mod invariant_loads;
mod iterative;
mod jam;

mod memory;
mod multiply;
mod narrow;
mod overlap;
mod partial_sums;
mod pass;
mod queries;
mod reassociate;
mod redundant_loads;
mod reordering;
mod reroll;
mod rotate;
mod scalar_replacement;
mod scratch;
mod select_operands;
mod select_sums;
mod select_trees;
mod share;
mod simplify_loops;
mod size;
mod speculate;
mod split_adders;
mod strength;
mod unroll;
mod xor_networks;

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::analysis::dependence::{Dependence, dependences};
use super::{Nest, verify};
use crate::base::diagnostic::Diagnostic;
use crate::target::Target;
use memory::{bank, replicate};

pub use floats::{expanded_size, steps as float_steps};
pub use forward::{Forwarding, forwardings};
pub use memory::bank::limit::check as check_banks;
pub use memory::luts_of;
pub use memory::partition::why_not_partitioned;
pub use overlap::{Tasks, unmet_dataflow};
pub use pass::Pass;
pub use share::{Sharing, is_divider, operator_luts};
pub use size::check as check_steps;

/// The passes that bring loops into the form that all others look for, and into the one that is wished.
const SHAPING: &[&Pass] = &[
    &simplify_loops::PASS,
    &redundant_loads::PASS,
    &invariant_loads::PASS,
    &rotate::PASS,
    &counters::PASS,
    &exit_values::PASS,
    &interchange::PASS,
    &unroll::PASS,
    &jam::PASS,
    &memory::partition::PASS,
    &memory::registers::PASS,
    &memory::tables::PASS,
    &invariant_loads::PASS,
    &redundant_loads::PASS,
];

/// The passes that reorder iterations and save accesses.
const OPTIMIZING: &[&Pass] = &[
    &interleave::PASS,
    &partial_sums::PASS,
    &guarded_updates::PASS,
    &scalar_replacement::PASS,
    &memory::bypass::PASS,
    &memory::overwrite::PASS,
    &memory::exclusive::PASS,
    &memory::promote::PASS,
    &memory::window::PASS,
    &reroll::PASS,
    &memory::split::PASS,
    &xor_networks::PASS,
    &strength::PASS,
    &speculate::PASS,
    &floats::PASS,
    &divide::PASS,
    &early_exit::PASS,
];

/// The passes that `lower` runs itself, since they bear on the dependences.
const AROUND_DEPENDENCES: &[&Pass] = &[&forward::PASS, &replicate::PASS, &bank::PASS];

/// The passes that bring expressions and loop control down to what hardware does. From here on
/// none may add or remove a loop, or move an access: the dependences are found before them.
const LOWERING: &[&Pass] = &[
    &select_operands::PASS,
    &select_trees::PASS,
    &reassociate::PASS,
    &select_sums::PASS,
    &exit_tests::PASS,
    &narrow::PASS,
    &share::limit::PASS,
];

/// The passes that turn the floating-point operators that are not shared into lowered integer ones.
const EXPANDING_FLOATS: &[&Pass] =
    &[&floats::PIPELINING, &select_trees::PASS, &reassociate::PASS, &narrow::PASS];

/// The passes that cut operators into pieces that each fit a clock period.
const EXPANDING: &[&Pass] = &[&divide::PIPELINING, &multiply::PASS, &compare::PASS, &narrow::PASS];

/// Every pass once, in the order in which they first run.
pub fn all() -> impl Iterator<Item = &'static Pass> {
    let mut seen = FxHashSet::default();
    let passes = SHAPING
        .iter()
        .chain(overlap::BEFORE_SPLITTING)
        .chain(&[&overlap::double::PASS])
        .chain(OPTIMIZING)
        .chain(AROUND_DEPENDENCES)
        .chain(LOWERING);
    let passes = passes
        .chain(&[&share::PASS])
        .chain(EXPANDING_FLOATS)
        .chain(EXPANDING)
        .chain(&[&split_adders::PASS]);
    passes.copied().filter(move |pass| seen.insert(pass.name))
}

/// The tasks of a kernel, each of which is then optimized and scheduled on its own.
pub fn tasks(nest: Nest, target: &Target) -> Result<Tasks, Diagnostic> {
    check_steps(&nest, target)?;
    overlap::tasks(nest, |nest| run(SHAPING, Cow::Borrowed(nest), target), target)
}

pub fn reshape(nest: Nest, target: &Target) -> Nest {
    debug_assert_eq!(verify(&nest), Ok(()), "before any pass");
    run(SHAPING, Cow::Owned(nest), target)
}

pub fn optimize(nest: Nest, target: &Target) -> Nest {
    run(OPTIMIZING, Cow::Owned(reshape(nest, target)), target)
}

/// Lowers an optimized nest, in one of the ways that `forwardings` gives.
pub fn lower(nest: &Nest, forwarding: &Forwarding, target: &Target) -> (Nest, Vec<Dependence>) {
    let forwarded = forward::forward(nest, forwarding).map(|nest| forward::PASS.finish(nest));
    let mut nest = forwarded.map_or(Cow::Borrowed(nest), Cow::Owned);
    let mut dependences = dependences(&nest, &forwarding.covered);
    if let Some((replicated, carried)) = replicate::replicate(&nest, &dependences, target) {
        (nest, dependences) = (Cow::Owned(replicate::PASS.finish(replicated)), carried);
    }
    if let Some((banked, carried)) = bank::bank(&nest, &dependences, target) {
        (nest, dependences) = (Cow::Owned(bank::PASS.finish(banked)), carried);
    }
    (run(LOWERING, nest, target), dependences)
}

/// Shares the operators of a lowered nest. Also gives about how many LUTs that saves.
pub fn share_operators(nest: &Nest, sharing: &Sharing, target: &Target) -> Option<(Nest, u64)> {
    share::share(nest, sharing, target).map(|(nest, saved)| (share::PASS.finish(nest), saved))
}

/// Makes a lowered nest ready to be scheduled.
pub fn expand_operators(nest: &Nest, target: &Target) -> Nest {
    let nest = match has_floats(nest) {
        true => Cow::Owned(run(EXPANDING_FLOATS, Cow::Borrowed(nest), target)),
        false => Cow::Borrowed(nest),
    };
    run(EXPANDING, nest, target)
}

pub fn has_floats(nest: &Nest) -> bool {
    nest.ids().any(|id| floats::float(nest, id).is_some())
}

/// A lowered nest with no adder wider than `widest` bits. Its dependences are the same.
pub fn split_adders(nest: &Nest, widest: u32) -> Cow<'_, Nest> {
    let split = split_adders::split(nest, widest).map(|nest| split_adders::PASS.finish(nest));
    split.map_or(Cow::Borrowed(nest), Cow::Owned)
}

fn run(passes: &[&Pass], nest: Cow<Nest>, target: &Target) -> Nest {
    passes.iter().fold(nest, |nest, pass| pass.run(nest, target)).into_owned()
}
