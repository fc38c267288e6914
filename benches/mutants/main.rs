//! Counts the faults in emitted RTL that a default `check --rtl` catches on random inputs, beside a
//! check with 100 times the runs. `docs/internals/testing.md` has the method.

mod mutation;
mod tokens;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const DESIGNS: [&str; 11] = [
    "examples/gcd.mlir",
    "examples/series.mlir",
    "examples/kernels/bicg.mlir",
    "examples/kernels/blur.mlir",
    "examples/kernels/crc8.mlir",
    "examples/kernels/fir.mlir",
    "examples/kernels/histogram.mlir",
    "examples/kernels/search.mlir",
    "examples/shaders/dxsa_histogram.mlir",
    "examples/shaders/saxpy.mlir",
    "examples/shaders/spirv_table.mlir",
];
/// The share of the long check's catch, in percent, below which the benchmark fails.
const GOAL: usize = 98;

#[derive(Parser)]
struct Args {
    /// The designs to mutate
    #[arg(default_values = DESIGNS)]
    designs: Vec<PathBuf>,
    /// The most mutants of one design
    #[arg(long, default_value_t = 24)]
    mutants: usize,
    /// Chooses the mutants
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many times the runs of the default check the long one does
    #[arg(long, default_value_t = 100)]
    longer: usize,
    /// Also list the mutants that neither check catches
    #[arg(long)]
    survivors: bool,
    /// The build to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_shakedown"))]
    binary: PathBuf,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Default)]
struct Score {
    mutants: usize,
    by_default: usize,
    /// Includes those that the default check catches, whose runs are the long one's first.
    by_long: usize,
}

struct Outcome {
    passed: bool,
    runs: usize,
}

fn main() -> Result<ExitCode> {
    let (args, mut total) = (Args::parse(), Score::default());
    let row = |name: &str, Score { mutants, by_default, by_long }: &Score| {
        println!("| {name} | {mutants} | {by_default} | {by_long} |");
    };
    println!("| Design | Mutants | Caught by default | Caught by the long check |");
    println!("|---|--:|--:|--:|");
    for design in &args.designs {
        let name = design.display().to_string();
        let score = measure(design, &args).map_err(|error| format!("{name}: {error}"))?;
        row(&name, &score);
        total.mutants += score.mutants;
        total.by_default += score.by_default;
        total.by_long += score.by_long;
    }
    row("All", &total);
    let share = 100.0 * total.by_default as f64 / total.by_long as f64;
    println!("\nThe default check catches {share:.1}% of what the long one does.");
    Ok(if share >= GOAL as f64 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn measure(design: &Path, args: &Args) -> Result<Score> {
    let shakedown = |command: &str| {
        let mut shakedown = Command::new(&args.binary);
        shakedown.arg(command).arg("-");
        fs::File::open(design).map(|file| {
            // On standard input, the design has no vector file beside it.
            shakedown.stdin(file);
            shakedown
        })
    };
    let rtl = String::from_utf8(shakedown("build")?.output()?.stdout)?;
    let mutants = mutation::sample(&rtl, args.mutants, &mut fastrand::Rng::with_seed(args.seed));

    // The same folder each time, since its name is part of the key in Verilator's cache.
    let stem = design.file_stem().ok_or("this is no file")?;
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mutants").join(stem);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("mutants.sv"), mutation::behind_selector(&rtl, &mutants))?;
    let run = |mutant: usize, runs: Option<usize>| -> Result<Outcome> {
        fs::write(folder.join(mutation::SELECTOR_FILE), format!("{mutant:x}\n"))?;
        let mut check = shakedown("check")?;
        check.arg("--json").arg("--rtl").arg(folder.join("mutants.sv"));
        let output = check.args(runs.map(|runs| format!("--runs={runs}"))).output()?;
        let json: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let runs = json["designs"][0]["runs"].as_array();
        let runs = runs.ok_or_else(|| String::from_utf8_lossy(&output.stderr))?.len();
        Ok(Outcome { passed: output.status.success(), runs })
    };

    if !run(0, None)?.passed {
        return Err("it fails without a mutant".into());
    }
    let mut score = Score { mutants: mutants.len(), ..Score::default() };
    for (mutant, number) in mutants.iter().zip(1..) {
        let default = run(number, None)?;
        if !default.passed {
            score.by_default += 1;
            score.by_long += 1;
            continue;
        }
        let long = run(number, Some(default.runs * args.longer))?;
        if !long.passed {
            score.by_long += 1;
            eprintln!("{}: {mutant} is caught only in run {}", design.display(), long.runs);
        } else if args.survivors {
            eprintln!("{}: {mutant} survives", design.display());
        }
    }
    Ok(score)
}
