//! Drives the reference, the model and Verilator, and compares them.
//!
//! A `bench` holds a circuit with its source. A `series` takes inputs from `stimulus`, has `running`
//! step the model or a `lockstep` device, and has `diagnosis` judge each run for the `outcome`.
//! For C and C++, `native` says what is due.

mod bench;
mod diagnosis;
mod failure;
mod lockstep;
mod native;
pub mod notation;
mod options;
mod outcome;
mod problem;
mod recording;
mod running;
mod series;
mod stimulus;
#[cfg(test)]
mod tests;

use crate::base::error::Error;
use crate::compile::Circuit;
pub use bench::Bench;
pub use lockstep::{Check, CheckOptions, check};
pub use options::{DEFAULT_MAX_CYCLES, DEFAULT_NATIVE_SECONDS, RunOptions};
pub use outcome::{JSON_VERSION, Outcome};
pub use problem::Account;
pub use recording::{activity, waves};

/// Runs a circuit in the built-in cycle model, and compares what comes out with the vector file's
/// outputs, or else with what the source gives as written. It needs no outside program, but
/// for C and C++ without a vector file: they are compiled and run natively to see what is due.
///
/// A run that fails is an [`Outcome`]; an error means that nothing could be run.
///
/// ```
/// use shakedown::{Options, RunOptions, Source};
///
/// let text = "handshake.func @twice(%a: i8) -> i8 {
///   %b = arith.addi %a, %a : i8
///   return %b : i8
/// }";
/// let circuit = shakedown::compile(Source::new("twice.mlir", text), &Options::default())?;
/// let mut options = RunOptions::default();
/// let vectors = r#"{"inputs": {"a": [1, 2]}, "outputs": {"out0": [2, 4]}}"#;
/// options.vectors = Some(Source::new("twice.json", vectors));
/// assert!(shakedown::simulate(&circuit, &options)?.passed());
/// # Ok::<(), shakedown::Error>(())
/// ```
pub fn simulate(circuit: &Circuit, options: &RunOptions) -> Result<Outcome, Error> {
    let bench = Bench::new(circuit, options)?;
    Ok(bench.run(&mut bench.model()?, bench.runs_for_model()))
}
