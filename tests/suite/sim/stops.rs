//! Runs that finish, deadlock, livelock or go out of range, and what is said of each.

use serde_json::{Value, json};

use super::{assert_fails, assert_passes, json, run, try_run};
use crate::support::{read, repository, shakedown};

fn faulty(name: &str) -> (String, Value) {
    let file = |extension| read(repository(&format!("examples/faulty/{name}.{extension}")));
    (file("mlir"), serde_json::from_str(&file("json")).unwrap())
}

#[test]
fn the_help_for_an_empty_ring_works() {
    let (design, vectors) = faulty("empty_ring");
    let result = run(&design, vectors.clone());
    assert_fails(
        &result,
        "deadlock",
        "addi (line 4) waits for a token on %before from buffer (line 3)",
    );
    assert_fails(&result, "deadlock", "give that buffer `{initValues = [0]}`");
    assert_fails(&result, "deadlock", "input `x`: 3 of 3 tokens not taken");
    assert_passes(&run(&design.replace("seq %sum", "seq %sum {initValues = [0]}"), vectors));
}

#[test]
fn the_help_for_a_short_fifo_works_and_is_the_smallest() {
    let (design, vectors) = faulty("short_fifo");
    let with_slots =
        |slots| run(&design.replace("[4] fifo", &format!("[{slots}] fifo")), vectors.clone());
    assert_fails(
        &with_slots(4),
        "deadlock",
        "%waiting (line 6) needs 4 more slots: make that `buffer [8] fifo`",
    );
    assert_fails(
        &with_slots(4),
        "deadlock",
        "pack (line 5) waits for buffer (line 6) to take %sample",
    );
    assert_fails(&with_slots(7), "deadlock", "needs 1 more slot");
    assert_passes(&with_slots(8));
}

#[test]
fn faults_are_diagnosed_with_default_flags_and_without_expected_outputs() {
    for (name, help) in [("empty_ring", "lacks an initial token"), ("short_fifo", "more slots")] {
        let path = format!("examples/faulty/{name}.mlir");
        shakedown(["sim", &path]).exits_with(1).reports("deadlock").reports(help);
        let inputs = json!({"inputs": faulty(name).1["inputs"]}).to_string();
        shakedown(["sim", &path, "--vectors", "-"]).stdin(inputs).exits_with(1).reports(help);
    }
    shakedown(["sim", "examples/faulty/empty_ring.mlir", "--random"])
        .exits_with(1)
        .reports("initial token");
}

const SUM: &str =
    "handshake.func @top(%a: i8, %b: i8) -> i8 { %x = arith.addi %a, %b : i8  return %x : i8 }";

#[test]
fn inputs_may_be_left_over_unless_a_token_is_missing() {
    let mut vectors = json!({"inputs": {"a": [1, 2, 3], "b": [1]}});
    assert_passes(&run(SUM, vectors.clone()));
    vectors["outputs"] = json!({"out0": [2, 3]});
    assert_fails(&run(SUM, vectors), "deadlock", "input `b` is starved: it ran out after 1 token");
}

#[test]
fn a_run_without_a_token_does_not_pass() {
    assert_fails(
        &run(SUM, json!({"inputs": {"a": [1]}})),
        "nothing_compared",
        "input `b` is starved",
    );
}

const HALVE: &str = "handshake.func @top(%a: i32) -> i32 {
  %v = merge %a, %half : i32
  %odd = arith.trunci %v : i32 to i1
  %done, %again = cond_br %odd, %v : i32
  %one = arith.constant 1 : i32
  %half = arith.shrui %again, %one : i32
  return %done : i32
}";

#[test]
fn a_state_that_repeats_is_a_livelock() {
    let result = run(HALVE, json!({"inputs": {"a": [0]}, "outputs": {"out0": [1]}}));
    assert_fails(&result, "livelock", "%half (line 6)");
}

#[test]
fn a_kernel_that_loops_for_ever_is_not_taken_for_starved() {
    let kernel = "func.func @top(%a: i8) -> i8 {
      cf.br ^again(%a : i8)
    ^again(%v: i8):
      %odd = arith.trunci %v : i8 to i1
      %twice = arith.addi %v, %v : i8
      cf.cond_br %odd, ^done, ^again(%twice : i8)
    ^done:
      return %v : i8
    }";
    let mut vectors = json!({"inputs": {"in0": [3, 2], "in1": 2}});
    for outputs in [None, Some(json!({"out0": [3, 0], "out1": 2}))] {
        outputs.into_iter().for_each(|outputs| vectors["outputs"] = outputs);
        let result =
            json(try_run(kernel, &vectors.to_string(), |options| options.max_cycles = 1000));
        assert_fails(&result, "livelock", "livelock after cycle");
        assert_eq!(result["failure"]["help"], Value::Null);
    }
}

#[test]
fn the_cycle_limit_is_exact() {
    let vectors = r#"{"inputs": {"a": [1048576]}, "outputs": {"out0": [1]}}"#;
    let within = |cycles| json(try_run(HALVE, vectors, |options| options.max_cycles = cycles));
    let needed = within(1000)["cycles"].as_u64().unwrap();
    assert_passes(&within(needed));
    assert_fails(&within(needed - 1), "cycle_limit", "raise --max-cycles");
}

#[test]
fn a_part_that_never_rests_hides_neither_the_end_nor_a_deadlock() {
    let with_counter = |design: &str| {
        let counter = "%count = buffer [1] seq %next {initValues = [0]} : i32
          %step = arith.constant 1 : i32  %next = arith.addi %count, %step : i32  return";
        design.replace("return", counter)
    };
    assert_passes(&run(
        &with_counter(SUM),
        json!({"inputs": {"a": [1], "b": [2]}, "outputs": {"out0": [3]}}),
    ));
    let (ring, vectors) = faulty("empty_ring");
    let result = json(try_run(&with_counter(&ring), &vectors.to_string(), |options| {
        options.max_cycles = 5000
    }));
    assert_fails(&result, "deadlock", "lacks an initial token");
}

#[test]
fn a_select_out_of_range_has_its_line() {
    let design = "handshake.func @top(%s: index, %a: i8, %b: i8) -> i8 {
      %x = mux %s [%a, %b] : index, i8
      return %x : i8
    }";
    let result =
        run(design, json!({"inputs": {"s": [2], "a": [1], "b": [1]}, "outputs": {"out0": [1]}}));
    assert_fails(&result, "out_of_range", "select 2 is out of range: the mux has 2 inputs");
    assert_eq!(result["failure"]["line"], 2);
}

#[test]
fn an_address_out_of_range_is_found_even_if_the_outputs_match() {
    let graph = "handshake.func @top(%in0: index, %in1: none) -> (i8, none) {
      %m:2 = memory[ld = 1, st = 0] (%at) : memref<32xi8>, (index) -> (i8, none)
      %x, %at = load [%in0] %m#0, %in1 : index, i8
      return %x, %m#1 : i8, none
    }";
    let kernel = "func.func @top(%i: index) -> i8 {
      %m = memref.alloc() : memref<32xi8>
      %x = memref.load %m[%i] : memref<32xi8>
      return %x : i8
    }";
    for design in [graph, kernel] {
        let result = run(
            design,
            json!({"inputs": {"in0": [32], "in1": 1}, "outputs": {"out0": [0], "out1": 1}}),
        );
        assert_fails(
            &result,
            "out_of_range",
            "address 32 is out of range: the memory has 32 elements",
        );
        assert_eq!(result["failure"]["line"], 3);
    }
}

#[test]
fn a_false_assertion_fails_the_run_and_costs_the_circuit_nothing() {
    let kernel = |assertion: &str| {
        format!(
            "func.func @top(%x: i8) -> i8 {{
              %limit = arith.constant 100 : i8
              %small = arith.cmpi ult, %x, %limit : i8
              {assertion}
              return %x : i8
            }}"
        )
    };
    let checked = kernel(r#"cf.assert %small, "x is too large""#);
    assert_passes(&run(&checked, json!({"inputs": {"in0": [99], "in1": 1}})));
    let result = run(&checked, json!({"inputs": {"in0": [100], "in1": 1}}));
    assert_fails(&result, "assertion", "assertion failed: x is too large");
    assert_eq!(result["failure"]["line"], 4);
    let built = |text: &str| {
        let source = shakedown::Source::new("in.mlir", text);
        shakedown::compile(source, &Default::default()).unwrap().systemverilog()
    };
    assert_eq!(built(&checked), built(&kernel("")));
}

#[test]
fn branch_sides_and_channels_that_no_run_takes_are_listed() {
    let result = run(HALVE, json!({"inputs": {"a": [3]}}));
    let gaps = json!([{"line": 4, "what": "the false side of the branch"}, {"line": 6, "what": "channel %half"}]);
    assert_eq!(result["unexercised"], gaps);
    assert_eq!(run(HALVE, json!({"inputs": {"a": [6]}}))["unexercised"], json!([]));

    let kernel = "func.func @top(%c: i1, %a: i8, %b: i8) -> i8 {
      %x = scf.if %c -> i8 { scf.yield %a : i8 } else { scf.yield %b : i8 }
      return %x : i8
    }";
    let result = run(kernel, json!({"inputs": {"in0": [0], "in1": [1], "in2": [2], "in3": 1}}));
    assert_eq!(result["unexercised"], json!([{"line": 2, "what": "the true side of the branch"}]));
}
