//! Floats as inputs: read from a vector file, or drawn at random.

use fastrand::Rng;

use super::number::{NumberError, whole_number};
use super::values::{Interval, Mix};
use crate::base::bits::{Bits, word_mask};
use crate::base::float::Format;

/// In a short column, one float in so many is a corner.
const CORNER_ODDS: usize = 8;

pub enum FloatError {
    NoNumber,
    TooLarge,
}

/// A decimal number, a name such as `-inf`, or bits after `0x`.
pub fn float(text: &str, format: Format) -> Result<Bits, FloatError> {
    if text.starts_with("0x") || text.starts_with("0X") {
        return match whole_number(text, format.width()) {
            Ok(bits) => Bits::fitting(format.width(), &bits).ok_or(FloatError::TooLarge),
            Err(NumberError::TooLarge) => Err(FloatError::TooLarge),
            Err(NumberError::NotWhole) => Err(FloatError::NoNumber),
        };
    }
    match format.parse(text) {
        Some(value) if format.to_f64(&value).is_infinite() => Err(FloatError::TooLarge),
        Some(value) => Ok(value),
        None => match &*text.to_ascii_lowercase() {
            "nan" => Ok(format.nan()),
            "inf" | "+inf" | "infinity" => Ok(format.infinity(false)),
            "-inf" | "-infinity" => Ok(format.infinity(true)),
            _ => Err(FloatError::NoNumber),
        },
    }
}

/// Within `interval` if there is one, and otherwise mostly from 1/16 to 16 in magnitude. Only a
/// varied column has corners, and about one of them, since one NaN spoils a whole sum.
pub fn column(
    random: &mut Rng,
    format: Format,
    mix: Mix,
    interval: Option<Interval>,
    length: usize,
) -> Vec<Bits> {
    let (bias, top) = (format.bias() as u64, word_mask(format.exponent_bits()));
    let value = |_| {
        let fraction = random.u64(..) & word_mask(format.fraction_bits());
        let (exponent, fraction) = match (interval, mix) {
            (Some(Interval { low, high }), _) => {
                let low = low.max(0) as f64;
                return format.nearest(low + random.f64() * (high as f64 - low));
            }
            // Few values, so that some are equal and some sums are exact.
            (None, Mix::Palette) => return format.nearest(f64::from(random.i8(-4..=4)) / 2.0),
            (None, Mix::Varied) if random.usize(..length.max(CORNER_ODDS)) == 0 => {
                let exponents = [0, 0, 1, top - 1, top, random.u64(1..top)];
                (exponents[random.usize(..exponents.len())], fraction * u64::from(random.bool()))
            }
            (None, _) => (random.u64(bias - 4..bias + 4), fraction),
        };
        format.from_fields(random.bool() && mix != Mix::Narrow, exponent, fraction)
    };
    (0..length).map(value).collect()
}
