//! The commands and links in the README, the docs and `--help` work as written.

use std::path::{Path, PathBuf};

use crate::support::{Scratch, files_in, read, repository, shakedown, tool};

/// Commands that build or install the project, and so cannot run inside its tests.
const NOT_RUN: [&str; 3] = ["make ", "cargo ", "nix "];

fn pages() -> Vec<PathBuf> {
    [vec![repository("README.md")], files_in("docs", "md"), files_in("examples", "md")].concat()
}

/// The commands of every `sh` block in which `shakedown` is run.
fn commands(page: &str) -> Vec<String> {
    let page = page.replace("\\\n", " ");
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let runs_us = |line: &str| line.starts_with("shakedown ") || line.contains("| shakedown ");
    let lines = blocks.filter(|block| block.lines().any(runs_us)).flat_map(str::lines);
    lines
        .filter(|line| !NOT_RUN.iter().any(|start| line.starts_with(start)))
        .map(String::from)
        .collect()
}

/// Runs in a copy of the repository's root whose `build` is empty. A command that is meant to
/// fail says so in a comment that starts with `# fails`.
fn run_all(commands: &[String]) {
    let root = Scratch::new();
    for folder in ["docs", "examples", "scripts", "tests"] {
        std::os::unix::fs::symlink(repository(folder), root.path(folder)).unwrap();
    }
    std::fs::create_dir(root.path("build")).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_shakedown")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    for command in commands {
        let run = tool("bash", ["-o", "pipefail", "-c", command]).inside(root.root());
        run.env("PATH", &path).exits_with(command.contains("# fails").into());
    }
}

#[test]
fn every_command_in_the_docs_runs() {
    let pages: Vec<Vec<String>> = pages().iter().map(|page| commands(&read(page))).collect();
    assert!(pages.iter().flatten().count() > 10);
    pages.iter().for_each(|commands| run_all(commands));
}

#[test]
fn every_command_has_an_example_that_runs_and_each_flag_is_in_the_docs() {
    let docs: String = pages().iter().map(read).collect();
    for command in ["build", "opt", "sim", "check", "report", "completions"] {
        let help = shakedown([command, "--help"]).succeeds().stdout;
        let examples = help.lines().map(str::trim).filter(|line| line.starts_with("shakedown "));
        let examples: Vec<String> = examples.map(String::from).collect();
        assert!(!examples.is_empty(), "{command} --help has no example");
        run_all(&examples);
        let words = help.split(|c: char| !c.is_alphanumeric() && c != '-');
        for flag in words.filter(|word| word.starts_with("--")) {
            assert!(docs.contains(flag), "no page mentions {command} {flag}");
        }
    }
}

#[test]
fn links_lead_to_files_and_the_readme_lists_every_page() {
    for page in pages() {
        let text = read(&page);
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{}: no {target}", page.display());
        }
    }
    let readme = read(repository("README.md"));
    for page in files_in("docs", "md") {
        let link = format!("({})", page.strip_prefix(repository("")).unwrap().display());
        assert!(readme.contains(&link), "the README has no link to {link}");
    }
}
