//! The cycle model: runs the final graph clock by clock, and knows nothing of the emitter.
//!
//! `cells` turns each op into gates and registers, `lower` and `assemble` make them instructions
//! on 64-bit words and blocks of `logic`, and `machine` runs those once a cycle, most of them as
//! `native` code.

mod assemble;
mod buffers;
mod cells;
mod control;
mod instruction;
mod logic;
mod lower;
mod machine;
mod memories;
mod native;
mod netlist;
mod nodes;
mod operators;
mod order;
mod ports;
mod rams;
#[cfg(test)]
mod tests;
mod wide;
mod words;
mod wrapper;

use rustc_hash::FxHashMap;

use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::base::operator::Operator;
use crate::graph::Design;
use crate::graph::flat::Flat;
use crate::graph::pipeline::SignalId;
use crate::interface::Interface;
use cells::{Cells, RangeCheck, Wires};
use lower::Layout;
use machine::Machine;
pub use machine::Snapshot;
use netlist::Net;
use ports::Ports;
use words::{Field, Store, Words};

/// A RAM port is so many pins, none with a ready: `en` with `addr`, `we` with `wdata`, and `rdata`.
pub const RAM_PINS: usize = 3;

/// One channel's signals in one cycle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub valid: bool,
    pub ready: bool,
    /// Means nothing unless `valid` is set.
    pub data: Bits,
}

impl Pin {
    pub fn idle(width: u32) -> Self {
        Self { valid: false, ready: false, data: Bits::zero(width) }
    }

    /// Whether a token moves at the next edge.
    #[inline]
    pub fn moves(&self) -> bool {
        self.valid && self.ready
    }
}

/// Where a channel's signals are in the machine.
#[derive(Clone, Copy)]
struct Probe {
    valid: Field,
    ready: Field,
    data: Net,
}

/// A cycle is `settle`, any number of reads, then `clock`.
/// Channels and nodes are known by their positions in `flat()`.
pub struct Model<'d> {
    flat: Flat<'d>,
    machine: Machine,
    layout: Layout,
    channels: Vec<Probe>,
    ports: Ports,
    checks: Vec<RangeCheck>,
    any_check_fails: Field,
    /// Each buffer node, with nets whose sum is the number of tokens in it.
    fill: Vec<(usize, Vec<Net>)>,
    /// Each pipeline node, with the net of its first signal.
    pipelines: FxHashMap<usize, Net>,
}

impl<'d> Model<'d> {
    /// `design` is materialized, and `interface` is that of `top`. The model starts at power-up.
    pub fn new(design: &'d Design, top: usize, interface: &Interface) -> Result<Self, Diagnostic> {
        let flat = Flat::of(design, top)?;
        let mut cells = Cells::build(&flat, interface)?;
        let failures: Vec<Net> = cells.checks.iter().map(|check| check.fails).collect();
        let any_check_fails = cells.net.any(failures);
        let Cells { net, channels, ports, rams, driven, checks, fill, pipelines, .. } = cells;
        let wires = channels.iter().chain(&ports).flat_map(|w| [w.valid, w.ready, w.data]);
        let counts = fill.iter().flat_map(|(_, nets)| nets).copied();
        let pins = rams.iter().flat_map(|w| [w.enable, w.address, w.writes, w.written]);
        let watched = Vec::from_iter(wires.chain(pins).chain(counts).chain([any_check_fails]));
        let (machine, layout) = assemble::assemble(&net, &watched).ok_or_else(|| {
            Diagnostic::error(design.functions[top].span, "the circuit has a combinational loop")
        })?;
        let probe = |wires: &Wires| Probe {
            valid: layout.of(wires.valid)[0],
            ready: layout.of(wires.ready)[0],
            data: wires.data,
        };
        Ok(Self {
            channels: channels.iter().map(probe).collect(),
            ports: Ports::new(interface, &ports, &rams, &driven, &layout),
            any_check_fails: layout.of(any_check_fails)[0],
            flat,
            machine,
            layout,
            checks,
            fill,
            pipelines,
        })
    }

    pub fn flat(&self) -> &Flat<'d> {
        &self.flat
    }

    /// Powers up and resets. `seed` fills the registers that nothing initializes.
    pub fn reset(&mut self, seed: u64) {
        self.machine.power_up(seed);
    }

    /// Takes the signals that the outside drives from `pins`, and fills in the others. There is
    /// one for each of the interface's channels, then `RAM_PINS` for each of its RAM ports.
    /// Fails on a select or address out of range.
    #[inline]
    pub fn settle(&mut self, pins: &mut [Pin]) -> Result<(), Diagnostic> {
        let (program, ports, check) =
            (&mut self.machine.program, &self.ports, self.any_check_fails);
        let has_failed = match &mut self.machine.words {
            Words::Few(words) => ports.settle(program, &mut **words, pins, check),
            Words::Many(words) => ports.settle(program, &mut words[..], pins, check),
        };
        if has_failed { Err(self.range_fault()) } else { Ok(()) }
    }

    #[cold]
    fn range_fault(&self) -> Diagnostic {
        let failed = self.checks.iter().find(|check| self.read(check.fails).is_one());
        let check = failed.expect("the disjunction of the checks is set");
        self.flat.out_of_range(check.at, &self.read(check.value), check.bound)
    }

    /// The rising edge.
    #[inline]
    pub fn clock(&mut self) {
        self.machine.clock();
    }

    pub fn valid(&self, channel: usize) -> bool {
        self.machine.words.bit(self.channels[channel].valid)
    }

    pub fn ready(&self, channel: usize) -> bool {
        self.machine.words.bit(self.channels[channel].ready)
    }

    pub fn moves(&self, channel: usize) -> bool {
        self.valid(channel) && self.ready(channel)
    }

    pub fn data(&self, channel: usize) -> Bits {
        self.read(self.channels[channel].data)
    }

    pub fn pin(&self, channel: usize) -> Pin {
        Pin { valid: self.valid(channel), ready: self.ready(channel), data: self.data(channel) }
    }

    /// From now on computes every signal that `signal` can read, which is slower.
    pub fn show_signals(&mut self) {
        self.machine.show_all_nets();
    }

    /// How many ordinary cycles one of this circuit is worth: wide products and quotients take
    /// time with the square of their words.
    pub fn weight(&self) -> u64 {
        let general = self.machine.program.general.iter();
        let slow = general.filter(|op| op.operator == Operator::Mul || op.operator.is_division());
        1 + slow.map(|op| u64::from(op.result.1 / 128 * 2).pow(2)).sum::<u64>()
    }

    /// A signal inside a pipeline node, after `show_signals`.
    pub fn signal(&self, node: usize, signal: SignalId) -> Bits {
        self.read(Net::new(self.pipelines[&node].index() + signal.index()))
    }

    /// Each buffer node, with the number of tokens in it.
    pub fn buffered(&self) -> impl Iterator<Item = (usize, u64)> {
        let sum = |nets: &[Net]| nets.iter().map(|&net| self.read(net).low_word()).sum();
        self.fill.iter().map(move |(node, nets)| (*node, sum(nets)))
    }

    /// Everything that the model remembers.
    pub fn snapshot(&self) -> Snapshot {
        self.machine.snapshot()
    }

    #[inline]
    pub fn is_back_at(&self, snapshot: &Snapshot) -> bool {
        self.machine.is_back_at(snapshot)
    }

    fn read(&self, net: Net) -> Bits {
        self.machine.words.read(self.layout.of(net), self.layout.width(net))
    }
}
