//! Loop interchange: swaps a counted loop with the one inside it.
//!
//! ```text
//! for k                          for j
//!   x = a[k]             =>        for k
//!   for j: c[j] += x * b[k][j]       c[j] += a[k] * b[k][j]
//! ```
//!
//! Loads ahead of the inner loop move into it.

use rustc_hash::FxHashSet;

use super::counted::{counted_values, start_counter};
use super::pass::Pass;
use super::queries::live_out;
use super::reordering::{may_run_together, varying};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::induction::constant_trips;
use crate::nest::{Id, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "interchange-loops",
    help: "Swap a counted loop with the one inside it",
    rewrite: |nest, _| interchange(nest),
};

fn interchange(nest: &Nest) -> Option<Nest> {
    nest.loops.iter().find_map(|own| own.hints.wishes.interchange)?;
    let (aliasing, last_uses) = (Aliasing::of(nest), nest.last_uses());
    let wishing = nest.loop_ids().filter(|&level| nest[level].hints.wishes.interchange.is_some());
    let chosen: FxHashSet<LoopId> =
        wishing.filter(|&level| may_interchange(&aliasing, level, &last_uses)).collect();
    Rewriter::run_if(!chosen.is_empty(), nest, |new, id| {
        match nest.ancestors(nest[id].level).take(2).find(|level| chosen.contains(level)) {
            Some(outer) if id == nest[outer].enter => copy_swapped(new, outer),
            Some(_) => {}
            None => new.copy(id),
        }
    })
}

fn may_interchange(aliasing: &Aliasing, outer: LoopId, last_uses: &[Id]) -> bool {
    let nest = aliasing.nest;
    let &[inner] = &nest[outer].children[..] else { return false };
    let counts = |level| counted_values(nest, level).is_some();
    if !(nest[inner].children.is_empty() && counts(outer) && counts(inner)) {
        return false;
    }
    let stores = nest.body(outer).filter(|&id| nest[id].is_store());
    let written: FxHashSet<usize> = stores.map(|id| nest.access(id).memory).collect();
    let may_sink = |id: Id| {
        let is_read_only = nest[id].access().is_none_or(|own| !written.contains(&own.memory));
        nest[id].level == inner || id < nest[inner].enter && is_read_only || nest[id].is_pure()
    };
    let varying = varying(nest, outer);
    nest.body(outer).all(may_sink)
        && live_out(nest, outer, last_uses).next().is_none()
        && !nest[inner].phis.iter().any(|phi| varying.contains(phi))
        && nest.guard(inner) == nest.guard(outer)
        && constant_trips(nest, outer).is_some_and(|n| may_run_together(aliasing, outer, n))
}

fn copy_swapped(new: &mut Rewriter, outer: LoopId) {
    let (nest, inner) = (new.old, new.old[outer].children[0]);
    let guard = new.get(nest.guard(outer));
    for level in [inner, outer] {
        let mut hints = nest[level].hints;
        hints.wishes.interchange.take_if(|_| level == outer);
        new.span = nest[nest[level].enter].span;
        new.enter(guard, hints);
        for &phi in &nest[level].phis {
            let first = new.first_of(phi);
            start_counter(new, phi, first);
        }
    }
    let is_op = |id: Id| !(nest[id].is_phi() || nest[id].is_enter() || nest[id].is_repeat());
    nest.body(outer).filter(|&id| is_op(id)).for_each(|id| new.copy(id));
    for level in [outer, inner] {
        let again = new.get(nest.condition(level));
        new.repeat(again, None);
    }
}
