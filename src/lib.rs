//! Turns Handshake dataflow graphs and imperative kernels into checked ready/valid SystemVerilog.
#![allow(dead_code, unused_imports)]

// In layers: a module uses only those above it.
mod base;

mod syntax;

mod graph;

mod schedule;

mod kernel;

mod frontend;

mod analysis;

mod passes;

mod interface;

mod reference;

mod model;

mod emit;

mod compile;

mod verilator;

mod cosim;

mod report;

mod cli;

pub use base::diagnostic::Source;
pub use base::error::{Error, ErrorKind};
pub use compile::{Circuit, Options, compile, optimize};
pub use cosim::{CheckOptions, Outcome, RunOptions, check, simulate};
pub use passes::BufferStrategy;

#[doc(hidden)]
pub use cli::run as run_command_line;
