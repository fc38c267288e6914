//! Reads a whole number exactly, however it is written: `12`, `0xc`, `12.0`, `1.2e+01`.

use num_bigint::{BigInt, BigUint};

#[derive(Debug, PartialEq, Eq)]
pub enum NumberError {
    /// It has a fraction, or is no number at all.
    NotWhole,
    TooLarge,
}

/// Parsing is quadratic, so a number that plainly has more than `most_bits` is not parsed.
pub fn whole_number(text: &str, most_bits: u32) -> Result<BigInt, NumberError> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, (digits, zeros)) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, (plain_digits(digits, 16)?, 0)),
        Some(("0o" | "0O", digits)) => (8, (plain_digits(digits, 8)?, 0)),
        Some(("0b" | "0B", digits)) => (2, (plain_digits(digits, 2)?, 0)),
        _ => (10, decimal(unsigned)?),
    };
    let digits = digits.trim_start_matches('0');
    if digits.is_empty() {
        return Ok(BigInt::ZERO);
    }
    if zeros.saturating_add(digits.len() as u64) > u64::from(most_bits) {
        return Err(NumberError::TooLarge);
    }
    let significand = BigUint::parse_bytes(digits.as_bytes(), radix).expect("only digits are left");
    let magnitude = BigInt::from(significand * BigUint::from(10u8).pow(zeros as u32));
    Ok(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// At least one digit, without the underscores that may follow it.
fn plain_digits(text: &str, radix: u32) -> Result<String, NumberError> {
    let is_digit = |c: char| c.is_digit(radix);
    (text.starts_with(is_digit) && text.chars().all(|c| c == '_' || is_digit(c)))
        .then(|| text.replace('_', ""))
        .ok_or(NumberError::NotWhole)
}

/// The significant digits, and how many zeros follow them: `1.50e3` gives `15` and 2.
fn decimal(text: &str) -> Result<(String, u64), NumberError> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = if fraction.is_empty() { String::new() } else { plain_digits(fraction, 10)? };
    let digits = plain_digits(integer, 10)? + &fraction;
    let power = plain_digits(exponent.strip_prefix(['-', '+']).unwrap_or(exponent), 10)?;
    // No text is long enough to tell a larger power from this one.
    let power = i128::from(power.parse().unwrap_or(u64::MAX / 2).min(u64::MAX / 2));
    let power = if exponent.starts_with('-') { -power } else { power };

    let significant = digits.trim_end_matches('0');
    let zeros = power + (digits.len() - significant.len()) as i128 - fraction.len() as i128;
    match u64::try_from(zeros) {
        Ok(zeros) => Ok((significant.to_owned(), zeros)),
        Err(_) if significant.is_empty() => Ok((String::new(), 0)),
        Err(_) => Err(NumberError::NotWhole),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_exact_value() {
        let spellings = [
            ("2.0", "2"),
            ("2.", "2"),
            ("+2", "2"),
            ("1e3", "1000"),
            ("1E+03", "1000"),
            ("-0.0", "0"),
            ("1.000000000000000000e+00", "1"),
            ("-1.25e2", "-125"),
            ("2500e-2", "25"),
            ("0.001e3", "1"),
            ("0e-99999999999999999999999", "0"),
            ("0.0e99999999999999999999999", "0"),
            ("9007199254740993.0", "9007199254740993"),
            ("1.2345678901234567890123e25", "12345678901234567890123000"),
            ("1_000", "1000"),
            ("0x1e3", "483"),
        ];
        for (text, value) in spellings {
            assert_eq!(whole_number(text, 128), Ok(value.parse().unwrap()), "{text}");
        }
    }

    #[test]
    fn fractions_and_huge_powers_are_refused() {
        let fractions = ["2.5", "1e-1", "1.0000000000000000000001", "1e-99999999999999999999999"];
        for text in fractions.into_iter().chain(["", "-", ".", "e3", "1e", "1e+-3", "1.2.0", "NaN"])
        {
            assert_eq!(whole_number(text, 128), Err(NumberError::NotWhole), "{text}");
        }
        for text in ["1e200", "1e99999999999999999999999"] {
            assert_eq!(whole_number(text, 128), Err(NumberError::TooLarge), "{text}");
        }
    }
}
