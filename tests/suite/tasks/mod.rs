//! Streams, and loops that run at once: fused, as tasks, or on two buffers.

mod arrays;
mod body;
mod instances;
mod lags;
mod streams;

use crate::support::{Finished, Scratch, memory_flags, seeds, shakedown};

fn run(command: &[&str], seed: u64, kernel: &str, flags: &[String]) -> (Finished, String) {
    let (scratch, period) = (Scratch::new(), ["40", "12", "7.5", "5"][seed as usize / 3 % 4]);
    let (path, first) = (scratch.write("kernel.mlir", kernel), (seed % 16).to_string());
    let arguments = ["--runs", "3", "--period", period, "--seed", &first, &path];
    let finished = shakedown(command).args(arguments).args(flags).finish();
    let account = format!("SHAKEDOWN_SEED={seed}\n{kernel}\n{finished}");
    (finished, account)
}

fn assert_matches_source(command: &[&str], seed: u64, kernel: &str) {
    let (finished, account) = run(command, seed, kernel, &memory_flags(seed, kernel));
    assert_eq!(finished.status, Some(0), "{account}");
}

#[test]
fn loops_joined_by_arrays_match_their_source() {
    seeds(60).for_each(|seed| assert_matches_source(&["sim"], seed, &arrays::kernel(seed).text));
}

#[test]
fn tasks_joined_by_streams_match_their_source() {
    seeds(50).for_each(|seed| assert_matches_source(&["sim"], seed, &streams::kernel(seed, false)));
}

#[test]
fn the_depths_that_the_compiler_chooses_cause_no_deadlock() {
    seeds(24).for_each(|seed| assert_matches_source(&["sim"], seed, &lags::kernel(seed)));
}

#[test]
fn memories_that_are_streams_are_right_or_refused() {
    let mut built = 0;
    for (seed, kernel) in seeds(40).map(|seed| (seed, arrays::kernel(seed))) {
        let names = [&["in0"][..], &["in1"], &["in0", "in1"]][seed as usize % 3];
        let flags = Vec::from_iter(names.iter().map(|name| format!("--memory={name}=stream")));
        let (finished, account) = run(&["sim"], seed, &kernel.text, &flags);
        let is_refused = finished.stderr.contains("is a stream, but")
            || !kernel.is_one_way && finished.stderr.contains("a stream goes one way");
        assert!(finished.status == Some(0) || is_refused, "{account}");
        built += u64::from(finished.status == Some(0));
    }
    assert!(4 * built >= seeds(40).count() as u64, "only {built} were built");
}

/// Each is run again with the depths that its deadlock asks for.
#[test]
fn the_depths_that_a_deadlock_names_end_it() {
    for seed in seeds(15) {
        let mut kernel = streams::kernel(seed, true);
        let declare = |kernel: &str, name: &str, depth: &str| {
            let line = kernel.lines().find(|line| line.contains(&format!("private @{name} ")));
            line.map(|line| {
                kernel.replacen(
                    line,
                    &format!("shakedown.stream private @{name} : i32 {{depth = {depth}}}"),
                    1,
                )
            })
        };
        for stream in 1..20 {
            kernel = declare(&kernel, &format!("s{stream}"), "1").unwrap_or(kernel);
        }
        // Other inputs may need more.
        for attempt in 0.. {
            let (finished, account) = run(&["sim"], seed, &kernel, &[]);
            if finished.status == Some(0) {
                break;
            }
            let help = finished.stderr.lines().find(|line| line.contains("Tried in the model"));
            assert!(attempt < 6 && help.is_some(), "{account}");
            let pieces = Vec::from_iter(help.unwrap().split('`'));
            for pair in pieces.windows(2) {
                let Some(rest) = pair[1].strip_prefix(" a depth of ") else { continue };
                let depth = rest.split(|c: char| !c.is_ascii_digit()).next().unwrap();
                kernel = declare(&kernel, pair[0], depth).unwrap_or_else(|| panic!("{account}"));
            }
        }
    }
}

#[test]
fn every_pass_keeps_the_results() {
    for seed in seeds(6) {
        assert_matches_source(&["sim", "--verify-each"], seed, &arrays::kernel(seed).text);
        assert_matches_source(&["sim", "--verify-each"], seed, &streams::kernel(seed, false));
    }
}

#[test]
fn rtl_matches_the_model() {
    for seed in seeds(1) {
        assert_matches_source(&["check"], seed, &arrays::kernel(seed).text);
        assert_matches_source(&["check"], seed, &streams::kernel(seed, false));
    }
}
