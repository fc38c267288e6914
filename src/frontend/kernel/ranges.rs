//! Interval analysis, as much as it takes to show that a loop's induction variable cannot overflow,
//! and to bound the sizes of dynamic shapes.

use rustc_hash::FxHashMap;

use crate::base::bits::Bits;
use crate::base::operator::{Operator, Predicate};
use crate::kernel::ir::{Action, Builder, Flow, Function, Value};

/// How many definitions are followed back from a bound.
const DEPTH: u32 = 6;
/// Intervals are kept for values of up to this many bits, so that their ends fit an `i128`.
const WIDEST: u32 = 126;
/// Passes over a function after which an interval that still grows is given up, and the most passes.
const WIDEN_AFTER: usize = 2;
const MOST_PASSES: usize = 32;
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
#[derive(Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    fn signed(width: u32) -> Self {
        Self { low: -(1 << (width - 1)), high: (1 << (width - 1)) - 1 }
    }

    fn point(value: &Bits) -> Option<Self> {
        value.to_signed().try_into().ok().map(|low| Self { low, high: low })
    }

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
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
            Action::Constant { value, .. } => Interval::point(value),
            Action::Apply { operator, operands, .. } => {
                let depth = depth.checked_sub(1)?;
                let operand = |position: usize| self.of(builder, operands[position], depth);
                of_operation(*operator, operand, builder.width(operands[0]))
            }
            _ => None,
        });
        // An interval that does not fit the type has wrapped.
        Some(found.filter(|&found| any.contains(found)).unwrap_or(any))
    }

    /// An interval for each value of up to `WIDEST` bits that a finished function defines. Unlike `of`,
    /// it follows values round loops, and knows the results of constants exactly.
    pub fn of_function(&self, function: &Function) -> Vec<Option<Interval>> {
        let any = |value: Value| {
            Some(function.width(value)).filter(|&w| w <= WIDEST).map(Interval::signed)
        };
        let (order, mut found) = (Flow::of(function).order, vec![None; function.values.len()]);
        function.blocks[0].params.iter().for_each(|&param| found[param.index()] = any(param));
        for pass in 0..MOST_PASSES {
            let mut has_changed = false;
            for block in order.iter().map(|id| &function.blocks[id.index()]) {
                for action in block.instructions.iter().map(|instruction| &instruction.action) {
                    for &result in action.results() {
                        let computed = self
                            .0
                            .get(&result)
                            .copied()
                            .or_else(|| of_action(function, action, &found));
                        found[result.index()] = any(result)
                            .map(|any| computed.filter(|&i| any.contains(i)).unwrap_or(any));
                    }
                }
                for edge in block.exit.edges() {
                    for (&param, argument) in
                        function.blocks[edge.target.index()].params.iter().zip(&edge.arguments)
                    {
                        let (old, passed) = (found[param.index()], found[argument.index()]);
                        let mut new = self
                            .0
                            .get(&param)
                            .copied()
                            .or(old.into_iter().chain(passed).reduce(Interval::join));
                        if new != old && pass >= WIDEN_AFTER {
                            new = any(param);
                        }
                        has_changed |= std::mem::replace(&mut found[param.index()], new) != new;
                    }
                }
            }
            if !has_changed {
                return found;
            }
        }
        (0..found.len()).map(Value::new).map(any).collect()
    }
}

fn of_action(function: &Function, action: &Action, found: &[Option<Interval>]) -> Option<Interval> {
    let (result, operator, operands) = match action {
        Action::Constant { value, .. } => return Interval::point(value),
        Action::Apply { result, operator, operands } => (result, *operator, operands),
        _ => return None,
    };
    let exact = |&operand: &Value| {
        let point = found[operand.index()].filter(|interval| interval.low == interval.high)?;
        Some(Bits::from_signed(function.width(operand), &point.low.into()))
    };
    if let Some(constants) = operands.iter().map(exact).collect::<Option<Vec<_>>>() {
        return Interval::point(&operator.eval(&constants, function.width(*result)));
    }
    match exact(&operands[0]).filter(|_| operator == Operator::Select) {
        Some(condition) => found[operands[if condition.is_one() { 1 } else { 2 }].index()],
        None => {
            of_operation(operator, |at| found[operands[at].index()], function.width(operands[0]))
        }
    }
}

/// `width` is that of the first operand.
fn of_operation(
    operator: Operator,
    operand: impl Fn(usize) -> Option<Interval>,
    width: u32,
) -> Option<Interval> {
    use Operator::*;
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
        Select => Some(operand(1)?.join(operand(2)?)),
        SignExtend | Extract { low: 0 } => operand(0),
        ZeroExtend => Some(operand(0)?.as_unsigned(width)),
        Or | Xor | Shl | MaxU | Compare(_) | Extract { .. } | Concat | Float(_) => None,
    }
}
