//! Loop rotation: moves a counted loop's test from its top to its bottom, so that no iteration only
//! tests. The first test joins the guard.
//!
//! ```text
//! loop {                    =>  %g = cmpi slt, 0, %n
//!   %i = phi 0, next %j         loop if %g {
//!   %t = cmpi slt, %i, %n         %i = phi 0, next %j
//!   store %x, @a[%i] if %t        store %x, @a[%i] if %g
//!   %j = addi %i, 1               %j = addi %i, 1
//! } while %t                      %t = cmpi slt, %j, %n
//!                               } while %t
//! ```
//!
//! What the failed test's iteration computed for later readers is computed again after the loop.
//! The pass also notes of every loop whether the loop around it may skip it.

use super::pass::Pass;
use super::simplify_loops;
use crate::base::operator::Operator;
use crate::base::operator::{division, extremum, shift, wiring};
use crate::nest::analysis::induction::{Counter, number};
use crate::nest::{Id, Kind, LoopHints, LoopId, Nest, Rewriter, Role};

pub const PASS: Pass = Pass {
    name: "rotate-loops",
    help: "Move a counted loop's test from its top to its bottom",
    rewrite: |nest, _| rotate(nest).map(simplify_loops::simplified),
};

/// The most ops that may be copied behind a loop, to do what its last test did besides testing.
const MOST_COPIED: usize = 2;

fn rotate(nest: &Nest) -> Option<Nest> {
    let last_uses = nest.last_uses();
    let counter_to_rotate = |level| {
        Counter::of(nest, level).filter(|counter| {
            counter.sole
                && last_iteration_is_idle(nest, level, counter)
                && copies_little(nest, level, &last_uses)
        })
    };
    let counters: Vec<Option<Counter>> = nest.loop_ids().map(counter_to_rotate).collect();
    Rewriter::run_if(nest.loops.len() > 1, nest, |new, id| {
        let level = nest[id].level;
        match (&nest[id].kind, &counters[level.index()]) {
            (Kind::Enter { .. }, counter) => {
                let mut guard = new.get(nest.guard(level));
                if let Some(counter) = counter {
                    let entered = counter.holds_at(new, counter.first);
                    guard = new.and(guard, entered);
                }
                new.enter(
                    guard,
                    LoopHints { conditional: is_conditional(nest, level), ..nest[level].hints },
                );
            }
            (Kind::Repeat { .. }, Some(counter)) => {
                let again = counter.holds_at(new, nest[counter.phi].next());
                new.close(level, again);
                copy_last_test(new, level, counter);
            }
            // The test holds in every iteration but that of a loop with no trips.
            (_, Some(counter)) if counter.test.0 == id => {
                let entered = counter.holds_at(new, counter.first);
                let known = if counter.test.1 { entered } else { new.not(entered) };
                new.set(id, known);
            }
            _ => new.copy(id),
        }
    })
}

/// Whether the guard may be false in some iterations of the loop around it, and true in others.
fn is_conditional(nest: &Nest, level: LoopId) -> bool {
    let parent = nest[level].parent.unwrap_or(LoopId::CALLS);
    let parent_goes_on = nest.conjuncts(nest.condition(parent));
    let varies = |literal: &(Id, bool)| {
        !nest.is_invariant(literal.0, parent) && !parent_goes_on.contains(literal)
    };
    nest.conjuncts(nest.guard(level)).iter().any(varies)
}

/// Whether the iteration in which the test fails has no effect.
fn last_iteration_is_idle(nest: &Nest, level: LoopId, counter: &Counter) -> bool {
    let start = nest[level].enter.index() + 1;
    let mut known: Vec<Option<bool>> = Vec::new();
    nest.body(level).all(|id| {
        let node = &nest[id];
        let value_of = |flag: Id| match nest.constant(flag) {
            Some(value) => Some(value.is_one()),
            None => *known.get(flag.index().checked_sub(start)?)?,
        };
        let operand = |position: usize| value_of(node.operand(Role::Operand(position)));
        let decided_by = |value: bool| match [operand(0), operand(1)] {
            both if both.contains(&Some(value)) => Some(value),
            [a, b] => a.and(b),
        };
        let value = match node.kind {
            _ if id == counter.test.0 => Some(!counter.test.1),
            Kind::Load { predicate, .. }
            | Kind::Store { predicate, .. }
            | Kind::Await { predicate, .. }
            | Kind::Read { predicate, .. }
            | Kind::Write { predicate, .. }
            | Kind::Enter { guard: predicate }
                if value_of(predicate) != Some(false) =>
            {
                return false;
            }
            // Only operators can be copied behind the loop.
            Kind::Shared { .. } => return false,
            _ if node.width != 1 => None,
            Kind::Apply { operator, .. } => match operator {
                Operator::And => decided_by(false),
                Operator::Or => decided_by(true),
                Operator::Xor => operand(0).zip(operand(1)).map(|(a, b)| a != b),
                Operator::Select => operand(1).filter(|_| operand(1) == operand(2)),
                Operator::Add
                | Operator::Sub
                | Operator::Mul
                | division!()
                | Operator::Float(_)
                | shift!()
                | extremum!()
                | Operator::Compare(_)
                | wiring!() => None,
            },
            _ => None,
        };
        known.push(value);
        true
    })
}

/// Whether few ops lead to the values that are read after the loop.
fn copies_little(nest: &Nest, level: LoopId, last_uses: &[Id]) -> bool {
    let start = nest[level].enter.index();
    let mut needed = vec![false; nest[level].repeat.index() - start];
    let mut copied = 0;
    for id in nest.body(level).rev() {
        let is_needed = needed[id.index() - start] || last_uses[id.index()] > nest[level].repeat;
        if let Some((operator, _)) = nest.applied(id).filter(|_| is_needed) {
            copied += usize::from(!operator.is_wiring() && nest[id].width > 1);
            for position in
                nest[id].reads().filter_map(|operand| operand.index().checked_sub(start))
            {
                needed[position] = true;
            }
        }
    }
    copied <= MOST_COPIED
}

/// Gives the loop's values what they were when its test failed.
fn copy_last_test(new: &mut Rewriter, level: LoopId, counter: &Counter) {
    let nest = new.old;
    let entered = counter.holds_at(new, counter.first);
    let known_end = counter.constant_reach(nest).and_then(|reach| {
        Some(number(nest, counter.first)? + number(nest, counter.step)? * i128::from(reach.repeats))
    });
    let mut end_value = |phi: Id| match known_end {
        Some(end) if phi == counter.phi => new.number(nest[phi].width, end),
        _ => {
            let (next, first) = (new.get(nest[phi].next()), new.first_of(phi));
            new.select(entered, next, first)
        }
    };
    let ends: Vec<(Id, Id)> = nest[level].phis.iter().map(|&phi| (phi, end_value(phi))).collect();
    ends.into_iter().for_each(|(phi, end)| new.set(phi, end));
    for id in nest.body(level) {
        let value = match nest[id].kind {
            _ if id == counter.test.0 => new.flag(!counter.test.1),
            Kind::Phi { .. } if nest[id].level != level => new.first_of(id),
            Kind::Load { .. } | Kind::Await { .. } | Kind::Read { .. } => {
                new.number(nest[id].width, 0)
            }
            Kind::Apply { .. } => {
                new.copy(id);
                continue;
            }
            _ => continue,
        };
        new.set(id, value);
    }
}
