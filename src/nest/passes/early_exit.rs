//! Lets a loop that ends on what it loads run ahead of that test, at an iteration a cycle.
//!
//! ```text
//! loop {                       =>  loop {
//!   %x = load @a[%i]                 %running = phi true, next %on
//!   %more = cmpi ne, %x, %key        %x = load @a[%i] if %in_range
//!   store %x, @b[%i]                 %more = cmpi ne, %x, %key
//! } while %more                      store %x, @b[%i] if %running
//!                                    %on = andi %running, %more
//!                                  } while true, stop (not %on)
//! ```
//!
//! The iterations past the exit load in range, change nothing, and hand on the last real values.

use rustc_hash::FxHashSet;

use super::pass::Pass;
use super::queries::{is_plain_innermost, live_out};
use super::speculate::copy_in_range;
use crate::nest::analysis::induction::step;
use crate::nest::analysis::taint::{Taint, taints};
use crate::nest::{Id, Kind, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "speculate-exits",
    help: "Let a loop that ends on what it loads run past its exit, to no effect",
    rewrite: |nest, _| run_ahead(nest),
};

struct Exit {
    /// The conjuncts of the condition that counters alone decide, and those that come later.
    early: Vec<(Id, bool)>,
    late: Vec<(Id, bool)>,
    /// The loads that the late ones wait for.
    loads: FxHashSet<Id>,
}

fn run_ahead(nest: &Nest) -> Option<Nest> {
    let (taints, last_uses) = (taints(nest), nest.last_uses());
    let exits: Vec<Option<Exit>> =
        nest.loop_ids().map(|level| exit_of(nest, level, &taints)).collect();
    let mut running = None;
    Rewriter::run_if(exits.iter().any(Option::is_some), nest, |new, id| {
        let level = nest[id].level;
        let Some(exit) = &exits[level.index()] else { return new.copy(id) };
        match (&nest[id].kind, running) {
            (Kind::Enter { .. }, _) => {
                new.copy(id);
                let always = new.flag(true);
                let phi = new.phi_from(always);
                new.name(phi, Some(&"running".into()));
                running = Some(phi);
            }
            (Kind::Load { .. }, _) if exit.loads.contains(&id) => copy_in_range(new, id),
            (Kind::Load { .. } | Kind::Store { .. }, Some(running)) => new.copy_if(id, running),
            (Kind::Repeat { .. }, Some(running)) => {
                let (always, late) = (new.flag(true), conjunction(new, running, &exit.late));
                let (condition, stop) = (conjunction(new, always, &exit.early), new.not(late));
                new.set_next(running, late);

                let kept: Vec<(Id, Id)> = live_out(nest, level, &last_uses)
                    .map(|id| (id, keep(new, running, id)))
                    .collect();
                new.close_phis(level);
                new.repeat(condition, Some(stop));
                kept.into_iter().for_each(|(id, value)| new.set(id, value));
            }
            _ => new.copy(id),
        }
    })
}

fn conjunction(new: &mut Rewriter, start: Id, literals: &[(Id, bool)]) -> Id {
    literals.iter().fold(start, |all, &(atom, holds)| {
        let atom = new.get(atom);
        let literal = if holds { atom } else { new.not(atom) };
        new.and(all, literal)
    })
}

/// The old value `id` as it was in the last iteration that was `running`.
fn keep(new: &mut Rewriter, running: Id, id: Id) -> Id {
    let (value, width) = (new.get(id), new.old[id].width);
    let zero = new.number(width, 0);
    let previous = new.phi_from(zero);
    let kept = new.select(running, value, previous);
    new.set_next(previous, kept);
    kept
}

fn exit_of(nest: &Nest, level: LoopId, taints: &[Taint]) -> Option<Exit> {
    if !is_plain_innermost(nest, level) || nest.body(level).any(|id| nest[id].is_await()) {
        return None;
    }
    let mut exit = Exit { early: Vec::new(), late: Vec::new(), loads: FxHashSet::default() };
    for literal in nest.conjuncts(nest.condition(level)) {
        let (mut pending, mut seen, mut is_late) = (vec![literal.0], FxHashSet::default(), false);
        while let Some(id) = pending.pop() {
            if nest.is_invariant(id, level) || step(nest, id).is_some() || !seen.insert(id) {
                continue;
            }
            is_late |= !nest[id].is_pure();
            if nest[id].access().is_some() {
                exit.loads.insert(id);
            } else {
                pending.extend(nest[id].reads());
            }
        }
        if is_late { &mut exit.late } else { &mut exit.early }.push(literal);
    }
    let can_go_ahead = |&load: &Id| !taints[nest[load].address().index()].undefined;
    (!exit.loads.is_empty() && exit.loads.iter().all(can_go_ahead)).then_some(exit)
}
