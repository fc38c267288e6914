//! Addition: swap, align, add, normalize and round.

use super::fields::Float;
use super::round::Outcome;
use super::word::{Word, concat};

pub fn add<'a>(a: Float<'a>, b: Float<'a>) -> Word<'a> {
    let (format, precision) = (a.format, a.format.precision());
    let subtracts = (a.sign() ^ b.sign()).named("subtracts");
    let swaps = a.magnitude().less(b.magnitude()).named("swaps");
    let larger = swaps.select(b.significand(), a.significand()).named("larger");
    let smaller = swaps.select(a.significand(), b.significand()).named("smaller");
    let exponent = swaps.select(b.exponent(), a.exponent()).named("exponent");
    let distance = swaps.select(b.exponent() - a.exponent(), a.exponent() - b.exponent());

    // A guard bit, a round bit and a sticky bit below, and room for a carry above.
    let (aligned, sticky) = smaller.padded(2).shifted_right(distance.named("distance"));
    let addend = concat(&[aligned.named("aligned"), sticky]).resized(precision + 4);
    let sum = larger.padded(3).resized(precision + 4);
    let sum = sum.add_with_carry(addend.inverted_if(subtracts), subtracts).named("sum");

    // A one at the place of the least exponent stops the count there, and leaves a subnormal.
    let (limit, _) = sum.flag(true).padded(sum.width - 1).shifted_right(exponent);
    let zeros = (sum | limit.named("limit")).leading_zeros().named("zeros");
    let digits = sum.shifted_left(zeros).named("normalized").leading_sticky(precision + 2);

    let is_infinite = a.is_special() | b.is_special();
    let is_nan =
        is_infinite & larger.low(precision - 1).any() | a.is_special() & b.is_special() & subtracts;
    let sign = swaps.select(b.sign(), a.sign()) & !(subtracts & sum.is_zero());
    let outcome = Outcome { is_nan, is_infinite, ..Outcome::finite(format, sign) };
    outcome.round(digits, exponent.plus(1) - zeros.resized(exponent.width))
}
