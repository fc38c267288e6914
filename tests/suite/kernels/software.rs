//! Compares with MLIR's own lowering, run as software by `mlir-runner-22`.

use std::fmt::Write;

use serde_json::{Value, json};

use super::generator::{Argument, Kernel, Subset, Type, Written};
use super::random::{complaint, for_random_kernels};
use crate::support::{Scratch, shakedown, tool};

const LOWERING: &str = "--lower-affine --convert-scf-to-cf --arith-expand --convert-to-llvm \
                        --reconcile-unrealized-casts";

/// A `main` that makes every call and prints its results, and then prints every memory.
fn harness(written: &Written) -> String {
    let mut globals = String::from("llvm.func @printf(!llvm.ptr, ...) -> i32\n");
    globals += "llvm.mlir.global constant @format(\"%#lx\\0A\\00\")\n";
    let (mut calls, mut dumps) = (vec![String::new(); written.calls], String::new());
    let mut types = Vec::new();
    for (position, argument) in written.arguments.iter().enumerate() {
        let definitions: Vec<String> = match argument {
            Argument::Values(ty, values) => {
                types.push(ty.to_string());
                values.iter().map(|&v| format!("arith.constant {} : {ty}", ty.signed(v))).collect()
            }
            Argument::Memory(memory, words) => {
                types.push(memory.to_string());
                let dense = memory.dense(words);
                writeln!(globals, "memref.global @in{position} : {memory} = {dense}").unwrap();
                let get = format!("memref.get_global @in{position} : {memory}");
                for address in 0..memory.size() {
                    let mut rest = address;
                    let index = |&extent: &u64| (rest % extent, rest /= extent).0.to_string();
                    let mut indices: Vec<String> = memory.shape.iter().rev().map(index).collect();
                    indices.reverse();
                    let load = format!("%r0 = affine.load %m[{}] : {memory}", indices.join(", "));
                    dumps += &scoped(format!("%m = {get}\n{load}\n"), &[memory.element]);
                }
                vec![get; written.calls]
            }
        };
        for (call, definition) in calls.iter_mut().zip(definitions) {
            writeln!(call, "%a{position} = {definition}").unwrap();
        }
    }
    let numbered = |prefix: &str, count: usize| {
        (0..count).map(|i| format!("{prefix}{i}")).collect::<Vec<_>>().join(", ")
    };
    let results: Vec<String> = written.results.iter().map(Type::to_string).collect();
    let assigned = numbered("%r", results.len()) + if results.is_empty() { "" } else { " = " };
    let (operands, types, results) =
        (numbered("%a", types.len()), types.join(", "), results.join(", "));
    let call = format!("{assigned}func.call @top({operands}) : ({types}) -> ({results})\n");
    let calls: String =
        calls.into_iter().map(|setup| scoped(setup + &call, &written.results)).collect();
    let start = "func.func @main() {\n%format = llvm.mlir.addressof @format : !llvm.ptr";
    format!("{globals}{start}\n{calls}{dumps}return\n}}\n")
}

/// `body` in a scope of its own, and then the printing of its `%r0`, `%r1`, ...
fn scoped(mut body: String, results: &[Type]) -> String {
    for (i, ty) in results.iter().enumerate() {
        let widen = match ty {
            Type::Index => format!("index_cast %r{i} : index to i64"),
            Type::Int(64) => format!("ori %r{i}, %r{i} : i64"),
            Type::Int(_) => format!("extui %r{i} : {ty} to i64"),
        };
        let signature = "vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32";
        writeln!(body, "%w{i} = arith.{widen}\nllvm.call @printf(%format, %w{i}) {signature}")
            .unwrap();
    }
    format!("scf.execute_region {{\n{body}scf.yield\n}}\n")
}

/// The kernel's vectors, with the outputs and final memories that `printed` holds.
fn expecting(written: &Written, printed: &str) -> Value {
    let (mut vectors, lines) = (written.vectors(), printed.lines().collect::<Vec<_>>());
    let count = written.results.len();
    let (results, mut words) = lines.split_at(count * written.calls);
    for position in 0..count {
        let values: Vec<_> = results.iter().skip(position).step_by(count).collect();
        vectors["outputs"][format!("out{position}")] = json!(values);
    }
    vectors["outputs"][format!("out{count}")] = json!(written.calls);
    for (position, argument) in written.arguments.iter().enumerate() {
        if let Argument::Memory(_, initial) = argument {
            vectors["memories"][format!("in{position}")]["final"] =
                json!(words.split_off(..initial.len()));
        }
    }
    vectors
}

fn differs_from_mlir(kernel: &Kernel) -> Option<String> {
    let (written, scratch) = (kernel.write(), Scratch::new());
    let program = written.text.clone() + &harness(&written);
    let lowered = tool("mlir-opt-22", LOWERING.split_whitespace()).stdin(program).succeeds().stdout;
    let run = tool("mlir-runner-22", ["-e", "main", "--entry-point-result=void"]).stdin(lowered);
    let expected = expecting(&written, &run.succeeds().stdout);
    let path = scratch.write("kernel.mlir", &written.text);
    // The circuit must give MLIR's values, and without them the interpreter's: so those two agree.
    [expected, written.vectors()].iter().find_map(|vectors| {
        scratch.write("kernel.json", vectors.to_string());
        complaint(shakedown(["sim", &path, "--top", "top"]).finish())
    })
}

#[test]
fn the_interpreter_agrees_with_mlir() {
    for_random_kernels(25, Subset::Defined, differs_from_mlir);
}
