//! Rewrites of a nest, one to a file, and the order in which they run. One that finds nothing to
//! do gives `None`, which saves a copy.

mod balance;
mod compare;
mod counters;
mod divide;
mod early_exit;
mod forward;
mod ladders;
mod leaders;
mod loads;
mod multiply;
mod narrow;
mod parity;
mod rotate;
mod speculate;
mod steps;
mod strength;
mod unroll;

use std::borrow::Cow;

use super::analysis::dependence::{Dependence, dependences};
use super::{Nest, tidy};
use crate::target::Target;

pub use forward::{Forwarding, forwardings};
pub use steps::check as check_steps;

/// Rounds of a rewrite that frees one level of a nest at a time.
const LEVELS: usize = 4;

/// The rewrites that shape loops and accesses.
pub fn optimize(nest: Nest, target: &Target) -> Nest {
    let repeated = |mut nest: Nest, rewrite: &dyn Fn(&Nest) -> Option<Nest>| {
        for _ in 0..LEVELS {
            let Some(changed) = rewrite(&nest) else { break };
            nest = tidy(changed);
        }
        nest
    };
    let mut nest = repeated(tidy(nest), &loads::reuse);
    nest = repeated(nest, &loads::hoist);
    nest = rotate::rotate(&nest).map_or(nest, tidy);
    nest = repeated(nest, &|nest| unroll::unroll(nest, target));
    nest = repeated(nest, &loads::hoist);
    nest = repeated(nest, &loads::reuse);
    nest = leaders::carry(&nest).unwrap_or(nest);
    nest = parity::flatten(&nest).unwrap_or(nest);
    nest = strength::reduce(&nest).unwrap_or(nest);
    nest = speculate::speculate(&nest).unwrap_or(nest);
    nest = divide::expand(&nest, target).unwrap_or(nest);
    early_exit::run_ahead(&nest).unwrap_or(nest)
}

/// Brings an optimized nest down to what hardware does.
pub fn lower(nest: &Nest, forwarding: &Forwarding, target: &Target) -> (Nest, Vec<Dependence>) {
    let mut nest = forward::forward(nest, forwarding).map_or(Cow::Borrowed(nest), Cow::Owned);
    // No loop comes or goes after this, so the dependences keep their meaning.
    let dependences = dependences(&nest, &forwarding.covered);
    for rewrite in [ladders::flatten, balance::balance, counters::flag_counters] {
        nest = rewrite(&nest).map_or(nest, Cow::Owned);
    }
    let mut nest = narrow::narrow(&nest);
    nest = multiply::expand(&nest, target).unwrap_or(nest);
    nest = compare::expand(&nest).unwrap_or(nest);
    (narrow::narrow(&nest), dependences)
}
