//! Finds clang, and runs it on a user's file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::base::error::{Error, ErrorKind};
use crate::workspace::Workspace;

const OLDEST: u32 = 16;

const STREAM_HEADER: &str = include_str!("../../include/hls_stream.h");
/// Makes that header call the front end, where it would otherwise keep a queue.
pub const FOR_CIRCUIT: &str = "-D__SHAKEDOWN_CIRCUIT__";

/// How C becomes the IR that a circuit is made of. The user's own flags follow, and so win.
const FLAGS: &[&str] = &[
    "-O1",
    "-g",
    "-fno-discard-value-names",
    "-ffp-contract=off",
    "-fno-math-errno",
    // Words may be read as any type, as they may in the native program.
    "-fno-strict-aliasing",
    "-fno-unroll-loops",
    "-fno-vectorize",
    "-fno-slp-vectorize",
    "-fno-threadsafe-statics",
    "-fno-stack-protector",
    // A class is described in full even where its constructor is in another file.
    "-fstandalone-debug",
    // Debug information then names each file as the preprocessor does.
    "-fdebug-compilation-dir=.",
    // The C library's headers then leave its functions as plain calls.
    "-D__NO_INLINE__",
    "-U_FORTIFY_SOURCE",
];

/// Silences warnings, and takes the old C that newer versions refuse by default.
const LENIENT: &[&str] = &[
    "-w",
    "-Qunused-arguments",
    "-Wno-implicit-int",
    "-Wno-implicit-function-declaration",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-incompatible-function-pointer-types",
    "-Wno-return-type",
    "-Wno-register",
];

/// Prints the IR as the front end makes it, ready to be optimized.
pub const UNOPTIMIZED_IR: &[&str] =
    &["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"];

/// clang, with the flags for one design and a folder for the files in between.
pub struct Clang {
    program: &'static Path,
    pub flags: Vec<String>,
    pub workspace: Workspace,
}

impl Clang {
    pub fn new(flags: &[String]) -> Result<Self, Error> {
        static PROGRAM: OnceLock<Result<PathBuf, Error>> = OnceLock::new();
        let program = PROGRAM.get_or_init(locate).as_ref().map_err(Error::clone)?;
        let workspace = Workspace::new()?;
        let headers = workspace.path("include");
        std::fs::create_dir(&headers).map_err(|cause| Error::file("create", &headers, cause))?;
        workspace.write("include/hls_stream.h", STREAM_HEADER)?;
        Ok(Self { program, flags: flags.to_vec(), workspace })
    }

    /// Without any flag that shapes the code.
    pub fn plain(&self) -> Command {
        let mut command = Command::new(self.program);
        command.args(LENIENT).arg("-I").arg(self.workspace.path("include"));
        command
    }

    pub fn command(&self) -> Command {
        let mut command = self.plain();
        command.args(FLAGS).args(&self.flags);
        command
    }

    /// What a command prints. If clang refuses its input, the error is clang's own text.
    pub fn run(&self, command: &mut Command) -> Result<Vec<u8>, Error> {
        let program = self.program.display();
        let output = (self.workspace.run_here(command))
            .map_err(|cause| missing(format!("cannot run `{program}`: {cause}")))?;
        let log = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => Ok(output.stdout),
            Some(1) if log.contains("error") && !log.contains("Stack dump") => {
                Err(Error::verbatim(ErrorKind::Input, log.trim_end()))
            }
            _ => {
                let message = format!("`{program}` failed ({})\n{log}", output.status);
                Err(Error::new(ErrorKind::Tool, message.trim_end()))
            }
        }
    }

    /// `run` with the design's flags and these, on one file.
    pub fn text(&self, flags: &[&str], file: &Path) -> Result<String, Error> {
        let printed = self.run(self.command().args(flags).arg(operand(file)))?;
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }
}

pub fn is_cpp(path: &Path) -> bool {
    path.extension().is_some_and(|own| ["cpp", "cc", "cxx"].iter().any(|known| own == *known))
}

/// A path that clang cannot take for a flag or for a file of flags.
pub fn operand(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().first() {
        Some(b'-' | b'@') => Path::new(".").join(path),
        _ => path.to_owned(),
    }
}

fn locate() -> Result<PathBuf, Error> {
    let (version, program) = match std::env::var_os("CLANG").filter(|name| !name.is_empty()) {
        Some(name) => {
            let version = version_of(name.as_ref())
                .map_err(|why| missing(format!("CLANG names `{}`, but {why}", name.display())))?;
            (version, name.into())
        }
        None => newest_on_path().ok_or_else(|| missing("there is no clang on PATH".into()))?,
    };
    match version >= OLDEST {
        true => Ok(program),
        false => Err(missing(format!("`{}` is clang {version}, too old", program.display()))),
    }
}

/// Of equal versions, the first on `PATH`.
fn newest_on_path() -> Option<(u32, PathBuf)> {
    let path: OsString = std::env::var_os("PATH")?;
    let entries = std::env::split_paths(&path).flat_map(std::fs::read_dir).flatten().flatten();
    let found = entries.filter_map(|entry| {
        let version = match entry.file_name().to_str()?.strip_prefix("clang")? {
            "" => version_of(&entry.path()).ok()?,
            suffix => suffix.strip_prefix('-')?.parse().ok()?,
        };
        Some((version, entry.path())).filter(|(_, path)| path.is_file())
    });
    found.min_by_key(|(version, _)| std::cmp::Reverse(*version))
}

fn version_of(program: &Path) -> Result<u32, String> {
    let output = Command::new(program).arg("--version").output();
    let output = output.map_err(|cause| format!("it cannot be run: {cause}"))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    let number = printed.split_once("clang version ").and_then(|(_, rest)| rest.split('.').next());
    number.and_then(|number| number.parse().ok()).ok_or_else(|| "that is no clang".into())
}

fn missing(what: String) -> Error {
    let message = format!(
        "{what}\n  = help: C and C++ need clang {OLDEST} or later: install it, as with \
         `apt install clang-19` or `brew install llvm`, or give its path in CLANG"
    );
    Error::new(ErrorKind::Tool, message)
}
