//! Exponentials, logarithms, powers and the hyperbolic tangent.
//!
//! Before its last rounding each result is within a quarter of a unit in the last place, so a
//! result that the format can hold is exact.

use super::fields::{Float, exponent_width};
use super::polynomial;
use super::round::Outcome;
use super::word::{Word, concat};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::float::Format;
use crate::base::float::curves::Curve;
use crate::base::float::real::Real;

/// The fraction bits of the fixed-point arithmetic.
pub fn places(format: Format) -> u32 {
    format.precision() + 5
}

/// Rounds a product of factors near 1, whose leading one is among its top five bits.
pub fn round_product<'a>(outcome: Outcome<'a>, product: Word<'a>, exponent: Word<'a>) -> Word<'a> {
    let product = product.leading(outcome.format.precision() + 7);
    let zeros = concat(&[product.high(3), product.flag(true)]).leading_zeros();
    outcome.pack(product, exponent, zeros, 3)
}

fn constant<'a>(like: Word<'a>, value: &Real, whole_bits: u32, places: u32) -> Word<'a> {
    like.constant(Bits::from_signed(whole_bits + places, &value.fixed(places)))
}

/// 2 to the power of a number, given as its sign, a significand, and the unbiased exponent of that
/// significand's top bit. An exponent past the format's must mean a result out of range.
fn power_of_two<'a>(
    outcome: Outcome<'a>,
    negative: Word<'a>,
    significand: Word<'a>,
    exponent: Word<'a>,
) -> Word<'a> {
    let (format, places) = (outcome.format, places(outcome.format));
    let whole_bits = format.exponent_bits() + 2;
    let distance = (!exponent).plus(whole_bits.into());
    let (fixed, _) = significand.leading(whole_bits + places).shifted_right(distance);
    // Inverting is off by one in the last place, and needs no carry.
    let fixed = fixed.resized(fixed.width + 2).inverted_if(negative).named("fixed_point");
    let is_huge = distance.top();
    let outcome = Outcome {
        is_infinite: outcome.is_infinite | is_huge & !negative & !outcome.is_zero,
        is_zero: outcome.is_zero | is_huge & negative,
        ..outcome
    };
    let power = polynomial::evaluate(Curve::Exp2, fixed.low(places), places);
    round_product(outcome, power, fixed.above(places).plus(format.bias() + 1))
}

fn unbiased(a: Float<'_>) -> Word<'_> {
    a.wide_exponent().plus(-a.format.bias())
}

fn positive(a: Float<'_>) -> Outcome<'_> {
    Outcome { is_nan: a.is_nan(), ..Outcome::finite(a.format, a.word.flag(false)) }
}

pub fn exp2(a: Float<'_>) -> Word<'_> {
    power_of_two(positive(a), a.sign(), a.significand(), unbiased(a))
}

pub fn exp(a: Float<'_>) -> Word<'_> {
    let places = places(a.format) + a.format.exponent_bits();
    let log2_e = constant(a.word, &(&Real::from(1) / &Real::ln_2()), 1, places);
    power_of_two(positive(a), a.sign(), a.significand().times(log2_e), unbiased(a).plus(1))
}

/// The logarithm of the magnitude, with a relative error of about `2^-places`: its sign, and its
/// absolute value with `exponent_bits + 1` bits before the point.
///
/// The magnitude is `2^e * (1 + t)` with `t` from -1/4 to 1/2, and `log(1 + t)` is `t` times a
/// ratio near 1, which keeps the precision where the result is small.
fn logarithm(a: Float<'_>, is_natural: bool, places: u32) -> (Word<'_>, Word<'_>) {
    let (significand, exponent) = a.normalized();
    let fraction = significand.low(a.format.fraction_bits());
    let is_halved = fraction.top();
    let t = is_halved.select(fraction.sign_resized(fraction.width + 1), fraction.padded(1));
    let t = concat(&[is_halved, t]).named("reduced");
    let whole = exponent.add_with_carry(exponent.like(-a.format.bias()), is_halved);
    let whole = whole.sign_resized(a.format.exponent_bits() + 2);

    let curve = if is_natural { Curve::LogRatio } else { Curve::Log2Ratio };
    let ratio = polynomial::evaluate(curve, fraction, places);
    let (product, point) = (t.signed_times(ratio), a.format.precision() + places + 1);
    let base = match is_natural {
        true => {
            let kept = places + 2;
            let multiple = whole.signed_times(constant(a.word, &Real::ln_2(), 1, kept));
            multiple.low(whole.width + kept).padded(point - kept)
        }
        false => whole.padded(point),
    };
    let sum = (base + product.sign_resized(base.width)).named("logarithm");
    (sum.top(), sum.low(sum.width - 1).negated_if(sum.top()))
}

pub fn log(a: Float<'_>, is_natural: bool) -> Word<'_> {
    let format = a.format;
    let (sign, magnitude) = logarithm(a, is_natural, places(format));
    let outcome = Outcome {
        is_nan: a.is_nan() | a.sign() & !a.is_zero(),
        is_infinite: a.is_special() | a.is_zero(),
        ..Outcome::finite(format, sign | a.is_zero())
    };
    let top = format.bias() + i64::from(format.exponent_bits());
    outcome.normalize(magnitude, sign.number(exponent_width(format), top))
}

/// `2^(y * log2 |x|)`, with C's special cases.
pub fn pow<'a>(x: Float<'a>, y: Float<'a>) -> Word<'a> {
    let format = x.format;
    // The logarithm's error is multiplied by as much as the largest exponent.
    let places = places(format) + format.exponent_bits();
    let (is_below_one, logarithm) = logarithm(x, false, places);
    let zeros = logarithm.leading_zeros();
    let product = logarithm.shifted_left(zeros).leading(places + 2).times(y.significand());
    let exponent = unbiased(y).plus(i64::from(format.exponent_bits()) + 1);
    let exponent = exponent - zeros.resized(exponent.width);

    // The bits of y from its units down, at the top of a word.
    let is_large = !unbiased(y).is_below(format.precision().into());
    let places_of_y = unbiased(y).low(bits_to_count(format.precision().into()));
    let (from_units, is_small) = (y.significand().shifted_left(places_of_y), unbiased(y).top());
    let is_whole = is_large | !is_small & from_units.low(format.fraction_bits()).is_zero();
    let is_odd = is_whole & !is_large & from_units.top();

    let one = x.word.constant(format.one());
    let is_unit = x.magnitude().equals(one.low(one.width - 1));
    let is_extreme = x.is_special() | x.is_zero();
    let shrinks = (is_below_one | x.is_zero()) ^ y.sign();
    let is_out_of_range = is_extreme | y.is_special();
    let outcome = Outcome {
        is_infinite: is_out_of_range & !shrinks,
        is_zero: is_out_of_range & shrinks,
        ..Outcome::finite(format, x.sign() & is_odd)
    };
    let power = power_of_two(outcome, shrinks, product, exponent);
    let power = is_unit.select(Float::new(format, one).with_sign(outcome.sign), power);
    let is_nan = x.is_nan() | y.is_nan() | x.sign() & !is_extreme & !is_whole;
    (y.is_zero() | is_unit & !x.sign()).select(one, x.nan_or(is_nan, power))
}

/// Whether an odd function with slope 1 at zero rounds to its argument.
pub fn is_near_zero(a: Float<'_>) -> Word<'_> {
    unbiased(a).is_below(-i64::from(a.format.precision() / 2) - 1)
}

/// The argument times a ratio that `Curve::TanhRatio` has for each binade below 32.
pub fn tanh(a: Float<'_>) -> Word<'_> {
    let (format, places, exponent) = (a.format, places(a.format), unbiased(a));
    let (below_quarter, _) = a.significand().leading(places).shifted_right(!exponent.plus(2));
    let by_binade = concat(&[exponent.plus(3).low(3), a.fraction().leading(places)]);
    let argument = exponent.is_below(-2).select(below_quarter.resized(places + 3), by_binade);
    let product = a.significand().times(polynomial::evaluate(Curve::TanhRatio, argument, places));
    let top = exponent.unless(!exponent.top()).plus(format.bias() + 2);
    let rounded = round_product(Outcome::finite(format, a.sign()), product, top);
    let limit = Float::new(format, a.word.constant(format.one())).with_sign(a.sign());
    a.nan_or(
        a.is_nan(),
        is_near_zero(a).select(a.word, exponent.is_below(5).select(rounded, limit)),
    )
}
