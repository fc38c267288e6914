//! From GLSL, through glslang and MLIR's own translator, to a circuit.

use std::path::Path;

use crate::support::{Scratch, files_in, read, repository, shakedown, tool};

/// LLVM 22 cannot put `break` and `continue` into regions.
const UNSTRUCTURED: &str = "early_exits.comp";

fn translate(shader: &Path, structured: bool) -> String {
    let scratch = Scratch::new();
    let binary = scratch.path("shader.spv");
    tool("glslangValidator", ["-V", "--target-env", "vulkan1.1", "-o", &binary])
        .arg(shader)
        .succeeds();
    let structure = format!("--spirv-structurize-control-flow={structured}");
    tool("mlir-translate-22", ["--deserialize-spirv", &structure, &binary]).succeeds().stdout
}

fn run(command: &str, shader: &Path, text: &str) {
    let vectors = shader.with_extension("json");
    shakedown([command, "-", "--runs", "3", "--vectors"]).arg(vectors).stdin(text).succeeds();
}

#[test]
fn shaders_give_their_vectors_with_regions_and_without() {
    for shader in files_in("tests/data/glsl", "comp") {
        run("sim", &shader, &translate(&shader, false));
        if !shader.ends_with(UNSTRUCTURED) {
            run("sim", &shader, &translate(&shader, true));
        }
    }
}

#[test]
fn shaders_of_each_kind_of_memory_pass_in_verilator() {
    for name in ["runtime_array", "structs", "sort"] {
        let shader = repository(&format!("tests/data/glsl/{name}.comp"));
        run("check", &shader, &translate(&shader, true));
    }
}

#[test]
fn the_examples_are_what_their_glsl_gives() {
    let as_parsed = |text: &str| shakedown(["opt", "-"]).stdin(text).succeeds().stdout;
    for shader in files_in("examples/shaders", "comp") {
        let checked_in = read(shader.with_extension("mlir"));
        assert_eq!(as_parsed(&translate(&shader, true)), as_parsed(&checked_in));
    }
}
