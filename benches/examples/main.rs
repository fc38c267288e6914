//! Prints cycles, clock rate, area and compile time for each design with vectors below the folders
//! that are given, or else below `examples/`. `make bench` installs the tools and runs it.

mod fpga;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use shakedown::{Options, RunOptions, Source, compile, simulate};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The compile time is the least of this many.
const COMPILES: usize = 5;

fn main() -> Result<()> {
    let given = env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let mut folders: Vec<PathBuf> = given.map(PathBuf::from).collect();
    if folders.is_empty() {
        folders.push("examples".into());
    }
    println!("| Design | Cycles | MHz | LUTs | Flip-flops | DSPs | Block RAMs | Compile, ms |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for design in designs(folders)? {
        let row = measure(&design).map_err(|error| format!("{}: {error}", design.display()))?;
        println!("| {} | {row} |", design.display());
    }
    Ok(())
}

/// Those in a folder named `faulty` are meant to hang.
fn designs(mut pending: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() && !path.ends_with("faulty") {
            for entry in fs::read_dir(path)? {
                pending.push(entry?.path());
            }
        } else if path.extension() == Some("mlir".as_ref()) && path.with_extension("json").exists()
        {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

fn read(path: &Path) -> Result<Source> {
    Ok(Source::new(path.display().to_string(), fs::read_to_string(path)?))
}

fn measure(design: &Path) -> Result<String> {
    let (source, options) = (read(design)?, Options::default());
    let mut milliseconds = f64::INFINITY;
    for _ in 0..COMPILES {
        let start = Instant::now();
        std::hint::black_box(compile(source.clone(), &options)?.systemverilog());
        milliseconds = milliseconds.min(start.elapsed().as_secs_f64() * 1e3);
    }

    let mut run = RunOptions::default();
    (run.vectors, run.stall) = (Some(read(&design.with_extension("json"))?), Some(0));
    let outcome = simulate(&compile(source, &options)?, &run)?;
    if !outcome.passed() {
        return Err(outcome.messages().join("\n").into());
    }
    let fpga::Figures { megahertz, luts, flip_flops, dsps, block_rams } = fpga::measure(design)?;
    let cycles = outcome.cycles();
    Ok(format!(
        "{cycles} | {megahertz:.0} | {luts} | {flip_flops} | {dsps} | {block_rams} | {milliseconds:.1}"
    ))
}
