//! Numbers, strings and symbols.

use num_bigint::BigInt;

use super::{Parser, Result};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::{Name, limits};

/// No integer within the width limit has more significant digits.
const MOST_DIGITS: usize = limits::INTEGER_WIDTH as usize / 3;

impl Parser<'_> {
    pub fn at_number(&self) -> bool {
        let rest = self.rest();
        rest.strip_prefix('-').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit())
    }

    /// Decimal or hexadecimal, with an optional minus sign.
    pub fn integer(&mut self) -> Result<BigInt> {
        let start = self.span();
        let negative = self.eat("-");
        let (prefix, radix) = if self.at("0x") { (2, 16) } else { (0, 10) };
        let length = self.run_length(prefix, |byte| char::from(byte).is_digit(radix));
        if length == 0 {
            return Err(self.expected("an integer"));
        }
        let digits = self.advance(prefix + length)[prefix..].trim_start_matches('0');
        if digits.len() > MOST_DIGITS {
            let message = format!("this integer has more than {} bits", limits::INTEGER_WIDTH);
            return Err(Diagnostic::error(self.span_from(start), message));
        }
        let magnitude = match u64::from_str_radix(digits, radix) {
            Ok(small) => small.into(),
            Err(_) => BigInt::parse_bytes(digits.as_bytes(), radix).unwrap_or_default(),
        };
        Ok(if negative { -magnitude } else { magnitude })
    }

    /// An integer that fits `T`.
    pub fn number<T: TryFrom<BigInt>>(&mut self) -> Result<T> {
        let start = self.span();
        T::try_from(self.integer()?).map_err(|_| self.out_of_range(start))
    }

    /// Decimal digits alone, as in `4x8xi32`, where `0x8` is no hexadecimal number.
    pub fn decimal<T: std::str::FromStr>(&mut self) -> Result<T> {
        let start = self.span();
        match self.run_length(0, |byte| byte.is_ascii_digit()) {
            0 => Err(self.expected("a number")),
            length => self.advance(length).parse().map_err(|_| self.out_of_range(start)),
        }
    }

    fn out_of_range(&self, start: Span) -> Diagnostic {
        let span = self.span_from(start);
        Diagnostic::error(span, format!("{} is out of range here", excerpt(self.source(span))))
    }

    /// The text of a literal such as `-1.5e+3`.
    pub(super) fn eat_float(&mut self) -> Option<Name> {
        let digits = |from: usize| from + self.run_length(from, |byte| byte.is_ascii_digit());
        let one_of = |at: usize, set: &[u8]| {
            self.rest().as_bytes().get(at).is_some_and(|byte| set.contains(byte))
        };
        let whole = digits(self.at("-").into());
        if !one_of(whole, b".") {
            return None;
        }
        let mut end = digits(whole + 1);
        if one_of(end, b"eE") {
            end = digits(end + 1 + usize::from(one_of(end + 1, b"+-")));
        }
        Some(self.advance(end).into())
    }

    pub fn string(&mut self) -> Result<Name> {
        let start = self.span();
        self.skip_string()?;
        let span = self.span_from(start);
        let literal = self.source(span);
        unescape(&literal[1..literal.len() - 1])
            .ok_or_else(|| Diagnostic::error(span, "this string has an unknown escape"))
    }

    pub(super) fn skip_string(&mut self) -> Result<()> {
        if !self.at("\"") {
            return Err(self.expected("a string"));
        }
        let mut bytes = self.rest().bytes().enumerate().skip(1);
        loop {
            match bytes.next() {
                Some((end, b'"')) => {
                    self.advance(end + 1);
                    return Ok(());
                }
                Some((_, b'\\')) => drop(bytes.next()),
                Some((_, b'\n')) | None => {
                    return Err(Diagnostic::error(self.span(), "this string is never closed"));
                }
                Some(_) => {}
            }
        }
    }

    /// The bytes of `"0x01FF"`.
    pub(super) fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.span();
        let text = self.string()?;
        let bytes = text.strip_prefix("0x").and_then(|digits| {
            digits.as_bytes().chunks(2).map(|pair| hex_byte(pair[0], *pair.get(1)?)).collect()
        });
        bytes.ok_or_else(|| Diagnostic::error(start, "expected `0x` and pairs of hex digits"))
    }

    /// A bare word or a string.
    pub fn name(&mut self) -> Result<Name> {
        if self.at("\"") { self.string() } else { self.keyword().map(Name::from) }
    }

    /// `@name` or `@"any name"`.
    pub fn symbol(&mut self) -> Result<Name> {
        if self.at("@\"") {
            self.advance(1);
            return self.string();
        }
        self.sigil_name("@").map(Name::from)
    }
}

fn unescape(escaped: &str) -> Option<Name> {
    let mut bytes = Vec::with_capacity(escaped.len());
    let mut rest = escaped.bytes();
    while let Some(byte) = rest.next() {
        bytes.push(match byte {
            b'\\' => match rest.next()? {
                b'n' => b'\n',
                b't' => b'\t',
                literal @ (b'"' | b'\\') => literal,
                high => hex_byte(high, rest.next()?)?,
            },
            plain => plain,
        });
    }
    Some(String::from_utf8_lossy(&bytes).into())
}

fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some((char::from(high).to_digit(16)? * 16 + char::from(low).to_digit(16)?) as u8)
}

/// An integer of a float type is its bits, which nobody means by a decimal one.
pub(super) fn integer_as_float(span: Span) -> Diagnostic {
    Diagnostic::error(span, "a float is not written as a decimal integer")
        .with_help("add a point, as in `1.0`, or give its bits, as in `0x3f800000`")
}
