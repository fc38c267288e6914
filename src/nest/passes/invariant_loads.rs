//! Loop-invariant code motion for loads. The builder does the same for every operator.
//!
//! ```text
//! loop if %g {              =>  %x = load @a[%k] if %g
//!   %x = load @a[%k] if %g      loop if %g {
//!   store %x, @b[%i] if %g        store %x, @b[%i] if %g
//! } while %more                 } while %more
//! ```
//!
//! The load keeps its predicate, so a loop that is not entered loads nothing. Where the predicate
//! varies, only an address that is sure to be in range moves, under the loop's guard.

use rustc_hash::FxHashSet;

use super::pass::Pass;
use super::simplify_loops;
use crate::nest::analysis::address::{Address, Apart, Overlap};
use crate::nest::analysis::dependence::MOST_PAIRED;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "hoist-loads",
    help: "Load an element that a loop does not change once, before the loop",
    rewrite: |nest, _| simplify_loops::in_turns_with(nest, hoist),
};

/// Moves loads out of their innermost loop. Nothing if none can move.
fn hoist(nest: &Nest) -> Option<Nest> {
    let ranges = Ranges::of(nest);
    let mut hoisted = FxHashSet::default();
    for (level, accesses) in nest.accesses_within_loops() {
        let stores: Vec<Id> = accesses.iter().copied().filter(|&id| nest[id].is_store()).collect();
        if stores.len() <= MOST_PAIRED {
            let loads =
                accesses.into_iter().filter(|&id| nest[id].is_load() && nest[id].level == level);
            hoisted.extend(loads.filter(|&load| is_invariant(nest, &ranges, load, &stores)));
        }
    }
    Rewriter::run_if(!hoisted.is_empty(), nest, |new, id| {
        if nest[id].is_enter() {
            let level = nest[id].level;
            for load in
                nest.body(level).filter(|id| nest[*id].level == level && hoisted.contains(id))
            {
                let predicate =
                    Some(nest[load].predicate()).filter(|&p| nest.is_invariant(p, level));
                new.copy_predicated(load, new.get(predicate.unwrap_or(nest.guard(level))));
            }
        }
        if !hoisted.contains(&id) {
            new.copy(id);
        }
    })
}

/// `stores` are those of the load's loop to its memory.
fn is_invariant(nest: &Nest, ranges: &Ranges, load: Id, stores: &[Id]) -> bool {
    let (node, level) = (&nest[load], nest[load].level);
    let constant = nest.constant(node.address()).and_then(|address| address.to_u64());
    let memory = nest.memory(load);
    let range = ranges.read(node.address(), false).filter(|_| memory.is_ram());
    let is_always_safe = constant.is_some_and(|address| address < memory.size())
        || range.is_some_and(|range| range.high < memory.size().into());
    let misses = |&store: &Id| {
        let (stored, loaded) = (Address::of(nest, store), Address::of(nest, load));
        // The load's address does not move, so one iteration stands for all.
        stored.overlap(&loaded, Apart::new(level, 0), nest, ranges) == Overlap::Never
    };
    level != LoopId::CALLS
        && nest.is_invariant(node.address(), level)
        && (is_always_safe || nest.is_invariant(node.predicate(), level))
        && stores.iter().all(misses)
}
