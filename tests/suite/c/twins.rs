//! A kernel in C costs what the same kernel costs in MLIR.

use serde_json::{Map, Value};

use crate::support::{Scratch, files_in, read, repository, shakedown};

/// The vectors of the MLIR kernel, with the port names of the C function `top` in `source`.
fn renamed(vectors: &Value, source: &str) -> Value {
    let (before, after) = source.split_once(" top(").unwrap();
    let params = after.split_once(')').unwrap().0.split(',');
    let names = params.map(|param| param.split('[').next().unwrap().rsplit(' ').next().unwrap());
    let inputs = Vec::from_iter(names.chain(["start"]));
    let outputs = &["result", "done"][usize::from(before.ends_with("void"))..];
    let name = |old: &str| match old.strip_prefix("in") {
        Some(number) => inputs[number.parse::<usize>().unwrap()],
        None => outputs[old["out".len()..].parse::<usize>().unwrap()],
    };
    let section = |(key, ports): (&String, &Value)| {
        let ports = ports.as_object().unwrap().iter();
        (
            key.clone(),
            Map::from_iter(ports.map(|(old, own)| (name(old).into(), own.clone()))).into(),
        )
    };
    Value::Object(vectors.as_object().unwrap().iter().map(section).collect())
}

/// The run time in ns and the LUTs, both by the estimate.
fn figures(design: &str, vectors: &str) -> [f64; 2] {
    let flags = ["--top", "top", "--memory", "dual", "--json", "--vectors", vectors];
    let report = shakedown(["report", design]).args(flags).succeeds().json();
    assert_eq!(report["run"]["passed"], true, "{design}");
    let [cycles, period, luts] =
        [&report["run"]["cycles"], &report["period_ns"], &report["area"]["luts"]]
            .map(|figure| figure.as_f64().unwrap());
    [cycles * period, luts]
}

#[test]
fn c_is_as_fast_and_as_small_as_mlir() {
    let (scratch, mut misses) = (Scratch::new(), Vec::new());
    for c in files_in("benches/designs/c", "c") {
        let name = c.file_stem().unwrap().to_str().unwrap();
        let folders = ["kernels", "workloads"];
        let twins =
            folders.map(|folder| repository(&format!("benches/designs/{folder}/{name}.mlir")));
        let mlir = twins.iter().find(|twin| twin.exists()).unwrap();
        let vectors = mlir.with_extension("json");
        let own = renamed(&serde_json::from_str(&read(&vectors)).unwrap(), &read(&c));
        let ours = figures(c.to_str().unwrap(), &scratch.write("own.json", own.to_string()));
        let theirs = figures(mlir.to_str().unwrap(), vectors.to_str().unwrap());
        if (0..2).any(|at| ours[at] > 1.1 * theirs[at]) {
            misses.push(format!("{name}: {ours:?} in C, {theirs:?} in MLIR"));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}
