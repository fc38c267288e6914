//! The interval that each value stays in, through loops.

use num_traits::ToPrimitive;

use super::induction::{Counter, Reach};
use super::interval::Interval;
use crate::base::operator::{Operator, Predicate};
use crate::schedule::nest::{Id, Kind, LoopId, Nest};

/// Sweeps in which a growing phi is rounded up to whole bits. In later ones it may be anything.
const PATIENT_SWEEPS: u32 = 3;
/// Past this many sweeps, nothing is assumed of any phi.
const MOST_SWEEPS: u32 = 12;

pub struct Ranges<'a> {
    nest: &'a Nest,
    /// Nothing where the value may be anything.
    intervals: Vec<Option<Interval>>,
    counters: Vec<Option<Counter>>,
}

impl<'a> Ranges<'a> {
    pub fn of(nest: &'a Nest) -> Self {
        let counters = nest.loop_ids().map(|level| Counter::of(nest, level)).collect();
        let mut ranges = Self { nest, intervals: vec![None; nest.nodes.len()], counters };
        for sweep in 0..=MOST_SWEEPS {
            let mut changed = false;
            for id in nest.ids() {
                let interval = match nest[id].kind {
                    Kind::Phi => ranges.of_phi(id, sweep),
                    _ => ranges.of_node(id),
                };
                let interval = interval.and_then(|interval| interval.normalized(nest[id].width));
                changed |= nest[id].kind == Kind::Phi && (sweep == 0 || interval != ranges.get(id));
                ranges.intervals[id.index()] = interval;
            }
            if !changed {
                break;
            }
        }
        ranges
    }

    pub fn get(&self, id: Id) -> Option<Interval> {
        self.intervals[id.index()]
    }

    /// The value as a signed or an unsigned number.
    pub fn read(&self, id: Id, signed: bool) -> Option<Interval> {
        let width = self.nest[id].width;
        self.get(id).map_or(Interval::all(width, signed), |known| known.read(width, signed))
    }

    /// The low bits from which zero or sign extension gives the whole value.
    pub fn bits(&self, id: Id, signed: bool) -> u32 {
        let width = self.nest[id].width;
        self.read(id, signed).map_or(width, |interval| interval.bits(signed).min(width))
    }

    /// The fewest bits that hold all the values, and whether they extend by sign.
    pub fn fit(&self, values: &[Id]) -> (u32, bool) {
        let bits = |signed| values.iter().map(|&id| self.bits(id, signed)).max().unwrap_or(1);
        (bits(false), false).min((bits(true), true))
    }

    pub fn reach(&self, level: LoopId) -> Option<Reach> {
        self.counters[level.index()]?.reach(self.nest, |id| self.get(id))
    }

    /// The result of a comparison, if it is always the same.
    fn decide(&self, relation: Predicate, a: Id, b: Id) -> Option<bool> {
        let (a, b) = (self.read(a, relation.is_signed())?, self.read(b, relation.is_signed())?);
        let (least, most) = (a.low.cmp(&b.high), a.high.cmp(&b.low));
        let answer = relation.accepts(least);
        let passes_equal = least.is_le() && most.is_ge();
        let same = relation.accepts(most) == answer
            && (!passes_equal || relation.accepts(std::cmp::Ordering::Equal) == answer);
        same.then_some(answer)
    }

    fn union(&self, a: Option<Interval>, b: Option<Interval>, width: u32) -> Option<Interval> {
        let (a, b) = (a?, b?);
        let hull = |signed| Some(a.read(width, signed)?.hull(b.read(width, signed)?));
        [hull(false), hull(true)].into_iter().flatten().min_by_key(|hull| hull.spread())
    }

    fn of_phi(&self, id: Id, sweep: u32) -> Option<Interval> {
        let node = &self.nest[id];
        let first = self.get(node.first().filter(|_| sweep < MOST_SWEEPS)?);
        let reach = self.reach(node.level);
        if self.counters[node.level.index()].is_some_and(|counter| counter.phi == id)
            && let Some(reach) = reach
        {
            return Some(reach.values);
        }
        if sweep == 0 {
            return first;
        }
        let total = reach.zip(self.increment(id)).and_then(|(reach, increment)| {
            let repeats = Interval::new(0, reach.repeats.into());
            Some(first?.plus(self.get(increment)?.times(repeats)?))
        });
        let reached = total.or_else(|| self.union(first, self.get(node.next()), node.width));
        let grown = self.union(self.get(id), reached, node.width)?.normalized(node.width)?;
        match Some(grown) == self.get(id) || sweep == 1 {
            true => Some(grown),
            false if sweep <= PATIENT_SWEEPS => {
                Interval::all(grown.bits(grown.low < 0), grown.low < 0)
            }
            false => None,
        }
    }

    /// What an iteration adds to `phi`, if it does nothing else to it.
    fn increment(&self, phi: Id) -> Option<Id> {
        let next = match self.nest.applied(self.nest[phi].next())? {
            (Operator::Select, &[_, kept, changed] | &[_, changed, kept]) if kept == phi => changed,
            _ => self.nest[phi].next(),
        };
        let (a, b) = self.nest.pair(next, Operator::Add)?;
        [(a, b), (b, a)].into_iter().find_map(|(own, added)| (own == phi).then_some(added))
    }

    fn of_node(&self, id: Id) -> Option<Interval> {
        use Operator::*;
        let node = &self.nest[id];
        let operator = match &node.kind {
            Kind::Constant(value) => return value.to_signed().to_i128().map(Interval::point),
            Kind::Apply(operator) => *operator,
            _ => return None,
        };
        let operands = &node.operands;
        let any = |i: usize| self.get(operands[i]);
        let unsigned = |i: usize| self.read(operands[i], false);
        let signed = |i: usize| self.read(operands[i], true);
        // A division by zero gives all ones, which is -1.
        let or_all_ones = |quotient: Interval| match unsigned(1) {
            Some(divisor) if divisor.low > 0 => quotient,
            _ => quotient.hull(Interval::point(-1)),
        };
        match operator {
            Add => Some(any(0)?.plus(any(1)?)),
            Sub => Some(any(0)?.plus(any(1)?.negated())),
            Mul => any(0)?.times(any(1)?),
            And => {
                [unsigned(0), unsigned(1)].into_iter().flatten().map(up_to).min_by_key(|i| i.high)
            }
            Or | Xor => match (any(0)?.as_point(), any(1)?.as_point()) {
                (Some(a), Some(b)) => {
                    Some(Interval::point(if operator == Or { a | b } else { a ^ b }))
                }
                _ => {
                    let (bits, signed) = self.fit(operands);
                    Interval::all(bits, signed)
                }
            },
            ShrU => unsigned(0).map(up_to),
            ShrS => Some(signed(0)?.hull(Interval::point(0))),
            DivU => {
                let least = unsigned(1)?.low.max(1);
                Some(or_all_ones(Interval::new(0, unsigned(0)?.high / least)))
            }
            RemU | RemS => {
                let read = |i: usize| self.read(operands[i], operator == RemS);
                let (dividend, divisor) = (read(0)?.hull(Interval::point(0)), read(1)?);
                let most = if divisor.low > 0 { divisor.high - 1 } else { i128::MAX };
                Some(Interval::new(dividend.low.max(-most), dividend.high.min(most)))
            }
            DivS | FloorDivS | CeilDivS if signed(1)?.low >= 0 => {
                Some(or_all_ones(signed(0)?.hull(Interval::point(0))))
            }
            Compare(relation) => self
                .decide(relation, operands[0], operands[1])
                .map(|holds| Interval::point(holds.into())),
            Select => self.of_select(id),
            ZeroExtend => unsigned(0),
            SignExtend => signed(0),
            Extract { low } => {
                let whole = any(0)?;
                Some(Interval::new(whole.low >> low.min(127), whole.high >> low.min(127)))
            }
            Concat => (1..operands.len()).try_fold(any(0).or(unsigned(0))?, |high, i| {
                let scale = Interval::all(self.nest[operands[i]].width, false)?.high + 1;
                Some(high.times(Interval::point(scale))?.plus(unsigned(i)?))
            }),
            Shl | DivS | FloorDivS | CeilDivS | CeilDivU | MinU | MinS | MaxU | MaxS => None,
        }
    }

    /// A select between the two sides of its own comparison is a minimum or a maximum.
    fn of_select(&self, id: Id) -> Option<Interval> {
        let node = &self.nest[id];
        let (condition, set, clear) = (node.operands[0], node.operands[1], node.operands[2]);
        if let Some((Operator::Compare(relation), &[a, b])) = self.nest.applied(condition)
            && relation != Predicate::Eq
            && ((a, b) == (set, clear) || (a, b) == (clear, set))
        {
            let (x, y) = (self.read(a, relation.is_signed())?, self.read(b, relation.is_signed())?);
            let pick = if a == set { i128::min } else { i128::max };
            return Some(Interval::new(pick(x.low, y.low), pick(x.high, y.high)));
        }
        self.union(self.get(set), self.get(clear), node.width)
    }
}

fn up_to(interval: Interval) -> Interval {
    Interval::new(0, interval.high)
}
