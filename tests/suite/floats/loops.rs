//! Loops with an adder on a recurrence: their results on random inputs, and their rates.

use fastrand::Rng;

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
