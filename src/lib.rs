//! Turns Handshake dataflow graphs and imperative kernels into checked ready/valid SystemVerilog.
//!
//! [`compile`] makes a [`Circuit`] of MLIR text, [`simulate`] runs it in the cycle model, and
//! [`check`] runs its SystemVerilog in Verilator beside the model. [`optimize`] prints the IR.
//! [`translate`] reads C and C++ for them.
//!
//! ```
//! use shakedown::{Options, Source};
//!
//! let text = "func.func @twice(%a: i8) -> i8 {
//!   %b = arith.addi %a, %a : i8
//!   return %b : i8
//! }";
//! let circuit = shakedown::compile(Source::new("twice.mlir", text), &Options::default())?;
//! assert!(circuit.systemverilog().contains("module twice ("));
//! # Ok::<(), shakedown::Error>(())
//! ```
#![deny(unsafe_code)]
#![warn(missing_docs)]

// In layers: a module uses only those above it.
mod base;

mod algebra;

mod target;

mod syntax;

mod graph;

mod nest;

mod schedule;

mod explore;

mod kernel;

mod raise;

mod frontend;

mod analysis;

mod passes;

mod interface;

mod bus;

mod reference;

mod model;

mod emit;

mod compile;

mod workspace;

mod clang;

mod verilator;

mod cosim;

mod report;

mod cli;

pub use base::diagnostic::Source;
pub use base::error::{Error, ErrorKind};
pub use base::memory::MemoryKind;
pub use clang::translate;
pub use compile::{Budget, Circuit, MemoryOptions, Options, compile, optimize};
pub use cosim::{CheckOptions, Outcome, RunOptions, check, simulate};
pub use passes::BufferStrategy;
pub use target::Family;

#[doc(hidden)]
pub use cli::run as run_command_line;

#[cfg(doctest)]
#[doc = include_str!("../docs/reference/library.md")]
struct LibraryPage;
