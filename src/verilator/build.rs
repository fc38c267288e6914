//! SystemVerilog to a loaded library: verilate, compile with the shim, link, and cache.

use std::fs;
use std::path::{Path, PathBuf};

use super::bench::Bench;
use super::cache::{self, Cache};
use super::given::GivenFiles;
use super::simulator::Library;
use super::tools::{self, Tools};
use crate::base::error::{Error, ErrorKind};
use crate::workspace::Workspace;

const PRELUDE: &str = include_str!("../../sim/prelude.h");
const RUNTIME: &str = include_str!("../../sim/runtime.cpp");
const SHIM: &str = include_str!("../../sim/shim.cpp");

const VERILATE: &str = "--cc --no-timing --assert --prefix Vbench --Mdir generated -Wno-fatal \
    --x-initial unique --x-assign unique --timescale 1ns/1ps --output-split-cfuncs 2000";
/// Bytes of generated C++ above which optimizing takes longer than a check saves by it.
const OPTIMIZED_SIZE: u64 = 400_000;

/// The SystemVerilog below a bench.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub emitted: &'a str,
    /// The user's own files, whose errors are the user's and not Verilator's.
    pub given: &'a [PathBuf],
}

pub struct Built {
    pub library: Library,
    pub warnings: Vec<String>,
}

/// The tools, found once for any number of designs.
pub struct Verilator {
    tools: Tools,
    cache: Cache,
}

impl Verilator {
    pub fn locate(cache: Cache) -> Result<Self, Error> {
        Ok(Self { tools: Tools::locate(&Workspace::new()?)?, cache })
    }

    pub fn build(&self, bench: &Bench, sources: Sources) -> Result<Built, Error> {
        let job = Job {
            verilator: self,
            workspace: Workspace::new()?,
            given: GivenFiles(sources.given.to_vec()),
        };
        let (bench_text, given) = (bench.to_string(), job.given.preprocess(&job.workspace)?);
        let files = [
            ("given.sv", given.as_slice()),
            ("design.sv", sources.emitted.as_bytes()),
            ("bench.sv", bench_text.as_bytes()),
        ];
        let fixed = [&self.tools.identity, VERILATE, PRELUDE, RUNTIME, SHIM].map(str::as_bytes);
        let key = cache::key(fixed.into_iter().chain(files.map(|(_, text)| text)));
        let mut warnings = Vec::new();
        let model = self.cache.get_or_make(key, &mut warnings, |warnings| {
            job.verilate(&files)?;
            job.compile(warnings)
        })?;
        warnings.dedup();
        // A private copy, because another run may evict or replace the entry.
        job.workspace.write("loaded.so", model)?;
        Ok(Built {
            library: Library::load(&job.workspace.path("loaded.so"), bench, job.given)?,
            warnings,
        })
    }
}

/// The build of one design.
struct Job<'a> {
    verilator: &'a Verilator,
    workspace: Workspace,
    given: GivenFiles,
}

impl Job<'_> {
    fn verilate(&self, files: &[(&str, &[u8])]) -> Result<(), Error> {
        let mut command = tools::verilator();
        command.args(VERILATE.split_whitespace()).args(["--top-module", Bench::MODULE]);
        for (name, text) in files {
            self.workspace.write(name, text)?;
            command.arg(name);
        }
        self.given.run_verilator(&self.workspace, &mut command).map(drop)
    }

    fn compile(&self, warnings: &mut Vec<String>) -> Result<Vec<u8>, Error> {
        let Self { verilator: Verilator { tools, cache }, workspace, .. } = self;
        let level = if self.list_generated()? > OPTIMIZED_SIZE { "-O0" } else { "-O1" };
        let root = tools::run(workspace, tools::verilator().args(["--getenv", "VERILATOR_ROOT"]))?;
        let include = Path::new(String::from_utf8_lossy(&root).trim_end()).join("include");
        let compiler = || {
            let mut command = tools.compiler();
            command.arg("-I").arg(&include).arg("-I").arg(include.join("vltstd"));
            command
        };
        workspace.write("prelude.h", PRELUDE)?;
        let key = cache::key([&tools.identity, PRELUDE, RUNTIME].map(str::as_bytes));
        let runtime = cache.get_or_make(key, warnings, |_| {
            workspace.write("runtime.cpp", RUNTIME)?;
            tools::make(workspace, compiler().args(["-c", "runtime.cpp"]), "runtime.o")
        })?;
        workspace.write("runtime.o", runtime)?;
        workspace.write("shim.cpp", SHIM)?;
        let link = ["-Igenerated", "shim.cpp", "runtime.o", "-shared"];
        tools::make(workspace, compiler().arg(level).args(link), "model.so")
    }

    /// Writes a header that includes each generated file, and returns their size. The names
    /// differ between versions of Verilator.
    fn list_generated(&self) -> Result<u64, Error> {
        let entries = fs::read_dir(self.workspace.path("generated")).map_err(|_| {
            Error::new(ErrorKind::Tool, "`verilator` succeeded, but wrote no model")
        })?;
        let (mut lines, mut size) = (Vec::new(), 0);
        for entry in entries.flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "cpp") {
                lines.push(format!("#include \"{}\"\n", entry.file_name().display()));
                size += entry.metadata().map_or(0, |facts| facts.len());
            }
        }
        lines.sort();
        self.workspace.write("generated.h", lines.concat())?;
        Ok(size)
    }
}
