//! Identities of extensions, extractions and concatenations, and of what comes down to them.

use super::Found;
use crate::algebra::{Expression, Term, View};
use crate::base::bits::Bits;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::{division, extremum, wiring};

const TRUNCATE: Operator = Extract { low: 0 };
/// A longer concatenation is not taken apart, since each of its users would go over all of it.
const MOST_PARTS: usize = 256;

/// `ext(x) = trunc(x) = x`, at the width of x.
pub fn same_width<V: View>(left: &Expression<V>) -> Found<V> {
    let x = left.operands[0];
    (left.view.width(x) == left.width).then_some(Term::Value(x))
}

/// Two extensions or truncations in a row.
pub fn cast_of_cast<V: View>(left: &Expression<V>) -> Found<V> {
    let is_cast = |operator| matches!(operator, ZeroExtend | SignExtend | TRUNCATE);
    let (outer, middle) = (left.operator, left.operands[0]);
    let (inner, &[x]) = left.view.applied(middle)? else { return None };
    if !is_cast(outer) || !is_cast(inner) {
        return None;
    }
    let (from, via, to) = (left.view.width(x), left.view.width(middle), left.width);
    let combined = if to <= from.min(via) {
        // trunc(ext(x)) = trunc(trunc(x)) = trunc(x), where only bits of x are left
        TRUNCATE
    } else if from == via {
        // The inner cast changes no bit.
        outer
    } else if inner == TRUNCATE || (inner, outer) == (SignExtend, ZeroExtend) && to > via {
        return None;
    } else {
        // trunc(ext(x)) = ext(ext(x)) = ext(x), and sext(zext(x)) = zext(x)
        inner
    };
    Some(Term::Value(x).cast(combined, to))
}

/// An extraction takes its bits from where they were made.
pub fn extract_of_wires<V: View>(left: &Expression<V>) -> Found<V> {
    let (Extract { low }, view, width) = (left.operator, left.view, left.width) else {
        return None;
    };
    let (inner, operands) = view.applied(left.operands[0])?;
    let (x, x_width) = (operands[0], view.width(operands[0]));
    // x[a +: m][b +: n] = x[a + b +: n]
    if let Extract { low: inner_low } = inner {
        return Some(Term::extract(x, inner_low + low, width));
    }
    // zext(x)[b +: n] = 0, above the bits of x
    if inner == ZeroExtend && low >= x_width {
        return Some(Term::zero(width));
    }
    // ext(x)[b +: n] = ext(x[b +: m]), with as many bits as x has there, or else its sign
    if matches!(inner, ZeroExtend | SignExtend) {
        let low = low.min(x_width - 1);
        return Some(Term::extract(x, low, width.min(x_width - low)).cast(inner, width));
    }
    // {x, y}[b +: n] = {x[..], y[..]}, without the parts that lie outside
    (inner == Concat && operands.len() <= MOST_PARTS).then(|| {
        let mut bottom = view.width(left.operands[0]);
        let overlap = |&part: &V::Value| {
            let top = bottom;
            bottom -= view.width(part);
            let (from, to) = (low.max(bottom), (low + width).min(top));
            (from < to).then(|| Term::extract(part, from - bottom, to - from))
        };
        Term::apply(Concat, Vec::from_iter(operands.iter().filter_map(overlap)), width)
    })
}

/// A part of a concatenation, or several neighbours that have become one.
enum Part<Value> {
    Whole(Value),
    Constant(Bits),
    Field { of: Value, low: u32, width: u32 },
}

impl<Value: Copy + Eq> Part<Value> {
    /// The value as a constant or a field, which are what can be joined.
    fn opened(view: &impl View<Value = Value>, value: Value) -> Self {
        if let Some((Extract { low }, &[of])) = view.applied(value) {
            return Self::Field { of, low, width: view.width(value) };
        }
        view.constant(value).cloned().map_or(Self::Whole(value), Self::Constant)
    }

    fn joined(&self, below: &Self) -> Option<Self> {
        match (self, below) {
            // {a, b} = c
            (Self::Constant(a), Self::Constant(b)) => Some(Self::Constant(a.concat(b))),
            // {x[a + m +: n], x[a +: m]} = x[a +: m + n]
            (&Self::Field { of: x, low: above, width: n }, &Self::Field { of, low, width })
                if x == of && above == low + width =>
            {
                Some(Self::Field { of, low, width: width + n })
            }
            _ => None,
        }
    }

    fn term(self) -> Term<Value> {
        match self {
            Self::Whole(value) => Term::Value(value),
            Self::Constant(value) => Term::Constant(value),
            Self::Field { of, low, width } => Term::extract(of, low, width),
        }
    }
}

/// `{x, {y, z}} = {x, y, z}`, `{x} = x` and `{0, x} = zext(x)`, and neighbours are joined.
pub fn fewer_parts<V: View>(left: &Expression<V>) -> Found<V> {
    let (mut parts, mut has_changed) = (Vec::<Part<V::Value>>::new(), false);
    for operand in left.operands {
        let inner = left.view.applied(*operand);
        let inner = inner.filter(|&(own, parts)| own == Concat && parts.len() <= MOST_PARTS);
        has_changed |= inner.is_some();
        for &value in inner.map_or(std::slice::from_ref(operand), |(_, parts)| parts) {
            let part = Part::opened(left.view, value);
            let joined = parts.last().and_then(|above| above.joined(&part));
            has_changed |= parts.pop_if(|_| joined.is_some()).is_some();
            parts.push(joined.unwrap_or(part));
        }
    }
    if parts.len() == 1 {
        return parts.pop().map(Part::term);
    }
    let zeros = match &parts[0] {
        Part::Constant(top) if top.is_zero() => top.width(),
        Part::Constant(_) | Part::Whole(_) | Part::Field { .. } => 0,
    };
    (has_changed || zeros > 0).then(|| {
        let rest = Vec::from_iter(parts.into_iter().skip((zeros > 0).into()).map(Part::term));
        Term::apply(Concat, rest, left.width - zeros).cast(ZeroExtend, left.width)
    })
}

/// A shift by a constant, or a mask of low bits, is only wires.
pub fn shift_or_mask<V: View>(left: &Expression<V>) -> Found<V> {
    let ((x, c), width) = (left.by_constant()?, left.width);
    let amount = c.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
    let keeps_some = (1..width).contains(&amount);
    Some(match left.operator {
        // x << c = {x[0 +: w - c], 0}
        Shl if keeps_some => {
            Term::apply(Concat, [Term::extract(x, 0, width - amount), Term::zero(amount)], width)
        }
        // x >>u c = zext(x[c +: w - c])
        ShrU if keeps_some => Term::extract(x, amount, width - amount).cast(ZeroExtend, width),
        // x >>s c = sext(x[c +: w - c]), which keeps at least the sign
        ShrS => {
            let low = amount.min(width - 1);
            Term::extract(x, low, width - low).cast(SignExtend, width)
        }
        // x & (2^k - 1) = zext(x[0 +: k])
        And => {
            let count = c.add(&Bits::new(width, 1)).exact_log2().filter(|&count| count > 0)?;
            Term::extract(x, 0, count).cast(ZeroExtend, width)
        }
        Add | Sub | Mul | division!() | Or | Xor | Shl | ShrU | extremum!() => return None,
        Compare(_) | Select | wiring!() | Float(_) => return None,
    })
}

/// `ext(x) op ext(y) = ext(x op y)` for and, or and xor, and `~sext(x) = sext(~x)`.
pub fn bitwise_of_extensions<V: View>(left: &Expression<V>) -> Found<V> {
    // With any other constant the operator is only wires, and `reassociate` may still merge it.
    let pays = match left.by_constant() {
        Some((_, c)) => left.operator == Xor && c.is_ones(),
        None => matches!(left.operator, And | Or | Xor),
    };
    let (extension, narrow, width) = pays.then(|| both_extended(left))??;
    Some(Term::apply(left.operator, narrow, width).cast(extension, left.width))
}

/// An extension, the two operands that it gives the expression's, and their width.
type Extended<Value> = (Operator, [Term<Value>; 2], u32);

/// Matches `ext(x) op ext(y)`, for one kind of extension from one width. A constant on the right
/// counts as an extension if it is one of its low bits.
pub fn both_extended<V: View>(left: &Expression<V>) -> Option<Extended<V::Value>> {
    let ((first, second), view) = (left.pair(), left.view);
    let (extension @ (ZeroExtend | SignExtend), &[x]) = view.applied(first)? else { return None };
    let width = view.width(x);
    let y = if let Some(c) = view.constant(second) {
        (extension.eval(&[c.resize(width)], c.width()) == *c)
            .then(|| Term::Constant(c.resize(width)))
    } else {
        let (other, &[y]) = view.applied(second)? else { return None };
        (other == extension && view.width(y) == width).then_some(Term::Value(y))
    };
    Some((extension, [Term::Value(x), y?], width))
}
