//! Removes phis that never change, and loops whose guard or condition is the constant false.
//!
//! ```text
//! loop {                  =>  %y = muli %x, %x
//!   %i = phi %x, next %y
//!   %y = muli %i, %i
//! } while false
//! ```
//!
//! Any other loop stays even if nothing reads it, since it may never end.

use super::pass::Pass;
use crate::nest::{Id, Kind, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "simplify-loops",
    help: "Remove phis that never change and loops that never repeat",
    rewrite: |nest, _| simplify(nest),
};

/// Each round frees one more level of a nest. The bounds keep long chains of loops linear.
const MOST_ROUNDS: usize = 16;
const MOST_ROUNDS_WITH_ANOTHER_PASS: usize = 4;

fn simplify(nest: &Nest) -> Option<Nest> {
    repeated(nest, MOST_ROUNDS, round)
}

/// `nest` after this pass, for another that leaves constant guards or conditions behind.
pub fn simplified(nest: Nest) -> Nest {
    simplify(&nest).unwrap_or(nest)
}

/// Takes turns with a rewrite that works on one level of a nest at a time.
pub fn in_turns_with(nest: &Nest, rewrite: impl Fn(&Nest) -> Option<Nest>) -> Option<Nest> {
    repeated(nest, MOST_ROUNDS_WITH_ANOTHER_PASS, |nest| rewrite(nest).map(simplified))
}

fn repeated(nest: &Nest, rounds: usize, rewrite: impl Fn(&Nest) -> Option<Nest>) -> Option<Nest> {
    let mut nest = rewrite(nest)?;
    for _ in 1..rounds {
        let Some(changed) = rewrite(&nest) else { break };
        nest = changed;
    }
    Some(nest)
}

fn round(nest: &Nest) -> Option<Nest> {
    let runs_once = |level| nest.is_zero(nest.condition(level)) || nest.is_zero(nest.guard(level));
    let is_needless = |id: Id| match nest[id].kind {
        Kind::Phi { first, next } => next == id || Some(next) == first || runs_once(nest[id].level),
        Kind::Enter { .. } | Kind::Repeat { .. } => runs_once(nest[id].level),
        _ => false,
    };
    Rewriter::run_if(nest.ids().any(is_needless), nest, |new, id| {
        if !is_needless(id) {
            new.copy(id);
        } else if nest[id].is_phi() {
            let first = new.first_of(id);
            new.set(id, first);
        }
    })
}
