//! Every op as a circuit, in the model and in Verilator, against the reference.

use fastrand::Rng;
use serde_json::json;

use super::{F16, F32, F64, FORMATS, Format, RELATIONS};
use crate::support::mlir::listed;
use crate::support::{Scratch, shakedown};

const UNARY: &str = "arith.negf math.absf math.sqrt math.rsqrt math.floor math.ceil math.round \
                     math.roundeven math.trunc";
const BINARY: &str = "arith.addf arith.subf arith.mulf arith.divf arith.remf arith.minimumf \
                      arith.maximumf arith.minnumf arith.maxnumf math.copysign";
const ELEMENTARY: &str = "math.exp math.exp2 math.log math.log2 math.sin math.cos math.tanh";

/// An op on `%a`, `%b`, `%c` and the `i32` `%n`, and its result's type.
type Op = (String, String);

fn each(names: &str, operands: &str, ty: Format, result: &str) -> Vec<Op> {
    let op = |name| (format!("{name} {operands} : {ty}"), result.to_owned());
    names.split_whitespace().map(op).collect()
}

fn exact_ops(ty: Format) -> Vec<Op> {
    let mut ops = [
        each(UNARY, "%a", ty, ty.0),
        each(BINARY, "%a, %b", ty, ty.0),
        each("math.fma", "%a, %b, %c", ty, ty.0),
        each("math.isnan math.isinf math.isfinite math.isnormal", "%a", ty, "i1"),
    ]
    .concat();
    ops.extend(RELATIONS.map(|test| (format!("arith.cmpf {test}, %a, %b : {ty}"), "i1".into())));
    let mut cast = |name: &str, from: &str, to: &str| {
        let operand = if from == "i32" { "%n" } else { "%a" };
        let (name, mode) = name.split_once(' ').unwrap_or((name, ""));
        ops.push((format!("arith.{name} {operand} {mode} : {from} to {to}"), to.into()));
    };
    ["sitofp", "uitofp"].iter().for_each(|name| cast(name, "i32", ty.0));
    ["i1", "i5", "i70"].iter().for_each(|to| cast("fptosi", ty.0, to));
    cast("fptoui", ty.0, "i32");
    cast("bitcast", ty.0, &format!("i{}", ty.width()));
    for to in FORMATS {
        match to.width().cmp(&ty.width()) {
            std::cmp::Ordering::Greater => cast("extf", ty.0, to.0),
            std::cmp::Ordering::Equal => cast("bitcast", ty.0, to.0),
            std::cmp::Ordering::Less => {
                ["truncf", "truncf downward"].iter().for_each(|name| cast(name, ty.0, to.0));
            }
        }
    }
    ops
}

fn elementary_ops(ty: Format) -> Vec<Op> {
    [each(ELEMENTARY, "%a", ty, ty.0), each("math.powf", "%a, %b", ty, ty.0)].concat()
}

/// A function that returns every op's result.
fn design(dialect: &str, ty: Format, ops: &[Op]) -> String {
    let lines = ops.iter().enumerate().map(|(i, (op, _))| format!("  %r{i} = {op}\n"));
    let (lines, types) = (String::from_iter(lines), listed(ops.iter().map(|(_, ty)| ty)));
    let results = listed((0..ops.len()).map(|i| format!("%r{i}")));
    format!(
        "{dialect}.func @top(%a: {ty}, %b: {ty}, %c: {ty}, %n: i32) -> ({types}) {{\n\
         {lines}  return {results} : {types}\n}}\n"
    )
}

/// Without expected outputs, the command compares the circuit with the reference.
fn run(command: &[&str], text: &str, ty: Format, tokens: usize) {
    let (scratch, random) = (Scratch::new(), &mut Rng::with_seed(1));
    let mut floats = || Vec::from_iter((0..tokens).map(|_| format!("{:#x}", ty.draw(random, 6))));
    let [a, b, c] = [floats(), floats(), floats()];
    let n = Vec::from_iter((0..tokens).map(|_| random.i32(..) >> random.u32(..32)));
    let inputs = match text.contains("handshake.func") {
        true => json!({"a": a, "b": b, "c": c, "n": n}),
        false => json!({"in0": a, "in1": b, "in2": c, "in3": n, "in4": tokens}),
    };
    scratch.write("ops.json", json!({"inputs": inputs}).to_string());
    shakedown(command).arg(scratch.write("ops.mlir", text)).succeeds();
}

#[test]
fn every_op_is_right_in_the_model() {
    for ty in FORMATS {
        for ops in [exact_ops(ty), elementary_ops(ty)] {
            run(&["sim", "--period", "12"], &design("func", ty, &ops), ty, 60);
        }
    }
}

#[test]
fn every_op_is_right_in_verilator() {
    let ops = [exact_ops(F32), elementary_ops(F32)].concat();
    run(&["check", "--period", "25", "--runs", "1"], &design("func", F32, &ops), F32, 200);
    let wide = each("arith.mulf arith.addf arith.divf math.powf", "%a, %b", F64, "f64");
    run(&["check", "--period", "25", "--runs", "1"], &design("func", F64, &wide), F64, 200);
}

#[test]
fn a_graph_is_right_under_every_strategy() {
    for buffers in ["auto", "minimal", "all", "none"] {
        run(&["sim", "--buffers", buffers], &design("handshake", F16, &exact_ops(F16)), F16, 40);
    }
}

#[test]
fn printed_ops_read_back() {
    for (dialect, pass) in [("func", "prepare-kernels"), ("handshake", "canonicalize")] {
        let ops = [exact_ops(F32), each("math.exp", "%a", F32, "f32")].concat();
        let optimize = |text: String| shakedown(["opt", "-", "--passes", pass]).stdin(text);
        let (text, scratch) = (design(dialect, F32, &ops), Scratch::new());
        let printed = optimize(text.clone()).succeeds().stdout;
        if dialect == "func" {
            crate::support::tool("mlir-opt-22", ["-"]).stdin(&printed).succeeds();
        }
        let outputs = |text: &str| {
            let path = scratch.write("ops.mlir", text);
            let flags = ["--json", "--runs", "1", "--period", "100"];
            shakedown(["sim", &path]).args(flags).succeeds().json()["outputs"].take()
        };
        assert!(outputs(&text).is_object());
        assert_eq!(outputs(&printed), outputs(&text));
    }
}
