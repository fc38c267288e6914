//! Imperative input: its IR, its passes, and its lowering to a graph.

pub mod interpret;
pub mod ir;
mod lower;
pub mod passes;

pub use lower::{Lowered, if_convert, lower, lower_nest};
