//! Buffer placement, narrowing and fusion on Handshake graphs.

mod counters;
mod rates;
mod streams;

use shakedown::{BufferStrategy, Circuit, Options, Outcome, RunOptions, Source, compile, simulate};

use crate::support::run_data_tests;

#[test]
fn strategies() {
    run_data_tests("buffers");
}

#[test]
fn narrowing() {
    run_data_tests("narrow");
}

#[test]
fn fusion() {
    run_data_tests("fuse");
}

fn build(text: &str, passes: &[&str], buffers: BufferStrategy, period: Option<f32>) -> Circuit {
    let mut options = Options::default();
    options.passes = Some(passes.iter().map(|&pass| pass.into()).collect());
    (options.buffers, options.period) = (buffers, period);
    compile(Source::new("test.mlir", text), &options).unwrap_or_else(|e| panic!("{e}\n{text}"))
}

/// One run without stalls, which must agree with the reference.
fn run(text: &str, circuit: &Circuit, inputs: serde_json::Value) -> Outcome {
    run_vectors(text, circuit, serde_json::json!({ "inputs": inputs }))
}

fn run_vectors(text: &str, circuit: &Circuit, vectors: serde_json::Value) -> Outcome {
    let vectors = vectors.to_string();
    let mut options = RunOptions::default();
    options.vectors = Some(Source::new("test.json", &vectors));
    (options.stall, options.runs, options.max_cycles) = (Some(0), Some(1), 100_000);
    let outcome = simulate(circuit, &options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(outcome.passed(), "{}\n{text}\n{vectors}", outcome.messages().join("\n"));
    outcome
}
