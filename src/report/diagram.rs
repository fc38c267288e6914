//! What is drawn: a node for each op or pipeline stage, and the channels between them.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::Serialize;
use slotmap::SecondaryMap;

use super::names::Names;
use super::stages::{Stage, Stages};
use crate::analysis::estimate::{Estimate, FunctionEstimate};
use crate::analysis::is_kernel;
use crate::base::diagnostic::{Span, excerpt};
use crate::base::memory::MemoryInterface;
use crate::base::operator::Operator;
use crate::base::source::Line;
use crate::base::{Name, count, listed};
use crate::compile::Circuit;
use crate::graph::pipeline::{Pipeline, Ram, RamHome, StageOp};
use crate::graph::print::{BUFFER_KINDS, PURPOSES, name_in};
use crate::graph::{self, ChannelId, Compute, Graph, NodeId, Op, Port};

#[derive(Serialize)]
pub struct Diagram<'c> {
    pub nodes: Vec<Node>,
    pub channels: Vec<Channel>,
    /// The nodes of each memory, by its place and its name. An argument has no place.
    #[serde(skip)]
    pub memories: FxHashMap<(Option<Span>, Name), Vec<usize>>,
    /// By function and channel, the loop whose iterations each send one token on that channel.
    #[serde(skip)]
    pub heads: FxHashMap<(usize, ChannelId), usize>,
    /// By position in `nodes`, the loop that starts with that stage.
    #[serde(skip)]
    pub first_stages: FxHashMap<usize, usize>,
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
    /// Of an argument whose port is numbered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_name: Option<String>,
    /// The op as the source spells it, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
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
    pub is_first: bool,
    pub signals: Stage,
}

#[derive(Serialize)]
pub struct InnerOp {
    pub op: &'static str,
    pub name: Option<String>,
    /// The memory or the stream that it reaches.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub written: Option<String>,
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
    pub fn of(circuit: &'c Circuit, estimate: &Estimate, names: &Names) -> Self {
        let (nodes, channels, memories, heads, first_stages, first_nodes, stages_at) =
            Default::default();
        let mut diagram = Self {
            nodes,
            channels,
            memories,
            heads,
            first_stages,
            first_nodes,
            stages_at,
            circuit,
        };
        for (function, first_loop) in super::first_loops(estimate).into_iter().enumerate() {
            let graph = circuit.design.functions[function].graph();
            if let Some((graph, own)) = graph.zip(estimate.functions[function].as_ref()) {
                diagram.add_function(function, graph, own, first_loop, names);
            }
        }
        diagram
    }

    /// The nodes that show the op at `span` of a function's node. The sink of a tied-off channel has none.
    pub fn nodes_of(&self, function: usize, node: NodeId, span: Span) -> Vec<usize> {
        let stages = self.stages_at.get(&(function, node, span)).cloned();
        let first = self.first_nodes.get(&(function, node)).copied();
        let whole = first.filter(|&first| self.nodes[first].stage.is_none());
        stages.unwrap_or_else(|| Vec::from_iter(whole))
    }

    fn add_function(
        &mut self,
        function: usize,
        graph: &Graph,
        estimate: &FunctionEstimate,
        first_loop: usize,
        names: &Names,
    ) {
        let heads = estimate.loops.iter().zip(first_loop..);
        self.heads.extend(heads.filter_map(|(own, level)| Some(((function, own.head?), level))));
        // The estimate lists the loops of kernels last, in the order of their nodes.
        let in_kernels: usize = graph.nodes().map(|(_, node)| kernel_loops(&node.op)).sum();
        let mut before_kernel = estimate.loops.len() - in_kernels - 1;
        let mut ends = SecondaryMap::new();
        let is_built = |node: &graph::Node| !node.inputs().iter().any(|&id| graph.is_tied_off(id));
        for (id, node) in graph.nodes().filter(|(_, node)| is_built(node)) {
            self.first_nodes.insert((function, id), self.nodes.len());
            let around = first_loop + estimate.loop_of[id];
            if let Op::Pipeline(pipeline) = &node.op
                && pipeline.stands_for.is_none()
                && !pipeline.faces_bus
            {
                let level = |own| if own == 0 { around } else { first_loop + before_kernel + own };
                ends.insert(id, self.add_stages((function, id), node, pipeline, level, names));
                before_kernel += kernel_loops(&node.op);
            } else {
                self.note_memory(function, node);
                let described = self.describe(function, graph, node, names);
                self.nodes.push(Node { level: around, ..described });
            }
        }
        let drawn = |port: Port, side: fn(&Ends) -> &[usize]| match ends.get(port.node) {
            Some(ends) => side(ends)[port.index as usize],
            None => self.first_nodes[&(function, port.node)],
        };
        let built = graph.nodes().filter(|(_, node)| is_built(node));
        for &id in built.flat_map(|(_, node)| node.inputs()) {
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

    /// Lists the next node to be added in `memories`, if it is one.
    fn note_memory(&mut self, function: usize, node: &graph::Node) {
        let params = &self.circuit.design.functions[function].params;
        let key = match (&node.op, node.op.ext_memory()) {
            (_, Some((param, _))) => (None, params[param].name.clone()),
            (Op::Memory(_), _) => (Some(node.span), "".into()),
            _ => return,
        };
        self.memories.entry(key).or_default().push(self.nodes.len());
    }

    fn add_stages(
        &mut self,
        (function, id): (usize, NodeId),
        node: &graph::Node,
        pipeline: &Pipeline,
        level: impl Fn(usize) -> usize,
        names: &Names,
    ) -> Ends {
        let (Stages { all, inputs, outputs }, source) =
            (Stages::of(pipeline), &self.circuit.source);
        let (first, numbers) = (self.nodes.len(), Vec::from_iter(all.keys().copied()));
        let (first_ram, mut ram_links) = (first + numbers.len(), BTreeSet::new());
        for (number, signals) in all {
            let position = self.nodes.len();
            if signals.level > 0 && pipeline.figures.loops[signals.level].stages.0 == number {
                self.first_stages.insert(position, level(signals.level));
            }
            if position > first {
                self.channels.push(Channel {
                    from: position - 1,
                    to: position,
                    ..Channel::default()
                });
            }
            for op in &signals.ops {
                ram_links.extend(op.ram.map(|ram| match op.op {
                    "store" => (position, first_ram + ram),
                    _ => (first_ram + ram, position),
                }));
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
                memory: op.memory.as_ref().map(|memory| names.memory(memory)),
                written: names.written(op.span, op.op),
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
                    is_first: position == first,
                    signals,
                })),
                ..Node::default()
            });
        }
        let position = |stage: u32| first + numbers.partition_point(|&n| n < stage);
        pipeline.rams.iter().for_each(|ram| self.add_ram(function, ram, level(0), names));
        let links = ram_links.into_iter();
        self.channels.extend(links.map(|(from, to)| Channel { from, to, ..Channel::default() }));
        let drawn = |stages: Vec<u32>| stages.into_iter().map(position).collect();
        Ends { inputs: drawn(inputs), outputs: drawn(outputs) }
    }

    fn add_ram(&mut self, function: usize, ram: &Ram, level: usize, names: &Names) {
        let (op, detail, key) = match ram.home {
            RamHome::Local { .. } => {
                let size =
                    format!("{}xi{}, {}", ram.words, ram.width, count(ram.ports.len(), "port"));
                ("memory", size, (Some(ram.span), ram.name.clone()))
            }
            RamHome::Argument { param, bank } => {
                let param = &self.circuit.design.functions[function].params[param];
                (
                    "extmemory",
                    describe_interface(param.memory, Some(bank)),
                    (None, param.name.clone()),
                )
            }
        };
        let source_name = names.argument(&ram.name).filter(|_| key.0.is_none());
        self.memories.entry(key).or_default().push(self.nodes.len());
        let (name, line) = (Some(excerpt(&ram.name)), self.circuit.source.line(ram.span));
        let detail = Some(detail);
        self.nodes.push(Node { op, detail, name, source_name, line, level, ..Node::default() });
    }

    fn describe(&self, function: usize, graph: &Graph, node: &graph::Node, names: &Names) -> Node {
        let functions = &self.circuit.design.functions;
        let own = &functions[function];
        let memory = node.op.ext_memory().map(|(param, _)| &own.params[param]);
        let name = match node.op {
            Op::Input(param) => Some(&own.params[param].name),
            Op::Output(output) => Some(&own.outputs[output].name),
            _ if memory.is_some() => memory.map(|param| &param.name),
            Op::Pipeline(_) => None,
            _ => node.outputs().first().and_then(|&output| graph[output].name.as_ref()),
        };
        let buffer = if let Op::Buffer(buffer) = &node.op { Some(buffer.into()) } else { None };
        let size = |buffer: &Buffer| format!("[{}] {}", buffer.slots, buffer.kind);
        let detail = match &node.op {
            Op::Compute(Compute::Constant(value)) => Some(excerpt(value)),
            Op::Compute(Compute::Arith(Operator::Compare(test))) => Some(test.name().into()),
            Op::Instance { callee, .. } => Some(format!("@{}", excerpt(&functions[*callee].name))),
            _ => buffer.as_ref().map(size),
        };
        let chosen = memory.map(|param| param.memory).filter(|own| *own != Default::default());
        let detail = detail.or(chosen.map(|interface| describe_interface(interface, None)));
        let line = self.circuit.source.line(node.span);
        let is_argument =
            function == self.circuit.top && (memory.is_some() || matches!(node.op, Op::Input(_)));
        // What the compiler adds has the place of an op that the source has.
        let is_added = memory.is_some()
            || matches!(
                node.op,
                Op::Input(_) | Op::Fork | Op::Sink | Op::Buffer(_) | Op::Output(_)
            );
        Node {
            op: node.op.name(),
            source_name: name.filter(|_| is_argument).and_then(|port| names.argument(port)),
            written: names.written(node.span, node.op.name()).filter(|_| !is_added),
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
    MemoryInterface { kind, latency, banks, .. }: MemoryInterface,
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
