//! Unroll-and-jam: unrolls a loop around others, and merges the copies of each inner loop into one.
//! What the copies load alike is then loaded once.
//!
//! ```text
//! for i                          for i, step 2
//!   for j                =>        for j
//!     y[i] += m[i][j] * x[j]         y[i] += m[i][j] * x[j]
//!                                    y[i + 1] += m[i + 1][j] * x[j]
//! ```
//!
//! Where the factor does not divide the trips, the copies past the end make no accesses.

use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::stepped;
use super::pass::Pass;
use super::queries::live_out;
use super::reordering::{may_run_together, varying};
use super::unroll::MOST_LOOP_NODES;
use super::{simplify_loops, size};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::induction::{Counter, constant_trips, step};
use crate::nest::{Id, LoopId, Nest, Rewriter};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "unroll-and-jam",
    help: "Unroll a loop around others, and merge the copies of each inner loop",
    rewrite: |nest, target| simplify_loops::in_turns_with(nest, |nest| jam(nest, target)),
};

/// Jams the outermost loops that wish it and allow it. A later round takes those inside them.
fn jam(nest: &Nest, target: &Target) -> Option<Nest> {
    nest.loops.iter().find_map(|own| own.hints.wishes.jam)?;
    let aliasing = Aliasing::of(nest);
    let (mut chosen, mut end) = (FxHashMap::default(), Id::new(0));
    for level in nest.loop_ids() {
        let Some(factor) = nest[level].hints.wishes.jam.map(|wish| u64::from(wish.value)) else {
            continue;
        };
        let ops = || nest.body(level).map(|id| size::weight(nest, id, target)).sum::<u64>();
        if nest[level].enter > end
            && ops().saturating_mul(factor) <= MOST_LOOP_NODES
            && may_jam(&aliasing, level, factor)
        {
            chosen.insert(nest[level].enter, factor);
            end = nest[level].repeat;
        }
    }
    let (last_uses, mut end) = (nest.last_uses(), None);
    Rewriter::run_if(!chosen.is_empty(), nest, |new, id| match chosen.get(&id) {
        Some(&factor) => {
            copy_jammed(new, nest[id].level, factor, &last_uses);
            end = Some(nest[nest[id].level].repeat);
        }
        None if Some(id) <= end => {}
        None => new.copy(id),
    })
}

fn may_jam(aliasing: &Aliasing, level: LoopId, factor: u64) -> bool {
    let (nest, own) = (aliasing.nest, &aliasing.nest[level]);
    // A value that one iteration hands to the next must wait until the inner loops are through.
    let last_inner = own.children.last().map_or(own.enter, |&inner| nest[inner].repeat);
    let carried: FxHashSet<Id> =
        own.phis.iter().copied().filter(|&phi| step(nest, phi).is_none()).collect();
    let mut early = nest.body(level).take_while(|&id| id <= last_inner);
    let reads_carried =
        |id: Id| !carried.contains(&id) && nest[id].reads().any(|r| carried.contains(&r));
    Counter::of(nest, level).is_some_and(|counter| counter.sole)
        && !early.any(reads_carried)
        && may_run_together(aliasing, level, factor)
}

/// What each copy has made of the loop's nodes.
struct Copies(Vec<FxHashMap<Id, Id>>);

impl Copies {
    /// Makes the operands of `id` stand for those of one copy.
    fn recall(&self, new: &mut Rewriter, copy: usize, id: Id) {
        for operand in new.old[id].reads() {
            self.0[copy].get(&operand).inspect(|&&value| new.set(operand, value));
        }
    }

    fn value(&self, new: &Rewriter, copy: usize, id: Id) -> Id {
        self.0[copy].get(&id).copied().unwrap_or_else(|| new.get(id))
    }
}

fn copy_jammed(new: &mut Rewriter, outer: LoopId, factor: u64, last_uses: &[Id]) {
    let (nest, own, last) = (new.old, &new.old[outer], factor as usize - 1);
    let varying = varying(nest, outer);
    let mut copies = Copies(vec![FxHashMap::default(); last + 1]);
    let (guard, mut hints) = (new.get(nest.guard(outer)), own.hints);
    hints.wishes.jam = None;
    hints.wishes.expected_trips = hints.wishes.expected_trips.map(|trips| trips.div_ceil(factor));
    new.enter(guard, hints);
    let mut carried = Vec::new();
    for &old in &own.phis {
        let (first, level) = (nest[old].first().map(|first| new.get(first)), new.level());
        let phi = new.phi(level, first, nest[old].width);
        copies.0[0].insert(old, phi);
        let Some(step) = step(nest, old) else {
            carried.push(old);
            continue;
        };
        (1..=last).for_each(|at| _ = copies.0[at].insert(old, stepped(new, phi, step, at as u64)));
        let next = stepped(new, phi, step, factor);
        new.set_next(phi, next);
    }

    let runs = running(new, outer, &copies);
    let body = Vec::from_iter(nest.body(outer).filter(|id| own.phis.binary_search(id).is_err()));
    let is_straight = |id: Id| !(nest[id].is_enter() || nest[id].is_repeat() || nest[id].is_phi());
    let pieces = body.chunk_by(|&a, &b| is_straight(a) && is_straight(b));
    for piece in pieces.filter(|piece| !is_straight(piece[0]) || piece.last() != body.last()) {
        let (id, level) = (piece[0], nest[piece[0]].level);
        if is_straight(id) {
            (0..=last).for_each(|copy| copy_straight(new, &mut copies, copy, piece, runs[copy]));
        } else if nest[id].is_phi() {
            for copy in 0..=last {
                let first = nest[id].first().map(|first| copies.value(new, copy, first));
                let (is_own, open) = (copy == 0 || varying.contains(&id), new.level());
                let phi =
                    if is_own { new.phi(open, first, nest[id].width) } else { copies.0[0][&id] };
                new.name(phi, nest[id].name.as_ref());
                copies.0[copy].insert(id, phi);
            }
        } else {
            for &phi in nest[level].phis.iter().filter(|_| nest[id].is_repeat()) {
                for copy in 0..=last {
                    let next = copies.value(new, copy, nest[phi].next());
                    new.set_next(copies.0[copy][&phi], next);
                }
            }
            copies.recall(new, 0, id);
            new.copy(id);
        }
    }
    // The code behind the inner loops, where the other phis pass from each copy to the next.
    let tail = &body[body.iter().rposition(|&id| !is_straight(id)).map_or(0, |at| at + 1)..];
    let phis = Vec::from_iter(carried.iter().map(|old| copies.0[0][old]));
    let mut values = phis.clone();
    for (copy, &run) in runs[..=last].iter().enumerate() {
        copies.0[copy].extend(carried.iter().copied().zip(values));
        copy_straight(new, &mut copies, copy, tail, run);
        values = carried.iter().map(|&old| copies.value(new, copy, nest[old].next())).collect();
    }
    phis.into_iter().zip(values).for_each(|(phi, next)| new.set_next(phi, next));
    // What is read behind the loop comes from the last copy that has run.
    for id in live_out(nest, outer, last_uses) {
        let mut value = copies.value(new, 0, id);
        for (copy, &runs) in runs.iter().enumerate().take(last + 1).skip(1) {
            let later = copies.value(new, copy, id);
            value = new.select(runs, later, value);
        }
        new.set(id, value);
    }
    new.span = nest[own.repeat].span;
    new.repeat(runs[last + 1], None);
}

/// For each copy, whether the loop has an iteration for it, and then whether it has any more.
fn running(new: &mut Rewriter, outer: LoopId, copies: &Copies) -> Vec<Id> {
    let (nest, factor) = (new.old, copies.0.len() as u64);
    let counter = Counter::of(nest, outer).expect("only a counted loop is jammed");
    let (trips, mut runs) = (constant_trips(nest, outer), vec![new.flag(true)]);
    for (copy, values) in (0..).zip(&copies.0) {
        let earlier = runs[copy as usize];
        runs.push(match trips {
            Some(trips) if copy != (trips - 1) % factor => earlier,
            Some(trips) if trips <= factor => new.flag(false),
            _ => {
                new.set(counter.phi, values[&counter.phi]);
                let goes_on = counter.holds_at(new, counter.phi);
                new.and(earlier, goes_on)
            }
        });
    }
    runs
}

fn copy_straight(new: &mut Rewriter, copies: &mut Copies, copy: usize, piece: &[Id], runs: Id) {
    for &id in piece {
        copies.recall(new, copy, id);
        new.duplicate_if(id, runs);
        copies.0[copy].insert(id, new.get(id));
    }
}
