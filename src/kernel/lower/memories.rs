//! A kernel's memories, and the ports through which its accesses reach them.

use std::collections::BTreeMap;

use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::diagnostic::Span;
use crate::base::operator::{Operator, Predicate};
use crate::base::types::{MemoryType, Type};
use crate::graph::{
    self, Buffer, BufferKind, ChannelId, Compute, Graph, MemoryPorts, Op, ParamKind, Purpose,
};
use crate::kernel::ir::{Action, Function, MemoryRef, Module};
use crate::nest;
use crate::schedule::Access;

/// An access has at most one request in each of its two stages.
const OUTSTANDING: u32 = 2;

/// The pipeline's channels for one access, or the same for one port.
#[derive(Clone, Copy)]
pub struct Client {
    pub access: Access,
    pub address: ChannelId,
    pub data: Option<ChannelId>,
    /// Has no producer yet.
    pub reply: ChannelId,
}

/// The memory parameters, then the local memories.
pub struct Memories<'a> {
    module: &'a Module,
    function: &'a Function,
    all: Vec<(MemoryRef, &'a MemoryType)>,
}

impl<'a> Memories<'a> {
    pub fn of(module: &'a Module) -> Self {
        let function = &module.functions[0];
        let params =
            function.params.iter().enumerate().filter_map(|(position, param)| match param {
                ParamKind::Memory(ty) => Some((MemoryRef::Param(position), ty)),
                ParamKind::Channel(_) => None,
            });
        let locals =
            module.memories.iter().enumerate().map(|(i, local)| (MemoryRef::Local(i), &local.ty));
        Self { module, function, all: params.chain(locals).collect() }
    }

    pub fn position(&self, memory: MemoryRef) -> usize {
        self.all.partition_point(|&(other, _)| other < memory)
    }

    pub fn shape(&self, position: usize) -> nest::Memory {
        let (memory, ty) = self.all[position];
        nest::Memory { size: ty.size(), internal: matches!(memory, MemoryRef::Local(_)) }
    }

    pub fn shapes(&self) -> Vec<nest::Memory> {
        (0..self.all.len()).map(|position| self.shape(position)).collect()
    }

    pub fn element(&self, position: usize) -> Type {
        self.all[position].1.element.clone()
    }

    pub fn name(&self, position: usize, signature: &graph::Function) -> Name {
        match self.all[position].0 {
            MemoryRef::Param(param) => signature.params[param].name.clone(),
            MemoryRef::Local(local) => self.module.memories[local].name.clone(),
        }
    }

    pub fn connect(&self, graph: &mut Graph, clients: Vec<Client>) {
        let mut by_memory = vec![BTreeMap::<(bool, u32), Vec<Client>>::new(); self.all.len()];
        for client in clients {
            let Access { site, is_store, .. } = client.access;
            by_memory[site.memory].entry((is_store, site.number)).or_default().push(client);
        }
        let mut stores_first = vec![None; self.all.len()];
        for action in self.function.instructions().map(|instruction| &instruction.action) {
            if let Some(access) = action.access() {
                let is_store = matches!(action, Action::Store { .. });
                stores_first[self.position(access.memory)].get_or_insert(is_store);
            }
        }
        for (position, mut by_port) in by_memory.into_iter().enumerate() {
            let lost = stores_first[position].filter(|_| by_port.is_empty());
            for port in self.idle_ports(position, lost) {
                by_port.entry(port).or_default();
            }
            if !by_port.is_empty() {
                self.connect_memory(graph, position, by_port);
            }
        }
    }

    /// The ports that a memory has even if no access is left on them: all that were given, or else
    /// one, so that a memory that the source accesses does not vanish from the module's ports.
    /// For a memory that has `lost` all its accesses, that says whether the first was a store.
    fn idle_ports(&self, position: usize, lost: Option<bool>) -> Vec<(bool, u32)> {
        let MemoryRef::Param(param) = self.all[position].0 else { return Vec::new() };
        if let Some((_, ports)) =
            self.function.fixed_ports.iter().find(|(fixed, _)| *fixed == param)
        {
            let numbered = |is_store: bool, count: usize| {
                (0..count as u32).map(move |number| (is_store, number))
            };
            return numbered(false, ports.loads).chain(numbered(true, ports.stores)).collect();
        }
        lost.map(|is_store| (is_store, 0)).into_iter().collect()
    }

    fn connect_memory(
        &self,
        graph: &mut Graph,
        position: usize,
        by_port: BTreeMap<(bool, u32), Vec<Client>>,
    ) {
        let ((memory, ty), address_width) =
            (self.all[position], self.shape(position).address_width());
        let span = match memory {
            MemoryRef::Param(_) => {
                by_port.values().flatten().next().map_or(self.function.span, |c| c.access.span)
            }
            MemoryRef::Local(local) => self.module.memories[local].span,
        };
        let mut ports = MemoryPorts::default();
        let [mut stores, mut loads, mut replies]: [Vec<ChannelId>; 3] = Default::default();
        for ((is_store, _), clients) in by_port {
            let reply_type = if is_store { Type::None } else { ty.element.clone() };
            let (address, data, reply) = match clients[..] {
                [] => {
                    let mut never = |ty: Type| graph.add_value(Op::Never, &[], ty, span);
                    let (address, data) = (
                        never(Type::Int(address_width)),
                        is_store.then(|| never(ty.element.clone())),
                    );
                    (address, data, graph.add_channel(reply_type, None))
                }
                [Client { address, data, reply, .. }] => (address, data, reply),
                _ => share(graph, &clients),
            };
            *if is_store { &mut ports.stores } else { &mut ports.loads } += 1;
            if is_store { &mut stores } else { &mut loads }
                .extend(data.into_iter().chain([address]));
            replies.push(reply);
        }
        replies.extend((0..ports.loads).map(|_| graph.add_channel(Type::None, None)));
        let op = match memory {
            MemoryRef::Param(param) => Op::ExtMemory { param, ports },
            MemoryRef::Local(local) => {
                let contents = self.module.memories[local].contents.clone();
                Op::Memory(Box::new(graph::Memory { ty: ty.clone(), ports, contents }))
            }
        };
        graph.add_node(op, &[stores, loads].concat(), &replies, span);
    }
}

/// One port's address, data and reply for several accesses. Each has room for all its replies, so
/// that none can hold up another's.
fn share(graph: &mut Graph, clients: &[Client]) -> (ChannelId, Option<ChannelId>, ChannelId) {
    let (first, span) = (clients[0], clients[0].access.span);
    let like = |graph: &mut Graph, channel: ChannelId| {
        graph.add_channel(graph[channel].ty.clone(), graph[channel].name.clone())
    };
    let buffer =
        |kind: BufferKind, slots: u32| Op::Buffer(Buffer::new(kind, slots, Purpose::SharesPort));
    let turn_type = Type::Int(bits_to_count(clients.len() as u64));

    let addresses: Vec<ChannelId> = clients.iter().map(|client| client.address).collect();
    let (address, turn) =
        (like(graph, first.address), graph.add_channel(turn_type.clone(), Some("turn".into())));
    graph.add_node(Op::ControlMerge, &addresses, &[address, turn], span);
    let data = first.data.map(|data| {
        let choices = clients.iter().filter_map(|client| client.data);
        let (inputs, chosen): (Vec<_>, _) =
            (std::iter::once(turn).chain(choices).collect(), like(graph, data));
        graph.add_node(Op::Mux, &inputs, &[chosen], span);
        chosen
    });

    let asked =
        graph.add_value(buffer(BufferKind::Queue, 2 * OUTSTANDING), &[turn], turn_type, span);
    let reply = like(graph, first.reply);
    for (number, client) in (0..).zip(clients) {
        let inputs = [is_number(graph, asked, number, span), reply];
        let sides = [like(graph, reply), like(graph, reply)];
        graph.add_node(Op::CondBranch, &inputs, &sides, span);
        graph.add_node(buffer(BufferKind::Fifo, OUTSTANDING), &sides[..1], &[client.reply], span);
    }
    (address, data, reply)
}

fn is_number(graph: &mut Graph, channel: ChannelId, number: u64, span: Span) -> ChannelId {
    let ty = graph[channel].ty.clone();
    let constant = Op::Compute(Compute::Constant(Bits::new(ty.width(), number)));
    let constant = graph.add_value(constant, &[], ty, span);
    let equal = Op::Compute(Compute::Arith(Operator::Compare(Predicate::Eq)));
    graph.add_value(equal, &[channel, constant], Type::BOOL, span)
}
