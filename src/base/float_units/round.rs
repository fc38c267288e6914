//! The end of every unit: denormalization, rounding, overflow and the special results.

use super::word::{Word, concat};
use crate::base::bits_to_count;
use crate::base::float::{Format, Rounding};

/// What a result is apart from its digits. NaN goes before infinity, and that before zero.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    pub format: Format,
    pub rounding: Rounding,
    pub sign: Word<'a>,
    pub is_nan: Word<'a>,
    pub is_infinite: Word<'a>,
    /// Need not be set where the significand is zero.
    pub is_zero: Word<'a>,
}

impl<'a> Outcome<'a> {
    pub fn finite(format: Format, sign: Word<'a>) -> Self {
        let (rounding, never) = (Rounding::NearestEven, sign.flag(false));
        Self { format, rounding, sign, is_nan: never, is_infinite: never, is_zero: never }
    }

    /// Rounds a significand of any width whose top bit has the signed, biased `exponent`.
    pub fn normalize(self, significand: Word<'a>, exponent: Word<'a>) -> Word<'a> {
        self.pack(significand, exponent, significand.leading_zeros(), significand.width - 1)
    }

    /// `normalize`, where the leading one is among the top two bits.
    pub fn denormalize(self, significand: Word<'a>, exponent: Word<'a>) -> Word<'a> {
        self.pack(significand, exponent, significand.flag(false), 0)
    }

    /// `normalize`, where the leading one follows `zeros` zeros or one more, and `zeros` is at most
    /// `most_zeros`. One shifter both normalizes and denormalizes.
    pub fn pack(
        self,
        significand: Word<'a>,
        exponent: Word<'a>,
        zeros: Word<'a>,
        most_zeros: u32,
    ) -> Word<'a> {
        let kept = self.format.precision() + 2;
        let width = exponent.width.max(bits_to_count((most_zeros + kept).into()) + 2);
        let (exponent, zeros) = (exponent.sign_resized(width), zeros.resized(width));
        // Both are the exponent, less one, that the second bit has after the shift.
        let unshifted = exponent.plus(-2);
        let normal = unshifted - zeros;
        let is_tiny = normal.top().named("is_tiny");
        let left = is_tiny.select(unshifted, zeros);
        let right = (!left).plus(i64::from(most_zeros) + 1);

        let source = significand.leading_sticky(kept + most_zeros + 1);
        let (shifted, lost) = source.above(1).shifted_right(right);
        let window = concat(&[shifted.low(kept), lost | source.bit(0)]);
        self.round_either(window, normal.unless(is_tiny).low(width - 1))
    }

    /// Rounds `precision + 3` bits, the last sticky, with the leading one in either of the top two
    /// or else subnormal. `below` is the second bit's biased exponent, less one.
    fn round_either(self, window: Word<'a>, below: Word<'a>) -> Word<'a> {
        let (carries, kept) = (window.top(), window.width - 1);
        let digits = carries.select(window.leading_sticky(kept), window.low(kept));
        let below = below.resized(below.width + 1);
        self.round(digits, carries.select(below.plus(2), below.plus(1)))
    }

    /// Rounds `precision + 2` bits, of which the last is sticky. `exponent` is unsigned, and counts
    /// only where the top bit is set: without it the value is subnormal.
    pub fn round(self, digits: Word<'a>, exponent: Word<'a>) -> Word<'a> {
        let (format, bits) = (self.format, self.format.exponent_bits());
        let exponent = exponent.resized(exponent.width.max(bits));
        let (is_normal, odd, half, sticky) =
            (digits.top(), digits.bit(2), digits.bit(1), digits.bit(0));
        let (never, always) = (odd.flag(false), odd.flag(true));
        let (increments, reaches_infinity) = match self.rounding {
            Rounding::NearestEven => (half & (odd | sticky), always),
            Rounding::NearestAway => (half, always),
            Rounding::TowardZero => (never, never),
            Rounding::Up => (!self.sign & (half | sticky), !self.sign),
            Rounding::Down => (self.sign & (half | sticky), self.sign),
        };
        let field = exponent.low(bits).unless(!is_normal);
        let truncated = concat(&[field, digits.bits(2, format.fraction_bits())]);
        // A carry out of the fraction is right for the exponent too, up to infinity.
        let rounded =
            (truncated + increments.named("rounds_up").resized(truncated.width)).named("rounded");

        let too_large = exponent.above(bits).any() | exponent.low(bits).all();
        let overflows = (is_normal & too_large & !self.is_zero).named("overflows");
        let is_special = self.is_nan | self.is_infinite | overflows & reaches_infinity;
        let is_largest = overflows & !reaches_infinity & !is_special;
        let fixed = concat(&[
            (is_special | is_largest).sign_resized(bits - 1),
            is_special,
            self.is_nan | is_largest,
            is_largest.sign_resized(format.fraction_bits() - 1),
        ]);
        let is_fixed = is_special | overflows | self.is_zero;
        concat(&[self.sign & !self.is_nan, is_fixed.select(fixed, rounded)])
    }
}
