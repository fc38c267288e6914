//! The flags that every compiling command shares.

use std::path::Path;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::clang::ClangArgs;
use super::memories::MemoryArgs;
use super::system::SystemArgs;
use super::{budget, input, output};
use crate::base::diagnostic::Source;
use crate::base::error::Error;
use crate::base::types::INDEX_WIDTH;
use crate::compile::{self, Budget, Circuit, Options};
use crate::passes::BufferStrategy;
use crate::target::Family;

#[derive(clap::Args)]
#[command(next_help_heading = "Circuit")]
pub struct CompileArgs {
    /// The function to build [default: the only one that nothing calls, else top or main]
    #[arg(long, value_name = "NAME")]
    top: Option<String>,
    /// Which buffers to add
    #[arg(long, value_name = "STRATEGY", value_enum, default_value_t)]
    buffers: Buffers,
    /// The clock target [default: the period with the shortest estimated run time]
    #[arg(long, value_name = "NS")]
    period: Option<f32>,
    /// The FPGA family to estimate and schedule for
    #[arg(long, value_name = "FAMILY", value_parser = family(), default_value = Family::default().name())]
    target: Family,
    /// Search for the shortest run time within this area; what is left out is the device's
    #[arg(long, value_name = "luts=N,dsps=N,rams=N", value_parser = budget::parse)]
    budget: Option<Budget>,
    /// The width of `index` on ports
    #[arg(long, value_name = "N", default_value_t = INDEX_WIDTH)]
    index_width: u32,
    /// Name an MLIR kernel's ports after its arguments, and not in0, in1, ...
    #[arg(long)]
    named_ports: bool,
    #[command(flatten)]
    memories: MemoryArgs,
    #[command(flatten)]
    system: SystemArgs,
    #[command(flatten)]
    clang: ClangArgs,
}

/// Keeps clap out of the library's public types.
#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Buffers {
    /// Those that give the shortest run time
    #[default]
    Auto,
    /// Only those that break combinational loops
    Minimal,
    /// One on every channel
    All,
    /// None: a combinational loop is an error
    None,
}

fn family() -> impl TypedValueParser<Value = Family> {
    let named = |name: String| Family::ALL.into_iter().find(|family| family.name() == name);
    let names = PossibleValuesParser::new(Family::ALL.map(Family::name));
    names.map(move |name| named(name).expect("the name is one of theirs"))
}

impl CompileArgs {
    pub fn options(&self) -> Options {
        let buffers = match self.buffers {
            Buffers::Auto => BufferStrategy::Auto,
            Buffers::Minimal => BufferStrategy::Minimal,
            Buffers::All => BufferStrategy::All,
            Buffers::None => BufferStrategy::None,
        };
        let Self { period, target, budget, index_width, named_ports, .. } = *self;
        let mut options = Options {
            top: self.top.clone(),
            buffers,
            period,
            target,
            budget,
            index_width,
            named_ports,
            clang_flags: self.clang.flags(),
            ..Options::default()
        };
        self.memories.apply(&mut options);
        self.system.apply(&mut options);
        options
    }

    pub fn read(&self, path: &Path) -> Result<Source, Error> {
        input::read_design(path, &self.options())
    }

    /// Reads and compiles a file, and prints the warnings.
    pub fn compile(&self, path: &Path) -> Result<Circuit, Error> {
        let circuit = compile::compile(self.read(path)?, &self.options())?;
        output::warn(&circuit.source, &circuit.warnings);
        Ok(circuit)
    }

    /// The flags that differ from their defaults, for a command that repeats a run.
    pub fn words(&self) -> Vec<String> {
        let buffers = self.buffers.to_possible_value().filter(|_| self.buffers != Buffers::Auto);
        let flags = [
            self.top.as_ref().map(|name| format!("--top={name}")),
            buffers.map(|value| format!("--buffers={}", value.get_name())),
            self.period.map(|period| format!("--period={period}")),
            (self.target != Family::default()).then(|| format!("--target={}", self.target.name())),
            self.budget.map(budget::word),
            (self.index_width != INDEX_WIDTH)
                .then(|| format!("--index-width={}", self.index_width)),
            self.named_ports.then(|| "--named-ports".into()),
        ];
        flags
            .into_iter()
            .flatten()
            .chain(self.memories.words())
            .chain(self.system.words())
            .chain(self.clang.words())
            .collect()
    }
}
