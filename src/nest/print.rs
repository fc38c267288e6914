//! Prints a nest for people and for tests. Nothing reads the text back.
//!
//! Constants stand where they are used, and a predicate or a guard that always holds is left out.

use std::fmt::Write;

use super::{Id, Kind, LoopId, Names, Nest, Storage, Unit};
use crate::base::listed;
use crate::base::operator::Operator;
use crate::base::stream::StreamHome;
use crate::base::types::FieldName;

pub fn print(nest: &Nest, name: &str) -> String {
    let printer = Printer::new(nest);
    let mut text = format!("nest @{} {{\n", FieldName(name));
    for (memory, name) in nest.memories.iter().zip(&printer.memories) {
        let storage = match &memory.storage {
            Storage::Argument { position, bank: 0 } => format!("argument {position}"),
            Storage::Argument { position, bank } => format!("argument {position}, bank {bank}"),
            Storage::Local { contents } if contents.is_empty() => "local".into(),
            Storage::Local { contents } => format!("local [{}]", listed(contents.iter())),
        };
        let _ = writeln!(text, "  memory {name} = {storage} : {}", memory.ty);
    }
    for (stream, name) in nest.streams.iter().zip(&printer.streams) {
        let home = match stream.home {
            StreamHome::Inside => "local".into(),
            StreamHome::Port => "port".into(),
            StreamHome::Module(end) if end.has_results => "from module".into(),
            StreamHome::Module(_) => "to module".into(),
            StreamHome::Input(position) => format!("argument {position}"),
            StreamHome::Output(position) => format!("output {position}"),
        };
        let depth = stream.depth.map(|depth| format!(", depth {depth}")).unwrap_or_default();
        let initial = Some(&stream.initial).filter(|tokens| !tokens.is_empty());
        let initial = initial.map(|tokens| format!(" [{}]", listed(tokens))).unwrap_or_default();
        let _ = writeln!(text, "  stream {name} = {home}{initial}{depth} : {}", stream.ty);
    }
    for (position, Unit { name, copies, .. }) in nest.units.iter().enumerate() {
        let _ = writeln!(text, "  unit {position} = {copies} x {name}");
    }
    let mut depth = 1;
    for id in nest.body(LoopId::CALLS) {
        let node = &nest[id];
        depth -= usize::from(node.is_repeat());
        let (indent, op) = ("  ".repeat(depth), printer.op(id));
        let _ = match node.width {
            0 => writeln!(text, "{indent}{op}"),
            width => writeln!(text, "{indent}{} = {op} : i{width}", printer.value(id)),
        };
        depth += usize::from(node.is_enter());
    }
    text + "}\n"
}

struct Printer<'a> {
    nest: &'a Nest,
    values: Vec<String>,
    memories: Vec<String>,
    streams: Vec<String>,
}

impl<'a> Printer<'a> {
    fn new(nest: &'a Nest) -> Self {
        let (mut names, mut symbols) = (Names::default(), Names::default());
        let value = |id: Id| match (nest.constant(id), nest[id].width) {
            (_, 0) => String::new(),
            (Some(flag), 1) => flag.is_one().to_string(),
            (Some(number), _) => number.to_signed().to_string(),
            (None, _) => names.value(nest[id].name.as_ref()),
        };
        let mut symbol = |name| format!("@{}", symbols.bare(Some(name)));
        let memories = nest.memories.iter().map(|memory| symbol(&memory.name)).collect();
        let streams = nest.streams.iter().map(|stream| symbol(&stream.name)).collect();
        Self { nest, values: nest.ids().map(value).collect(), memories, streams }
    }

    fn value(&self, id: Id) -> &str {
        &self.values[id.index()]
    }

    /// `words` and the operand, if there is one.
    fn optional(&self, words: &str, operand: Option<Id>) -> String {
        operand.map(|operand| format!("{words} {}", self.value(operand))).unwrap_or_default()
    }

    fn condition(&self, flag: Id) -> String {
        self.optional(" if", Some(flag).filter(|&flag| !self.nest.is_ones(flag)))
    }

    fn element(&self, id: Id) -> String {
        let (node, memory) = (&self.nest[id], &self.memories[self.nest.access(id).memory]);
        format!("{memory}[{}]{}", self.value(node.address()), self.condition(node.predicate()))
    }

    fn op(&self, id: Id) -> String {
        match self.nest[id].kind {
            Kind::Constant(_) => self.value(id).into(),
            Kind::Apply { operator, ref operands, needed } => {
                let (name, needed) = (operator.name(), self.optional(" if", needed));
                format!(
                    "{name} {}{needed}",
                    self.arguments(operator, operands, self.nest[id].width)
                )
            }
            Kind::Shared { unit, ref operands } => {
                format!("unit {unit} ({})", listed(operands.iter().map(|&id| self.value(id))))
            }
            Kind::Input(input) => format!("input {input}"),
            Kind::LateInput(input) => format!("late input {input}"),
            Kind::Await { input, predicate } => {
                format!("await {input}{}", self.condition(predicate))
            }
            Kind::Output { output, value } => {
                format!("output {output}{}", self.optional(",", value))
            }
            Kind::Phi { first, next } => {
                let first = first.map_or("undefined", |first| self.value(first));
                format!("phi {first}, next {}", self.value(next))
            }
            Kind::Load { .. } => format!("load {}", self.element(id)),
            Kind::Store { data, .. } => format!("store {}, {}", self.value(data), self.element(id)),
            Kind::Read { stream, predicate } => {
                format!("read {}{}", self.streams[stream], self.condition(predicate))
            }
            Kind::Write { stream, predicate, data } => {
                let (data, stream) = (self.value(data), &self.streams[stream]);
                format!("write {data}, {stream}{}", self.condition(predicate))
            }
            Kind::Enter { guard } => format!("loop{} {{", self.condition(guard)),
            Kind::Repeat { condition, stop } => {
                format!("}} while {}{}", self.value(condition), self.optional(", stop", stop))
            }
        }
    }

    fn arguments(&self, operator: Operator, operands: &[Id], width: u32) -> String {
        let first = operands[0];
        // In a concatenation, nothing else tells a constant's width.
        let operand = |&id: &Id| match self.nest.constant(id) {
            Some(bits) if operator == Operator::Concat => format!("{bits}:i{}", bits.width()),
            _ => self.value(id).into(),
        };
        let operands = listed(operands.iter().map(operand));
        if let Operator::Compare(relation) = operator {
            format!("{}, {operands}", relation.name())
        } else if let Operator::Extract { low: low @ 1.. } = operator {
            format!("{operands} from {low}")
        } else if let Operator::Float(operator) = operator {
            let (from, to) =
                (operator.operand().ty(self.nest[first].width), operator.result().ty(width));
            operator.arguments(&operands, &from, &to)
        } else {
            operands
        }
    }
}
