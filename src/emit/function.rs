//! The module for one function: a set of wires for each channel, and statements for each node.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::cell::Cell;
use super::expression::zeros;
use super::instance::Pin;
use super::library::Library;
use super::module::Module;
use super::ops::{self, Link};
use super::{Names, Options, bus_ports, constants, pipeline};
use crate::graph::{Carries, ChannelId, Function, Graph, Node, NodeId, Op, Wiring};
use crate::interface::{ChannelPort, Interface, Role};

/// How a function looks from outside.
pub struct Signature {
    pub module: String,
    pub interface: Interface,
}

/// The names of a function's channels, in one string.
#[derive(Clone, Debug, Default)]
pub struct ChannelNames {
    text: String,
    /// Where each name starts, how long it is, and whether the channel has a payload.
    entries: SecondaryMap<ChannelId, (usize, u16, bool)>,
}

impl ChannelNames {
    /// The name, and whether the channel has a payload.
    pub fn get(&self, channel: ChannelId) -> (&str, bool) {
        let (start, length, has_data) = self.entries[channel];
        (&self.text[start..start + usize::from(length)], has_data)
    }

    pub fn contains(&self, channel: ChannelId) -> bool {
        self.entries.contains_key(channel)
    }

    fn insert(&mut self, graph: &Graph, channel: ChannelId, name: &str) {
        let length = u16::try_from(name.len()).expect("names are cut far shorter");
        self.entries.insert(channel, (self.text.len(), length, graph[channel].ty.width() > 0));
        self.text.push_str(name);
    }
}

struct Writer<'a> {
    graph: &'a Graph,
    interface: &'a Interface,
    /// The port of each of the function's outputs.
    results: Vec<&'a ChannelPort>,
    /// For each function of the design that the top reaches.
    signatures: &'a [Option<Signature>],
    pipelines: SecondaryMap<NodeId, pipeline::Written>,
    channels: ChannelNames,
    extreme: SecondaryMap<ChannelId, ()>,
}

pub fn write(
    library: &mut Library,
    (function, graph): (&Function, &Graph),
    own: &Signature,
    signatures: &[Option<Signature>],
    options: &Options,
) -> Names {
    let nodes = graph.nodes_in_source_order();
    let mut pipelines = SecondaryMap::new();
    for (id, node) in graph.nodes() {
        if let Op::Pipeline(unit) = &node.op {
            pipelines.insert(
                id,
                pipeline::write(library, (&function.name, &own.interface), graph, node, unit),
            );
        }
    }

    let (file, line) = library.place(function.span);
    let about = format!("The function at {file}:{line}.");
    let interface = &own.interface;
    let mut module = Module::new(library, interface.scope());
    // Each bus stands together, after the ports of the source.
    let mut ports = Vec::from_iter(&interface.channels);
    ports.sort_by_key(|port| matches!(port.carries, Carries::Bus(_)).then_some(&port.name));
    ports.iter().for_each(|port| bus_ports::declare(&mut module, port));
    interface.rams.iter().for_each(|pins| module.ram_port(pins));
    ports.iter().for_each(|port| bus_ports::connect(&mut module, port));
    let entries = SecondaryMap::with_capacity(graph.channels().len());
    let (results, channels) =
        (interface.all_outputs().collect(), ChannelNames { text: String::new(), entries });
    let mut writer = Writer {
        graph,
        interface,
        results,
        signatures,
        pipelines,
        channels,
        extreme: constants::may_be_extreme(graph),
    };
    writer.name_ports();
    writer.declare_channels(&mut module, &nodes);
    let instances = nodes.iter().filter_map(|&(id, _)| Some((id, writer.node(&mut module, id)?)));
    let instances = instances.collect();
    writer.tie_off_idle_rams(&mut module);
    if options.assertions {
        writer.assertions(&mut module, &nodes);
    }
    module.finish(own.module.clone(), &about);
    Names { channels: writer.channels, instances }
}

impl Writer<'_> {
    /// A port is its channel's wires, unless that would lose the source's name for a result.
    fn name_ports(&mut self) {
        let mut params = Vec::new();
        for port in &self.interface.channels {
            if let Role::Input(param) = port.role {
                params.resize(param + 1, &port.name);
            }
        }
        for (_, node) in self.graph.nodes() {
            if let Op::Input(param) = node.op {
                self.channels.insert(self.graph, node.outputs()[0], params[param]);
            } else if let Op::Output(position) = node.op {
                let (channel, port) = (node.inputs()[0], self.results[position]);
                let nameless = self.graph[channel].name.as_ref().is_none_or(|n| **n == port.name);
                if nameless && !self.channels.contains(channel) {
                    self.channels.insert(self.graph, channel, &port.name);
                }
            }
        }
    }

    /// Forks and buffers repeat their input's name, so the other ops choose first.
    fn declare_channels(&mut self, module: &mut Module, nodes: &[(NodeId, &Node)]) {
        let graph = self.graph;
        let name_of = |&channel: &ChannelId| graph[channel].name.as_deref();
        let mut declare = |names: &mut ChannelNames, id: ChannelId, op: &'static str| {
            let data = module.library.types.payload(&graph[id].ty);
            names.insert(graph, id, &module.channel(name_of(&id).unwrap_or(op), data));
        };
        let mut repeated = Vec::new();
        for (_, node) in nodes {
            let carried = node.inputs().first().and_then(name_of);
            for &id in node.outputs() {
                match name_of(&id) {
                    _ if self.channels.contains(id) || graph.is_tied_off(id) => {}
                    name if name.is_none() || name == carried => {
                        repeated.push((id, node.op.name()))
                    }
                    _ => declare(&mut self.channels, id, node.op.name()),
                }
            }
        }
        repeated.into_iter().for_each(|(id, op)| declare(&mut self.channels, id, op));
    }

    /// Without those that are tied off.
    fn links(&self, channels: &[ChannelId]) -> SmallVec<[Link<'_>; 4]> {
        let built = channels.iter().filter(|&&id| self.channels.contains(id));
        built
            .map(|&id| Link {
                name: self.channels.get(id).0,
                ty: &self.graph[id].ty,
                may_be_extreme: self.extreme.contains_key(id),
            })
            .collect()
    }

    fn tie_off_idle_rams(&self, module: &mut Module) {
        let mut is_idle = vec![true; self.interface.rams.len()];
        let driven = self.pipelines.values().flat_map(|pipeline| &pipeline.rams);
        driven.for_each(|&(position, _)| is_idle[position] = false);
        if is_idle.contains(&true) {
            module.section("Idle RAM ports");
        }
        let idle = self.interface.rams.iter().zip(is_idle).filter(|(_, is_idle)| *is_idle);
        for signal in idle.flat_map(|(pins, _)| pins.signals()) {
            match signal.is_input {
                true => module.unread(signal.name),
                false => module.assign(signal.name, zeros(signal.width)),
            }
        }
    }

    /// Watches every channel but a lazy fork's results, whose valid may fall.
    fn assertions(&self, module: &mut Module, nodes: &[(NodeId, &Node)]) {
        let steady = nodes.iter().filter(|(_, node)| !matches!(node.op, Op::LazyFork));
        let inside = steady.filter(|(_, node)| !matches!(node.op, Op::Input(_)));
        let incoming = self
            .interface
            .channels
            .iter()
            .filter(|port| port.is_input() && port.wiring != Wiring::Register);
        let links =
            incoming.map(Link::from).chain(inside.flat_map(|(_, n)| self.links(n.outputs())));
        module.section("Protocol assertions");
        module.simulation_only(|module| {
            for link in links {
                let data = Pin::Signal("channel", if link.has_data() { link.name } else { "1'b0" });
                let pins = [data, Pin::Handshake("channel", &[link.name])];
                module.cell(
                    Cell::Protocol,
                    link.name,
                    &[("WIDTH", &link.ty.width().max(1))],
                    &pins,
                );
            }
        });
    }

    /// Returns the instance's name if the node is an instance of a function.
    fn node(&self, module: &mut Module, id: NodeId) -> Option<String> {
        let node = &self.graph[id];
        let (inputs, outputs) = (self.links(node.inputs()), self.links(node.outputs()));
        match node.op {
            Op::Input(_) => return None,
            Op::Sink if inputs.is_empty() => return None,
            Op::Output(position) if self.results[position].name == inputs[0].name => return None,
            _ => module.section_at(node.op.name(), node.span),
        }
        match node.op {
            Op::Output(position) => ops::wire(module, inputs[0], self.results[position].into()),
            Op::ExtMemory { param, .. } => {
                let memory = self.interface.memory_of(param);
                let is_tied_off = |output: usize| self.graph.is_tied_off(node.outputs()[output]);
                ops::external_memory(
                    module,
                    self.interface,
                    memory,
                    (&inputs, &outputs),
                    is_tied_off,
                );
            }
            Op::Instance { callee, .. } => {
                let callee = self.signatures[callee].as_ref().expect("the top reaches a callee");
                let ports = callee.interface.channels.iter().map(|port| &port.name);
                let kind = &callee.interface.module;
                return Some(instance(
                    module,
                    (&callee.module, kind),
                    ports,
                    (&inputs, &outputs),
                    [],
                ));
            }
            Op::Pipeline(_) => {
                let pipeline::Written { name, ports, rams } = &self.pipelines[id];
                let outer = |position: usize| &self.interface.rams[position].prefix;
                let rams =
                    rams.iter().map(|(position, own)| Pin::Ram(&own.prefix, outer(*position)));
                instance(module, (name, "pipeline"), ports.iter(), (&inputs, &outputs), rams);
            }
            _ => ops::write(module, node, &inputs, &outputs),
        }
        None
    }
}

/// `ports` names the inputs, then the outputs.
fn instance<'a>(
    module: &mut Module,
    (callee, kind): (&str, &str),
    ports: impl Iterator<Item = &'a String>,
    (inputs, outputs): (&[Link<'a>], &[Link<'a>]),
    rams: impl IntoIterator<Item = Pin<'a>>,
) -> String {
    let links = inputs.iter().chain(outputs);
    let pins = ports.zip(links).map(|(port, link)| Pin::Channel(port, link.name, link.has_data()));
    let subject = outputs.iter().chain(inputs).next().map_or("alone", |link| link.name);
    let name = module.instance_name(kind, subject);
    module.instantiate(callee, &name, &[], true, &Vec::from_iter(pins.chain(rams)));
    name
}
