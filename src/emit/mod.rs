//! The final graph to SystemVerilog.
