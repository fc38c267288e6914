//! The scheduler: its rates, and random input that is dense in what it optimizes.

mod arithmetic;
mod crossing_jumps;
mod early_exits;
mod nests;
mod programs;
mod rare_loops;
mod rates;
mod recurrences;
mod resources;
mod sharing;

use crate::support::{Scratch, memory_flags, shakedown};

/// Compares the circuit with the source, with stalls and without, at a period and behind memories
/// that `seed` picks.
fn assert_matches_source(seed: u64, kernel: &str, vectors: Option<serde_json::Value>) {
    let scratch = Scratch::new();
    if let Some(vectors) = &vectors {
        scratch.write("kernel.json", vectors.to_string());
    }
    let periods = [&[][..], &[], &["--period", "3"], &["--period", "7.5"], &["--period", "40"]];
    let finished = shakedown(["sim", "--runs", "3", &scratch.write("kernel.mlir", kernel)])
        .args(periods[seed as usize % periods.len()])
        .args(memory_flags(seed, kernel))
        .finish();
    let vectors = vectors.unwrap_or_default();
    assert_eq!(finished.status, Some(0), "SHAKEDOWN_SEED={seed}\n{kernel}\n{vectors}\n{finished}");
}
