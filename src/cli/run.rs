//! The flags that `sim` and `check` share, and the command that repeats a failure.

use std::path::{Path, PathBuf};

use super::circuit::CompileArgs;
use super::input;
use crate::base::error::{Error, ErrorKind};
use crate::cosim::{DEFAULT_MAX_CYCLES, DEFAULT_NATIVE_SECONDS, Outcome, RunOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Runs")]
pub struct RunArgs {
    /// Inputs and expected outputs [default: IN.json beside the input, else the calls of a C main, else random inputs]
    #[arg(long, value_name = "V.json")]
    pub vectors: Option<PathBuf>,
    /// Draw random inputs even if there is IN.json or a C main
    #[arg(long, conflicts_with = "vectors")]
    pub random: bool,
    /// A C or C++ file that the design's main needs, or that it lies in; may be repeated
    #[arg(long, value_name = "FILE.c", conflicts_with_all = ["vectors", "random"])]
    pub bench: Vec<PathBuf>,
    /// Give a native run of C or C++ up after this much processor time
    #[arg(long, value_name = "N", default_value_t = DEFAULT_NATIVE_SECONDS, value_parser = clap::value_parser!(u32).range(1..))]
    native_seconds: u32,
    /// The seed of the first run; each further run takes the next number
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How often each port stalls [default: 0, 30, 70, 30 in turn]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..100))]
    stall: Option<u8>,
    /// Also stall ports for long at times [default: in some runs, unless --stall is given]
    #[arg(long)]
    pauses: bool,
    /// How many runs [default: for sim 4, or 1 with vectors; for check 4, and more if they are short or reach something new]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,
    /// Give a run up after this many cycles
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_CYCLES, value_parser = clap::value_parser!(u64).range(1..))]
    max_cycles: u64,
    /// Also run the design after every pass, and fail if one changes the result
    #[arg(long)]
    verify_each: bool,
    /// How far a float may be from what is due, as a share of the smaller value or of 1 [default: no bit, but for regrouped sums and library functions]
    #[arg(long, value_name = "SHARE")]
    tolerance: Option<f64>,
}

impl RunArgs {
    /// `input`, and the other files that its runs read.
    pub fn inputs(&self, input: &Path) -> impl Iterator<Item = PathBuf> {
        [input.into()].into_iter().chain(self.vector_file(input)).chain(self.bench.iter().cloned())
    }

    fn vector_file(&self, input: &Path) -> Option<PathBuf> {
        let beside = input.with_extension("json");
        let is_there = !self.random
            && self.bench.is_empty()
            && !input::is_standard_input(input)
            && beside != input
            && beside.is_file();
        self.vectors.clone().or(is_there.then_some(beside))
    }

    /// Reads the vector file for `input`, if there is one.
    pub fn options(&self, input: &Path) -> Result<RunOptions, Error> {
        let file = self.vector_file(input);
        if input::is_standard_input(input) && file.as_deref().is_some_and(input::is_standard_input)
        {
            return Err(Error::new(
                ErrorKind::Usage,
                "the design and the vectors cannot both be standard input",
            ));
        }
        if !self.bench.is_empty() && !crate::clang::takes(input) {
            return Err(Error::new(ErrorKind::Usage, "--bench is for a design in C or C++"));
        }
        let vectors = file.as_deref().map(input::read_source).transpose()?;
        let Self { seed, stall, pauses, runs, max_cycles, verify_each, tolerance, .. } = *self;
        let (random, bench, native_seconds) =
            (self.random, self.bench.clone(), self.native_seconds);
        Ok(RunOptions {
            vectors,
            random,
            bench,
            native_seconds,
            seed,
            stall,
            pauses,
            runs,
            max_cycles,
            verify_each,
            tolerance,
        })
    }

    /// The command that repeats the failed run alone. `more` are the command's own flags.
    pub fn repeat(
        &self,
        command: &str,
        input: &Path,
        compile: &CompileArgs,
        more: &[String],
        outcome: &Outcome,
    ) -> Option<String> {
        let run = outcome.failed_run()?;
        let input = match input.display().to_string() {
            path if path.starts_with('-') && path != "-" => format!("./{path}"),
            path => path,
        };
        let flags = [
            self.vectors.as_ref().map(|path| format!("--vectors={}", path.display())),
            self.tolerance.map(|share| format!("--tolerance={share}")),
            self.random.then(|| "--random".into()),
            (self.native_seconds != DEFAULT_NATIVE_SECONDS)
                .then(|| format!("--native-seconds={}", self.native_seconds)),
            self.verify_each.then(|| "--verify-each".into()),
            (self.max_cycles != DEFAULT_MAX_CYCLES)
                .then(|| format!("--max-cycles={}", self.max_cycles)),
        ];
        let words = [input]
            .into_iter()
            .chain(compile.words())
            .chain(more.iter().cloned())
            .chain(self.bench.iter().map(|path| format!("--bench={}", path.display())))
            .chain(flags.into_iter().flatten());
        let words: Vec<String> = words.map(quoted).collect();
        Some(format!(
            "{} {command} {} --seed {} --stall {}{} --runs 1",
            super::PROGRAM,
            words.join(" "),
            run.seed,
            run.stall,
            if run.pauses { " --pauses" } else { "" }
        ))
    }
}

/// One word for a POSIX shell.
fn quoted(word: String) -> String {
    match word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=./,:@+".contains(c)) {
        true => word,
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
