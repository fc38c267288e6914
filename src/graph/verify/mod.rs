//! The invariants of a design, which the front ends establish and every pass keeps.
//!
//! - Functions have different names, and instances form no cycle.
//! - Every channel has a producer.
//! - Each channel parameter has one `Input` node and each output one `Output` node; a memory
//!   parameter has at most one `ExtMemory` node, or else at most one `Ram` for each bank.
//! - Every node has the channels that its op asks for, in number and in type.
//! - A pipeline's signals have the widths that their drivers ask for, and no combinational loop.

mod node;
mod pipeline;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::{Design, Function, Graph, Node, Op, ParamKind, Wiring};
use crate::base::diagnostic::{Diagnostic, excerpt};

/// Every broken invariant, each at its place in the source.
pub fn verify(design: &Design) -> Vec<Diagnostic> {
    let mut errors = repeated_names(design);
    for function in &design.functions {
        let Some(graph) = function.graph() else { continue };
        // One walk, since a large graph does not fit in the cache and few of its nodes are ports.
        let mut at_ports = Vec::new();
        for (_, node) in graph.nodes() {
            if matches!(node.op, Op::Input(_) | Op::Output(_)) || node.op.reaches_memory_argument()
            {
                at_ports.push(node);
            }
            if let Err(why) = node::check(design, function, graph, node) {
                errors.push(Diagnostic::error(node.span, format!("`{}` {why}", node.op.name())));
            }
            if let Op::Pipeline(pipeline) = &node.op {
                errors.extend(pipeline::check(pipeline, &function.params, graph, node));
            }
        }
        errors.extend(loose_channels(function, graph));
        errors.extend(misused_ports(function, &at_ports));
    }
    errors.extend(recursion(design));
    errors
}

fn repeated_names(design: &Design) -> Vec<Diagnostic> {
    let mut seen = FxHashMap::default();
    let repeated = design.functions.iter().filter_map(|function| {
        let earlier = seen.insert(&function.name, function.span)?;
        let message = format!("`@{}` is defined twice", excerpt(&function.name));
        Some(Diagnostic::error(function.span, message).with_label(earlier, "also defined here"))
    });
    repeated.collect()
}

fn loose_channels(function: &Function, graph: &Graph) -> impl Iterator<Item = Diagnostic> {
    graph.channels().filter(|(_, channel)| channel.producer().is_none()).map(|(_, channel)| {
        let span = channel.uses().first().map_or(function.span, |port| graph[port.node].span);
        let name = excerpt(channel.name.as_deref().unwrap_or("?"));
        Diagnostic::error(span, format!("nothing produces `%{name}`"))
    })
}

/// `nodes` are those that use an input, an output or a memory argument.
fn misused_ports(function: &Function, nodes: &[&Node]) -> Vec<Diagnostic> {
    let mut params = vec![None; function.params.len()];
    let mut outputs = vec![None; function.outputs.len()];
    let mut errors = Vec::new();
    for node in nodes {
        let user = match node.op {
            Op::Input(param) => params.get_mut(param),
            Op::Output(output) => outputs.get_mut(output),
            _ => node.op.ext_memory().and_then(|(param, _)| params.get_mut(param)),
        };
        if let Some(earlier) = user.and_then(|user| user.replace(node.span)) {
            let message = format!("a port of the function has more than one `{}`", node.op.name());
            errors.push(Diagnostic::error(node.span, message).with_label(earlier, "the other one"));
        }
    }
    for node in nodes {
        let handed = node.op.handed_memories();
        for (position, param) in handed.iter().enumerate() {
            let is_repeated = handed[..position].contains(param);
            let other = params.get(*param).copied().flatten().or(is_repeated.then_some(node.span));
            errors.extend(other.map(|other| {
                let message = "a memref that an `instance` hands on can have no other use than \
                               in other instances, and only one in each";
                Diagnostic::error(node.span, message)
                    .with_label(other, "the other use")
                    .with_help("make all its accesses in kernels, and pass it to each once")
            }));
        }
    }
    let mut banks = FxHashMap::default();
    for node in nodes {
        let Op::Pipeline(pipeline) = &node.op else { continue };
        for (ram, param, bank) in pipeline.arguments() {
            let is_own = pipeline.stands_for.is_some_and(|(own, _)| own == param);
            let whole = params.get(param).copied().flatten().filter(|_| !is_own);
            if let Some(earlier) = banks.insert((param, bank), ram.span).or(whole) {
                let error = Diagnostic::error(ram.span, "a memory argument is driven twice");
                errors.push(error.with_label(earlier, "also here"));
            }
        }
    }
    let params = function.params.iter().zip(params);
    let channels = params.filter(|(param, _)| matches!(param.kind, ParamKind::Channel(_)));
    let ports = channels.map(|(param, user)| ((&param.name, param.wiring), user));
    let ports =
        ports.chain(function.outputs.iter().map(|own| (&own.name, own.wiring)).zip(outputs));
    let loose = ports.filter(|((_, wiring), user)| user.is_none() && *wiring != Wiring::Register);
    errors.extend(loose.map(|((name, _), _)| {
        Diagnostic::error(function.span, format!("the port `{}` is not connected", excerpt(name)))
    }));
    errors
}

/// One error for each group of functions that contain each other.
fn recursion(design: &Design) -> Vec<Diagnostic> {
    let mut calls = DiGraph::new();
    let ids: Vec<_> = design.functions.iter().map(|function| calls.add_node(function)).collect();
    for (function, &caller) in design.functions.iter().zip(&ids) {
        for (_, node) in function.nodes() {
            if let Op::Instance { callee, .. } = node.op
                && let Some(&callee) = ids.get(callee)
            {
                calls.add_edge(caller, callee, node.span);
            }
        }
    }
    let mut group_of = vec![0; ids.len()];
    for (group, members) in kosaraju_scc(&calls).into_iter().enumerate() {
        members.into_iter().for_each(|member| group_of[member.index()] = group);
    }
    let mut reported = vec![false; ids.len()];
    let cyclic = calls.raw_edges().iter().filter(|call| {
        let group = group_of[call.source().index()];
        group == group_of[call.target().index()] && !std::mem::replace(&mut reported[group], true)
    });
    let errors = cyclic.map(|call| {
        let name = excerpt(&calls[call.source()].name);
        let message = format!("this `instance` is recursive: it makes `@{name}` contain itself");
        Diagnostic::error(call.weight, message)
    });
    errors.collect()
}
