//! A function's ports: their legal names, directions and bit layout.
//! `docs/reference/ports.md` has the rules.

mod keywords;
pub mod names;
mod ram;
pub mod registers;
mod wiring;

use std::ops::Range;

use crate::base::Name;
use crate::base::axi::{Beats, Part};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::memory::{MemoryInterface, MemoryKind};
use crate::base::types::{MemoryType, Type};
use crate::graph::{BusPort, Carries, Function, MemoryPorts, Op, Output, Param, ParamKind, Wiring};
use names::Scope;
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

/// A name that had to change.
#[derive(Clone, Debug)]
pub struct Rename {
    /// `function` or `port`.
    pub kind: &'static str,
    pub from: Name,
    pub to: String,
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

/// A parameter or an output: the channels that keep or change their name together.
struct Group {
    wanted: Name,
    /// Each channel's `name` holds only what follows the group's name.
    channels: Vec<ChannelPort>,
    rams: Vec<RamPins>,
}

impl Interface {
    /// A memory with channels has those of its `ExtMemory` node, so none before a kernel is lowered.
    pub fn of(function: &Function) -> Self {
        Self::of_module(function, names::legal(&function.name))
    }

    /// The same, where the function's module has been given this name.
    pub fn of_module(function: &Function, module: String) -> Self {
        let (groups, mut memories) = groups(function);
        let names = choose_names(&groups, &module);

        let named = std::iter::once(("function", &function.name, &module))
            .chain(groups.iter().zip(&names).map(|(group, name)| ("port", &group.wanted, name)));
        let renames = named
            .filter(|(_, wanted, name)| ***wanted != ***name)
            .map(|(kind, from, to)| Rename { kind, from: from.clone(), to: to.clone() })
            .collect();

        memories.iter_mut().for_each(|memory| memory.name = names[memory.param].clone());
        let (mut channels, mut rams) = (Vec::new(), Vec::new());
        for (group, name) in groups.into_iter().zip(&names) {
            if let Some(first) = group.rams.first() {
                memories[first.memory].rams = rams.len()..rams.len() + group.rams.len();
            }
            let named =
                |pins: RamPins| RamPins { prefix: format!("{name}{}", pins.prefix), ..pins };
            rams.extend(group.rams.into_iter().map(named));
            for channel in group.channels {
                let access = Access { request: channels.len(), reply: channels.len() + 1 };
                match channel.role {
                    Role::LoadAddress { memory, .. } => memories[memory].loads.push(access),
                    Role::Store { memory, .. } => memories[memory].stores.push(access),
                    _ => {}
                }
                channels.push(ChannelPort { name: format!("{name}{}", channel.name), ..channel });
            }
        }
        Self { module, channels, memories, rams, renames }
    }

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

fn groups(function: &Function) -> (Vec<Group>, Vec<MemoryPort>) {
    let mut ports = vec![MemoryPorts::default(); function.params.len()];
    for (_, node) in function.graph().into_iter().flat_map(|graph| graph.nodes()) {
        if let Op::ExtMemory { param, ports: found, .. } = node.op {
            ports[param] = found;
        }
    }
    let (mut groups, mut memories) = (Vec::new(), Vec::new());
    for (param, declared) in function.params.iter().enumerate() {
        let source_name = declared.name.clone();
        groups.push(match &declared.kind {
            ParamKind::Channel(ty) => {
                let Param { carries, wiring, float_words, .. } = *declared;
                Group::plain(source_name, ty, Role::Input(param), carries, wiring, float_words)
            }
            ParamKind::Memory(ty) => {
                let interface = declared.memory;
                let has_channels = interface.kind == MemoryKind::Channels;
                let ports = if has_channels { ports[param] } else { Default::default() };
                let channels = memory_channels(memories.len(), ty, ports);
                let rams = RamPins::all(memories.len(), ty, interface);
                let width = ty.element.width();
                let (name, ty, loads, stores) = (String::new(), ty.clone(), vec![], vec![]);
                memories.push(MemoryPort {
                    name,
                    source_name,
                    param,
                    ty,
                    float_words: declared.float_words,
                    loads,
                    stores,
                    interface,
                    parts: match &declared.parts[..] {
                        [] => vec![Part::whole(width)],
                        parts => parts.to_vec(),
                    },
                    rams: 0..0,
                });
                Group { rams, ..Group::of(declared.name.clone(), channels) }
            }
        });
    }
    for (position, output) in function.outputs.iter().enumerate() {
        let (name, role) = (output.name.clone(), Role::Output(position));
        let Output { carries, wiring, float_words, .. } = *output;
        groups.push(Group::plain(name, &output.ty, role, carries, wiring, float_words));
    }
    (groups, memories)
}

/// What follows the group's name, the payload and the role.
type Member = (String, Type, Role);

fn memory_channels(memory: usize, ty: &MemoryType, ports: MemoryPorts) -> Vec<Member> {
    let address = Type::of_width(ty.address_width());
    let request =
        Type::structure([("address".into(), address.clone()), ("data".into(), ty.element.clone())]);
    let loads = (0..ports.loads).flat_map(|port| {
        [
            (format!("_ld{port}_addr"), address.clone(), Role::LoadAddress { memory, port }),
            (format!("_ld{port}_data"), ty.element.clone(), Role::LoadData { memory, port }),
        ]
    });
    let stores = (0..ports.stores).flat_map(|port| {
        [
            (format!("_st{port}"), request.clone(), Role::Store { memory, port }),
            (format!("_st{port}_done"), Type::None, Role::StoreDone { memory, port }),
        ]
    });
    loads.chain(stores).collect()
}

impl Group {
    fn of(wanted: Name, members: impl IntoIterator<Item = Member>) -> Self {
        let channels = members.into_iter().map(|(name, ty, role)| ChannelPort {
            source_name: format!("{wanted}{name}").into(),
            name,
            ty,
            role,
            carries: Carries::Calls,
            wiring: Wiring::Plain,
            float_words: false,
        });
        Self { channels: channels.collect(), wanted, rams: Vec::new() }
    }

    /// One channel, with the group's own name.
    fn plain(
        wanted: Name,
        ty: &Type,
        role: Role,
        carries: Carries,
        wiring: Wiring,
        float_words: bool,
    ) -> Self {
        let mut group = Self::of(wanted, [(String::new(), ty.clone(), role)]);
        let channel = &mut group.channels[0];
        (channel.carries, channel.wiring, channel.float_words) = (carries, wiring, float_words);
        group
    }

    /// Takes the signals that the group has under `name`, if all of them are free.
    fn claim(&self, name: &str, scope: &mut Scope) -> bool {
        let named =
            |own: &ChannelPort| ChannelPort { name: format!("{name}{}", own.name), ..own.clone() };
        let channels = Vec::from_iter(self.channels.iter().map(named));
        let of_rams = signals(&[], &self.rams).map(|suffix| format!("{name}{suffix}"));
        let signals: Vec<String> = signals(&channels, &[]).chain(of_rams).collect();
        let free = signals.iter().all(|signal| scope.is_free(signal));
        if free {
            signals.into_iter().for_each(|signal| scope.reserve(&signal));
        }
        free
    }
}

/// Names that are fine as they stand go first, so that a renamed port never displaces one. The
/// ports of buses go before all, since tools find their signals by name.
fn choose_names(groups: &[Group], module: &str) -> Vec<String> {
    let mut scope = module_scope(module);
    let spelled: Vec<String> = groups.iter().map(|group| names::spell(&group.wanted)).collect();
    let is_bus = |&at: &usize| {
        groups[at].channels.iter().any(|channel| matches!(channel.carries, Carries::Bus(_)))
    };
    let (buses, others): (Vec<_>, Vec<_>) = (0..groups.len()).partition(is_bus);
    let mut kept = vec![false; groups.len()];
    for at in buses.into_iter().chain(others) {
        kept[at] = *spelled[at] == *groups[at].wanted && groups[at].claim(&spelled[at], &mut scope);
    }
    (groups.iter().zip(spelled).zip(kept))
        .map(|((group, name), kept)| match kept {
            true => name,
            false => scope.first_variant(name, |scope, name| group.claim(name, scope)),
        })
        .collect()
}

impl Rename {
    pub fn warning(&self, span: Span) -> Diagnostic {
        let Self { kind, from, to } = self;
        let why = if from.len() > names::LONGEST {
            "is too long"
        } else if names::spell(from) != **from {
            "is not a plain SystemVerilog identifier"
        } else if keywords::is_reserved(from) {
            "is a reserved word in SystemVerilog or its tools"
        } else {
            "clashes with another name"
        };
        Diagnostic::warning(
            span,
            format!("{kind} `{}` {why}, so it is named `{to}`", excerpt(from)),
        )
    }
}
