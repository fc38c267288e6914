//! The ops that steer, hold and store tokens.

use super::{BUFFER_KINDS, PURPOSES, Printer, commas, name_in};
use crate::base::bits::Bits;
use crate::base::types::{FieldName, MemoryType};
use crate::graph::{Buffer, BufferKind, Memory, MemoryPorts, Node, Op, Purpose};

impl Printer<'_> {
    pub(super) fn node(&mut self, node: &Node) {
        let (inputs, outputs, name) = (node.inputs(), node.outputs(), node.op.name());
        let (operands, results) = (self.list(inputs), self.list(outputs));
        let (first, result) = (|| self.ty(inputs[0]), || self.ty(outputs[0]));
        let signature = || format!("({}) -> ({})", self.types(inputs), self.types(outputs));
        let operation = match &node.op {
            Op::Input(_) | Op::Output(_) => return,
            Op::Compute(compute) => self.compute(compute, node),
            Op::Fork | Op::LazyFork => {
                format!("{name} [{}] {operands} : {}", outputs.len(), first())
            }
            Op::Unpack | Op::Merge | Op::Branch | Op::Sink => {
                format!("{name} {operands} : {}", first())
            }
            Op::StructExplode => format!("hw.{name} {operands} : {}", first()),
            Op::Sync => format!("{name} {operands} : {}", self.types(inputs)),
            Op::ControlMerge => format!("{name} {operands} : {}", self.types(outputs)),
            Op::Mux => {
                let (select, values) = (self.list(&inputs[..1]), self.list(&inputs[1..]));
                format!("{name} {select} [{values}] : {}, {}", first(), result())
            }
            Op::CondBranch => format!("{name} {operands} : {}", result()),
            Op::Buffer(buffer) => format!("{} : {}", buffer_text(buffer, &operands), result()),
            Op::Source => name.into(),
            Op::Never => format!("{name} : {}", result()),
            Op::Load | Op::Store => {
                let (addresses, rest) = inputs.split_at(inputs.len() - 2);
                let types = self.types(&inputs[..inputs.len() - 1]);
                format!("{name} [{}] {} : {types}", self.list(addresses), self.list(rest))
            }
            Op::Memory(memory) => {
                let Memory { ty, ports, .. } = &**memory;
                // CIRCT takes only one dimension here.
                let flat = MemoryType { shape: vec![ty.size()], ..ty.clone() };
                let (id, contents) = (self.memories_printed, contents_text(memory));
                let attributes = format!("{{id = {id} : i32, lsq = false{contents}}}");
                let ports = ports_text(*ports);
                format!("{name}{ports} ({operands}) {attributes} : {flat}, {}", signature())
            }
            Op::ExtMemory { param, ports, .. } => {
                let memory = &self.arguments[*param];
                let ty = &self.function.params[*param].kind;
                let (ports, id) = (ports_text(*ports), self.memories_printed);
                format!(
                    "{name}{ports} ({memory} : {ty}) ({operands}) {{id = {id} : i32}} : {}",
                    signature()
                )
            }
            Op::Instance { callee, memories } => {
                let (callee, mut memories, mut inputs) =
                    (&self.design.functions[*callee], memories.iter(), inputs.chunks(1));
                let operands =
                    Vec::from_iter(callee.params.iter().filter_map(
                        |param| match param.kind.memory() {
                            Some(_) => memories.next().map(|&own| self.arguments[own].to_string()),
                            None => inputs.next().map(|own| self.list(own).to_string()),
                        },
                    ));
                let operands = commas(&operands);
                let (types, results) =
                    (commas(callee.params.iter().map(|own| &own.kind)), self.types(outputs));
                format!(
                    "{name} @{}({operands}) : ({types}) -> ({results})",
                    FieldName(&callee.name)
                )
            }
            Op::Pipeline(pipeline) => {
                let signature = signature();
                self.pipeline(pipeline, &operands, &signature)
            }
        };
        self.memories_printed +=
            usize::from(matches!(node.op, Op::Memory(_) | Op::ExtMemory { .. }));
        self.line(&results, operation);
    }
}

fn ports_text(ports: MemoryPorts) -> String {
    format!("[ld = {}, st = {}]", ports.loads, ports.stores)
}

fn contents_text(Memory { ty, contents, .. }: &Memory) -> String {
    if contents.is_empty() {
        return String::new();
    }
    let (elements, width) = (commas(contents.iter().map(Bits::to_unsigned)), ty.element.width());
    format!(", shakedown.contents = dense<[{elements}]> : tensor<{}xi{width}>", ty.size())
}

/// To CIRCT every kind that cuts valid is a `seq`, so that it sees the same loops broken.
fn buffer_text(buffer: &Buffer, operand: &str) -> String {
    let written = if buffer.kind == BufferKind::Fifo { BufferKind::Fifo } else { BufferKind::Seq };
    let mut attributes = Vec::from_iter(initial_text(buffer, written));
    if buffer.kind != written {
        attributes.push(format!("shakedown.kind = \"{}\"", name_in(&BUFFER_KINDS, buffer.kind)));
    }
    if buffer.purpose != Purpose::Written {
        attributes.push(format!("shakedown.purpose = \"{}\"", name_in(&PURPOSES, buffer.purpose)));
    }
    let text = format!("buffer [{}] {} {operand}", buffer.slots, name_in(&BUFFER_KINDS, written));
    if attributes.is_empty() { text } else { format!("{text} {{{}}}", attributes.join(", ")) }
}

/// CIRCT's `initValues` takes only an `i64` for each slot of a `seq`.
fn initial_text(buffer: &Buffer, written: BufferKind) -> Option<String> {
    let width = buffer.initial.first()?.width();
    let value =
        |token: &Bits| if width > 1 { token.to_signed() } else { token.to_unsigned().into() };
    let values: Vec<_> = buffer.initial.iter().rev().map(value).collect();
    let small = values.iter().all(|value| i64::try_from(value).is_ok());
    let whole = values.len() == buffer.slots as usize && written == BufferKind::Seq;
    let prefix = if small && whole { "" } else { "shakedown." };
    let suffix = if small { String::new() } else { format!(" : i{width}") };
    let values = commas(values.iter().map(|value| format!("{value}{suffix}")));
    Some(format!("{prefix}initValues = [{values}]"))
}
