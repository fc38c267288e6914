//! `shakedown build`.

use std::path::PathBuf;
use std::process::ExitCode;

use super::input::CompileArgs;
use super::output;
use crate::base::error::Error;
use crate::emit;

/// Write a design as one self-contained SystemVerilog file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shakedown build examples/gcd.mlir -o build/gcd.sv")]
pub struct Args {
    /// The MLIR file, or - for standard input
    #[arg(value_name = "IN.mlir")]
    input: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "OUT.sv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    output::refuse_overwriting(&args.input, args.output.as_deref())?;
    let circuit = args.compile.compile(&args.input)?;
    let rtl = circuit.rtl(&emit::Options::default());
    output::warn(&circuit.source, &rtl.warnings);
    output::write_or_print(args.output.as_deref(), &rtl.text)?;
    Ok(ExitCode::SUCCESS)
}
