//! Comparisons, class tests, minima and maxima.

use super::fields::Float;
use super::word::Word;
use crate::base::float::{Class, Relation};

/// Whether `a` is less, with -0 less than +0. For equal bits it may say either.
fn precedes<'a>(a: Float<'a>, b: Float<'a>) -> Word<'a> {
    let by_magnitude = a.magnitude().less(b.magnitude()) ^ a.sign();
    (a.sign() ^ b.sign()).select(a.sign(), by_magnitude)
}

pub fn compare<'a>(a: Float<'a>, b: Float<'a>, relation: Relation) -> Word<'a> {
    let holds = |outcome| a.word.flag(relation.includes(outcome));
    let equal = a.word.equals(b.word) | a.is_zero() & b.is_zero();
    let unequal = precedes(a, b).select(holds(Relation::LESS), holds(Relation::GREATER));
    let ordered = equal.select(holds(Relation::EQUAL), unequal);
    (a.is_nan() | b.is_nan()).select(holds(Relation::UNORDERED), ordered)
}

pub fn classify(a: Float<'_>, class: Class) -> Word<'_> {
    match class {
        Class::Nan => a.is_nan(),
        Class::Infinite => a.is_infinite(),
        Class::Finite => !a.is_special(),
        Class::Normal => !a.is_special() & !a.is_tiny(),
    }
}

/// The minimum or the maximum. It is NaN if either operand is.
pub fn extreme<'a>(a: Float<'a>, b: Float<'a>, greatest: bool) -> Word<'a> {
    let is_first = precedes(a, b) ^ a.word.flag(greatest);
    a.nan_or(a.is_nan() | b.is_nan(), is_first.select(a.word, b.word))
}

/// The minimum or the maximum. It is NaN only if both operands are.
pub fn extreme_number<'a>(a: Float<'a>, b: Float<'a>, greatest: bool) -> Word<'a> {
    let is_first = b.is_nan() | !a.is_nan() & (precedes(a, b) ^ a.word.flag(greatest));
    a.nan_or(a.is_nan() & b.is_nan(), is_first.select(a.word, b.word))
}
