//! Ordinary C and C++, against the native program.

use super::{CLANGS, Design};
use crate::support::{Scratch, repository, seeds, shakedown, tool};

/// Each clang writes other IR for the same source.
fn agrees_natively(name: &str) {
    let file = format!("tests/data/c/programs/{name}");
    for (clang, memory) in CLANGS.into_iter().zip(["channels", "single", "dual"]) {
        let run = shakedown(["sim", &file, "--top", "top", "--runs", "1", "--json"]);
        let result = run.args(["--memory", memory]).env("CLANG", clang).succeeds().json();
        assert_eq!(result["judge"], "native program");
    }
}

macro_rules! programs {
    ($($name:ident $extension:literal),*) => {$(
        #[test]
        fn $name() {
            agrees_natively(concat!(stringify!($name), $extension));
        }
    )*};
}

programs!(
    aggregates ".c", bytes ".c", classes ".cpp", control ".c", exact_floats ".c",
    function_pointers ".c", intrinsics ".c", math_library ".c", pointers ".c", strings ".c"
);

#[test]
fn the_rtl_of_a_program_with_pointers_agrees_too() {
    shakedown(["check", "tests/data/c/programs/pointers.c", "--top", "top"]).succeeds();
}

#[test]
fn printing_is_dropped_with_one_note() {
    let c = Design::c(
        "#include <stdio.h>\nint top(int a) {\n  printf(\"%d\", a); puts(\"\"); return a; }",
    );
    let cpp = Design::cpp(
        "#include <iostream>\nint top(int a) {\n  std::cerr << a << '\\n'; return a; }",
    );
    for design in [c, cpp] {
        let run = design.run("build -o top.sv").succeeds().reports(":3:");
        assert_eq!(run.stderr.matches("a circuit prints nothing").count(), 1, "{run}");
    }
}

#[test]
fn a_function_of_the_users_wins_over_the_librarys() {
    let design = Design::c(
        "int isdigit(int c) { return c + 1; } int isupper(int);
         int top(unsigned char c) { return isdigit(c) + !isupper(c); }",
    );
    design.run("sim --top top --clang-flag=-fno-builtin").succeeds();
}

/// With the host's `exp`, `log` and `pow` in place of the units.
#[test]
fn the_functions_that_are_built_of_others_are_close_to_the_hosts() {
    let (scratch, library) = (Scratch::new(), repository("src/clang/library"));
    let exact = ["ilogb", "logb", "nextafter", "fdim", "remainder", "frexp", "modf"];
    for bits in ["-DBITS=32", "-DBITS=64"] {
        let program = scratch.path("accuracy");
        let flags = ["tests/data/c/math_accuracy.c", bits, "-ffp-contract=off", "-O1", "-w", "-lm"];
        tool(CLANGS[2], flags).arg("-I").arg(&library).arg("-o").arg(&program).succeeds();
        let run = tool(&program, [""; 0]).succeeds();
        assert_eq!(run.stdout.lines().count(), 24, "{run}");
        for (name, worst) in run.stdout.lines().filter_map(|line| line.split_once(' ')) {
            let bound = if exact.contains(&name) { 0.0 } else { 8.0 };
            assert!(worst.parse::<f64>().unwrap() <= bound, "{name} with {bits}\n{run}");
        }
    }
}

/// The result is the checksum of every global, which Csmith's programs otherwise print.
#[test]
fn csmith_programs() {
    let mut passed = 0;
    for seed in seeds(3) {
        let scratch = Scratch::new();
        let flags = [
            "--no-argc",
            "--max-funcs",
            "3",
            "--max-array-len-per-dim",
            "4",
            "--seed",
            &seed.to_string(),
        ];
        let program = tool("csmith", flags).inside(scratch.root()).succeeds().stdout;
        let returning = program.replace(
            "platform_main_end(crc32_context ^ 0xFFFFFFFFUL, print_hash_value);\n    return 0;",
            "return crc32_context;",
        );
        assert_ne!(program, returning);
        let run = shakedown(["sim", &scratch.write("random.c", &returning), "--top", "main"]);
        let run = run.args(["-I", "/usr/include/csmith", "--runs", "1", "--native-seconds", "1"]);
        let run = run.env("CLANG", CLANGS[seed as usize % 3]).finish();
        let never_ends = ["timed out", "never returns"].iter().any(|own| run.stderr.contains(own));
        assert!(run.status == Some(0) || never_ends, "{run}");
        passed += u32::from(!never_ends);
    }
    assert!(passed > 0);
}

/// clang 16 leaves the comparison, the select and the conversion as constant expressions.
#[test]
fn a_constant_may_choose_by_comparing_addresses() {
    let design = Design::c(
        "short a[4], b[4];
         float top(int k) {
           short *p = &a[4] == &b[1] ? 0 : b;
           return (p ? p[k & 3]++ : 9) + (&a[4] == &b[1] ? 1.5f : 4.0f) + (float)(&a[4] != &b[1]);
         }",
    );
    design.run("sim").env("CLANG", CLANGS[0]).succeeds();
}

/// LLVM writes `at - 1` so where only the low 62 bits count.
#[test]
fn an_index_wraps_with_the_address_that_it_is_scaled_to() {
    let design = Design::new(
        "design.ll",
        "@table = constant [4 x i32] [i32 5, i32 6, i32 7, i32 8]
         define i32 @top(i64 %at) {
           %before = add i64 %at, 4611686018427387903
           %bytes = shl i64 %before, 2
           %word = getelementptr i8, ptr @table, i64 %bytes
           %value = load i32, ptr %word, align 4
           ret i32 %value
         }",
    );
    let vectors =
        r#"{"inputs": {"at": [1, 4], "start": 2}, "outputs": {"result": [5, 8], "done": 2}}"#;
    design.folder.write("design.json", vectors);
    design.run("sim").succeeds();
}
