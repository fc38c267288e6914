//! The interval that an operator's result stays in, given those of its operands.

use super::interval::Interval;
use crate::base::operator::{Operator, Predicate};

/// What is known of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Nothing where the value may be anything.
    pub known: Option<Interval>,
    pub width: u32,
}

impl Operand {
    /// The value as a signed or an unsigned number.
    pub fn read(self, signed: bool) -> Option<Interval> {
        self.known.map_or(Interval::all(self.width, signed), |known| known.read(self.width, signed))
    }

    /// The low bits from which zero or sign extension gives the whole value.
    pub fn bits(self, signed: bool) -> u32 {
        self.read(signed).map_or(self.width, |interval| interval.bits(signed).min(self.width))
    }

    pub fn union(self, other: Self) -> Option<Interval> {
        self.known.and(other.known)?;
        let hull = |signed| Some(self.read(signed)?.hull(other.read(signed)?));
        [hull(false), hull(true)].into_iter().flatten().min_by_key(|hull| hull.spread())
    }
}

/// The fewest bits that hold all the values, and whether they extend by sign.
pub fn fit(values: &[Operand]) -> (u32, bool) {
    let bits = |signed| values.iter().map(|value| value.bits(signed)).max().unwrap_or(1);
    (bits(false), false).min((bits(true), true))
}

/// The result is not yet normalized to its width.
pub fn apply(operator: Operator, operands: &[Operand]) -> Option<Interval> {
    use Operator::*;
    let any = |i: usize| operands[i].known;
    let unsigned = |i: usize| operands[i].read(false);
    let signed = |i: usize| operands[i].read(true);
    // A division by zero gives all ones, which is -1.
    let or_all_ones = |quotient: Interval| match unsigned(1) {
        Some(divisor) if divisor.low > 0 => quotient,
        _ => quotient.hull(Interval::point(-1)),
    };
    let each_end = |a: Interval, b: Interval, pick: fn(i128, i128) -> i128| {
        Some(Interval::new(pick(a.low, b.low), pick(a.high, b.high)))
    };
    match operator {
        Add => Some(any(0)?.plus(any(1)?)),
        Sub => Some(any(0)?.plus(any(1)?.negated())),
        Mul => any(0)?.times(any(1)?),
        And => [unsigned(0), unsigned(1)].into_iter().flatten().map(up_to).min_by_key(|i| i.high),
        Or | Xor => match (any(0)?.as_point(), any(1)?.as_point()) {
            (Some(a), Some(b)) => Some(Interval::point(if operator == Or { a | b } else { a ^ b })),
            _ => {
                let (bits, signed) = fit(operands);
                Interval::all(bits, signed)
            }
        },
        Shl => {
            let amounts = unsigned(1).filter(|amounts| amounts.high < u64::BITS.into())?;
            any(0)?.times(Interval::new(1 << amounts.low, 1 << amounts.high))
        }
        ShrU => {
            let least = unsigned(1).map_or(0, |amounts| amounts.low.min(127));
            Some(Interval::new(0, unsigned(0)?.high >> least))
        }
        ShrS => Some(signed(0)?.hull(Interval::point(0))),
        DivU => {
            let least = unsigned(1)?.low.max(1);
            Some(or_all_ones(Interval::new(0, unsigned(0)?.high / least)))
        }
        RemU | RemS => {
            let read = |i: usize| operands[i].read(operator == RemS);
            let (dividend, divisor) = (read(0)?.hull(Interval::point(0)), read(1)?);
            let most = if divisor.low > 0 { divisor.high - 1 } else { i128::MAX };
            Some(Interval::new(dividend.low.max(-most), dividend.high.min(most)))
        }
        DivS | FloorDivS | CeilDivS if signed(1)?.low >= 0 => {
            Some(or_all_ones(signed(0)?.hull(Interval::point(0))))
        }
        MinU => each_end(unsigned(0)?, unsigned(1)?, i128::min),
        MinS => each_end(signed(0)?, signed(1)?, i128::min),
        MaxU => each_end(unsigned(0)?, unsigned(1)?, i128::max),
        MaxS => each_end(signed(0)?, signed(1)?, i128::max),
        Compare(relation) => {
            decide(relation, operands[0], operands[1]).map(|holds| Interval::point(holds.into()))
        }
        Select => operands[1].union(operands[2]),
        ZeroExtend => unsigned(0),
        SignExtend => signed(0),
        Extract { low } => {
            let whole = any(0)?;
            Some(Interval::new(whole.low >> low.min(127), whole.high >> low.min(127)))
        }
        Concat => (1..operands.len()).try_fold(any(0).or(unsigned(0))?, |high, i| {
            let scale = Interval::all(operands[i].width, false)?.high + 1;
            Some(high.times(Interval::point(scale))?.plus(unsigned(i)?))
        }),
        DivS | FloorDivS | CeilDivS | CeilDivU | Float(_) => None,
    }
}

/// The result of a comparison, if it is always the same.
fn decide(relation: Predicate, a: Operand, b: Operand) -> Option<bool> {
    let (a, b) = (a.read(relation.is_signed())?, b.read(relation.is_signed())?);
    let (least, most) = (a.low.cmp(&b.high), a.high.cmp(&b.low));
    let answer = relation.accepts(least);
    let passes_equal = least.is_le() && most.is_ge();
    let same = relation.accepts(most) == answer
        && (!passes_equal || relation.accepts(std::cmp::Ordering::Equal) == answer);
    same.then_some(answer)
}

fn up_to(interval: Interval) -> Interval {
    Interval::new(0, interval.high)
}
