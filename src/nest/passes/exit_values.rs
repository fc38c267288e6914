//! Final value replacement: behind a loop with a constant trip count, a counter is its first value
//! plus all its steps. A pointer that walks through a nest then has a stride in the outer loop too.
//!
//! ```text
//! loop {                                  loop {
//!   %p = phi 0, next %r                     %p = phi 0, next %r
//!   loop {  // 30 trips            =>       loop {
//!     %q = phi %p, next %q + 1                %q = phi %p, next %q + 1
//!   }                                       }
//!   %r = addi %q, 3                         %r = addi %p, 32
//! ```

use super::counted::stepped;
use super::pass::Pass;
use super::simplify_loops;
use crate::nest::analysis::induction::{constant_trips, step};
use crate::nest::{Id, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "fold-exit-values",
    help: "Compute what a counter is behind its loop from the trip count",
    rewrite: |nest, _| simplify_loops::in_turns_with(nest, fold),
};

fn fold(nest: &Nest) -> Option<Nest> {
    let last_uses = nest.last_uses();
    let counters = |level: LoopId| {
        let is_read_behind = |id: Id| last_uses[id.index()] > nest[level].repeat;
        let phis = nest[level].phis.iter().filter_map(|&phi| Some((phi, step(nest, phi)?)));
        let phis = phis.filter(|&(phi, _)| is_read_behind(phi) || is_read_behind(nest[phi].next()));
        let phis = Some(Vec::from_iter(phis)).filter(|phis| !phis.is_empty())?;
        Some((constant_trips(nest, level)?, phis))
    };
    let counters = Vec::from_iter(nest.loop_ids().map(counters));
    Rewriter::run_if(counters.iter().any(Option::is_some), nest, |new, id| {
        new.copy(id);
        let ended = counters[nest[id].level.index()].as_ref().filter(|_| nest[id].is_repeat());
        let Some((trips, phis)) = ended else { return };
        for &(phi, step) in phis {
            let first = new.first_of(phi);
            for (old, steps) in [(phi, trips - 1), (nest[phi].next(), *trips)] {
                let value = stepped(new, first, step, steps);
                new.set(old, value);
            }
        }
    })
}
