//! Random counted loops, whose ranges `narrow` must never take for less than they are.

use serde_json::json;
use shakedown::BufferStrategy;

use super::{build, run};
use crate::support::mlir::{OPERATORS, PREDICATES};
use crate::support::seeds;

/// Arithmetic on a counter, a carried value and small constants, with branches on comparisons.
fn body(random: &mut fastrand::Rng, ty: &str) -> (String, String) {
    let mut text = String::new();
    let mut values = vec!["%i1".to_string(), "%s1".to_string()];
    for n in 0..random.usize(1..7) {
        let v = format!("%v{n}");
        let x = &values[random.usize(..values.len())];
        let y =
            if random.bool() { &format!("{v}k") } else { &values[random.usize(..values.len())] };
        let [first, second] = [(); 2].map(|()| OPERATORS[random.usize(..OPERATORS.len())]);
        let (predicate, bits) = (PREDICATES[random.usize(..PREDICATES.len())], random.u8(1..12));
        text += &format!("{v}k = arith.constant {} : {ty}\n", random.i8(-9..70));
        text += &match random.u8(..5) {
            0 => format!(
                "{v}c = arith.cmpi {predicate}, {x}, {y} : {ty}
                 {v}t, {v}f = cond_br {v}c, {x} : {ty}
                 {v}p = arith.{first} {v}t, {v}k : {ty}
                 {v}q = arith.{second} {v}k, {v}f : {ty}
                 {v} = mux {v}c [{v}q, {v}p] : i1, {ty}\n"
            ),
            1 => format!(
                "{v}l = arith.trunci {x} : {ty} to i{bits}
                 {v} = arith.ext{}i {v}l : i{bits} to {ty}\n",
                if random.bool() { 's' } else { 'u' }
            ),
            _ => format!("{v} = arith.{first} {x}, {y} : {ty}\n"),
        };
        values.push(v);
    }
    (text, values[values.len() - 1].clone())
}

fn counted_loop(random: &mut fastrand::Rng) -> String {
    let ty = ["i12", "i32", "i64", "i130"][random.usize(..4)];
    let (step, trips) = (random.i32(1..9) * if random.bool() { 1 } else { -1 }, random.i32(0..40));
    let unsigned = random.bool();
    let start = random.i32(-150..150) + if unsigned { 500 } else { 0 };
    let relations = if step > 0 { ["lt", "le"] } else { ["gt", "ge"] };
    let predicate = match random.usize(..3) {
        2 => "ne".to_string(),
        i => format!("{}{}", if unsigned { 'u' } else { 's' }, relations[i]),
    };
    let (end, (body, last)) = (start + step * trips, body(random, ty));
    let (bits, extend) = (random.u8(1..12), if random.bool() { "extsi" } else { "extui" });
    // Half of the loops show only the low bits of what they compute.
    let (shown, cut) = match random.bool() {
        true => ("i7", format!("arith.trunci {last} : {ty} to i7")),
        false => (ty, format!("br {last} : {ty}")),
    };
    format!(
        "handshake.func @top(%a: i12, ...) -> ({ty}, {shown}) {{
           %go = join %a : i12
           %start = constant %go {{value = {start} : {ty}}} : {ty}
           %step = arith.constant {step} : {ty}
           %end = arith.constant {end} : {ty}
           %low = arith.trunci %a : i12 to i{bits}
           %seed = arith.{extend} %low : i{bits} to {ty}
           %again = buffer [1] seq %more {{initValues = [0]}} : i1
           %i = mux %again [%start, %next] : i1, {ty}
           %s = mux %again [%seed, {last}] : i1, {ty}
           %more = arith.cmpi {predicate}, %i, %end : {ty}
           %i1, %i0 = cond_br %more, %i : {ty}
           %s1, %s0 = cond_br %more, %s : {ty}
           %next = arith.addi %i1, %step : {ty}
           {body} %shown = {cut}
           return %i0, %shown : {ty}, {shown}
         }}"
    )
}

#[test]
fn narrowed_loops_keep_their_values() {
    for seed in seeds(600) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let text = counted_loop(random);
        let circuit = build(&text, &["narrow"], BufferStrategy::Minimal, None);
        run(&text, &circuit, json!({ "a": [0, -1, random.i16(-2048..2048), random.u8(..)] }));
    }
}
