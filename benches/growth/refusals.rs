//! An input past each limit.

use crate::Refusal;
use crate::kernels::{
    arithmetic, constant_divisions, loop_exits, nested_loops, variables_and_exits, with_arguments,
};
use crate::shaders::{POINTER, dxsa, spirv};
use crate::text::{CALLS, chain, graph, hierarchy, kernel, lines, list};

pub const FILES: &[Refusal] = &[
    ("File: size", "larger than", || "// x\n".repeat(27 << 20)),
    ("File: operations", "the file has more", many_operations),
    ("File: operations, on one line", "the file has more", || many_operations().replace('\n', " ")),
    ("File: operations without results, on one line", "operations", || {
        in_graph(&"sink %a : i32 ".repeat(2_200_000))
    }),
    ("File: blocks, on one line", "operations and blocks", || {
        kernel("%a: i32", &lines(1_100_000, |i| format!("cf.br ^b{i} ^b{i}:")), "%a")
            .replace('\n', " ")
    }),
    ("File: results", "values", || in_graph(&"fork [1000000] %a : i32\n".repeat(5))),
    ("File: mentions, by results", "mentions", || {
        in_graph(&lines(5, |i| format!("%x{i}:1000000 = fork [1000000] %a : i32")))
    }),
    ("File: mentions, by arguments", "mentions", || graph(&list(4_300_000, "%a?: i32"), "", "%a0")),
    ("File: list entries", "entries", || with_attributes(&format!("x = [{}]", list(9 << 20, "1")))),
    ("File: aliases", "aliases", || lines(6_000_000, |i| format!("!a{i} = i1"))),
    ("File: entries of a dictionary", "entries", || with_attributes(&list(8_000_000, "a?"))),
    ("File: terms of an affine expression", "terms", || {
        format!("#a = affine_map<(d0) -> ({}1)>", "d0 + ".repeat(10_000_000))
    }),
    ("File: nesting", "levels deep", || format!("!a = {}", "tuple<".repeat(1_000_000))),
    ("File: parts of a type", "parts", || format!("!a = memref<{}i1>", "1x".repeat(30_000_000))),
    ("File: parts of a type, in a list", "parts", || {
        format!("!a = tuple<{}>", list(8_000_000, "i1"))
    }),
    ("File: parts of a type, by aliases", "parts", || doubling('!', "none", ["tuple<", ">"])),
    ("File: parts of an attribute", "parts", || doubling('#', "1", ["[", "]"])),
    ("File: errors", "more errors", || in_graph(&lines(300_000, |i| format!("sink %u{i} : i1")))),
];

pub const TYPES_AND_OPS: &[Refusal] = &[
    ("Op: integer width", "bits", || in_graph("never : i65537")),
    ("Op: digits of a number", "bits", || {
        in_graph(&format!("arith.constant {} : i8", "9".repeat(100 << 20)))
    }),
    ("Op: tuple width", "bits", || in_graph(&format!("never : tuple<{}>", list(17, "i65536")))),
    ("Op: fork results", "results", || in_graph("fork [4000000000] %a : i32")),
    ("Op: buffer slots", "slots", || in_graph("buffer [2000000] seq %a : i32")),
    ("Op: buffer bits", "holds more", || in_graph("buffer [1000000] fifo %a : i32")),
    ("Op: memory elements", "a memory inside", || {
        in_kernel("memref.alloc() : memref<16777217xi1>")
    }),
    ("Op: memory bits", "a memory inside", || in_kernel("memref.alloc() : memref<9000000xi128>")),
    ("Op: initial values", "initial values", || {
        lines(20, |i| format!("memref.global @g{i} : memref<16777216xi64> = dense<7>"))
    }),
    ("Op: elements of a memref argument", "elements", || {
        graph("%a: i32, %m: memref<4294967296x4294967296xi1>", "", "%a")
    }),
];

pub const KERNELS: &[Refusal] = &[
    ("Kernel limit: operations, as written", "operations", || arithmetic(1_100_000, &["addi"])),
    ("Kernel limit: operations, by inlining", "operations", || hierarchy(CALLS, "addi", 60, 2)),
    ("Kernel limit: operations, by affine maps", "operations", || {
        let map = format!("#map = affine_map<(d0) -> ({}1)>\n", "d0 mod 7 + ".repeat(10_000));
        map + &in_kernel(&"affine.apply #map(%one)\n".repeat(10_000))
    }),
    ("Kernel limit: values that branches hand on", "hand on", || variables_and_exits(10_000)),
    ("Kernel limit: operations, as selects", "selects", || variables_and_exits(1_020)),
    ("Kernel limit: steps, by divisions", "steps", || arithmetic(100_000, &["divsi"])),
    ("Kernel limit: steps, by constant divisions", "steps", || constant_divisions(30_000)),
    ("Kernel limit: steps, by products", "steps", || arithmetic(100_000, &["xori", "muli"])),
    ("Kernel limit: levels of loops", "nested more", || nested_loops(1_000)),
    ("Kernel limit: blocks in loops", "for their size", || nested_loops(50_000)),
    ("Kernel limit: registers, by 20,000 arguments", "registers", || {
        with_arguments(20_000, &["addi", "xori"])
    }),
    ("Kernel limit: registers, by 100,000 arguments", "registers", || {
        with_arguments(100_000, &["addi", "xori"])
    }),
    ("Kernel limit: registers, by 30,000 exits of a loop", "registers", || loop_exits(30_000)),
    ("Kernel limit: choices of memory", "too many memories", || {
        let choose = |i| format!("%p{} = arith.select %c, %p{i}, %m{i} : memref<4xi32>", i + 1);
        let arguments = format!("%c: i1, %p0: memref<4xi32>, {}", list(300, "%m?: memref<4xi32>"));
        kernel(
            &arguments,
            &(lines(300, choose) + "%x = memref.load %p300[%one] : memref<4xi32>"),
            "%x",
        )
    }),
    ("SPIR-V limit: operations", "grows past", || {
        let function = |i| {
            let call = format!("spirv.FunctionCall @f{}(%p) : ({POINTER}) -> ()\n", i + 1);
            let body = call.repeat(if i < 39 { 2 } else { 0 });
            format!("spirv.func @f{i}(%p: {POINTER}) \"None\" {{ {body} spirv.Return }}")
        };
        lines(40, function) + &spirv(&format!("spirv.FunctionCall @f0(%p) : ({POINTER}) -> ()"))
    }),
    ("SPIR-V limit: scalars of a value", "scalars", || {
        spirv("%u = spirv.Undef : !spirv.array<65537 x i32>")
    }),
    ("dxsa limit: operations", "grows past", || subroutines(30, 2)),
    ("dxsa limit: levels of `if`", "nested more", || {
        dxsa(&("dxsa.if_nz r<0, <x>>\n".repeat(100_000) + &"dxsa.endif\n".repeat(100_000)))
    }),
    ("dxsa limit: levels of calls", "calls deep", || subroutines(100_000, 1)),
];

fn in_graph(body: &str) -> String {
    graph("%a: i32", body, "%a")
}

fn in_kernel(body: &str) -> String {
    kernel("%a: i32", body, "%a")
}

fn with_attributes(entries: &str) -> String {
    format!("handshake.func @f() attributes {{{entries}}}")
}

fn many_operations() -> String {
    graph("%v0: i32, %b: i32", &chain(2_200_000, &["addi"]), "%b")
}

/// Aliases, each twice the one before.
fn doubling(sigil: char, first: &str, [open, close]: [&str; 2]) -> String {
    let twice = |i| format!("{sigil}a{} = {open}{sigil}a{i}, {sigil}a{i}{close}", i + 1);
    format!("{sigil}a0 = {first}\n{}", lines(60, twice))
}

/// Each calls the next `calls` times.
fn subroutines(count: usize, calls: usize) -> String {
    lines(count, |i| {
        format!("dxsa.call label<{i}>\n").repeat(calls) + &format!("dxsa.label label<{i}>")
    })
}
