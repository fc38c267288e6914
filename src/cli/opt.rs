//! `shakedown opt`.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;

use super::circuit::CompileArgs;
use super::input::paths_of;
use super::{files, output};
use crate::base::error::Error;
use crate::compile::{self, Options, listed_passes};

/// Print the IR after some passes, or as it was parsed
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  shakedown opt examples/gcd.mlir --passes canonicalize,materialize"
)]
pub struct Args {
    /// The MLIR, C, C++, LLVM IR or SPIR-V file, or - for standard input
    #[arg(value_name = "IN", required_unless_present = "list_passes")]
    input: Option<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "OUT.mlir")]
    output: Option<PathBuf>,
    /// The passes to run, in order, with commas between them
    #[arg(long, value_name = "A,B", value_delimiter = ',', hide_possible_values = true,
          value_parser = PossibleValuesParser::new(listed_passes().map(|(name, _)| name)))]
    passes: Vec<String>,
    /// List the passes and stop
    #[arg(long)]
    list_passes: bool,
    /// Print the IR on standard error after each pass
    #[arg(long)]
    print_after_all: bool,
    /// Print on standard error how often each rule of `canonicalize` fired
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    compile: CompileArgs,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let Some(input) = args.input.as_ref().filter(|_| !args.list_passes) else {
        let width = listed_passes().map(|(name, _)| name.len()).max().unwrap_or(0);
        let rows = listed_passes().map(|(name, help)| format!("{name:width$}  {help}\n"));
        return output::print(rows.collect::<String>()).map(|()| ExitCode::SUCCESS);
    };
    let options = Options { passes: Some(args.passes.clone()), ..args.compile.options() };
    let source = args.compile.read(input)?;
    // MLIR may be rewritten in place, but a source in another language would be lost.
    if source.is_llvm() || input.extension().is_some_and(|own| own == "spv") {
        files::refuse_collisions(paths_of(&source).chain([input.clone()]), &args.output)?;
    }
    let mut show = |pass: &str, text: &str| output::tell(format!("// ----- after {pass}\n{text}"));
    let after_each = args.print_after_all.then_some(&mut show as _);
    let optimized = compile::run_passes(&source, &options, after_each)?;
    output::warn(&source, &optimized.warnings);
    if args.stats {
        for (rule, count) in &optimized.rule_counts {
            output::tell(format!("{count:8} {rule}"));
        }
    }
    files::write_or_print(args.output.as_deref(), optimized.text)?;
    Ok(ExitCode::SUCCESS)
}
