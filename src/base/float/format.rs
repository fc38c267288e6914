//! The four formats, and the layout of their bits: a sign, a biased exponent and a fraction.

use std::fmt;

use crate::base::bits::{Bits, word_mask};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Format {
    F16,
    BF16,
    F32,
    F64,
}

impl Format {
    pub const ALL: [Format; 4] = [Self::F16, Self::BF16, Self::F32, Self::F64];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["f16", "bf16", "f32", "f64"][self as usize]
    }

    pub fn width(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    pub fn exponent_bits(self) -> u32 {
        [5, 8, 8, 11][self as usize]
    }

    pub fn fraction_bits(self) -> u32 {
        [10, 7, 23, 52][self as usize]
    }

    /// The bits of the significand, with the hidden one.
    pub fn precision(self) -> u32 {
        self.fraction_bits() + 1
    }

    /// The exponent field of 1.0, and also the largest exponent.
    pub fn bias(self) -> i64 {
        (1 << (self.exponent_bits() - 1)) - 1
    }

    pub fn with_fields(self, negative: bool, exponent: u64, fraction: u64) -> Bits {
        let high = u64::from(negative) << self.exponent_bits() | exponent;
        Bits::new(self.width(), high << self.fraction_bits() | fraction)
    }

    pub fn one(self) -> Bits {
        self.with_fields(false, self.bias() as u64, 0)
    }

    pub fn negative_zero(self) -> Bits {
        self.with_fields(true, 0, 0)
    }

    pub fn infinity(self, negative: bool) -> Bits {
        self.with_fields(negative, word_mask(self.exponent_bits()), 0)
    }

    /// The one NaN that operations give: positive, quiet and without a payload.
    pub fn nan(self) -> Bits {
        self.with_fields(false, word_mask(self.exponent_bits()), 1 << (self.fraction_bits() - 1))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
