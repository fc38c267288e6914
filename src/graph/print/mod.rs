//! A design as MLIR text. The text parses back to a design that prints the same, and CIRCT parses
//! it unless it holds a pipeline.

mod compute;
mod names;
mod node;
mod pipeline;

use std::fmt::{Display, Write};

use slotmap::SecondaryMap;

pub use self::names::Names;
use super::{BufferKind, ChannelId, Design, Function, Graph, Op, ParamKind, Purpose};
use crate::base::Separated;
use crate::base::memory::MemoryInterface;
use crate::base::types::{FieldName, Quoted, Type};

pub const BUFFER_KINDS: [(&str, BufferKind); 4] = [
    ("seq", BufferKind::Seq),
    ("fifo", BufferKind::Fifo),
    ("pipe", BufferKind::Pipe),
    ("queue", BufferKind::Queue),
];

pub const PURPOSES: [(&str, Purpose); 8] = [
    ("written", Purpose::Written),
    ("breaks-loop", Purpose::BreaksLoop),
    ("meets-period", Purpose::MeetsPeriod),
    ("slack", Purpose::Slack),
    ("every-channel", Purpose::EveryChannel),
    ("shares-port", Purpose::SharesPort),
    ("holds-replies", Purpose::HoldsReplies),
    ("stream", Purpose::Stream),
];

pub fn name_in<T: PartialEq>(table: &[(&'static str, T)], value: T) -> &'static str {
    table.iter().find(|(_, known)| *known == value).expect("the table is complete").0
}

/// Leaves out the functions at the positions in `omitted`, which is sorted. Kernels that are not
/// yet lowered are left to the kernel IR's printer.
pub fn print(design: &Design, omitted: &[usize]) -> String {
    let functions = design.functions.iter().enumerate();
    let shown = functions.filter(|(position, _)| omitted.binary_search(position).is_err());
    let texts = shown.filter_map(|(_, function)| match &function.body {
        super::Body::Graph(graph) => Some(Printer::new(design, function, graph).finish()),
        super::Body::Outside => Some(header(function, None) + "\n"),
        super::Body::Kernel => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

impl Display for ParamKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Channel(ty) => ty.fmt(f),
            Self::Memory(ty) => ty.fmt(f),
        }
    }
}

fn commas<I: IntoIterator<Item: Display, IntoIter: Clone>>(items: I) -> impl Display {
    Separated(items.into_iter(), ", ")
}

fn header(function: &Function, arguments: Option<&[String]>) -> String {
    let params = function.params.iter().enumerate().map(|(position, param)| {
        let name = arguments.map_or(String::new(), |names| format!("{}: ", names[position]));
        format!("{name}{}", param.kind)
    });
    let chosen =
        function.params.iter().enumerate().filter(|(_, param)| param.memory != Default::default());
    let interfaces = Vec::from_iter(chosen.map(|(position, param)| {
        let MemoryInterface { kind, latency, banks, burst } = param.memory;
        let burst = burst.map_or(String::new(), |beats| format!(", burst = {beats}"));
        format!(
            "{{argument = {position}, kind = \"{}\", latency = {latency}, banks = {banks}{burst}}}",
            kind.name()
        )
    }));
    let memories = match interfaces.is_empty() {
        true => String::new(),
        false => format!(",\n      shakedown.memories = [{}]", commas(&interfaces)),
    };
    format!(
        "handshake.func @{}({}) -> ({})\n    attributes {{argNames = [{}], resNames = [{}]{memories}}}",
        FieldName(&function.name),
        commas(params.chain(["...".into()])),
        commas(function.outputs.iter().map(|output| &output.ty)),
        commas(function.params.iter().map(|param| Quoted(&param.name))),
        commas(function.outputs.iter().map(|output| Quoted(&output.name))),
    )
}

struct Printer<'a> {
    design: &'a Design,
    function: &'a Function,
    graph: &'a Graph,
    names: Names,
    /// The names of the channels and of the arguments, each with its `%`.
    channels: SecondaryMap<ChannelId, String>,
    arguments: Vec<String>,
    memories_printed: usize,
    text: String,
}

impl<'a> Printer<'a> {
    fn new(design: &'a Design, function: &'a Function, graph: &'a Graph) -> Self {
        let is_memory = |&i: &usize| matches!(function.params[i].kind, ParamKind::Memory(_));
        let memories = || (0..function.params.len()).filter(is_memory);
        let outputs = || graph.nodes().flat_map(|(_, node)| node.outputs());
        let signals = graph.nodes().flat_map(|(_, node)| match &node.op {
            Op::Pipeline(pipeline) => &pipeline.signals[..],
            _ => &[],
        });
        let wanted = outputs().map(|&channel| &graph[channel].name).chain(signals.map(|s| &s.name));
        let memory_names = memories().map(|i| &function.params[i].name);
        let mut names = Names::new(wanted.flatten().chain(memory_names));

        let mut arguments = vec![String::new(); function.params.len()];
        memories().for_each(|i| arguments[i] = names.take(Some(&function.params[i].name)));
        let named = outputs().map(|&channel| (channel, names.take(graph[channel].name.as_ref())));
        let channels: SecondaryMap<_, _> = named.collect();
        for (_, node) in graph.nodes() {
            if let Op::Input(position) = node.op {
                arguments[position].clone_from(&channels[node.outputs()[0]]);
            }
        }
        let text = header(function, Some(&arguments)) + " {\n";
        Self { design, function, graph, names, channels, arguments, memories_printed: 0, text }
    }

    fn finish(mut self) -> String {
        let mut returned = Vec::new();
        for (_, node) in self.graph.nodes() {
            match node.op {
                Op::Output(position) => returned.push((position, node.inputs()[0])),
                _ => self.node(node),
            }
        }
        returned.sort();
        let returned: Vec<_> = returned.into_iter().map(|(_, channel)| channel).collect();
        let (values, types) = (self.list(&returned), self.types(&returned));
        match returned.is_empty() {
            true => self.line("", "return"),
            false => self.line("", format_args!("return {values} : {types}")),
        }
        self.text + "}\n"
    }

    fn line(&mut self, results: &str, operation: impl Display) {
        let equals = if results.is_empty() { "" } else { " = " };
        writeln!(self.text, "  {results}{equals}{operation}").expect("a string takes any text");
    }

    /// Prints an op that the graph does not have but MLIR needs, and gives its result.
    fn helper(&mut self, operation: impl Display) -> String {
        let result = self.names.take(None);
        self.line(&result, operation);
        result
    }

    fn ty(&self, channel: ChannelId) -> &'a Type {
        &self.graph[channel].ty
    }

    fn list(&self, channels: &[ChannelId]) -> String {
        commas(channels.iter().map(|&channel| &self.channels[channel])).to_string()
    }

    fn types(&self, channels: &[ChannelId]) -> String {
        commas(channels.iter().map(|&channel| self.ty(channel))).to_string()
    }
}
