//! The source as a native program, which records the calls of its top or makes those of a script.
//!
//! It is compiled without optimization, so it shares only clang's front end with the circuit.

mod trace;
mod wrapper;

use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;

use signal_hook::consts::{SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXCPU};

pub use self::trace::{Call, Undefined, Value};
pub use self::wrapper::Slot;
use super::outline::{Outline, unquoted};
use super::tool::{Clang, UNOPTIMIZED_IR, is_cpp, operand};
use crate::base::error::{Error, ErrorKind};
use crate::base::translation::Translation;

const RUNTIME: &str = include_str!("../../../sim/native.c");
/// The runtime notes where the source does something undefined, and lets it go on.
const CHECKS: &[&str] = &[
    "-fsanitize=signed-integer-overflow,integer-divide-by-zero,shift-exponent,float-cast-overflow,array-bounds,builtin,bool",
    "-fsanitize-recover=all",
    "-ftrivial-auto-var-init=zero",
];
/// What nothing reaches is dropped, and so needs no other file. `-ffast-math` would link code that
/// flushes subnormals to zero.
const LINKING: &[&str] = &[
    "-O0",
    "-g0",
    "-fno-fast-math",
    "-ffunction-sections",
    "-fdata-sections",
    if cfg!(target_os = "macos") { "-Wl,-dead_strip" } else { "-Wl,--gc-sections" },
    "-lm",
];
const CPP_LIBRARY: &str = if cfg!(target_os = "macos") { "-lc++" } else { "-lstdc++" };
/// How much of the end of a program's error output is kept.
const LOGGED_LINES: usize = 5;

pub struct Native {
    clang: Clang,
    globals: Vec<String>,
    /// Whether it has a `main` that may call the top.
    pub has_bench: bool,
    seconds: u32,
}

/// What a script does with one slot in one call.
#[derive(Default)]
pub struct Step {
    /// Without it, the slot keeps its bytes.
    pub bytes: Option<Vec<u8>>,
    pub is_shown: bool,
}

pub struct Run {
    pub calls: Vec<Call>,
    pub ending: Ending,
    /// The last lines of its error output.
    pub log: Vec<String>,
}

pub enum Ending {
    Exit(i32),
    /// With what the signal means.
    Crash(String),
    TimeOut,
    /// It made more calls than a trace holds.
    Full,
}

impl Native {
    /// `bench` lists the files of a bench, and is absent if no `main` is to run. A run may take
    /// `seconds` of processor time.
    pub fn build(
        translation: &Translation,
        slots: &[Slot],
        bench: Option<&[PathBuf]>,
        seconds: u32,
    ) -> Result<Self, Error> {
        let (file, named) = (&translation.recipe.file, bench.unwrap_or_default());
        // The design's own file is part of the program in any case.
        let design = file.canonicalize().ok();
        let others = Vec::from_iter(named.iter().filter(|own| own.canonicalize().ok() != design));
        let clang = Clang::new(&translation.recipe.flags)?;
        let text = clang.text(&[UNOPTIMIZED_IR, CHECKS].concat(), file)?;
        let outline = Outline::of(&text);
        let top =
            outline.definitions.iter().position(|own| unquoted(own.symbol) == translation.top);
        let main = outline.find("@main").zip(top).filter(|_| bench.is_some());
        let has_bench = !named.is_empty()
            || main.is_some_and(|(main, top)| outline.reached_from(main).contains(&top));
        // Otherwise a function of the user's that is named `write` would serve the runtime too.
        let is_exported = |symbol: &str| !others.is_empty() || has_bench && symbol == "@main";
        let wrapped = top.and_then(|top| wrapper::wrap(&outline, top, slots, is_exported));
        let wrapped = wrapped.ok_or_else(|| {
            let message = "the top cannot be called natively: this machine's calling convention \
                 is not understood\n  = help: give inputs with --vectors";
            Error::new(ErrorKind::Input, message)
        })?;

        let path = |name| clang.workspace.path(name);
        clang.workspace.write("native.ll", wrapped.ir)?;
        clang.workspace.write("runtime.c", RUNTIME)?;
        clang
            .run(clang.plain().arg("-c").arg(path("runtime.c")).arg("-o").arg(path("runtime.o")))?;
        let mut link = clang.plain();
        link.arg(path("native.ll")).args(others.iter().map(|other| operand(other)));
        // clang refuses a standard of one language for a file of the other.
        let is_mixed = others.iter().any(|other| is_cpp(other) != is_cpp(file));
        let flags = clang.flags.iter().filter(|flag| !(is_mixed && flag.starts_with("-std=")));
        link.arg(path("runtime.o")).args(flags).args(LINKING).arg("-o").arg(path("native"));
        link.args(others.into_iter().chain([file]).any(|own| is_cpp(own)).then_some(CPP_LIBRARY));
        clang.run(&mut link).map_err(|error| with_linking_help(&error))?;
        Ok(Self { clang, globals: wrapped.globals, has_bench, seconds })
    }

    /// Runs `main` where this process runs, without input, and drops what it prints.
    pub fn run_bench(&self) -> Result<Run, Error> {
        self.run(Command::new(self.clang.workspace.path("native")))
    }

    /// Makes these calls, with globals that start at their initializers and memories that lie apart.
    /// Each call has a step for every slot.
    pub fn follow(&self, calls: impl Iterator<Item = Vec<Step>>) -> Result<Run, Error> {
        let mut script = Vec::new();
        for steps in calls {
            let flags = |step: &Step| u8::from(step.bytes.is_some()) | u8::from(step.is_shown) << 1;
            script.extend(steps.iter().map(flags));
            steps.iter().flat_map(|step| &step.bytes).for_each(|bytes| script.extend(bytes));
        }
        let workspace = &self.clang.workspace;
        workspace.write("script", script)?;
        let mut command = Command::new(workspace.path("native"));
        command.env("SHAKEDOWN_NATIVE_SCRIPT", workspace.path("script"));
        self.run(command)
    }

    fn run(&self, mut command: Command) -> Result<Run, Error> {
        let (workspace, trace) = (&self.clang.workspace, self.clang.workspace.path("trace"));
        workspace.write("trace", "")?;
        command.env("SHAKEDOWN_NATIVE_TRACE", &trace);
        command.env("SHAKEDOWN_NATIVE_SECONDS", self.seconds.to_string());
        let (status, log) = workspace.run_for_last_words(&mut command).map_err(|cause| {
            Error::new(ErrorKind::Tool, format!("cannot run the native program: {cause}"))
        })?;
        let recorded = std::fs::read(&trace).map_err(|cause| Error::file("read", &trace, cause))?;
        let (calls, is_full) = trace::read(&recorded, &self.globals);
        let ending = match status.signal() {
            _ if is_full => Ending::Full,
            None => Ending::Exit(status.code().unwrap_or(0)),
            Some(SIGXCPU | SIGALRM) => Ending::TimeOut,
            Some(signal) => Ending::Crash(meaning(signal)),
        };
        let lines = Vec::from_iter(log.lines().map(String::from));
        Ok(Run { calls, ending, log: lines[lines.len().saturating_sub(LOGGED_LINES)..].into() })
    }
}

fn with_linking_help(error: &Error) -> Error {
    if !error.to_string().contains("linker command failed") {
        return error.clone();
    }
    let message = format!(
        "the native program cannot be linked\n{error}\n  = help: name the bench's other files with \
         --bench, or leave `main` out with --random or --vectors"
    );
    Error::new(error.kind(), message)
}

fn meaning(signal: i32) -> String {
    match signal {
        SIGSEGV | SIGBUS => "an invalid memory access".into(),
        SIGFPE => "an invalid division".into(),
        SIGABRT => "an abort".into(),
        SIGILL | SIGTRAP => "a trap".into(),
        _ => format!("signal {signal}"),
    }
}
