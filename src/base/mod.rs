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
mod text;
pub mod translation;
pub mod types;
mod typing;

pub use text::{Separated, count, listed, push_decimal};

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
