//! Ordinary C and C++, against the native program.

use super::{CLANGS, Design};
use crate::support::{Scratch, seeds, shakedown, tool};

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
    aggregates ".c", bytes ".c", classes ".cpp", control ".c", counters ".c",
    exact_floats ".c", function_pointers ".c", intrinsics ".c", large_structs ".c",
    math_library ".c", pointers ".c", strings ".c"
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

/// The result is the checksum of every global, which Csmith's programs otherwise print.
#[test]
fn csmith_programs() {
    let mut passed = 0;
    // Program 48 never ends, and clang 16 replaces its endless loop with undefined behaviour.
    for seed in seeds(3).chain([48]) {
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

#[test]
fn an_alias_may_name_another_alias() {
    let design = Design::new(
        "design.ll",
        "@outer = alias i32, ptr @inner
         @inner = alias i32, ptr @eleven
         @eleven = constant i32 11
         define i32 @top(i32 %x) {
           %value = load i32, ptr @outer, align 4
           %sum = add i32 %value, %x
           ret i32 %sum
         }",
    );
    let vectors =
        r#"{"inputs": {"x": [1, 4], "start": 2}, "outputs": {"result": [12, 15], "done": 2}}"#;
    design.folder.write("design.json", vectors);
    design.run("sim").succeeds();
}

/// LLVM makes them tables of distances.
#[test]
fn constant_tables_may_hold_pointers() {
    let design = Design::c(
        r#"static const short a[3] = {1, 2, 3}, b[2] = {4, 5}, *const rows[3] = {a, b, a + 1};
           static const char *const names[4] = {"x", "yz", "abc", "d"};
           int top(unsigned k, _Bool j) { return rows[k % 3][j] << 8 | names[k & 3][j]; }"#,
    );
    for clang in CLANGS {
        design.run("sim --runs 2").env("CLANG", clang).succeeds();
    }
}

#[test]
fn a_word_may_be_written_as_another_type() {
    let design = Design::c(
        "unsigned top(unsigned a[2], _Bool i, _Bool j) {
           a[i] = 0x11112222;
           *(unsigned short *)&a[j] = 5;
           return a[i];
         }",
    );
    design.run("sim").succeeds();
}

/// A virtual function that calls another is no recursion, and the destructor frees nothing.
#[test]
fn virtual_functions_keep_their_places() {
    let design = Design::cpp(
        "struct A {
           virtual ~A() {}
           virtual int tap(int k) { return k & 7; }
           virtual int both(int k) { return tap(k) * 3 + tap(k >> 4); }
         };
         struct B : A { int tap(int k) override { return k & 9; } };
         int top(int k) { static A a; static B b; A *all[] = {&a, &b}; return all[k < 0]->both(k); }",
    );
    design.run("sim --top top").succeeds();
}

#[test]
fn sincos_gives_both() {
    let design = Design::c(
        "void sincosf(float, float *, float *);
         void top(signed char k, float both[2]) { sincosf(k / 40.f, both, both + 1); }",
    );
    design.run("sim --runs 1").env("CLANG", CLANGS[2]).succeeds();
}

#[test]
fn a_copy_may_end_inside_an_element() {
    let design = Design::c(
        "struct rgb { unsigned char r, g, b; };
         void top(const struct rgb from[8], struct rgb to[8], unsigned long n) {
           __builtin_memcpy(to, from, 3 * n - 1);
         }
         int main(void) { struct rgb a[8] = {{1, 2, 3}, {4, 5, 6}}, b[8] = {0}; top(a, b, 2); }",
    );
    design.run("sim").succeeds().prints("native program");
}

#[test]
fn a_pointer_may_hold_a_function_of_the_library() {
    let design = Design::c(
        r#"#include <math.h>
           #include <string.h>
           static int first(const char *a, const char *b) { return *a - *b; }
           float top(signed char x, _Bool j, _Bool k) {
             static float (*const curves[])(float) = {atanf, tanhf};
             static int (*const orders[])(const char *, const char *) = {first, strcmp};
             char text[] = {'a', x, 0};
             return curves[j](x / 64.f) + (orders[k](text, "a0") > 0);
           }"#,
    );
    design.run("sim --top top --runs 1").succeeds();
}

#[test]
fn the_functions_that_are_built_of_others_are_close_to_the_hosts() {
    for bits in ["-DBITS=32", "-DBITS=64"] {
        let flags = ["--top", "top", "--runs", "1", "-DSAMPLES=2000", bits];
        shakedown(["sim", "tests/data/c/math_accuracy.c"]).args(flags).succeeds();
    }
}

#[test]
fn a_file_of_ir_may_call_the_functions_that_are_built_of_others() {
    let design = Design::new(
        "design.ll",
        "declare float @atan2f(float, float)
         define float @top(float %y) {
           %angle = call float @atan2f(float %y, float 2.0)
           ret float %angle
         }",
    );
    let vectors =
        r#"{"inputs": {"y": [1.0], "start": 1}, "outputs": {"result": [0.4636476], "done": 1}}"#;
    design.folder.write("design.json", vectors);
    design.run("sim").succeeds().prints("the tolerance for floats was");
}
