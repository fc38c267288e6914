//! What the compiler finds by itself, what it finds within a budget, and directives.

use std::path::Path;

use crate::support::{Scratch, files_in, read, repository, run_data_tests, shakedown};

const MATMUL: &str = "examples/c/matmul.c";

/// Of one call on random inputs, whose results are compared with the native program's.
fn cycles(path: &Path, flags: &[&str]) -> u64 {
    let run = shakedown(["sim", "--runs", "1", "--stall", "0", "--json"]).args(flags).arg(path);
    let result = run.succeeds().json();
    result["cycles"].as_u64().unwrap() / result["outputs"]["done"].as_u64().unwrap()
}

/// The summary that `build` prints with a budget.
fn summary(path: &str, flags: &[&str]) -> String {
    let scratch = Scratch::new();
    let run = shakedown(["build", "-o", &scratch.path("top.sv")]).arg(repository(path));
    run.args(flags).succeeds().stderr
}

/// The number ahead of `unit` in a summary's first line, which leaves out what a circuit has none of.
fn taken(summary: &str, unit: &str) -> u64 {
    let mut parts = summary.lines().next().unwrap().split(", ");
    let part = parts.find(|part| part.contains(unit));
    part.map_or(0, |part| part.split(' ').next().unwrap().parse().unwrap())
}

/// Each file's first line is `// CYCLES: N`, the most that a call may take.
#[test]
fn stencils_in_c_read_each_word_once() {
    for path in files_in("tests/data/tuning", "c") {
        let text = read(&path);
        let most: u64 = text.lines().next().unwrap()["// CYCLES: ".len()..].parse().unwrap();
        let cycles = cycles(&path, &[]);
        assert!(cycles <= most, "{} takes {cycles} cycles a call", path.display());
    }
}

#[test]
fn sweeps_between_two_grids_share_one_circuit() {
    let scratch = Scratch::new();
    let run = shakedown(["report", "--json", "-o", &scratch.path("report.html")]);
    run.arg(repository("tests/data/tuning/two_grids.c")).succeeds().prints("share one circuit");
}

#[test]
fn a_larger_budget_buys_a_faster_circuit() {
    let budgets = ["luts=400,dsps=1", "luts=1500,dsps=4", "luts=4000,dsps=16"];
    let [small, medium, large] = budgets.map(|own| cycles(&repository(MATMUL), &["--budget", own]));
    assert!(3 * medium < small && 2 * large < medium, "{small}, {medium} and {large} cycles");
}

#[test]
fn the_summary_stays_within_the_budget_and_says_what_was_chosen() {
    let text = summary(MATMUL, &["--budget", "luts=1500,dsps=4"]);
    assert!((1..=1500).contains(&taken(&text, "LUT")), "{text}");
    assert!((2..=4).contains(&taken(&text, "DSP")), "{text}");
    assert!(text.contains("chosen:") && text.contains("what stops it:"), "{text}");
    let text = summary(MATMUL, &["--budget", "luts=1500,dsps=0"]);
    assert!(taken(&text, "LUT") <= 1500 && taken(&text, "DSP") == 0, "{text}");
}

#[test]
fn an_argument_gains_no_bank_that_the_budget_or_a_flag_forbids() {
    let whole = ["--banks=a=1", "--banks=b=1", "--banks=c=1"];
    assert!(summary(MATMUL, &["--budget=luts=4000,dsps=16"]).contains(" banks"));
    assert!(!summary(MATMUL, &["--budget=luts=4000,dsps=16,rams=0"]).contains(" banks"));
    let flags = [&whole[..], &["--budget=luts=4000,dsps=16"]].concat();
    assert!(!summary(MATMUL, &flags).contains(" banks"));
}

#[test]
fn a_budget_lifts_the_default_limit_on_multipliers() {
    let filter = repository("examples/tutorial/filter.c");
    let cycles = cycles(&filter, &["--budget=luts=3000,dsps=24"]);
    assert!(cycles < 256 + 64, "{cycles} cycles for 256 samples");
}

#[test]
fn the_task_that_needs_the_budget_gets_it() {
    let (path, flags) =
        ("tests/data/tuning/filter_between_tasks.cpp", ["--budget=luts=3000,dsps=8"]);
    let cycles = cycles(&repository(path), &flags);
    assert!(cycles < 256 + 64, "{cycles} cycles for 256 samples");
    // A stream moves one token in a cycle, however many banks feed it.
    assert!(!summary(path, &flags).contains("`a` has"));
}

#[test]
fn a_product_that_needs_more_dsp_blocks_than_the_budget_has_is_built_of_luts() {
    let scratch = Scratch::new();
    let path = scratch.write("wide.c", "unsigned top(unsigned a, unsigned b) { return a * b; }");
    let run = shakedown(["build", "--budget=dsps=1", "-o", &scratch.path("top.sv"), &path]);
    assert_eq!(taken(&run.succeeds().stderr, "DSP"), 0);
}

#[test]
fn a_stream_feeds_rows_whose_number_is_known_only_at_run_time() {
    let scratch = Scratch::new();
    let text = "void top(const short a[8][6], int b[8][6], unsigned long rows) {
          for (unsigned long y = 0; y < rows; y++)
            for (int x = 0; x < 6; x++) b[y][x] = a[y][x] - a[y + 1][x];
        }
        int main(void) {
          short a[8][6];
          int b[8][6] = {0};
          for (int i = 0; i < 48; i++) a[i / 6][i % 6] = i * i;
          top(a, b, 7), top(a, b, 0), top(a, b, 3);
        }";
    shakedown(["sim", "--memory=a=stream", &scratch.write("rows.c", text)]).succeeds();
}

#[test]
fn a_budget_that_nothing_fits_names_the_smallest_design() {
    let run = shakedown(["sim", "--budget", "luts=5"]).arg(repository(MATMUL)).exits_with(1);
    run.reports("where the budget has 5").reports("the smallest design found takes");
}

#[test]
fn a_malformed_budget_is_refused() {
    let cases = [("gates=4", "name luts"), ("luts=-1", "whole number"), ("dsps=1,dsps=2", "twice")];
    for (budget, advice) in cases {
        let run = shakedown(["build", "--budget", budget]).arg(repository(MATMUL));
        run.exits_with(2).reports(advice);
    }
}

#[test]
fn an_unmet_directive_is_explained() {
    run_data_tests("directives");
}
