//! `check` when Verilator, the compiler or the cache lets it down, or when it is interrupted.

use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::support::{Run, Scratch, shakedown, tool};

/// Has a cache of its own, and finds the scratch folder's programs first.
fn check(scratch: &Scratch) -> Run {
    let path = format!("{}:{}", scratch.path("bin"), std::env::var("PATH").unwrap());
    let run = shakedown(["check", "examples/gcd.mlir"]).env("PATH", path);
    run.env("SHAKEDOWN_CACHE", scratch.path("cache"))
}

/// A program that answers `--version`, and otherwise runs `script`.
fn mock(scratch: &Scratch, name: &str, version: &str, script: &str) -> String {
    let text =
        format!("#!/bin/sh\ncase \"$*\" in *--version) echo '{version}'; exit;; esac\n{script}\n");
    // Another process writes it: a file that this one had open could be busy when it is run.
    let path = scratch.path(&format!("bin/{name}"));
    tool("install", ["-D", &scratch.write("script", text), &path]).succeeds();
    path
}

#[test]
fn a_missing_program_is_named() {
    let scratch = Scratch::new();
    check(&scratch).env("PATH", scratch.root()).exits_with(3).reports("cannot run `verilator`");
    check(&scratch).env("CXX", "no-such-c++").exits_with(3).reports("no-such-c++");
}

#[test]
fn an_old_or_failing_verilator_has_status_3() {
    let cases = [
        ("Verilator 4.228 2022-01-17", "", "4.228 is too old"),
        ("something else", "", "printed no version"),
        ("Verilator 5.006", "echo out of memory >&2; exit 9", "out of memory"),
        ("Verilator 5.006", "kill -KILL $$", "SIGKILL"),
        ("Verilator 5.006", "", "wrote no model"),
    ];
    for (version, script, message) in cases {
        let scratch = Scratch::new();
        mock(&scratch, "verilator", version, script);
        check(&scratch).exits_with(3).reports(message);
    }
}

#[test]
fn a_failing_compiler_has_status_3() {
    for (script, message) in [("echo no space left >&2; exit 1", "no space left"), ("", "wrote no")]
    {
        let scratch = Scratch::new();
        let compiler = mock(&scratch, "c++", "c++ 12", script);
        check(&scratch).env("CXX", compiler).exits_with(3).reports(message);
    }
}

#[test]
fn a_shared_cache_is_filled_once_and_heals() {
    let scratch = Scratch::new();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| check(&scratch).succeeds());
        }
    });
    let entries = fs::read_dir(scratch.path("cache/verilator-v1")).unwrap();
    let mut entries: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert_eq!(entries.len(), 2, "the runtime and the model");

    entries.sort_by_key(|entry| entry.metadata().unwrap().modified().unwrap());
    let model = fs::read(&entries[1]).unwrap();
    fs::write(&entries[1], &model[..model.len() / 2]).unwrap();
    check(&scratch).succeeds().reports("damaged");

    let version = tool("verilator", ["--version"]).succeeds().stdout;
    mock(&scratch, "verilator", version.trim_end(), "exit 1");
    assert_eq!(check(&scratch).succeeds().stderr, "");
}

#[test]
fn no_child_outlives_an_interrupted_run() {
    for signal in ["INT", "TERM", "KILL"] {
        let scratch = Scratch::new();
        let pipe = scratch.path("pipe");
        tool("mkfifo", [&pipe]).succeeds();
        let stay = r#"exec > "$PIPE"; (sleep 60; echo survived) & echo; wait"#;
        mock(&scratch, "verilator", "Verilator 5.006", stay);
        let mut run = check(&scratch).env("PIPE", &pipe).env("TMPDIR", scratch.root());
        let mut child = run.0.stdout(Stdio::null()).spawn().unwrap();

        let mut from_grandchild = fs::File::open(&pipe).unwrap();
        from_grandchild.read_exact(&mut [0]).unwrap();
        // A shell that started the tests in the background has made them ignore SIGINT.
        let stop = format!("kill -{signal} {0}; sleep 0.2; kill -KILL {0}; true", child.id());
        tool("sh", ["-c", &stop]).succeeds();
        assert!(!child.wait().unwrap().success());
        assert_eq!(std::io::read_to_string(from_grandchild).unwrap(), "");
    }
}
