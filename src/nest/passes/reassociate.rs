//! Reassociation: regroups chains of one associative operator so that what is ready first is
//! combined first, and a recurrence passes through only the last of them.
//!
//! ```text
//! %s = phi 0, next %u  =>  %s = phi 0, next %u
//! %t = addi %s, %x         %t = addi %x, %k
//! %u = addi %t, %k         %u = addi %s, %t
//! ```
//!
//! Terms that are added under conditions, one after another, join the chain as `c ? x : 0`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::pass::Pass;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::Predicate;
use crate::base::operator::{bitwise, division, extremum, shift, wiring};
use crate::nest::analysis::induction::step;
use crate::nest::{Builder, Id, Kind, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "reassociate",
    help: "Regroup sums, products, minima and maxima so that a recurrence passes one op",
    rewrite: |nest, _| {
        let masked = mask_terms(nest);
        reassociate(masked.as_ref().unwrap_or(nest)).or(masked)
    },
};

/// The depth given to a recurrence: later than any chain of ops.
const RECURRENCE: u32 = 1 << 24;
/// The depth of a product or a load, where that of a sum is 1.
const SLOW: u32 = 3;

/// A value, and whether it is subtracted.
pub type Term = (Id, bool);

/// Depths only rank the terms of a chain, and are no delays.
fn own_depth(operator: Operator) -> u32 {
    match operator {
        wiring!() => 0,
        Mul => SLOW,
        Add | Sub | division!() | bitwise!() | shift!() | extremum!() => 1,
        Compare(_) | Select | Float(_) => 1,
    }
}

/// `condition ? sum + term : sum`, or with another operator for which a term of zero changes nothing.
struct Guarded {
    operator: Operator,
    sum: Id,
    term: Id,
    condition: Id,
    /// The value of the condition with which the term counts.
    when: bool,
}

impl Guarded {
    fn at(nest: &Nest, id: Id, uses: &[u32]) -> Option<Self> {
        let (Select, &[condition, set, clear]) = nest.applied(id)? else { return None };
        [(true, set, clear), (false, clear, set)].into_iter().find_map(|(when, changed, sum)| {
            let (operator @ (Add | Sub | Or | Xor), &[a, b]) = nest.applied(changed)? else {
                return None;
            };
            let term = (a == sum).then_some(b).or((b == sum && operator != Sub).then_some(a))?;
            let is_private = uses[changed.index()] == 1 && nest[id].width > 1;
            is_private.then_some(Self { operator, sum, term, condition, when })
        })
    }
}

fn mask_terms(nest: &Nest) -> Option<Nest> {
    let uses = nest.use_counts();
    // A condition that reads the sum would have to come ahead of the operator.
    let follows = |id: Id| {
        Guarded::at(nest, id, &uses).filter(|own| {
            uses[own.sum.index()] == 2
                && nest[own.sum].level == nest[id].level
                && Guarded::at(nest, own.sum, &uses).is_some_and(|it| it.operator == own.operator)
        })
    };
    Rewriter::run_if(nest.ids().any(|id| follows(id).is_some()), nest, |new, id| {
        let Some(Guarded { operator, sum, term, condition, when }) = follows(id) else {
            return new.copy(id);
        };
        let [sum, term, condition] = [sum, term, condition].map(|old| new.get(old));
        let zero = new.number(nest[id].width, 0);
        let (set, clear) = if when { (term, zero) } else { (zero, term) };
        let masked = new.select(condition, set, clear);
        let value = new.binary(operator, sum, masked);
        new.set(id, value);
    })
}

fn reassociate(nest: &Nest) -> Option<Nest> {
    let uses = nest.use_counts();
    let mut is_inner = vec![false; nest.nodes.len()];
    let link = |id: Id| Link::at(nest, id, &uses);
    for (id, outer) in nest.ids().filter_map(|id| Some((id, link(id)?))) {
        for operand in outer.operands {
            is_inner[operand.index()] = uses[operand.index()] == outer.reads()
                && link(operand).is_some_and(|inner| inner.family == outer.family)
                && nest[operand].level == nest[id].level;
        }
    }
    let mut depths = vec![0; nest.nodes.len()];
    Rewriter::run_if(is_inner.contains(&true), nest, |new, id| {
        let node = &nest[id];
        let depth =
            |other: Id| if nest[other].level == node.level { depths[other.index()] } else { 0 };
        let is_chain = |link: &Link| link.operands.iter().any(|operand| is_inner[operand.index()]);
        depths[id.index()] = match link(id).filter(is_chain) {
            Some(Link { family: operator, .. }) if !is_inner[id.index()] => {
                let terms = leaves(id, |inner| {
                    link(inner).filter(|_| inner == id || is_inner[inner.index()])
                })
                .into_iter();
                let terms = terms
                    .map(|(leaf, negative)| (depth(leaf), (new.get(leaf), negative)))
                    .collect();
                let (depth, value) = combine(new, operator, terms);
                new.set(id, value);
                depth
            }
            _ => {
                new.copy(id);
                let deepest = || node.reads().map(depth).max().unwrap_or(0);
                match node.kind {
                    Kind::Phi { .. } if step(nest, id).is_none() => RECURRENCE,
                    Kind::Phi { .. } => 1,
                    Kind::Apply { operator, .. } => deepest() + own_depth(operator),
                    Kind::Load { .. } => deepest() + SLOW,
                    _ => 0,
                }
            }
        };
    })
}

/// One op of a chain.
struct Link {
    /// The operator that the chain is made of.
    family: Operator,
    operands: [Id; 2],
    subtracts: bool,
}

impl Link {
    /// Predicates are left as they are.
    fn at(nest: &Nest, id: Id, uses: &[u32]) -> Option<Self> {
        let (operator, operands) = nest.applied(id).filter(|_| nest[id].width > 1)?;
        let (family, operands) = match operator {
            Add | Sub => (Add, [operands[0], operands[1]]),
            Mul | bitwise!() => (operator, [operands[0], operands[1]]),
            Select if uses[operands[0].index()] == 1 => {
                let (set, clear) = (operands[1], operands[2]);
                let (Compare(less @ (Predicate::Slt | Predicate::Ult)), compared) =
                    nest.applied(operands[0])?
                else {
                    return None;
                };
                let (least, most) = if less.is_signed() { (MinS, MaxS) } else { (MinU, MaxU) };
                let family = (compared == [set, clear]).then_some(least);
                (family.or((compared == [clear, set]).then_some(most))?, [set, clear])
            }
            division!() | Float(_) | shift!() | extremum!() | Compare(_) | Select | wiring!() => {
                return None;
            }
        };
        Some(Self { family, operands, subtracts: operator == Sub })
    }

    /// How often it reads each operand: a minimum compares it and selects it.
    fn reads(&self) -> u32 {
        if matches!(self.family, MinS | MaxS | MinU | MaxU) { 2 } else { 1 }
    }
}

fn leaves(root: Id, inner_link: impl Fn(Id) -> Option<Link>) -> Vec<Term> {
    let (mut pending, mut leaves) = (vec![(root, false)], Vec::new());
    while let Some((id, negative)) = pending.pop() {
        match inner_link(id) {
            Some(Link { operands: [a, b], subtracts, .. }) => {
                pending.extend([(b, negative != subtracts), (a, negative)]);
            }
            None => leaves.push((id, negative)),
        }
    }
    leaves
}

/// Combines terms, each with its depth, always the two shallowest next. Returns the last depth.
pub fn combine(new: &mut Builder, operator: Operator, terms: Vec<(u32, Term)>) -> (u32, Id) {
    let mut serial = 0..;
    let mut entry = |(depth, term): (u32, Term)| Reverse((depth, serial.next(), term));
    let mut heap: BinaryHeap<_> = terms.into_iter().map(&mut entry).collect();
    loop {
        let Reverse((depth, _, (a, a_negative))) = heap.pop().expect("there is a term");
        let Some(Reverse((depth, _, (b, b_negative)))) = heap.pop() else {
            let zero = new.number(new[a].width, 0);
            return (depth, if a_negative { new.sub(zero, a) } else { a });
        };
        let term = match (a_negative, b_negative) {
            (false, true) => (new.sub(a, b), false),
            (true, false) => (new.sub(b, a), false),
            _ => (new.binary(operator, a, b), a_negative),
        };
        heap.push(entry((depth + 1, term)));
    }
}
