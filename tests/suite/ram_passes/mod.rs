//! The passes that fit accesses to the ports of RAMs, on random kernels that are aimed at them.

mod generator;

use fastrand::Rng;

use crate::support::{Scratch, seeds, shakedown};

/// Compares the circuit with the source. The seed picks the period, and each argument's
/// kind, latency and banks.
fn assert_matches_source(command: &[&str], seed: u64, unrolled: bool) {
    let (kernel, scratch) = (generator::kernel(seed, unrolled), Scratch::new());
    scratch.write("kernel.json", kernel.vectors.to_string());
    let (mut rng, mut flags) = (Rng::with_seed(!seed), Vec::new());
    for (name, size) in ["in2", "in3"].into_iter().zip(kernel.sizes) {
        let kind = ["channels", "single", "simple-dual", "dual", "dual"][rng.usize(..5)];
        flags.push(format!("--memory={name}={kind}"));
        flags.push(format!("--latency={name}={}", [1, 1, 1, 2, 3][rng.usize(..5)]));
        if kind != "channels" && rng.bool() {
            let banks = [2, 2, 3, 3, 4, 5, 6, 8, if unrolled { 7 } else { size }][rng.usize(..9)];
            flags.push(format!("--banks={name}={banks}"));
        }
    }
    flags.push(format!(
        "--period={}",
        [40.0, 12.0, 7.5, 5.0][rng.usize(..if unrolled { 1 } else { 4 })]
    ));
    let path = scratch.write("kernel.mlir", &kernel.text);
    let finished = shakedown(command).args(["--runs", "2", &path]).args(&flags).finish();
    let (text, vectors, flags) = (kernel.text, kernel.vectors, flags.join(" "));
    assert_eq!(
        finished.status,
        Some(0),
        "SHAKEDOWN_SEED={seed} {flags}\n{text}\n{vectors}\n{finished}"
    );
}

#[test]
fn stencils_match_their_source() {
    seeds(100).for_each(|seed| assert_matches_source(&["sim"], seed, false));
}

#[test]
fn unrolled_code_matches_its_source() {
    seeds(4).for_each(|seed| assert_matches_source(&["sim"], seed, true));
}

#[test]
fn every_pass_keeps_the_results() {
    seeds(4).for_each(|seed| assert_matches_source(&["sim", "--verify-each"], seed, false));
}

#[test]
fn rtl_matches_the_model() {
    seeds(2).for_each(|seed| assert_matches_source(&["check"], seed, false));
}
