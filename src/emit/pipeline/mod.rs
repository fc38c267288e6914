//! The module for one statically scheduled unit, grouped by stage.

mod names;
mod netlist;
mod ram_ports;
mod rams;
mod registers;

use std::collections::BTreeMap;

use super::library::Library;
use super::module::Module;
use super::types::Declared;
use crate::base::diagnostic::Span;
use crate::graph::pipeline::{Driver, Pipeline, SignalId};
use crate::graph::{ChannelId, Graph, Node};
use crate::interface::names::Scope;
use crate::interface::{Interface, RamPins};
use netlist::{Netlist, Port};

pub struct Written {
    pub name: String,
    /// The inputs, then the outputs.
    pub ports: Vec<String>,
    /// Each RAM port, with the position in `Interface::rams` of the one that it drives.
    pub rams: Vec<(usize, RamPins)>,
}

pub fn write(
    library: &mut Library,
    (function, interface): (&str, &Interface),
    graph: &Graph,
    node: &Node,
    pipeline: &Pipeline,
) -> Written {
    let (kind, what) = match (pipeline.faces_bus, pipeline.stands_for) {
        (true, Some(_)) => ("axi_manager", "AXI4 manager"),
        (true, None) => ("axi_lite", "AXI4-Lite registers"),
        (false, _) => ("pipeline", "pipeline"),
    };
    let name = library.module_name(function, kind);
    let (file, line) = library.place(node.span);
    let about = format!("The {what} for {file}:{line}.");
    let mut module = Module::new(library, Scope::default());
    let inputs = declare_ports(&mut module, graph, node.inputs(), true);
    let outputs = declare_ports(&mut module, graph, node.outputs(), false);
    let rams = ram_ports::declare(&mut module, pipeline, interface);
    let netlist = Netlist::declare(&mut module, pipeline, &inputs, &outputs, &rams);

    let mut stages: BTreeMap<u32, Vec<SignalId>> = BTreeMap::new();
    for id in (0..pipeline.signals.len()).map(SignalId::new).filter(|&id| netlist.is_declared(id)) {
        stages.entry(pipeline[id].stage).or_default().push(id);
    }
    for (stage, signals) in &stages {
        module.section(format_args!("Stage {stage}"));
        signals.iter().for_each(|&id| logic(&mut module, &netlist, id, node.span));
        registers::write(&mut module, &netlist, signals);
    }
    for (ram, names) in pipeline.rams.iter().zip(&rams) {
        rams::write(&mut module, &netlist, ram, names);
    }

    module.section("Ports");
    for (port, &ready) in inputs.iter().zip(&pipeline.ready) {
        module.assign(format_args!("{}_ready", port.name), netlist.text(ready));
    }
    for (port, output) in outputs.iter().zip(&pipeline.outputs).filter(|(port, _)| port.is_built) {
        module.assign(format_args!("{}_valid", port.name), netlist.text(output.valid));
        output.data.iter().for_each(|&data| module.assign(&port.name, netlist.text(data)));
    }
    netlist.list_unread(&mut module, &inputs, &outputs, &rams);
    module.finish(name.clone(), &about);
    let built = inputs.into_iter().chain(outputs).filter(|port| port.is_built);
    let ports = built.map(|port| port.name).collect();
    Written { name, ports, rams: rams.into_iter().flatten().filter_map(|port| port.pins).collect() }
}

fn declare_ports(
    module: &mut Module,
    graph: &Graph,
    channels: &[ChannelId],
    input: bool,
) -> Vec<Port> {
    let declare = |(position, &id): (usize, &ChannelId)| {
        let numbered = format!("{}{position}", if input { "in" } else { "out" });
        let name = module.name(graph[id].name.as_deref().unwrap_or(&numbered));
        let (width, is_built) = (graph[id].ty.width(), !graph.is_tied_off(id));
        if is_built {
            module.channel_port(input, (width > 0).then_some(Declared::Bits(width)), &name);
        }
        Port { name, width, is_built }
    };
    channels.iter().enumerate().map(declare).collect()
}

/// `whole` is the place of the unit, which says nothing about one signal.
fn logic(module: &mut Module, netlist: &Netlist, id: SignalId, whole: Span) {
    let signal = &netlist.pipeline[id];
    let Driver::Apply(operator, operands) = &signal.driver else { return };
    module.apply(
        &netlist.text(id),
        signal.width,
        *operator,
        &netlist.operands(*operator, operands),
    );
    let is_control = signal.width == 1 && signal.name.is_none();
    if !is_control && signal.span != whole && signal.span != Span::default() {
        module.note_line(signal.span);
    }
}
