//! Input as other front ends write it, where `mlir-runner` cannot be the judge.

use serde_json::json;

use crate::support::{Scratch, files_in, read, repository, shakedown};

#[test]
fn each_gives_its_vectors() {
    for file in files_in("tests/data/kernels/other_tools", "mlir") {
        shakedown(["sim", "--runs", "3"]).arg(file).succeeds().prints("with the vector file");
    }
}

#[test]
fn the_functions_without_a_unit_agree_with_another_library() {
    let [kernel, vectors] =
        ["mlir", "json"].map(|end| repository(&format!("tests/data/kernels/functions/all.{end}")));
    for format in ["bf16", "f32", "f64"] {
        let run = shakedown(["sim", "-", "--period", "100", "--vectors"]).arg(&vectors);
        run.stdin(read(&kernel).replace("f32", format)).succeeds();
    }
}

#[test]
fn globals_that_cannot_be_told_apart_are_refused() {
    let text = read(repository("tests/data/kernels/other_tools/circt_global.mlir"));
    let squares = "  %3 = memref.get_global @squares : memref<4xi8>\n";
    let together = text.replace(squares, "").replace("  %2 =", &format!("{squares}  %2 ="));
    shakedown(["build", "-"]).stdin(together).exits_with(1).reports("cannot be matched");
}

const LAST: &str = r#"func.func @last(%m: memref<?xi8>) -> i8 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i8
  %size = memref.dim %m, %c0 : memref<?xi8>
  %x = affine.load %m[symbol(%size) - 1] : memref<?xi8>
  %is_set = arith.cmpi ne, %x, %zero : i8
  cf.assert %is_set, "the last element is zero"
  return %x : i8
}"#;

#[test]
fn an_open_argument_takes_its_size_from_the_flag_and_an_assertion_fails_with_its_message() {
    let scratch = Scratch::new();
    let file = scratch.write("last.mlir", LAST);
    shakedown(["build", &file]).exits_with(1).reports("--size in0=N");
    let run = |command: &str, last: i8| {
        let memories = json!({"in0": {"init": [1, 2, last]}});
        let vectors = json!({"inputs": {"in1": 1}, "outputs": {"out0": [last], "out1": 1}, "memories": memories});
        scratch.write("last.json", vectors.to_string());
        shakedown([command, &file, "--size", "in0=3", "--runs", "1"])
    };
    run("sim", 9).succeeds();
    for command in ["sim", "check"] {
        run(command, 0).exits_with(1).reports("the last element is zero");
    }
}
