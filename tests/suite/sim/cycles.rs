//! The model's latencies and capacities, and the memory that the bench puts outside.

use serde_json::json;

use super::{assert_passes, json, run, try_run};

fn through(buffer: &str) -> String {
    format!("handshake.func @top(%a: i8) -> i8 {{ %b = buffer {buffer} %a : i8  return %b : i8 }}")
}

#[test]
fn a_buffer_has_its_latency_and_passes_a_token_a_cycle() {
    for (buffer, latency) in [("[1] seq", 1), ("[5] seq", 5), ("[1] fifo", 0), ("[7] fifo", 0)] {
        let result = run(&through(buffer), json!({"inputs": {"a": [1, 2, 3, 4]}}));
        assert_eq!(result["cycles"], 4 + latency, "{buffer}");
    }
}

#[test]
fn a_buffer_keeps_the_order_under_stalls() {
    let tokens: Vec<u8> = (0..200).collect();
    let vectors = json!({"inputs": {"a": tokens}, "outputs": {"out0": tokens}}).to_string();
    for buffer in ["[1] seq", "[3] seq", "[1] fifo", "[3] fifo", "[4] fifo"] {
        let result = json(try_run(&through(buffer), &vectors, |options| options.runs = Some(4)));
        assert_passes(&result);
        assert!(result["runs"][2]["cycles"].as_u64() > Some(500), "70% stalls must slow the run");
    }
}

#[test]
fn a_blocked_buffer_takes_as_many_tokens_as_it_has_room_for() {
    for (buffer, room) in [("[1] seq", 2), ("[3] seq", 6), ("[1] fifo", 1), ("[5] fifo", 5)] {
        let design = format!(
            "handshake.func @top(%a: none, %gate: none) -> (none, none) {{
               %held = buffer {buffer} %a : none
               %both = join %held, %gate : none, none
               return %a, %both : none, none
             }}"
        );
        // The fork lets one more token out than the buffer has taken.
        assert_eq!(
            run(&design, json!({"inputs": {"a": 20}}))["outputs"]["out0"],
            room + 1,
            "{buffer}"
        );
    }
}

const SWAP: &str = "handshake.func @top(%m: memref<4xi8>, %i: index, %v: i8) -> (i8, none) {
  %r:3 = extmemory[ld = 1, st = 1] (%m : memref<4xi8>) (%d, %to, %from) : (i8, index, index) -> (i8, none, none)
  %turn = buffer [1] seq %r#1 {initValues = [0]} : none
  %old, %from = load [%i] %r#0, %turn : index, i8
  %d, %to = store [%i] %v, %r#2 : index, i8
  return %old, %r#1 : i8, none
}";

#[test]
fn ordered_accesses_hold_at_any_memory_latency() {
    let vectors = json!({
        "inputs": {"i": [1, 1, 3, 1], "v": [10, 11, 12, 13]},
        "outputs": {"out0": [2, 10, 4, 11], "out1": 4},
        "memories": {"m": {"init": [1, 2, 3, 4], "final": [1, 13, 3, 12]}},
    });
    let result = json(try_run(SWAP, &vectors.to_string(), |options| options.runs = Some(40)));
    assert_passes(&result);
    assert_eq!(result["warnings"], json!([]));
}

#[test]
fn stalls_bring_out_a_race_between_memory_ports() {
    let unordered = SWAP.replace("%v, %r#2", "%v, %turn");
    let vectors = json!({"inputs": {"i": [1], "v": [9]}, "outputs": {"out0": [0], "out1": 1}, "memories": {"m": {"final": [0, 9, 0, 0]}}});
    assert_passes(&run(&unordered, vectors.clone()));
    let result = json(try_run(&unordered, &vectors.to_string(), |options| options.runs = Some(40)));
    assert_eq!(result["failure"]["kind"], "wrong_token");
    assert!(result["warnings"][0].as_str().unwrap().contains("nothing orders two accesses"));
}

#[test]
fn a_memory_outside_answers_a_load_a_cycle() {
    let design = "handshake.func @top(%m: memref<4xi8>, %i: index) -> i8 {
      %r:2 = extmemory[ld = 1, st = 0] (%m : memref<4xi8>) (%i) : (index) -> (i8, none)
      return %r#0 : i8
    }";
    let result = run(
        design,
        json!({"inputs": {"i": [3, 2, 1, 0, 3]}, "memories": {"m": {"init": [5, 6, 7, 8]}}}),
    );
    assert_eq!(
        (&result["outputs"]["out0"], &result["cycles"]),
        (&json!([8, 7, 6, 5, 8]), &json!(6))
    );
}

#[test]
fn each_instance_has_its_own_state_and_each_run_starts_afresh() {
    let design = "func.func @previous(%v: i8) -> i8 {
      %m = memref.alloc() : memref<64xi8>
      %low = arith.trunci %v : i8 to i2
      %i = arith.index_castui %low : i2 to index
      %old = memref.load %m[%i] : memref<64xi8>
      memref.store %v, %m[%i] : memref<64xi8>
      return %old : i8
    }
    handshake.func @top(%a: i8, %go: none) -> (i8, none) {
      %once:2 = instance @previous(%a, %go) : (i8, none) -> (i8, none)
      %twice:2 = instance @previous(%once#0, %once#1) : (i8, none) -> (i8, none)
      return %twice#0, %twice#1 : i8, none
    }";
    let vectors = r#"{"inputs": {"a": [4, 8, 12, 16], "go": 4}}"#;
    let result = json(try_run(design, vectors, |options| options.runs = Some(3)));
    assert_passes(&result);
    assert_eq!(result["outputs"]["out0"], json!([0, 0, 4, 8]));
}
