//! Gives each memory argument of the top the interface that the options ask for.

use rustc_hash::FxHashSet;

use super::Options;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::memory::{MemoryInterface, MemoryKind};
use crate::base::{count, listed};
use crate::graph::{Body, Function, Op, Param};
use crate::interface::Interface;

const LISTED: usize = 24;

/// In C, a memory for which the options choose no kind is a dual-port RAM.
pub fn apply(top: &mut Function, options: &Options, is_c: bool) -> Result<(), Diagnostic> {
    let usual = (is_c && options.ram_ports.is_none()).then_some(MemoryKind::Dual);
    if !options.chooses_memories() && options.sizes.is_empty() && usual.is_none() {
        return Ok(());
    }
    let memories = Interface::of(top).memories;
    let find = |name: &String| {
        let by_source = memories.iter().position(|memory| *memory.source_name == **name);
        let found = by_source.or_else(|| memories.iter().position(|memory| memory.name == *name));
        found.ok_or_else(|| no_such_memory(top, name))
    };
    options.sizes.keys().try_for_each(|name| find(name).map(drop))?;
    let mut chosen = vec![options.memory; memories.len()];
    for (name, own) in &options.memories {
        let all = &mut chosen[find(name)?];
        all.kind = own.kind.or(all.kind);
        all.latency = own.latency.or(all.latency);
        all.banks = own.banks.or(all.banks);
        all.burst = own.burst.or(all.burst);
    }
    let pipelines = top
        .nodes()
        .filter_map(|(_, node)| if let Op::Pipeline(own) = &node.op { Some(own) } else { None });
    let driven: FxHashSet<usize> =
        pipelines.flat_map(|own| own.arguments()).map(|(_, param, _)| param).collect();
    for (memory, chosen) in memories.iter().zip(chosen) {
        let param = &mut top.params[memory.param];
        let built_for = driven.contains(&memory.param).then_some(param.memory);
        let kind = chosen.kind.or(usual).unwrap_or(param.memory.kind);
        param.memory = MemoryInterface {
            kind,
            latency: chosen.latency.unwrap_or(param.memory.latency),
            banks: chosen.banks.unwrap_or(param.memory.banks),
            burst: chosen.burst.filter(|_| kind == MemoryKind::Axi).or(param.memory.burst),
        };
        check_unchanged(param, built_for)
            .and(check_wrapper(param, options))
            .and(check_banks(param, memory.ty.size()))
            .map_err(|(message, help)| Diagnostic::error(top.span, message).with_help(help))?;
    }
    copy_latencies(top);
    Ok(())
}

/// Copies the latency of each memory parameter to its `ExtMemory` node.
fn copy_latencies(top: &mut Function) {
    let Body::Graph(graph) = &mut top.body else { return };
    for id in graph.node_ids() {
        if let Op::ExtMemory { param, latency, .. } = graph.op_mut(id)
            && let Some(ty) = top.params[*param].kind.memory()
        {
            *latency = top.params[*param].memory.round_trip(ty, true);
        }
    }
}

/// A message and its help.
type Refusal = (String, String);

fn check_unchanged(param: &Param, built_for: Option<MemoryInterface>) -> Result<(), Refusal> {
    let Some(MemoryInterface { kind, latency, banks, .. }) =
        built_for.filter(|own| *own != param.memory)
    else {
        return Ok(());
    };
    let (name, banks) = (excerpt(&param.name), count(banks as usize, "bank"));
    let message = format!(
        "a pipeline in the input drives `{name}` as a {} RAM with {banks} and latency {latency}",
        kind.name()
    );
    Err((message, "leave out the flags that change it, or start from the source".into()))
}

fn check_wrapper(param: &Param, options: &Options) -> Result<(), Refusal> {
    let (name, MemoryInterface { kind, latency, banks, .. }) = (excerpt(&param.name), param.memory);
    let conflict = match options.ram_ports {
        Some(_) if kind.is_ram() => format!("is a {} RAM already", kind.name()),
        Some(_) if kind == MemoryKind::Stream => "is a stream".into(),
        Some(_) if kind == MemoryKind::Axi => "is on an AXI bus".into(),
        Some(_) if latency > 1 => format!("has a latency of {latency}"),
        Some(_) if banks > 1 => format!("has {banks} banks"),
        _ => return Ok(()),
    };
    let message = format!(
        "--ram-ports puts channels on one RAM that answers in one cycle, but `{name}` {conflict}"
    );
    Err((message, "leave out --ram-ports: --memory gives the module itself RAM ports".into()))
}

fn check_banks(param: &Param, size: u64) -> Result<(), Refusal> {
    let (name, MemoryInterface { kind, banks, .. }) = (excerpt(&param.name), param.memory);
    if banks > 1 && !kind.is_ram() {
        let has = match kind {
            MemoryKind::Stream => "is a stream",
            MemoryKind::Axi => "is on an AXI bus",
            _ => "has channels",
        };
        let message = format!("`{name}` {has}, and only a RAM has banks");
        return Err((message, format!("add --memory {name}=single, simple-dual or dual")));
    }
    if u64::from(banks) > size.max(1) {
        let elements = count(size as usize, "element");
        let message = format!("`{name}` has {elements}, too few for {banks} banks");
        return Err((message, format!("choose from 1 to {}", size.max(1))));
    }
    Ok(())
}

fn no_such_memory(top: &Function, name: &str) -> Diagnostic {
    let memories = top.params.iter().filter(|param| param.kind.memory().is_some());
    let names = Vec::from_iter(memories.map(|param| format!("`{}`", excerpt(&param.name))));
    let help = match names.len() {
        0 => "it has none".into(),
        1..=LISTED => format!("its memories are {}", listed(names)),
        all => format!("its memories are {}, and {} more", listed(&names[..LISTED]), all - LISTED),
    };
    let message =
        format!("`@{}` has no memory argument named `{}`", excerpt(&top.name), excerpt(name));
    Diagnostic::error(top.span, message).with_help(help)
}
