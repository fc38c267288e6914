//! Reads a float in a vector file.

use super::number::{NumberError, whole_number};
use crate::base::bits::Bits;
use crate::base::float::Format;

pub enum FloatError {
    NoNumber,
    TooLarge,
}

/// Whether it has a point or an exponent, or is a name such as `nan`.
pub fn is_spelled_as_float(text: &str) -> bool {
    text.contains(['.', 'e', 'E', 'n', 'N']) && !text.contains(['x', 'X'])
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
