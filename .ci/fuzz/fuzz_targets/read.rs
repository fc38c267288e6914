//! The parser, the front ends and the verifiers refuse a text, or what they print parses back.
#![no_main]

use shakedown::{Options, Source, optimize};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let reprint = |text: &str| optimize(&Source::new("in.mlir", text), &Options::default());
    if let Ok(printed) = reprint(&String::from_utf8_lossy(bytes))
        && let Err(error) = reprint(&printed)
    {
        panic!("{printed}\n{error}");
    }
});
