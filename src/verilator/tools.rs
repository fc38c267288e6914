//! Finds Verilator and a C++ compiler, and turns their failures into messages.

use std::process::{Command, Output};

use crate::base::error::{Error, ErrorKind};
use crate::workspace::Workspace;

const OLDEST_VERILATOR: (u32, u32) = (5, 6);
/// How much of a failing program's output a message quotes.
const QUOTED_LINES: usize = 20;
const QUOTED_COLUMNS: usize = 300;

pub struct Tools {
    compiler: cc::Tool,
    /// Changes whenever the tools could give a different model.
    pub identity: String,
}

impl Tools {
    pub fn locate(workspace: &Workspace) -> Result<Self, Error> {
        let verilator = verilator_version(workspace)?;
        let compiler = cc::Build::new()
            .cpp(true)
            .std("c++17")
            .target(env!("TARGET"))
            .host(env!("TARGET"))
            .out_dir(workspace.root())
            .opt_level(1)
            .debug(false)
            .pic(true)
            .warnings(false)
            .flag("-fvisibility=hidden")
            .flag("-pthread")
            .cargo_metadata(false)
            .cargo_warnings(false)
            .try_get_compiler()
            .map_err(|cause| Error::new(ErrorKind::Tool, format!("no C++ compiler: {cause}")))?;
        let version = run(workspace, compiler.to_command().arg("--version"))?;
        let version = String::from_utf8_lossy(&version);
        let identity = format!("{verilator}{version}{}{:?}", env!("TARGET"), compiler.args());
        Ok(Self { compiler, identity })
    }

    pub fn compiler(&self) -> Command {
        self.compiler.to_command()
    }
}

pub fn verilator() -> Command {
    Command::new("verilator")
}

fn verilator_version(workspace: &Workspace) -> Result<String, Error> {
    let printed = run(workspace, verilator().arg("--version"))?;
    let printed = String::from_utf8_lossy(&printed).into_owned();
    let number = printed.split_whitespace().nth(1).unwrap_or("");
    let version = number.split_once('.').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
    let needed = format!(
        "`check` needs Verilator {}.{:03} or newer",
        OLDEST_VERILATOR.0, OLDEST_VERILATOR.1
    );
    let problem = match version {
        Some(version) if version >= OLDEST_VERILATOR => return Ok(printed),
        Some(_) => format!("Verilator {number} is too old: {needed}"),
        None => format!("`verilator --version` printed no version: {needed}"),
    };
    Err(Error::new(ErrorKind::Tool, problem))
}

/// Returns the standard output of a program that must succeed.
pub fn run(workspace: &Workspace, command: &mut Command) -> Result<Vec<u8>, Error> {
    let output = start(workspace, command)?;
    if output.status.success() { Ok(output.stdout) } else { Err(failure(command, &output)) }
}

/// Runs the compiler, and returns the file that it wrote.
pub fn make(workspace: &Workspace, command: &mut Command, file: &str) -> Result<Vec<u8>, Error> {
    run(workspace, command.args(["-o", file]))?;
    std::fs::read(workspace.path(file)).map_err(|_| {
        let program = command.get_program().display();
        Error::new(ErrorKind::Tool, format!("`{program}` succeeded, but wrote no {file}"))
    })
}

/// Fails only if the program cannot be started.
pub fn start(workspace: &Workspace, command: &mut Command) -> Result<Output, Error> {
    workspace.run(command).map_err(|cause| {
        let message = format!(
            "cannot run `{}`: {cause}\n  = help: `check` needs Verilator on PATH and a C++ \
             compiler (`c++`, or the one in CXX); `sim` needs neither",
            command.get_program().display()
        );
        Error::new(ErrorKind::Tool, message)
    })
}

pub fn failure(command: &Command, output: &Output) -> Error {
    let (program, log) = (command.get_program().display(), String::from_utf8_lossy(&output.stderr));
    let message = format!("`{program}` failed ({}){}", output.status, quote(log.lines()));
    Error::new(ErrorKind::Tool, message)
}

/// The start of a program's output, indented, with a line break before each line.
pub fn quote<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.take(QUOTED_LINES).map(|line| format!("\n  {line:.QUOTED_COLUMNS$}")).collect()
}
