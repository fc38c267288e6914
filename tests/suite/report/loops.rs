//! The table of loops, and the memories and shared units beside it.

use serde_json::{Value, json};

use super::{BICG, figures, items};
use crate::support::{Scratch, shakedown, working_designs};

const UPDATES: &str = "tests/data/report/updates.mlir";

fn number(object: &Value, field: &str) -> f64 {
    object[field].as_f64().unwrap_or_else(|| panic!("no {field} in {object}"))
}

fn fields(object: &Value, names: &[&str]) -> Value {
    names.iter().map(|name| object[name].clone()).collect()
}

#[test]
fn an_outer_loop_takes_as_long_as_its_inner_loop_runs() {
    let report = figures(&[BICG]);
    let [_, outer, inner] = items(&report, "loops") else { panic!("{report}") };
    let names =
        ["line", "trips", "interval", "longest_interval", "iterations", "measured_interval"];
    assert_eq!(fields(outer, &names), json!([7, 32, 32.0, 32.0, 32, 32]));
    assert_eq!(fields(inner, &names), json!([9, 32, 1.0, 1.0, 1024, 1]));
    assert_eq!(outer["limit"], json!({"kind": "inner-loops"}));
    assert!((1024.0..number(outer, "cycles")).contains(&number(inner, "cycles")));
    assert!(number(outer, "cycles") <= number(&report["run"], "cycles"));

    let summary = shakedown(["report", BICG]).succeeds().prints("cycles for 1 call;").stdout;
    let rows: Vec<String> =
        summary.lines().map(|row| Vec::from_iter(row.split_whitespace()).join(" ")).collect();
    let row = format!("line 7 32 32 32 {} the loop at line 9", outer["cycles"]);
    assert!(rows.contains(&"loop trips interval iterations cycles limited by".into()), "{summary}");
    assert!(rows.contains(&row), "{summary}");
}

#[test]
fn equal_addresses_give_the_longest_interval_and_distinct_ones_the_shortest() {
    let scratch = Scratch::new();
    let banked = ["--memory", "dual", "--banks", "in1=2"];
    for flags in [&[][..], &banked[..2], &banked] {
        for (step, bound) in [(0, "longest_interval"), (1, "interval")] {
            let keys = Vec::from_iter((0..64).map(|i| i * step));
            let vectors =
                json!({"inputs": {"in2": [3], "in3": 1}, "memories": {"in0": {"init": keys}}});
            let vectors = scratch.write("keys.json", vectors.to_string());
            let report =
                figures(&[&[UPDATES, "--period", "8", "--vectors", &vectors], flags].concat());
            let found = &report["loops"][1];
            assert_eq!(
                number(found, "measured_interval"),
                number(found, bound),
                "{flags:?} {found}"
            );
            assert!(number(found, "longest_interval") > number(found, "interval"), "{found}");
            assert!(
                found["cause"].as_str().unwrap().contains("equal addresses in `cells"),
                "{found}"
            );
        }
    }
}

#[test]
fn every_loop_of_the_examples_runs_within_its_intervals() {
    let mut checked = 0;
    for design in working_designs("examples/kernels") {
        for memory in ["channels", "single"] {
            let report = figures(&[design.to_str().unwrap(), "--memory", memory]);
            for found in items(&report, "loops").iter().skip(1) {
                let Some(measured) = found["measured_interval"].as_f64() else { continue };
                let longest = found["longest_interval"].as_f64().unwrap_or(f64::MAX);
                let expected = 0.9 * number(found, "interval")..=1.1 * longest;
                assert!(expected.contains(&measured), "{design:?} {memory}: {found}");
                checked += 1;
            }
        }
    }
    assert!(checked >= 12);
}

#[test]
fn memories_have_their_form_banks_and_ports_and_shared_units_their_users() {
    let kernel = "func.func @top(%a: memref<64xi32>, %x: i32) -> i32 {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %n = arith.constant 64 : index
          %scratch = memref.alloc() : memref<1024xi32>
          %first = scf.for %i = %c0 to %n step %c1 iter_args(%p = %x) -> i32 {
            %v = memref.load %a[%i] : memref<64xi32>
            %q = arith.muli %p, %v : i32
            %low = arith.trunci %v : i32 to i10
            %at = arith.index_castui %low : i10 to index
            memref.store %q, %scratch[%at] : memref<1024xi32>
            scf.yield %q : i32
          }
          %second = scf.for %i = %c0 to %n step %c1 iter_args(%p = %first) -> i32 {
            %v = memref.load %scratch[%i] : memref<1024xi32>
            %w = arith.muli %v, %first : i32
            %q = arith.xori %p, %w : i32
            scf.yield %q : i32
          }
          return %second : i32
        }";
    let scratch = Scratch::new();
    let file = scratch.write("kernel.mlir", kernel);
    let flags = [&file, "--memory", "single", "--banks", "in0=4"];
    let report = figures(&flags);
    let names = ["name", "source_name", "form", "words", "banks", "ports"];
    let [argument, local] = items(&report, "memories") else { panic!("{report}") };
    assert_eq!(fields(argument, &names), json!(["in0", "a", "single", 64, 4, 1]));
    assert_eq!(fields(local, &names), json!(["scratch", null, "block-ram", 1024, 1, 2]));
    let summary = shakedown(["report"]).args(flags).succeeds();
    summary.prints("memory `a` (in0): 64 x 32 bits, argument, single RAM, 4 banks, 1 port each");

    // One port serves the two loads in turn, which leaves time to share the multiplier.
    let kernel = "func.func @top(%a: memref<256xi32>, %b: memref<64xi32>, %x: i32, %y: i32) {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %n = arith.constant 64 : index
          scf.for %i = %c0 to %n step %c1 {
            %j = arith.addi %i, %n : index
            %u = memref.load %a[%i] : memref<256xi32>
            %v = memref.load %a[%j] : memref<256xi32>
            %p = arith.muli %u, %x : i32
            %q = arith.muli %v, %y : i32
            %r = arith.xori %p, %q : i32
            memref.store %r, %b[%i] : memref<64xi32>
          }
          return
        }";
    let report = figures(&[&scratch.write("shared.mlir", kernel), "--memory", "single"]);
    let [unit] = items(&report, "units") else { panic!("{report}") };
    let users = json!([{"line": 9}, {"line": 10}]);
    assert_eq!(fields(unit, &["operator", "copies", "users"]), json!(["multiplier", 1, users]));
    assert_eq!(report["loops"][1]["cause"], "the ports of `a`");
}

#[test]
fn a_verdict_says_how_many_calls_its_cycles_cover() {
    let scratch = Scratch::new();
    let vectors = scratch.write("three.json", r#"{"inputs": {"in2": [1, 2, 3], "in3": 3}}"#);
    let sim = || shakedown(["sim", UPDATES, "--vectors", &vectors]);
    sim().succeeds().prints(" cycles for 3 calls; ");
    assert_eq!(sim().arg("--json").succeeds().json()["calls"], 3);
}

#[test]
fn a_loop_that_only_waits_for_the_next_is_not_charged_its_time() {
    let program = "static unsigned mix(const unsigned *row, int n, unsigned x) {
          for (int i = 0; i < n; i++) x = (x >> 1) ^ row[i];
          return x;
        }
        void top(const unsigned a[64], const unsigned b[64], unsigned out[16], int few, int many) {
          for (int round = 0; round < 16; round++) {
            if (a[round] == 0)
              out[round] = mix(b, many, mix(a, few, round));
          }
        }";
    let scratch = Scratch::new();
    let vectors = r#"{"inputs": {"few": [3], "many": [60], "start": 1}}"#;
    let (file, vectors) = (scratch.write("two.c", program), scratch.write("two.json", vectors));
    let report = figures(&[&file, "--vectors", &vectors, "--period", "10"]);
    let [_, outer, short, long] = items(&report, "loops") else { panic!("{report}") };
    let names = ["line", "source_function", "iterations"];
    assert_eq!(fields(outer, &names), json!([6, "top", 16]));
    assert_eq!(fields(short, &names), json!([2, "mix", 48]));
    assert_eq!(fields(long, &names), json!([2, "mix", 960]));
    assert!(4.0 * number(short, "cycles") < number(long, "cycles"), "{short} {long}");
    assert_eq!(outer["longest_interval"], Value::Null);
}

#[test]
fn a_reset_that_fills_memories_leaves_the_iterations_as_they_are() {
    let program = "static unsigned char seen[256];
        int top(const unsigned char a[24]) {
          int sum = 0;
          for (int i = 0; i < 24; i++) seen[a[i]]++;
          for (int i = 0; i < 100; i++) sum += seen[i];
          return sum;
        }";
    let scratch = Scratch::new();
    let vectors = scratch.write("seen.json", r#"{"inputs": {"start": 1}}"#);
    let file = scratch.write("seen.c", program);
    let report = figures(&[&file, "--vectors", &vectors, "--reset-state"]);
    let iterations = items(&report, "loops").iter().map(|found| number(found, "iterations"));
    assert_eq!(Vec::from_iter(iterations), [1.0, 24.0, 100.0]);
}

#[test]
fn a_memory_on_axi_is_one_row_and_the_hosts_accesses_are_no_calls() {
    let flags = ["examples/soc/amplify.c", "--memory", "axi", "--axi-lite", "--random"];
    let report = figures(&flags);
    let names = ["name", "form", "ports"];
    let rows = Value::from_iter(items(&report, "memories").iter().map(|own| fields(own, &names)));
    assert_eq!(rows, json!([["samples", "axi", 1], ["scaled", "axi", 1]]));
    assert_eq!(report["memories"][0]["form_text"], "argument, AXI4 in bursts of up to 16");
    assert_eq!(number(&report["loops"][0], "iterations"), number(&report["run"], "calls"));
}

#[test]
fn a_memory_is_called_lut_ram_only_where_the_family_has_it() {
    let design = "handshake.func @top(%to: index, %word: i2, %from: index) -> (i2, none, none) {
          %r:3 = memory [ld = 1, st = 1] (%word, %to, %from) {id = 0 : i32, lsq = false}
            : memref<16xi2>, (i2, index, index) -> (i2, none, none)
          return %r#0, %r#1, %r#2 : i2, none, none
        }";
    let scratch = Scratch::new();
    let file = scratch.write("small.mlir", design);
    for (target, form) in
        [("ecp5", ["lut-ram", "LUT RAM"]), ("ice40", ["logic", "RAM in flip-flops"])]
    {
        let report = figures(&[&file, "--target", target]);
        assert_eq!(fields(&report["memories"][0], &["form", "form_text"]), json!(form));
    }
}

#[test]
fn a_loop_without_a_test_of_its_own_is_not_placed_in_its_callee() {
    let program = "static void mark(int *to, int v) { if (v & 1) *to = v; }
        void top(const int a[16], int b[16], int c[16]) {
          for (int i = 0;; i++) {
            mark(&b[i], a[i]);
            if (i == 15 || a[i] == 0) return;
            c[i] = i;
          }
        }";
    let scratch = Scratch::new();
    let report = figures(&[&scratch.write("open.c", program)]);
    assert_eq!(fields(&report["loops"][1], &["line", "source_function"]), json!([3, "top"]));
}
