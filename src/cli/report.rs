//! `shakedown report`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::circuit::CompileArgs;
use super::run::RunArgs;
use super::{files, input, output};
use crate::base::error::Error;
use crate::compile::Circuit;
use crate::cosim::{Bench, Outcome};
use crate::report::Report;

/// Show a circuit's graph, its estimated clock and area, and what limits each loop
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shakedown report examples/gcd.mlir -o build/gcd.html",
    mut_arg("vectors", |flag| flag.help("Inputs for the run that colours the graph [default: IN.json beside the input, else no run]")),
    mut_arg("bench", |flag| flag.help("Run the calls of the main in this C or C++ file, which may be the design's own; may be repeated")),
    mut_arg("random", |flag| flag.help("Run on random inputs")),
    mut_arg("runs", |flag| flag.help("How many runs; the one that fails is shown, or else the first [default: 1]"))
)]
pub struct Args {
    /// The MLIR, C, C++, LLVM IR or SPIR-V file, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Write one self-contained page
    #[arg(short, long, value_name = "OUT.html")]
    output: Option<PathBuf>,
    /// Write the graph for Graphviz
    #[arg(long, value_name = "OUT.dot")]
    dot: Option<PathBuf>,
    /// Print the figures as one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let circuit = args.compile.compile(&args.input)?;
    let mut report = Report::of(&circuit);
    let outcome = simulate(args, &circuit, &mut report)?;

    let standard_output = Path::new("-");
    let mut texts = Vec::new();
    texts.extend(args.output.as_deref().map(|path| (path, report.html())));
    texts.extend(args.dot.as_deref().map(|path| (path, report.dot())));
    texts.extend(args.json.then(|| (standard_output, report.json())));
    if texts.iter().all(|(path, _)| *path != standard_output) {
        let result = outcome.as_ref().map(|outcome| format!("{outcome}\n"));
        texts.push((standard_output, report.summary() + &result.unwrap_or_default()));
    }
    let files: Vec<_> =
        texts.iter().map(|(path, text)| (path.to_path_buf(), std::slice::from_ref(text))).collect();
    let inputs = args.run.inputs(&args.input).chain(input::paths_of(&circuit.source));
    files::refuse_collisions(inputs, texts.iter().map(|(path, _)| path))?;
    files::write_and_print(files)?;
    let passed = outcome.is_none_or(|outcome| outcome.passed());
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Adds a run to the report, if there are inputs for one.
fn simulate(args: &Args, circuit: &Circuit, report: &mut Report) -> Result<Option<Outcome>, Error> {
    let options = args.run.options(&args.input)?;
    if options.vectors.is_none() && !args.run.random && options.bench.is_empty() {
        return Ok(None);
    }
    let bench = Bench::new(circuit, &options)?;
    let mut model = match bench.model() {
        Ok(model) => model,
        // Vectors that merely lie beside the design may be meant for `check --with`.
        Err(_) if args.run.vectors.is_none() && !args.run.random => {
            output::tell("warning: the report has no run; `shakedown sim` says why");
            return Ok(None);
        }
        Err(error) => return Err(error),
    };
    let outcome = bench.run(&mut model, 1..=1);
    outcome.messages().iter().for_each(output::tell);
    report.add_run(&bench, &outcome, &mut model);
    Ok(Some(outcome))
}
