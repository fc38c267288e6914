//! Division, remainder and square root, by restoring digit recurrences of one bit a step.
//!
//! Each step adds a negated operand, since a subtraction would invert it again in every stage.

use super::Form;
use super::fields::Float;
use super::round::Outcome;
use super::word::{Word, concat, repeat};
use crate::base::bits_to_count;

/// Takes `state` through `count` steps. In a loop, it keeps the widths that it starts with.
fn steps<'a>(
    form: Form,
    count: u32,
    state: &[Word<'a>],
    step: impl Fn(&[Word<'a>]) -> Vec<Word<'a>>,
) -> Vec<Word<'a>> {
    if form == Form::Unrolled {
        return (0..count).fold(state.to_vec(), |state, _| step(&state));
    }
    let counter = state[0].zeros(bits_to_count(count.into()));
    repeat(&[state, &[counter]].concat(), |all| {
        let counter = all[state.len()].named("step");
        let next = [step(&all[..state.len()]), vec![counter.plus(1)]].concat();
        (next, !counter.equals(counter.like(i64::from(count) - 1)))
    })
}

/// Whether the trial subtraction went below zero, and what is left: one bit less than `partial`.
fn restore<'a>(partial: Word<'a>, negated: Word<'a>) -> (Word<'a>, Word<'a>) {
    let (trial, kept) = (partial + negated, partial.width - 1);
    (trial.top(), trial.top().select(partial.low(kept), trial.low(kept)).named("remainder"))
}

fn negated(divisor: Word<'_>) -> Word<'_> {
    (!divisor.resized(divisor.width + 1)).plus(1).named("divisor")
}

pub fn divide<'a>(a: Float<'a>, b: Float<'a>, form: Form) -> Word<'a> {
    let (format, count) = (a.format, a.format.precision() + 2);
    let ((dividend, a_exponent), (divisor, b_exponent)) = (a.normalized(), b.normalized());
    let divisor = negated(divisor);
    let borrows = divisor.zeros(if form == Form::Iterative { count } else { 0 });
    let last = steps(form, count, &[dividend.resized(divisor.width), borrows], |state| {
        let (borrow, left) = restore(state[0], divisor);
        vec![left.padded(1), concat(&[state[1], borrow]).named("borrows")]
    });
    let outcome = Outcome {
        is_nan: a.is_nan()
            | b.is_nan()
            | a.is_special() & b.is_special()
            | a.is_zero() & b.is_zero(),
        is_infinite: a.is_special() | b.is_zero(),
        is_zero: b.is_special(),
        ..Outcome::finite(format, a.sign() ^ b.sign())
    };
    let quotient = concat(&[!last[1], last[0].any()]).named("quotient");
    outcome.denormalize(quotient, (a_exponent - b_exponent).plus(format.bias()))
}

/// Always a loop, of one step for each binade between the operands.
pub fn remainder<'a>(a: Float<'a>, b: Float<'a>) -> Word<'a> {
    let ((dividend, a_exponent), (divisor, b_exponent)) = (a.normalized(), b.normalized());
    let is_nan = a.is_special() | b.is_nan() | b.is_zero();
    let is_less = a.magnitude().less(b.magnitude());
    let (divisor, distance) =
        (negated(divisor), (a_exponent - b_exponent).unless(is_nan | is_less));
    let last = repeat(&[dividend.resized(divisor.width), distance], |state| {
        let (_, left) = restore(state[0], divisor);
        (vec![left.padded(1), state[1].named("steps_left").plus(-1)], state[1].any())
    });
    let reduced = Outcome::finite(a.format, a.sign()).normalize(last[0].above(1), b_exponent);
    a.nan_or(is_nan, is_less.select(a.word, reduced))
}

pub fn square_root(a: Float<'_>, form: Form) -> Word<'_> {
    let (format, count) = (a.format, a.format.precision() + 1);
    let (significand, exponent) = a.normalized();
    // Twice the root's biased exponent, and one more where the radicand is from 2 to 4.
    let doubled = exponent.plus(format.bias());
    let radicand = significand.resized(count);
    let radicand = doubled.bit(0).select(significand.padded(1), radicand).named("radicand");

    let known = if form == Form::Iterative { count } else { 1 };
    let first = [radicand, radicand.zeros(known + 1), radicand.number(known, -1)];
    let last = steps(form, count, &first, |state| {
        let (radicand, partial, inverted_root) = (state[0], state[1], state[2]);
        // The negative of 4 * root + 1.
        let trial = concat(&[radicand.flag(true), inverted_root, radicand.number(2, 3)]);
        let (borrow, left) = restore(concat(&[partial, radicand.high(2)]), trial);
        vec![radicand.padded(2).low(count), left, concat(&[inverted_root, borrow]).named("borrows")]
    });
    let outcome = Outcome {
        is_nan: a.is_nan() | a.sign() & !a.is_zero(),
        is_infinite: a.is_special(),
        ..Outcome::finite(format, a.sign())
    };
    // A root is never halfway between two floats, so the remainder need not be looked at.
    let digits = concat(&[!last[2].low(count), radicand.flag(true)]);
    outcome.round(digits, doubled.bits(1, format.exponent_bits()))
}
