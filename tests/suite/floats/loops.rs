//! Loops with an adder on a recurrence: their results on random inputs, and their rates.

use fastrand::Rng;
use serde_json::json;

use crate::support::{Scratch, seeds, shakedown};

/// The cycles of a call at 125 MHz, once the circuit has given the source's results.
fn cycles(text: &str, flags: &[&str]) -> u64 {
    let scratch = Scratch::new();
    let path = scratch.write("loop.mlir", text);
    let run =
        shakedown(["sim", &path, "--period", "8", "--runs", "2", "--json"]).args(flags).finish();
    assert!(run.status == Some(0), "{flags:?}\n{text}\n{}", run.stderr);
    let result = run.json();
    let calls = result["outputs"].as_object().unwrap().values().next_back().unwrap();
    result["cycles"].as_u64().unwrap() / calls.as_u64().unwrap()
}

/// For each of `rows` rows: `before`, then `%sum` over `columns` of `body`, and then `after`.
fn nest([rows, columns]: [&str; 2], [before, body, after]: [&str; 3]) -> String {
    let text = format!(
        "func.func @top(%m: MATRIX, %v: VECTOR, %out: VECTOR, %some: i6, %few: i2) -> f16 {{
           %zero = arith.constant 0.0 : f16
           %c0 = arith.constant 0 : index\n %c1 = arith.constant 1 : index
           %c3 = arith.constant 3 : index\n %c8 = arith.constant 8 : index
           %c32 = arith.constant 32 : index\n %c37 = arith.constant 37 : index
           %n = arith.index_castui %some : i6 to index\n %k = arith.index_castui %few : i2 to index
           %result = scf.for %i = %c0 to {rows} step %c1 iter_args(%unused = %zero) -> f16 {{
             %beside = arith.addi %i, %c1 : index\n {before}
             %sum = scf.for %j = %c0 to {columns} step %c1 iter_args(%s = %first) -> f16 {{
               %x = memref.load %m[%i, %j] : MATRIX\n {body}\n scf.yield %next : f16
             }}\n {after}\n scf.yield %sum : f16
           }}\n return %result : f16\n}}"
    );
    text.replace("MATRIX", "memref<64x8xf16>").replace("VECTOR", "memref<65xf16>")
}

const BEFORE: [&str; 4] = [
    "%first = arith.constant 1.0 : f16",
    "%first = memref.load %out[%i] : VECTOR",
    "%first = memref.load %v[%i] : VECTOR\n memref.store %first, %out[%i] : VECTOR",
    // What the row before has stored.
    "%first = memref.load %out[%beside] : VECTOR",
];
const BODIES: [&str; 5] = [
    "%next = arith.addf %s, %x : f16",
    "%term = arith.mulf %x, %first : f16\n %next = arith.subf %term, %s : f16",
    "%old = memref.load %out[%i] : VECTOR\n %next = arith.addf %old, %x : f16
     memref.store %next, %out[%i] : VECTOR",
    // Every row updates the same words.
    "%next = arith.addf %s, %x : f16\n memref.store %next, %v[%j] : VECTOR",
    "%above = arith.cmpf ogt, %x, %zero : f16\n %added = arith.addf %s, %x : f16
     %next = arith.select %above, %added, %s : f16",
];
const AFTER: [&str; 5] = [
    "memref.store %sum, %out[%i] : VECTOR",
    "%gain = arith.subf %sum, %first : f16\n memref.store %gain, %out[%i] : VECTOR",
    "memref.store %sum, %out[%beside] : VECTOR",
    // A second loop that reads the sum, and one whose stores the next row may start from.
    "scf.for %l = %c0 to %c8 step %c1 { memref.store %sum, %m[%i, %l] : MATRIX }",
    "scf.for %l = %c0 to %c8 step %c1 { memref.store %sum, %out[%l] : VECTOR }",
];

#[test]
fn random_reductions_keep_every_bit() {
    for seed in seeds(12) {
        let random = &mut Rng::with_seed(seed);
        let mut any = |choices: &[&'static str]| choices[random.usize(..choices.len())];
        let trips = [any(&["%c3", "%c32", "%c37", "%n"]), any(&["%c3", "%c8", "%k"])];
        let memory = any(&["channels", "dual", "single"]);
        cycles(&nest(trips, [any(&BEFORE), any(&BODIES), any(&AFTER)]), &["--memory", memory]);
    }
}

#[test]
fn independent_sums_take_turns_in_the_adder() {
    for body in [BODIES[0], BODIES[2]] {
        let after = if body == BODIES[0] { AFTER[0] } else { "" };
        let cycles = cycles(&nest(["%c32", "%c8"], [BEFORE[0], body, after]), &[]);
        assert!(cycles < 32 * 8 + 50, "{body}: {cycles}");
    }
}

#[test]
fn a_nest_is_split_so_that_its_sums_can_take_turns() {
    let cycles = cycles(&nest(["%c32", "%c8"], [BEFORE[0], BODIES[0], AFTER[3]]), &[]);
    assert!(cycles < 2 * 32 * 8 + 80, "{cycles}");
}

/// Of `%x[0]` to `%x[trips - 1]`, from `%start` on.
fn sum(trips: &str, body: &str) -> String {
    format!(
        "func.func @top(%xs: memref<256xi8>, %start: i8, %count: i6) -> f32 {{
           %c0 = arith.constant 0 : index\n %c1 = arith.constant 1 : index
           %all = arith.constant 256 : index\n %n = arith.index_castui %count : i6 to index
           %first = arith.sitofp %start : i8 to f32
           %sum = scf.for %i = %c0 to {trips} step %c1 iter_args(%s = %first) -> f32 {{
             %byte = memref.load %xs[%i] : memref<256xi8>\n %x = arith.sitofp %byte : i8 to f32
             {body}\n scf.yield %next : f32
           }}\n return %sum : f32\n}}"
    )
}

/// Sums of small integers are exact, so no order changes a bit.
#[test]
fn only_a_sum_that_may_be_regrouped_is() {
    let any_order = "%next = arith.subf %s, %x fastmath<reassoc> : f32";
    let exactly = ["--tolerance", "0"];
    cycles(&sum("%n", any_order), &exactly);
    assert!(cycles(&sum("%all", any_order), &exactly) < 256 + 120);
    assert!(cycles(&sum("%all", "%next = arith.subf %s, %x : f32"), &[]) > 3 * 256);
}

#[test]
fn only_the_iterations_that_add_wait_for_the_sum() {
    let rarely = "%low = arith.trunci %byte : i8 to i6\n %key = arith.constant 21 : i6
                  %rare = arith.cmpi eq, %low, %key : i6\n %added = arith.addf %s, %x : f32
                  %next = arith.select %rare, %added, %s : f32";
    cycles(&sum("%n", &rarely.replace("cmpi eq", "cmpi ult")), &[]);
    for memory in ["channels", "dual"] {
        assert!(cycles(&sum("%all", rarely), &["--memory", memory]) < 256 + 80);
    }
}

/// The sum of 100 terms in any order, times `factor`.
fn scaled_sum(factor: &str) -> String {
    format!(
        "func.func @top(%xs: memref<100xf32>) -> f32 {{
           %zero = arith.constant 0.0 : f32\n %factor = arith.constant {factor} : f32
           %sum = affine.for %i = 0 to 100 iter_args(%s = %zero) -> f32 {{
             %x = affine.load %xs[%i] : memref<100xf32>
             %next = arith.addf %s, %x fastmath<reassoc> : f32\n affine.yield %next : f32
           }}\n %scaled = arith.mulf %sum, %factor : f32\n return %scaled : f32\n}}"
    )
}

#[test]
fn the_tolerance_of_a_regrouped_sum_follows_its_terms() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(0));
    let run = |factor: f32, terms: &[f32], error: f32| {
        let due = (terms.iter().sum::<f32>() + error) * factor;
        let vectors = json!({
            "inputs": {"in1": 1}, "outputs": {"out0": [due], "out1": 1},
            "memories": {"in0": {"init": terms}},
        });
        scratch.write("sum.json", vectors.to_string());
        let path = scratch.write("sum.mlir", scaled_sum(&format!("{factor:.1}")));
        shakedown(["sim", &path, "--period", "20"])
    };
    let terms = Vec::from_iter((0..100).map(|_| random.f32() * 2.0 - 1.0));
    run(1.0, &terms, 0.0).succeeds().prints("the tolerance for floats was");
    run(1.0, &terms, 5e-4).exits_with(1);
    // Large terms that cancel leave none of their small neighbours' digits, in one order or another.
    let cancelling =
        terms.iter().zip([3e6, -3e6].iter().cycle()).map(|(small, large)| small + large);
    let cancelling = Vec::from_iter(cancelling);
    run(1000.0, &cancelling, 0.0).succeeds();
    run(1000.0, &cancelling, 0.0).args(["--tolerance", "1e-2"]).exits_with(1);
    run(1000.0, &cancelling, 3e6).exits_with(1);
}

/// Some of the runs draw infinities, and terms whose sum overflows in one order alone.
#[test]
fn a_regrouped_sum_passes_on_random_inputs() {
    let run = shakedown(["sim", "-", "--period", "20", "--runs", "40"]).stdin(scaled_sum("3.0"));
    run.succeeds().prints("the tolerance for floats was");
}

#[test]
fn loops_that_follow_each_other_share_their_units_at_the_full_rate() {
    let step = |from: &str, to: &str, op: &str| {
        format!(
            "affine.for %i = 0 to 200 {{
               %x = affine.load {from}[199 - %i] : VECTOR\n %p = arith.mulf %x, %k : f32
               %y = arith.{op} %p, %x : f32\n affine.store %y, {to}[%i] : VECTOR\n}}\n"
        )
    };
    let steps =
        [step("%a", "%b", "addf"), step("%b", "%a", "subf"), step("%a", "%b", "addf")].concat();
    let text = format!("func.func @top(%a: VECTOR, %b: VECTOR, %k: f32) {{\n{steps}return\n}}");
    let text = text.replace("VECTOR", "memref<200xf32>");
    assert!(cycles(&text, &["--memory", "dual"]) < 3 * 230);
    let report = shakedown(["report", "-", "--json", "--period", "8", "--memory", "dual"]);
    let report = report.stdin(text).succeeds().json();
    let units = report["units"].as_array().unwrap().iter();
    let units = units.map(|unit| format!("{} {}", unit["operator"], unit["copies"]));
    assert_eq!(Vec::from_iter(units), [r#""addf" 1"#, r#""mulf" 1"#]);
}
