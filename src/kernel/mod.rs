//! Imperative input: its IR, its passes, and its lowering to a graph.

pub mod interpret;
pub mod ir;
pub mod passes;
