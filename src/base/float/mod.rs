//! IEEE 754 floating point: the formats, the operators and their values.
//!
//! `value` defines each operator on a soft-float library, and `elementary` the functions that no
//! standard fixes to the bit. The circuits in `float_units` share no code with those, only the
//! constants of `curves` and `real`.

pub(super) mod curves;
mod elementary;
mod format;
mod noise;
mod operator;
pub(super) mod real;
mod scaling;
mod text;
mod value;

pub use format::Format;
pub use noise::Noise;
pub use operator::{Class, Elementary, FloatOp, FloatOperator, Relation, Rounding, Slot};
