//! Designs with their vectors.

use crate::text::{INSTANCES, graph, hierarchy, kernel, lines, list};
use crate::{Refusal, Shape};

type Files = (String, String);

pub const SHAPES: &[Shape<Files>] = &[
    ("Simulation: tokens", 100_000, |n| (running_sum("i32"), tokens(&list(n, "?")))),
    ("Simulation: iterations of a loop", 50_000, |n| {
        let body = "%x = scf.for %i = %zero to %n step %one iter_args(%s = %a) -> i32 {
            %t = arith.addi %s, %a : i32
            scf.yield %t : i32 }";
        let vectors = format!(r#"{{"inputs": {{"in0": [1], "in1": [{n}], "in2": 1}}}}"#);
        (kernel("%a: i32, %n: index", body, "%x"), vectors)
    }),
    ("Simulation: rings in a row, for 100 tokens", 100, |n| {
        let ring = |i| format!("%v{} = instance @sum(%v{i}) : (i32) -> i32", i + 1);
        let first = "%v0 = br %a : i32\n".to_owned();
        let top = graph("%a: i32", &(first + &lines(n, ring)), &format!("%v{n}"));
        (running_sum("i32") + &top, tokens(&list(100, "?")))
    }),
];

pub const REFUSALS: &[Refusal<Files>] = &[
    ("Simulation limit: ops", "4000000", || {
        (hierarchy(INSTANCES, "addi", 40, 2), r#"{"inputs": {"v0": [1], "b": [1]}}"#.into())
    }),
    ("Simulation limit: words of memories", "16777216", || {
        let load = "%x = memref.load %m[%one] : memref<20000000xi32>";
        (kernel("%m: memref<20000000xi32>", load, "%x"), r#"{"inputs": {"in1": 1}}"#.into())
    }),
    ("Simulation limit: words of tokens", "16777216", || {
        (running_sum("i65536"), tokens(&list(20_000, "1")))
    }),
    ("Simulation limit: values", "16777216", || {
        (running_sum("i32"), tokens(&("1,".repeat(17_000_000) + "1")))
    }),
    ("Simulation limit: size of the vectors", "larger than", || {
        (running_sum("i32"), " ".repeat(129 << 20))
    }),
];

fn running_sum(ty: &str) -> String {
    format!(
        "handshake.func @sum(%a: {ty}) -> {ty} {{
        %before = buffer [1] seq %sum {{initValues = [0]}} : {ty}
        %sum = arith.addi %a, %before : {ty}
        return %sum : {ty} }}\n"
    )
}

fn tokens(values: &str) -> String {
    format!(r#"{{"inputs": {{"a": [{values}]}}}}"#)
}
