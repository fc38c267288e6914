//! Alias analysis: addresses as affine sums, and whether two of them can be equal.
//!
//! Two addresses in range are equal exactly when their low bits are, so all sums here are modulo
//! 2^(address width), where truncation and overflow change nothing.

use std::collections::BTreeMap;

use super::induction::{number, step};
use super::interval::Interval;
use super::ranges::Ranges;
use crate::base::operator::Operator;
use crate::base::operator::{bitwise, division, extremum, shift};
use crate::base::types::Part;
use crate::nest::{Id, LoopId, Nest};

/// How many nodes of one address are looked into.
const FUEL: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    /// How often the loop has repeated.
    Iteration(LoopId),
    /// A value read as unsigned.
    Opaque(Id),
}

#[derive(Clone, Debug)]
pub struct Address {
    constant: i128,
    factors: BTreeMap<Term, i128>,
    modulus: i128,
    part: Option<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    Never,
    Maybe,
    Always,
}

/// The dependence distance at which two accesses are compared.
#[derive(Clone, Copy, Debug)]
pub struct Apart {
    /// Both happen before this loop is left and entered again.
    pub level: LoopId,
    /// Iterations of `level` from the older to the younger.
    pub iterations: u64,
    /// The older is among the last `count` of an inner loop's `trips`, and the younger among the
    /// first `count`: (loop, trips, count).
    pub across: Option<(LoopId, u64, u64)>,
}

impl Apart {
    pub fn new(level: LoopId, iterations: u64) -> Self {
        Self { level, iterations, across: None }
    }
}

impl Address {
    pub fn of(nest: &Nest, access: Id) -> Self {
        let bits = nest.memory(access).address_width();
        let part = nest.access(access).part;
        let mut address = Self { constant: 0, factors: BTreeMap::new(), modulus: 1 << bits, part };
        // Each entry is a value, its factor, and how many of its low bits reach the address.
        let mut pending = vec![(nest[access].address(), 1, bits)];
        let mut fuel = FUEL;
        while let Some((id, factor, bits)) = pending.pop() {
            let factor = address.reduced(factor);
            if let Some(value) = nest.constant(id) {
                address.constant =
                    address.reduced(address.constant + factor * value.low_word() as i64 as i128);
                continue;
            }
            fuel = fuel.saturating_sub(1);
            let is_whole = nest[id].width >= bits && fuel > 0;
            let counts = step(nest, id).and_then(|step| number(nest, step));
            let Some((operator, operands)) = nest.applied(id).filter(|_| is_whole) else {
                match counts.zip(nest[id].first()) {
                    Some((by, first)) if is_whole && nest.contains(nest[id].level, access) => {
                        address.add(Term::Iteration(nest[id].level), factor * address.reduced(by));
                        pending.push((first, factor, bits));
                    }
                    _ => address.add(Term::Opaque(id), factor),
                }
                continue;
            };
            let (a, b) = (operands[0], operands[operands.len() - 1]);
            match operator {
                Operator::Add => pending.extend([(a, factor, bits), (b, factor, bits)]),
                Operator::Sub => pending.extend([(a, factor, bits), (b, -factor, bits)]),
                Operator::Mul => match number(nest, b) {
                    Some(by) => pending.push((a, factor * address.reduced(by), bits)),
                    None => address.add(Term::Opaque(id), factor),
                },
                Operator::Extract { low: 0 } | Operator::ZeroExtend => {
                    pending.push((a, factor, bits))
                }
                Operator::SignExtend if nest[a].width >= bits => pending.push((a, factor, bits)),
                Operator::Concat => {
                    let mut low = 0;
                    for &part in operands.iter().rev() {
                        if low < bits {
                            pending.push((part, factor << low, bits - low));
                        }
                        low += nest[part].width;
                    }
                }
                division!()
                | Operator::Float(_)
                | bitwise!()
                | shift!()
                | extremum!()
                | Operator::Compare(_)
                | Operator::Select
                | Operator::SignExtend
                | Operator::Extract { .. } => address.add(Term::Opaque(id), factor),
            }
        }
        address
    }

    /// The equal number that is nearest to zero.
    fn reduced(&self, value: i128) -> i128 {
        (value + self.modulus / 2 - 1).rem_euclid(self.modulus) - (self.modulus / 2 - 1)
    }

    fn add(&mut self, term: Term, factor: i128) {
        let sum = self.reduced(self.factor(term) + factor);
        self.factors.insert(term, sum);
    }

    fn factor(&self, term: Term) -> i128 {
        self.factors.get(&term).copied().unwrap_or(0)
    }

    /// Whether counters are all that changes the address within `level`.
    pub fn only_counts(&self, nest: &Nest, level: LoopId) -> bool {
        let varies =
            |term: &Term| matches!(*term, Term::Opaque(id) if !nest.is_invariant(id, level));
        level != LoopId::CALLS && !self.factors.keys().any(varies)
    }

    /// Whether this address, of the older access, equals that of the younger.
    pub fn overlap(&self, younger: &Self, apart: Apart, nest: &Nest, ranges: &Ranges) -> Overlap {
        if self.part.zip(younger.part).is_some_and(|(a, b)| a.end <= b.first || b.end <= a.first) {
            return Overlap::Never;
        }
        let own = Term::Iteration(apart.level);
        let is_shared = |term: Term| match term {
            Term::Iteration(counted) => counted <= apart.level,
            Term::Opaque(id) if apart.iterations == 0 => {
                nest[id].level == apart.level || nest.is_invariant(id, apart.level)
            }
            Term::Opaque(id) => nest.is_invariant(id, apart.level),
        };
        let values = |term: Term, is_older: bool| match (term, apart.across) {
            (Term::Iteration(counted), Some((inner, trips, count))) if counted == inner => {
                let low = if is_older { trips - count } else { 0 };
                Some(Interval::new(low.into(), (low + count - 1).into()))
            }
            (Term::Iteration(counted), _) => {
                Some(Interval::new(0, ranges.reach(counted)?.repeats.into()))
            }
            (Term::Opaque(id), _) => ranges.read(id, false),
        };

        let constant =
            younger.constant - self.constant + younger.factor(own) * apart.iterations as i128;
        let mut difference = Some(Interval::point(constant));
        // Every free term is a multiple of this power of two.
        let mut granule = self.modulus;
        let older_only = self.factors.keys().filter(|term| !younger.factors.contains_key(term));
        for &term in younger.factors.keys().chain(older_only) {
            let (old, young) = (self.factor(term), younger.factor(term));
            let free = if is_shared(term) { [self.reduced(young - old), 0] } else { [young, -old] };
            for (factor, is_older) in [(free[0], false), (free[1], true)] {
                if factor != 0 {
                    granule = granule.min(1 << factor.trailing_zeros());
                    let part =
                        values(term, is_older).and_then(|v| v.times(Interval::point(factor)));
                    difference = difference.zip(part).map(|(sum, part)| sum.plus(part));
                }
            }
        }
        let skips_zero = |d: Interval| d.high.div_euclid(self.modulus) * self.modulus < d.low;
        if constant % granule != 0 || difference.is_some_and(skips_zero) {
            Overlap::Never
        } else if granule == self.modulus {
            Overlap::Always
        } else {
            Overlap::Maybe
        }
    }
}
