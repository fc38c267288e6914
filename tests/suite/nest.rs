//! The passes of the loop nest: what each prints, and kernels at the edges of what they assume.

use crate::support::{files_in, repository, run_data_tests, shakedown};

/// The listed passes that make or rewrite a nest.
pub fn nest_passes() -> Vec<String> {
    let listing = shakedown(["opt", "--list-passes"]).succeeds().stdout;
    let names = listing.lines().filter_map(|line| line.split(' ').next());
    let names = names.skip_while(|&name| name != "if-convert");
    let names: Vec<_> =
        names.take_while(|&name| name != "lower-kernels").map(String::from).collect();
    assert!(!names.is_empty(), "{listing}");
    names
}

#[test]
fn printed_results() {
    run_data_tests("nest/passes");
}

#[test]
fn a_printed_nest_is_refused_with_what_to_do() {
    let source = "func.func @same(%a: i8) -> i8 { return %a : i8 }";
    let nest = shakedown(["opt", "-", "--passes", "if-convert"]).stdin(source).succeeds().stdout;
    let refused = shakedown(["opt", "-"]).stdin(nest).finish();
    assert_eq!(refused.status, Some(1), "{refused}");
    assert!(refused.stderr.contains("end `--passes` with `lower-kernels`"), "{refused}");
}

#[test]
fn each_pass_has_a_file_of_cases() {
    for name in nest_passes() {
        let file = format!("tests/data/nest/passes/{}.mlir", name.replace('-', "_"));
        assert!(repository(&file).exists(), "{file} is missing");
    }
}

/// Each kernel has a vector file with its results.
#[test]
fn corner_cases_give_the_right_values() {
    for path in files_in("tests/data/nest/values", "mlir") {
        for period in [&[][..], &["--period", "3"], &["--period", "50"]] {
            let run = shakedown(["sim", "--runs", "4", "--max-cycles", "5000"]).args(period);
            run.arg(&path).succeeds().prints("compared with the vector file");
        }
    }
}
