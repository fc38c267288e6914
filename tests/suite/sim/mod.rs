//! `sim`: the model, the reference, vector files and the reports on a run that stops.

mod command;
mod cycles;
mod stimulus;
mod stops;
mod vectors;

use serde_json::Value;
use shakedown::{BufferStrategy, Error, Options, Outcome, RunOptions, Source};

use crate::support::run_data_tests;

/// Runs a design as it is written, with only the buffers that it cannot do without.
fn try_run(
    design: &str,
    vectors: &str,
    adjust: impl FnOnce(&mut RunOptions),
) -> Result<Outcome, Error> {
    let mut options = Options::default();
    (options.buffers, options.passes) =
        (BufferStrategy::Minimal, Some(vec!["lower-kernels".into()]));
    let circuit = shakedown::compile(Source::new("test.mlir", design), &options).unwrap();
    let mut options = RunOptions::default();
    options.vectors = Some(Source::new("test.json", vectors));
    adjust(&mut options);
    shakedown::simulate(&circuit, &options)
}

/// The JSON of one run without stalls.
fn run(design: &str, vectors: Value) -> Value {
    json(try_run(design, &vectors.to_string(), |_| {}))
}

fn json(outcome: Result<Outcome, Error>) -> Value {
    serde_json::from_str(&outcome.unwrap().to_json()).unwrap()
}

#[track_caller]
fn assert_passes(result: &Value) {
    assert_eq!(result["passed"], true, "{result:#}");
}

/// `text` may be anywhere in the failure.
#[track_caller]
fn assert_fails(result: &Value, kind: &str, text: &str) {
    assert_eq!(result["failure"]["kind"], kind, "{result:#}");
    assert!(result["failure"].to_string().contains(text), "no `{text}` in {result:#}");
}

#[test]
fn random_inputs() {
    run_data_tests("sim");
}
