//! The devices that `check` runs: Verilator alone, and Verilator beside the model.

mod hardware;
mod pair;
mod protocol;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use super::bench::Bench;
use super::options::{FULL_ROUND, RunOptions};
use super::outcome::Outcome;
use super::recording::waves;
use super::running::device::Device;
use crate::base::error::Error;
use crate::compile::Circuit;
use crate::emit::{self, Rtl};
use crate::verilator::{self, Built, Cache, Sources, Verilator};
use hardware::Hardware;
use pair::Pair;

/// A check ends here even if its runs still reach something new.
const MOST_RUNS: u32 = 256;

/// Which SystemVerilog to check. `CheckOptions::default()` checks a fresh build in lockstep with
/// the model; with any file given, only the ports are checked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckOptions {
    /// A file to check in place of a fresh build.
    pub rtl: Option<PathBuf>,
    /// Files that define the design's outside modules.
    pub with: Vec<PathBuf>,
}

/// Runs a circuit's SystemVerilog in Verilator, compares it with the cycle model on every channel
/// in every cycle, and judges its tokens as [`simulate`](crate::simulate) does.
///
/// It runs `verilator` and a C++ compiler, and keeps what they make in a cache on disk.
/// A run that fails is an [`Outcome`]; an error means that nothing could be run.
pub fn check(
    circuit: &Circuit,
    runs: &RunOptions,
    options: &CheckOptions,
) -> Result<Outcome, Error> {
    let bench = Bench::new(circuit, runs)?;
    let verilator = &Verilator::locate(Cache::from_environment()?)?;
    Check { bench, verilator, records_waves: false }.run(options).map(|checked| checked.outcome)
}

pub struct Checked {
    pub outcome: Outcome,
    /// A VCD file, if one was asked for.
    pub waves: Option<Vec<u8>>,
}

/// One check of a circuit, with the tools already found.
pub struct Check<'a> {
    pub bench: Bench<'a>,
    pub verilator: &'a Verilator,
    pub records_waves: bool,
}

impl Check<'_> {
    pub fn run(&self, options: &CheckOptions) -> Result<Checked, Error> {
        let circuit = self.bench.circuit;
        let given: Vec<PathBuf> = options.rtl.iter().chain(&options.with).cloned().collect();
        if given.is_empty() {
            return self.in_lockstep(&circuit.rtl(&emit::Options::default()));
        }
        // With no model beside it, the RTL's own assertions watch the channels inside.
        let emit = || {
            circuit.rtl(&emit::Options { assertions: true, ..Default::default() }).text.to_string()
        };
        let emitted = options.rtl.is_none().then(emit).unwrap_or_default();
        self.at_ports(Sources { emitted: &emitted, given: &given })
    }

    fn in_lockstep(&self, rtl: &Rtl) -> Result<Checked, Error> {
        let model = self.bench.model()?;
        let flat = model.flat();
        let mut wrapper = verilator::Bench::new(&self.bench.interface.module);
        let ports = hardware::connect(&mut wrapper, &self.bench.interface);
        let probes = pair::probe(&mut wrapper, flat, rtl);
        let built = self
            .verilator
            .build(&wrapper, Sources { emitted: &rtl.text.to_string(), given: &[] })?;

        let exempt = protocol::exempt_channels(flat, self.bench.circuit.options.buffers);
        let hardware = Hardware::new(&built.library, ports, self.bench.circuit);
        Ok(self.finish(&mut Pair::new(model, hardware, probes, exempt), &built))
    }

    fn at_ports(&self, sources: Sources) -> Result<Checked, Error> {
        let mut wrapper = verilator::Bench::new(&self.bench.interface.module);
        let ports = hardware::connect(&mut wrapper, &self.bench.interface);
        let built = self.verilator.build(&wrapper, sources)?;
        let mut hardware = Hardware::new(&built.library, ports, self.bench.circuit);
        Ok(self.finish(&mut hardware, &built))
    }

    fn finish(&self, device: &mut dyn Device, built: &Built) -> Checked {
        let mut outcome = self.bench.run(device, FULL_ROUND..=MOST_RUNS);
        outcome.warnings.extend(built.warnings.iter().cloned().chain(built.library.warnings()));
        let waves = self.records_waves.then(|| waves::record(&self.bench, &outcome, device));
        Checked { outcome, waves }
    }
}
