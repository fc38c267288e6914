//! Strength reduction: turns a counter times an invariant into a running sum.
//!
//! ```text
//! %i = phi 0, next %j  =>  %at = phi 0, next %further
//! %j = addi %i, 1          %further = addi %at, %n
//! %at = muli %i, %n
//! ```

use super::counted::new_counter;
use super::multiply::signed_digits;
use super::pass::Pass;
use crate::base::operator::Operator;
use crate::nest::analysis::induction::step;
use crate::nest::{Id, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "reduce-strength",
    help: "Turn a counter times an invariant into a running sum",
    rewrite: |nest, _| reduce(nest),
};

fn reduce(nest: &Nest) -> Option<Nest> {
    let has_any = nest.ids().any(|id| counted_product(nest, id).is_some());
    Rewriter::run_if(has_any, nest, |new, id| match counted_product(nest, id) {
        Some((first, step, factor)) => {
            let (factor, width) = (new.get(factor), nest[id].width);
            let [first, step] = [first, step].map(|constant| {
                let constant = new.get(constant);
                let constant = new.resize(constant, width, false);
                new.binary(Operator::Mul, factor, constant)
            });
            let sum = new_counter(new, first, step);
            new.set(id, sum);
        }
        None => new.copy(id),
    })
}

/// The counter's first value and step, both constants, and the other factor.
fn counted_product(nest: &Nest, id: Id) -> Option<(Id, Id, Id)> {
    let (a, b) = nest.pair(id, Operator::Mul)?;
    [(a, b), (b, a)].into_iter().find_map(|(counter, factor)| {
        let phi = match nest.applied(counter) {
            Some((Operator::Extract { low: 0 }, &[whole])) => whole,
            _ => counter,
        };
        let (step, first, level) = (step(nest, phi)?, nest[phi].first()?, nest[phi].level);
        let is_one_adder =
            nest.constant(factor).is_some_and(|value| signed_digits(value).len() <= 2);
        let constants = nest.constant(first).and(nest.constant(step)).is_some();
        (constants && nest[id].level == level && nest.is_invariant(factor, level) && !is_one_adder)
            .then_some((first, step, factor))
    })
}
