//! Takes kernels through stock `mlir-opt` pipelines, and holds what comes out to `mlir-runner-22`.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Scratch, files_in, read, repository, seeds, shakedown, tool};

/// How many of the pipelines a kernel takes. `SHAKEDOWN_CASES=100` gives it all of them.
const QUICK_CASES: u64 = 14;

const LOWERING: &str = "--convert-bufferization-to-memref --scf-forall-to-for --convert-vector-to-scf \
    --lower-vector-multi-reduction --affine-expand-index-ops --lower-affine --expand-strided-metadata --lower-affine \
    --convert-scf-to-cf --arith-expand --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts";

/// The flags of each run of `mlir-opt`, for each pipeline.
fn pipelines() -> Vec<Vec<Vec<String>>> {
    let (mut defined, mut pipelines) = (HashMap::new(), Vec::new());
    let text = read(repository("tests/data/pipelines/pipelines.txt"));
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut is_quoted = false;
        let words = line.split(|c| {
            is_quoted ^= c == '"';
            c == ' ' && !is_quoted
        });
        let words = words.map(|word| defined.get(word).cloned().unwrap_or(word.replace('"', "")));
        match &Vec::from_iter(words)[..] {
            [name, equals, flag] if equals == "=" => {
                drop(defined.insert(name.clone(), flag.clone()))
            }
            words => pipelines.push(words.split(|word| word == "|").map(Vec::from).collect()),
        }
    }
    pipelines
}

/// An argument or a result of `@top`: an integer, or a memref of integers with a static shape.
struct Port {
    ty: String,
    shape: Option<Vec<usize>>,
    element: String,
}

impl Port {
    fn new(ty: &str) -> Self {
        let Some(inside) = ty.strip_prefix("memref<") else {
            return Self { ty: ty.into(), shape: None, element: ty.into() };
        };
        let mut parts: Vec<&str> = inside.split([',', '>']).next().unwrap().split('x').collect();
        let element = parts.pop().unwrap().into();
        Self {
            ty: ty.into(),
            shape: Some(parts.iter().map(|n| n.parse().unwrap()).collect()),
            element,
        }
    }

    /// The ports in a list of arguments or of results.
    fn list(text: &str) -> Vec<Self> {
        let mut depth = 0;
        let entries = text.split(|c| {
            depth += i32::from(c == '<') - i32::from(c == '>');
            c == ',' && depth == 0
        });
        let types = entries.map(|entry| entry.trim()).filter(|entry| !entry.is_empty());
        let types = types.map(|entry| {
            if entry.starts_with('%') { entry.split_once(": ").unwrap().1 } else { entry }
        });
        types.map(|ty| Self::new(ty.split(" {").next().unwrap())).collect()
    }

    fn size(&self) -> usize {
        self.shape.iter().flatten().product()
    }

    /// Code that prints each element of `value`, row by row.
    fn printing(&self, value: &str) -> String {
        let (Self { ty, element, .. }, mut text) = (self, String::from("scf.execute_region {\n"));
        let shape = self.shape.clone().unwrap_or_default();
        for (level, extent) in shape.iter().enumerate() {
            writeln!(text, "affine.for %i{level} = 0 to {extent} {{").unwrap();
        }
        let indices = Vec::from_iter((0..shape.len()).map(|level| format!("%i{level}"))).join(", ");
        match self.shape {
            Some(_) => writeln!(text, "%x = affine.load {value}[{indices}] : {ty}"),
            None => writeln!(text, "%x = arith.ori {value}, {value} : {ty}"),
        }
        .unwrap();
        text + &format!("vector.print %x : {element}\n{}scf.yield\n}}\n", "}\n".repeat(shape.len()))
    }
}

/// A `main` that calls `@top` on random inputs, and then prints its arguments and its results. Also
/// gives those inputs.
fn harness(arguments: &[Port], results: &[Port]) -> (String, Vec<Vec<i64>>) {
    let mut rng = fastrand::Rng::with_seed(18);
    let inputs =
        arguments.iter().map(|port| (0..port.size()).map(|_| rng.i64(-100..100)).collect());
    let (inputs, mut globals, mut main): (Vec<Vec<i64>>, _, _) =
        (inputs.collect(), String::new(), String::new());
    for (at, (Port { ty, shape, element }, words)) in arguments.iter().zip(&inputs).enumerate() {
        let Some(shape) = shape else {
            writeln!(main, "%a{at} = arith.constant {} : {ty}", words[0]).unwrap();
            continue;
        };
        let plain = format!(
            "memref<{}{element}>",
            String::from_iter(shape.iter().map(|n| format!("{n}x")))
        );
        let bytes = element[1..].parse::<usize>().unwrap() / 8;
        let hex = words.iter().flat_map(|word| word.to_le_bytes().into_iter().take(bytes));
        let hex: String = hex.map(|byte| format!("{byte:02x}")).collect();
        writeln!(globals, "memref.global @in{at} : {plain} = dense<\"0x{hex}\">").unwrap();
        writeln!(main, "%g{at} = memref.get_global @in{at} : {plain}").unwrap();
        writeln!(main, "%a{at} = memref.cast %g{at} : {plain} to {ty}").unwrap();
    }
    let names = |prefix, ports: &[Port]| {
        Vec::from_iter((0..ports.len()).map(|at| format!("%{prefix}{at}")))
    };
    let types = |ports: &[Port]| Vec::from_iter(ports.iter().map(|port| &*port.ty)).join(", ");
    let (given, returned) = (names('a', arguments), names('r', results));
    let assigned = returned.join(", ") + if results.is_empty() { "" } else { " = " };
    let (operands, inputs_types, result_types) =
        (given.join(", "), types(arguments), types(results));
    writeln!(main, "{assigned}func.call @top({operands}) : ({inputs_types}) -> ({result_types})")
        .unwrap();
    for (port, value) in arguments.iter().chain(results).zip(given.iter().chain(&returned)) {
        main += &port.printing(value);
    }
    (format!("{globals}func.func @main() {{\n{main}return\n}}\n"), inputs)
}

/// The library behind `vector.print`, in the installation that `mlir-runner-22` belongs to.
fn printing_library() -> PathBuf {
    let runner = tool("sh", ["-c", "command -v mlir-runner-22"]).succeeds().stdout;
    let runner = std::fs::canonicalize(runner.trim()).unwrap();
    runner.ancestors().nth(2).unwrap().join("lib/libmlir_c_runner_utils.so.22.1")
}

/// The vectors of one call of `@top`, which `mlir-opt` has printed, with the results of `mlir-runner`.
fn software_vectors(text: &str) -> Value {
    let signature = text.split_once("@top(").unwrap().1.lines().next().unwrap();
    let (arguments, results) = signature.trim_end_matches(" {").split_once(')').unwrap();
    let results = results.trim_start_matches([' ', '-', '>', '(']).trim_end_matches(')');
    let (arguments, results) = (Port::list(arguments), Port::list(results));
    let (main, inputs) = harness(&arguments, &results);
    let (module, resources) = text.rsplit_once("\n}\n").unwrap();
    let program = format!("{module}\n{main}}}\n{resources}");
    let lowered = tool("mlir-opt-22", LOWERING.split_whitespace()).stdin(program).succeeds().stdout;
    let library = format!("--shared-libs={}", printing_library().display());
    let run = tool("mlir-runner-22", ["-e", "main", "--entry-point-result=void", &library]);
    let printed = run.stdin(lowered).succeeds().stdout;
    let mut printed = printed.lines().map(|line| line.parse::<i64>().unwrap());
    let (start, done) = (format!("in{}", arguments.len()), format!("out{}", results.len()));
    let mut vectors = json!({"inputs": {start: 1}, "outputs": {done: 1}, "memories": {}});
    for (at, (port, given)) in arguments.iter().zip(inputs).enumerate() {
        let last = Vec::from_iter(printed.by_ref().take(port.size()));
        match port.shape {
            Some(_) => {
                vectors["memories"][format!("in{at}")] = json!({"init": given, "final": last})
            }
            None => vectors["inputs"][format!("in{at}")] = json!(given),
        }
    }
    for (at, port) in results.iter().enumerate() {
        let last = Vec::from_iter(printed.by_ref().take(port.size()));
        match port.shape {
            Some(_) => {
                vectors["memories"][format!("out{at}")] =
                    json!({"init": vec![77; port.size()], "final": last})
            }
            None => vectors["outputs"][format!("out{at}")] = json!(last),
        }
    }
    vectors
}

/// What Shakedown says, if it refuses `text` or its circuit differs from MLIR's own run.
fn difference(text: &str) -> Option<String> {
    let scratch = Scratch::new();
    scratch.write("kernel.json", software_vectors(text).to_string());
    // A fixed period saves the search for one.
    let run = shakedown(["sim", "--runs", "1", "--period", "30"]);
    let run = run.arg(scratch.write("kernel.mlir", text)).finish();
    (run.status != Some(0)).then(|| run.to_string())
}

/// Each kernel has a `first` pipeline of its own, so that together they take them all.
fn run_pipelines(kernel: &str, first: usize) {
    let source = read(repository(&format!("tests/data/pipelines/{kernel}.mlir")));
    let (mut seen, mut failures) = (Vec::new(), Vec::new());
    let all = pipelines();
    for seed in seeds(QUICK_CASES).take(all.len()) {
        let runs = &all[(first + seed as usize) % all.len()];
        let run = |text, flags| tool("mlir-opt-22", flags).stdin(text).succeeds().stdout;
        let text = runs.iter().fold(source.clone(), run);
        if !seen.contains(&text) {
            failures.extend(difference(&text).map(|why| format!("{runs:?}\n{why}")));
            seen.push(text);
        }
    }
    assert!(seen.len() > 1, "the pipelines all give the same output");
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

macro_rules! kernels {
    ($($name:ident: $first:literal),*) => {$(
        #[test]
        fn $name() {
            run_pipelines(stringify!($name), $first);
        }
    )*};
}

kernels!(convolution: 0, dense_layer: 5, open_shapes: 9, stencil: 14, tiles: 18);

/// These are for the ops that no pipeline writes. Each is also read in generic form.
#[test]
fn kernels_of_rarer_ops_agree_with_mlir() {
    let check = |file: &Path| {
        let custom = tool("mlir-opt-22", [file]).succeeds().stdout;
        let generic = tool("mlir-opt-22", ["--mlir-print-op-generic"]).arg(file).succeeds().stdout;
        let scratch = Scratch::new();
        let vectors = scratch.write("kernel.json", software_vectors(&custom).to_string());
        for text in [read(file), generic] {
            shakedown(["sim", "-", "--runs", "1", "--vectors", &vectors]).stdin(text).succeeds();
        }
    };
    files_in("tests/data/kernels/rarer_ops", "mlir").iter().for_each(|file| check(file));
}

/// Runs the command in the refusal's help, and builds what it prints.
#[test]
fn each_refusal_gives_a_command_that_works() {
    for file in files_in("tests/data/kernels/too_high", "mlir") {
        let generic = tool("mlir-opt-22", ["--mlir-print-op-generic"]).arg(&file).succeeds().stdout;
        let [help, generic_help] = [read(&file), generic].map(|text| {
            let refusal = shakedown(["build", "-"]).stdin(text).exits_with(1).stderr;
            refusal.split_once("help: ").unwrap().1.lines().next().unwrap().to_owned()
        });
        assert_eq!(help, generic_help);
        let command = help.split('`').find(|part| part.starts_with("mlir-opt")).unwrap();
        let command = command
            .replace("mlir-opt", "mlir-opt-22")
            .replace("mlir-translate", "mlir-translate-22");
        let lowered =
            tool("bash", ["-o", "pipefail", "-c", &command]).stdin(read(&file)).succeeds().stdout;
        if help.contains(".ll") {
            let scratch = Scratch::new();
            shakedown(["build", &scratch.write("kernel.ll", lowered)]).succeeds();
        } else {
            assert_eq!(difference(&lowered), None);
        }
    }
}
