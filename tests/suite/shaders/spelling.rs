//! Each spelling of a shader reads to the same thing, and what `opt` prints reads back.

use crate::support::{read, repository, shakedown, tool};

fn printed(text: &str) -> String {
    shakedown(["opt", "-"]).stdin(text).succeeds().stdout
}

fn file(path: &str) -> String {
    read(repository(&format!("tests/data/{path}.mlir")))
}

#[test]
fn the_three_spirv_spellings_print_alike() {
    let [old, llvm_19, llvm_22] = ["2019", "llvm_19", "llvm_22"]
        .map(|name| printed(&file(&format!("shader_twins/spelling_{name}"))));
    assert!(llvm_22.contains("spirv.AccessChain"));
    assert_eq!(old, llvm_22);
    assert_eq!(llvm_19, llvm_22);
}

#[test]
fn printed_spirv_reads_back_here_and_in_mlir() {
    let original = file("shaders/spirv/every_form");
    let text = printed(&original);
    assert_eq!(printed(&text), text);
    let through_mlir = |text: &str| tool("mlir-opt-22", ["-"]).stdin(text).succeeds().stdout;
    assert_eq!(through_mlir(&text), through_mlir(&original));
}

#[test]
fn the_generic_form_and_locations_change_nothing() {
    let flags = ["--mlir-print-op-generic", "--mlir-print-debuginfo"];
    let path = "tests/data/shaders/spirv/every_form";
    let generic = tool("mlir-opt-22", flags).arg(format!("{path}.mlir")).succeeds().stdout;
    for text in [printed(&generic), generic] {
        shakedown(["sim", "-", "--vectors", &format!("{path}.json")]).stdin(text).succeeds();
    }
}

#[test]
fn printed_dxsa_reads_back() {
    let text = printed(&file("shaders/dxsa/every_form"));
    assert_eq!(printed(&text), text);
    let vectors = "tests/data/shaders/dxsa/every_form.json";
    shakedown(["sim", "-", "--vectors", vectors]).stdin(text).succeeds();
}
