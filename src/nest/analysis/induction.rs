//! Induction variables, and the trip counts of the loops that they end.

use num_traits::ToPrimitive;

use super::interval::Interval;
use crate::base::operator::{Operator, Predicate};
use crate::nest::{Id, LoopId, Nest};

/// A constant as a signed number, if it is of a width that loops count in.
pub fn number(nest: &Nest, id: Id) -> Option<i128> {
    nest.constant(id).filter(|value| value.width() <= 64)?.to_signed().to_i128()
}

/// The invariant that each iteration adds to `phi`.
pub fn step(nest: &Nest, phi: Id) -> Option<Id> {
    let node = &nest[phi];
    if node.first().is_none() || node.level == LoopId::CALLS {
        return None;
    }
    let (a, b) = nest.pair(node.next(), Operator::Add)?;
    let added = [(a, b), (b, a)].into_iter().find(|&(own, _)| own == phi)?.1;
    nest.is_invariant(added, node.level).then_some(added)
}

/// A loop repeats only while `phi + offset` stands in `relation` to `bound`.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub phi: Id,
    pub first: Id,
    pub step: Id,
    pub offset: Option<Id>,
    pub relation: Predicate,
    pub bound: Id,
    /// The node that compares, and its value while the relation holds.
    pub test: (Id, bool),
    /// Whether nothing else ends the loop.
    pub sole: bool,
}

/// Bounds on a counter and on its loop's trip count.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// The most times that the test holds before it fails.
    pub repeats: u64,
    /// Whether it holds exactly that often.
    pub exact: bool,
    /// The values of the phi.
    pub values: Interval,
}

impl Counter {
    pub fn of(nest: &Nest, level: LoopId) -> Option<Self> {
        let conjuncts = nest.conjuncts(nest.condition(level));
        let sole = conjuncts.len() == 1 && nest.stop(level).is_none();
        conjuncts.into_iter().find_map(|test| {
            let (Operator::Compare(relation), &[a, b]) = nest.applied(test.0)? else { return None };
            let relation = if test.1 { relation } else { relation.negated() };
            let sides = [(relation, a, b), (relation.swapped(), b, a)];
            sides.into_iter().find_map(|(relation, tested, bound)| {
                let (phi, offset) = counted(nest, level, tested)?;
                let (first, step) = (nest[phi].first()?, step(nest, phi)?);
                (nest.is_invariant(bound, level) && nest[phi].width <= 64).then_some(Self {
                    phi,
                    first,
                    step,
                    offset,
                    relation,
                    bound,
                    test,
                    sole,
                })
            })
        })
    }

    /// `reach`, where the first value and the bound are constants.
    pub fn constant_reach(&self, nest: &Nest) -> Option<Reach> {
        let range = |id| number(nest, id).map(Interval::point);
        self.reach(nest, range).filter(|reach| reach.exact)
    }

    /// `range` gives what is known of an invariant. Nothing if the counter may wrap.
    pub fn reach(&self, nest: &Nest, range: impl Fn(Id) -> Option<Interval>) -> Option<Reach> {
        // `!=` has no sign, so either reading will do in which the counter does not wrap.
        let signed =
            || self.reach_as(true, nest, &range).filter(|_| self.relation == Predicate::Ne);
        self.reach_as(self.relation.is_signed(), nest, &range).or_else(signed)
    }

    fn reach_as(
        &self,
        signed: bool,
        nest: &Nest,
        range: &impl Fn(Id) -> Option<Interval>,
    ) -> Option<Reach> {
        let width = nest[self.phi].width;
        let all = Interval::all(width, signed)?;
        let read = |range: Option<Interval>| range.map_or(Some(all), |r| r.read(width, signed));
        let step = number(nest, self.step).filter(|&step| step != 0)?;
        let offset = Interval::point(self.offset.map_or(Some(0), |offset| number(nest, offset))?);
        let start = read(range(self.first).map(|first| first.plus(offset)))?;
        let bound = read(range(self.bound))?;

        // Mirrored, a counter that falls is one that rises.
        let mirror = |interval: Interval| if step < 0 { interval.negated() } else { interval };
        let relation = if step < 0 { self.relation.swapped() } else { self.relation }.unsigned();
        let (start, bound, all, stride) = (mirror(start), mirror(bound), mirror(all), step.abs());
        let exact = start.spread() == 0 && bound.spread() == 0;
        let lands_on_bound = stride == 1 || exact && (bound.low - start.low) % stride == 0;
        let end = match relation {
            Predicate::Ult => bound.high,
            Predicate::Ule => bound.high + 1,
            Predicate::Ne if lands_on_bound && start.high <= bound.low => bound.high,
            _ => return None,
        };
        let repeats = ((end - start.low).max(0) + stride - 1) / stride;
        let top =
            if exact { start.low + repeats * stride } else { start.high.max(end - 1 + stride) };
        let values = mirror(Interval::new(start.low, top)).plus(offset.negated());
        (top <= all.high).then_some(Reach { repeats: repeats.to_u64()?, exact, values })
    }
}

/// How many iterations a loop has, where that is a constant.
pub fn constant_trips(nest: &Nest, level: LoopId) -> Option<u64> {
    let counter = Counter::of(nest, level).filter(|counter| counter.sole)?;
    counter.constant_reach(nest)?.repeats.checked_add(1)
}

/// `value` as a phi of `level` plus an invariant.
fn counted(nest: &Nest, level: LoopId, value: Id) -> Option<(Id, Option<Id>)> {
    let is_own = |id: Id| nest[id].is_phi() && nest[id].level == level;
    if is_own(value) {
        return Some((value, None));
    }
    let (a, b) = nest.pair(value, Operator::Add)?;
    let fits = |&(phi, offset): &(Id, Id)| is_own(phi) && nest.is_invariant(offset, level);
    [(a, b), (b, a)].into_iter().find(fits).map(|(phi, offset)| (phi, Some(offset)))
}
