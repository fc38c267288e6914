//! Cycle counts: of each example, and of the loop shapes that the scheduler must keep fast.

use crate::support::{files_in, read, repository, shakedown, working_designs};

/// The rows of the examples' table in the docs, as a design and its cycles.
fn documented_cycles() -> Vec<(String, u64)> {
    let page = read(repository("docs/reference/performance.md"));
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        (cells[1].to_owned(), cells[2].parse().unwrap())
    };
    page.lines().filter(|line| line.starts_with("| examples/")).map(row).collect()
}

#[test]
fn each_example_takes_the_cycles_that_the_docs_give() {
    let examples =
        working_designs("examples").into_iter().filter(|path| path.with_extension("json").exists());
    let measure = |path: std::path::PathBuf| {
        let result = shakedown(["sim", "--stall", "0", "--json"]).arg(&path).succeeds().json();
        let name = path.strip_prefix(repository("")).unwrap().to_str().unwrap().to_owned();
        (name, result["cycles"].as_u64().unwrap())
    };
    assert_eq!(examples.map(measure).collect::<Vec<_>>(), documented_cycles());
}

/// Each file's first line is `// CYCLES: N`, the most that a call may take on random inputs.
#[test]
fn loops_keep_their_rate() {
    for path in files_in("tests/data/rates", "mlir") {
        let text = read(&path);
        let most: u64 = text.lines().next().unwrap()["// CYCLES: ".len()..].parse().unwrap();
        let result = shakedown(["sim", "--runs", "2", "--json"]).arg(&path).succeeds().json();
        let calls = result["outputs"].as_object().unwrap().values().next_back().unwrap();
        let cycles = result["cycles"].as_u64().unwrap() / calls.as_u64().unwrap();
        assert!(cycles <= most, "{} takes {cycles} cycles a call", path.display());
    }
}
