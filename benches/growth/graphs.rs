//! Handshake graphs of any size.

use crate::Shape;
use crate::text::{INSTANCES, chain, graph, hierarchy, lines, list};

pub const SHAPES: &[Shape] = &[
    ("Graph: ops in a chain", 4_000, |n| {
        graph("%v0: i32, %b: i32", &chain(n, &["addi", "xori", "muli"]), &format!("%v{n}"))
    }),
    ("Graph: results of a fork", 5_000, |n| {
        let (results, types) = (list(n, "%x#?"), list(n, "i32"));
        format!(
            "handshake.func @top(%a: i32) -> ({types}) {{
            %x:{n} = fork [{n}] %a : i32
            return {results} : {types} }}"
        )
    }),
    ("Graph: inputs of a merge", 5_000, |n| {
        let merge = format!("%x, %i = control_merge {} : i32, index", list(n, "%a?"));
        graph(&list(n, "%a?: i32"), &merge, "%x")
    }),
    ("Graph: branches in a row", 4_000, |n| {
        let branch = |i| {
            format!(
                "%c{i} = arith.trunci %v{i} : i32 to i1
                %t{i}, %f{i} = cond_br %c{i}, %v{i} : i32
                %g{i} = arith.addi %t{i}, %t{i} : i32
                %h{i} = buffer [1] seq %g{i} : i32
                %v{} = mux %c{i} [%f{i}, %h{i}] : i1, i32",
                i + 1
            )
        };
        graph("%v0: i32", &lines(n, branch), &format!("%v{n}"))
    }),
    ("Graph: rings in a row", 2_000, |n| {
        let ring = |i| {
            format!(
                "%s{i} = buffer [1] seq %v{0} {{initValues = [0]}} : i32
                %v{0} = arith.addi %v{i}, %s{i} : i32",
                i + 1
            )
        };
        graph("%v0: i32", &lines(n, ring), &format!("%v{n}"))
    }),
    ("Graph: levels of instances", 2_000, |n| hierarchy(INSTANCES, "muli", n, 1)),
    ("Graph: levels of instances, each used twice", 200, |n| hierarchy(INSTANCES, "muli", n, 2)),
    ("Graph: instances in one function", 5_000, |n| hierarchy(INSTANCES, "muli", 1, n)),
];
