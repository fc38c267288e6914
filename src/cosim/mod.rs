//! Drives the reference, the model and Verilator, and compares them.
//!
//! A `series` takes inputs from `vectors` or `stimulus`, has `run` step a `device` against the
//! `environment`, and has `verdict` compare. `waits`, `explanation` and `cure` say why a run stopped.

pub mod activity;
mod bench;
mod case;
mod coverage;
mod cure;
mod device;
mod environment;
mod explanation;
mod lockstep;
pub mod notation;
mod options;
mod outcome;
mod run;
mod series;
mod stimulus;
#[cfg(test)]
mod tests;
mod vectors;
mod verdict;
mod waits;
pub mod waves;

use crate::base::error::Error;
use crate::compile::Circuit;
pub use bench::Bench;
pub use device::{Device, Fault};
pub use lockstep::{Check, CheckOptions, check};
pub use options::{DEFAULT_MAX_CYCLES, FULL_ROUND, RunOptions};
pub use outcome::{JSON_VERSION, Outcome};

/// Runs a circuit in the built-in cycle model, and compares what comes out with the vector file's
/// outputs, or else with what the source gives as written. It needs no outside program.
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
