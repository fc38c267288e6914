//! Allocations, globals, calls and instances against `mlir-runner-22`. The reference shares the
//! front end with the circuit, so only an outside run can show a memref that is read wrong.

mod program;

use std::fmt::Write;

use serde_json::{Value, json};

use self::program::{Program, SCALARS};
use crate::support::mlir::listed;
use crate::support::{Scratch, seeds, shakedown, tool};

const LOWERING: &str = "--expand-strided-metadata --lower-affine --convert-scf-to-cf \
                        --convert-to-llvm --reconcile-unrealized-casts";
const PRINT: &str = r#"
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global constant @format("%d\0A\00")
func.func @print(%x: i32) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  llvm.call @printf(%format, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
  return
}
"#;
const CALLS: usize = 4;
const PROGRAMS_IN_A_RUN: usize = 40;
const QUICK: u64 = 40;

struct Case {
    seed: u64,
    program: Program,
    arguments: [[u8; CALLS]; SCALARS],
    memory: Vec<u8>,
}

impl Case {
    fn new(seed: u64) -> Self {
        let (program, mut rng) = (Program::new(seed), fastrand::Rng::with_seed(!seed));
        let arguments = std::array::from_fn(|_| std::array::from_fn(|_| rng.u8(..)));
        let size = if program.graph.is_some() { 0 } else { program.size };
        Self { seed, program, arguments, memory: (0..size).map(|_| rng.u8(..)).collect() }
    }

    /// The program, and a `@{prefix}main` that prints each call's results and then the memory.
    fn software(&self) -> String {
        let Program { prefix, size, kernels, top, .. } = &self.program;
        let (ty, mut globals, mut body) =
            (format!("memref<{size}xi32>"), String::new(), String::new());
        let (mut memref, mut memref_type, mut dump) = Default::default();
        if !self.memory.is_empty() {
            globals =
                format!("memref.global @{prefix}in : {ty} = dense<[{}]>", listed(&self.memory));
            body = format!("%m = memref.get_global @{prefix}in : {ty}\n");
            (memref, memref_type) = (", %m", format!(", {ty}"));
            dump = format!(
                "affine.for %i = 0 to {size} {{\n%x = affine.load %m[%i] : {ty}\n\
                 func.call @print(%x) : (i32) -> ()\n}}"
            );
        }
        for call in 0..CALLS {
            let [a, b] = self.arguments.map(|values| values[call]);
            writeln!(
                body,
                "%a{call} = arith.constant {a} : i32\n%b{call} = arith.constant {b} : i32\n\
                 %r{call}:2 = call @{prefix}top(%a{call}, %b{call}{memref}) : (i32, i32{memref_type}) -> (i32, i32)\n\
                 call @print(%r{call}#0) : (i32) -> ()\ncall @print(%r{call}#1) : (i32) -> ()"
            )
            .unwrap();
        }
        format!("{kernels}{top}{globals}\nfunc.func @{prefix}main() {{\n{body}{dump}\nreturn\n}}\n")
    }

    /// Takes the numbers that `software` printed.
    fn vectors(&self, printed: &mut impl Iterator<Item = i32>) -> Value {
        let results: Vec<i32> = printed.take(SCALARS * CALLS).collect();
        let [out0, out1] =
            [0, 1].map(|first| Vec::from_iter(results[first..].iter().step_by(SCALARS)));
        let mut vectors = json!({
            "inputs": {"in0": self.arguments[0], "in1": self.arguments[1]},
            "outputs": {"out0": out0, "out1": out1, "out2": CALLS},
        });
        vectors["inputs"][if self.memory.is_empty() { "in2" } else { "in3" }] = json!(CALLS);
        if !self.memory.is_empty() {
            let last: Vec<i32> = printed.take(self.memory.len()).collect();
            vectors["memories"] = json!({"in2": {"init": self.memory, "final": last}});
        }
        vectors
    }
}

/// The numbers that the cases print, one after another.
fn run_as_software(cases: &[Case]) -> Vec<i32> {
    let programs: String = cases.iter().map(Case::software).collect();
    let calls =
        cases.iter().map(|case| format!("call @{}main() : () -> ()\n", case.program.prefix));
    let text =
        format!("{programs}{PRINT}func.func @main() {{\n{}return\n}}", String::from_iter(calls));
    let lowered = tool("mlir-opt-22", LOWERING.split_whitespace()).stdin(text).succeeds().stdout;
    let run = tool("mlir-runner-22", ["-e", "main", "--entry-point-result=void"]).stdin(lowered);
    run.succeeds().stdout.lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn circuits_give_what_mlir_computes() {
    let cases: Vec<Case> = seeds(QUICK).map(Case::new).collect();
    let (scratch, mut failures, mut refused) = (Scratch::new(), Vec::new(), 0);
    for cases in cases.chunks(PROGRAMS_IN_A_RUN) {
        let mut printed = run_as_software(cases).into_iter();
        for case in cases {
            let Program { prefix, kernels, top, graph, may_share, .. } = &case.program;
            let text = format!("{kernels}{}", graph.as_ref().unwrap_or(top));
            let vectors = case.vectors(&mut printed);
            scratch.write("program.json", vectors.to_string());
            let finished = shakedown(["sim", &scratch.write("program.mlir", &text)])
                .args(["--top", &format!("{prefix}top"), "--period", "8", "--runs", "1"])
                .args(["--stall", ["0", "30"][case.seed as usize % 2]])
                .args(["--buffers", ["auto", "minimal", "none"][case.seed as usize % 3]])
                .finish();
            if *may_share && finished.stderr.contains("instances cannot share a memory") {
                refused += 1;
            } else if finished.status != Some(0) {
                failures.push(format!("SHAKEDOWN_SEED={}\n{text}{vectors}\n{finished}", case.seed));
            }
        }
        assert_eq!(printed.next(), None);
    }
    println!("{} programs, of which {refused} share a global and are refused", cases.len());
    assert!(
        failures.is_empty(),
        "{} fail\n{}",
        failures.len(),
        failures[..failures.len().min(3)].join("\n\n")
    );
}
