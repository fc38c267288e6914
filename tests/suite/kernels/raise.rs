//! Raising graphs to kernels. `tests/data/kernels/converted` holds kernels of ours, as CIRCT's
//! `lower-cf-to-handshake` converts them.

use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::Value;
use shakedown::{Options, Source};

use super::converted::has_compared;
use crate::support::{Scratch, files_in, read, repository, run_data_tests, seeds, shakedown};

fn converted() -> Vec<PathBuf> {
    files_in("tests/data/kernels/converted", "mlir")
}

/// The IR after `passes`, if the text is well formed.
fn after(passes: &[&str], text: &str) -> Option<String> {
    let mut options = Options::default();
    options.passes = Some(passes.iter().map(|&pass| pass.into()).collect());
    shakedown::optimize(&Source::new("graph.mlir", text), &options).ok()
}

fn is_raised(text: &str) -> bool {
    let is_kernel =
        |text: String| text.contains("func.func") || text.contains("shakedown.pipeline");
    after(&["raise"], text).is_some_and(is_kernel)
}

#[test]
fn data() {
    run_data_tests("kernels/raise");
}

#[test]
fn converted_kernels_are_raised_with_or_without_forks_and_buffers() {
    for path in converted() {
        let text = read(&path);
        assert!(is_raised(&text), "{}", path.display());
        assert!(is_raised(&after(&["materialize"], &text).unwrap()), "{}", path.display());
        shakedown(["sim", path.to_str().unwrap(), "--stall", "30"]).succeeds();
    }
}

#[test]
fn calls_of_graphs_that_are_not_raised_keep_their_order_with_any_buffers() {
    for path in files_in("tests/data/kernels/call_order", "mlir") {
        assert!(!is_raised(&read(&path)), "{}", path.display());
        for buffers in ["auto", "minimal", "all", "none"] {
            let built = shakedown(["build", "--buffers", buffers]).arg(&path).succeeds();
            assert_eq!(built.stderr, "");
            let run = shakedown(["sim", "--buffers", buffers, "--stall", "30", "--runs", "20"]);
            assert_eq!(run.arg(&path).succeeds().stderr, "");
        }
        // Without vectors, the results of the calls in order are what is compared.
        let run = shakedown(["sim", "-", "--verify-each"]).stdin(read(&path)).succeeds();
        assert!(!run.stderr.contains("depends on timing"), "{run}");
    }
    for path in converted() {
        for buffers in ["minimal", "all"] {
            shakedown(["sim", "--buffers", buffers, "--stall", "30"]).arg(&path).succeeds();
        }
    }
}

/// Makes one use read another value.
fn rewire(text: &str, rng: &mut Rng) -> String {
    let name = |start: usize| {
        let length = text[start + 1..].find(|c: char| !c.is_alphanumeric() && !"_#".contains(c));
        start..start + 1 + length.unwrap()
    };
    let starts: Vec<usize> = text.match_indices('%').map(|(start, _)| start).collect();
    let position = rng.usize(..starts.len());
    let nearby = (position + rng.usize(..24)).saturating_sub(12).min(starts.len() - 1);
    let mut changed = text.to_owned();
    changed.replace_range(name(starts[position]), &text[name(starts[nearby])]);
    changed
}

/// The vectors beside a graph, without the last token of one input. The source says what is due.
fn starved(graph: &Path, input: impl FnOnce(usize) -> usize) -> Option<String> {
    let mut vectors: Value = read(graph.with_extension("json")).parse().unwrap();
    vectors.as_object_mut().unwrap().remove("outputs");
    let memories = vectors.get_mut("memories").and_then(Value::as_object_mut);
    for memory in memories.into_iter().flat_map(|all| all.values_mut()) {
        memory.as_object_mut().unwrap().remove("final");
    }
    let inputs = vectors["inputs"].as_object_mut().unwrap();
    let position = input(inputs.len());
    match inputs.values_mut().nth(position)? {
        Value::Array(tokens) => drop(tokens.pop()),
        count => *count = (count.as_u64().unwrap() - 1).into(),
    }
    Some(vectors.to_string())
}

#[test]
fn a_call_without_one_input_shows_what_the_graph_shows() {
    let (scratch, mut compared) = (Scratch::new(), 0);
    for path in converted() {
        for vectors in (0..).map_while(|input| starved(&path, |_| input)) {
            let file = scratch.write("starved.json", &vectors);
            let finished = shakedown(["sim", "--stall", "30", "--runs", "4", "--vectors", &file])
                .arg(&path)
                .finish();
            compared += usize::from(has_compared(&finished, || vectors.clone()));
        }
    }
    assert!(compared >= converted().len());
}

/// Most damage leaves a graph that is no kernel. Whatever is still raised must behave as written.
#[test]
fn damaged_graphs_are_raised_only_if_they_keep_their_tokens() {
    let (files, scratch) = (converted(), Scratch::new());
    let (mut compared, mut left_alone) = (0, 0);
    for seed in seeds(500) {
        let mut rng = Rng::with_seed(seed);
        let path = &files[rng.usize(..files.len())];
        let original = read(path);
        let text = rewire(&original, &mut rng);
        if text == original || after(&[], &text).is_none() {
            continue;
        }
        if !is_raised(&text) {
            left_alone += 1;
            continue;
        }
        scratch.write("graph.json", starved(path, |inputs| rng.usize(..inputs)).unwrap());
        let run = shakedown(["sim", &scratch.write("graph.mlir", &text), "--max-cycles", "20000"]);
        let finished = run.finish();
        let faults = [
            "the source does not finish either",
            "the source, too, was given up",
            "out of range",
            "no token came out",
        ];
        if !faults.iter().any(|fault| finished.stderr.contains(fault)) {
            assert_eq!(finished.status, Some(0), "SHAKEDOWN_SEED={seed}\n{text}\n{finished}");
            compared += 1;
        }
    }
    println!("{compared} raised and compared, {left_alone} left alone");
    assert!(compared > 0 && left_alone > 0);
}

#[test]
fn a_wait_from_call_to_call_outlasts_any_buffers_round_a_bypass() {
    let graph = "handshake.func @top(%n: i8, %y: i8) -> i8 {
      %zero = arith.constant 0 : i8
      %one = arith.constant 1 : i8
      %again = buffer [1] seq %more {initValues = [0]} : i1
      %count = mux %again [%n, %less] : i1, i8
      %held = mux %again [%y, %kept] : i1, i8
      %more = arith.cmpi ne, %count, %zero : i8
      %stay, %leave = cond_br %more, %count : i8
      %kept, %released = cond_br %more, %held : i8
      %less = arith.subi %stay, %one : i8
      %result = arith.addi %leave, %gate : i8
      %over = join %released : i8
      %seven = constant %over {value = 7 : i8} : i8
      %gate = buffer [1] seq %seven {initValues = [7]} : i8
      return %result : i8
    }";
    let (raised, scratch) = (after(&["raise"], graph).unwrap(), Scratch::new());
    assert!(raised.contains("shakedown.pipeline"));
    let vectors = r#"{"inputs": {"n": [0, 0, 0, 0, 0, 0], "y": [1]}, "outputs": {"out0": [7, 7]}}"#;
    scratch.write("raised.json", vectors);
    shakedown(["sim", &scratch.write("raised.mlir", raised), "--buffers", "all"]).succeeds();
}

#[test]
fn inlined_functions_are_not_printed() {
    let text = read(repository("examples/gcd.mlir")).replace("@gcd", "@main")
        + "handshake.func @wrapper(%pair: tuple<i16, i16>) -> i16 {
             %divisor = instance @main(%pair) : (tuple<i16, i16>) -> i16
             return %divisor : i16
           }";
    let raised = after(&["raise"], &text).unwrap();
    assert!(raised.contains("shakedown.pipeline") && !raised.contains("@main"), "{raised}");
}
