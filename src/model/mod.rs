//! The cycle model: runs the final graph clock by clock, and knows nothing of the emitter.
//!
//! `cells` turns each op into gates and registers, `order` and `assemble` make them instructions
//! on 64-bit words, and `machine` runs those once a cycle.

mod assemble;
mod buffers;
mod cells;
mod logic;
mod machine;
mod memories;
mod netlist;
mod order;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::graph::Design;
use crate::graph::flat::Flat;
use crate::graph::pipeline::SignalId;
use crate::interface::Interface;
use assemble::Layout;
use cells::{Cells, RangeCheck, Wires};
pub use machine::Snapshot;
use machine::{Machine, Slot};
use netlist::Net;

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
    valid: Slot,
    ready: Slot,
    data: Net,
    /// The data's slot and width, if it is one word.
    word: Option<(Slot, u32)>,
}

/// A cycle is `settle`, any number of reads, then `clock`.
/// Channels and nodes are known by their positions in `flat()`.
pub struct Model<'d> {
    flat: Flat<'d>,
    machine: Machine,
    layout: Layout,
    channels: Vec<Probe>,
    /// One for each channel of the interface, and whether tokens enter there.
    ports: Vec<(Probe, bool)>,
    checks: Vec<RangeCheck>,
    any_check_fails: Slot,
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
        let Cells { net, channels, ports, checks, fill, pipelines, .. } = cells;
        let (machine, layout) = assemble::assemble(&net).ok_or_else(|| {
            Diagnostic::error(design.functions[top].span, "the circuit has a combinational loop")
        })?;
        let probe = |wires: &Wires| Probe {
            valid: layout.slots(wires.valid)[0],
            ready: layout.slots(wires.ready)[0],
            data: wires.data,
            word: <[Slot; 1]>::try_from(layout.slots(wires.data))
                .ok()
                .map(|[slot]| (slot, layout.width(wires.data))),
        };
        let directions = interface.channels.iter().map(|port| port.is_input());
        Ok(Self {
            channels: channels.iter().map(probe).collect(),
            ports: ports.iter().map(probe).zip(directions).collect(),
            any_check_fails: layout.slots(any_check_fails)[0],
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

    /// Takes the signals that the outside drives from `pins`, which are in the order of the
    /// interface's channels, and fills in the others. Fails on a select or address out of range.
    pub fn settle(&mut self, pins: &mut [Pin]) -> Result<(), Diagnostic> {
        for ((probe, enters), pin) in self.ports.iter().zip(&*pins) {
            if *enters {
                self.machine[probe.valid] = pin.valid.into();
                match probe.word {
                    Some((slot, _)) => self.machine[slot] = pin.data.low_word(),
                    None if pin.data.width() == 0 => {}
                    None => self.machine.write(self.layout.slots(probe.data), &pin.data),
                }
            } else {
                self.machine[probe.ready] = pin.ready.into();
            }
        }
        self.machine.settle();
        for ((probe, enters), pin) in self.ports.iter().zip(pins) {
            if *enters {
                pin.ready = self.machine[probe.ready] != 0;
            } else {
                pin.valid = self.machine[probe.valid] != 0;
                if pin.valid {
                    match probe.word {
                        Some((slot, width)) => {
                            pin.data.assign(&Bits::new(width.min(64), self.machine[slot]))
                        }
                        None => pin.data = self.read(probe.data),
                    }
                }
            }
        }
        match self.machine[self.any_check_fails] {
            0 => Ok(()),
            _ => Err(self.range_fault()),
        }
    }

    fn range_fault(&self) -> Diagnostic {
        let failed = self.checks.iter().find(|check| self.read(check.fails).is_one());
        let check = failed.expect("the disjunction of the checks is set");
        self.flat.out_of_range(check.at, &self.read(check.value), check.bound)
    }

    /// The rising edge.
    pub fn clock(&mut self) {
        self.machine.clock();
    }

    pub fn valid(&self, channel: usize) -> bool {
        self.machine[self.channels[channel].valid] != 0
    }

    pub fn ready(&self, channel: usize) -> bool {
        self.machine[self.channels[channel].ready] != 0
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

    /// A signal inside a pipeline node.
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

    pub fn is_back_at(&self, snapshot: &Snapshot) -> bool {
        self.machine.is_back_at(snapshot)
    }

    fn read(&self, net: Net) -> Bits {
        self.machine.read(self.layout.slots(net), self.layout.width(net))
    }
}
