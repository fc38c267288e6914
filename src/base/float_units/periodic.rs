//! Sine and cosine of any finite argument, with Payne and Hanek's reduction.

use super::exponential::{is_near_zero, places, round_product};
use super::fields::{Float, exponent_width};
use super::polynomial;
use super::round::Outcome;
use super::word::Word;
use crate::base::float::curves::Curve;
use crate::base::float::real::two_over_pi;

/// No float is nearer to a multiple of pi/2 than `2^-(precision + CANCELLED_BITS)` of it.
const CANCELLED_BITS: u32 = 10;

/// The magnitude in quarter turns, with two bits before the point. The bits of 2/pi that would only
/// give whole turns are shifted out before the product.
fn quarter_turns(a: Float<'_>) -> Word<'_> {
    let (format, precision) = (a.format, a.format.precision());
    let kept = 2 + precision + CANCELLED_BITS + places(format);
    let width = kept + precision;
    // At the largest exponent, the window of 2/pi ends this many places after the point.
    let last = format.bias() as u32 + width - 2 - format.fraction_bits();
    let digits = a.word.constant(two_over_pi(last)).resized(last.max(width));
    let (window, _) = digits.shifted_right((!a.field()).plus(-1));
    a.significand().times(window.low(width).named("two_over_pi")).bits(precision, kept)
}

/// The sine of a number of quarter turns, with its sign flipped where `negates` is set.
fn sine<'a>(a: Float<'a>, turns: Word<'a>, negates: Word<'a>) -> Word<'a> {
    let (format, places) = (a.format, places(a.format));
    let falls = turns.bit(turns.width - 2);
    let angle = turns.low(turns.width - 2).inverted_if(falls).named("reduced");
    let zeros = angle.leading_zeros().named("zeros");
    let ratio = polynomial::evaluate(Curve::SineRatio, angle.high(places + 1), places);
    let product = angle.shifted_left(zeros).high(places + 1).times(ratio);
    let width = exponent_width(format);
    let exponent = zeros.number(width, format.bias() + 1) - zeros.resized(width);
    let outcome =
        Outcome { is_nan: a.is_special(), ..Outcome::finite(format, turns.top() ^ negates) };
    round_product(outcome, product, exponent)
}

pub fn sin(a: Float<'_>) -> Word<'_> {
    is_near_zero(a).select(a.word, sine(a, quarter_turns(a), a.sign()))
}

pub fn cos(a: Float<'_>) -> Word<'_> {
    let turns = quarter_turns(a);
    let quarter = turns.flag(true).padded(turns.width - 2).resized(turns.width);
    sine(a, turns + quarter, a.word.flag(false))
}
