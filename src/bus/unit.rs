//! Builds a pipeline node channel by channel, and connects it to the ports of the top.

use std::ops::Range;
use std::sync::Arc;

use crate::analysis::cost::longest_path;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{Driver, PathOp, Pipeline, PipelineOutput, SignalId};
use crate::graph::{BusPort, ChannelId, Graph, NodeId, Op, Wiring, logic};
use crate::interface::{Interface, Role};
use crate::target::Target;

/// The top function, while its buses are attached.
pub struct Top<'a> {
    pub graph: &'a mut Graph,
    pub interface: &'a Interface,
    pub span: Span,
    pub target: &'a Target,
    /// The channels between the managers and the control registers.
    inside: Vec<(BusPort, ChannelId)>,
}

impl<'a> Top<'a> {
    pub fn new(
        graph: &'a mut Graph,
        interface: &'a Interface,
        span: Span,
        target: &'a Target,
    ) -> Self {
        Self { graph, interface, span, target, inside: Vec::new() }
    }

    /// The channel of a port. For one that the control registers stand in for, the first call makes
    /// a channel and the second gives the same.
    pub fn channel(&mut self, wanted: BusPort) -> ChannelId {
        if let Some(&(_, channel)) = self.inside.iter().find(|(port, _)| *port == wanted) {
            return channel;
        }
        let port = self.interface.bus_port(wanted).map(|at| &self.interface.channels[at]);
        let (ty, name) = port.map_or((Type::BOOL, "error"), |port| (port.ty.clone(), &port.name));
        let channel = self.graph.add_channel(ty, Some(name.into()));
        match port.filter(|port| port.wiring != Wiring::Register).map(|port| port.role) {
            Some(Role::Input(at)) => {
                _ = self.graph.add_node(Op::Input(at), &[], &[channel], self.span)
            }
            Some(Role::Output(at)) => {
                _ = self.graph.add_node(Op::Output(at), &[channel], &[], self.span)
            }
            _ => self.inside.push((wanted, channel)),
        }
        channel
    }
}

/// The `Input` or `Output` node of the top's channel with this role.
pub fn port_node(graph: &Graph, role: Role) -> NodeId {
    let found = graph.nodes().find(|(_, node)| match node.op {
        Op::Input(position) => role == Role::Input(position),
        Op::Output(position) => role == Role::Output(position),
        _ => false,
    });
    found.expect("every channel of the signature has its node").0
}

/// Prepares `nodes` for a unit to take over their channels: puts a wire on each channel that has both
/// its ends among them, since the graph drops a channel that loses both.
pub fn separate(graph: &mut Graph, nodes: &[NodeId]) {
    let outputs = nodes.iter().flat_map(|&node| graph[node].outputs()).copied();
    let between = Vec::from_iter(outputs.filter(|&own| nodes.contains(&graph.consumer(own).node)));
    between.into_iter().for_each(|channel| _ = graph.insert_after(channel, Op::Branch));
}

/// A pipeline node that is being built.
pub struct Unit {
    pub net: Netlist,
    pub pipeline: Pipeline,
    inputs: Vec<ChannelId>,
    outputs: Vec<ChannelId>,
}

/// An input of a unit. It is never ready, until `Unit::accept` says when.
#[derive(Clone)]
pub struct Inlet {
    position: usize,
    ty: Type,
    pub valid: SignalId,
    /// A zero bit if the channel has none.
    pub data: SignalId,
}

/// An output of a unit. It is never valid, until `Unit::offer` says when.
#[derive(Clone)]
pub struct Outlet {
    pub position: usize,
    pub ty: Type,
    pub ready: SignalId,
}

impl Unit {
    pub fn new(span: Span) -> Self {
        let mut net = Netlist::default();
        net.span = span;
        Self { net, pipeline: Pipeline::default(), inputs: Vec::new(), outputs: Vec::new() }
    }

    pub fn input(&mut self, graph: &Graph, channel: ChannelId) -> Inlet {
        let (position, ty) = (self.inputs.len(), graph[channel].ty.clone());
        self.inputs.push(channel);
        self.pipeline.ready.push(self.net.flag(false));
        let data = match ty.width() {
            0 => self.net.flag(false),
            width => self.net.signal(Driver::InputData(position), width),
        };
        Inlet { position, ty, valid: self.net.signal(Driver::InputValid(position), 1), data }
    }

    pub fn output(&mut self, graph: &Graph, channel: ChannelId) -> Outlet {
        let (position, ty) = (self.outputs.len(), graph[channel].ty.clone());
        self.outputs.push(channel);
        let data = (ty.width() > 0).then(|| self.net.number(ty.width(), 0));
        self.pipeline.outputs.push(PipelineOutput { valid: self.net.flag(false), data });
        Outlet { position, ty, ready: self.net.signal(Driver::OutputReady(position), 1) }
    }

    pub fn bus_input(&mut self, top: &mut Top, port: BusPort) -> Inlet {
        let channel = top.channel(port);
        self.input(top.graph, channel)
    }

    pub fn bus_output(&mut self, top: &mut Top, port: BusPort) -> Outlet {
        let channel = top.channel(port);
        self.output(top.graph, channel)
    }

    /// Gives whether a token moves.
    pub fn accept(&mut self, inlet: &Inlet, ready: SignalId) -> SignalId {
        self.pipeline.ready[inlet.position] = ready;
        self.net.all(&[inlet.valid, ready])
    }

    pub fn offer(&mut self, outlet: &Outlet, valid: SignalId) {
        self.pipeline.outputs[outlet.position].valid = valid;
    }

    /// Drives the output's payload, if it has bits.
    pub fn show(&mut self, outlet: &Outlet, data: SignalId) {
        self.pipeline.outputs[outlet.position].data.iter_mut().for_each(|own| *own = data);
    }

    /// One signal of an AXI channel.
    pub fn signal(&mut self, inlet: &Inlet, name: &str) -> SignalId {
        let field = inlet.ty.field(name).expect("the channel has this signal");
        logic::extract(&mut self.net, inlet.data, field.low, field.ty.width())
    }

    /// Offers these signals on an AXI channel, each extended to its width, and zero for the others.
    pub fn send(&mut self, outlet: &Outlet, valid: SignalId, signals: &[(&str, SignalId)]) {
        let parts = Vec::from_iter(outlet.ty.fields().iter().map(|field| {
            match signals.iter().find(|(name, _)| **name == *field.name) {
                Some(&(_, value)) => self.resize(value, field.ty.width()),
                None => self.net.number(field.ty.width(), 0),
            }
        }));
        let payload = self.concat(&parts);
        self.offer(outlet, valid);
        self.show(outlet, payload);
    }

    pub fn resize(&mut self, value: SignalId, width: u32) -> SignalId {
        match self.net.value(value).map(|bits| bits.resize(width)) {
            Some(bits) => self.net.signal(Driver::Constant(bits), width),
            None => logic::resize(&mut self.net, value, width),
        }
    }

    /// The first part takes the most significant bits.
    pub fn concat(&mut self, parts: &[SignalId]) -> SignalId {
        let width = parts.iter().map(|&part| self.net.width(part)).sum();
        if let [only] = parts { *only } else { self.net.apply(Operator::Concat, parts, width) }
    }

    /// A tree of selects that gives the option whose position is in these bits of `index`.
    pub fn select_by(
        &mut self,
        mut options: Vec<SignalId>,
        index: SignalId,
        bits: Range<u32>,
    ) -> SignalId {
        for bit in bits {
            let is_odd = logic::extract(&mut self.net, index, bit, 1);
            options =
                options.chunks(2).map(|two| self.net.select(is_odd, two[1], two[0])).collect();
        }
        options[0]
    }

    pub fn finish(self, graph: &mut Graph, target: &Target) {
        let span = self.net.span;
        let mut pipeline = self.net.finish(self.pipeline);
        let period = longest_path(&mut pipeline, target);
        pipeline.figures.period = period;
        pipeline.figures.critical_path =
            vec![PathOp { op: "axi", name: None, span, delay: period - target.register }];
        graph.add_node(Op::Pipeline(Arc::new(pipeline)), &self.inputs, &self.outputs, span);
    }
}
