//! A SPIR-V binary is refused, or becomes a kernel whose printed form parses back.
#![no_main]

use shakedown::{Options, Source, optimize};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = Options::default();
    options.passes = Some(vec!["prepare-kernels".into()]);
    let read = Source::from_spirv("in.spv", bytes).and_then(|source| optimize(&source, &options));
    if let Ok(printed) = read
        && let Err(error) = optimize(&Source::new("in.mlir", &*printed), &Options::default())
    {
        panic!("{printed}\n{error}");
    }
});
