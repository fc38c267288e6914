//! Finding and running clang, and choosing the top.

use std::os::unix::fs::PermissionsExt;

use super::{CLANGS, Design};
use crate::support::{Scratch, files_in, shakedown, tool};

const ADD: &str = "int add(int a, int b) { return a + b; }";

#[test]
fn a_missing_or_old_clang_has_status_3_and_says_what_to_install() {
    let (design, empty) = (Design::c(ADD), Scratch::new());
    let build = || design.run("build").env("CLANG", "").env("PATH", empty.root());
    build().exits_with(3).reports("no clang on PATH").reports("apt install clang");
    build().env("CLANG", "nowhere").exits_with(3).reports("CLANG names `nowhere`");
    let old = empty.write("clang", "#!/bin/sh\necho 'Debian clang version 14.0.6'\n");
    std::fs::set_permissions(old, PermissionsExt::from_mode(0o755)).unwrap();
    build().exits_with(3).reports("is clang 14, too old");
}

#[test]
fn the_newest_clang_on_the_path_is_taken() {
    let design = Design::c("#if __clang_major__ < 22\n#error too old\n#endif\nvoid top(void) {}");
    design.run("build").env("CLANG", "").succeeds();
    design.run("build").env("CLANG", "clang-19").exits_with(1).reports("too old");
}

#[test]
fn the_optimizer_runs_again_only_for_an_option_that_it_does_not_know() {
    let design = Design::c(ADD);
    let complaining = |words: &str| {
        let script = format!(
            r#"#!/bin/sh
            case "$*" in *-disable-lftr*) echo "{words}" >&2; exit 1;; esac
            exec clang-19 "$@""#
        );
        let clang = design.folder.write("clang", &script);
        std::fs::set_permissions(&clang, PermissionsExt::from_mode(0o755)).unwrap();
        design.run("build").env("CLANG", clang)
    };
    complaining("Unknown command line argument '-disable-lftr'.").succeeds().prints("module add");
    complaining("out of memory").exits_with(3).reports("out of memory");
}

#[test]
fn errors_of_clang_pass_through_as_they_are() {
    let design = Design::c("int top(int a) {\n  return a + b;\n}\n");
    let own = tool(CLANGS[1], ["-fsyntax-only", "design.c"]).inside(design.folder.root());
    let built = design.run("build").env("CLANG", CLANGS[1]).exits_with(1);
    assert_eq!(built.stderr, own.exits_with(1).stderr);
}

#[test]
fn flags_reach_clang_and_the_command_that_repeats_a_failure() {
    let design = Design::c("#include <scale.h>\nint top(int a) { return a * SCALE + OFFSET; }");
    design.folder.write("my headers/scale.h", "#define SCALE (__STDC_VERSION__ / 10000)");
    design.folder.write(
        "design.json",
        r#"{"inputs": {"a": [2], "start": 1}, "outputs": {"result": [45], "done": 1}}"#,
    );
    let sim = |flags: &str| design.run(&format!("sim {flags}")).args(["-I", "my headers"]);
    sim("-DOFFSET=5").succeeds();
    sim("-D OFFSET=7 --clang-flag -std=c99").succeeds();
    sim("-DOFFSET=5 --clang-flag=-std=c99")
        .exits_with(1)
        .reports("'-Imy headers' -DOFFSET=5 --clang-flag=-std=c99");
}

#[test]
fn a_place_in_a_header_names_that_header() {
    let design =
        Design::c("#include \"parts/at.h\"\nint top(int a[4], int i) { return at(a, i); }");
    design
        .folder
        .write("parts/at.h", "\n\nstatic int at(int *a, int i) {\n  return a[i] * i;\n}\n");
    let rtl = design.run("build").succeeds().stdout;
    assert!(rtl.contains("at.h:4") && rtl.contains("design.c:2"), "{rtl}");
    let report = design.run("report --json").succeeds().json();
    let path = report["critical_path"].as_array().unwrap();
    assert!(
        path.iter().any(|step| step["file"] == "./parts/at.h" && step["line"] == 4),
        "{report}"
    );
    design.folder.write("design.json", r#"{"inputs": {"i": [4], "start": 1}}"#);
    let failed = design.run("sim --json").exits_with(1).reports("parts/at.h:4:10").json();
    assert_eq!(failed["failure"]["file"], "./parts/at.h");
}

#[test]
fn the_top_is_named_as_the_source_names_it() {
    let c = Design::c(
        "static int hidden(int a) { return a + 1; }
         inline int inlined(int a) { return a + 2; }
         int one(int a) { return a + 3; }
         int other(int a) { return inlined(a); }",
    );
    let cpp = Design::cpp(
        "namespace a { namespace { int deep(int x) { return x + 1; } } int same(int x) { return x; } }
         namespace b { int same(int x) { return -x; } struct S { static int member(int x) { return x; } }; }
         extern \"C\" int plain(int x) { return x + 2; }
         template <int N> int times(int x) { return x * N; }
         template int times<3>(int);
         int twice(int x) { return x; } int twice(long x) { return x; }",
    );
    for clang in CLANGS {
        for top in ["hidden", "inlined"] {
            let built = c.run(&format!("build --top {top}")).env("CLANG", clang).succeeds();
            built.prints(&format!("module {top} ("));
        }
    }
    for top in ["a::deep", "b::same", "S::member", "plain", "times", "times<3>", "_Z5twicel"] {
        cpp.run(&format!("build --top {top}")).succeeds();
    }
    c.run("build").exits_with(1).reports("choose one with --top: `one`, `other`");
    c.run("build --top none").exits_with(1).reports("no function with a body is named `none`");
    cpp.run("build --top same").exits_with(1).reports("`a::same`, `b::same`");
    cpp.run("build --top twice").exits_with(1).reports("`_Z5twicei`, `_Z5twicel`");
}

#[test]
fn the_usual_top_is_what_main_tests() {
    let top = |text: &str| Design::c(text).run("report --json").succeeds().json()["top"].clone();
    let (f, g) = ("static int f(int a) { return a + 1; }", "int g(int a) { return a * 3; }");
    assert_eq!(top(f), "f");
    assert_eq!(top(&format!("{f} int main(void) {{ return f(1); }}")), "f");
    assert_eq!(top(&format!("{f} {g} int main(void) {{ return f(g(1)); }}")), "main");
    let helped = "int top(int a) { return a; } int test(void) { return top(0); }";
    assert_eq!(top(&format!("{helped} int main(void) {{ return test(); }}")), "top");
}

#[test]
fn the_bench_leaves_no_trace_in_the_circuit_and_may_be_any_c() {
    let design = Design::c(
        "#include <setjmp.h>
         #include <stdlib.h>
         static int gain = 3;
         static int scale(int a, int unused) { return a * gain++; }
         int main(void) {
           jmp_buf place;
           long double *p = malloc(sizeof *p);
           __asm__ volatile(\"\");
           gain = 100;
           return setjmp(place) + scale(7, 0) + (int)*p;
         }",
    );
    design.folder.write(
        "design.json",
        r#"{"inputs": {"a": [2, 5], "unused": [0, 0], "start": 2}, "outputs": {"result": [6, 20], "done": 2}}"#,
    );
    CLANGS.iter().for_each(|clang| drop(design.run("sim").env("CLANG", clang).succeeds()));
}

#[test]
fn only_the_initializers_of_the_tops_globals_count() {
    let design = Design::cpp(
        "#include <stdlib.h>
         struct Count { int value; Count(int from) : value(2 * from) {} ~Count() { value = 0; } };
         int *for_the_bench = (int *)malloc(4);
         Count count(4);
         int next(int step) { return count.value += step; }
         int main() { *for_the_bench = next(1); return next(2) != 11; }",
    );
    design.run("sim").succeeds().prints("result: [9, 11]");
}

#[test]
fn old_c_compiles() {
    let design = Design::c(
        "static total;
         add(a, n) int a[4]; char n; { register i; for (i = 0; i < 4; i++) total += a[i] * n; return later(); }
         later() { return total; }
         main() { static int a[] = {1, 2, 3, 4}; printf(\"%d\", add(a, 2)); return 0; }",
    );
    for clang in CLANGS {
        design.run("sim").env("CLANG", clang).succeeds().prints("result: [20]");
    }
}

#[test]
fn any_file_name_and_any_line_ending_will_do() {
    let design = Design::new("-a \"b\" \\ é.c", &format!("\u{feff}// Sums.\r\n{ADD}\r\n"));
    design.run("sim --runs 1 --").succeeds();
    let renumbered = Design::c(&format!("#line 70 \"grammar.y\"\n{ADD}"));
    renumbered.run("build").succeeds().prints("module add (");
}

#[test]
fn the_library_reads_c() {
    let design = Design::c("int top(int a[N]) { return a[N - 1]; }");
    let mut options = shakedown::Options::default();
    options.clang_flags.push("-DN=8".into());
    let source = shakedown::translate(design.folder.path("design.c"), &options).unwrap();
    let circuit = shakedown::compile(source, &options).unwrap();
    assert!(circuit.systemverilog().contains("[2:0] a_ram1_addr"));
    assert!(shakedown::simulate(&circuit, &Default::default()).unwrap().passed());
}

#[test]
fn memories_are_rams_unless_the_wrapper_needs_channels() {
    let design = Design::c("int top(int a[8]) { return a[3]; }");
    design.run("build").succeeds().prints("a_ram1_addr");
    design.run("build --ram-ports 1").succeeds().prints("a_ld0_addr").prints("top__wrapper");
}

#[test]
fn a_folder_includes_its_c_files() {
    let designs = files_in("examples/c", "c").len() + files_in("examples/c", "cpp").len();
    shakedown(["check", "examples/c"]).succeeds().prints(&format!("{designs} passed, 0 failed"));
}
