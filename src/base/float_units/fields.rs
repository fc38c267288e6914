//! A float's fields and classes.

use super::word::{Word, concat};
use crate::base::float::Format;

#[derive(Clone, Copy)]
pub struct Float<'a> {
    pub format: Format,
    pub word: Word<'a>,
}

/// The width of a signed exponent that holds the sum of two, and a significand's leading zeros.
pub fn exponent_width(format: Format) -> u32 {
    format.exponent_bits() + 3
}

impl<'a> Float<'a> {
    pub fn new(format: Format, word: Word<'a>) -> Self {
        Self { format, word }
    }

    pub fn sign(self) -> Word<'a> {
        self.word.top()
    }

    /// All but the sign. As integers, magnitudes are in the order of their values, with NaN last.
    pub fn magnitude(self) -> Word<'a> {
        self.word.low(self.word.width - 1)
    }

    pub fn with_sign(self, sign: Word<'a>) -> Word<'a> {
        concat(&[sign, self.magnitude()])
    }

    /// The exponent field.
    pub fn field(self) -> Word<'a> {
        self.magnitude().high(self.format.exponent_bits())
    }

    pub fn fraction(self) -> Word<'a> {
        self.word.low(self.format.fraction_bits())
    }

    /// Subnormal or zero.
    pub fn is_tiny(self) -> Word<'a> {
        self.field().is_zero()
    }

    /// Infinite or NaN.
    pub fn is_special(self) -> Word<'a> {
        self.field().all()
    }

    pub fn is_zero(self) -> Word<'a> {
        self.is_tiny() & self.fraction().is_zero()
    }

    pub fn is_infinite(self) -> Word<'a> {
        self.is_special() & self.fraction().is_zero()
    }

    pub fn is_nan(self) -> Word<'a> {
        self.is_special() & self.fraction().any()
    }

    /// The fraction behind its hidden bit.
    pub fn significand(self) -> Word<'a> {
        concat(&[!self.is_tiny(), self.fraction()])
    }

    /// The biased exponent of the hidden bit, which is 1 for a subnormal.
    pub fn exponent(self) -> Word<'a> {
        concat(&[self.field().above(1), self.field().bit(0) | self.is_tiny()])
    }

    /// `exponent` at the width for arithmetic.
    pub fn wide_exponent(self) -> Word<'a> {
        self.exponent().resized(exponent_width(self.format))
    }

    /// The significand with its leading one at the top, and that bit's signed, biased exponent.
    pub fn normalized(self) -> (Word<'a>, Word<'a>) {
        let (zeros, exponent) = (self.significand().leading_zeros(), self.wide_exponent());
        let significand = self.significand().shifted_left(zeros).named("normalized");
        (significand, exponent - zeros.resized(exponent.width))
    }

    /// `value`, or NaN where `is_nan` is set.
    pub fn nan_or(self, is_nan: Word<'a>, value: Word<'a>) -> Word<'a> {
        is_nan.select(value.constant(self.format.nan()), value)
    }
}
