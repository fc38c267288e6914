//! Runs `shakedown` and outside tools, and says what they printed when a test fails.

use std::ffi::OsStr;
use std::fmt;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Once;

use super::repository;

/// Runs from the repository's root. All tests share one Verilator cache.
/// `SHAKEDOWN_BINARY` names another build to test, such as an installed one.
pub fn shakedown(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    let binary = std::env::var("SHAKEDOWN_BINARY");
    tool(binary.as_deref().unwrap_or(env!("CARGO_BIN_EXE_shakedown")), arguments)
}

/// Runs from the repository's root. A missing tool fails the test.
pub fn tool(program: &str, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(repository("")).stdin(Stdio::null());
    Run(command).env("SHAKEDOWN_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"))
}

/// Runs a script in the tests' Python environment, which only one test may be installing.
pub fn python(script: &str) -> Run {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| drop(tool("sh", ["scripts/python.sh", "-c", ""]).succeeds()));
    tool("sh", ["scripts/python.sh", script])
}

#[must_use]
pub struct Run(pub Command);

impl Run {
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.0.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.0.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.0.env(name, value);
        self
    }

    pub fn inside(mut self, folder: impl AsRef<Path>) -> Self {
        self.0.current_dir(folder);
        self
    }

    pub fn stdin(mut self, contents: impl AsRef<[u8]>) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(contents.as_ref()).unwrap();
        file.rewind().unwrap();
        self.0.stdin(file);
        self
    }

    /// Waits for the end, whatever the status.
    pub fn finish(mut self) -> Finished {
        let command = format!("{:?}", self.0);
        let output = self.0.output().unwrap_or_else(|error| panic!("{command}: {error}"));
        Finished {
            command,
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn exits_with(self, status: i32) -> Finished {
        let finished = self.finish();
        assert!(finished.status == Some(status), "expected status {status}\n{finished}");
        finished
    }

    #[track_caller]
    pub fn succeeds(self) -> Finished {
        self.exits_with(0)
    }
}

pub struct Finished {
    command: String,
    /// Absent when a signal ended the program.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Asserts that standard output holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "expected {text:?} on standard output\n{self}");
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn reports(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "expected {text:?} on standard error\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { command, status, stdout, stderr } = self;
        write!(
            f,
            "{command}\nstatus {status:?}\n-- stdout\n{stdout:.6000}\n-- stderr\n{stderr:.6000}"
        )
    }
}
