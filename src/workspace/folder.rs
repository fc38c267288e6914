//! A temporary folder and the programs that run in it. Neither outlives this process.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};

use tempfile::TempDir;

use crate::base::error::{Error, ErrorKind};

/// Waits until our end of its input closes, which happens however this process ends, even by
/// SIGKILL. Then it ends its own process group, which holds every program that we started.
const GUARD: &str = r#"read -r _; trap '' TERM; kill -TERM 0; rm -rf -- "$1""#;
/// How much is kept of the end of a program's error output.
const LAST_BYTES: usize = 4096;

pub struct Workspace {
    folder: TempDir,
    guard: Child,
}

impl Workspace {
    pub fn new() -> Result<Self, Error> {
        let folder = tempfile::tempdir_in(std::env::temp_dir())
            .map_err(|cause| Error::file("create a folder in", &std::env::temp_dir(), cause))?;
        let guard = Command::new("/bin/sh")
            .args(["-c", GUARD, "guard"])
            .arg(folder.path())
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|cause| Error::new(ErrorKind::Tool, format!("cannot run /bin/sh: {cause}")))?;
        Ok(Self { folder, guard })
    }

    pub fn root(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<(), Error> {
        let path = self.path(name);
        std::fs::write(&path, contents).map_err(|cause| Error::file("write", &path, cause))
    }

    /// Runs a program inside the folder, so that its arguments hold no path of the user's.
    pub fn run(&self, command: &mut Command) -> io::Result<Output> {
        self.run_here(command.current_dir(self.root()))
    }

    /// Runs a program where this process runs, so that the user's paths keep their meaning.
    pub fn run_here(&self, command: &mut Command) -> io::Result<Output> {
        self.adopt(command).output()
    }

    /// `run_here` for a program that may print without end. Only the end of its error output is kept.
    pub fn run_for_last_words(&self, command: &mut Command) -> io::Result<(ExitStatus, String)> {
        let mut child = self.adopt(command).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let (mut errors, mut kept) = (child.stderr.take().expect("it is piped"), Vec::new());
        while errors.by_ref().take(LAST_BYTES as u64).read_to_end(&mut kept)? > 0 {
            kept.drain(..kept.len().saturating_sub(LAST_BYTES));
        }
        Ok((child.wait()?, String::from_utf8_lossy(&kept).into()))
    }

    fn adopt<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command
            .env("TMPDIR", self.root())
            .process_group(self.guard.id() as i32)
            .stdin(Stdio::null())
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        // Waiting closes the guard's input first.
        let _ = self.guard.wait();
    }
}
