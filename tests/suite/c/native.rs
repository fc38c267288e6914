//! The native program as the judge.

use super::{CLANGS, Design};

const SCALE: &str = "void top(const int in[4], int out[4], int by) {
  for (int i = 0; i < 4; i++) out[i] += in[i] * by;
}
";

/// Runs `sim`, which must fail in this way, and gives the line that it names.
#[track_caller]
fn fails(design: &Design, flags: &str, kind: &str, message: &str) -> Option<u64> {
    let run = design.run(format!("sim --json {flags}").trim()).exits_with(1).reports(message);
    let failure = &run.json()["failure"];
    assert_eq!(failure["kind"], kind, "{run}");
    failure["line"].as_u64()
}

#[test]
fn the_circuit_gets_the_calls_of_main_and_the_memories_that_it_changes() {
    let design = Design::c(&format!(
        "{SCALE} int main(void) {{
           int a[4] = {{1, 2, 3, 4}}, b[4] = {{0}}, c[4] = {{9, 9, 9, 9}};
           top(a, b, 2); a[0] = 50; top(a, b, 1); top(b, c, 0); top(b, c, 0); top(c, a, -1);
         }}"
    ));
    for (clang, memory) in CLANGS.into_iter().zip(["dual", "channels", "single"]) {
        let run = design.run(&format!("sim --json --runs 4 --memory {memory}"));
        let result = run.env("CLANG", clang).succeeds().json();
        assert_eq!(result["judge"], "native program");
        assert_eq!(result["outputs"]["done"], 5);
        // Five calls finish, and three of them change four elements.
        assert_eq!(result["runs"][0]["compared"], 5 + 3 * 4);
    }
    design.run("sim --memory in=stream --runs 4").succeeds();
    design.run("sim --verify-each").succeeds();
    design.run("sim --random").succeeds().prints("native program in 4 runs on random inputs");
}

/// The sanitizers are on only in the native program, which makes it another function.
#[test]
fn a_circuit_that_differs_from_the_native_program_fails() {
    let top = "void top(unsigned char a[2], unsigned char x) {
      a[1] = x == 5 && __has_feature(undefined_behavior_sanitizer) ? 77 : x;
    }";
    let bench = "int main(void) { unsigned char a[2] = {0}; top(a, 1); top(a, 5); top(a, 2); }";
    let wrong = "after call 1, element 1 of memory `a` is 5, but the native program gives 77";
    fails(&Design::c(&format!("{top} {bench}")), "", "wrong_memory", wrong);
    let drawn =
        "unsigned top(unsigned a) { return a + __has_feature(undefined_behavior_sanitizer); }";
    fails(&Design::c(drawn), "", "wrong_token", "but the native program gives");
}

#[test]
fn main_as_the_top_runs_once() {
    let design = Design::c("int runs; int main(void) { return 40 + ++runs; }");
    design.run("sim").succeeds().prints("result: [41]").prints("with the native program");
}

#[test]
fn a_crash_and_a_time_out_are_reported_as_such() {
    let with =
        |main: &str| Design::c(&format!("{SCALE} int a[4], b[4]; int main(void) {{ {main} }}"));
    let crash = with("top(a, b, 1); *(volatile int *)0 = 1;");
    fails(&crash, "", "native_crash", "invalid memory access, outside the top, after 1 call");
    fails(&with("top(a, 0, 1);"), "", "native_crash", "in call 0 of the top");
    let endless = with("top(a, b, 1); for (;;);");
    fails(&endless, "--native-seconds 1", "native_timeout", "timed out after 1 second");
    let early = with("if (a[0]) top(a, b, 1); write(2, \"no input\", 8); return 3;");
    fails(&early, "", "nothing_compared", "status 3, and never called the top");
    early.run("sim").exits_with(1).reports("no input");
    with("top(a, b, 1); return 2;").run("sim").succeeds().reports("`main` ends with status 2");
    with("for (;;) top(a, b, 0);").run("sim").succeeds().reports("stopped after 10000 calls");
}

#[test]
fn a_fault_in_the_top_is_reported_at_its_line() {
    let design = |index: &str| {
        Design::c(&format!(
            "#include <assert.h>
             int top(int a[4], int i) {{
               assert(i != 2);
               return a[i];
             }}
             int main(void) {{ int a[8] = {{0}}; top(a, 1); return top(a, {index}); }}"
        ))
    };
    assert_eq!(fails(&design("5"), "", "out_of_range", "out of range"), Some(4));
    assert_eq!(fails(&design("1 << 30"), "", "out_of_range", "out of range"), Some(4));
    assert_eq!(fails(&design("2"), "", "assertion", "assert"), Some(3));
}

#[test]
fn undefined_behaviour_is_never_blamed_on_the_circuit() {
    let top = "int top(int a, int b) {\n  return (a * 64 / 64 == a) + (100 / b) + (1 << b);\n}";
    let result = Design::c(top).run("sim --json").succeeds().json();
    assert!(result["set_aside"].as_u64() > Some(0) && result["compared"].as_u64() > Some(0));
    let bench = Design::c(&format!("{top} int main(void) {{ top(1, 1); top(1 << 30, 1); }}"));
    assert_eq!(fails(&bench, "", "undefined", "in call 1 a signed integer overflows"), Some(2));
}

#[test]
fn nans_and_library_functions_may_be_the_hosts_own() {
    let nans = "float top(float a, double b[2]) { b[0] -= b[1]; return a * 0; }
      int main(void) { double b[] = {1.0 / 0, 1.0 / 0}; top(1.0 / 0, b); top(-__builtin_nanf(\"5\"), b); }";
    for flags in ["sim", "sim --random"] {
        let run = Design::c(nans).run(flags).succeeds();
        assert!(!run.stdout.contains("tolerance"), "{run}");
    }
    let library =
        Design::c("#include <math.h>\nfloat top(unsigned char a) { return expf(a / 64.f); }");
    library.run("sim").succeeds().prints("the tolerance for floats was");
    let exact = Design::c("#include <math.h>\nfloat top(float a) { return nextafterf(a, 0); }");
    let run = exact.run("sim --runs 1").succeeds();
    assert!(!run.stdout.contains("tolerance"), "{run}");
}

#[test]
fn a_call_that_no_circuit_can_be_given_is_explained() {
    let with = |top: &str, main: &str| Design::c(&format!("{top} int main(void) {{ {main} }}"));
    let refused = |design: Design, cause: &str| fails(&design, "", "unreplayable", cause);
    let gain = "int gain = 2; int top(int a) { return a * gain; }";
    refused(
        with(gain, "top(1); gain = 3; top(1);"),
        "call 1 of the bench cannot be given to a circuit: the bench changes the global `gain`",
    );
    refused(with(SCALE, "int a[5] = {1, 1, 1, 1, 1}; top(a, a + 1, 1);"), "`in` and `out` overlap");
    refused(with("int top(int *a) { return a ? *a + 1 : 0; }", "top(0);"), "`a` is a null pointer");

    with(gain, "gain = 3; top(0);").run("sim").succeeds().reports("changes the global `gain`");
    with(SCALE, "int a[4] = {1, 2, 3, 4}; top(a, a, 3);").run("sim").succeeds();
}

#[test]
fn an_array_may_be_shorter_than_its_parameter() {
    let design = Design::c(
        "#include <sys/mman.h>
         void top(const int a[5000], int b[5000], int n) { for (int i = 0; i < n; i++) b[i] = a[i] + 1; }
         int main(void) {
           char *page = mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
           mprotect(page + (1 << 16), 1 << 16, PROT_NONE);
           int *a = (int *)(page + (1 << 16)) - 6, *b = a + 3;
           a[2] = 7;
           top(a, b, 3);
           return b[2] != 8;
         }",
    );
    let result = design.run("sim --json").succeeds().json();
    assert_eq!(result["memories"]["b"][2], 8);
}

#[test]
fn a_bench_in_the_designs_own_file_must_call_the_top() {
    let top = "int top(int a) { return a ^ 1; }";
    Design::c(top).run("sim --bench design.c").exits_with(1).prints("never called the top");
    let whole = Design::c(&format!("{top} int main(void) {{ top(6); }}"));
    whole.run("sim --bench ./design.c").succeeds().prints("result: [7]");
}

#[test]
fn a_bench_may_need_other_files_or_lie_in_one() {
    let design = Design::c(
        "int seed(void); int top(int a) { return a + 1; } int main(void) { top(seed()); }",
    );
    design.folder.write("seed.cpp", "extern \"C\" int seed() { return *new int(6); }");
    design.run("sim").exits_with(1).reports("undefined reference to `seed'").reports("--bench");
    design.run("sim --bench seed.cpp --clang-flag=-std=c99").succeeds().prints("result: [7]");
    design.run("sim --random").succeeds();

    let alone = Design::c("int top(int a) { return a + 1; }");
    alone.folder.write("bench.c", "int top(int); int main(void) { return top(top(1)) - 3; }");
    alone.run("sim --bench bench.c").succeeds().prints("result: [2, 3]");
}

#[test]
fn any_name_may_be_the_tops() {
    let named = "unsigned write(unsigned é) __asm__(\"a \\\"b\\\"; @c\"); unsigned write(unsigned é) { return é + 1; }";
    Design::c(named).run("sim --runs 1").succeeds().prints("native program");
    Design::c("unsigned read(unsigned a) { return ~a; }").run("sim --runs 1").succeeds();
}

#[test]
fn an_index_that_leaves_its_array_but_not_its_struct_is_warned_of() {
    let design = Design::c(
        "struct S { int a[4], b[4]; };
         int top(struct S *s, int k) {
           return s->a[k];
         }
         int main(void) { struct S s = {0}; top(&s, 3); top(&s, 5); }",
    );
    let run = design.run("sim").succeeds();
    run.reports("warning: in call 1 an index is out of its array's bounds").reports("design.c:3");
}

#[test]
fn a_check_of_the_cpp_library_is_an_assertion_unless_it_is_caught() {
    let with = |body: &str| {
        Design::cpp(&format!(
            "#include <array>
             int top(const std::array<int, 4> &a, int k) {{ {body} }}
             int main() {{ top({{1, 2, 3, 4}}, 3); top({{}}, 4); }}"
        ))
    };
    assert_eq!(fails(&with("return a.at(k);"), "", "assertion", "throws an exception"), Some(2));
    let caught = with("try { return a.at(k); } catch (...) { return 0; }");
    caught.run("build").exits_with(1).reports("exceptions are not supported");
}

#[test]
fn a_bench_may_have_arrays_that_are_too_large_for_the_usual_stack() {
    let design = Design::c(
        "int top(int a) { return a + 1; }
         int main(void) { int frame[1 << 23]; frame[0] = 1; return top(frame[0]) != 2; }",
    );
    design.run("sim").succeeds().prints("result: [2]");
}

#[test]
fn the_tolerance_for_a_regrouped_sum_covers_every_call_of_the_bench() {
    let design = Design::c(
        "void top(float a[64], float sum[1]) {
           #pragma clang fp reassociate(on)
           float s = 0;
           for (int i = 0; i < 64; i++) s += a[i];
           sum[0] = s;
         }
         int main(void) {
           float a[64], zeros[64] = {0}, sum[1] = {0};
           for (int i = 0; i < 64; i++) a[i] = (i < 32 ? 1 : -1) * (1000.1f + i % 32 * 3.37f);
           top(a, sum);
           top(zeros, sum);
         }",
    );
    design.run("sim").succeeds().prints("for 2 calls");
}

#[test]
fn a_large_struct_is_compared_by_its_members() {
    let design = Design::c(
        "#include <math.h>
         struct Item { char tag; float value; };
         struct State { _Bool is_on; struct Item items[1100]; };
         int top(struct State *s, unsigned char k) {
           struct Item fresh = {k, expf(k / 64.f)};
           s->items[k] = fresh;
           s->items[k + 1].value *= 3;
           return s->is_on;
         }",
    );
    design.run("sim --runs 4").succeeds().prints("native program");
}

#[test]
fn a_regrouped_sum_in_a_large_struct_has_its_tolerance() {
    let design = Design::c(
        "struct State { int calls; float terms[2100], sum; };
         void top(struct State *s) {
           float sum = 0;
           for (int i = 0; i < 2100; i++) sum += s->terms[i];
           s->sum = sum, s->calls++;
         }
         int main(void) {
           static struct State s;
           for (int i = 0; i < 2100; i++) s.terms[i] = 1.f / (i + 1);
           top(&s), top(&s);
         }",
    );
    design.run("sim --clang-flag=-ffast-math --verify-each").succeeds().prints("tolerance");
    design.run("sim --clang-flag=-ffast-math --tolerance 0").exits_with(1).prints("element 2101");
}
