//! The cycles that a loop needs for its turns at an arbiter's RAM ports.

use std::collections::BTreeMap;

use super::flow::{Flow, Unit};
use super::is_kernel;
use crate::base::Name;
use crate::base::memory::{MemoryInterface, MemoryKind};
use crate::graph::pipeline::Pipeline;
use crate::graph::{ChannelId, Function, Graph, NodeId, Op};

/// The loop that an access lies in.
#[derive(Clone, Copy)]
pub enum Site {
    /// That of this unit of the graph.
    Unit(Unit),
    /// A position among the loops of a kernel's pipeline.
    Kernel(NodeId, usize),
}

/// For each memory and each loop with accesses to it: the loop as `number` gives it, the memory's
/// name, and the cycles of an iteration if all of them happen and spread evenly over the banks.
pub fn cycles<'f>(
    function: &'f Function,
    graph: &Graph,
    flow: &Flow,
    number: impl Fn(Site) -> usize,
) -> impl Iterator<Item = (usize, &'f Name, f32)> {
    // The loads and the stores, by loop and parameter.
    let mut counts: BTreeMap<(usize, usize), [u32; 2]> = BTreeMap::new();
    for (id, node) in graph.nodes() {
        let Op::Pipeline(pipeline) = &node.op else { continue };
        let Some((param, ports)) = pipeline.stands_for else { continue };
        for input in ports.addresses() {
            let is_store = input < ports.load_address(0);
            let own = Site::Unit(flow.ends(flow.link(id, input)).1);
            for site in sites(graph, node.inputs()[input], own) {
                counts.entry((number(site), param)).or_default()[usize::from(is_store)] += 1;
            }
        }
    }
    counts.into_iter().map(|((level, param), [loads, stores])| {
        let param = &function.params[param];
        let MemoryInterface { kind, banks, .. } = param.memory;
        let turns = match kind {
            MemoryKind::SimpleDual | MemoryKind::Axi => loads.max(stores) as f32,
            _ => (loads + stores) as f32 / kind.ports().max(1) as f32,
        };
        (level, &param.name, turns / banks as f32)
    })
}

/// The site of each access that uses one address channel. A kernel may have merged several onto it.
fn sites(graph: &Graph, address: ChannelId, own: Site) -> Vec<Site> {
    let in_kernel = |channel: &ChannelId| {
        let port = graph.producer(*channel);
        match &graph[port.node].op {
            op @ Op::Pipeline(pipeline) if is_kernel(op) => {
                Some(Site::Kernel(port.node, loop_of_output(pipeline, port.index as usize)))
            }
            _ => None,
        }
    };
    let producer = graph.definition(address);
    let merged = match producer.op {
        Op::Never => return Vec::new(),
        Op::ControlMerge => producer.inputs(),
        _ => std::slice::from_ref(&address),
    };
    merged.iter().map(in_kernel).collect::<Option<_>>().unwrap_or_else(|| vec![own])
}

fn loop_of_output(pipeline: &Pipeline, output: usize) -> usize {
    let stage = pipeline[pipeline.outputs[output].valid].stage;
    let loops = &pipeline.figures.loops;
    loops.iter().rposition(|own| (own.stages.0..=own.stages.1).contains(&stage)).unwrap_or(0)
}
