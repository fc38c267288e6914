//! Regroups chains of one associative operator so that what is ready first is combined first, and
//! a recurrence passes through only the last of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::operator::Operator::{self, *};
use crate::schedule::facts::induction::step;
use crate::schedule::nest::{Builder, Id, Kind, Nest, Rewriter};

/// The depth given to a recurrence: later than any chain of ops.
const RECURRENCE: u32 = 1 << 24;

/// A value, and whether it is subtracted.
pub type Term = (Id, bool);

pub fn balance(nest: &Nest) -> Option<Nest> {
    let uses = nest.use_counts();
    let mut is_inner = vec![false; nest.nodes.len()];
    for id in nest.ids().filter(|&id| family(nest, id).is_some()) {
        for &operand in &nest[id].operands {
            is_inner[operand.index()] = uses[operand.index()] == 1
                && family(nest, operand) == family(nest, id)
                && nest[operand].level == nest[id].level;
        }
    }
    let mut depths = vec![0; nest.nodes.len()];
    Rewriter::run_if(is_inner.contains(&true), nest, |new, id| {
        let node = &nest[id];
        let depth =
            |other: Id| if nest[other].level == node.level { depths[other.index()] } else { 0 };
        let is_chain = || node.operands.iter().any(|operand| is_inner[operand.index()]);
        depths[id.index()] = match family(nest, id) {
            Some(_) if is_inner[id.index()] => return,
            Some(operator) if is_chain() => {
                let terms = leaves(nest, id, &is_inner).into_iter();
                let terms = terms
                    .map(|(leaf, negative)| (depth(leaf), (new.get(leaf), negative)))
                    .collect();
                let (depth, value) = combine(new, operator, terms);
                new.set(id, value);
                depth
            }
            _ => {
                new.copy(id);
                let deepest =
                    || node.operands.iter().map(|&operand| depth(operand)).max().unwrap_or(0);
                match node.kind {
                    Kind::Phi if step(nest, id).is_none() => RECURRENCE,
                    Kind::Phi => 1,
                    Kind::Apply(operator) if operator.is_wiring() => deepest(),
                    Kind::Apply(Mul) | Kind::Load(_) => deepest() + 3,
                    Kind::Apply(_) => deepest() + 1,
                    _ => 0,
                }
            }
        };
    })
}

/// The operator that a chain through `id` would be made of. Predicates are left as they are.
fn family(nest: &Nest, id: Id) -> Option<Operator> {
    match nest.applied(id).filter(|_| nest[id].width > 1)?.0 {
        Add | Sub => Some(Add),
        operator @ (Mul | And | Or | Xor) => Some(operator),
        _ => None,
    }
}

fn leaves(nest: &Nest, root: Id, is_inner: &[bool]) -> Vec<Term> {
    let (mut pending, mut leaves) = (vec![(root, false)], Vec::new());
    while let Some((id, negative)) = pending.pop() {
        match nest.applied(id) {
            Some((operator, &[a, b])) if id == root || is_inner[id.index()] => {
                pending.extend([(b, negative != (operator == Sub)), (a, negative)]);
            }
            _ => leaves.push((id, negative)),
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
