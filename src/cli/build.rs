//! `shakedown build`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use super::circuit::CompileArgs;
use super::fpga::FpgaArgs;
use super::output;
use crate::base::error::Error;
use crate::report;

/// Write a design as one self-contained SystemVerilog file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shakedown build examples/gcd.mlir -o build/gcd.sv")]
pub struct Args {
    /// The MLIR, C, C++, LLVM IR or SPIR-V file, or - for standard input
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "OUT.sv")]
    output: Option<PathBuf>,
    #[command(flatten)]
    compile: CompileArgs,
    #[command(flatten)]
    fpga: FpgaArgs,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let circuit = args.compile.compile(&args.input)?;
    let rtl = circuit.rtl(&args.fpga.options());
    output::warn(&circuit.source, &rtl.warnings);
    args.fpga.write(&circuit, &rtl, &args.input, args.output.as_deref())?;
    if std::io::stderr().is_terminal() || circuit.options.budget.is_some() {
        output::tell(report::summary(&circuit).trim_end());
    }
    // The process ends here, and freeing a large design piece by piece takes a while.
    std::mem::forget((circuit, rtl));
    Ok(ExitCode::SUCCESS)
}
