//! The memories and the shared units of a circuit, as the source sees them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::diagram::Diagram;
use super::names::Names;
use crate::analysis::cost;
use crate::base::diagnostic::{Span, excerpt};
use crate::base::memory::MemoryKind;
use crate::base::source::Line;
use crate::base::{count, listed};
use crate::compile::Circuit;
use crate::graph::pipeline::{Pipeline, Ram};
use crate::graph::{self, MemoryPorts, Node, Op};
use crate::interface::{Interface, MemoryPort};
use crate::target::Mapping;

/// What passes put after the name of a memory for each RAM that they make of it, before a number.
const PIECES: [&str; 3] = ["bank", "copy", "part"];

#[derive(Default, Serialize)]
pub struct Memory {
    pub name: String,
    /// Of an argument whose port is numbered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_name: Option<String>,
    #[serde(flatten)]
    line: Line,
    /// The kind of an argument; else `block-ram`, `lut-ram` or `logic`.
    form: &'static str,
    words: u64,
    width: u32,
    /// The RAMs that share its words, and the copies of those.
    banks: usize,
    copies: usize,
    /// Of one bank.
    ports: usize,
    latency: u32,
    block_rams: u64,
    /// The form in a few words, and then with all the figures.
    form_text: String,
    pub description: String,
    /// Positions in the diagram.
    nodes: Vec<usize>,
}

#[derive(Serialize)]
pub struct Unit {
    pub operator: &'static str,
    copies: u32,
    latency: u32,
    /// The ops that take turns on it.
    users: Vec<Line>,
    pub description: String,
}

fn nodes(circuit: &Circuit) -> impl Iterator<Item = &Node> {
    let graphs = circuit.design.functions.iter().filter_map(graph::Function::graph);
    graphs.flat_map(|graph| graph.nodes().map(|(_, node)| node))
}

fn pipelines(circuit: &Circuit) -> impl Iterator<Item = &Pipeline> {
    nodes(circuit).filter_map(|node| match &node.op {
        Op::Pipeline(pipeline) => Some(&**pipeline),
        _ => None,
    })
}

/// The top's arguments, and then the local memories in source order.
pub fn memories(circuit: &Circuit, diagram: Option<&Diagram>, names: &Names) -> Vec<Memory> {
    let drawn = |key| diagram.and_then(|own| own.memories.get(&key)).cloned().unwrap_or_default();
    let (top, target) = (&circuit.design.functions[circuit.top], circuit.options.target());
    // The RAMs of an arbiter or an AXI manager are its queues, and count towards its argument.
    let (servers, others): (Vec<_>, Vec<_>) =
        pipelines(circuit).partition(|pipeline| pipeline.stands_for.is_some());
    let arguments = Interface::of(top).memories.into_iter().map(|port| {
        let server = servers.iter().find_map(|&own| {
            own.stands_for.filter(|(param, _)| *param == port.param).map(|(_, ports)| (own, ports))
        });
        let queues = server.iter().flat_map(|(own, _)| own.local_rams(&target));
        let served = server.map(|(_, ports)| ports).unwrap_or_default();
        Memory {
            source_name: names.argument(&port.source_name),
            line: circuit.source.line(top.span),
            nodes: drawn((None, port.source_name.clone())),
            block_rams: queues.map(|(_, mapping)| mapping.area.block_rams).sum(),
            ..Memory::argument(&port, served, circuit.options.ram_ports)
        }
    });

    let mut rams = BTreeMap::<(Span, &str), (Vec<&Ram>, Vec<Mapping>)>::new();
    for (ram, mapping) in others.into_iter().flat_map(|pipeline| pipeline.local_rams(&target)) {
        let (all, mappings) = rams.entry((ram.span, pieces(&ram.name).0)).or_default();
        all.push(ram);
        mappings.push(mapping);
    }
    let in_pipelines = rams.into_iter().map(|((span, stem), (rams, mappings))| {
        let nodes = rams.iter().flat_map(|ram| drawn((Some(span), ram.name.clone())));
        let name = excerpt(if let [only] = rams[..] { &only.name } else { stem });
        (span, Memory { name, nodes: nodes.collect(), ..Memory::of_rams(&rams, &mappings) })
    });
    let in_graphs = nodes(circuit).filter_map(|node| {
        let Op::Memory(memory) = &node.op else { return None };
        let own = Memory {
            name: "memory".into(),
            words: memory.ty.size(),
            width: memory.ty.element.width(),
            ports: memory.ports.loads + memory.ports.stores.min(1),
            nodes: drawn((Some(node.span), "".into())),
            ..Memory::local(&[cost::of_memory(memory, &target)], memory.ports.stores > 0)
        };
        Some((node.span, own))
    });
    let mut locals: Vec<(Span, Memory)> = in_pipelines.chain(in_graphs).collect();
    locals.sort_by_key(|(span, _)| *span);
    let placed = |(span, memory)| Memory { line: circuit.source.line(span), ..memory };
    arguments.chain(locals.into_iter().map(placed)).map(Memory::described).collect()
}

/// The name of the memory that a RAM is a piece of, and the number of its copy.
fn pieces(mut name: &str) -> (&str, Option<&str>) {
    let mut copy = None;
    while let Some((stem, last)) = name.rsplit_once('_')
        && let kind = last.trim_end_matches(|c: char| c.is_ascii_digit())
        && kind != last
        && PIECES.contains(&kind)
    {
        (name, copy) = (stem, copy.or((kind == "copy").then_some(last)));
    }
    (name, copy)
}

impl Memory {
    /// `served` has the accesses that an AXI manager takes, and `wrapped` the RAM ports that
    /// `--ram-ports` puts in place of the channels.
    fn argument(port: &MemoryPort, served: MemoryPorts, wrapped: Option<u8>) -> Self {
        let kind = port.interface.kind;
        let (form_text, ports) = match (kind, wrapped) {
            (MemoryKind::Axi, _) => (
                format!("AXI4 in bursts of up to {}", port.beats().longest_burst),
                served.loads.min(1) + served.stores.min(1),
            ),
            (_, Some(ports)) => ("RAM behind the wrapper".into(), ports.into()),
            (MemoryKind::Stream, _) => (kind.name().into(), 1),
            _ if kind.is_ram() => (format!("{} RAM", kind.name()), kind.ports()),
            _ => (kind.name().into(), port.loads.len() + port.stores.len()),
        };
        Self {
            name: excerpt(&port.name),
            form: kind.name(),
            form_text: format!("argument, {form_text}"),
            words: port.ty.size(),
            width: port.ty.element.width(),
            banks: port.interface.banks as usize,
            copies: 1,
            ports,
            latency: port.interface.latency,
            ..Self::default()
        }
    }

    fn local(mappings: &[Mapping], is_written: bool) -> Self {
        let kind = if is_written { "RAM" } else { "ROM" };
        let block_rams: u64 = mappings.iter().map(|mapping| mapping.area.block_rams).sum();
        let (form, form_text) = match block_rams {
            0 if mappings.iter().any(|own| own.is_lut_ram) => ("lut-ram", "LUT RAM".into()),
            0 if is_written => ("logic", "RAM in flip-flops".into()),
            0 => ("logic", "ROM in LUTs".into()),
            blocks => ("block-ram", format!("{kind} in {}", count(blocks as usize, "block"))),
        };
        let (banks, copies, latency) = (1, 1, 1);
        Self { form, form_text, block_rams, banks, copies, latency, ..Self::default() }
    }

    fn of_rams(rams: &[&Ram], mappings: &[Mapping]) -> Self {
        let copies = BTreeSet::from_iter(rams.iter().map(|ram| pieces(&ram.name).1)).len();
        let is_written = rams.iter().flat_map(|ram| &ram.ports).any(|port| port.write.is_some());
        Self {
            words: rams.iter().map(|ram| ram.words).sum::<u64>() / copies as u64,
            width: rams.iter().map(|ram| ram.width).max().unwrap_or(0),
            banks: rams.len().div_ceil(copies),
            copies,
            ports: rams.iter().map(|ram| ram.ports.len()).max().unwrap_or(0),
            ..Self::local(mappings, is_written)
        }
    }

    fn described(self) -> Self {
        let figures = [
            Some(format!("{} x {} bits", self.words, self.width)),
            Some(self.form_text.clone()),
            Some(count(self.banks, "bank")),
            (self.copies > 1).then(|| format!("{} copies", self.copies)),
            Some(
                count(self.ports, "port") + if self.banks * self.copies > 1 { " each" } else { "" },
            ),
            (self.latency > 1).then(|| format!("latency {}", self.latency)),
        ];
        Self { description: listed(figures.into_iter().flatten()), ..self }
    }
}

pub fn units(circuit: &Circuit) -> Vec<Unit> {
    let all = pipelines(circuit).flat_map(|pipeline| &pipeline.figures.units);
    all.map(|unit| {
        let mut users = Vec::from_iter(unit.users.iter().map(|&span| circuit.source.line(span)));
        users.sort();
        let copies = if unit.copies == 1 { "copy" } else { "copies" };
        let ops = count(users.len(), "op");
        let description = format!("{} {copies} for {ops}, latency {}", unit.copies, unit.latency);
        let (operator, copies, latency) = (unit.operator, unit.copies, unit.latency);
        Unit { operator, copies, latency, users, description }
    })
    .collect()
}
