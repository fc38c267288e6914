//! What every layer shares: values, types, operators, source places and limits.

pub mod axi;
pub mod bits;
pub mod diagnostic;
pub mod directive;
pub mod error;
pub mod float;
pub mod float_units;
pub mod limits;
pub mod memory;
pub mod operator;
#[cfg(test)]
pub mod operator_cases;
pub mod source;
mod span;
pub mod stream;
pub mod translation;
pub mod types;
mod typing;

/// A name from the user's source. It is arbitrary text until an output format makes it legal.
pub type Name = std::sync::Arc<str>;

/// The bits needed to tell `count` things apart: ceil(log2 count), and 0 for one thing.
pub fn bits_to_count(count: u64) -> u32 {
    u64::BITS - count.saturating_sub(1).leading_zeros()
}

/// The greatest common divisor. That of zero and a number is the number.
pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// Such as "1 operand" or "2 operands".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Appends a number, several times as fast as `write!`.
pub fn push_decimal(text: &mut String, number: u64) {
    let (mut digits, mut start, mut rest) = ([0; 20], 20, number);
    while rest > 0 || start == digits.len() {
        start -= 1;
        (digits[start], rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    digits[start..].iter().for_each(|&digit| text.push(char::from(digit & 0x7f)));
}

/// The items with commas between them.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// Displays items with a separator between them.
pub struct Separated<I>(pub I, pub &'static str);

impl<I: Iterator<Item: std::fmt::Display> + Clone> std::fmt::Display for Separated<I> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut items = self.0.clone().enumerate();
        items.try_for_each(|(i, item)| write!(f, "{}{item}", if i == 0 { "" } else { self.1 }))
    }
}

/// Declares a typed handle: an index into one table that cannot be used on another.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $name {
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use handle;
