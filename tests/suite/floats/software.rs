//! Random kernels and graphs of floats, against MLIR's own lowering run by `mlir-runner-22`.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::json;

use super::{F16, F32, F64, Format, RELATIONS};
use crate::support::{Scratch, seeds, shakedown, tool};

const LOWERING: &str = "--convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts";
/// The runner lacks the routine that rounds to `bf16`.
const RUNNABLE: [Format; 3] = [F16, F32, F64];
const ROWS: usize = 12;

/// Straight-line code from `%x`, `%y` and `%s` to `%next`, all of one type.
struct Body {
    random: Rng,
    values: Vec<(String, Format)>,
    text: String,
    /// The same, with each NaN that an op gives made ours: MLIR leaves its bits open.
    software: String,
    lines: usize,
}

impl Body {
    fn new(seed: u64, ty: Format) -> Self {
        let values = ["%x", "%y", "%s"].map(|name| (name.into(), ty)).into();
        let (text, software) = Default::default();
        let mut body = Self { random: Rng::with_seed(seed), values, text, software, lines: 0 };
        for _ in 0..body.random.usize(2..7) {
            body.add_op();
        }
        let (last, from) = body.values[body.values.len() - 1].clone();
        let (last, other) = (body.convert(last, from, ty), body.pick(ty));
        let sum = body.float(format!("arith.addf {last}, {other} : {ty}"), ty);
        for text in [&mut body.text, &mut body.software] {
            writeln!(text, "%next = arith.negf {sum} : {ty}").unwrap();
        }
        body
    }

    fn line(&mut self, op: String) -> String {
        self.lines += 1;
        for text in [&mut self.text, &mut self.software] {
            writeln!(text, "%v{} = {op}", self.lines).unwrap();
        }
        format!("%v{}", self.lines)
    }

    fn float(&mut self, op: String, ty: Format) -> String {
        self.lines += 1;
        let (v, nan) = (format!("%v{}", self.lines), ty.nan());
        writeln!(self.text, "{v} = {op}").unwrap();
        writeln!(
            self.software,
            "{v}_raw = {op}\n{v}_nan = arith.constant {nan:#x} : {ty}\n\
             {v}_is = arith.cmpf uno, {v}_raw, {v}_raw : {ty}\n\
             {v} = arith.select {v}_is, {v}_nan, {v}_raw : {ty}"
        )
        .unwrap();
        v
    }

    /// By way of `f32`, which is how LLVM reaches `f16`.
    fn convert(&mut self, value: String, from: Format, to: Format) -> String {
        if from == to {
            return value;
        }
        let next = if from == F32 { to } else { F32 };
        let name = if next.width() > from.width() { "extf" } else { "truncf" };
        let value = self.float(format!("arith.{name} {value} : {from} to {next}"), next);
        self.convert(value, next, to)
    }

    /// Often one of the constants that tempt a compiler to fold: 0, -0, 1 and 2.
    fn pick(&mut self, ty: Format) -> String {
        let bits = ty.draw(&mut self.random, 4);
        let literal = match self.random.u8(..24) {
            tempting @ 0..4 => ["0.0", "-0.0", "1.0", "2.0"][usize::from(tempting)].into(),
            4 => format!("{bits:#x}"),
            5 => "0.1".into(),
            _ => {
                let (value, from) = self.values[self.random.usize(..self.values.len())].clone();
                return self.convert(value, from, ty);
            }
        };
        self.line(format!("arith.constant {literal} : {ty}"))
    }

    fn add_op(&mut self) {
        let own = self.values[self.values.len() - 1].1;
        let ty = if self.random.u8(..4) == 0 { RUNNABLE[self.random.usize(..3)] } else { own };
        let (a, b) = (self.pick(ty), self.pick(ty));
        let mut one_of =
            |names: &str| self.random.choice(Vec::from_iter(names.split(' '))).unwrap().to_owned();
        let binary = one_of("addf subf mulf addf mulf divf remf minimumf maximumf");
        let unary = one_of("sqrt floor ceil round roundeven trunc");
        let (sign, relation) = (one_of("arith.negf math.absf"), one_of(&RELATIONS.join(" ")));
        // LLVM rounds a 16-bit `fma` twice, and may change the NaN in a 16-bit move.
        let is_wide = [F32, F64].contains(&ty);
        let value = match self.random.u8(..12) {
            0 => self.float(format!("math.{unary} {a} : {ty}"), ty),
            1 if is_wide => self.line(format!("{sign} {a} : {ty}")),
            2 if is_wide => self.line(format!("math.copysign {a}, {b} : {ty}")),
            3 if is_wide => {
                let c = self.pick(ty);
                self.float(format!("math.fma {a}, {b}, {c} : {ty}"), ty)
            }
            4 | 5 => {
                let (holds, c) =
                    (self.line(format!("arith.cmpf {relation}, {a}, {b} : {ty}")), self.pick(ty));
                self.line(format!("arith.select {holds}, {a}, {c} : {ty}"))
            }
            // MLIR leaves a conversion that is out of range open.
            6 => {
                let [low, high] =
                    ["-99.0", "99.0"].map(|n| self.line(format!("arith.constant {n} : {ty}")));
                let raised = self.line(format!("arith.maxnumf {a}, {low} : {ty}"));
                let clamped = self.line(format!("arith.minnumf {raised}, {high} : {ty}"));
                let whole = self.line(format!("arith.fptosi {clamped} : {ty} to i16"));
                let name = if self.random.bool() { "sitofp" } else { "uitofp" };
                self.line(format!("arith.{name} {whole} : i16 to {ty}"))
            }
            _ => self.float(format!("arith.{binary} {a}, {b} : {ty}"), ty),
        };
        self.values.push((value, ty));
    }
}

/// Stores each `%next`, which is also the next iteration's `%s`.
fn kernel(body: &str, ty: Format) -> String {
    let memref = format!("memref<{ROWS}x{ty}>");
    format!(
        "func.func @top(%xs: {memref}, %ys: {memref}, %out: {memref}) {{
           %c0 = arith.constant 0 : index\n %c1 = arith.constant 1 : index
           %rows = arith.constant {ROWS} : index\n %first = arith.constant 0.0 : {ty}
           %last = scf.for %i = %c0 to %rows step %c1 iter_args(%s = %first) -> {ty} {{
             %x = memref.load %xs[%i] : {memref}\n %y = memref.load %ys[%i] : {memref}
             {body} memref.store %next, %out[%i] : {memref}\n scf.yield %next : {ty}
           }}\n return\n}}\n"
    )
}

/// The same recurrence, as a ring.
fn graph(body: &str, ty: Format) -> String {
    format!(
        "handshake.func @top(%x: {ty}, %y: {ty}) -> {ty} {{
           {body} %paced:3 = sync %next, %x, %y : {ty}, {ty}, {ty}
           %s = buffer [1] seq %paced#0 {{initValues = [0]}} : {ty}\n return %paced#0 : {ty}\n}}\n"
    )
}

/// The bits that the kernel leaves in `%out`.
fn run_as_software(body: &str, ty: Format, xs: &[String], ys: &[String]) -> Vec<String> {
    let (memref, bits) = (format!("memref<{ROWS}x{ty}>"), ty.width());
    let mut program = kernel(body, ty);
    let mut main = String::new();
    for (name, contents) in [("xs", xs), ("ys", ys), ("out", xs)] {
        writeln!(program, "memref.global @{name} : {memref} = dense<[{}]>", contents.join(", "))
            .unwrap();
        writeln!(main, "%{name} = memref.get_global @{name} : {memref}").unwrap();
    }
    writeln!(main, "func.call @top(%xs, %ys, %out) : ({memref}, {memref}, {memref}) -> ()")
        .unwrap();
    for i in 0..ROWS {
        let widen = if bits == 64 {
            format!("ori %b{i}, %b{i} : i64")
        } else {
            format!("extui %b{i} : i{bits} to i64")
        };
        writeln!(
            main,
            "%i{i} = arith.constant {i} : index\n%r{i} = memref.load %out[%i{i}] : {memref}
             %b{i} = arith.bitcast %r{i} : {ty} to i{bits}\n%w{i} = arith.{widen}
             llvm.call @printf(%format, %w{i}) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32"
        )
        .unwrap();
    }
    program += "llvm.func @printf(!llvm.ptr, ...) -> i32\n";
    program += "llvm.mlir.global constant @format(\"0x%lx\\0A\\00\")\n";
    program += "func.func @main() {\n%format = llvm.mlir.addressof @format : !llvm.ptr\n";
    let lowering = tool("mlir-opt-22", LOWERING.split(' ')).stdin(program + &main + "return\n}\n");
    let runner = tool("mlir-runner-22", ["-e", "main", "--entry-point-result=void"]);
    runner.stdin(lowering.succeeds().stdout).succeeds().stdout.lines().map(String::from).collect()
}

#[test]
fn random_kernels_and_graphs_agree_with_mlir() {
    for seed in seeds(12) {
        let (ty, random) = ([F32, F64][seed as usize % 2], &mut Rng::with_seed(!seed));
        let body = Body::new(seed, ty);
        let mut draw = || Vec::from_iter((0..ROWS).map(|_| format!("{:#x}", ty.draw(random, 1))));
        let (xs, ys) = (draw(), draw());
        let expected = run_as_software(&body.software, ty, &xs, &ys);
        let of_kernel = json!({
            "inputs": {"in3": 1}, "outputs": {"out0": 1},
            "memories": {"in0": {"init": xs}, "in1": {"init": ys}, "in2": {"final": expected}},
        });
        let of_graph = json!({"inputs": {"x": xs, "y": ys}, "outputs": {"out0": expected}});
        let buffers = ["auto", "minimal", "all"][seed as usize % 3];
        for (text, vectors) in
            [(kernel(&body.text, ty), of_kernel), (graph(&body.text, ty), of_graph)]
        {
            let scratch = Scratch::new();
            scratch.write("case.json", vectors.to_string());
            let run = shakedown(["sim", &scratch.write("case.mlir", &text), "--buffers", buffers])
                .finish();
            assert!(run.status == Some(0), "seed {seed}:\n{text}\n{}{}", run.stdout, run.stderr);
        }
    }
}
