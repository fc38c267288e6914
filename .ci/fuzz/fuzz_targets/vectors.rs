//! Any vector file is either run or refused with a reason.
#![no_main]

use std::sync::LazyLock;

use shakedown::{Circuit, Options, RunOptions, Source, compile, simulate};

/// Has the port names that the examples' vector files use most, and every kind of token.
const DESIGN: &str = "
!pair = tuple<i16, i16>
!nested = !hw.struct<a: i1, b: none, c: tuple<i100, index>>
handshake.func @top(%in0: memref<2x2xi8>, %in1: i32, %in2: none, %pair: !pair, %x: !nested)
    -> (i32, none, !pair, !nested) {
  return %in1, %in2, %pair, %x : i32, none, !pair, !nested
}";

static CIRCUIT: LazyLock<Circuit> =
    LazyLock::new(|| compile(Source::new("in.mlir", DESIGN), &Options::default()).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = RunOptions::default();
    options.vectors = Some(Source::new("in.json", String::from_utf8_lossy(bytes)));
    options.max_cycles = 100;
    if let Ok(outcome) = simulate(&CIRCUIT, &options) {
        assert!(outcome.passed() || !outcome.messages().is_empty());
    }
});
