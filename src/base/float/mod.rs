//! IEEE 754 floating point: the formats, the operators, their values and their circuits.
//!
//! `value` defines each operator on a soft-float library, and `units` builds it from integer
//! operators. Only the elementary functions, which no standard fixes to the bit, are defined by
//! their units.

mod format;
mod operator;
#[cfg(test)]
mod tests;
mod text;
pub mod units;
mod value;

pub use format::Format;
pub use operator::{Class, Elementary, FloatOp, FloatOperator, Relation, Rounding, Slot};
