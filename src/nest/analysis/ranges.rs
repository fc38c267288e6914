//! Range analysis: the interval that each value stays in, by abstract interpretation.

use std::cell::OnceCell;

use num_traits::ToPrimitive;
use smallvec::SmallVec;

use super::induction::{Counter, Reach};
use super::interval::Interval;
use super::operand::{self, Operand};
use crate::base::operator::{Operator, Predicate};
use crate::nest::{Id, Kind, LoopId, Nest};

/// Widening: up to this sweep a growing phi is rounded up to whole bits, and later to anything.
const WIDENING_SWEEPS: u32 = 3;
/// Past this many sweeps, nothing is assumed of any phi.
const MOST_SWEEPS: u32 = 12;

pub struct Ranges<'a> {
    pub nest: &'a Nest,
    /// Nothing where the value may be anything.
    intervals: Vec<Option<Interval>>,
    counters: Vec<Option<Counter>>,
    /// The bounds of each loop's counter, found on demand once the intervals are final.
    reaches: Vec<OnceCell<Option<Reach>>>,
}

impl<'a> Ranges<'a> {
    pub fn of(nest: &'a Nest) -> Self {
        let counters = nest.loop_ids().map(|level| Counter::of(nest, level)).collect();
        let (intervals, reaches) =
            (vec![None; nest.nodes.len()], vec![OnceCell::new(); nest.loops.len()]);
        let mut ranges = Self { nest, intervals, counters, reaches };
        for sweep in 0..=MOST_SWEEPS {
            let mut changed = false;
            for id in nest.ids() {
                let interval = match nest[id].kind {
                    Kind::Phi { .. } => ranges.of_phi(id, sweep),
                    _ => ranges.of_node(id),
                };
                let interval = interval.and_then(|interval| interval.normalized(nest[id].width));
                changed |= nest[id].is_phi() && (sweep == 0 || interval != ranges.get(id));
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

    fn operand(&self, id: Id) -> Operand {
        Operand { known: self.get(id), width: self.nest[id].width }
    }

    fn operands(&self, ids: &[Id]) -> SmallVec<[Operand; 3]> {
        ids.iter().map(|&id| self.operand(id)).collect()
    }

    /// The value as a signed or an unsigned number.
    pub fn read(&self, id: Id, signed: bool) -> Option<Interval> {
        self.operand(id).read(signed)
    }

    /// The low bits from which zero or sign extension gives the whole value.
    pub fn bits(&self, id: Id, signed: bool) -> u32 {
        self.operand(id).bits(signed)
    }

    /// The fewest bits that hold all the values, and whether they extend by sign.
    pub fn fit(&self, values: &[Id]) -> (u32, bool) {
        operand::fit(&self.operands(values))
    }

    pub fn reach(&self, level: LoopId) -> Option<Reach> {
        *self.reaches[level.index()].get_or_init(|| self.reach_so_far(level))
    }

    fn reach_so_far(&self, level: LoopId) -> Option<Reach> {
        self.counters[level.index()]?.reach(self.nest, |id| self.get(id))
    }

    fn union(&self, a: Option<Interval>, b: Option<Interval>, width: u32) -> Option<Interval> {
        Operand { known: a, width }.union(Operand { known: b, width })
    }

    fn of_phi(&self, id: Id, sweep: u32) -> Option<Interval> {
        let node = &self.nest[id];
        let first = self.get(node.first().filter(|_| sweep < MOST_SWEEPS)?);
        let reach = self.reach_so_far(node.level);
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
            false if sweep <= WIDENING_SWEEPS => {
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
        let node = &self.nest[id];
        match &node.kind {
            Kind::Constant(value) => value.to_signed().to_i128().map(Interval::point),
            Kind::Apply { operator: Operator::Select, operands, .. } => {
                self.of_select(operands, node.width)
            }
            Kind::Apply { operator, operands, .. } => {
                operand::apply(*operator, &self.operands(operands))
            }
            _ => None,
        }
    }

    /// A select between the two sides of its own comparison is a minimum or a maximum.
    fn of_select(&self, operands: &[Id], width: u32) -> Option<Interval> {
        let (condition, set, clear) = (operands[0], operands[1], operands[2]);
        if let Some((Operator::Compare(relation), &[a, b])) = self.nest.applied(condition)
            && relation != Predicate::Eq
            && ((a, b) == (set, clear) || (a, b) == (clear, set))
        {
            let (x, y) = (self.read(a, relation.is_signed())?, self.read(b, relation.is_signed())?);
            let pick = if a == set { i128::min } else { i128::max };
            return Some(Interval::new(pick(x.low, y.low), pick(x.high, y.high)));
        }
        self.union(self.get(set), self.get(clear), width)
    }
}
