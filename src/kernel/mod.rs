//! Imperative input: its IR, its passes, and its lowering to a graph.

pub mod ir;
