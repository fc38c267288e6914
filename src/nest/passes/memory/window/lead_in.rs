//! Leading iterations: a counted loop starts early, and does nothing but fill its windows until its
//! counters have reached their first values.

use crate::base::operator::{Operator, Predicate};
use crate::nest::analysis::aliasing::Aliasing;
use crate::nest::analysis::induction::{Counter, number, step};
use crate::nest::analysis::interval::Interval;
use crate::nest::{Id, Kind, LoopId, Nest, Rewriter};

/// The LUTs that keep the leading iterations from having an effect.
const PREDICATE_LUTS: u32 = 4;

pub struct LeadIn {
    pub iterations: u64,
    counter: Counter,
    /// The loop's test, in a form that holds for the counter's earlier values too.
    relation: Predicate,
    /// Where the bound might end the loop during the leading iterations: the nearest bound that does
    /// not, as a distance from the counter's first value. With it the loop has one real iteration.
    least_bound: Option<i128>,
    pub luts: u32,
}

impl LeadIn {
    /// Nothing unless the loop is counted, and its counter has room for `iterations` more.
    pub fn of(aliasing: &Aliasing, level: LoopId, iterations: u64) -> Option<Self> {
        let (nest, ranges) = (aliasing.nest, &aliasing.ranges);
        let counter = Counter::of(nest, level).filter(|counter| counter.sole)?;
        let (reach, by) = (ranges.reach(level)?, number(nest, counter.step)?);
        let offset = counter.offset.map_or(Some(0), |offset| number(nest, offset))?;
        let is_inclusive = matches!(counter.relation.unsigned(), Predicate::Ule | Predicate::Uge);
        let rising = if is_inclusive { Predicate::Sle } else { Predicate::Slt };

        let signed = counter.relation.is_signed() || counter.relation == Predicate::Ne;
        let (first, bound) =
            (ranges.read(counter.first, signed)?, ranges.read(counter.bound, signed)?);
        let start = first.plus(Interval::point(offset));
        let earliest = start.plus(Interval::point(-by * i128::from(iterations)));
        let all = Interval::all(nest[counter.phi].width, true)?;
        let tested = reach.values.plus(Interval::point(offset)).hull(start);
        let stays_signed =
            all.hull(earliest).hull(tested).hull(bound) == all && (signed || start.low >= 0);
        let starts_short = match by > 0 {
            _ if counter.relation == Predicate::Ne => true,
            true => start.high - by < bound.low,
            false => start.low - by > bound.high,
        };
        let is_tested_ahead =
            [0, by].contains(&offset) && is_entered_only_if_true(nest, level, &counter);
        let least_bound = offset - if is_inclusive { by } else { 0 };
        if !stays_signed || nest.body(level).any(|id| matches!(nest[id].kind, Kind::Await { .. })) {
            return None;
        }
        // Each other phi holds still through a select, and an unknown bound is compared in full.
        let held = nest[level].phis.iter().filter(|&&phi| constant_step(nest, phi).is_none());
        let compared = if reach.exact { 0 } else { ranges.bits(counter.bound, true) };
        let luts = PREDICATE_LUTS + compared + held.map(|&phi| ranges.fit(&[phi]).0).sum::<u32>();
        Some(Self {
            iterations,
            counter,
            relation: if by > 0 { rising } else { rising.swapped() },
            least_bound: (!starts_short && !is_tested_ahead).then_some(least_bound),
            luts,
        })
    }

    /// One flag for each leading iteration and for the first real one, which is set from then on.
    pub fn flags(&self, new: &mut Rewriter) -> Vec<Id> {
        let (mut flags, clear) = (vec![new.flag(true)], new.flag(false));
        for earlier in 0..self.iterations as usize {
            let flag = new.phi_from(clear);
            new.set_next(flag, flags[earlier]);
            new.name(flag, Some(&"filled".into()));
            flags.push(flag);
        }
        flags
    }

    /// Copies a phi of the loop. A counter starts earlier.
    pub fn start_phi(&self, new: &mut Rewriter, phi: Id) {
        let first = new.old[phi].first().map(|first| new.get(first));
        let back = constant_step(new.old, phi).map_or(0, |by| -by * i128::from(self.iterations));
        let (first, level, width) =
            (first.map(|first| new.offset(first, back)), new.level(), new.old[phi].width);
        let copy = new.phi(level, first, width);
        new.set(phi, copy);
    }

    /// Ends the loop. Until it has `begun`, only its counters change.
    /// `again` is its new condition, if the caller has one.
    pub fn close(&self, new: &mut Rewriter, level: LoopId, begun: Id, again: Option<Id>) {
        for &phi in &new.old[level].phis {
            let (copy, next) = (new.get(phi), new.get(new.old[phi].next()));
            let next = if constant_step(new.old, phi).is_some() {
                next
            } else {
                new.select(begun, next, copy)
            };
            new.set_next(copy, next);
        }
        let again = again.unwrap_or_else(|| self.test(new));
        new.repeat(again, None);
    }

    fn test(&self, new: &mut Rewriter) -> Id {
        let Counter { phi, first, offset, bound, .. } = self.counter;
        let [mut tested, first, mut bound] = [phi, first, bound].map(|old| new.get(old));
        if let Some(offset) = offset.map(|old| new.get(old)) {
            tested = new.add(tested, offset);
        }
        if let Some(distance) = self.least_bound {
            let least = new.offset(first, distance);
            let is_beyond = new.compare(self.relation, least, bound);
            bound = new.select(is_beyond, bound, least);
        }
        new.compare(self.relation, tested, bound)
    }
}

fn constant_step(nest: &Nest, phi: Id) -> Option<i128> {
    number(nest, step(nest, phi)?)
}

/// Whether the loop's guard holds the counter's first value against its bound.
fn is_entered_only_if_true(nest: &Nest, level: LoopId, counter: &Counter) -> bool {
    nest.conjuncts(nest.guard(level)).into_iter().any(|(test, holds)| {
        let Some((Operator::Compare(relation), &[a, b])) = nest.applied(test) else { return false };
        let relation = if holds { relation } else { relation.negated() };
        [(relation, a, b), (relation.swapped(), b, a)].contains(&(
            counter.relation,
            counter.first,
            counter.bound,
        ))
    })
}
