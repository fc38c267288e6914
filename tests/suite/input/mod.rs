//! Reading, verifying and printing MLIR.

mod limits;
mod mutation;

use shakedown::{Options, Source};

use crate::support::{Scratch, files_in, read, repository, run_data_tests, shakedown, tool};

/// The IR as parsed, or the messages.
fn reprint(text: &str) -> Result<String, String> {
    shakedown::optimize(&Source::new("in.mlir", text), &Options::default())
        .map_err(|error| error.to_string())
}

fn every_op() -> String {
    read(repository("tests/data/input/every_op.mlir"))
}

/// Every case of the files in a folder.
fn cases(folder: &str) -> Vec<String> {
    let texts = files_in(folder, "mlir").into_iter().map(read);
    texts.flat_map(|text| text.split("// -----\n").map(String::from).collect::<Vec<_>>()).collect()
}

#[test]
fn data() {
    run_data_tests("input");
}

#[test]
fn generic_and_custom_forms_read_the_same() {
    let generic = read(repository("tests/data/input/every_op_generic.mlir"));
    assert_eq!(reprint(&generic).unwrap(), reprint(&every_op()).unwrap());
}

#[test]
fn what_mlir_opt_prints_is_read() {
    let original = repository("tests/data/input/every_op_generic.mlir");
    // mlir-opt renumbers the values, so only the ops can be compared.
    let ops = |text: &str| -> Vec<String> {
        let printed = reprint(text).unwrap();
        printed.split_whitespace().filter(|word| !word.contains('%')).map(String::from).collect()
    };
    let text = &read(&original);
    for flag in ["--mlir-print-op-generic", "--mlir-print-debuginfo", "--mlir-print-local-scope"] {
        let run = tool("mlir-opt-22", ["--allow-unregistered-dialect", flag]);
        assert_eq!(ops(&run.stdin(text).succeeds().stdout), ops(text), "{flag}");
    }
}

/// These files stand for what users have saved, so they are never printed anew.
#[test]
fn what_the_first_release_printed_still_runs() {
    let files = files_in("tests/data/released", "mlir");
    assert!(!files.is_empty());
    for path in files {
        let run = shakedown(["sim", "--runs", "4"]).arg(&path);
        run.succeeds().prints("compared with the vector file");
    }
}

#[test]
fn printed_graphs_parse_back_to_themselves() {
    let accepted = cases("tests/data/input").into_iter().filter(|case| !case.contains("// error:"));
    for case in accepted {
        for passes in ["", "materialize", "canonicalize", "lower-tuples,materialize,insert-buffers"]
        {
            let mut options = Options::default();
            options.passes = Some(passes.split_terminator(',').map(String::from).collect());
            let printed = shakedown::optimize(&Source::new("in.mlir", &*case), &options).unwrap();
            assert_eq!(reprint(&printed).unwrap(), printed, "after `{passes}`");
        }
    }
}

#[test]
fn ordinary_files_read_as_clean_ones() {
    let clean = every_op();
    let variants = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("  ", "\t"),
        clean.replace('\n', " // größer → 大\n"),
        clean.trim_end().to_owned(),
        format!("module @outer attributes {{a.b}} {{ builtin.module {{\n{clean}}} }}"),
        clean.replace("= fork", "= handshake.fork").replace(" return {", " handshake.return {"),
        clean.replace("@top", "@\"t\\6Fp\""),
    ];
    for variant in variants {
        assert_eq!(reprint(&variant).unwrap(), reprint(&clean).unwrap());
    }
}

#[test]
fn the_identity_layout_is_no_layout() {
    let load = |layout: &str| {
        reprint(&format!(
            "func.func @f(%m: memref<2x2xi8{layout}>, %i: index) -> i8 {{
               %x = memref.load %m[%i, %i] : memref<2x2xi8>
               return %x : i8 }}"
        ))
    };
    assert_eq!(load(", affine_map<(i, j) -> (i, j)>").unwrap(), load("").unwrap());
    assert!(load(", affine_map<(i, j) -> (j, i)>").is_err());
}

#[test]
fn other_encodings_are_named() {
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{mark}{}", every_op()).encode_utf16().flat_map(bytes).collect()
    };
    let scratch = Scratch::new();
    let bytecode = scratch.path("in.mlirbc");
    tool("mlir-opt-22", ["--emit-bytecode", "-o", &bytecode]).stdin("module {}").succeeds();
    shakedown(["opt", &bytecode]).exits_with(1).reports("MLIR bytecode");
    for mark in ["", "\u{feff}"] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            shakedown(["opt", "-"]).stdin(utf16(mark, order)).exits_with(1).reports("UTF-16");
            let vectors = shakedown(["sim", "examples/gcd.mlir", "--vectors", "-"]);
            vectors.stdin(utf16(mark, order)).exits_with(1).reports("vector file is UTF-16");
        }
    }
}

#[test]
fn a_message_has_the_place_and_the_line() {
    let text = "\u{feff}handshake.func @\"größe\"(%a: i8) { sink %b : i8\r\n  return\r\n}";
    let expected = "\
error: `%b` is not defined
 --> in.mlir:1:40
1 | handshake.func @\"größe\"(%a: i8) { sink %b : i8
  |                                        ^^";
    assert_eq!(reprint(text).unwrap_err(), expected);
}
