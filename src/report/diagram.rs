//! What is drawn: a node for each op or pipeline stage, and the channels between them.

use rustc_hash::FxHashMap;
use serde::Serialize;
use slotmap::SecondaryMap;

use super::stages::{Stage, StageOp, Stages};
use crate::analysis::estimate::{Estimate, FunctionEstimate};
use crate::analysis::is_kernel;
use crate::base::diagnostic::{Span, excerpt};
use crate::base::memory::MemoryInterface;
use crate::base::operator::Operator;
use crate::base::source::Line;
use crate::base::{count, listed};
use crate::compile::Circuit;
use crate::graph::pipeline::{Pipeline, Ram, RamHome};
use crate::graph::print::{BUFFER_KINDS, PURPOSES, name_in};
use crate::graph::{self, ChannelId, Compute, Graph, NodeId, Op, Port};

#[derive(Serialize)]
pub struct Diagram<'c> {
    pub nodes: Vec<Node>,
    pub channels: Vec<Channel>,
    /// For a node of a function, the first node of the diagram that stands for it.
    #[serde(skip)]
    first_nodes: FxHashMap<(usize, NodeId), usize>,
    /// For a function's pipeline and a source location, the stages that hold a piece of that op.
    #[serde(skip)]
    stages_at: FxHashMap<(usize, NodeId, Span), Vec<usize>>,
    #[serde(skip)]
    circuit: &'c Circuit,
}

#[derive(Default, Serialize)]
pub struct Node {
    pub op: &'static str,
    /// Such as a constant's value, a callee or a stage's number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(flatten)]
    pub line: Line,
    /// A position in the report's loops.
    #[serde(rename = "loop")]
    pub level: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buffer: Option<Buffer>,
    /// Those of a stage.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ops: Vec<InnerOp>,
    /// Of a stage.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<Counts>,
    #[serde(skip)]
    pub stage: Option<Box<StageOrigin>>,
}

/// Where to watch a stage: `input` is the first input of its pipeline.
pub struct StageOrigin {
    pub function: usize,
    pub input: ChannelId,
    pub signals: Stage,
}

#[derive(Serialize)]
pub struct InnerOp {
    pub op: &'static str,
    pub name: Option<String>,
    #[serde(flatten)]
    pub line: Line,
}

#[derive(Serialize)]
pub struct Buffer {
    kind: &'static str,
    slots: u32,
    initial_tokens: usize,
    pub purpose: &'static str,
}

#[derive(Default, Serialize)]
pub struct Channel {
    pub from: usize,
    pub to: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Absent inside a pipeline: from one stage to the next, and at a RAM.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<Counts>,
    /// The function and its channel.
    #[serde(skip)]
    pub origin: Option<(usize, ChannelId)>,
}

/// The cycles in which a token moves, is refused, and is missing.
#[derive(Clone, Copy, Serialize)]
pub struct Counts {
    pub moves: u64,
    pub stalls: u64,
    pub starves: u64,
}

/// The diagram's node at each input and each output of a pipeline.
struct Ends {
    inputs: Vec<usize>,
    outputs: Vec<usize>,
}

impl<'c> Diagram<'c> {
    pub fn of(circuit: &'c Circuit, estimate: &Estimate) -> Self {
        let (nodes, channels, first_nodes, stages_at) = Default::default();
        let mut diagram = Self { nodes, channels, first_nodes, stages_at, circuit };
        for (function, first_loop) in super::first_loops(estimate).into_iter().enumerate() {
            let graph = circuit.design.functions[function].graph();
            if let Some((graph, own)) = graph.zip(estimate.functions[function].as_ref()) {
                diagram.add_function(function, graph, own, first_loop);
            }
        }
        diagram
    }

    /// The nodes that show the op at `span` of a function's node.
    pub fn nodes_of(&self, function: usize, node: NodeId, span: Span) -> Vec<usize> {
        let stages = self.stages_at.get(&(function, node, span)).cloned();
        let whole = self.first_nodes[&(function, node)];
        let is_opened = self.nodes[whole].stage.is_some();
        stages.unwrap_or_else(|| if is_opened { Vec::new() } else { vec![whole] })
    }

    fn add_function(
        &mut self,
        function: usize,
        graph: &Graph,
        estimate: &FunctionEstimate,
        first_loop: usize,
    ) {
        // The estimate lists the loops of kernels last, in the order of their nodes.
        let in_kernels: usize = graph.nodes().map(|(_, node)| kernel_loops(&node.op)).sum();
        let mut before_kernel = estimate.loops.len() - in_kernels - 1;
        let mut ends = SecondaryMap::new();
        for (id, node) in graph.nodes() {
            self.first_nodes.insert((function, id), self.nodes.len());
            let around = first_loop + estimate.loop_of[id];
            if let Op::Pipeline(pipeline) = &node.op
                && pipeline.stands_for.is_none()
                && !pipeline.faces_bus
            {
                let level = |own| if own == 0 { around } else { first_loop + before_kernel + own };
                ends.insert(id, self.add_stages(function, id, node, pipeline, level));
                before_kernel += kernel_loops(&node.op);
            } else {
                self.nodes.push(Node { level: around, ..self.describe(function, graph, node) });
            }
        }
        let drawn = |port: Port, side: fn(&Ends) -> &[usize]| match ends.get(port.node) {
            Some(ends) => side(ends)[port.index as usize],
            None => self.first_nodes[&(function, port.node)],
        };
        for &id in graph.nodes().flat_map(|(_, node)| node.inputs()) {
            self.channels.push(Channel {
                from: drawn(graph.producer(id), |ends| &ends.outputs),
                to: drawn(graph.consumer(id), |ends| &ends.inputs),
                name: graph[id].name.as_ref().map(excerpt),
                ty: Some(excerpt(&graph[id].ty)),
                activity: None,
                origin: Some((function, id)),
            });
        }
    }

    fn add_stages(
        &mut self,
        function: usize,
        id: NodeId,
        node: &graph::Node,
        pipeline: &Pipeline,
        level: impl Fn(usize) -> usize,
    ) -> Ends {
        let (Stages { all, inputs, outputs, rams }, source) =
            (Stages::of(pipeline), &self.circuit.source);
        let (first, numbers) = (self.nodes.len(), Vec::from_iter(all.keys().copied()));
        for (number, signals) in all {
            let position = self.nodes.len();
            if position > first {
                self.channels.push(Channel {
                    from: position - 1,
                    to: position,
                    ..Channel::default()
                });
            }
            for op in &signals.ops {
                let stages = self.stages_at.entry((function, id, op.span)).or_default();
                if stages.last() != Some(&position) {
                    stages.push(position);
                }
            }
            let around = pipeline.figures.loops.get(signals.level).filter(|_| signals.level > 0);
            let around = around.map_or(node.span, |around| around.span);
            let inner = |op: &StageOp| InnerOp {
                op: op.op,
                name: op.name.as_ref().map(excerpt),
                line: source.line(op.span),
            };
            self.nodes.push(Node {
                op: "stage",
                detail: Some(number.to_string()),
                line: source.line(signals.ops.first().map_or(around, |op| op.span)),
                level: level(signals.level),
                ops: signals.ops.iter().map(inner).collect(),
                stage: Some(Box::new(StageOrigin {
                    function,
                    input: node.inputs().first().copied().unwrap_or_default(),
                    signals,
                })),
                ..Node::default()
            });
        }
        let position = |stage: u32| first + numbers.partition_point(|&n| n < stage);
        for (ram, (driving, reading)) in pipeline.rams.iter().zip(rams) {
            let own = self.nodes.len();
            self.nodes.push(Node { level: level(0), ..self.describe_ram(function, ram) });
            let requests = driving.into_iter().map(|stage| (position(stage), own));
            let ends = requests.chain(reading.into_iter().map(|stage| (own, position(stage))));
            self.channels.extend(ends.map(|(from, to)| Channel { from, to, ..Channel::default() }));
        }
        let drawn = |stages: Vec<u32>| stages.into_iter().map(position).collect();
        Ends { inputs: drawn(inputs), outputs: drawn(outputs) }
    }

    fn describe_ram(&self, function: usize, ram: &Ram) -> Node {
        let (op, detail) = match ram.home {
            RamHome::Local { .. } => (
                "memory",
                format!("{}xi{}, {}", ram.words, ram.width, count(ram.ports.len(), "port")),
            ),
            RamHome::Argument { param, bank } => {
                let interface = self.circuit.design.functions[function].params[param].memory;
                ("extmemory", describe_interface(interface, Some(bank)))
            }
        };
        let (name, line) = (Some(excerpt(&ram.name)), self.circuit.source.line(ram.span));
        Node { op, detail: Some(detail), name, line, ..Node::default() }
    }

    fn describe(&self, function: usize, graph: &Graph, node: &graph::Node) -> Node {
        let functions = &self.circuit.design.functions;
        let own = &functions[function];
        let memory = node.op.ext_memory().map(|(param, _)| &own.params[param]);
        let name = match node.op {
            Op::Input(param) => Some(&own.params[param].name),
            Op::Output(output) => Some(&own.outputs[output].name),
            _ if memory.is_some() => memory.map(|param| &param.name),
            _ => node.outputs().first().and_then(|&output| graph[output].name.as_ref()),
        };
        let buffer = if let Op::Buffer(buffer) = &node.op { Some(buffer.into()) } else { None };
        let size = |buffer: &Buffer| format!("[{}] {}", buffer.slots, buffer.kind);
        let detail = match &node.op {
            Op::Compute(Compute::Constant(value)) => Some(excerpt(value)),
            Op::Compute(Compute::Arith(Operator::Compare(test))) => Some(test.name().into()),
            Op::Instance { callee } => Some(format!("@{}", excerpt(&functions[*callee].name))),
            _ => buffer.as_ref().map(size),
        };
        let chosen = memory.map(|param| param.memory).filter(|own| *own != Default::default());
        let detail = detail.or(chosen.map(|interface| describe_interface(interface, None)));
        let line = self.circuit.source.line(node.span);
        Node {
            op: node.op.name(),
            detail,
            name: name.map(excerpt),
            line,
            buffer,
            ..Node::default()
        }
    }
}

/// Such as `dual, latency 2, bank 0 of 4`.
fn describe_interface(
    MemoryInterface { kind, latency, banks }: MemoryInterface,
    bank: Option<u32>,
) -> String {
    let banked = bank.map_or(format!("{banks} banks"), |bank| format!("bank {bank} of {banks}"));
    let parts = [
        Some(kind.name().into()),
        (latency > 1).then(|| format!("latency {latency}")),
        (banks > 1).then_some(banked),
    ];
    listed(parts.into_iter().flatten())
}

fn kernel_loops(op: &Op) -> usize {
    match op {
        Op::Pipeline(pipeline) if is_kernel(op) => pipeline.figures.loops.len().saturating_sub(1),
        _ => 0,
    }
}

impl From<&graph::Buffer> for Buffer {
    fn from(buffer: &graph::Buffer) -> Self {
        let (kind, purpose) =
            (name_in(&BUFFER_KINDS, buffer.kind), name_in(&PURPOSES, buffer.purpose));
        Self { kind, slots: buffer.slots, initial_tokens: buffer.initial.len(), purpose }
    }
}
