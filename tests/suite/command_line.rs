//! Choosing the top function, standard streams, output files, usage errors and `opt`'s flags.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Scratch, read, run_data_tests, shakedown, tool};

const GCD: &str = "examples/gcd.mlir";
const BINARY: &str = env!("CARGO_BIN_EXE_shakedown");

#[test]
fn the_top_function_is_chosen_or_asked_for() {
    run_data_tests("top");
}

#[test]
fn wrong_usage_has_status_2() {
    let cases: [(&[&str], &str); 11] = [
        (&[], "Usage"),
        (&["build"], "<IN>"),
        (&["build", GCD, "--buffers", "some"], "auto"),
        (&["build", GCD, "--period", "0"], "period"),
        (&["build", GCD, "--period", "NaN"], "period"),
        (&["build", GCD, "--index-width", "0"], "index width"),
        (&["opt", GCD, "--passes", "canonicalise"], "canonicalize"),
        (&["check", GCD, "--shard", "0/2"], "I/N"),
        (&["check", GCD, "--shard", "3/2"], "I/N"),
        (&["check", GCD, "other.mlir", "--rtl", "top.sv"], "one design"),
        (&["check", GCD, "other.mlir", "--vcd", "waves.vcd"], "one design"),
    ];
    for (arguments, text) in cases {
        shakedown(arguments).exits_with(2).reports(text);
    }
}

#[test]
fn unreadable_input_has_status_1() {
    for command in ["build", "opt", "sim", "check"] {
        shakedown([command, "missing.mlir"]).exits_with(1).reports("cannot read missing.mlir");
    }
    shakedown(["build", "examples"]).exits_with(1).reports("cannot read examples");
}

#[test]
fn a_dash_is_a_standard_stream() {
    let build = shakedown(["build", "-", "-o", "-"]).stdin(read(GCD));
    build.succeeds().prints("module gcd (");
    shakedown(["build", "-"]).stdin("\n  oops").exits_with(1).reports("<stdin>:2:3");
}

#[test]
fn build_opt_and_sim_need_no_other_program() {
    for command in ["build", "opt", "sim"] {
        assert!(!shakedown([command, GCD]).env("PATH", "").succeeds().stdout.is_empty());
    }
}

#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    let scratch = Scratch::new();
    let (file, link) = (scratch.write("a folder/real.sv", "old"), scratch.path("link.sv"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    shakedown(["build", GCD, "-o", &link]).succeeds();
    assert_eq!(read(&file), shakedown(["build", GCD]).succeeds().stdout);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_link_to_an_output_that_is_not_there_yet_stays() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink("real.sv", scratch.path("link.sv")).unwrap();
    shakedown(["build", GCD, "-o", &scratch.path("link.sv")]).succeeds();
    assert!(read(scratch.path("real.sv")).contains("module gcd ("));
}

#[test]
fn an_output_replaces_no_input_and_no_other_output() {
    let scratch = Scratch::new();
    let design = "#include \"k.h\"\nint f(int a) { return a + K; }\n";
    let files = [("f.c", design), ("k.h", "#define K 3\n"), ("main.c", "int main(void) {}\n")];
    files.into_iter().for_each(|(name, text)| _ = scratch.write(name, text));
    let cases = [
        ("build f.c -o a.sv --manifest ./a.sv", "two outputs"),
        ("report f.c -o a.html --dot ./a.html", "two outputs"),
        ("check f.c --vcd a --junit a", "two outputs"),
        ("build f.c --axi-lite --header k.h", "replace the input"),
        ("sim f.c --bench main.c --vcd main.c", "replace the input"),
        ("opt f.c -o f.c", "replace the input"),
    ];
    for (command, message) in cases {
        shakedown(command.split(' ')).inside(scratch.root()).exits_with(2).reports(message);
    }
    for (name, text) in files {
        assert_eq!(read(scratch.path(name)), text);
    }
    let graph = scratch.write("gcd.mlir", read(GCD));
    shakedown(["opt", &graph, "-o", &graph]).succeeds();
}

#[test]
fn a_failed_run_leaves_the_output_whole() {
    let scratch = Scratch::new();
    let output = scratch.write("out.sv", "old");
    shakedown(["build", "-", "-o", &output]).stdin("oops").exits_with(1);
    // A limit on the size of files fails a write halfway, as a full disk does.
    let limited = r#"trap '' XFSZ; ulimit -f 1; exec "$@""#;
    let run = tool("sh", ["-c", limited, "sh", BINARY, "build", GCD, "-o", &output]);
    run.exits_with(1).reports("cannot write");
    assert_eq!(read(&output), "old");
    assert_eq!(scratch.root().read_dir().unwrap().count(), 1);
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let scratch = Scratch::new();
    for output in [&scratch.path("missing/out.sv"), &scratch.path(""), "/dev/full"] {
        shakedown(["build", GCD, "-o", output]).exits_with(1).reports(&format!("write {output}"));
    }
    let input = scratch.write("in.mlir", read(GCD));
    shakedown(["build", &input, "-o", &input]).exits_with(2).reports("replace the input");
}

#[test]
fn the_limit_on_file_size_leaves_the_earlier_output_and_nothing_else() {
    let scratch = Scratch::new();
    let output = scratch.write("out.sv", "earlier");
    let build = shakedown(["build", GCD, "-o", &output]).0;
    let limited = tool("sh", ["-c", "ulimit -f 1; exec \"$@\"", "sh"]);
    let limited = limited.arg(build.get_program()).args(build.get_args());
    limited.exits_with(1).reports(&format!("write {output}"));
    assert_eq!(read(&output), "earlier");
    assert_eq!(std::fs::read_dir(scratch.root()).unwrap().count(), 1);
}

#[test]
fn waves_and_reports_do_not_share_standard_output_with_the_result() {
    for [command, flag] in [["sim", "--vcd"], ["check", "--vcd"], ["check", "--junit"]] {
        shakedown([command, GCD, flag, "-"]).exits_with(2).reports("needs a file");
    }
}

#[test]
fn a_closed_pipe_is_a_plain_error() {
    for arguments in
        [["build", GCD], ["opt", GCD], ["sim", GCD], ["check", GCD], ["completions", "bash"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut run = shakedown(arguments);
        run.0.stdout(writer);
        run.exits_with(1).reports("cannot write standard output");
    }
}

#[test]
fn opt_shows_what_the_passes_did() {
    let listed = shakedown(["opt", "--list-passes"]).succeeds().stdout;
    assert!(listed.contains("canonicalize") && listed.contains("selection-to-select"));
    for name in listed.lines().map(|line| line.split(' ').next().unwrap()) {
        shakedown(["opt", GCD, "--passes", name]).succeeds().prints("@gcd");
    }

    let traced = shakedown(["opt", GCD, "--passes=materialize,dematerialize", "--print-after-all"]);
    let traced = traced.succeeds();
    let (first, second) = traced.stderr.split_once("// ----- after dematerialize\n").unwrap();
    assert!(first.starts_with("// ----- after materialize\n") && first.contains("fork"));
    assert_eq!(second.trim(), traced.stdout.trim());

    let twice =
        "handshake.func @f(%a: i8) -> i8 {\n%b = br %a : i8\n%c = br %b : i8\nreturn %c : i8\n}";
    shakedown(["opt", "-", "--passes=canonicalize", "--stats"])
        .stdin(twice)
        .succeeds()
        .reports(" 2 ");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        shakedown(["completions", shell]).succeeds().prints("index-width");
    }
}

/// What a command writes to a terminal, which `script` provides.
fn on_terminal(arguments: &str, scratch: &Scratch) -> String {
    let command = format!(r#""$BINARY" {arguments}"#);
    let run = tool("script", ["-qec", &command, "/dev/null"]).inside(scratch.root());
    run.env("BINARY", BINARY).env("SHELL", "/bin/sh").env("TERM", "xterm").succeeds().stdout
}

#[test]
fn only_a_terminal_gets_the_summary_and_the_progress_bar() {
    let scratch = Scratch::new();
    let power = "func.func @power(%x: i32, %n: i32) -> i32 {
      %c0 = arith.constant 0 : i32
      %c1 = arith.constant 1 : i32
      %p = scf.for %i = %c0 to %n step %c1 iter_args(%before = %c1) -> i32 : i32 {
        %after = arith.muli %before, %x : i32
        scf.yield %after : i32
      }
      return %p : i32
    }";
    let file = scratch.write("power.mlir", power);
    let summary = on_terminal("build power.mlir --period 8 -o power.sv", &scratch);
    for part in ["MHz", "LUTs", "loop at line 4", "recurrence muli (line 5)"] {
        assert!(summary.contains(part), "{summary}");
    }
    assert_eq!(shakedown(["build", &file]).succeeds().stderr, "");

    scratch.write("gcd.mlir", read(GCD));
    scratch.write("gcd.json", read("examples/gcd.json"));
    assert!(on_terminal("check gcd.mlir", &scratch).contains("1/1"));
    assert_eq!(shakedown(["check", GCD]).succeeds().stderr, "");
}
