//! The user's own SystemVerilog files, and the files that those include.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::readmem::{LOCATE, locate_memory_files};
use super::tools;
use crate::base::error::{Error, ErrorKind};
use crate::workspace::Workspace;

/// The macros that the earlier files have left defined.
const MACROS: &str = "shakedown_macros.svh";

/// In the workspace, file N is `givenN.sv`, and `givenN.sv.d` is a link to its folder.
#[derive(Clone)]
pub struct GivenFiles(pub Vec<PathBuf>);

fn copy_name(position: usize) -> String {
    format!("given{position}.sv")
}

impl GivenFiles {
    /// The files as one text with includes expanded, so that the cache key covers all of them.
    ///
    /// Verilator has one search path for a whole command, so each file gets a command of its own
    /// with its folder first. The macros that one file leaves defined are passed on to the next.
    pub fn preprocess(&self, workspace: &Workspace) -> Result<Vec<u8>, Error> {
        let copy = |(position, path): (usize, &PathBuf)| copy_in(workspace, path, position);
        let folders = self.0.iter().enumerate().map(copy).collect::<Result<Vec<_>, _>>()?;
        let (mut text, mut macros) = (Vec::new(), Vec::new());
        for (position, folder) in folders.iter().enumerate() {
            workspace.write(MACROS, &macros)?;
            let command = || {
                let search_path = [position].into_iter().chain(0..folders.len());
                let mut command = tools::verilator();
                command.args(["-E", "-Wno-fatal", "--relative-includes"]);
                command.args(search_path.map(|position| format!("-I{}.d", copy_name(position))));
                command.arg(MACROS).arg(copy_name(position));
                command
            };
            let expanded = self.run_verilator(workspace, &mut command())?;
            if position == 0 {
                text.extend(LOCATE.bytes());
            }
            text.extend(locate_memory_files(&expanded, folder, |file| folder_of(file, &folders)));
            if position + 1 < folders.len() {
                macros = self.run_verilator(workspace, command().arg("--dump-defines"))?;
            }
        }
        Ok(text)
    }

    /// Gives Verilator's standard output. An error in a given file is the user's, not the tool's.
    pub fn run_verilator(
        &self,
        workspace: &Workspace,
        command: &mut Command,
    ) -> Result<Vec<u8>, Error> {
        let output = tools::start(workspace, command)?;
        let log = String::from_utf8_lossy(&output.stderr);
        let faults: Vec<&str> = log.lines().filter(|line| self.are_blamed_by(line)).collect();
        if !faults.is_empty() {
            let quoted = self.restore_names(&tools::quote(faults.into_iter()));
            let message = format!("the given SystemVerilog has errors, or the wrong ports{quoted}");
            return Err(Error::new(ErrorKind::Input, message));
        }
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(tools::failure(command, &output))
        }
    }

    /// Whether a line of Verilator's log is an error at a place, or a port of the wrong width.
    fn are_blamed_by(&self, line: &str) -> bool {
        let error = line.starts_with("%Error") && line.contains(".sv");
        let misfit = line.starts_with("%Warning-WIDTH")
            && line.contains("port connection")
            && !line.contains(" given");
        !self.0.is_empty() && (error || misfit) && !line.contains("Internal Error")
    }

    /// Puts the user's own file names back into what Verilator or a model printed.
    pub fn restore_names(&self, text: &str) -> String {
        self.0.iter().enumerate().fold(text.to_owned(), |text, (position, path)| {
            let (ours, theirs) = (copy_name(position), path.display().to_string());
            let folder = theirs.rfind('/').map_or("", |slash| &theirs[..=slash]);
            text.replace(&format!("{ours}.d/"), folder).replace(&ours, &theirs)
        })
    }
}

/// Gives the file's folder, as an absolute path.
fn copy_in(workspace: &Workspace, path: &Path, position: usize) -> Result<PathBuf, Error> {
    let unreadable = |cause| Error::file("read", path, cause);
    workspace.write(&copy_name(position), fs::read(path).map_err(unreadable)?)?;
    let mut folder = std::path::absolute(path).map_err(unreadable)?;
    folder.pop();
    let link = workspace.path(&format!("{}.d", copy_name(position)));
    std::os::unix::fs::symlink(&folder, &link)
        .map_err(|cause| Error::file("write", &link, cause))?;
    Ok(folder)
}

/// The folder of an included file, from the name that a `` `line `` directive gives it.
fn folder_of(file: &[u8], all_folders: &[PathBuf]) -> Option<PathBuf> {
    let folder = Path::new(OsStr::from_bytes(file)).parent()?;
    let linked = all_folders.iter().enumerate().find_map(|(position, target)| {
        Some(target.join(folder.strip_prefix(format!("{}.d", copy_name(position))).ok()?))
    });
    linked.or_else(|| folder.is_absolute().then(|| folder.into()))
}
