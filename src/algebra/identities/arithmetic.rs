//! Identities of the operators with two operands.

use super::Found;
use crate::algebra::{Expression, Term, View};
use crate::base::bits::Bits;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::{bitwise, extremum, shift, wiring};

/// `x op c`, where that is x or a constant.
pub fn neutral_or_absorbing<V: View>(left: &Expression<V>) -> Found<V> {
    let (x, c) = left.by_constant()?;
    without_operator(left.operator, x, c)
}

fn without_operator<Value>(operator: Operator, x: Value, c: &Bits) -> Option<Term<Value>> {
    let width = c.width();
    let is_least = || *c == Bits::signed_min(width);
    let is_greatest = || c.not() == Bits::signed_min(width);
    // Whether x op c = x, and whether x op c = c.
    let (is_neutral, absorbs) = match operator {
        // x + 0 = x - 0 = x ^ 0 = x >>s 0 = x
        Add | Sub | Xor | ShrS => (c.is_zero(), false),
        // x * 1 = x, x * 0 = 0
        Mul => (c.is_one(), c.is_zero()),
        // x & -1 = x, x & 0 = 0
        And | MinU => (c.is_ones(), c.is_zero()),
        // x | 0 = x, x | -1 = -1
        Or | MaxU => (c.is_zero(), c.is_ones()),
        // min(x, MAX) = x, min(x, MIN) = MIN
        MinS => (is_greatest(), is_least()),
        // max(x, MIN) = x, max(x, MAX) = MAX
        MaxS => (is_least(), is_greatest()),
        // x << c = x >>u c = 0 for c >= w
        Shl | ShrU if c.to_u64().is_none_or(|c| c >= width.into()) => {
            return Some(Term::zero(width));
        }
        // x % 1 = 0
        RemU | RemS if c.is_one() => return Some(Term::zero(width)),
        // x << 0 = x >>u 0 = x % 0 = x
        Shl | ShrU | RemU | RemS => (c.is_zero(), false),
        // x / 0 = -1
        DivU | DivS | CeilDivU | CeilDivS | FloorDivS if c.is_zero() => {
            return Some(Term::Constant(Bits::ones(width)));
        }
        // x / 1 = x
        DivU | DivS | CeilDivU | CeilDivS | FloorDivS => (c.is_one(), false),
        Compare(_) | Select | wiring!() | Float(_) => (false, false),
    };
    if is_neutral { Some(Term::Value(x)) } else { absorbs.then(|| Term::Constant(c.clone())) }
}

/// `0 << x = 0 >> x = 0 % x = 0`, and `-1 >>s x = -1`.
pub fn absorbing_on_the_left<V: View>(left: &Expression<V>) -> Found<V> {
    let c = left.view.constant(left.operands[0])?;
    let absorbs = matches!(left.operator, Shl | ShrU | ShrS | RemU | RemS) && c.is_zero()
        || left.operator == ShrS && c.is_ones();
    absorbs.then(|| Term::Constant(c.clone()))
}

/// `x op c` by an operator that costs less.
pub fn cheaper_operator<V: View>(left: &Expression<V>) -> Found<V> {
    let (x, c) = left.by_constant()?;
    let exponent = || c.exact_log2().map(|k| Bits::new(left.width, k.into()));
    let (operator, c) = match left.operator {
        // x - c = x + -c
        Sub => (Add, c.neg()),
        // x * 2^k = x << k
        Mul => (Shl, exponent()?),
        // x /u 2^k = x >>u k
        DivU => (ShrU, exponent()?),
        // x %u 2^k = x & (2^k - 1)
        RemU => (And, exponent().map(|_| c.sub(&Bits::new(left.width, 1)))?),
        Add | DivS | CeilDivU | CeilDivS | FloorDivS | RemS => return None,
        bitwise!() | shift!() | extremum!() | Compare(_) | Select | wiring!() | Float(_) => {
            return None;
        }
    };
    Some(Term::with_constant(operator, x, c))
}

/// `(x op a) op b = x op (a op b)`, and `(x << a) << b = x << min(a + b, w)` for every shift.
pub fn reassociate<V: View>(left: &Expression<V>) -> Found<V> {
    let ((inner, b), operator) = (left.by_constant()?, left.operator);
    let is_same_operator = |&(own, x, _): &_| own == operator && x != inner;
    let (_, x, a) = left.view.with_constant(inner).filter(is_same_operator)?;
    let c = if matches!(operator, Shl | ShrU | ShrS) {
        Bits::new(left.width, a.to_u64()?.saturating_add(b.to_u64()?).min(left.width.into()))
    } else {
        // Of the operators whose result is as wide as their operands, these are the associative.
        operator.is_commutative().then(|| operator.eval(&[a, b], left.width))?
    };
    let pays = !left.view.is_shared(inner) || without_operator(operator, x, &c).is_some();
    pays.then(|| Term::with_constant(operator, x, c))
}

/// `c + x = x + c`, `c < x = x > c` and their like.
pub fn constant_to_right<V: View>(left: &Expression<V>) -> Found<V> {
    let (c, x) = left.pair();
    left.view.constant(c).filter(|_| left.view.constant(x).is_none())?;
    if let Compare(predicate) = left.operator {
        return Some(Term::compare(predicate.swapped(), x, c));
    }
    let swapped = || Term::apply(left.operator, [x, c].map(Term::Value), left.width);
    left.operator.is_commutative().then(swapped)
}

/// `x op x`.
pub fn same_operands<V: View>(left: &Expression<V>) -> Found<V> {
    let (x, y) = left.variables().filter(|&(x, y)| left.view.same(x, y))?;
    match left.operator {
        // x & x = x | x = min(x, x) = max(x, x) = x
        And | Or | MinU | MinS | MaxU | MaxS => Some(Term::Value(x)),
        // x - x = x ^ x = x % x = x >>u x = 0
        Sub | Xor | RemU | RemS | ShrU => Some(Term::zero(left.width)),
        // x + x = x << 1. Two values that are only equal may still have to be waited for.
        Add => (x == y).then(|| Term::with_constant(Shl, x, Bits::new(left.width, 1))),
        // (x <= x) = 1, (x < x) = 0
        Compare(predicate) => Some(Term::flag(predicate.accepts(std::cmp::Ordering::Equal))),
        Mul | DivU | DivS | CeilDivU | CeilDivS | FloorDivS | Shl | ShrS => None,
        Select | wiring!() | Float(_) => None,
    }
}

/// `(x + y) - y = (x - y) + y = (x ^ y) ^ y = x`.
pub fn cancel<V: View>(left: &Expression<V>) -> Found<V> {
    let inverses = [(Add, Sub), (Sub, Add), (Xor, Xor)];
    let (_, inverse) = inverses.into_iter().find(|&(own, _)| own == left.operator)?;
    let without = |whole, y| {
        let (_, operands) = left.view.applied(whole).filter(|&(own, _)| own == inverse)?;
        let is_first = inverse.is_commutative() && operands[0] == y;
        if operands[1] == y { Some(operands[0]) } else { is_first.then_some(operands[1]) }
    };
    let (first, second) = left.variables()?;
    let swapped = || without(second, first).filter(|_| left.operator.is_commutative());
    without(first, second).or_else(swapped).map(Term::Value)
}

/// `x & ~x = 0`, and `x | ~x = x ^ ~x = -1`.
pub fn complements<V: View>(left: &Expression<V>) -> Found<V> {
    let ((x, y), view) = (left.pair(), left.view);
    let applies = matches!(left.operator, And | Or | Xor)
        && (view.inverted(x) == Some(y) || view.inverted(y) == Some(x));
    let value = if left.operator == And { Bits::zero } else { Bits::ones };
    applies.then(|| Term::Constant(value(left.width)))
}
