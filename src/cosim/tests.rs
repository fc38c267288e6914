//! What runs catch and how many there are. To stand in for a wrong rewrite, a circuit is held
//! against a source that it was not made from.

use crate::base::diagnostic::Source;
use crate::compile::{Circuit, Options, compile};
use crate::passes::BufferStrategy;

use super::activity::{self, Probe};
use super::{Bench, RunOptions, simulate};

/// Builds a function of `%a` and `%b` that returns `%x`.
fn build(body: &str) -> Circuit {
    let text = format!(
        "handshake.func @top(%a: i8, %b: i8, %m: memref<4xi8>) -> i8 {{\n{body}\nreturn %x : i8\n}}"
    );
    let options = Options {
        buffers: BufferStrategy::Minimal,
        passes: Some(Vec::new()),
        ..Options::default()
    };
    compile(Source::new("test.mlir", text), &options).unwrap()
}

#[track_caller]
fn assert_caught(source: &str, rewritten: &str, kinds: &[&str]) {
    let mut circuit = build(source);
    let options = RunOptions { runs: Some(12), ..RunOptions::default() };
    let outcome = simulate(&circuit, &options).unwrap();
    assert!(outcome.passed(), "a false alarm: {outcome}");
    circuit.design = build(rewritten).design;
    let outcome = simulate(&circuit, &options).unwrap();
    let kind = &serde_json::json!(outcome.json())["failure"]["kind"];
    assert!(kinds.iter().any(|wanted| kind == wanted), "{outcome}");
}

#[test]
fn a_value_that_is_wrong_only_at_a_corner_is_caught() {
    let magnitude = "%zero = arith.constant 0 : i8  %minus = arith.subi %zero, %a : i8
        %size = arith.maxsi %a, %minus : i8";
    let clamped = format!("{magnitude} %x = arith.maxsi %size, %zero : i8");
    assert_caught(&clamped, &format!("{magnitude} %x = br %size : i8"), &["wrong_token"]);
}

#[test]
fn a_dropped_wait_is_caught() {
    assert_caught("%x, %y = sync %a, %b : i8, i8", "%x = br %a : i8", &["surplus_token"]);
}

#[test]
fn an_added_wait_is_caught() {
    assert_caught(
        "%x = br %a : i8",
        "%x, %y = sync %a, %b : i8, i8",
        &["deadlock", "missing_token"],
    );
}

#[test]
fn a_dropped_initial_token_is_caught() {
    let source = "%x = buffer [1] seq %a {initValues = [3]} : i8";
    assert_caught(source, "%x = buffer [1] seq %a : i8", &["wrong_token"]);
}

#[test]
fn lost_room_is_caught() {
    let delayed = |slots| {
        format!(
            "%q = buffer [{slots}] fifo %a : i8  %none = never : i8
             %y = arith.addi %q, %none : i8  %x = br %a : i8"
        )
    };
    assert_caught(&delayed(6), &delayed(5), &["deadlock"]);
}

#[test]
fn a_wrong_value_is_caught_behind_a_race() {
    let merged = |op| format!("%v = merge %a, %b : i8  %x = arith.{op} %v, %v : i8");
    let mut circuit = build(&merged("addi"));
    circuit.design = build(&merged("muli")).design;
    let vectors = Source::new("test.json", r#"{"inputs": {"a": [2, 3], "b": [0, 2]}}"#);
    let outcome =
        simulate(&circuit, &RunOptions { vectors: Some(vectors), ..RunOptions::default() });
    assert!(outcome.unwrap().to_string().contains("is 9, but the source gives no such token"));
}

#[test]
fn a_wrong_store_is_caught() {
    let stores = |value| {
        format!(
            "%done = extmemory[ld = 0, st = 1] (%m : memref<4xi8>) (%d, %at) : (i8, index) -> none
             %go = source  %i = arith.constant 1 : index
             %d, %at = store [%i] {value}, %go : index, i8
             %x = constant %done {{value = 0 : i8}} : i8"
        )
    };
    assert_caught(&stores("%a"), &stores("%b"), &["wrong_memory"]);
}

/// The JSON of `sim` for `text` after these passes.
fn after_passes(text: &str, passes: &[&str], verify_each: bool) -> String {
    let passes = Some(passes.iter().map(|&name| name.into()).collect());
    let circuit =
        compile(Source::new("test.mlir", text), &Options { passes, ..Options::default() });
    let options = RunOptions { verify_each, ..RunOptions::default() };
    serde_json::json!(simulate(&circuit.unwrap(), &options).unwrap().json()).to_string()
}

const SUM: &str = "func.func @sum(%a: i8, %b: i8) -> i8 {
  %x = arith.addi %a, %b : i8
  return %x : i8
}";

#[test]
fn a_wrong_pass_on_nests_is_named() {
    let passes = ["rotate-loops", "swap-in-nests", "narrow-nest", "canonicalize"];
    let instanced = format!(
        "{SUM} handshake.func @top(%a: i8, %b: i8, %go: none) -> (i8, none) {{
          %x, %done = instance @sum(%a, %b, %go) : (i8, i8, none) -> (i8, none)
          return %x, %done : i8, none
        }}"
    );
    for text in [SUM, &instanced] {
        let said = after_passes(text, &passes, false);
        assert!(said.contains("the pass `swap-in-nests` is the first"), "{said}");
    }
}

#[test]
fn a_wrong_pass_on_graphs_is_named() {
    let text = SUM.replace("func.func", "handshake.func");
    let said = after_passes(&text, &["canonicalize", "swap-in-graphs", "narrow"], false);
    assert!(said.contains("the pass `swap-in-graphs` is the first"), "{said}");
}

#[test]
fn a_wrong_pass_is_named_after_a_kernel_has_become_a_pipeline_with_a_ram() {
    let text = r#"memref.global "private" @last : memref<256xi8> = dense<0>
        func.func @exchange(%a: i8, %b: i8) -> i8 {
          %last = memref.get_global @last : memref<256xi8>
          %i = arith.index_castui %a : i8 to index
          %old = memref.load %last[%i] : memref<256xi8>
          memref.store %b, %last[%i] : memref<256xi8>
          return %old : i8
        }
        handshake.func @top(%a: i8, %b: i8, %go: none) -> (i8, none) {
          %old, %done = instance @exchange(%a, %b, %go) : (i8, i8, none) -> (i8, none)
          %x = arith.addi %old, %b : i8
          return %x, %done : i8, none
        }"#;
    let said = after_passes(text, &["lower-kernels", "canonicalize", "swap-in-graphs"], false);
    assert!(said.contains("the pass `swap-in-graphs` is the first"), "{said}");
    assert!(after_passes(text, &["canonicalize"], true).contains(r#""passed":true"#));
}

#[test]
fn a_wrong_pass_that_another_undoes_shows_only_if_each_is_verified() {
    let passes = ["swap-in-nests", "swap-in-nests"];
    assert!(after_passes(SUM, &passes, false).contains(r#""passed":true"#));
    let said = after_passes(SUM, &passes, true);
    assert!(said.contains("the circuit is right") && said.contains("`swap-in-nests`"), "{said}");
}

#[test]
fn a_circuit_that_no_pass_made_wrong_names_none() {
    let mut circuit = build("%x = arith.addi %a, %b : i8");
    circuit.design = build("%x = arith.subi %a, %b : i8").design;
    let outcome = simulate(&circuit, &RunOptions::default()).unwrap();
    let said = serde_json::json!(outcome.json()).to_string();
    assert!(!outcome.passed() && !said.contains("the pass `"), "{said}");
}

#[test]
fn the_passes_inside_lowering_are_replayed_one_by_one() {
    let text = include_str!("../../tests/data/nest/values/always_true_search.mlir");
    let circuit = compile(Source::new("test.mlir", text), &Options::default()).unwrap();
    let mut first_with_a_stop = None;
    circuit.replay_passes(&mut |pass, program| {
        let mut nodes = program.nests.values().flat_map(|nest| &nest.nodes);
        first_with_a_stop = nodes.any(|node| node.stop().is_some()).then_some(pass);
        first_with_a_stop.is_none()
    });
    assert_eq!(first_with_a_stop, Some("speculate-exits"));
}

#[test]
fn activity_counts_moves_and_stalls() {
    let circuit = build("%late = buffer [3] seq %b : i8  %x = arith.addi %a, %late : i8");
    let vectors = Source::new("test.json", r#"{"inputs": {"a": [1, 2], "b": [5, 5]}}"#);
    let bench =
        Bench::new(&circuit, &RunOptions { vectors: Some(vectors), ..RunOptions::default() })
            .unwrap();
    let mut model = bench.model().unwrap();
    let outcome = bench.run(&mut model, 1..=1);
    let a = model.flat().channels.iter().position(|channel| channel.name == Some("a")).unwrap();
    let activity =
        activity::record(&bench, &outcome, &mut model, &[Probe::Channel(a)], |_, _, _| {});
    let a = &activity.histories[0];
    assert_eq!((activity.cycles, a.moves, a.stalls), (5, 2, 3));
    assert_eq!(a.changes.iter().map(|change| change.0).collect::<Vec<_>>(), [1, 4, 5]);
}

#[test]
fn runs_go_on_while_they_reach_something_new() {
    // Few calls meet a given one of the constants, so new cases turn up for long.
    let runs = |cases: u32, runs: Option<u32>| {
        let case = |i: u32| {
            format!(
                "%k{i} = arith.constant {} : i32  %is{i} = arith.cmpi eq, %a, %k{i} : i32
                 cf.cond_br %is{i}, ^found, ^not{i}\n^not{i}:\n",
                1_000_003 * (i + 1)
            )
        };
        let text = format!(
            "func.func @top(%a: i32) -> i1 {{\n{}
               %no = arith.constant false  return %no : i1
             ^found:
               %yes = arith.constant true  return %yes : i1
             }}",
            (0..cases).map(case).collect::<String>()
        );
        let circuit = compile(Source::new("test.mlir", text), &Options::default()).unwrap();
        let bench = Bench::new(&circuit, &RunOptions { runs, ..RunOptions::default() }).unwrap();
        bench.run(&mut bench.model().unwrap(), 4..=80).runs.len()
    };
    assert_eq!([runs(1, None), runs(100, None), runs(100, Some(5))], [64, 80, 5]);
}

#[test]
fn a_wide_divider_gets_no_optional_runs() {
    let runs = |width: u32| {
        let text = format!(
            "func.func @top(%a: i{width}, %b: i{width}) -> i{width} {{
              %x = arith.divui %a, %b : i{width}
              return %x : i{width}
            }}"
        );
        let circuit = compile(Source::new("test.mlir", text), &Options::default()).unwrap();
        let bench = Bench::new(&circuit, &RunOptions::default()).unwrap();
        bench.run(&mut bench.model().unwrap(), 4..=32).runs.len()
    };
    assert_eq!([8, 4096].map(runs), [32, 4]);
}
