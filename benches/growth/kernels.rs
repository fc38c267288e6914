//! Kernels of any size.

use crate::Shape;
use crate::text::{CALLS, chain, graph, hierarchy, kernel, lines, list};

const VALUES: &str = "%v0: i32, %b: i32";
const WITH_MEMORY: &str = "%v0: i32, %n: index, %m: memref<4096xi32>";

pub const SHAPES: &[Shape] = &[
    ("Kernel: ops in a chain", 10_000, |n| arithmetic(n, &["addi", "xori"])),
    ("Kernel: ops in a chain, a third of them products", 3_000, |n| {
        arithmetic(n, &["addi", "xori", "muli"])
    }),
    ("Kernel: divisions by a constant", 200, constant_divisions),
    ("Kernel: levels of calls", 2_000, |n| hierarchy(CALLS, "muli", n, 1)),
    ("Kernel: inlined products", 1_000, |n| hierarchy(CALLS, "muli", 1, n)),
    ("Kernel: `if`s in a row", 2_000, |n| {
        let branch = |i| {
            format!(
                "%c{i} = arith.cmpi slt, %v{i}, %b : i32
                %v{} = scf.if %c{i} -> i32 {{
                    %t = arith.addi %v{i}, %b : i32
                    scf.yield %t : i32
                }} else {{ scf.yield %v{i} : i32 }}",
                i + 1
            )
        };
        row(VALUES, n, branch)
    }),
    ("Kernel: `else if`s", 2_000, |n| {
        let test = |i| {
            format!(
                "%k{i} = arith.constant {i} : i32
                %c{i} = arith.cmpi eq, %v0, %k{i} : i32
                cf.cond_br %c{i}, ^join{i}(%k{i} : i32), ^else{i}
                ^else{i}:"
            )
        };
        let join =
            |i| format!("cf.br ^join{0}(%x{1} : i32)\n^join{0}(%x{0}: i32):", n - 1 - i, n - i);
        kernel(&format!("%v0: i32, %x{n}: i32"), &(lines(n, test) + &lines(n, join)), "%x0")
    }),
    ("Kernel: early exits", 2_000, |n| {
        let exit = |i| {
            format!(
                "%k{i} = arith.constant {i} : i32
                %c{i} = arith.cmpi eq, %v0, %k{i} : i32
                %w{i} = arith.xori %b, %k{i} : i32
                cf.cond_br %c{i}, ^end(%w{i} : i32), ^next{i}
                ^next{i}:"
            )
        };
        kernel(VALUES, &(lines(n, exit) + "cf.br ^end(%b : i32)\n^end(%x: i32):"), "%x")
    }),
    ("Kernel: cases that fall through", 1_000, falling_cases),
    ("Kernel: cases of a switch", 2_000, |n| {
        let case =
            |i| format!("^c{i}:\n%k{i} = arith.constant {} : i32\ncf.br ^e(%k{i} : i32)", 7 * i);
        let switch = format!("cf.switch %v0 : i32, [default: ^e(%b : i32), {}]", list(n, "?: ^c?"));
        kernel(VALUES, &format!("{switch}\n{}^e(%x: i32):", lines(n, case)), "%x")
    }),
    ("Kernel: blocks of an irreducible loop", 100, |n| tangle(n, n)),
    ("Kernel: blocks of a loop with crossing jumps", 100, |n| tangle(n, 1)),
    ("Kernel: memories, all read before any is written", 500, |n| {
        let read = |i| {
            format!(
                "%c{i} = arith.trunci %v{i} : i32 to i1
                %v{} = scf.if %c{i} -> i32 {{
                    %l = memref.load %m{i}[%one] : memref<64xi32>
                    scf.yield %l : i32
                }} else {{ scf.yield %v{i} : i32 }}",
                i + 1
            )
        };
        let write = |i| format!("memref.store %v{n}, %m{i}[%one] : memref<64xi32>");
        let arguments = format!("%v0: i32, {}", list(n, "%m?: memref<64xi32>"));
        kernel(&arguments, &(lines(n, read) + &lines(n, write)), "%v0")
    }),
    ("Kernel: kernels under one graph", 200, |n| {
        let function = |i| {
            format!(
                "func.func @f{i}(%a: i32) -> i32 {{
                %m = memref.alloca() : memref<i32>
                %l = memref.load %m[] : memref<i32>
                memref.store %a, %m[] : memref<i32>
                return %l : i32 }}"
            )
        };
        let instance = |i| {
            let next = i + 1;
            format!(
                "%v{next}, %c{next} = instance @f{i}(%v{i}, %c{i}) : (i32, none) -> (i32, none)"
            )
        };
        lines(n, function) + &graph("%v0: i32, %c0: none", &lines(n, instance), &format!("%v{n}"))
    }),
    ("Kernel: states of a machine", 500, state_machine),
    ("Kernel: loops in a row", 500, |n| {
        let sum = |i| {
            format!(
                "%v{} = scf.for %i = %zero to %n step %one iter_args(%s = %v{i}) -> i32 {{
                    %l = memref.load %m[%i] : memref<4096xi32>
                    %t = arith.addi %s, %l : i32
                    memref.store %t, %m[%i] : memref<4096xi32>
                    scf.yield %t : i32
                }}",
                i + 1
            )
        };
        row(WITH_MEMORY, n, sum)
    }),
    ("Kernel: values that one loop carries", 2_000, |n| {
        let (firsts, types) = (list(n, "%s? = %v0"), list(n, "i32"));
        let sums = lines(n, |i| format!("%t{i} = arith.addi %s{i}, %s{} : i32", (i + 1) % n));
        let repeated = format!(
            "%r:{n} = scf.for %i = %zero to %n step %one iter_args({firsts}) -> ({types}) {{
            {sums}scf.yield {} : {types} }}",
            list(n, "%t?")
        );
        kernel(WITH_MEMORY, &repeated, "%r#0")
    }),
    ("Kernel: loads and stores of one memory", 1_000, |n| {
        let swap = |i| {
            format!(
                "%i{i} = arith.index_cast %v{i} : i32 to index
                %v{} = memref.load %m[%i{i}] : memref<4096xi32>
                memref.store %v0, %m[%i{i}] : memref<4096xi32>",
                i + 1
            )
        };
        row(WITH_MEMORY, n, swap)
    }),
    ("Kernel: memories", 1_000, |n| {
        let copy = |i| {
            format!(
                "%l{i} = memref.load %m{i}[%i] : memref<64xi32>
                memref.store %l{i}, %m{}[%i] : memref<64xi32>",
                i ^ 1
            )
        };
        let repeated = format!("scf.for %i = %zero to %n step %one {{\n{}}}", lines(n, copy));
        kernel(&format!("{WITH_MEMORY}, {}", list(n, "%m?: memref<64xi32>")), &repeated, "%v0")
    }),
    ("Kernel: loops, each with its own memory", 500, |n| {
        let update = |i| {
            format!(
                "scf.for %i = %zero to %n step %one {{
                    %l = memref.load %m{i}[%i] : memref<64xi32>
                    %t = arith.addi %l, %v0 : i32
                    memref.store %t, %m{i}[%i] : memref<64xi32>
                }}"
            )
        };
        kernel(
            &format!("{WITH_MEMORY}, {}", list(n, "%m?: memref<64xi32>")),
            &lines(n, update),
            "%v0",
        )
    }),
    ("Kernel: local variables", 2_000, |n| {
        let update = |i| {
            format!(
                "%m{i} = memref.alloca() : memref<i32>
                memref.store %b, %m{i}[] : memref<i32>
                %c{i} = arith.cmpi ult, %v{i}, %b : i32
                scf.if %c{i} {{ memref.store %v{i}, %m{i}[] : memref<i32> }}
                %l{i} = memref.load %m{i}[] : memref<i32>
                %v{} = arith.addi %l{i}, %v{i} : i32",
                i + 1
            )
        };
        row(VALUES, n, update)
    }),
    ("Kernel: arguments, summed", 5_000, |n| with_arguments(n, &["addi"])),
];

/// `step` makes each of `%v1` to `%v{count}`.
fn row(arguments: &str, count: usize, step: impl Fn(usize) -> String) -> String {
    kernel(arguments, &lines(count, step), &format!("%v{count}"))
}

pub fn arithmetic(count: usize, operators: &[&str]) -> String {
    kernel(VALUES, &chain(count, operators), &format!("%v{count}"))
}

pub fn constant_divisions(count: usize) -> String {
    row(VALUES, count, |i| {
        format!(
            "%k{i} = arith.constant 7 : i32
            %q{i} = arith.divui %v{i}, %k{i} : i32
            %v{} = arith.xori %q{i}, %b : i32",
            i + 1
        )
    })
}

/// A chain in which each op reads an argument of its own.
pub fn with_arguments(count: usize, operators: &[&str]) -> String {
    row(&format!("%v0: i32, {}", list(count, "%a?: i32")), count, |i| {
        format!("%v{} = arith.{} %v{i}, %a{i} : i32", i + 1, operators[i % operators.len()])
    })
}

/// One loop around a switch on the state.
fn state_machine(states: usize) -> String {
    let state = |i| {
        format!(
            "^s{i}:
            %k{i} = arith.constant {} : i32
            %w{i} = arith.xori %x, %k{i} : i32
            cf.br ^head(%k{i}, %w{i} : i32, i32)",
            (7 * i + 1) % (states + 1)
        )
    };
    let body = format!(
        "cf.br ^head(%v0, %b : i32, i32)
        ^head(%state: i32, %x: i32):
        cf.switch %state : i32, [default: ^end, {}]
        {}^end:",
        list(states, "?: ^s?"),
        lines(states, state)
    );
    kernel(VALUES, &body, "%x")
}

/// Blocks that jump among each other. A switch enters at any of the first `entries`.
fn tangle(blocks: usize, entries: usize) -> String {
    let block = |i| {
        let next = if i + 1 < blocks { format!("^b{}", i + 1) } else { "^end".into() };
        format!(
            "^b{i}:
            %l{i} = memref.load %m[] : memref<i1>
            cf.cond_br %l{i}, ^b{}, {next}",
            (7 * i + 1) % blocks
        )
    };
    let switch = format!("cf.switch %a : i32, [default: ^end, {}]", list(entries, "?: ^b?"));
    kernel("%a: i32, %m: memref<i1>", &format!("{switch}\n{}^end:", lines(blocks, block)), "%a")
}

pub fn nested_loops(depth: usize) -> String {
    let heads = lines(depth, |i| format!("cf.br ^head{i}\n^head{i}:"));
    let ends =
        lines(depth, |i| format!("cf.cond_br %c, ^head{}, ^end{i}\n^end{i}:", depth - 1 - i));
    kernel("%a: i32, %c: i1", &(heads + &ends), "%a")
}

/// One loop, with a block of its own behind each way out.
pub fn loop_exits(count: usize) -> String {
    let exit = |i| {
        format!(
            "%k{i} = arith.constant {i} : i32
            %c{i} = arith.cmpi eq, %v, %k{i} : i32
            cf.cond_br %c{i}, ^out{i}, ^next{i}
            ^out{i}:
            %w{i} = arith.xori %v, %k{i} : i32
            cf.br ^end(%w{i} : i32)
            ^next{i}:"
        )
    };
    let body = format!(
        "cf.br ^head(%v0 : i32)
        ^head(%v: i32):
        {}%sum = arith.addi %v, %b : i32
        cf.br ^head(%sum : i32)
        ^end(%x: i32):",
        lines(count, exit)
    );
    kernel(VALUES, &body, "%x")
}

/// A switch in which each case may go on into the next.
fn falling_cases(count: usize) -> String {
    let case = |i| {
        format!(
            "^c{i}:
            %k{i} = arith.constant {i} : i32
            memref.store %k{i}, %x[] : memref<i32>
            cf.cond_br %c, ^c{}, ^c{count}",
            i + 1
        )
    };
    let body = format!(
        "%x = memref.alloca() : memref<i32>
        cf.switch %a : i32, [default: ^c{count}, {}]
        {}^c{count}:
        %r = memref.load %x[] : memref<i32>",
        list(count, "?: ^c?"),
        lines(count, case)
    );
    kernel("%a: i32, %c: i1", &body, "%r")
}

/// Each step sets a variable of its own and may then leave. The end reads them all.
pub fn variables_and_exits(count: usize) -> String {
    let declare = |i| format!("%m{i} = memref.alloca() : memref<i32>");
    let step = |i| {
        format!(
            "memref.store %b, %m{i}[] : memref<i32>
            %k{i} = arith.constant {i} : i32
            %c{i} = arith.cmpi eq, %v0, %k{i} : i32
            cf.cond_br %c{i}, ^end, ^next{i}
            ^next{i}:"
        )
    };
    let sum = |i| {
        format!(
            "%l{i} = memref.load %m{i}[] : memref<i32>
            %v{} = arith.addi %v{i}, %l{i} : i32",
            i + 1
        )
    };
    let parts = [lines(count, declare), lines(count, step), "cf.br ^end\n^end:".into()];
    kernel(VALUES, &(parts.concat() + &lines(count, sum)), &format!("%v{count}"))
}
