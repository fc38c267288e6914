//! Prints how time and memory grow with the input, and how long each refusal takes. An argument
//! picks the rows whose names contain it. It needs GNU `time` and clang.

mod c;
mod floats;
mod graphs;
mod kernels;
mod llvm;
mod refusals;
mod shaders;
mod simulations;
mod text;
mod tuning;

use std::error::Error;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A name, the smaller of the two sizes, and the text for a size.
type Shape<Text = String> = (&'static str, usize, fn(usize) -> Text);
/// A name, some words of the message, and the text.
type Refusal<Text = String> = (&'static str, &'static str, fn() -> Text);

/// Stops a run at 10 CPU seconds or 2 GB of memory.
const BOUNDED: &str = r#"ulimit -t 10; ulimit -v 2000000; exec "$@""#;

fn main() -> Result<()> {
    let picks: Vec<String> = env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let is_picked = |name: &str| picks.is_empty() || picks.iter().any(|pick| name.contains(pick));
    let folder = Folder::new()?;
    let build = |file, flags: &str, text, reason| {
        folder.run(&format!("build {file} {flags}"), &[(file, text)], reason)
    };
    let simulate = |(design, vectors), reason| {
        let files = [("in.mlir", design), ("in.json", vectors)];
        folder.run("sim in.mlir --vectors in.json", &files, reason)
    };
    let row = |name: &str, size: usize, cost: &dyn Fn(usize) -> Result<Cost>| -> Result<()> {
        if is_picked(name) {
            println!("| {name} | {size} | {} | {} |", cost(size)?, cost(10 * size)?);
        }
        Ok(())
    };

    println!("| Shape | N | At N | At 10 N |\n|---|--:|--:|--:|");
    let mlir = [graphs::SHAPES, kernels::SHAPES, floats::SHAPES, shaders::SHAPES].concat();
    for (file, shapes) in [("in.mlir", &*mlir), ("in.c", c::SHAPES), ("in.ll", llvm::SHAPES)] {
        for &(name, size, text) in shapes {
            row(name, size, &|size| build(file, "", text(size), None))?;
        }
    }
    for &(name, size, design) in tuning::SHAPES {
        row(name, size, &|size| {
            let (text, flags) = design(size);
            build("in.mlir", &flags, text, None)
        })?;
    }
    for &(name, size, files) in simulations::SHAPES {
        row(name, size, &|size| simulate(files(size), None))?;
    }

    println!("\n| Past a limit | Refused after |\n|---|--:|");
    let refusals = [refusals::FILES, refusals::TYPES_AND_OPS, refusals::KERNELS].concat();
    for (name, reason, text) in refusals.into_iter().filter(|refusal| is_picked(refusal.0)) {
        println!("| {name} | {} |", build("in.mlir", "", text(), Some(reason))?);
    }
    for &(name, reason, files) in simulations::REFUSALS.iter().filter(|row| is_picked(row.0)) {
        println!("| {name} | {} |", simulate(files(), Some(reason))?);
    }
    Ok(())
}

/// Holds the files of the latest run.
struct Folder(PathBuf);

impl Folder {
    fn new() -> Result<Self> {
        let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("growth");
        fs::create_dir_all(&path)?;
        Ok(Self(path))
    }

    /// The command must succeed and meet its directives, or else be refused with `reason`.
    fn run(&self, command: &str, files: &[(&str, String)], reason: Option<&str>) -> Result<Cost> {
        for (name, text) in files {
            fs::write(self.0.join(name), text)?;
        }
        let binary = env::var("SHAKEDOWN_BINARY");
        let finished = Command::new("time")
            .args(["-q", "-f", "%U %S %M", "-o", "cost", "sh", "-c", BOUNDED, "sh"])
            .arg(binary.as_deref().unwrap_or(env!("CARGO_BIN_EXE_shakedown")))
            .args(command.split_whitespace())
            .current_dir(&self.0)
            .stdout(Stdio::null())
            .output()?;
        let message = String::from_utf8_lossy(&finished.stderr);
        let is_as_expected = match reason {
            Some(reason) => finished.status.code() == Some(1) && message.contains(reason),
            None => finished.status.success() && !message.contains("is not met"),
        };
        let surprise = (!is_as_expected)
            .then(|| format!("{}: {}", finished.status, message.lines().next().unwrap_or("")));
        let figures = fs::read_to_string(self.0.join("cost"))?;
        let figures = figures.split_whitespace().map(str::parse::<f64>);
        match figures.collect::<std::result::Result<Vec<_>, _>>()?[..] {
            [user, system, kilobytes] => {
                Ok(Cost { seconds: user + system, megabytes: kilobytes / 1e3, surprise })
            }
            _ => Err("`time` is not the GNU one".into()),
        }
    }
}

struct Cost {
    seconds: f64,
    megabytes: f64,
    /// How the run ended, if not as it should.
    surprise: Option<String>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} s, {:.0} MB", self.seconds, self.megabytes)?;
        self.surprise.iter().try_for_each(|surprise| write!(f, " (UNEXPECTED {surprise})"))
    }
}
