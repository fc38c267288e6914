//! Connects a pipeline to the memory arguments behind channels, through ports that some accesses
//! share. It drives RAMs itself.

use std::collections::BTreeMap;

use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::diagnostic::Span;
use crate::base::memory::MemoryKind;
use crate::base::operator::{Operator, Predicate};
use crate::base::types::Type;
use crate::graph::{Buffer, BufferKind, ChannelId, Compute, Graph, MemoryPorts, Op, Purpose};
use crate::kernel::ir::{Action, Function, MemoryRef};
use crate::nest::{Memory, Storage};

/// The pipeline's channels for one access, or the same for one port.
#[derive(Clone, Copy)]
pub struct Client {
    /// The memory's position among the parameters, and the number of the port that it asks for.
    pub param: usize,
    pub port: u32,
    pub span: Span,
    pub address: ChannelId,
    /// Only a store has any.
    pub data: Option<ChannelId>,
    /// Has no producer yet.
    pub reply: ChannelId,
}

/// Whether a port stores, and its number.
type Port = (bool, u32);

pub fn connect(graph: &mut Graph, function: &Function, memories: &[Memory], clients: Vec<Client>) {
    let mut by_memory = vec![BTreeMap::<Port, Vec<Client>>::new(); function.params.len()];
    for client in clients {
        let port = (client.data.is_some(), client.port);
        by_memory[client.param].entry(port).or_default().push(client);
    }
    let mut stores_first = vec![None; function.params.len()];
    for action in function.instructions().map(|instruction| &instruction.action) {
        if let Some(MemoryRef::Param(position)) = action.access().map(|access| access.memory) {
            stores_first[position].get_or_insert(matches!(action, Action::Store { .. }));
        }
    }
    for memory in memories.iter().filter(|own| own.interface.kind != MemoryKind::Stream) {
        let (Storage::Argument { position, .. }, false) = (&memory.storage, memory.is_ram()) else {
            continue;
        };
        let mut by_port = std::mem::take(&mut by_memory[*position]);
        let lost = stores_first[*position].filter(|_| by_port.is_empty());
        for port in idle_ports(function, *position, lost) {
            by_port.entry(port).or_default();
        }
        if !by_port.is_empty() {
            connect_memory(graph, memory, *position, by_port);
        }
    }
}

/// The ports that an argument has even if no access is left on them: all that were given, or else
/// one, so that a memory that the source accesses does not vanish from the module's ports.
/// `lost` is set if the passes have removed every access, and says whether the first was a store.
fn idle_ports(function: &Function, position: usize, lost: Option<bool>) -> Vec<Port> {
    if let Some((_, ports)) = function.fixed_ports.iter().find(|(fixed, _)| *fixed == position) {
        let numbered =
            |is_store: bool, count: usize| (0..count as u32).map(move |number| (is_store, number));
        return numbered(false, ports.loads).chain(numbered(true, ports.stores)).collect();
    }
    lost.map(|is_store| (is_store, 0)).into_iter().collect()
}

fn connect_memory(
    graph: &mut Graph,
    memory: &Memory,
    param: usize,
    by_port: BTreeMap<Port, Vec<Client>>,
) {
    let (ty, address_width) = (&memory.ty, memory.address_width());
    let first_access = by_port.values().flatten().next();
    let span = first_access.map_or(memory.span, |client| client.span);
    let mut ports = MemoryPorts::default();
    let [mut stores, mut loads, mut replies]: [Vec<ChannelId>; 3] = Default::default();
    // An AXI manager takes the accesses in turn itself, and has room for their replies.
    let is_on_bus = memory.interface.kind == MemoryKind::Axi;
    let most = if is_on_bus { 1 } else { usize::MAX };
    let groups = by_port.iter().flat_map(|(&(is_store, _), clients)| {
        let idle = clients.is_empty().then_some(&[][..]);
        clients.chunks(most).chain(idle).map(move |clients| (is_store, clients))
    });
    for (is_store, clients) in groups {
        let latency = memory.latency(is_store);
        let reply_type = if is_store { Type::None } else { ty.element.clone() };
        let (address, data, reply) = match *clients {
            [] => {
                let mut never = |ty: Type| graph.add_value(Op::Never, &[], ty, span);
                let (address, data) =
                    (never(Type::Int(address_width)), is_store.then(|| never(ty.element.clone())));
                (address, data, graph.add_channel(reply_type, None))
            }
            [client] if is_on_bus => (client.address, client.data, client.reply),
            [client] => (client.address, client.data, early_replies(graph, client, latency)),
            _ => share(graph, clients, latency),
        };
        *if is_store { &mut ports.stores } else { &mut ports.loads } += 1;
        if is_store { &mut stores } else { &mut loads }.extend(data.into_iter().chain([address]));
        replies.push(reply);
    }
    replies.extend((0..ports.loads).map(|_| graph.add_channel(Type::None, None)));
    graph.add_node(
        Op::ExtMemory { param, ports, latency: memory.latency(true) },
        &[stores, loads].concat(),
        &replies,
        span,
    );
}

/// The channel for a client's replies. The pipeline takes each only after `latency` cycles, so a
/// faster memory needs somewhere to leave them, or it would stop taking requests.
fn early_replies(graph: &mut Graph, client: Client, latency: u32) -> ChannelId {
    if latency == 1 {
        return client.reply;
    }
    let reply = like(graph, client.reply);
    let fifo = Op::Buffer(Buffer::new(BufferKind::Fifo, latency, Purpose::HoldsReplies));
    graph.add_node(fifo, &[reply], &[client.reply], client.span);
    reply
}

fn like(graph: &mut Graph, channel: ChannelId) -> ChannelId {
    graph.add_channel(graph[channel].ty.clone(), graph[channel].name.clone())
}

/// One port's address, data and reply for several accesses. Each has room for all its replies, so
/// that none can hold up another's.
fn share(
    graph: &mut Graph,
    clients: &[Client],
    latency: u32,
) -> (ChannelId, Option<ChannelId>, ChannelId) {
    let (first, span) = (clients[0], clients[0].span);
    // An access has at most one request in each of its stages.
    let outstanding = latency + 1;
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
        graph.add_value(buffer(BufferKind::Queue, 2 * outstanding), &[turn], turn_type, span);
    let reply = like(graph, first.reply);
    for (number, client) in (0..).zip(clients) {
        let inputs = [is_number(graph, asked, number, span), reply];
        let sides = [like(graph, reply), like(graph, reply)];
        graph.add_node(Op::CondBranch, &inputs, &sides, span);
        graph.add_node(buffer(BufferKind::Fifo, outstanding), &sides[..1], &[client.reply], span);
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
