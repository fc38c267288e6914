//! Sums and comparisons of several words, as a ripple of instructions from the lowest word up.

use super::instruction::Code;
use super::nodes::Nodes;
use super::operators::word_widths;
use super::words::{Field, Fields};
use crate::base::operator::Predicate;

impl Nodes {
    /// `code` is `Add` or `Sub`.
    pub fn wide_sum(&mut self, code: Code, a: &[Field], b: &[Field], width: u32) -> Fields {
        // A sum has wrapped if it fell, and a difference if it rose.
        let wrapped = if code == Code::Add { Predicate::Ugt } else { Predicate::Ult };
        let mut carry = None;
        let word = |((&a, &b), bits)| {
            let partial = self.wrapping(code, a, b, bits);
            let first = self.compare(wrapped, a, partial, bits);
            let Some(carry_in) = carry.replace(first) else { return partial };
            let sum = self.wrapping(code, partial, carry_in, bits);
            let second = self.compare(wrapped, partial, sum, bits);
            carry = Some(self.wrapping(Code::Or, first, second, 1));
            sum
        };
        a.iter().zip(b).zip(word_widths(width)).map(word).collect()
    }

    /// The highest word that differs decides. Only the top one has a sign.
    pub fn wide_compare(&mut self, test: Predicate, a: &[Field], b: &[Field], width: u32) -> Field {
        let mut holds = None;
        for (index, bits) in word_widths(width).enumerate() {
            let test = if index + 1 == a.len() { test } else { test.unsigned() };
            let here = self.compare(test, a[index], b[index], bits);
            let is_equal = self.compare(Predicate::Eq, a[index], b[index], bits);
            holds = Some(holds.map_or(here, |below| self.select(is_equal, below, here, 1)));
        }
        holds.expect("a wide value has words")
    }
}
