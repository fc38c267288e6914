//! Identities of selects.

use super::Found;
use crate::algebra::{Expression, Term, View};
use crate::base::operator::Operator::*;
use crate::base::operator::Predicate;

/// `(1 ? x : y) = (0 ? y : x) = (p ? x : x) = x`.
pub fn decided<V: View>(left: &Expression<V>) -> Found<V> {
    let &[p, x, y] = left.operands else { return None };
    match left.view.constant(p) {
        Some(p) => Some(Term::Value(if p.is_zero() { y } else { x })),
        None => left.view.same(x, y).then_some(Term::Value(x)),
    }
}

/// `(~p ? x : y) = (p ? y : x)`.
pub fn inverted_condition<V: View>(left: &Expression<V>) -> Found<V> {
    let &[not_p, x, y] = left.operands else { return None };
    Some(Term::apply(Select, [left.view.inverted(not_p)?, y, x].map(Term::Value), left.width))
}

/// `(p ? (p ? x : z) : y) = (p ? x : (p ? z : y)) = (p ? x : y)`.
pub fn nested<V: View>(left: &Expression<V>) -> Found<V> {
    let p = left.operands[0];
    let arm = |side: usize| {
        let inner = left.view.applied(left.operands[side]);
        let inner = inner.filter(|&(operator, operands)| operator == Select && operands[0] == p);
        inner.map_or(left.operands, |(_, operands)| operands)[side]
    };
    let operands = [p, arm(1), arm(2)];
    (operands != left.operands).then(|| Term::apply(Select, operands.map(Term::Value), left.width))
}

/// `(p ? 1 : 0) = p`, in one bit.
pub fn own_condition<V: View>(left: &Expression<V>) -> Found<V> {
    let &[p, a, b] = left.operands else { return None };
    let (a, b) = (left.view.constant(a)?, left.view.constant(b)?);
    (left.width == 1 && a.is_one() && b.is_zero()).then_some(Term::Value(p))
}

/// `(p ? 1 : 0) = zext(p)`, and `(p ? -1 : 0) = sext(p)`.
pub fn to_extension<V: View>(left: &Expression<V>) -> Found<V> {
    let &[p, a, b] = left.operands else { return None };
    let (a, b) = (left.view.constant(a)?, left.view.constant(b)?);
    let extension = if a.is_ones() { SignExtend } else { ZeroExtend };
    (b.is_zero() && (a.is_one() || a.is_ones())).then(|| Term::Value(p).cast(extension, left.width))
}

/// A select of one bit with a constant arm.
pub fn to_gate<V: View>(left: &Expression<V>) -> Found<V> {
    let (&[p, x, y], 1) = (left.operands, left.width) else { return None };
    let is_one = |arm| left.view.constant(arm).map(|c| c.is_one());
    let (gate, p, other) = match (is_one(x), is_one(y)) {
        // (p ? 1 : y) = p | y
        (Some(true), _) => (Or, Term::Value(p), y),
        // (p ? 0 : y) = ~p & y
        (Some(false), _) => (And, Term::Value(p).not(1), y),
        // (p ? x : 1) = ~p | x
        (None, Some(true)) => (Or, Term::Value(p).not(1), x),
        // (p ? x : 0) = p & x
        (None, Some(false)) => (And, Term::Value(p), x),
        (None, None) => return None,
    };
    Some(Term::apply(gate, [p, Term::Value(other)], 1))
}

/// `min(x, y) = (x < y ? x : y)`, and `max(x, y) = (x < y ? y : x)`.
pub fn from_extremum<V: View>(left: &Expression<V>) -> Found<V> {
    let (x, y) = left.pair();
    let less = if matches!(left.operator, MinS | MaxS) { Predicate::Slt } else { Predicate::Ult };
    let arms = if matches!(left.operator, MinU | MinS) { [x, y] } else { [y, x] };
    let [set, clear] = arms.map(Term::Value);
    Some(Term::apply(Select, [Term::compare(less, x, y), set, clear], left.width))
}
