//! `shakedown report`: its figures, its DOT in Graphviz, and its page in Chromium.

mod loops;
mod page;

use serde_json::{Value, json};

use crate::support::{Scratch, files_in, read, shakedown, tool};

const KERNEL: &str = "examples/series.mlir";
const BICG: &str = "examples/kernels/bicg.mlir";
const RING: &str = "tests/data/report/product.mlir";

fn figures(arguments: &[&str]) -> Value {
    shakedown(["report", "--json"]).args(arguments).succeeds().json()
}

fn items<'a>(object: &'a Value, field: &str) -> &'a [Value] {
    object[field].as_array().unwrap()
}

#[test]
fn the_summary_names_the_multiplier_that_limits_a_kernel() {
    shakedown(["report", KERNEL, "--period", "8"])
        .succeeds()
        .prints(
            "loop at line 8: 2 cycles an iteration\n    limited by the recurrence muli (line 12)",
        )
        .prints("ns in line 12: %higher = arith.muli %power, %x : i32");
}

#[test]
fn the_summary_names_the_multiplier_that_limits_a_ring() {
    let summary = shakedown(["report", RING]).succeeds().prints("the clock is limited by");
    summary.prints("ns in line 4: %after = arith.muli %before, %x : i32");
}

#[test]
fn a_kernel_is_its_stages_and_they_move_at_the_estimated_rate() {
    let report = figures(&[KERNEL, "--period", "8"]);
    assert_eq!((&report["version"], &report["run"]["passed"]), (&json!(1), &json!(true)));
    let [_, found] = items(&report, "loops") else { panic!("{report}") };
    assert_eq!((&found["line"], &found["trips"]), (&json!(8), &json!(16)));

    let nodes = items(&report, "nodes");
    let stages: Vec<_> = nodes.iter().filter(|n| n["op"] == "stage" && n["loop"] == 1).collect();
    assert!(stages.len() > 2);
    stages.iter().for_each(|stage| assert_eq!(stage["activity"]["moves"], 16, "{stage}"));
    let cycles = report["run"]["cycles"].as_f64().unwrap();
    assert_eq!((cycles / 16.0).floor(), found["interval"].as_f64().unwrap());

    let first = &nodes[found["recurrence"][0]["nodes"][0].as_u64().unwrap() as usize];
    assert!(items(first, "ops").iter().any(|op| op["op"] == "muli" && op["line"] == 12));
}

#[test]
fn each_buffer_has_a_purpose() {
    let report = figures(&[RING, "--buffers", "all"]);
    let nodes = items(&report, "nodes").iter().filter(|node| node["op"] == "buffer");
    let mut purposes: Vec<_> = nodes.map(|n| n["buffer"]["purpose"].as_str().unwrap()).collect();
    purposes.sort_unstable();
    purposes.dedup();
    assert_eq!(purposes, ["every-channel", "written"]);
    assert_eq!(report["run"], Value::Null);
}

#[test]
fn every_example_gives_the_same_bytes_twice_and_valid_dot() {
    let scratch = Scratch::new();
    let dot = scratch.path("graph.dot");
    for file in files_in("examples", "mlir") {
        let run = || shakedown(["report", "-o", "-", "--dot", &dot]).arg(&file).finish();
        let is_faulty = file.parent().unwrap().ends_with("faulty");
        let first = run();
        assert_eq!(first.status, Some(is_faulty.into()), "{file:?}: {}", first.stderr);
        assert!(first.stdout.ends_with("</html>") && first.stdout == run().stdout, "{file:?}");
        assert_eq!(tool("dot", ["-Tcanon", &dot]).succeeds().stderr, "", "{file:?}");
    }
}

#[test]
fn outputs_replace_neither_the_input_nor_each_other() {
    let scratch = Scratch::new();
    let file = scratch.write("ring.mlir", read(RING));
    shakedown(["report", &file, "-o", &file]).exits_with(2).reports("would replace the input");
    shakedown(["report", &file, "-o", "-", "--json"]).exits_with(2).reports("two outputs");
    assert_eq!(read(&file), read(RING));
}

#[test]
fn a_path_may_end_at_a_done_that_nothing_reads() {
    let design = "handshake.func @top(%m: memref<4xi8>, %i: index) -> i8 {
      %d, %done = extmemory[ld = 1, st = 0] (%m : memref<4xi8>) (%i) {id = 0 : i32}
        : (index) -> (i8, none)
      return %d : i8
    }";
    let report = shakedown(["report", "-", "--json"]).stdin(design).succeeds().json();
    assert!(!items(&report, "critical_path").is_empty());
    assert!(items(&report, "nodes").iter().all(|node| node["op"] != "sink"));
}
