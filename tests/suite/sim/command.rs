//! The `sim` command: its files, flags and output.

use vcd::{Command, Parser, Value};

use crate::support::mlir::LONG_LOOP;
use crate::support::{Scratch, read, shakedown};

const SWAP: &str = "handshake.func @swap(%pair: tuple<i4, i8>) -> tuple<i8, i4> {
  %x, %y = unpack %pair : tuple<i4, i8>
  %swapped = pack %y, %x : tuple<i8, i4>
  %late = buffer [1] seq %swapped : tuple<i8, i4>
  return %late : tuple<i8, i4>
}";

#[test]
fn the_vector_file_beside_the_design_is_used_and_the_outputs_are_printed() {
    let scratch = Scratch::new();
    let design = scratch.write("swap.mlir", SWAP);
    shakedown(["sim", &design]).succeeds().prints("on random inputs");
    scratch.write("swap.json", r#"{"inputs": {"pair": [[1, 2], [3, 4]]}}"#);
    shakedown(["sim", &design]).succeeds().prints("out0: [[2,1], [4,3]]\n");
    shakedown(["sim", &design, "--random"]).succeeds().prints("on random inputs");
}

#[test]
fn the_seed_alone_decides_a_run() {
    let runs = |flags: &[&str]| {
        shakedown(["sim", "-", "--json"]).args(flags).stdin(SWAP).succeeds().json()
    };
    let series = runs(&["--seed", "5", "--stall", "40"]);
    assert_eq!(series, runs(&["--seed", "5", "--stall", "40"]));
    let third = runs(&["--seed", "7", "--stall", "40", "--runs", "1"]);
    assert_eq!(series["runs"][2], third["runs"][0]);
    assert_ne!(series["outputs"], third["outputs"]);
}

#[test]
fn the_printed_command_repeats_a_failure() {
    let scratch = Scratch::new();
    let design = scratch.write("it's $HOME.mlir", SWAP);
    let vectors = scratch
        .write("a b.json", r#"{"inputs": {"pair": [[1, 2]]}, "outputs": {"out0": [[1, 2]]}}"#);
    let flags =
        ["--vectors", &vectors, "--stall", "50", "--seed", "9", "--buffers", "all", "--json"];
    let first = shakedown(["sim", &design])
        .args(flags)
        .exits_with(1)
        .reports("to repeat: shakedown sim")
        .json();
    let command = first["repeat"].as_str().unwrap().replacen("shakedown", "\"$0\"", 1) + " --json";
    let again = crate::support::tool("sh", ["-c", &command, env!("CARGO_BIN_EXE_shakedown")])
        .exits_with(1)
        .json();
    assert_eq!(again, first);
}

#[test]
fn wrong_flags_are_wrong_usage() {
    for flags in [["--stall", "100"], ["--runs", "0"], ["--max-cycles", "0"], ["--vectors", "-"]] {
        shakedown(["sim", "-"]).args(flags).stdin(SWAP).exits_with(2);
    }
}

#[test]
fn waves_have_the_source_names_and_fields() {
    let scratch = Scratch::new();
    let (design, waves) = (scratch.write("swap.mlir", SWAP), scratch.path("swap.vcd"));
    let vectors = r#"{"inputs": {"pair": [[3, 200]]}}"#;
    shakedown(["sim", &design, "--vectors", "-", "--vcd", &waves]).stdin(vectors).succeeds();
    let text = read(&waves);
    let mut parser = Parser::new(text.as_bytes());
    let field =
        parser.parse_header().unwrap().find_var(&["swap", "model", "late.field0"]).unwrap().code;
    let (mut time, mut changes) = (0, Vec::new());
    for command in parser {
        match command.unwrap() {
            Command::Timestamp(now) => time = now,
            Command::ChangeVector(code, bits) if code == field => {
                changes.push((time, bits.to_string()))
            }
            _ => {}
        }
    }
    let unknown = || Value::X.to_string();
    assert_eq!(changes, [(0, unknown()), (20, "11001000".into()), (30, unknown())]);
}

#[test]
fn an_instance_tree_too_large_to_expand_is_refused() {
    let mut design =
        "handshake.func @f0(%a: i8) -> i8 { %b = buffer [1] seq %a : i8  return %b : i8 }"
            .to_string();
    for level in 1..60 {
        let callee = level - 1;
        design += &format!(
            "\nhandshake.func @f{level}(%a: i8) -> i8 {{ %b = instance @f{callee}(%a) : (i8) -> i8
             %c = instance @f{callee}(%b) : (i8) -> i8  return %c : i8 }}"
        );
    }
    shakedown(["sim", "-"]).stdin(design).exits_with(1).reports("the most that can be simulated");
}

#[test]
fn a_printed_kernel_circuit_runs_like_its_source() {
    let kernel = "func.func @top(%m: memref<8xi8>, %k: i8) {
      %zero = arith.constant 0 : index  %one = arith.constant 1 : index  %end = arith.constant 8 : index
      scf.for %i = %zero to %end step %one {
        %v = memref.load %m[%i] : memref<8xi8>
        %w = arith.addi %v, %k : i8
        memref.store %w, %m[%i] : memref<8xi8>
      }
      return
    }";
    let lowered =
        shakedown(["opt", "-", "--passes", "lower-kernels"]).stdin(kernel).succeeds().stdout;
    shakedown(["sim", "-"]).stdin(lowered).succeeds().prints("compared with the source");
}

#[test]
fn verify_each_says_when_it_gives_up() {
    let scratch = Scratch::new();
    let design = scratch.write("top.mlir", LONG_LOOP);
    let verify = |trips: u32| {
        scratch.write("top.json", format!(r#"{{"inputs": {{"in0": [{trips}], "in1": 1}}}}"#));
        shakedown(["sim", &design, "--verify-each"]).succeeds()
    };
    assert_eq!(verify(3).stderr, "");
    verify(3_000_000).reports("did not verify every pass: the source takes too long");
}
