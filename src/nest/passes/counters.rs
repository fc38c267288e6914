//! Turns the high bits of a counter into a counter of their own, where its step leaves the low bits
//! alone. clang counts in bytes where a pointer walks, and the address is then such a quotient.
//!
//! ```text
//! %p = phi 0, next %q        =>  %i = phi 0, next %j
//! %q = addi %p, 4                %j = addi %i, 1
//! %i = extract %p from 2
//! ```

use super::counted::new_counter;
use super::pass::Pass;
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::nest::analysis::induction::step;
use crate::nest::{Id, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "divide-counters",
    help: "Turn the high bits of a counter with an even step into a counter of their own",
    rewrite: |nest, _| divide(nest),
};

fn divide(nest: &Nest) -> Option<Nest> {
    let has_any = nest.ids().any(|id| quotient(nest, id).is_some());
    Rewriter::run_if(has_any, nest, |new, id| {
        let Some(first_and_step) = quotient(nest, id) else { return new.copy(id) };
        let [first, step] = first_and_step.map(|own| new.bits(own));
        let counter = new_counter(new, first, step);
        new.set(id, counter);
    })
}

/// The first value and the step, if `id` is high bits of a constant counter plus a constant.
fn quotient(nest: &Nest, id: Id) -> Option<[Bits; 2]> {
    let (Operator::Extract { low: low @ 1.. }, &[whole]) = nest.applied(id)? else { return None };
    let (phi, added) = nest.pair(whole, Operator::Add).map_or((whole, None), |(a, b)| (a, Some(b)));
    let (step, first) = (nest.constant(step(nest, phi)?)?, nest.constant(nest[phi].first()?)?);
    let first = added.map_or(Some(first.clone()), |own| Some(first.add(nest.constant(own)?)))?;
    (step.trailing_zeros() >= low && nest[id].level == nest[phi].level)
        .then(|| [&first, step].map(|own| own.extract(low, nest[id].width)))
}
