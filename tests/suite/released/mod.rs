//! What worked in the first release still does.
//!
//! The `.txt` files in `tests/data/released/` are transcripts of that release's binary: each command
//! follows a `$`, and what it gave stands below. They are never recorded anew.

mod json;
mod library;

use crate::support::{Run, Scratch, read, repository, shakedown};

/// The transcripts' `renamed.mlir`, which has an outside module and each kind of name that changes.
const RENAMED: &str = r#"handshake.func private @outside(i8) -> i8
handshake.func @module(%a: i8, %b: i8, %c: i8, %d: i8, %e: i8) -> (i8, i8)
    attributes {argNames = ["a.b", "0", "wire", "x", "x_valid"], resNames = ["clock", "y"]} {
  %y = instance @outside(%a) : (i8) -> i8
  return %b, %y : i8, i8
}
"#;

/// Hands `judge` each command of a transcript, ready to run, with what the release gave.
fn replay(transcript: &str, mut judge: impl FnMut(&str, Run, &str)) {
    let root = Scratch::new();
    root.write("renamed.mlir", RENAMED);
    for folder in ["examples", "tests"] {
        std::os::unix::fs::symlink(repository(folder), root.path(folder)).unwrap();
    }
    let text = read(repository("tests/data/released").join(transcript));
    for entry in text.strip_prefix("$ ").unwrap().split("\n$ ") {
        let (command, given) = entry.split_once('\n').unwrap();
        judge(command, shakedown(command.split(' ')).inside(root.root()), given.trim_end());
    }
}

/// Between them, the commands use every flag, named value and pass of the release.
#[test]
fn commands_keep_their_flags_and_exit_statuses() {
    replay("statuses.txt", |_, run, status| drop(run.exits_with(status.parse().unwrap())));
}

#[test]
fn tops_and_wrappers_keep_their_names_and_ports() {
    let on_one_line = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    replay("ports.txt", |command, run, header| {
        let (text, header) = (on_one_line(&run.succeeds().stdout), on_one_line(header));
        let opening = header.split_inclusive('(').next().unwrap();
        let start = text.find(opening).unwrap_or_else(|| panic!("{command}: no `{opening}`"));
        assert_eq!(text[start..].split_inclusive(';').next().unwrap(), header, "{command}");
    });
}
