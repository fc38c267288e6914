//! Floats in vector files, results, messages and waves.

use serde_json::json;

use crate::support::{Run, Scratch, read, shakedown};

const WIRES: &str =
    "handshake.func @top(%h: f16, %p: tuple<f64, bf16>) -> (f16, tuple<f64, bf16>) {
  return %h, %p : f16, tuple<f64, bf16>
}";

fn sim(scratch: &Scratch, vectors: &str) -> Run {
    scratch.write("wires.json", vectors);
    shakedown(["sim", &scratch.write("wires.mlir", WIRES)])
}

#[test]
fn every_spelling_is_read_and_results_are_written_alike() {
    let vectors = r#"{"inputs": {
      "h": [0.1, 2, -0.0, 6e-8, "1.5", "0x3c00", "nan", "inf", "-Infinity", "0xfe01"],
      "p": [[1e300, 1.23456]]}}"#;
    let outputs = sim(&Scratch::new(), vectors).arg("--json").succeeds().json()["outputs"].take();
    let halves = r#"[0.1,2.0,-0.0,6e-8,1.5,1.0,"nan","inf","-inf","0xfe01"]"#;
    assert_eq!(outputs["out0"].to_string(), halves);
    assert_eq!(outputs["out1"][0][0].as_f64(), Some(1e300));
    assert_eq!(outputs["out1"][0][1], json!(1.234));
}

#[test]
fn a_value_that_is_no_number_gets_its_place() {
    let refused = [
        (r#""one""#, "f16 takes a number"),
        ("true", "f16 takes a number"),
        (r#""1e""#, "f16 takes a number"),
        ("70000", "70000 does not fit in f16"),
        (r#""0x10000""#, r#""0x10000" does not fit in f16"#),
    ];
    for (value, message) in refused {
        let vectors = format!("{{\"inputs\": {{\"h\": [1,\n{value}]}}}}");
        let run = sim(&Scratch::new(), &vectors).exits_with(1);
        run.reports("wires.json:2:1").reports(&format!("inputs.h[1]: {message}"));
    }
}

#[test]
fn zeros_of_different_signs_differ() {
    let vectors = r#"{"inputs": {"h": [-0.0]}, "outputs": {"out0": [0]}}"#;
    let run = sim(&Scratch::new(), vectors).exits_with(1);
    assert!((run.stdout + &run.stderr).contains("-0.0 (0x8000)"));
}

#[test]
fn waves_have_each_float_as_a_real() {
    let scratch = Scratch::new();
    let waves = scratch.path("waves.vcd");
    sim(&scratch, r#"{"inputs": {"p": [[2.5, -3]]}}"#).args(["--vcd", &waves]).succeeds();
    let waves = read(waves);
    assert!(["p.field0.real", "r2.5 ", "r-3 "].iter().all(|text| waves.contains(text)), "{waves}");
}

#[test]
fn only_a_library_function_against_a_vector_file_has_a_tolerance() {
    let scratch = Scratch::new();
    let run = |op: &str, due: &str, flags: &[&str]| {
        let text = format!(
            "handshake.func @top(%x: f32) -> f32 {{\n%y = math.{op} %x : f32\nreturn %y : f32\n}}"
        );
        scratch.write(
            "one.json",
            format!(r#"{{"inputs": {{"x": [4]}}, "outputs": {{"out0": [{due}]}}}}"#),
        );
        shakedown(["sim", &scratch.write("one.mlir", text)]).args(flags)
    };
    run("log2", "2.0000002", &[]).succeeds().prints("the tolerance for floats was 1.9e-6");
    run("log2", "2.0001", &[]).exits_with(1);
    run("log2", "2.0000002", &["--tolerance", "0"]).exits_with(1).reports("--tolerance=0");
    run("sqrt", "2.0000002", &[]).exits_with(1);
    run("sqrt", "2.0001", &["--tolerance", "1e-3"]).succeeds();
    run("sqrt", "2", &["--tolerance", "nan"]).exits_with(2);
}

#[test]
fn a_bare_nan_is_told_to_take_quotes() {
    for value in ["NaN", "Infinity", "-Infinity"] {
        let vectors = format!(r#"{{"inputs": {{"h": [{value}]}}}}"#);
        sim(&Scratch::new(), &vectors).exits_with(1).reports(r#"write "nan", "inf" or "-inf""#);
    }
}
