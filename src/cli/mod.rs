//! The command line: arguments, files, messages and exit statuses.

mod budget;
mod build;
mod check;
mod circuit;
mod clang;
mod files;
mod fpga;
mod input;
mod memories;
mod opt;
mod output;
mod report;
mod run;
mod sim;
mod system;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::base::error::{Error, ErrorKind};

const PROGRAM: &str = "shakedown";

/// Turns Handshake dataflow graphs and imperative kernels into checked ready/valid SystemVerilog
#[derive(Parser)]
#[command(name = PROGRAM, version, after_help = "\
Example:
  shakedown build examples/gcd.mlir -o build/gcd.sv

Exit status: 0 success, 1 refused input or failed check, 2 wrong usage,
3 a missing or failing outside program.")]
enum Command {
    Build(build::Args),
    Opt(opt::Args),
    Sim(sim::Args),
    Check(check::Args),
    Report(report::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  shakedown completions bash > build/shakedown.bash")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with.
pub fn run() -> ExitCode {
    files::survive_the_file_size_limit();
    let outcome = match Command::parse() {
        Command::Build(args) => build::run(&args),
        Command::Opt(args) => opt::run(&args),
        Command::Sim(args) => sim::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Completions { shell } => print_completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        output::tell(&error);
        ExitCode::from(exit_status(&error))
    })
}

fn exit_status(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::Input | ErrorKind::File => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Tool => 3,
    }
}

fn print_completions(shell: clap_complete::Shell) -> Result<ExitCode, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), PROGRAM, &mut script);
    output::print(script).map(|()| ExitCode::SUCCESS)
}
