//! The passes that fit accesses to the ports of RAMs, on random kernels that are aimed at them.

mod generator;
mod nests;

use fastrand::Rng;

use self::generator::Kernel;
use crate::support::{Scratch, seeds, shakedown};

fn assert_matches_source(command: &[&str], seed: u64, unrolled: bool) {
    let most_banks = if unrolled { 7 } else { i64::MAX };
    assert_kernel_matches(command, generator::kernel(seed, unrolled), seed, most_banks, unrolled);
}

/// Compares the circuit with the source. The seed picks the period, and each argument's
/// kind, latency and banks.
fn assert_kernel_matches(
    command: &[&str],
    kernel: Kernel,
    seed: u64,
    most_banks: i64,
    is_large: bool,
) {
    let scratch = Scratch::new();
    scratch.write("kernel.json", kernel.vectors.to_string());
    let (mut rng, mut flags) = (Rng::with_seed(!seed), Vec::new());
    for (name, size) in ["in2", "in3"].into_iter().zip(kernel.sizes) {
        let kind = ["channels", "single", "simple-dual", "dual", "dual"][rng.usize(..5)];
        flags.push(format!("--memory={name}={kind}"));
        flags.push(format!("--latency={name}={}", [1, 1, 1, 2, 3][rng.usize(..5)]));
        if kind != "channels" && rng.bool() && most_banks > 1 {
            let banks = [2, 2, 3, 3, 4, 5, 6, 8, most_banks][rng.usize(..9)].min(size);
            flags.push(format!("--banks={name}={banks}"));
        }
    }
    flags.push(format!(
        "--period={}",
        [40.0, 12.0, 7.5, 5.0][rng.usize(..if is_large { 1 } else { 4 })]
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
fn line_buffers_match_their_source() {
    seeds(60)
        .for_each(|seed| assert_kernel_matches(&["sim"], nests::stencil(seed), seed, 1, false));
}

#[test]
fn rerolled_sweeps_match_their_source() {
    for seed in seeds(20) {
        let (scratch, kernel) = (Scratch::new(), nests::sweeps(seed));
        scratch.write("kernel.json", kernel.vectors.to_string());
        let path = scratch.write("kernel.mlir", &kernel.text);
        let finished =
            shakedown(["sim", "--runs=2", "--memory=dual", "--period=12", &path]).finish();
        assert_eq!(finished.status, Some(0), "SHAKEDOWN_SEED={seed}\n{}\n{finished}", kernel.text);
    }
}

#[test]
fn directives_change_no_result() {
    for seed in seeds(60) {
        assert_kernel_matches(&["sim"], nests::with_directives(seed), seed, 1, true);
    }
}

#[test]
fn a_budget_changes_no_result() {
    for seed in seeds(4) {
        let command = ["sim", "--budget=luts=6000,dsps=4"];
        assert_kernel_matches(&command, nests::stencil(seed), seed, 1, true);
    }
}

#[test]
fn every_pass_keeps_the_results() {
    let command = ["sim", "--verify-each"];
    for seed in seeds(4) {
        assert_matches_source(&command, seed, false);
        assert_kernel_matches(&command, nests::stencil(seed), seed, 1, true);
        assert_kernel_matches(&command, nests::with_directives(seed), seed, 1, true);
        assert_kernel_matches(&command, nests::sweeps(seed), seed, 1, true);
    }
}

#[test]
fn rtl_matches_the_model() {
    seeds(2).for_each(|seed| assert_matches_source(&["check"], seed, false));
    seeds(1)
        .for_each(|seed| assert_kernel_matches(&["check"], nests::stencil(seed), seed, 1, true));
}
