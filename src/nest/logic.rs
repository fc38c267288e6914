//! Bounded proofs that one predicate implies or excludes another.
//!
//! A literal is a one-bit value and the truth that it is taken to have.

use super::{Id, Nest};
use crate::base::operator::{Operator, Predicate};

/// How many nodes one question may visit. Past it the answer is "not known".
pub(super) const FUEL: u32 = 48;

impl Nest {
    /// `value` without a bitwise not around it, and whether there was none.
    pub fn literal(&self, value: Id) -> (Id, bool) {
        match self.pair(value, Operator::Xor) {
            Some((inner, mask)) if self.is_ones(mask) => (inner, false),
            _ => (value, true),
        }
    }

    /// Literals that all hold exactly when `predicate` does.
    pub fn conjuncts(&self, predicate: Id) -> Vec<(Id, bool)> {
        let (mut pending, mut found) = (vec![self.literal(predicate)], Vec::new());
        let mut fuel = FUEL;
        while let Some(literal) = pending.pop() {
            match self.split(literal, true).filter(|_| fuel > 0) {
                Some(parts) => pending.extend(parts),
                None => found.push(literal),
            }
            fuel = fuel.saturating_sub(1);
        }
        found
    }

    pub fn implies(&self, premise: Id, conclusion: Id) -> bool {
        self.entails(self.literal(premise), self.literal(conclusion), &mut { FUEL })
    }

    pub fn excludes(&self, one: Id, other: Id) -> bool {
        let (atom, holds) = self.literal(other);
        let mut fuel = FUEL;
        self.entails(self.literal(one), (atom, !holds), &mut fuel)
            || fuel == 0 && self.have_opposite_conjuncts(one, other)
    }

    /// Tells two cases of a long switch apart, where the search for a proof runs out of fuel.
    fn have_opposite_conjuncts(&self, one: Id, other: Id) -> bool {
        let [ones, others] = [one, other].map(|predicate| self.conjuncts(predicate));
        ones.iter().any(|&a| others.iter().any(|&(atom, holds)| self.settles(a, (atom, !holds))))
    }

    /// Whether the two are the same, or `x == a` and `x != b` for two constants.
    fn settles(&self, premise: (Id, bool), conclusion: (Id, bool)) -> bool {
        let case = |atom: Id| {
            let (a, b) = self.pair(atom, Operator::Compare(Predicate::Eq))?;
            let (value, constant) = if self.constant(a).is_some() { (b, a) } else { (a, b) };
            Some((value, self.constant(constant)?))
        };
        premise == conclusion
            || premise.1
                && !conclusion.1
                && case(premise.0)
                    .zip(case(conclusion.0))
                    .is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1)
    }

    /// The two halves of a literal that is a conjunction, or else of one that is a disjunction.
    fn split(&self, (atom, holds): (Id, bool), conjunction: bool) -> Option<[(Id, bool); 2]> {
        let operator = if conjunction == holds { Operator::And } else { Operator::Or };
        let (a, b) = self.pair(atom, operator)?;
        Some([a, b].map(|part| self.literal(part)).map(|(atom, plain)| (atom, plain == holds)))
    }

    pub(super) fn entails(
        &self,
        premise: (Id, bool),
        conclusion: (Id, bool),
        fuel: &mut u32,
    ) -> bool {
        let value =
            |(atom, holds): (Id, bool)| self.constant(atom).map(|bit| bit.is_one() == holds);
        if self.settles(premise, conclusion)
            || value(premise) == Some(false)
            || value(conclusion) == Some(true)
        {
            return true;
        }
        if *fuel == 0 {
            return false;
        }
        *fuel -= 1;
        let from = |parts: [(Id, bool); 2], fuel: &mut u32| {
            parts.map(|p| self.entails(p, conclusion, fuel))
        };
        let to =
            |parts: [(Id, bool); 2], fuel: &mut u32| parts.map(|p| self.entails(premise, p, fuel));
        self.split(premise, true).is_some_and(|parts| from(parts, fuel).contains(&true))
            || self.split(conclusion, false).is_some_and(|parts| to(parts, fuel).contains(&true))
            || self.split(conclusion, true).is_some_and(|parts| to(parts, fuel) == [true; 2])
            || self.split(premise, false).is_some_and(|parts| from(parts, fuel) == [true; 2])
    }
}
