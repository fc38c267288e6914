//! Deep and self-multiplying shaders end in a message, and those within the limits build.

use crate::support::{Run, shakedown};

fn build(text: String) -> Run {
    shakedown(["build", "-"]).stdin(text)
}

fn nested_ifs(levels: usize) -> String {
    let (open, close) = ("dxsa.if_nz v<0, <x>>\n".repeat(levels), "dxsa.endif\n".repeat(levels));
    format!(
        "dxsa.dcl_input v<0, <x>>\ndxsa.dcl_output o<0, <x>>\n{open}dxsa.mov o<0>, l(1)\n{close}"
    )
}

#[test]
fn dxsa_nests_64_levels_and_no_more() {
    build(nested_ifs(64)).succeeds();
    let refused = build(nested_ifs(65)).exits_with(1);
    refused.reports("nested more than 64 levels").reports(":67:1").reports("is open");
}

/// Each subroutine calls the next `calls` times.
fn subroutines(count: usize, calls: usize) -> String {
    let routine = |n: usize| {
        format!("{}dxsa.label label<{n}>\n", format!("dxsa.call label<{n}>\n").repeat(calls))
    };
    (0..count).map(routine).collect()
}

#[test]
fn dxsa_calls_are_bounded() {
    build(subroutines(32, 1)).succeeds();
    build(subroutines(33, 1)).exits_with(1).reports("more than 32 calls deep");
    build(subroutines(30, 2)).exits_with(1).reports("grows past 1048576 operations");
}

/// Each function passes its pointer on to the next `calls` times, so all are inlined.
fn functions(count: usize, calls: usize) -> String {
    let pointer = "!spirv.ptr<i32, Function>";
    let function = |n: usize| {
        let call = format!("spirv.FunctionCall @f{}(%p) : ({pointer}) -> ()\n", n + 1);
        let body = call.repeat(if n + 1 < count { calls } else { 0 });
        format!("spirv.func @f{n}(%p: {pointer}) \"None\" {{\n{body}spirv.Return\n}}\n")
    };
    (0..count).map(function).collect()
}

#[test]
fn spirv_inlining_is_bounded() {
    build(functions(256, 1)).succeeds();
    build(functions(5000, 1)).exits_with(1).reports("more than 256 regions and calls deep");
    build(functions(40, 2)).exits_with(1).reports("grows past 1048576 operations");
}

#[test]
fn taking_every_scalar_of_a_large_value_is_within_the_limit() {
    let ty = "!spirv.array<2000 x i8>";
    let step = |i: usize| {
        format!(
            "%e{i} = spirv.CompositeExtract %a[{i} : i32] : {ty}
             %v{} = spirv.CompositeInsert %e{i}, %v{i}[{} : i32] : i8 into {ty}\n",
            i + 1,
            1999 - i
        )
    };
    let (steps, start) =
        ((0..2000).map(step).collect::<String>(), format!("%v0 = spirv.Undef : {ty}"));
    let body = format!("{start}\n{steps}spirv.ReturnValue %v2000 : {ty}");
    build(format!("spirv.func @reverse(%a: {ty}) -> {ty} \"None\" {{ {body} }}")).succeeds();
}

#[test]
fn ten_thousand_instructions_on_four_lanes_are_within_the_limit() {
    let start = "dxsa.dcl_input v<0>\ndxsa.dcl_output o<0>\ndxsa.dcl_temps 1\n";
    let steps = "dxsa.iadd r<0>, r<0, <y, z, w, x>>, v<0>\n".repeat(10_000);
    let text = format!("{start}{steps}dxsa.mov o<0>, r<0>\n");
    shakedown(["opt", "-", "--passes", "prepare-kernels"]).stdin(text).succeeds();
}
