//! Instances that hand memory arguments to kernels. Only the top module has a memory's ports, so once
//! such a kernel is lowered, its graph takes the instance's place.
//!
//! A kernel that has a memory to itself drives it as a top kernel would. Those that share one reach it
//! through channels, as the loads and stores of a Handshake graph do.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::memory::{MemoryInterface, MemoryKind};
use crate::frontend::Program;
use crate::graph::pipeline::RamHome;
use crate::graph::{Body, ChannelId, Design, Function, Graph, MemoryPorts, NodeId, Op};

/// An instance that gets memory arguments.
struct Handing {
    instance: NodeId,
    callee: usize,
    /// By the position of a memory among the callee's parameters, that among the caller's.
    memories: BTreeMap<usize, usize>,
}

fn handings(design: &Design, caller: usize) -> Vec<Handing> {
    let handing = design.functions[caller].nodes().filter_map(|(instance, node)| {
        let Op::Instance { callee, ref memories } = node.op else { return None };
        let params = design.functions[callee].params.iter().enumerate();
        let own = params.filter_map(|(position, param)| param.kind.memory().map(|_| position));
        Some(Handing { instance, callee, memories: own.zip(memories.iter().copied()).collect() })
    });
    handing.filter(|own| !own.memories.is_empty()).collect()
}

pub fn hand_memories(design: &Design) -> bool {
    (0..design.functions.len()).any(|caller| !handings(design, caller).is_empty())
}

/// Gives each such instance of the top a kernel of its own, with the names and interfaces of the
/// memories that it gets.
pub fn specialize(program: &mut Program, top: usize) -> Result<(), Diagnostic> {
    let (all, mut taken) = (handings(&program.design, top), BTreeSet::new());
    let given = program.design.functions[top].params.clone();
    let shared = program.design.functions[top].shared_memories();
    for Handing { instance, mut callee, memories } in all {
        if !taken.insert(callee) {
            callee = duplicate(program, callee);
            let graph = program.design.functions[top].graph_mut().expect("it has an instance");
            *graph.op_mut(instance) =
                Op::Instance { callee, memories: memories.values().copied().collect() };
        }
        let kernel = &mut program.design.functions[callee];
        for (own, outer) in memories {
            let (param, given) = (&mut kernel.params[own], &given[outer]);
            if param.kind != given.kind {
                let message = format!(
                    "`{}` holds `index` values, which a kernel takes only with 64 bits",
                    excerpt(&given.name)
                );
                return Err(
                    Diagnostic::error(kernel.span, message).with_help("leave out --index-width")
                );
            }
            (param.name, param.memory) = (given.name.clone(), given.memory);
            if shared.contains(&outer) && given.memory.kind.is_ram() {
                param.memory =
                    MemoryInterface { kind: MemoryKind::Channels, banks: 1, ..given.memory };
            }
        }
    }
    Ok(())
}

/// Gives the position of the copy.
fn duplicate(program: &mut Program, kernel: usize) -> usize {
    let (functions, kernels) = (&mut program.design.functions, &mut program.kernels.functions);
    let original = functions[kernel].clone();
    let mut name = format!("{}_{}", original.name, functions.len());
    while functions
        .iter()
        .map(|own| &own.name)
        .chain(kernels.iter().map(|own| &own.name))
        .any(|own| **own == name)
    {
        name.push('_');
    }
    let body = kernels.iter().find(|own| own.name == original.name);
    let mut body = body.expect("every kernel's signature has its function").clone();
    body.name = name.into();
    functions.push(Function { name: body.name.clone(), ..original });
    kernels.push(body);
    functions.len() - 1
}

/// Takes a design whose kernels are graphs. Says whether the top had such an instance.
pub fn inline(design: &mut Design, top: usize) -> bool {
    let all = handings(design, top);
    for Handing { instance, callee, memories } in &all {
        let kernel = design.functions[*callee].clone();
        design.functions[*callee].body = Body::Outside;
        let Function { params, body: Body::Graph(graph), .. } = &mut design.functions[top] else {
            unreachable!("only a graph has instances");
        };
        for (&own, &outer) in
            memories.iter().filter(|(own, _)| kernel.params[**own].memory.kind.is_ram())
        {
            params[outer].memory.banks = kernel.params[own].memory.banks;
        }
        for id in graph.inline(*instance, &kernel).unwrap_or_default() {
            match graph.op_mut(id) {
                Op::ExtMemory { param, .. } => *param = memories[param],
                Op::Pipeline(pipeline) => {
                    for ram in &mut Arc::make_mut(pipeline).rams {
                        if let RamHome::Argument { param, .. } = &mut ram.home {
                            *param = memories[param];
                        }
                    }
                }
                _ => {}
            }
        }
    }
    design.functions[top].graph_mut().filter(|_| !all.is_empty()).map(merge_ports).is_some()
}

/// Leaves one `ExtMemory` for each parameter.
fn merge_ports(graph: &mut Graph) {
    let mut by_param = BTreeMap::<usize, Vec<NodeId>>::new();
    for (id, node) in graph.nodes() {
        node.op.ext_memory().inspect(|&(param, _)| by_param.entry(param).or_default().push(id));
    }
    for nodes in by_param.into_values().filter(|nodes| nodes.len() > 1) {
        let first = graph[nodes[0]].clone();
        let [mut stores, mut loads, mut loaded, mut stored, mut done]: [Vec<ChannelId>; 5] =
            Default::default();
        // For each channel that the merged node will give, the one that it stands for.
        let mut replaced = Vec::new();
        for &id in &nodes {
            let (node, ports) =
                (graph[id].clone(), graph[id].op.memory_ports().unwrap_or_default());
            let (of_stores, of_loads) = node.inputs().split_at(ports.load_address(0));
            stores.extend(of_stores);
            loads.extend(of_loads);
            for (position, &old) in node.outputs().iter().enumerate() {
                let new = graph.add_channel(graph[old].ty.clone(), graph[old].name.clone());
                replaced.push((old, new));
                match position {
                    _ if position < ports.store_done(0) => loaded.push(new),
                    _ if position < ports.load_done(0) => stored.push(new),
                    _ => done.push(new),
                }
            }
        }
        let Op::ExtMemory { param, latency, .. } = first.op else { continue };
        let ports = MemoryPorts { loads: loaded.len(), stores: stored.len() };
        let (inputs, outputs) = ([stores, loads].concat(), [loaded, stored, done].concat());
        graph.add_node(Op::ExtMemory { param, ports, latency }, &inputs, &outputs, first.span);
        replaced.into_iter().for_each(|(old, new)| graph.replace_uses(old, new));
        nodes.into_iter().for_each(|id| graph.remove_node(id));
    }
}
