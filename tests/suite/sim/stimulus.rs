//! Random inputs reach as far as the design does, and what no run reached is reported.

use serde_json::{Value, json};
use shakedown::{Options, RunOptions, Source};

use super::{assert_passes, json, run};

fn random_runs(design: &str, runs: u32) -> Value {
    let circuit = shakedown::compile(Source::new("test.mlir", design), &Options::default());
    let mut options = RunOptions::default();
    options.runs = Some(runs);
    let result = json(shakedown::simulate(&circuit.unwrap(), &options));
    assert_passes(&result);
    result
}

#[track_caller]
fn assert_all_is_exercised(design: &str, runs: u32) {
    assert_eq!(random_runs(design, runs)["unexercised"], json!([]));
}

#[test]
fn addresses_from_a_memory_span_the_table() {
    let gather =
        "func.func @top(%at: memref<32xi32>, %table: memref<20000xi8>, %out: memref<32xi8>) {
      affine.for %i = 0 to 32 {
        %word = affine.load %at[%i] : memref<32xi32>
        %address = arith.index_cast %word : i32 to index
        %x = memref.load %table[%address] : memref<20000xi8>
        affine.store %x, %out[%i] : memref<32xi8>
      }
      return
    }";
    assert_all_is_exercised(gather, 1);
}

#[test]
fn a_loop_runs_to_the_end_of_its_memory() {
    let sum = "func.func @top(%m: memref<5000xi8>, %n: index) -> i8 {
      %zero = arith.constant 0 : i8
      %first = arith.constant 0 : index
      %one = arith.constant 1 : index
      %total = scf.for %i = %first to %n step %one iter_args(%sum = %zero) -> i8 {
        %x = memref.load %m[%i] : memref<5000xi8>
        %next = arith.addi %sum, %x : i8
        scf.yield %next : i8
      }
      return %total : i8
    }";
    assert_all_is_exercised(sum, 1);
}

#[test]
fn inputs_that_share_a_limit_still_reach_its_top_bit() {
    let window = "func.func @top(%m: memref<8192xi8>, %row: index, %column: index) -> i8 {
      %width = arith.constant 64 : index
      %start = arith.muli %row, %width : index
      %address = arith.addi %start, %column : index
      %x = memref.load %m[%address] : memref<8192xi8>
      return %x : i8
    }";
    assert_all_is_exercised(window, 4);
}

#[test]
fn an_address_behind_a_guard_spans_its_memory() {
    let guarded = "func.func @top(%m: memref<4096xi8>, %i: index, %n: index, %x: i8) {
      %inside = arith.cmpi ult, %i, %n : index
      scf.if %inside {
        memref.store %x, %m[%i] : memref<4096xi8>
      }
      return
    }";
    assert_all_is_exercised(guarded, 4);
}

#[test]
fn an_address_in_a_tuple_leaves_the_other_field_its_full_width() {
    let lookup = "handshake.func @top(%in: tuple<i32, i32>, %m: memref<2048xi8>) -> (i8, i32) {
      %at, %tag = unpack %in : tuple<i32, i32>
      %index = arith.index_castui %at : i32 to index
      %go = join %at : i32
      %loaded, %done = extmemory[ld = 1, st = 0] (%m : memref<2048xi8>) (%address) : (index) -> (i8, none)
      %x, %address = load [%index] %loaded, %go : index, i8
      return %x, %tag : i8, i32
    }";
    let result = random_runs(lookup, 4);
    assert_eq!(result["unexercised"], json!([]));
    let tags = result["outputs"]["out1"].as_array().unwrap();
    assert!(tags.iter().any(|tag| tag.as_u64() > Some(1 << 24)), "{tags:?}");
}

#[test]
fn values_meet_the_constants_that_they_are_compared_with() {
    let lock = "func.func @top(%a: i32, %b: i32) -> i32 {
      %first = arith.constant 0x1badcafe : i32
      %second = arith.constant -77777 : i32
      %one = arith.cmpi eq, %a, %first : i32
      %two = arith.cmpi eq, %b, %second : i32
      %open = arith.andi %one, %two : i1
      cf.cond_br %open, ^open, ^shut
    ^open:
      return %a : i32
    ^shut:
      return %b : i32
    }";
    assert_all_is_exercised(lock, 32);
}

#[test]
fn address_bits_that_never_toggled_are_listed() {
    let copy = "func.func @top(%m: memref<64xi8>, %from: index, %to: index) {
      %x = memref.load %m[%from] : memref<64xi8>
      memref.store %x, %m[%to] : memref<64xi8>
      return
    }";
    let result = run(copy, json!({"inputs": {"in1": [1, 7], "in2": [0, 31], "in3": 2}}));
    let gaps = json!([
        {"line": 1, "what": "address bits 0, 3 to 5 of the loads from `in0`, which never toggled"},
        {"line": 1, "what": "address bit 5 of the stores to `in0`, which never toggled"},
    ]);
    assert_eq!(result["unexercised"], gaps);
}
