//! Any text either builds or is refused with a reason.
#![no_main]

use shakedown::{Options, Source, compile};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::new("in.mlir", String::from_utf8_lossy(bytes));
    if let Ok(circuit) = compile(source, &Options::default()) {
        assert!(circuit.systemverilog().contains("endmodule"));
    }
});
