//! `shakedown sim`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::circuit::CompileArgs;
use super::run::RunArgs;
use super::{files, output};
use crate::base::error::Error;
use crate::cosim::{Bench, waves};

/// Run a design in the built-in cycle model
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shakedown sim examples/gcd.mlir --stall 30 --vcd build/gcd.vcd"
)]
pub struct Args {
    /// The MLIR, C, C++, LLVM IR or SPIR-V file, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Write the waves of the run that fails, or else of the first
    #[arg(long, value_name = "FILE", value_parser = files::not_printed())]
    vcd: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    compile: CompileArgs,
}

#[derive(serde::Serialize)]
struct Json<T> {
    #[serde(flatten)]
    outcome: T,
    repeat: Option<String>,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    files::refuse_collisions(args.run.inputs(&args.input), &args.vcd)?;
    let options = args.run.options(&args.input)?;
    let circuit = args.compile.compile(&args.input)?;
    let bench = Bench::new(&circuit, &options)?;
    let mut model = bench.model()?;
    let outcome = bench.run(&mut model, bench.runs_for_model());

    let repeat = args.run.repeat("sim", &args.input, &args.compile, &[], &outcome);
    outcome.messages().iter().for_each(output::tell);
    repeat.iter().for_each(|command| output::tell(format!("to repeat: {command}")));
    if let Some(path) = &args.vcd {
        files::write_file(path, waves::record(&bench, &outcome, &mut model))?;
    }
    if args.json {
        let json = serde_json::to_string(&Json { outcome: outcome.json(), repeat });
        output::print(json.expect("every key is a string") + "\n")?;
    } else {
        output::print(format!("{}{outcome}\n", outcome.results()))?;
    }
    Ok(if outcome.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
