//! Keeps the calls of a graph that was not raised from racing on a memory.
//!
//! Control tokens order the accesses within a call, but little keeps the next call's first access
//! behind this call's last, and less once buffers are added. So each start waits for the finish of
//! the call before:
//!
//! ```text
//! %turn = buffer [1] seq %finish {initValues = [0]} : none
//! %admitted = join %start, %turn : none, none
//! ```
//!
//! That loses no token if every start leads to one finish, and if a call that never finishes for
//! want of an input would have stopped the later calls in the graph as written, too.

use std::borrow::Cow;

use slotmap::SecondaryMap;

use super::candidate::builder;
use super::invariants::Invariants;
use super::network::{Kind, Network, Place, Supply, Unit};
use super::normalize::{has_kernel_ports, normalize};
use super::trace::trace;
use super::waits::{START, Starved};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::types::Type;
use crate::graph::{
    Body, Buffer, ChannelId, Compute, Design, Function, Graph, MemoryPorts, Node, NodeId, Op,
};

pub struct CallOrder {
    /// Whether any function's calls were put in order.
    pub has_changed: bool,
    pub warnings: Vec<Diagnostic>,
}

/// Orders the calls of each function that needs it, and warns of those where it cannot.
pub fn order_calls(design: &mut Design) -> CallOrder {
    let (mut ordered, mut warnings) = (Vec::new(), Vec::new());
    for (position, function) in design.functions.iter().enumerate() {
        let Some(memory) = contended_memory(function) else { continue };
        match obstacle(design, position) {
            None => ordered.push(position),
            Some(obstacle) => warnings.push(warning(function, memory, obstacle)),
        }
    }
    ordered.iter().for_each(|&position| admit_one_at_a_time(&mut design.functions[position]));
    CallOrder { has_changed: !ordered.is_empty(), warnings }
}

/// Why waiting for the finish could lose tokens.
enum Obstacle {
    NotControlFlow,
    /// The channel input at this position.
    RunsOnWithout(usize),
}

/// The channels that start and finish a call of a function with a kernel's ports.
fn start_and_finish(function: &Function) -> Option<(ChannelId, ChannelId)> {
    let (mut start, mut finish) = (None, None);
    for (_, node) in function.graph()?.nodes() {
        match node.op {
            Op::Input(position) if position + 1 == function.params.len() => {
                start = Some(node.outputs()[0])
            }
            Op::Output(position) if position + 1 == function.outputs.len() => {
                finish = Some(node.inputs()[0])
            }
            _ => {}
        }
    }
    start.zip(finish).filter(|_| has_kernel_ports(function))
}

/// The place of a memory on which calls could race: it has a store and another port, or kernels
/// share it, and its accesses lie between the start and the finish of a call. A pipeline keeps its
/// own calls in order. So does, we assume, a graph with an initial control token, whose only use is
/// to pass a turn from one call to the next.
fn contended_memory(function: &Function) -> Option<Span> {
    let graph = function.graph()?;
    let is_contended = |ports: MemoryPorts| ports.stores > 0 && ports.stores + ports.loads > 1;
    let shared = function.shared_memories();
    let memories = graph.nodes().filter(|(_, node)| {
        node.op.memory_ports().is_some_and(is_contended)
            || node.op.handed_memories().iter().any(|own| shared.contains(own))
    });
    let mut memories = memories.peekable();
    memories.peek()?;
    let (start, finish) = start_and_finish(function)?;
    let passes_turns = |node: &Node| match &node.op {
        Op::Buffer(buffer) => buffer.initial.first().is_some_and(|token| token.width() == 0),
        op => matches!(op, Op::Pipeline(_)),
    };
    if graph.nodes().any(|(_, node)| passes_turns(node)) {
        return None;
    }
    let after_start = downstream(graph, start);
    let before_finish = upstream(graph, finish);
    let within_call =
        memories.find(|&(id, _)| after_start.contains_key(id) && before_finish.contains_key(id));
    within_call.map(|(_, node)| node.span)
}

fn reached<I: Iterator<Item = NodeId>>(
    first: NodeId,
    next: impl Fn(NodeId) -> I,
) -> SecondaryMap<NodeId, ()> {
    let (mut seen, mut pending) = (SecondaryMap::new(), vec![first]);
    while let Some(node) = pending.pop() {
        if seen.insert(node, ()).is_none() {
            pending.extend(next(node));
        }
    }
    seen
}

fn downstream(graph: &Graph, channel: ChannelId) -> SecondaryMap<NodeId, ()> {
    reached(graph.producer(channel).node, |node| {
        graph[node].outputs().iter().flat_map(|&output| graph[output].uses()).map(|port| port.node)
    })
}

fn upstream(graph: &Graph, channel: ChannelId) -> SecondaryMap<NodeId, ()> {
    reached(graph.producer(channel).node, |node| {
        graph[node].inputs().iter().map(|&input| graph.producer(input).node)
    })
}

fn obstacle(design: &Design, position: usize) -> Option<Obstacle> {
    let function = &design.functions[position];
    if is_chain_of_kernels(design, function) {
        return None;
    }
    let inlined = match function.callees().next() {
        None => Some(Cow::Borrowed(function)),
        Some(_) => normalize(design, position).map(Cow::Owned),
    };
    let unsafe_input = inlined.and_then(|function| input_that_calls_run_on_without(&function));
    unsafe_input.map_or(Some(Obstacle::NotControlFlow), |input| input.map(Obstacle::RunsOnWithout))
}

/// Whether kernels share a memory in a graph whose ops all give one token for each that they take.
fn is_chain_of_kernels(design: &Design, function: &Function) -> bool {
    let keeps_count = |(_, node): (NodeId, &Node)| match &node.op {
        Op::Instance { callee, .. } => matches!(design.functions[*callee].body, Body::Kernel),
        Op::Buffer(buffer) => buffer.initial.is_empty(),
        Op::Input(_) | Op::Output(_) | Op::Compute(_) | Op::Source | Op::Sink => true,
        op => matches!(op, Op::Fork | Op::Branch | Op::Sync | Op::Unpack | Op::StructExplode),
    };
    !function.shared_memories().is_empty() && function.nodes().all(keeps_count)
}

/// The first input without which later calls still go on, if any. The outer `None` means that the
/// graph cannot be traced, so that it is not known whether each start leads to one finish.
fn input_that_calls_run_on_without(function: &Function) -> Option<Option<usize>> {
    let network = Network::new(function.graph()?)?;
    let traced = trace(&network, builder(function)?, &Invariants::default(), 0)?;
    let graph = network.graph;
    let (start, finish) = start_and_finish(function)?;
    let (holding, before_finish) = (units_that_hold(&network, start), upstream(graph, finish));
    let is_harmless = |&input: &usize| {
        let call =
            Starved { function: &traced.function, record: &traced.record, input, side: None };
        !before_finish.contains_key(graph.producer(network.inputs[input]).node)
            || units_that_need(&network, network.inputs[input])
                .iter()
                .zip(&holding)
                .any(|(a, b)| a & b)
            || call.shows_nothing_from(START)
            || call.stops_the_next_call(&network)
    };
    Some((0..network.inputs.len() - 1).find(|input| !is_harmless(input)))
}

/// Marks the units that a token on `channel` reaches through the places that `passes` allows.
fn units_reached(
    network: &Network,
    channel: ChannelId,
    passes: impl Fn(&Place, &Unit) -> Reach,
) -> Vec<bool> {
    let (mut pending, mut reached) = (vec![channel], vec![false; network.units.len()]);
    while let Some(channel) = pending.pop() {
        for place in network.readers(channel).iter().map(|&place| &network.places[place]) {
            let unit = &network.units[place.unit];
            let reach = passes(place, unit);
            if reach != Reach::Not
                && !std::mem::replace(&mut reached[place.unit], true)
                && reach == Reach::Through
            {
                pending.extend(&unit.outputs);
            }
        }
    }
    reached
}

#[derive(PartialEq)]
enum Reach {
    Not,
    Unit,
    /// The unit, and what its outputs lead to.
    Through,
}

fn needs_every_input(unit: &Unit) -> bool {
    unit.inputs.len() == 1 || !matches!(unit.kind, Kind::Mux | Kind::Merge)
}

/// Marks the units that must fire before the start's port can offer its next token: its readers,
/// and theirs as far as nothing on the way can store a token or send it elsewhere.
fn units_that_hold(network: &Network, start: ChannelId) -> Vec<bool> {
    units_reached(network, start, |place, unit| match unit.kind {
        _ if place.is_buffered || !needs_every_input(unit) => Reach::Not,
        Kind::Apply(_) | Kind::Constant(_) | Kind::Pass(_) | Kind::Merge | Kind::Mux => {
            Reach::Through
        }
        Kind::Branch | Kind::Load(..) | Kind::Store(..) | Kind::Output(_) => Reach::Unit,
    })
}

/// Marks the units that cannot fire in a call that lacks a token on `input`.
fn units_that_need(network: &Network, input: ChannelId) -> Vec<bool> {
    units_reached(network, input, |place, unit| {
        match needs_every_input(unit) && place.supply == Supply::Produced {
            true => Reach::Through,
            false => Reach::Not,
        }
    })
}

fn admit_one_at_a_time(function: &mut Function) {
    let Some(((start, finish), graph)) = start_and_finish(function).zip(function.graph_mut())
    else {
        return;
    };
    let turn = graph.add_value(
        Op::Buffer(Buffer::with_one_token()),
        &[finish],
        Type::None,
        graph.span_of(finish),
    );
    graph.set_name(turn, Some("turn".into()));
    let join = graph.insert_after(start, Op::Compute(Compute::Join));
    graph.set_inputs(join, &[start, turn]);
}

fn warning(function: &Function, memory: Span, obstacle: Obstacle) -> Diagnostic {
    let start = excerpt(&function.params[function.params.len() - 1].name);
    let finish = excerpt(&function.outputs[function.outputs.len() - 1].name);
    let (cause, advice) = match obstacle {
        Obstacle::NotControlFlow => (
            format!(
                "it could not be shown that each token on `{start}` leads to one on `{finish}`"
            ),
            String::new(),
        ),
        Obstacle::RunsOnWithout(input) => {
            let mut channels =
                function.params.iter().filter(|param| param.kind.channel().is_some());
            let name = excerpt(channels.nth(input).map_or("", |param| &param.name));
            (
                format!(
                    "while a call waits for `{name}` the graph goes on with later calls, and holding them back could lose tokens"
                ),
                format!("pass `{name}` and `{start}` through one `sync`, or "),
            )
        }
    };
    let message = format!(
        "calls of `@{}` that overlap may race on this memory: {cause}",
        excerpt(&function.name)
    );
    Diagnostic::warning(memory, message).with_help(format!(
        "{advice}build the `func.func` that the graph was made from, or send a token on `{start}` only once the last call has sent `{finish}`"
    ))
}
