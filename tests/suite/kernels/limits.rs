//! Kernels that grow past a limit on their way to a circuit.

use crate::support::shakedown;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|i| line(i) + "\n").collect()
}

fn kernel(name: &str, body: &str, result: &str) -> String {
    format!("func.func @{name}(%v0: i32, %c: i1) -> i32 {{\n{body}\nreturn {result} : i32 }}\n")
}

#[track_caller]
fn is_refused(text: String, reason: &str) {
    let finished = shakedown(["build", "-"]).stdin(text).exits_with(1).reports(reason);
    assert!(finished.stderr.len() < 1000, "the message has {} bytes", finished.stderr.len());
}

#[test]
fn operations_are_bounded_as_written() {
    let text = kernel("top", &"ub.poison : i1\n".repeat(270_000), "%v0");
    is_refused(text, "more than 262144 operations and blocks in its kernels and shaders");
}

#[test]
fn dependences_between_banks_are_bounded() {
    let text = "func.func @top(%n: index, %m: memref<100000xi32>) {
        %zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        scf.for %i = %zero to %n step %one {
          %x = memref.load %m[%i] : memref<100000xi32>
          %y = arith.addi %x, %x : i32
          memref.store %y, %m[%i] : memref<100000xi32>
        } {unroll = BANKS}
        return }";
    for count in ["100", "250"] {
        let build =
            shakedown(["build", "-", "--memory", "dual", "--banks", &format!("in1={count}")]);
        let build = build.stdin(text.replace("BANKS", count));
        build.exits_with(1).reports("more than 2097152 dependences");
    }
}

#[test]
fn affine_maps_cannot_multiply_without_bound() {
    let map = format!("#map = affine_map<()[s0] -> ({}1)>\n", "s0 + ".repeat(1000));
    let body =
        format!("%i = arith.constant 1 : index\n{}", "affine.apply #map()[%i]\n".repeat(100));
    let functions = lines(100, |i| kernel(&format!("f{i}"), &body, "%v0"));
    is_refused(map + &functions, "`affine.apply` takes the kernels past 262144 operations");
}

#[test]
fn inlined_ops_that_make_no_value_count_too() {
    let function = |level: usize, body: String| {
        format!("func.func private @f{level}(%m: memref<?xi8>) {{\n{body}return }}")
    };
    let call = |level: usize| format!("call @f{level}(%m) : (memref<?xi8>) -> ()\n");
    // 2^12 calls of 100 ops each.
    let leaf = function(0, "memref.dealloc %m : memref<?xi8>\n".repeat(100));
    let callers = lines(12, |level| function(level + 1, call(level).repeat(2)));
    let top = format!(
        "func.func @top(%a: memref<4xi8>) {{
           %m = memref.cast %a : memref<4xi8> to memref<?xi8>
           {} return }}",
        call(12)
    );
    is_refused(format!("{leaf}\n{callers}{top}"), "takes the kernels past 262144 operations");
}

#[test]
fn the_kernels_of_a_design_share_the_limit_on_inlining() {
    let calls = |callee: &str, count| {
        lines(count, |i| format!("%v{} = call @{callee}(%v{i}, %c) : (i32, i1) -> i32", i + 1))
    };
    let shared = kernel("leaf", "", "%v0") + &kernel("row", &calls("leaf", 200), "%v200");
    let kernels = lines(3, |i| kernel(&format!("k{i}"), &calls("row", 120), "%v120"));
    let instance = |i| format!("instance @k{i}(%a, %c, %go) : (i32, i1, none) -> (i32, none)");
    let top = format!(
        "handshake.func @top(%a: i32, %c: i1, %go: none) {{ {} return }}",
        lines(3, instance)
    );
    is_refused(shared + &kernels + &top, "`@k2` takes the kernels past 262144 operations");
}

/// Each step sets a variable of its own and may then leave. The end reads them all.
fn variables_and_exits(count: usize) -> String {
    let declared = lines(count, |i| format!("%m{i} = memref.alloca() : memref<i32>"));
    let steps = lines(count, |i| {
        format!(
            "%k{i} = arith.constant {i} : i32
             memref.store %k{i}, %m{i}[] : memref<i32>
             %c{i} = arith.cmpi eq, %v0, %k{i} : i32
             cf.cond_br %c{i}, ^end, ^next{i}
             ^next{i}:"
        )
    });
    let sums = lines(count, |i| {
        let sum = format!("%v{} = arith.addi %v{i}, %l{i} : i32", i + 1);
        format!("%l{i} = memref.load %m{i}[] : memref<i32>\n{sum}")
    });
    kernel("top", &format!("{declared}{steps}cf.br ^end\n^end:\n{sums}"), &format!("%v{count}"))
}

#[test]
fn what_branches_hand_on_is_bounded() {
    is_refused(variables_and_exits(2000), "hand on more than 1048576 values of variables");
    is_refused(variables_and_exits(1020), "grows past 524288 operations");
}

fn nested_loops(depth: usize) -> String {
    let heads = lines(depth, |i| format!("cf.br ^head{i}\n^head{i}:"));
    let ends =
        lines(depth, |i| format!("cf.cond_br %c, ^head{}, ^end{i}\n^end{i}:", depth - 1 - i));
    kernel("top", &(heads + &ends), "%v0")
}

#[test]
fn nests_of_loops_are_bounded() {
    is_refused(nested_loops(257), "loops are nested more than 256 deep");
    is_refused(nested_loops(5000), "more than 1048576 blocks");
}

fn divisions(count: usize) -> String {
    lines(count, |i| format!("%v{} = arith.divui %v{i}, %v0 : i32", i + 1))
}

#[test]
fn products_and_divisions_are_bounded() {
    let reason = "products and divisions take more than 65536 steps";
    is_refused(kernel("top", &divisions(2049), "%v2049"), reason);
    let squares = lines(16_385, |i| format!("%v{} = arith.muli %v{i}, %v{i} : i32", i + 1));
    is_refused(kernel("top", &squares, "%v16385"), reason);
}

#[test]
fn a_graph_past_the_limits_of_the_scheduler_is_built_as_it_is() {
    let text = format!(
        "handshake.func @top(%v0: i32) -> i32 {{ {} return %v2049 : i32 }}",
        divisions(2049)
    );
    shakedown(["build", "-"]).stdin(text).succeeds();
}

#[test]
fn registers_between_stages_are_bounded() {
    let down = lines(8000, |i| format!("%v{} = arith.addi %v{i}, %v{} : i32", i + 1, i / 2));
    let back = lines(8000, |i| {
        let operator = ["addi", "xori"][i % 2];
        format!("%v{} = arith.{operator} %v{}, %v{} : i32", 8001 + i, 8000 + i, 7999 - i)
    });
    is_refused(kernel("top", &(down + &back), "%v16000"), "more than 1000000 registers");
}
