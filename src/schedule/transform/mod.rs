//! Rewrites of a nest, one to a file, and the order in which they run.

mod balance;
mod compare;
mod counters;
mod divide;
mod early_exit;
mod forward;
mod ladders;
mod loads;
mod multiply;
mod narrow;
mod rotate;
mod speculate;
mod steps;
mod strength;
mod unroll;

use super::facts::dependence::{Dependence, dependences};
use super::nest::{Nest, tidy};
use crate::base::target::Target;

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
    nest = tidy(rotate::rotate(&nest));
    nest = repeated(nest, &|nest| unroll::unroll(nest, target));
    nest = repeated(nest, &loads::hoist);
    nest = repeated(nest, &loads::reuse);
    nest = speculate::speculate(&strength::reduce(&nest));
    early_exit::run_ahead(&divide::expand(&nest, target))
}

/// Brings an optimized nest down to what hardware does.
pub fn lower(nest: &Nest, forwarding: &Forwarding, target: &Target) -> (Nest, Vec<Dependence>) {
    let nest = forward::forward(nest, forwarding);
    // No loop comes or goes after this, so the dependences keep their meaning.
    let dependences = dependences(&nest, &forwarding.covered);
    let nest = balance::balance(&ladders::flatten(&nest));
    let nest = narrow::narrow(&counters::flag_counters(&nest));
    let nest = compare::expand(&multiply::expand(&nest, target));
    (narrow::narrow(&nest), dependences)
}
