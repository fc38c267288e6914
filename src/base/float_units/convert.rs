//! Conversions between formats, to and from integers, and to whole numbers.

use super::fields::{Float, exponent_width};
use super::round::Outcome;
use super::word::{Word, concat};
use crate::base::bits_to_count;
use crate::base::float::{Format, Rounding};

pub fn to_format(a: Float<'_>, to: Format, rounding: Rounding) -> Word<'_> {
    let (from, digits) = (a.format, to.precision() + 2);
    let (is_nan, is_infinite) = (a.is_nan(), a.is_special());
    let outcome = Outcome { rounding, is_nan, is_infinite, ..Outcome::finite(to, a.sign()) };
    let width = exponent_width(from).max(exponent_width(to));
    let rebiased = |exponent| Word::sign_resized(exponent, width).plus(to.bias() - from.bias());
    match to.bias().cmp(&from.bias()) {
        std::cmp::Ordering::Equal => {
            outcome.round(a.significand().leading_sticky(digits), a.field())
        }
        std::cmp::Ordering::Less => {
            outcome.denormalize(a.significand(), rebiased(a.wide_exponent()))
        }
        // Even the least subnormal is normal in the wider range.
        std::cmp::Ordering::Greater => {
            let (significand, exponent) = a.normalized();
            let exponent = rebiased(exponent).low(to.exponent_bits());
            outcome.round(significand.leading_sticky(digits), exponent)
        }
    }
}

pub fn from_integer(value: Word<'_>, signed: bool, format: Format) -> Word<'_> {
    let sign = value.top() & value.flag(signed);
    let magnitude = value.negated_if(sign).named("magnitude");
    let zeros = magnitude.leading_zeros().named("zeros");
    let digits = magnitude.shifted_left(zeros).named("normalized");
    let highest = format.bias() + i64::from(value.width) - 1;
    let width = bits_to_count(highest as u64 + 1);
    let exponent = value.number(width, highest) - zeros.resized(width);
    Outcome::finite(format, sign).round(digits.leading_sticky(format.precision() + 2), exponent)
}

pub fn to_integer(a: Float<'_>, signed: bool, width: u32) -> Word<'_> {
    // The bits of the largest magnitude that both the format and the integer hold.
    let bits = (width - u32::from(signed)).min(a.format.bias() as u32 + 1);
    let highest = a.format.bias() + i64::from(bits) - 1;
    let distance = (!a.field().resized(a.format.exponent_bits() + 1)).plus(highest + 1);
    let magnitude = match bits {
        0 => distance.zeros(width),
        _ => a.significand().leading(bits).shifted_right(distance).0.resized(width),
    };
    let (saturates, sign) = (distance.top().named("saturates"), a.sign());
    if !signed {
        return saturates.select(magnitude.like(-1), magnitude).unless(sign | a.is_nan());
    }
    let extreme = (!magnitude.zeros(width)).above(1);
    let extreme = concat(&[sign.flag(false), extreme]).inverted_if(sign);
    saturates.select(extreme, magnitude.negated_if(sign)).unless(a.is_nan())
}

/// Adds to the magnitude what carries into the units where it must round up, and clears the rest.
pub fn to_whole(a: Float<'_>, rounding: Rounding) -> Word<'_> {
    let (format, magnitude, sign) = (a.format, a.magnitude(), a.sign());
    let exponent = a.field().resized(format.exponent_bits() + 1).plus(-format.bias());
    let (mask, _) = a.fraction().like(-1).shifted_right(exponent.low(format.exponent_bits()));
    let below_half = mask.named("fraction_mask").above(1).resized(mask.width);
    let half = mask ^ below_half;
    let is_odd = (a.significand() & half.padded(1)).any();

    let from_half = a.field().equals(a.field().like(format.bias() - 1));
    let (increment, reaches_one) = match rounding {
        Rounding::NearestEven => (is_odd.select(half, below_half), from_half & a.fraction().any()),
        Rounding::NearestAway => (half, from_half),
        Rounding::TowardZero => (mask.like(0), sign.flag(false)),
        Rounding::Up => (mask.unless(sign), !sign & !a.is_zero()),
        Rounding::Down => (mask.unless(!sign), sign & !a.is_zero()),
    };
    let whole = (magnitude + increment.resized(magnitude.width)) & !mask.resized(magnitude.width);
    let below_one = sign.constant(format.one()).low(magnitude.width).unless(!reaches_one);
    a.nan_or(a.is_nan(), concat(&[sign, exponent.top().select(below_one, whole)]))
}
