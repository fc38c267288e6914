use std::process::Command;

use super::{Clang, Format, polynomials};

const EXACT: [&str; 7] = ["ilogb", "logb", "nextafter", "fdim", "remainder", "frexp", "modf"];

/// With the host's `exp`, `log` and `pow` in place of the units.
#[test]
fn the_functions_that_are_built_of_others_are_close_to_the_hosts() {
    for format in [Format::F32, Format::F64] {
        let clang = Clang::new(&[]).unwrap();
        let (workspace, program) = (&clang.workspace, clang.workspace.path("accuracy"));
        workspace.write("real.c", include_str!("real.c")).unwrap();
        workspace.write("polynomials.h", polynomials(format)).unwrap();
        let bench = include_str!("../../../tests/data/c/math_accuracy.c");
        workspace.write("accuracy.c", bench).unwrap();
        let mut compile = clang.plain();
        compile.arg(workspace.path("accuracy.c")).arg(format!("-DBITS={}", format.width()));
        clang.run(compile.args(["-ffp-contract=off", "-O1", "-lm", "-o"]).arg(&program)).unwrap();
        let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
        assert_eq!(printed.lines().count(), 24, "{printed}");
        for (name, worst) in printed.lines().filter_map(|line| line.split_once(' ')) {
            let bound = if EXACT.contains(&name) { 0.0 } else { 8.0 };
            assert!(worst.parse::<f64>().unwrap() <= bound, "{name} in {format:?}\n{printed}");
        }
    }
}
