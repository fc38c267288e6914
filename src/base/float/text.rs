//! Floats to decimal text and back.

use super::Format;
use crate::base::bits::Bits;

/// More than the digits of any float, written out in full.
const LONGEST_DECIMAL: usize = 1_200;

impl Format {
    /// A decimal number such as `-1.5e3`, rounded once. One that is too large gives an infinity.
    pub fn parse(self, text: &str) -> Option<Bits> {
        let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
        let double: f64 = text.parse().ok().filter(|_| is_plain)?;
        match self {
            Self::F32 => Some(Bits::new(32, text.parse::<f32>().ok()?.to_bits().into())),
            // The library's time grows with the square of the digits, and with the exponent.
            Self::F16 | Self::BF16 if double.is_normal() && text.len() <= LONGEST_DECIMAL => {
                self.nearest_to_decimal(text)
            }
            Self::F16 | Self::BF16 | Self::F64 => Some(self.nearest(double)),
        }
    }

    /// As MLIR reads a literal: to a double first, and from there to the format.
    pub fn parse_literal(self, text: &str) -> Option<Bits> {
        text.parse().ok().map(|double| self.nearest(double))
    }

    /// The shortest decimal number that `parse` takes back to a finite `value`.
    pub fn decimal(self, value: &Bits) -> Option<String> {
        let double = Some(self.to_f64(value)).filter(|double| double.is_finite())?;
        match self {
            Self::F64 => Some(format!("{double:?}")),
            Self::F32 => Some(format!("{:?}", double as f32)),
            Self::F16 | Self::BF16 => {
                let mut ever_longer = (0..).map(|decimals| format!("{double:.decimals$e}"));
                let shortest = ever_longer.find(|text| self.parse(text).as_ref() == Some(value))?;
                Some(format!("{:?}", shortest.parse::<f64>().ok()?))
            }
        }
    }

    /// An MLIR literal: decimal with a point where that is exact, and else the bits.
    pub fn literal(self, value: &Bits) -> String {
        let with_point =
            |text: String| if text.contains('.') { text } else { text.replace('e', ".0e") };
        let is_exact = |text: &String| self.parse_literal(text).as_ref() == Some(value);
        self.decimal(value)
            .map(with_point)
            .filter(is_exact)
            .unwrap_or_else(|| format!("{value:#x}"))
    }
}
