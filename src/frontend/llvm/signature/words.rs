//! The words of a memory that holds values of a C type.
//!
//! ```text
//! struct { short x, y; } [4][8]                   4 x 8 words, each a struct
//! struct { int count; short samples[8000]; }      8002 words of 16 bits
//! ```
//!
//! A struct that is too large for one word is cut into plain words, with its members where C puts them.

use super::c_type::{CType, Kind};
use crate::base::gcd;
use crate::base::limits::INTEGER_WIDTH;

impl CType {
    pub fn fits_a_word(&self) -> bool {
        self.bytes <= u64::from(INTEGER_WIDTH / 8)
    }

    /// The dimensions in which the words of one value lie, and their type.
    pub fn words(&self) -> (Vec<Option<u64>>, Self) {
        let (mut lengths, mut ty) = (Vec::new(), self);
        loop {
            if let Kind::Array { element, length } = &ty.kind {
                lengths.push(*length);
                ty = element;
            } else if let Some(inner) = ty.wrapped() {
                ty = inner;
            } else if ty.fits_a_word() {
                return (lengths, ty.clone());
            } else {
                let word = ty.plain_word();
                lengths.push(Some(ty.bytes / word.bytes));
                return (lengths, word);
            }
        }
    }

    /// The only member of a `std::array`, or of a struct that is too large for a word.
    fn wrapped(&self) -> Option<&Self> {
        let Kind::Struct(members) = &self.kind else { return None };
        let [only] = &members[..] else { return None };
        let is_std_array =
            only.name.contains("_elems") && matches!(only.ty.kind, Kind::Array { .. });
        (is_std_array || !self.fits_a_word() && only.ty.bytes == self.bytes).then_some(&only.ty)
    }

    /// As wide as the numbers of its largest array, so that those take one access each. It is an
    /// integer unless all the numbers are floats of one format.
    fn plain_word(&self) -> Self {
        let numbers = self.numbers(1);
        let largest = numbers.iter().max_by_key(|(ty, count)| ty.bytes.saturating_mul(*count));
        let bytes = largest.map_or(1, |(ty, _)| gcd(ty.bytes, self.bytes));
        match largest {
            Some(&(float @ Self { kind: Kind::Float(_), .. }, _))
                if float.bytes == bytes && numbers.iter().all(|&(ty, _)| ty == float) =>
            {
                float.clone()
            }
            _ => Self::integer((bytes as u32).saturating_mul(8), bytes),
        }
    }

    /// The type of each member that is a number, and how many of it there are in `count` values.
    fn numbers(&self, count: u64) -> Vec<(&Self, u64)> {
        match &self.kind {
            Kind::Array { element, length } => {
                element.numbers(count.saturating_mul(length.unwrap_or(0)))
            }
            Kind::Struct(members) => members.iter().flat_map(|own| own.ty.numbers(count)).collect(),
            Kind::Integer { .. } | Kind::Float(_) | Kind::Pointer(_) | Kind::Stream { .. } => {
                vec![(self, count)]
            }
        }
    }
}
