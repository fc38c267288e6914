//! The emitted SystemVerilog, as other tools see it.

mod proofs;
