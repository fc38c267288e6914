//! Inner loops that mostly run zero times, and the small tables that they walk.

use fastrand::Rng;
use serde_json::json;

use super::assert_matches_source;
use crate::support::{Scratch, seeds, shakedown};

/// An automaton that falls back through `%links` until `%keys` matches, or its state is zero. The
/// outer loop may store to either, ahead of the `while` or behind it.
fn automaton(states: u64, length: u64, stores: [&str; 2]) -> String {
    let [early, late] = stores.map(|table| match table {
        "" => String::new(),
        _ => format!("memref.store %c, {table}[%held] : TABLE"),
    });
    format!(
        "func.func @top(%keys: TABLE, %links: TABLE, %text: memref<{length}xi8>) -> i8 {{
           %zero = arith.constant 0 : i8
           %one = arith.constant 1 : i8
           %last = arith.constant {} : i8
           %r:2 = affine.for %i = 0 to {length} iter_args(%state = %zero, %sum = %zero) -> (i8, i8) {{
             %held = arith.index_castui %state : i8 to index
             %c = affine.load %text[%i] : memref<{length}xi8>
             {early}
             %back = scf.while (%s = %state) : (i8) -> i8 {{
               %deep = arith.cmpi ne, %s, %zero : i8
               %misses = scf.if %deep -> i1 {{
                 %at = arith.index_castui %s : i8 to index
                 %key = memref.load %keys[%at] : TABLE
                 %again = affine.load %text[%i] : memref<{length}xi8>
                 %differs = arith.cmpi ne, %key, %again : i8
                 scf.yield %differs : i1
               }} else {{
                 scf.yield %deep : i1
               }}
               scf.condition(%misses) %s : i8
             }} do {{
             ^body(%s: i8):
               %below = arith.subi %s, %one : i8
               %at = arith.index_castui %below : i8 to index
               %link = memref.load %links[%at] : TABLE
               %lower = arith.andi %link, %below : i8
               scf.yield %lower : i8
             }}
             %at = arith.index_castui %back : i8 to index
             %key = memref.load %keys[%at] : TABLE
             %hits = arith.cmpi eq, %key, %c : i8
             %room = arith.cmpi ult, %back, %last : i8
             %steps = arith.andi %hits, %room : i1
             %step = arith.extui %steps : i1 to i8
             %next = arith.addi %back, %step : i8
             {late}
             %total = arith.addi %sum, %next : i8
             affine.yield %next, %total : i8, i8
           }}
           return %r#1 : i8
         }}",
        states - 1
    )
    .replace("TABLE", &format!("memref<{states}xi8>"))
}

fn vectors(rng: &mut Rng, states: u64, length: u64, letters: u8) -> serde_json::Value {
    let mut memory =
        |size: u64| json!({"init": Vec::from_iter((0..size).map(|_| rng.u8(..letters)))});
    let memories = json!({"in0": memory(states), "in1": memory(states), "in2": memory(length)});
    json!({"inputs": {"in3": 1}, "memories": memories})
}

#[test]
fn automata_match_the_source() {
    for seed in seeds(20) {
        let mut rng = Rng::with_seed(seed);
        let (states, length) = (rng.choice([2, 3, 4, 7, 16, 20]).unwrap(), rng.u64(1..160));
        let stores = [(); 2].map(|()| rng.choice(["", "", "", "%keys", "%links"]).unwrap());
        let vectors = vectors(&mut rng, states, length, 3);
        assert_matches_source(seed, &automaton(states, length, stores), Some(vectors));
    }
}

#[test]
fn a_while_that_seldom_runs_costs_little_more_than_its_test() {
    let (scratch, length) = (Scratch::new(), 1000);
    scratch.write("kernel.json", vectors(&mut Rng::with_seed(0), 4, length, 8).to_string());
    let kernel = scratch.write("kernel.mlir", automaton(4, length, ["", ""]));
    let run = shakedown(["sim", &kernel, "--memory", "dual", "--stall", "0", "--json"]);
    let cycles = run.succeeds().json()["cycles"].as_u64().unwrap();
    assert!(cycles < 9 * length / 2, "{cycles}");
}
