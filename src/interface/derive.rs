//! Derives the ports from a function's signature, and chooses their names.

use super::names::{self, Rename, Scope};
use super::{Access, ChannelPort, Interface, MemoryPort, RamPins, Role, module_scope, signals};
use crate::base::Name;
use crate::base::axi::Part;
use crate::base::memory::MemoryKind;
use crate::base::types::{MemoryType, Type};
use crate::graph::{Carries, Function, MemoryPorts, Op, Output, Param, ParamKind, Wiring};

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
                    Role::Input(_)
                    | Role::Output(_)
                    | Role::LoadData { .. }
                    | Role::StoreDone { .. } => {}
                }
                channels.push(ChannelPort { name: format!("{name}{}", channel.name), ..channel });
            }
        }
        Self { module, channels, memories, rams, renames }
    }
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
