//! A function's ports: their legal names, directions and bit layout.
//! `docs/reference/ports.md` has the rules.

mod derive;
mod keywords;
pub mod names;
mod ram;
pub mod registers;
mod wiring;

use std::ops::Range;

use crate::base::Name;
use crate::base::axi::{Beats, Part};
use crate::base::memory::{MemoryInterface, MemoryKind};
use crate::base::types::{MemoryType, Type};
use crate::graph::{BusPort, Carries, Wiring};
use names::{Rename, Scope};
pub use ram::RamPins;
pub use wiring::PayloadSignal;

pub const CLOCK: &str = "clock";
pub const RESET: &str = "reset";

#[derive(Clone, Debug)]
pub struct Interface {
    /// The module's name when the function is the top or an outside module.
    pub module: String,
    /// Parameters in order, each memory's channels in its place, then the outputs.
    pub channels: Vec<ChannelPort>,
    /// Every memory parameter, with or without ports.
    pub memories: Vec<MemoryPort>,
    /// Memory by memory, then bank by bank.
    pub rams: Vec<RamPins>,
    pub renames: Vec<Rename>,
}

/// The signals `name` (unless the type has no bits), `name_valid` and `name_ready`. They are the
/// ports if its wiring is plain, and else wires behind the ports.
#[derive(Clone, Debug)]
pub struct ChannelPort {
    pub name: String,
    /// The name that the source asked for.
    pub source_name: Name,
    pub ty: Type,
    pub role: Role,
    pub carries: Carries,
    pub wiring: Wiring,
    /// As in `Param`.
    pub float_words: bool,
}

/// `memory` is a position in `Interface::memories`, and `port` counts its loads or its stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A position in `Function::params`.
    Input(usize),
    /// A position in `Function::outputs`.
    Output(usize),
    LoadAddress {
        memory: usize,
        port: usize,
    },
    LoadData {
        memory: usize,
        port: usize,
    },
    /// A struct of `address` (high bits) and `data`.
    Store {
        memory: usize,
        port: usize,
    },
    StoreDone {
        memory: usize,
        port: usize,
    },
}

#[derive(Clone, Debug)]
pub struct MemoryPort {
    /// What its channels' names start with.
    pub name: String,
    pub source_name: Name,
    /// A position in `Function::params`.
    pub param: usize,
    pub ty: MemoryType,
    /// As in `Param`.
    pub float_words: bool,
    pub loads: Vec<Access>,
    pub stores: Vec<Access>,
    pub interface: MemoryInterface,
    /// How an element lies in a memory on AXI.
    pub parts: Vec<Part>,
    /// Positions in `Interface::rams`.
    pub rams: Range<usize>,
}

/// Positions in `Interface::channels`.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub request: usize,
    pub reply: usize,
}

impl MemoryPort {
    pub fn beats(&self) -> Beats {
        self.interface.beats(&self.ty)
    }
}

impl ChannelPort {
    /// Whether tokens enter the module here.
    pub fn is_input(&self) -> bool {
        match self.role {
            Role::Input(_) | Role::LoadData { .. } | Role::StoreDone { .. } => true,
            Role::Output(_) | Role::LoadAddress { .. } | Role::Store { .. } => false,
        }
    }

    pub fn memory(&self) -> Option<usize> {
        match self.role {
            Role::Input(_) | Role::Output(_) => None,
            Role::LoadAddress { memory, .. }
            | Role::LoadData { memory, .. }
            | Role::Store { memory, .. }
            | Role::StoreDone { memory, .. } => Some(memory),
        }
    }

    /// Whether it carries the elements of a memory that is a stream, or belongs to a bus. Vector
    /// files list no tokens for such a channel.
    pub fn is_added(&self) -> bool {
        matches!(self.carries, Carries::Elements(_) | Carries::Bus(_))
    }

    /// The payload's signal, unless it has no bits.
    pub fn data(&self) -> Option<&str> {
        (self.ty.width() > 0).then_some(&self.name)
    }

    pub fn valid(&self) -> String {
        format!("{}_valid", self.name)
    }

    pub fn ready(&self) -> String {
        format!("{}_ready", self.name)
    }

    pub fn signals(&self) -> impl Iterator<Item = String> {
        let outer = (self.wiring != Wiring::Plain).then(|| self.port_signals());
        let outer = outer.into_iter().flatten().map(|signal| signal.name);
        self.data().map(String::from).into_iter().chain([self.valid(), self.ready()]).chain(outer)
    }
}

impl Interface {
    /// The ports of the wrapper `module`, in which each memory has RAM ports with these prefixes in
    /// place of its channels.
    pub fn wrapped<'a>(
        mut self,
        module: &str,
        prefixes: impl Iterator<Item = &'a [String]>,
    ) -> Self {
        self.channels.retain(|channel| channel.memory().is_none());
        for (position, (memory, prefixes)) in self.memories.iter_mut().zip(prefixes).enumerate() {
            (memory.loads, memory.stores) = Default::default();
            memory.rams = self.rams.len()..self.rams.len() + prefixes.len();
            let two = MemoryInterface { kind: MemoryKind::Dual, ..memory.interface };
            let pins = RamPins::all(position, &memory.ty, two).into_iter().zip(prefixes);
            self.rams.extend(pins.map(|(pins, prefix)| RamPins { prefix: prefix.clone(), ..pins }));
        }
        Self { module: module.into(), ..self }
    }

    /// The memory that is the function's parameter at this position.
    pub fn memory_of(&self, param: usize) -> &MemoryPort {
        &self.memories[self.memories.partition_point(|memory| memory.param < param)]
    }

    /// The position in `channels` of a port that a bus has added.
    pub fn bus_port(&self, port: BusPort) -> Option<usize> {
        self.channels.iter().position(|channel| channel.carries == Carries::Bus(port))
    }

    /// The position in `rams` of a bank's first port.
    pub fn first_port(&self, param: usize, bank: u32) -> usize {
        let memory = self.memory_of(param);
        memory.rams.start + bank as usize * memory.interface.kind.ports()
    }

    /// The name of every signal but the clock and the reset.
    pub fn signals(&self) -> impl Iterator<Item = String> {
        signals(&self.channels, &self.rams)
    }

    /// The channel parameters in order, without the added ones.
    pub fn inputs(&self) -> impl Iterator<Item = &ChannelPort> {
        self.channels
            .iter()
            .filter(|channel| matches!(channel.role, Role::Input(_)) && !channel.is_added())
    }

    /// The function's outputs in order, without the added ones.
    pub fn outputs(&self) -> impl Iterator<Item = &ChannelPort> {
        self.all_outputs().filter(|channel| !channel.is_added())
    }

    /// One for each of the function's outputs, in order.
    pub fn all_outputs(&self) -> impl Iterator<Item = &ChannelPort> {
        self.channels.iter().filter(|channel| matches!(channel.role, Role::Output(_)))
    }

    /// The names that a module with these ports has taken.
    pub fn scope(&self) -> Scope {
        let mut scope = module_scope(&self.module);
        self.signals().for_each(|name| scope.reserve(&name));
        scope
    }
}

fn signals(channels: &[ChannelPort], rams: &[RamPins]) -> impl Iterator<Item = String> {
    let of_rams = rams.iter().flat_map(RamPins::signals).map(|signal| signal.name);
    channels.iter().flat_map(ChannelPort::signals).chain(of_rams)
}

/// Verilator refuses a signal that has the name of its top module.
fn module_scope(module: &str) -> Scope {
    let mut scope = Scope::default();
    [CLOCK, RESET, module].into_iter().for_each(|name| scope.reserve(name));
    scope
}
