//! Identities of comparisons.

use super::Found;
use super::wires::both_extended;
use crate::algebra::{Expression, Term, View};
use crate::base::bits::Bits;
use crate::base::operator::Operator::{Add, Compare, Select, Xor};
use crate::base::operator::Predicate::*;

/// `x cmp c`, where c is at an end of the range.
pub fn against_a_bound<V: View>(left: &Expression<V>) -> Found<V> {
    let (Compare(predicate), (x, c)) = (left.operator, left.by_constant()?) else { return None };
    let width = c.width();
    if !matches!(predicate, Eq | Ne) {
        let least = if predicate.is_signed() { Bits::signed_min(width) } else { Bits::zero(width) };
        // (x < MIN) = 0, (x <= MAX) = 1
        if predicate.holds(&least, c) == predicate.holds(&least.not(), c) {
            return Some(Term::flag(predicate.holds(&least, c)));
        }
    }
    // (p == 1) = p, (p == 0) = ~p
    (width == 1).then(|| match predicate.holds(&Bits::ones(1), c) {
        true => Term::Value(x),
        false => Term::Value(x).not(1),
    })
}

/// `~(x < y) = x >= y`, and likewise for every predicate.
pub fn negated<V: View>(left: &Expression<V>) -> Found<V> {
    let (comparison, _) = left.by_constant().filter(|(_, mask)| mask.is_ones())?;
    let (Compare(predicate), &[x, y]) = left.view.applied(comparison)? else { return None };
    let pays = !left.view.is_shared(comparison) && left.view.is_droppable(left.operands[1]);
    (left.operator == Xor && pays).then(|| Term::compare(predicate.negated(), x, y))
}

/// Leaves only `==` and `<`.
pub fn to_equal_or_less<V: View>(left: &Expression<V>) -> Found<V> {
    let (Compare(predicate), (x, y)) = (left.operator, left.pair()) else { return None };
    match predicate {
        // x > y = y < x
        Sgt | Ugt => Some(Term::compare(predicate.swapped(), y, x)),
        // x != y = ~(x == y), x >= y = ~(x < y), x <= y = ~(x > y)
        Ne | Sle | Sge | Ule | Uge => Some(Term::compare(predicate.negated(), x, y).not(1)),
        Eq | Slt | Ult => None,
    }
}

/// `(ext(x) == ext(y)) = (x == y)`.
pub fn equal_extensions<V: View>(left: &Expression<V>) -> Found<V> {
    let (_, narrow, _) = (left.operator == Compare(Eq)).then(|| both_extended(left))??;
    Some(Term::apply(Compare(Eq), narrow, 1))
}

/// `x == c`, where x is made with constants.
pub fn equal_to_constant<V: View>(left: &Expression<V>) -> Found<V> {
    let (value, c) = left.by_constant().filter(|_| left.operator == Compare(Eq))?;
    // (x + a == c) = (x == c - a)
    if let Some((Add, x, a)) = left.view.with_constant(value) {
        return Some(Term::apply(Compare(Eq), [Term::Value(x), Term::Constant(c.sub(a))], 1));
    }
    // ((p ? a : b) == c) = p ? a == c : b == c
    let (Select, &[p, a, b]) = left.view.applied(value)? else { return None };
    let equals = |arm| Some(Term::flag(left.view.constant(arm)? == c));
    Some(Term::apply(Select, [Term::Value(p), equals(a)?, equals(b)?], 1))
}
