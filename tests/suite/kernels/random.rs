//! Random kernels against the kernel interpreter.

use fastrand::Rng;
use shakedown::{Options, RunOptions, Source, compile, simulate};

use super::generator::{Kernel, Subset};
use crate::nest::nest_passes;
use crate::support::{Finished, Scratch, memory_flags, seeds, shakedown};

/// Panics with the smallest form of the first few kernels for which `judge` has a complaint.
pub fn for_random_kernels(quick: u64, subset: Subset, judge: impl Fn(&Kernel) -> Option<String>) {
    let kernels = seeds(quick).map(|seed| Kernel::new(seed, subset));
    let report = |kernel: Kernel| {
        let kernel = kernel.shrink(|smaller| judge(smaller).is_some());
        let (written, complaint) = (kernel.write(), judge(&kernel).unwrap_or_default());
        format!(
            "SHAKEDOWN_SEED={}\n{}{}\n{complaint}",
            kernel.seed,
            written.text,
            written.vectors()
        )
    };
    let failures: Vec<String> =
        kernels.filter(|k| judge(k).is_some()).take(3).map(report).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

pub fn complaint(finished: Finished) -> Option<String> {
    (finished.status != Some(0)).then(|| finished.to_string())
}

/// Each seed has its own stalls, period, target and memories, so that the schedules differ.
fn run(command: &[&str], kernel: &Kernel) -> Option<String> {
    let (written, scratch) = (kernel.write(), Scratch::new());
    scratch.write("kernel.json", written.vectors().to_string());
    let stall = ["0", "10", "30", "60"][kernel.seed as usize % 4];
    let period = [&[][..], &[], &["--period", "3"], &["--period", "6"], &["--period", "50"]];
    let run = shakedown(command)
        .args([&scratch.write("kernel.mlir", &written.text), "--top", "top"])
        .args(memory_flags(kernel.seed, &written.text))
        .args(["--target", ["ecp5", "ice40", "xc7"][kernel.seed as usize % 3]])
        .args(["--stall", stall, "--runs", "2", "--seed", &kernel.seed.to_string()])
        .args(period[kernel.seed as usize % 5]);
    complaint(run.finish())
}

#[test]
fn circuits_match_the_interpreter() {
    for_random_kernels(250, Subset::Everything, |kernel| run(&["sim"], kernel));
}

#[test]
fn every_pass_keeps_the_results() {
    for_random_kernels(100, Subset::Everything, |kernel| run(&["sim", "--verify-each"], kernel));
}

/// `opt` and `Options::passes` take them in any order, so none may rely on those before it.
#[test]
fn the_passes_on_nests_work_in_any_order() {
    let names = nest_passes();
    for_random_kernels(80, Subset::Everything, |kernel| {
        let (written, mut rng) = (kernel.write(), Rng::with_seed(kernel.seed));
        let passes = Vec::from_iter((0..12).map(|_| names[rng.usize(..names.len())].clone()));
        let (mut options, mut runs) = (Options::default(), RunOptions::default());
        (options.top, options.passes) = (Some("top".into()), Some(passes.clone()));
        runs.vectors = Some(Source::new("kernel.json", written.vectors().to_string()));
        runs.verify_each = true;
        let circuit = compile(Source::new("kernel.mlir", written.text), &options).unwrap();
        let outcome = simulate(&circuit, &runs).unwrap();
        (!outcome.passed()).then(|| format!("--passes {}\n{outcome}", passes.join(",")))
    });
}

#[test]
fn rtl_matches_the_model() {
    for_random_kernels(4, Subset::Everything, |kernel| run(&["check"], kernel));
}

#[test]
fn printed_kernels_read_back_as_they_are() {
    for_random_kernels(200, Subset::Everything, |kernel| {
        let printed = shakedown(["opt", "-"]).stdin(kernel.write().text).finish();
        let again = shakedown(["opt", "-"]).stdin(&printed.stdout).finish();
        let differs = (printed.stdout != again.stdout).then(|| format!("{printed}\n{again}"));
        complaint(printed).or(complaint(again)).or(differs)
    });
}

/// Writes the kernels and their vectors to `build/kernels/`, to look at or to feed to other tools.
#[test]
#[ignore = "only writes files"]
fn write_kernels() {
    let folder = crate::support::repository("build/kernels");
    std::fs::create_dir_all(&folder).unwrap();
    for seed in seeds(100) {
        for (name, subset) in [("any", Subset::Everything), ("structured", Subset::Structured)] {
            let written = Kernel::new(seed, subset).write();
            let path = folder.join(format!("{name}_{seed}"));
            std::fs::write(path.with_extension("json"), written.vectors().to_string()).unwrap();
            std::fs::write(path.with_extension("mlir"), written.text).unwrap();
        }
    }
}
