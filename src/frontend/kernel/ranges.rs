//! Interval analysis, as much as it takes to show that a loop's induction variable cannot overflow.

use rustc_hash::FxHashMap;

use crate::base::operator::{Operator, Predicate};
use crate::kernel::ir::{Action, Builder, Value};

/// How many definitions are followed back from a bound.
const DEPTH: u32 = 6;
/// Intervals are kept for values of up to this many bits, so that their ends fit an `i128`.
const WIDEST: u32 = 126;
/// More iterations than any one run of a loop lives to see: a year and more at 100 MHz.
const ENDLESS_TRIPS: i128 = 1 << 52;

/// `for (i = start; i < end; i += step)`, where `test` is the `<`, signed or unsigned.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub start: Value,
    pub end: Value,
    pub step: Value,
    pub test: Predicate,
}

/// Both ends are included. A value's interval is of its bits read as signed.
#[derive(Clone, Copy)]
pub struct Interval {
    low: i128,
    high: i128,
}

impl Interval {
    fn signed(width: u32) -> Self {
        Self { low: -(1 << (width - 1)), high: (1 << (width - 1)) - 1 }
    }

    fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The same values of `width` bits, read as unsigned.
    fn as_unsigned(self, width: u32) -> Self {
        match self {
            Self { low: 0.., .. } => self,
            Self { low, high: high @ ..0 } => {
                Self { low: low + (1 << width), high: high + (1 << width) }
            }
            _ => Self { low: 0, high: (1 << width) - 1 },
        }
    }

    /// For an operation that is monotonic in each operand.
    fn combine(self, other: Self, operation: fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let [a, b] = [self.low, self.high].map(|end| operation(end, other.low));
        let [c, d] = [self.low, self.high].map(|end| operation(end, other.high));
        let corners = [a?, b?, c?, d?];
        Some(Self { low: corners.into_iter().min()?, high: corners.into_iter().max()? })
    }
}

/// The intervals of the induction variables so far, from which those of other values follow.
#[derive(Default)]
pub struct Ranges(FxHashMap<Value, Interval>);

impl Ranges {
    /// Whether adding the step in the last iteration may pass the end of the type.
    pub fn may_overflow(&self, builder: &Builder, bounds: Bounds) -> bool {
        let width = builder.width(bounds.start);
        let Some((step, body)) = self.of_loop(builder, bounds) else {
            return !matches!(builder.definition(bounds.step),
                Some(Action::Constant { value, .. }) if value.is_one());
        };
        let sign_bits = u32::from(bounds.test == Predicate::Slt);
        body.high + step.high >= 1 << (width - sign_bits)
    }

    /// Notes the interval that the induction variable has in the loop's body.
    pub fn enter_loop(&mut self, builder: &Builder, bounds: Bounds, induction: Value) {
        if let Some((_, body)) = self.of_loop(builder, bounds)
            && body.low <= body.high
            && Interval::signed(builder.width(induction)).contains(body)
        {
            self.0.insert(induction, body);
        }
    }

    /// The intervals of the step and of the induction variable, read as the loop's test reads them.
    fn of_loop(&self, builder: &Builder, bounds: Bounds) -> Option<(Interval, Interval)> {
        let width = builder.width(bounds.start);
        let read = |value| {
            let interval = self.of(builder, value, DEPTH)?;
            Some(if bounds.test == Predicate::Slt { interval } else { interval.as_unsigned(width) })
        };
        let (start, end, step) = (read(bounds.start)?, read(bounds.end)?, read(bounds.step)?);
        let reached = start.high.saturating_add(step.high.max(0).saturating_mul(ENDLESS_TRIPS));
        let mut high = reached.min(end.high - 1);
        if start.low == start.high && step.low == step.high && step.low > 0 {
            high -= (high - start.low).rem_euclid(step.low);
        }
        Some((step, Interval { low: start.low, high }))
    }

    fn of(&self, builder: &Builder, value: Value, depth: u32) -> Option<Interval> {
        let any =
            Some(builder.width(value)).filter(|&width| width <= WIDEST).map(Interval::signed)?;
        let found = self.0.get(&value).copied().or_else(|| match builder.definition(value)? {
            Action::Constant { value, .. } => {
                value.to_signed().try_into().ok().map(|low| Interval { low, high: low })
            }
            Action::Apply { operator, operands, .. } => {
                self.of_operation(builder, *operator, operands, depth.checked_sub(1)?)
            }
            _ => None,
        });
        // An interval that does not fit the type has wrapped.
        Some(found.filter(|&found| any.contains(found)).unwrap_or(any))
    }

    fn of_operation(
        &self,
        builder: &Builder,
        operator: Operator,
        operands: &[Value],
        depth: u32,
    ) -> Option<Interval> {
        use Operator::*;
        let operand = |position: usize| self.of(builder, operands[position], depth);
        let natural = |position: usize| operand(position).filter(|interval| interval.low >= 0);
        let up_to = |interval: Interval| Interval { low: 0, ..interval };
        match operator {
            Add => operand(0)?.combine(operand(1)?, i128::checked_add),
            Sub => operand(0)?.combine(operand(1)?, i128::checked_sub),
            Mul => operand(0)?.combine(operand(1)?, i128::checked_mul),
            MinS => operand(0)?.combine(operand(1)?, |a, b| Some(a.min(b))),
            MaxS => operand(0)?.combine(operand(1)?, |a, b| Some(a.max(b))),
            And | MinU => {
                [natural(0), natural(1)].into_iter().flatten().min_by_key(|i| i.high).map(up_to)
            }
            RemU => natural(1).filter(|divisor| divisor.low > 0).map(up_to),
            ShrU | ShrS | RemS => natural(0).map(up_to),
            DivU | DivS | CeilDivU | CeilDivS | FloorDivS => {
                natural(1).filter(|divisor| divisor.low > 0).and(natural(0)).map(up_to)
            }
            Select => {
                let (a, b) = (operand(1)?, operand(2)?);
                Some(Interval { low: a.low.min(b.low), high: a.high.max(b.high) })
            }
            SignExtend | Extract { low: 0 } => operand(0),
            ZeroExtend => Some(operand(0)?.as_unsigned(builder.width(operands[0]))),
            Or | Xor | Shl | MaxU | Compare(_) | Extract { .. } | Concat | Float(_) => None,
        }
    }
}
