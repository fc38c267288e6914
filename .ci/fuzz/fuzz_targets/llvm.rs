//! Any LLVM IR either becomes a kernel that passes its verifier, or is refused with a reason.
#![no_main]

use shakedown::{Options, Source, optimize};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::new("in.ll", String::from_utf8_lossy(bytes));
    if let Ok(printed) = optimize(&source, &Options::default()) {
        assert!(printed.contains("func.func"));
    }
});
