//! Alias analysis: addresses as affine sums, and whether two of them can be equal.
//!
//! Two addresses in range are equal exactly when their low bits are, so all sums here are modulo
//! 2^(address width), where truncation and overflow change nothing.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::induction::{number, step};
use super::interval::Interval;
use super::ranges::Ranges;
use crate::base::bits::Bits;
use crate::base::operator::{Operator, bitwise, division, extremum, shift};
use crate::base::types::Part;
use crate::nest::{Id, LoopId, Nest};

/// How many nodes of one address are looked into.
const FUEL: u32 = 64;
/// An address that selects among more than this many is one opaque value.
const MOST_ARMS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    /// How often the loop has repeated.
    Iteration(LoopId),
    /// A value read as unsigned.
    Opaque(Id),
}

/// The factor of each term, which is never zero. Iterations come first, from the outside in.
pub type Terms = BTreeMap<Term, i128>;

#[derive(Clone, Debug)]
pub struct Address {
    pub constant: i128,
    pub factors: Terms,
    pub modulus: i128,
    part: Option<Part>,
    /// Of an address that is a select, the addresses that it selects among.
    arms: Vec<Address>,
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

impl Term {
    fn values(self, ranges: &Ranges) -> Option<Interval> {
        match self {
            Self::Iteration(level) => Some(Interval::new(0, ranges.reach(level)?.repeats.into())),
            Self::Opaque(id) => ranges.read(id, false),
        }
    }
}

/// What a tree of selects chooses among. Nothing for any other value, and for a large tree.
fn arms(nest: &Nest, value: Id) -> Vec<Id> {
    let (mut pending, mut found) = (vec![value], Vec::new());
    while let Some(id) = pending.pop() {
        match nest.applied(id) {
            Some((Operator::Select, &[_, set, clear])) => pending.extend([set, clear]),
            _ if id == value => {}
            _ => found.push(id),
        }
        if pending.len() + found.len() > MOST_ARMS {
            return Vec::new();
        }
    }
    found
}

/// Whether `constant` sets only low bits that `value` has clear, as in `2 * i | 1`.
fn fills_zeros(nest: &Nest, value: Id, constant: Id) -> bool {
    let Some((Operator::Concat, &[.., low])) = nest.applied(value) else { return false };
    let fits = |bits: &Bits| bits.significant_bits() <= nest[low].width;
    nest.is_zero(low) && nest.constant(constant).is_some_and(fits)
}

impl Address {
    pub fn of(nest: &Nest, access: Id) -> Self {
        let (value, bits) = (nest[access].address(), nest.memory(access).address_width());
        let arms = arms(nest, value).into_iter().map(|arm| Self::sum(nest, access, arm, bits));
        Self { arms: arms.collect(), ..Self::sum(nest, access, value, bits) }
    }

    /// With one bit more, so that the difference of two addresses in range is their true distance:
    /// `a[(i + 1) % size]` is then no neighbour of `a[i]`.
    pub fn unwrapped(nest: &Nest, access: Id) -> Self {
        Self::sum(nest, access, nest[access].address(), nest.memory(access).address_width() + 1)
    }

    fn sum(nest: &Nest, access: Id, value: Id, bits: u32) -> Self {
        let (part, modulus) = (nest.access(access).part, 1 << bits);
        let mut address =
            Self { constant: 0, factors: Terms::new(), modulus, part, arms: Vec::new() };
        // Each entry is a value, its factor, and how many of its low bits reach the address.
        let mut pending = vec![(value, 1, bits)];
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
                Operator::Or if fills_zeros(nest, a, b) => {
                    pending.extend([(a, factor, bits), (b, factor, bits)])
                }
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

    /// The number nearest to zero that is congruent to `value`.
    fn reduced(&self, value: i128) -> i128 {
        (value + self.modulus / 2 - 1).rem_euclid(self.modulus) - (self.modulus / 2 - 1)
    }

    pub fn add(&mut self, term: Term, factor: i128) {
        match self.reduced(self.factor(term) + factor) {
            0 => self.factors.remove(&term),
            sum => self.factors.insert(term, sum),
        };
    }

    fn factor(&self, term: Term) -> i128 {
        self.factors.get(&term).copied().unwrap_or(0)
    }

    /// What each iteration of `level` adds.
    pub fn stride(&self, level: LoopId) -> i128 {
        self.factor(Term::Iteration(level))
    }

    /// How far this address lies above one with the same terms.
    pub fn above(&self, other: &Self) -> i128 {
        self.reduced(self.constant - other.constant)
    }

    /// Whether the sum, taken without a modulus, is the address itself whenever that is below `size`.
    pub fn is_exact(&self, size: u64, ranges: &Ranges) -> bool {
        let bounds =
            self.bounds_of(ranges, |_| true).map(|b| b.plus(Interval::point(self.constant)));
        bounds.is_some_and(|b| b.low >= i128::from(size) - self.modulus && b.high < self.modulus)
    }

    /// The range of the sum of those terms whose factors `counts` accepts, without a modulus.
    pub fn bounds_of(&self, ranges: &Ranges, counts: impl Fn(i128) -> bool) -> Option<Interval> {
        let mut terms = self.factors.iter().filter(|(_, factor)| counts(**factor));
        terms.try_fold(Interval::point(0), |sum, (term, &factor)| {
            Some(sum.plus(term.values(ranges)?.times(Interval::point(factor))?))
        })
    }

    /// Whether counters are all that changes the address within `level`.
    pub fn only_counts(&self, nest: &Nest, level: LoopId) -> bool {
        let varies =
            |term: &Term| matches!(*term, Term::Opaque(id) if !nest.is_invariant(id, level));
        level != LoopId::CALLS && !self.factors.keys().any(varies)
    }

    /// Whether this address, of the older access, equals that of the younger.
    pub fn overlap(&self, younger: &Self, apart: Apart, nest: &Nest, ranges: &Ranges) -> Overlap {
        let whole = self.overlap_of_sums(younger, apart, nest, ranges);
        let all_miss = || {
            self.alternatives().iter().all(|old| {
                let misses = |young| old.overlap_of_sums(young, apart, nest, ranges);
                younger.alternatives().iter().all(|young| misses(young) == Overlap::Never)
            })
        };
        let selects = !self.arms.is_empty() || !younger.arms.is_empty();
        if whole == Overlap::Maybe && selects && all_miss() { Overlap::Never } else { whole }
    }

    fn alternatives(&self) -> &[Self] {
        if self.arms.is_empty() { std::slice::from_ref(self) } else { &self.arms }
    }

    fn overlap_of_sums(
        &self,
        younger: &Self,
        apart: Apart,
        nest: &Nest,
        ranges: &Ranges,
    ) -> Overlap {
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
            _ => term.values(ranges),
        };

        let constant =
            younger.constant - self.constant + younger.factor(own) * apart.iterations as i128;
        let mut difference = Some(Interval::point(constant));
        // Every free term is a multiple of this power of two.
        let mut granule = self.modulus;
        let mut parts = SmallVec::<[(i128, Interval); 6]>::new();
        let older_only = self.factors.keys().filter(|term| !younger.factors.contains_key(term));
        for &term in younger.factors.keys().chain(older_only) {
            let (old, young) = (self.factor(term), younger.factor(term));
            let free = if is_shared(term) { [self.reduced(young - old), 0] } else { [young, -old] };
            for (factor, is_older) in [(free[0], false), (free[1], true)] {
                if factor != 0 {
                    granule = granule.min(1 << factor.trailing_zeros());
                    let part =
                        values(term, is_older).and_then(|v| v.times(Interval::point(factor)));
                    parts.extend(part.map(|part| (factor.abs(), part)));
                    difference = difference.zip(part).map(|(sum, part)| sum.plus(part));
                }
            }
        }
        let skips_zero = |d: Interval| d.high.div_euclid(self.modulus) * self.modulus < d.low;
        // Whole rows cannot make up for a difference within a row, as `24 * i` cannot for 1 to 23.
        let is_within_row = |&(row, _): &(i128, Interval)| {
            let others = parts.iter().filter(|(factor, _)| factor % row != 0);
            let rest = others.fold(Interval::point(constant), |sum, &(_, part)| sum.plus(part));
            rest.high.div_euclid(row) * row < rest.low
        };
        let never_wraps = |d: Interval| -self.modulus < d.low && d.high < self.modulus;
        if constant % granule != 0
            || difference.is_some_and(skips_zero)
            || difference.is_some_and(never_wraps) && parts.iter().any(is_within_row)
        {
            Overlap::Never
        } else if granule == self.modulus {
            Overlap::Always
        } else {
            Overlap::Maybe
        }
    }
}
