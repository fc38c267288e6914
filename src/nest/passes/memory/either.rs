//! The predicate of two merged accesses, in which the arms of a branch join again:
//! `p & c | p & !c` is `p`.

use std::collections::BTreeSet;

use crate::base::operator::Operator;
use crate::nest::{Builder, Id};

/// A disjunction is taken apart into at most this many conjunctions.
const MOST_CASES: usize = 8;

/// A one-bit value, and the truth that it is taken to have.
type Literal = (Id, bool);

pub fn either(new: &mut Builder, one: Id, other: Id) -> Id {
    let (mut pending, mut cases) = (vec![one, other], Vec::new());
    while let Some(id) = pending.pop() {
        match new.pair(id, Operator::Or).filter(|_| pending.len() + cases.len() < MOST_CASES) {
            Some((a, b)) => pending.extend([a, b]),
            None => cases.push(BTreeSet::from_iter(new.conjuncts(id))),
        }
    }
    let count = cases.len();
    while let Some((kept, dropped, atom)) = opposites(&cases) {
        cases[kept].retain(|literal| literal.0 != atom);
        cases.swap_remove(dropped);
    }
    if cases.len() == count {
        return new.or(one, other);
    }
    let [always, never] = [true, false].map(|value| new.flag(value));
    cases.iter().fold(never, |any, case| {
        let all = case.iter().fold(always, |all, &(atom, holds)| {
            let literal = if holds { atom } else { new.not(atom) };
            new.and(all, literal)
        });
        new.or(any, all)
    })
}

/// Two conjunctions that differ only in the truth of one value, and that value.
fn opposites(cases: &[BTreeSet<Literal>]) -> Option<(usize, usize, Id)> {
    let mut pairs =
        (0..cases.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs.find_map(|(first, second)| {
        let only = |a: usize, b: usize| Vec::from_iter(cases[a].difference(&cases[b]).copied());
        match (&only(first, second)[..], &only(second, first)[..]) {
            (&[a], &[b]) if a.0 == b.0 => Some((first, second, a.0)),
            _ => None,
        }
    })
}
