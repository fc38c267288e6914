//! Tests that are data: an IR file whose comments give the command and what it must print.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// RUN: opt --passes a,b` | The first line. The file's path is added as the last argument |
//! | `// error: TEXT` | The run fails, with an error that holds TEXT and points at this line |
//! | `// warning: TEXT` | The same for a warning |
//! | `// FAILS: TEXT` | The run fails, and TEXT is on standard error outside any quoted source |
//! | `// CHECK: TEXT` | TEXT is on standard output, after the previous `CHECK` |
//! | `// CHECK-NOT: TEXT` | TEXT is nowhere between the `CHECK`s before and after |
//! | `// CHECK-COUNT-3: TEXT` | TEXT is there exactly 3 times |
//!
//! Lines that read `// -----` split a file into cases, each run alone with the same command.

use std::path::Path;

use super::{Finished, Scratch, files_in, read, shakedown};

/// Runs every `.mlir` file below `tests/data/TOPIC`, and reports all that fail.
#[track_caller]
pub fn run_data_tests(topic: &str) {
    let files = files_in(&format!("tests/data/{topic}"), "mlir");
    let failures: Vec<String> = files.iter().flat_map(|file| run_file(file)).collect();
    assert!(failures.is_empty(), "{} cases fail\n\n{}", failures.len(), failures.join("\n\n"));
}

fn run_file(file: &Path) -> Vec<String> {
    let text = read(file);
    let command = text.lines().next().and_then(|line| line.strip_prefix("// RUN:"));
    let command = command.unwrap_or_else(|| panic!("{} must start with // RUN:", file.display()));
    let cases: Vec<&str> = text.split_inclusive("// -----\n").collect();
    let scratch = Scratch::new();
    let mut lines_before = 0;
    let run_case = |case: &&str| {
        // Blank lines keep the line numbers those of the whole file.
        let padded = "\n".repeat(lines_before) + case;
        let place = format!("{}:{}", file.display(), lines_before + 1);
        lines_before += case.lines().count();
        let path = match cases.len() {
            1 => file.to_str().unwrap().to_owned(),
            _ => scratch.write("case.mlir", &padded),
        };
        let finished = shakedown(command.split_whitespace()).arg(path).finish();
        let verdict =
            judge_messages(&padded, &finished).and_then(|()| judge_output(case, &finished.stdout));
        verdict.err().map(|reason| format!("{place}: {reason}\n{finished}"))
    };
    cases.iter().filter_map(run_case).collect()
}

fn directive<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    line.split_once(&format!("// {name}:")).map(|(_, text)| text.trim())
}

/// Each message on standard error, without the quoted source, which holds the expectation itself.
fn messages(stderr: &str) -> Vec<String> {
    let mut messages = vec![String::new()];
    for line in stderr.lines() {
        let quoted = line.split_once(" |").is_some_and(|(n, _)| n.trim().parse::<u32>().is_ok());
        if quoted {
            continue;
        }
        if line.starts_with("error") || line.starts_with("warning") {
            messages.push(String::new());
        }
        let message = messages.last_mut().unwrap();
        message.push_str(line);
        message.push('\n');
    }
    messages
}

fn judge_messages(case: &str, finished: &Finished) -> Result<(), String> {
    let messages = messages(&finished.stderr);
    let mut status = 0;
    for (line, number) in case.lines().zip(1..) {
        let place = format!(".mlir:{number}:");
        for (name, opening, place) in
            [("error", "error", &*place), ("warning", "warning", &*place), ("FAILS", "", "")]
        {
            let Some(text) = directive(line, name) else { continue };
            let matches = |message: &String| {
                message.starts_with(opening) && message.contains(place) && message.contains(text)
            };
            if !messages.iter().any(matches) {
                return Err(format!("line {number} expects `{name}: {text}`"));
            }
            status |= i32::from(name != "warning");
        }
    }
    if finished.status == Some(status) { Ok(()) } else { Err(format!("expected status {status}")) }
}

fn judge_output(case: &str, stdout: &str) -> Result<(), String> {
    let mut rest = stdout;
    let mut counts: Vec<(usize, &str)> = Vec::new();
    for line in case.lines() {
        if let Some(text) = directive(line, "CHECK") {
            let (between, after) = rest.split_once(text).ok_or(format!("`{text}` is missing"))?;
            judge_counts(&std::mem::take(&mut counts), between)?;
            rest = after;
        } else if let Some(text) = directive(line, "CHECK-NOT") {
            counts.push((0, text));
        } else if let Some(count) = line.split_once("// CHECK-COUNT-") {
            let (count, text) = count.1.split_once(':').unwrap();
            counts.push((count.parse().unwrap(), text.trim()));
        }
    }
    judge_counts(&counts, rest)
}

fn judge_counts(counts: &[(usize, &str)], output: &str) -> Result<(), String> {
    counts.iter().try_for_each(|&(expected, text)| match output.matches(text).count() {
        found if found == expected => Ok(()),
        found => Err(format!("`{text}` is there {found} times, not {expected}")),
    })
}
