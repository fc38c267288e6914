//! `shakedown check`.

mod junit;
mod suite;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::circuit::CompileArgs;
use super::run::RunArgs;
use super::{exit_status, files, output};
use crate::base::count;
use crate::base::error::{Error, ErrorKind};
use crate::compile::compile;
use crate::cosim::{Bench, Check, CheckOptions, JSON_VERSION, Outcome};
use crate::verilator::{Cache, Verilator};
use suite::Shard;

/// Build designs, and run Verilator in lockstep with the cycle model
#[derive(clap::Args)]
#[command(after_help = "Example:\n  shakedown check examples/gcd.mlir --junit build/junit.xml")]
pub struct Args {
    /// MLIR, SPIR-V, C, C++ or LLVM IR files, folders of them, or - for standard input
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    /// Check this file, at its ports, in place of a fresh build
    #[arg(long, value_name = "FILE.sv")]
    rtl: Option<PathBuf>,
    /// Take outside modules from this file, and check only the ports; may be repeated
    #[arg(long, value_name = "FILE.sv")]
    with: Vec<PathBuf>,
    /// Write both simulators' waves of the run that fails, or else of the first
    #[arg(long, value_name = "FILE", value_parser = files::not_printed())]
    vcd: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE", value_parser = files::not_printed())]
    junit: Option<PathBuf>,
    /// Check only the I-th of N parts of the files, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// How many designs to check at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    compile: CompileArgs,
}

/// What came of one file.
struct Entry {
    file: String,
    /// The compiler's.
    warnings: Vec<String>,
    result: Result<Outcome, Error>,
    /// The command that repeats a failure.
    repeat: Option<String>,
    time: Duration,
}

pub fn run(args: &Args) -> Result<ExitCode, Error> {
    let files = args.files()?;
    let verilator = Verilator::locate(Cache::from_environment()?)?;
    let jobs = args.jobs.or(std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let progress = progress_bar(files.len());
    let check = |file: &PathBuf| {
        let entry = args.check(file, &verilator);
        progress.inc(1);
        entry
    };
    let mut entries = Vec::new();
    let finished = suite::in_parallel(&files, jobs, check, |entry| {
        let printed = progress.suspend(|| entry.print(args.json));
        entries.push(entry);
        printed
    });
    progress.finish_and_clear();
    finished?;

    if let Some(path) = &args.junit {
        files::write_file(path, junit::report(&entries))?;
    }
    let failed = entries.iter().filter(|entry| entry.status() != 0).count();
    if args.json {
        let designs: Vec<Value> = entries.iter().map(Entry::json).collect();
        let all = json!({"version": JSON_VERSION, "passed": failed == 0, "designs": designs});
        output::print(format!("{all}\n"))?;
    } else if entries.len() != 1 {
        output::print(format!("{} passed, {failed} failed\n", entries.len() - failed))?;
    }
    Ok(ExitCode::from(entries.iter().map(Entry::status).max().unwrap_or(0)))
}

/// Drawn only on a terminal.
fn progress_bar(designs: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("checking {wide_bar} {pos}/{len} {elapsed}");
    let bar = ProgressBar::new(designs as u64).with_style(style.expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(250));
    }
    bar
}

impl Args {
    fn files(&self) -> Result<Vec<PathBuf>, Error> {
        let files = suite::find_files(&self.inputs)?;
        let piped = self.run.vectors.as_deref().is_some_and(super::input::is_standard_input);
        let for_one =
            [("--rtl", self.rtl.is_some()), ("--vcd", self.vcd.is_some()), ("--vectors -", piped)];
        if let Some((flag, _)) = for_one.iter().find(|(_, is_given)| *is_given && files.len() > 1) {
            let message = format!("{flag} is for one design, not {}", count(files.len(), "file"));
            return Err(Error::new(ErrorKind::Usage, message));
        }
        let inputs = files.iter().flat_map(|file| self.run.inputs(file));
        let inputs = inputs.chain(self.rtl.iter().chain(&self.with).cloned());
        files::refuse_collisions(inputs, self.vcd.iter().chain(&self.junit))?;
        Ok(match self.shard {
            Some(shard) => shard.select(files),
            None => files,
        })
    }

    fn check(&self, file: &Path, verilator: &Verilator) -> Entry {
        let (start, mut warnings) = (Instant::now(), Vec::new());
        let result = self.try_check(file, verilator, &mut warnings);
        let given = [("--rtl", self.rtl.as_slice()), ("--with", &self.with)].into_iter();
        let flags: Vec<String> = given
            .flat_map(|(flag, paths)| {
                paths.iter().map(move |path| format!("{flag}={}", path.display()))
            })
            .collect();
        let repeat = |outcome| self.run.repeat("check", file, &self.compile, &flags, outcome);
        let repeat = result.as_ref().ok().and_then(repeat);
        Entry { file: file.display().to_string(), warnings, result, repeat, time: start.elapsed() }
    }

    fn try_check(
        &self,
        file: &Path,
        verilator: &Verilator,
        warnings: &mut Vec<String>,
    ) -> Result<Outcome, Error> {
        let runs = self.run.options(file)?;
        let circuit = compile(self.compile.read(file)?, &self.compile.options())?;
        *warnings = circuit.warnings();
        let check = Check {
            bench: Bench::new(&circuit, &runs)?,
            verilator,
            records_waves: self.vcd.is_some(),
        };
        let checked =
            check.run(&CheckOptions { rtl: self.rtl.clone(), with: self.with.clone() })?;
        if let Some((path, waves)) = self.vcd.as_ref().zip(checked.waves) {
            files::write_file(path, waves)?;
        }
        Ok(checked.outcome)
    }
}

impl Entry {
    fn status(&self) -> u8 {
        self.result.as_ref().map_or_else(exit_status, |outcome| (!outcome.passed()).into())
    }

    /// All that goes to standard error.
    fn messages(&self) -> Vec<String> {
        let own =
            self.result.as_ref().map_or_else(|error| vec![error.to_string()], Outcome::messages);
        let repeat = self.repeat.iter().map(|command| format!("to repeat: {command}"));
        self.warnings.iter().cloned().chain(own).chain(repeat).collect()
    }

    /// All that goes to standard output.
    fn summary(&self) -> String {
        match &self.result {
            Ok(outcome) => {
                let unexercised = outcome.unexercised().map(|text| text + "\n").unwrap_or_default();
                format!("{}{outcome}\n{unexercised}", outcome.results())
            }
            Err(_) => format!("{}: could not be checked\n", self.file),
        }
    }

    fn print(&self, only_messages: bool) -> Result<(), Error> {
        self.messages().iter().for_each(output::tell);
        if only_messages { Ok(()) } else { output::print(self.summary()) }
    }

    fn json(&self) -> Value {
        match &self.result {
            Ok(outcome) => {
                let mut json = json!(outcome.json());
                json["repeat"] = self.repeat.clone().into();
                json
            }
            Err(error) => json!({"file": self.file, "passed": false, "error": error.to_string()}),
        }
    }
}
