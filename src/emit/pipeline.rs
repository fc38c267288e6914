//! The module for one statically scheduled unit, grouped by stage.

use std::collections::BTreeMap;
use std::ops::Range;

use askama::Template;

use super::expression::{Value, literal};
use super::library::Library;
use super::module::Module;
use super::types::Declared;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::graph::pipeline::{Driver, Pipeline, Signal, SignalId, Start};
use crate::graph::{Graph, Node};
use crate::interface::RESET;
use crate::interface::names::Scope;

/// A register and the value that it takes.
type Write = (String, String);

#[derive(Default, Template)]
#[template(path = "registers.sv")]
struct Registers {
    /// A process that shares a register with an `initial` cannot be an `always_ff`.
    power_up: Vec<Write>,
    /// Later writes win.
    groups: Vec<Group>,
}

struct Group {
    enable: Option<String>,
    writes: Vec<Write>,
}

/// The inputs' names, then the outputs'.
pub fn port_names(inputs: usize, outputs: usize) -> Vec<String> {
    (0..inputs).map(|i| format!("in{i}")).chain((0..outputs).map(|i| format!("out{i}"))).collect()
}

/// Returns the module's name.
pub fn write(
    library: &mut Library,
    function: &str,
    graph: &Graph,
    node: &Node,
    pipeline: &Pipeline,
) -> String {
    let name = library.module_name(function, "pipeline");
    let about = format!("The pipeline for {}:{}.", library.file, library.line(node.span));
    let mut module = Module::new(library, Scope::default());
    let inputs = node.inputs().len();
    let widths = node.inputs().iter().chain(node.outputs()).map(|&id| graph[id].ty.width());
    let ports: Vec<_> = port_names(inputs, node.outputs().len()).into_iter().zip(widths).collect();
    for (position, (port, width)) in ports.iter().enumerate() {
        let data = (*width > 0).then_some(Declared::Bits(*width));
        module.channel_port(position < inputs, data, port);
    }

    let mut stages: BTreeMap<u32, Vec<SignalId>> = BTreeMap::new();
    let mut netlist = Netlist { pipeline, names: Vec::new(), span: node.span };
    for (position, signal) in pipeline.signals.iter().enumerate() {
        netlist.names.push(declare(&mut module, signal));
        if matches!(signal.driver, Driver::Apply(..) | Driver::Register { .. }) {
            stages.entry(signal.stage).or_default().push(SignalId::new(position));
        }
    }
    for (stage, signals) in &stages {
        module.section(format_args!("Stage {stage}"));
        signals.iter().for_each(|&signal| netlist.logic(&mut module, signal));
        netlist.registers(&mut module, signals);
    }
    module.section("Ports");
    netlist.drive_ports(&mut module);
    netlist.list_unread(&mut module, ports.split_at(inputs));
    module.finish(name.clone(), &about);
    name
}

/// Returns the signal's name; a constant has none.
fn declare(module: &mut Module, signal: &Signal) -> String {
    let name = signal.name.as_deref();
    let hint = match &signal.driver {
        Driver::Constant(_) => return String::new(),
        Driver::InputValid(input) => return format!("in{input}_valid"),
        Driver::InputData(input) => return format!("in{input}"),
        Driver::OutputReady(output) => return format!("out{output}_ready"),
        Driver::Apply(operator, _) => name.unwrap_or(operator.name()).to_owned(),
        Driver::Register { .. } => format!("{}_s{}_q", name.unwrap_or("value"), signal.stage),
    };
    module.plain_wire(&hint, signal.width)
}

struct Netlist<'a> {
    pipeline: &'a Pipeline,
    names: Vec<String>,
    /// The place of the whole unit, which says nothing about one signal.
    span: Span,
}

impl Netlist<'_> {
    fn value(&self, id: SignalId) -> Value<'_> {
        match &self.pipeline[id].driver {
            Driver::Constant(bits) => Value::Constant(bits.clone()),
            _ => Value::Wire { name: &self.names[id.index()], width: self.pipeline[id].width },
        }
    }

    fn logic(&self, module: &mut Module, id: SignalId) {
        let signal = &self.pipeline[id];
        let Driver::Apply(operator, operands) = &signal.driver else { return };
        let operands: Vec<Value> = operands.iter().map(|&operand| self.value(operand)).collect();
        module.apply(&self.names[id.index()], signal.width, *operator, &operands);
        if signal.span != self.span && signal.span != Span::default() {
            module.note_line(signal.span);
        }
    }

    fn registers(&self, module: &mut Module, signals: &[SignalId]) {
        let (mut plain, mut kept) = (Registers::default(), Registers::default());
        let mut by_enable: BTreeMap<(bool, SignalId), Vec<Write>> = BTreeMap::new();
        let mut resets = Vec::new();
        for &id in signals {
            let Driver::Register { next, enable, start } = &self.pipeline[id].driver else {
                continue;
            };
            let write = |value: String| (self.names[id.index()].clone(), value);
            match start {
                Start::Unknown => {}
                Start::Reset(value) => resets.push(write(literal(value))),
                Start::PowerUp(value) => kept.power_up.push(write(literal(value))),
            }
            let group = (matches!(start, Start::PowerUp(_)), *enable);
            by_enable.entry(group).or_default().push(write(self.value(*next).to_string()));
        }
        for ((is_kept, enable), writes) in by_enable {
            let (registers, enable) = match (is_kept, self.value(enable)) {
                (true, enable) => (&mut kept, Some(format!("{enable} && !{RESET}"))),
                (false, Value::Constant(bit)) if bit.is_one() => (&mut plain, None),
                (false, enable) => (&mut plain, Some(enable.to_string())),
            };
            registers.groups.push(Group { enable, writes });
        }
        let has_resets = !resets.is_empty();
        if has_resets {
            plain.groups.push(Group { enable: Some(RESET.into()), writes: resets });
        }
        for (registers, reads_reset) in [(plain, has_resets), (kept, true)] {
            if !registers.groups.is_empty() {
                module.process(registers, reads_reset);
            }
        }
    }

    fn drive_ports(&self, module: &mut Module) {
        for (input, &ready) in self.pipeline.ready.iter().enumerate() {
            module.assign(format_args!("in{input}_ready"), self.value(ready));
        }
        for (position, output) in self.pipeline.outputs.iter().enumerate() {
            module.assign(format_args!("out{position}_valid"), self.value(output.valid));
            if let Some(data) = output.data {
                module.assign(format_args!("out{position}"), self.value(data));
            }
        }
    }

    /// Each signal that something reads, with the bits that it reads.
    fn reads(&self) -> Vec<(SignalId, Range<u32>)> {
        let Pipeline { signals, ready, outputs, .. } = self.pipeline;
        let whole = |&id: &SignalId| (id, 0..self.pipeline[id].width);
        let sent = outputs.iter().flat_map(|output| output.data.iter().chain([&output.valid]));
        let mut reads: Vec<_> = ready.iter().chain(sent).map(whole).collect();
        for signal in signals {
            match &signal.driver {
                Driver::Apply(Operator::Extract { low }, operands) => {
                    reads.push((operands[0], *low..low + signal.width));
                }
                Driver::Apply(_, operands) => reads.extend(operands.iter().map(whole)),
                Driver::Register { next, enable, .. } => reads.extend([next, enable].map(whole)),
                Driver::Constant(_)
                | Driver::InputValid(_)
                | Driver::InputData(_)
                | Driver::OutputReady(_) => {}
            }
        }
        reads
    }

    fn list_unread(&self, module: &mut Module, (inputs, outputs): (&[Port], &[Port])) {
        let incoming = inputs
            .iter()
            .flat_map(|(name, width)| [(name.clone(), *width), (format!("{name}_valid"), 1)]);
        let readies = outputs.iter().map(|(name, _)| (format!("{name}_ready"), 1));
        let widths = self.pipeline.signals.iter().map(|signal| signal.width);
        let inside = self.names.iter().cloned().zip(widths).filter(|(name, _)| !name.is_empty());
        // By name, since several signals may stand for one port.
        let mut wires: BTreeMap<String, (u32, Vec<Range<u32>>)> = incoming
            .chain(readies)
            .chain(inside)
            .map(|(name, width)| (name, (width, vec![])))
            .collect();
        for (id, bits) in self.reads() {
            wires
                .get_mut(&self.names[id.index()])
                .into_iter()
                .for_each(|(_, read)| read.push(bits.clone()));
        }
        for (name, (width, read)) in &mut wires {
            module.read_only(&Value::Wire { name, width: *width }, read);
        }
    }
}

/// A channel's name and width.
type Port = (String, u32);
