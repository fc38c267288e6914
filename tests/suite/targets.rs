//! `--target`, and the circuits that a family's figures lead to.

use fastrand::Rng;
use serde_json::Value;
use shakedown::{Family, Options, Source, compile};

use crate::support::mlir::PREDICATES;
use crate::support::{Scratch, seeds, shakedown};

const PRODUCT: &str = "func.func @top(%a: i32, %b: i32) -> i32 {
  %x = arith.muli %a, %b : i32
  return %x : i32
}";

fn report(text: &str, flags: &[&str]) -> Value {
    let run = shakedown(["report", "-", "--json"]).args(flags).stdin(text);
    run.succeeds().json()
}

#[test]
fn a_wrong_family_gets_the_choices() {
    shakedown(["build", "-", "--target", "ecp6"]).exits_with(2).reports("ecp5, ice40, xc7");
}

#[test]
fn the_library_builds_what_the_command_does() {
    let mut options = Options::default();
    options.target = Family::Ice40;
    let built = compile(Source::new("<stdin>", PRODUCT), &options).unwrap().systemverilog();
    let command = |family| shakedown(["build", "-", "--target", family]).stdin(PRODUCT).succeeds();
    assert!(built == command("ice40").stdout && built != command("ecp5").stdout);
}

#[test]
fn a_product_meets_the_period_without_dsp_blocks() {
    let figures = report(PRODUCT, &["--target", "ice40", "--period", "7"]);
    assert_eq!(figures["target"], "ice40");
    assert_eq!(figures["area"]["dsps"], 0);
    assert!(figures["period_ns"].as_f64().unwrap() <= 7.0, "{}", figures["period_ns"]);
    assert_eq!(report(PRODUCT, &[])["area"]["dsps"], 3);
}

#[test]
fn a_local_memory_takes_each_familys_block_rams() {
    let text = "func.func @top(%i: index, %j: index, %x: i32) -> i32 {
      %words = memref.alloca() : memref<1024xi32>
      memref.store %x, %words[%i] : memref<1024xi32>
      %y = memref.load %words[%j] : memref<1024xi32>
      return %y : i32
    }";
    for (family, blocks) in [("ecp5", 2), ("ice40", 8), ("xc7", 2)] {
        assert_eq!(report(text, &["--target", family])["area"]["block_rams"], blocks);
    }
}

#[test]
fn a_wide_accumulator_meets_the_period_at_full_rate() {
    let text = "func.func @top(%words: memref<64xi128>) -> i128 {
      %zero = arith.constant 0 : i128
      %total = affine.for %i = 0 to 64 iter_args(%sum = %zero) -> i128 {
        %word = affine.load %words[%i] : memref<64xi128>
        %next = arith.addi %sum, %word : i128
        affine.yield %next : i128
      }
      return %total : i128
    }";
    let figures = report(text, &["--target", "ice40", "--period", "8"]);
    assert!(figures["period_ns"].as_f64().unwrap() <= 8.0, "{}", figures["period_ns"]);
    assert_eq!(figures["loops"][1]["interval"], 1.0);
}

/// An argument, an extension of its low bits, or a constant.
fn operand(rng: &mut Rng, name: &str, argument: &str, width: u32) -> String {
    let (bits, extension) = (rng.u32(1..width), ["extui", "extsi"][rng.usize(..2)]);
    let limit = 1 << rng.u32(..width.min(63) - 1);
    match rng.u32(..4) {
        0 => format!("{name} = arith.constant {} : i{width}\n", rng.i64(-limit..limit)),
        1 => format!(
            "{name}n = arith.trunci {argument} : i{width} to i{bits}
             {name} = arith.{extension} {name}n : i{bits} to i{width}\n"
        ),
        _ => format!("{name} = arith.bitcast {argument} : i{width} to i{width}\n"),
    }
}

/// A carry that runs through several pieces, and operands whose high pieces are equal, are rare
/// among random values. So one operand is also the other, or its inverse, with one bit changed.
fn wide_arithmetic(rng: &mut Rng) -> String {
    let width = [9, 16, 33, 64, 70][rng.usize(..5)];
    let (ty, predicate) = (format!("i{width}"), PREDICATES[rng.usize(..PREDICATES.len())]);
    let operator = ["addi", "subi", "muli"][rng.usize(..3)];
    let second = ["%b", "%near"][rng.usize(..2)];
    let operands = operand(rng, "%x", "%a", width) + &operand(rng, "%y", second, width);
    let mask = rng.i32(-1..1);
    format!(
        "func.func @top(%a: {ty}, %b: {ty}, %at: i6) -> ({ty}, i1) {{
           %one = arith.constant 1 : {ty}
           %mask = arith.constant {mask} : {ty}
           %position = arith.extui %at : i6 to {ty}
           %width = arith.constant {width} : {ty}
           %within = arith.remui %position, %width : {ty}
           %bit = arith.shli %one, %within : {ty}
           %base = arith.xori %a, %mask : {ty}
           %near = arith.xori %base, %bit : {ty}
           {operands}%r = arith.{operator} %x, %y : {ty}
           %c = arith.cmpi {predicate}, %x, %y : {ty}
           return %r, %c : {ty}, i1
         }}"
    )
}

#[test]
fn arithmetic_in_pieces_matches_the_source() {
    for seed in seeds(120) {
        let (rng, scratch) = (&mut Rng::with_seed(seed), Scratch::new());
        let file = scratch.write("wide.mlir", wide_arithmetic(rng));
        let (family, period) =
            (["ice40", "ice40", "xc7"][rng.usize(..3)], ["2", "5"][rng.usize(..2)]);
        shakedown(["sim", &file, "--target", family, "--period", period]).succeeds();
    }
}

#[test]
fn a_busy_memory_is_split_where_block_rams_have_one_port_that_writes() {
    let text = "func.func @top(%a: memref<256xi8>, %k: index) -> i8 {
      %m = memref.alloca() : memref<512xi8>
      %half = arith.constant 256 : index
      affine.for %i = 0 to 256 {
        %x = affine.load %a[%i] : memref<256xi8>
        %low = arith.index_castui %x : i8 to index
        %high = arith.addi %low, %half : index
        affine.store %x, %m[%i] : memref<512xi8>
        memref.store %x, %m[%low] : memref<512xi8>
        memref.store %x, %m[%high] : memref<512xi8>
        affine.store %x, %m[%i + 256] : memref<512xi8>
      }
      %y = affine.load %m[3] : memref<512xi8>
      %z = affine.load %m[300] : memref<512xi8>
      %s = arith.addi %y, %z : i8
      return %s : i8
    }";
    let report = shakedown(["report", "-", "--target", "ice40", "--memory", "dual"]).stdin(text);
    report.succeeds().prints("the ports of `m_part0`");
}
