//! Numbers and lists as text, for messages and printers.

use std::fmt;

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

impl<I: Iterator<Item: fmt::Display> + Clone> fmt::Display for Separated<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut items = self.0.clone().enumerate();
        items.try_for_each(|(i, item)| write!(f, "{}{item}", if i == 0 { "" } else { self.1 }))
    }
}
