//! The normal form of pure nodes.
//!
//! Constants stand on the right. Comparisons are `eq`, `ult` or `slt`, perhaps under a not.
//! Minima and maxima are selects, and shifts by constants are wires.

use smallvec::SmallVec;

use super::{Builder, Id, Kind};
use crate::base::bits::Bits;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::Predicate;

/// A longer concatenation is not taken apart, since each of its users would go over all of it.
const MOST_PARTS: usize = 256;

impl Builder {
    pub fn apply(&mut self, operator: Operator, operands: &[Id], width: u32) -> Id {
        self.apply_if(None, operator, operands, width)
    }

    /// `apply`, for a division whose result is unused where `needed` is false.
    pub fn apply_if(
        &mut self,
        needed: Option<Id>,
        operator: Operator,
        operands: &[Id],
        width: u32,
    ) -> Id {
        let values: Option<SmallVec<[&Bits; 3]>> =
            operands.iter().map(|&o| self.constant(o)).collect();
        if let Some(value) = values.map(|values| operator.eval(&values, width)) {
            return self.bits(value);
        }
        let mut operands: SmallVec<[Id; 3]> = SmallVec::from_slice(operands);
        if operator.is_commutative() {
            operands.sort_by_key(|&operand| (self.constant(operand).is_some(), operand));
        }
        self.simplified(operator, &operands, width)
            .unwrap_or_else(|| self.intern(Kind::Apply { operator, operands, needed }, width))
    }

    fn simplified(&mut self, operator: Operator, operands: &[Id], width: u32) -> Option<Id> {
        let a = operands[0];
        match operator {
            ZeroExtend | SignExtend => self.simple_extension(operator, a, width),
            Extract { low } => self.simple_extract(a, low, width),
            Concat => self.simple_concat(operands, width),
            Select => self.simple_select(a, operands[1], operands[2]),
            Compare(predicate) => self.simple_compare(predicate, a, operands[1]),
            MinU | MinS | MaxU | MaxS => {
                let signed = matches!(operator, MinS | MaxS);
                let predicate = if signed { Predicate::Slt } else { Predicate::Ult };
                let (b, less) = (operands[1], self.compare(predicate, a, operands[1]));
                let (set, clear) = if matches!(operator, MinU | MinS) { (a, b) } else { (b, a) };
                Some(self.select(less, set, clear))
            }
            _ => match self.constant(operands[1]).cloned() {
                Some(constant) => self.with_constant(operator, a, constant),
                None => self.with_variable(operator, a, operands[1]),
            },
        }
    }

    fn with_constant(&mut self, operator: Operator, a: Id, constant: Bits) -> Option<Id> {
        let width = constant.width();
        let amount = constant.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
        let inner = self.pair(a, operator).and_then(|(x, k)| Some((x, self.constant(k)?.clone())));
        Some(match (operator, inner) {
            (Add | Sub | Or | Xor | Shl | ShrU | ShrS | RemU | RemS, _) if constant.is_zero() => a,
            (Mul | And, _) if constant.is_zero() => self.bits(constant),
            (_, _) if operator.is_division() && constant.is_zero() => self.bits(Bits::ones(width)),
            (And, _) if constant.is_ones() => a,
            (Or, _) if constant.is_ones() => self.bits(constant),
            (Add | Mul | And | Or | Xor, Some((x, other))) => {
                let merged = self.bits(operator.eval(&[constant, other], width));
                self.binary(operator, x, merged)
            }
            (Sub, _) => {
                let negated = self.bits(constant.neg());
                self.add(a, negated)
            }
            (Shl, _) => self.shifted(a, amount, width),
            (Mul, _) => self.shifted(a, constant.exact_log2()?, width),
            (ShrU, _) => self.field(a, amount, width - amount),
            (DivU, _) => self.field(a, constant.exact_log2()?, width - constant.trailing_zeros()),
            (RemU, _) => self.field(a, 0, constant.exact_log2()?),
            (And, _) => self.field(a, 0, constant.add(&Bits::new(width, 1)).exact_log2()?),
            (ShrS, _) => {
                let low = amount.min(width - 1);
                let kept = self.extract(a, low, width - low);
                self.resize(kept, width, true)
            }
            (Xor, _) if constant.is_ones() => {
                let (SignExtend, &[narrow]) = self.applied(a)? else { return None };
                let flipped = self.not(narrow);
                self.resize(flipped, width, true)
            }
            _ => return None,
        })
    }

    /// `count` bits of `value` from `low` up, zero-extended to the width of `value`.
    fn field(&mut self, value: Id, low: u32, count: u32) -> Id {
        let width = self[value].width;
        if count == 0 {
            return self.number(width, 0);
        }
        let kept = self.extract(value, low, count);
        self.resize(kept, width, false)
    }

    fn with_variable(&mut self, operator: Operator, a: Id, b: Id) -> Option<Id> {
        let width = self[a].width;
        let (not_a, not_b) = (self.literal(a) == (b, false), self.literal(b) == (a, false));
        Some(match operator {
            And | Or if a == b => a,
            Sub | Xor if a == b => self.number(width, 0),
            Add if a == b => self.shifted(a, 1, width),
            And if not_a || not_b => self.number(width, 0),
            Or | Xor if not_a || not_b => self.number(width, -1),
            And | Or if width == 1 && self.shows(a, b, true) => {
                [b, a][usize::from(operator == And)]
            }
            And | Or if width == 1 && self.shows(b, a, true) => {
                [a, b][usize::from(operator == And)]
            }
            And if width == 1 && self.shows(a, b, false) => self.flag(false),
            Shl | ShrU | ShrS if self.is_zero(a) => a,
            And | Or | Xor => {
                let (extension, x, y) = self.both_extended(a, b)?;
                let narrow = self.binary(operator, x, y);
                self.apply(extension, &[narrow], width)
            }
            _ => return None,
        })
    }

    /// The extension that both values are, and its operands at one width. A constant counts as
    /// an extension if it could be one.
    fn both_extended(&mut self, a: Id, b: Id) -> Option<(Operator, Id, Id)> {
        let (extension @ (ZeroExtend | SignExtend), &[x]) = self.applied(a)? else { return None };
        let width = self[x].width;
        let fits = match (self.constant(b), self.applied(b)) {
            (Some(value), _) => extension.eval(&[value.resize(width)], value.width()) == *value,
            (_, Some((other, &[y]))) => other == extension && self[y].width == width,
            _ => false,
        };
        fits.then(|| (extension, x, self.extract(b, 0, width)))
    }

    fn simple_compare(&mut self, predicate: Predicate, a: Id, b: Id) -> Option<Id> {
        use Predicate::*;
        match predicate {
            Sgt | Ugt => return Some(self.compare(predicate.swapped(), b, a)),
            Ne | Sle | Sge | Ule | Uge => {
                let opposite = self.compare(predicate.negated(), a, b);
                return Some(self.not(opposite));
            }
            _ if a == b => return Some(self.flag(predicate == Eq)),
            Ult if self.is_zero(b) => return Some(self.flag(false)),
            Eq | Slt | Ult => {}
        }
        if predicate != Eq {
            return None;
        }
        if let Some((_, x, y)) = self.both_extended(a, b) {
            return Some(self.compare(Eq, x, y));
        }
        let constant = self.constant(b)?.clone();
        if constant.width() == 1 {
            return Some(if constant.is_one() { a } else { self.not(a) });
        }
        match self.applied(a)? {
            (Add, &[x, offset]) => {
                let moved = self.bits(constant.sub(self.constant(offset)?));
                Some(self.compare(Eq, x, moved))
            }
            (Select, &[condition, set, clear]) => {
                let arms = [*self.constant(set)? == constant, *self.constant(clear)? == constant];
                let [set, clear] = arms.map(|equal| self.flag(equal));
                Some(self.select(condition, set, clear))
            }
            _ => None,
        }
    }

    fn simple_select(&mut self, condition: Id, set: Id, clear: Id) -> Option<Id> {
        if set == clear || self.is_ones(condition) {
            return Some(set);
        }
        if self.is_zero(condition) {
            return Some(clear);
        }
        if let (plain, false) = self.literal(condition) {
            return Some(self.select(plain, clear, set));
        }
        let decided = |arm: Id, side: usize| match self.applied(arm) {
            Some((Select, operands)) if operands[0] == condition => operands[side],
            _ => arm,
        };
        if let arms @ (inner_set, inner_clear) = (decided(set, 1), decided(clear, 2))
            && arms != (set, clear)
        {
            return Some(self.select(condition, inner_set, inner_clear));
        }
        let width = self[set].width;
        if self.is_zero(clear)
            && (self.is_ones(set) || self.constant(set).is_some_and(Bits::is_one))
        {
            return Some(self.resize(condition, width, self.is_ones(set)));
        }
        if width > 1 {
            return None;
        }
        let (literal, fixed, other) = match self.constant(set) {
            Some(_) => (condition, set, clear),
            None => (self.constant(clear).is_some().then(|| self.not(condition))?, clear, set),
        };
        if self.is_ones(fixed) {
            return Some(self.or(literal, other));
        }
        let opposite = self.not(literal);
        Some(self.and(opposite, other))
    }

    fn simple_extension(&mut self, extension: Operator, value: Id, width: u32) -> Option<Id> {
        if self[value].width == width {
            return Some(value);
        }
        match self.applied(value)? {
            (inner, &[narrow]) if inner == extension || inner == ZeroExtend => {
                Some(self.apply(inner, &[narrow], width))
            }
            _ => None,
        }
    }

    fn simple_extract(&mut self, value: Id, low: u32, width: u32) -> Option<Id> {
        if width == self[value].width {
            return Some(value);
        }
        let (operator, operands) = self.applied(value)?;
        let (inner, inner_width) = (operands[0], self[operands[0]].width);
        match operator {
            Extract { low: inner_low } => Some(self.extract(inner, inner_low + low, width)),
            ZeroExtend if low >= inner_width => Some(self.number(width, 0)),
            ZeroExtend | SignExtend => {
                let low = low.min(inner_width - 1);
                let kept = self.extract(inner, low, width.min(inner_width - low));
                Some(self.apply(operator, &[kept], width))
            }
            Concat if operands.len() <= MOST_PARTS => {
                let (mut top, mut parts) = (self[value].width, Vec::new());
                let operands = operands.to_vec();
                for part in operands {
                    let bottom = top - self[part].width;
                    let (from, to) = (low.max(bottom), (low + width).min(top));
                    if from < to {
                        parts.push(self.extract(part, from - bottom, to - from));
                    }
                    top = bottom;
                }
                Some(self.concat(&parts))
            }
            _ => None,
        }
    }

    fn simple_concat(&mut self, operands: &[Id], width: u32) -> Option<Id> {
        let mut parts: Vec<Id> = Vec::new();
        for &operand in operands {
            let pieces = match self.applied(operand) {
                Some((Concat, inner)) if inner.len() <= MOST_PARTS => inner.to_vec(),
                _ => vec![operand],
            };
            for piece in pieces {
                match parts.last().and_then(|&high| self.joined(high, piece)) {
                    Some(joined) => *parts.last_mut()? = joined,
                    None => parts.push(piece),
                }
            }
        }
        match parts[..] {
            [only] => Some(only),
            [zeros, ..] if self.is_zero(zeros) => {
                let rest = self.concat(&parts[1..]);
                Some(self.resize(rest, width, false))
            }
            _ => (parts != operands).then(|| {
                self.intern(
                    Kind::Apply { operator: Concat, operands: parts.into(), needed: None },
                    width,
                )
            }),
        }
    }

    /// One node for two neighbours in a concatenation, if there is one.
    fn joined(&mut self, high: Id, low: Id) -> Option<Id> {
        if let (Some(high), Some(low)) = (self.constant(high), self.constant(low)) {
            return Some(self.bits(high.concat(low)));
        }
        match (self.applied(high)?, self.applied(low)?) {
            ((Extract { low: upper }, &[x]), (Extract { low: lower }, &[y]))
                if x == y && upper == lower + self[low].width =>
            {
                Some(self.extract(x, lower, self[high].width + self[low].width))
            }
            _ => None,
        }
    }
}
