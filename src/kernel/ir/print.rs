//! Prints kernels in the `func`, `cf`, `arith` and `memref` dialects, so that they can be read back.
//!
//! Memories are flat, local ones are globals, and a variable is a global of one element. Values
//! are integers; `index` and floats appear only around the ops and the ports that have them.

use std::collections::BTreeSet;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Access, Action, Edge, Exit, Function, LocalMemory, MemoryRef, Module, Value};
use crate::base::bits::Bits;
use crate::base::operator::{Operator, binary};
use crate::base::stream::Stream;
use crate::base::types::{FieldName, INDEX_WIDTH, MemoryType, Quoted, Type};
use crate::base::{Name, listed};
use crate::graph::{Design, ParamKind};
use crate::nest::Names;

/// `design` has the kernels' signatures, which say where a result is an `index`.
pub fn print(module: &Module, design: &Design) -> String {
    let graphs = design.functions.iter().map(|function| function.name.to_string());
    let kernels = module.functions.iter().map(|function| function.name.to_string());
    let (mut symbols, mut text) = (Names::without(graphs.chain(kernels)), String::new());
    let has_instances = design.functions.iter().any(|function| function.callees().next().is_some());
    let mut declare = |memory: &LocalMemory, position: Option<usize>| {
        let global = Memory { name: symbols.unique(&memory.name), ty: flat(&memory.ty) };
        let format = memory.ty.element.format();
        let element = |value: &Bits| format.map_or_else(|| literal(value), |f| f.literal(value));
        let contents: Vec<String> = memory.contents.iter().map(element).collect();
        let zero = element(&Bits::zero(memory.ty.element.width()));
        let contents =
            if contents.is_empty() { zero } else { format!("[{}]", contents.join(", ")) };
        let (name, ty) = (FieldName(&global.name), &global.ty);
        let is_in = |set: &BTreeSet<usize>| position.is_some_and(|at| set.contains(&at));
        // A private global without the attribute could be read back as an allocation.
        let (visibility, scope) = match (has_instances, is_in(&module.globals)) {
            (true, false) => ("\"private\" ", " {shakedown.per_instance}"),
            (true, true) if !is_in(&module.possible_allocations) => ("", ""),
            _ => ("\"private\" ", ""),
        };
        let _ =
            writeln!(text, "memref.global {visibility}@{name} : {ty} = dense<{contents}>{scope}");
        global
    };
    let locals: Vec<Memory> =
        (0..).zip(&module.memories).map(|(i, memory)| declare(memory, Some(i))).collect();
    let variables: Vec<Vec<Memory>> = module
        .functions
        .iter()
        .map(|f| variable_memories(f).map(|m| declare(&m, None)).collect())
        .collect();
    let symbol = |stream: &Stream| match stream.module() {
        Some(_) => stream.name.to_string(),
        None => symbols.unique(&stream.name),
    };
    let streams: Vec<String> = module.streams.iter().map(symbol).collect();
    for (position, (stream, name)) in module.streams.iter().zip(&streams).enumerate() {
        if let Some(end) = stream.module() {
            if end.has_results {
                text += &declaration(&module.streams[position - 1], stream, end.latency);
            }
            continue;
        }
        let visibility = if stream.is_inside() { "private " } else { "" };
        let depth = stream.depth.map(|depth| format!(" {{depth = {depth}}}")).unwrap_or_default();
        let (name, ty) = (FieldName(name), scalar(&stream.ty));
        let _ = writeln!(text, "shakedown.stream {visibility}@{name} : {ty}{depth}");
    }
    let results = result_types(module, design);
    for (index, function) in module.functions.iter().enumerate() {
        let (names, values) = (Names::default(), vec![String::new(); function.values.len()]);
        let (locals, variables) = (&locals[..], &variables[index][..]);
        let printer = Printer {
            module,
            results: &results,
            function,
            locals,
            variables,
            streams: &streams,
            names,
            values,
            params: vec![],
            text: &mut text,
        };
        printer.function(&results[index]);
    }
    text
}

/// The function without a body that two streams lead to and from.
fn declaration(arguments: &Stream, results: &Stream, latency: u32) -> String {
    let [inputs, outputs] = [arguments, results].map(|stream| {
        let fields = stream.ty.fields();
        listed(fields[..fields.len() - 1].iter().map(|field| match field.ty.fields() {
            [] => field.ty.to_string(),
            lanes => format!("vector<{}x{}>", lanes.len(), lanes[0].ty),
        }))
    });
    let (name, attributes) =
        (FieldName(&results.name), format!("{{shakedown.latency = {latency}}}"));
    format!("func.func private @{name}({inputs}) -> ({outputs}) attributes {attributes}\n")
}

fn variable_memories(function: &Function) -> impl Iterator<Item = LocalMemory> {
    function.variables.iter().map(|variable| LocalMemory {
        name: variable.name.clone().unwrap_or_else(|| "variable".into()),
        span: function.span,
        ty: MemoryType::flat(1, variable.initial.width()),
        contents: [variable.initial.clone()].into(),
    })
}

fn result_types(module: &Module, design: &Design) -> Vec<Vec<Type>> {
    let signatures: FxHashMap<&Name, _> =
        design.functions.iter().map(|function| (&function.name, &function.outputs)).collect();
    let types = |function: &Function| match signatures.get(&function.name) {
        Some(outputs) => outputs[..function.results.len()].iter().map(|o| scalar(&o.ty)).collect(),
        None => function.results.iter().map(|&width| Type::Int(width)).collect(),
    };
    module.functions.iter().map(types).collect()
}

fn scalar(ty: &Type) -> Type {
    if ty.is_number() { ty.clone() } else { Type::Int(ty.width()) }
}

/// The op that casts between a type and the integer of its width, if they differ.
fn cast_name(ty: &Type) -> Option<&'static str> {
    if *ty == Type::Index { Some("index_cast") } else { ty.format().map(|_| "bitcast") }
}

fn flat(ty: &MemoryType) -> MemoryType {
    MemoryType { shape: vec![ty.size()], element: scalar(&ty.element), open: false }
}

fn param_type(param: &ParamKind) -> String {
    match param {
        ParamKind::Channel(ty) => scalar(ty).to_string(),
        ParamKind::Memory(ty) => flat(ty).to_string(),
    }
}

fn literal(value: &Bits) -> String {
    if value.width() == 1 { value.to_string() } else { value.to_signed().to_string() }
}

#[derive(Clone)]
struct Memory {
    name: String,
    ty: MemoryType,
}

struct Printer<'a> {
    module: &'a Module,
    results: &'a [Vec<Type>],
    function: &'a Function,
    locals: &'a [Memory],
    variables: &'a [Memory],
    streams: &'a [String],
    names: Names,
    /// How each value defined so far is written, as an integer.
    values: Vec<String>,
    params: Vec<String>,
    text: &'a mut String,
}

impl Printer<'_> {
    fn function(mut self, results: &[Type]) {
        let function = self.function;
        let mut arguments = function.blocks[0].params.iter().copied();
        let mut typed_arguments = Vec::new();
        for param in &function.params {
            let name = match param {
                ParamKind::Memory(_) => self.names.value(None),
                ParamKind::Channel(ty) => {
                    let value = arguments.next().expect("the entry takes every channel");
                    typed_arguments.push((value, ty));
                    self.name(value)
                }
            };
            self.params.push(name);
        }
        let params = self.params.iter().zip(&function.params);
        let params = listed(params.map(|(name, param)| format!("{name}: {}", param_type(param))));
        let name = FieldName(&function.name);
        let _ = writeln!(self.text, "func.func @{name}({params}) -> ({}) {{", listed(results));
        typed_arguments.into_iter().for_each(|(value, ty)| self.make_integer(value, ty));
        for (variable, global) in function.variables.iter().zip(self.variables) {
            if !variable.persistent {
                let initial = self.constant(&variable.initial);
                let place = self.variable(global);
                self.line(format!("memref.store {initial}, {place}"));
            }
        }
        for (index, block) in function.blocks.iter().enumerate() {
            if index > 0 {
                let declare = |&p: &Value| format!("{}: i{}", self.name(p), function.width(p));
                let params = bracketed(listed(block.params.iter().map(declare)));
                let _ = writeln!(self.text, "^bb{index}{params}:");
            }
            block.instructions.iter().for_each(|instruction| self.action(&instruction.action));
            self.exit(&block.exit, results);
        }
        self.text.push_str("}\n");
    }

    fn line(&mut self, line: String) {
        let _ = writeln!(self.text, "  {line}");
    }

    fn name(&mut self, value: Value) -> String {
        let name = self.names.value(self.function.values[value.index()].name.as_ref());
        self.values[value.index()].clone_from(&name);
        name
    }

    fn define(&mut self, result: Value, operation: String) {
        let name = self.name(result);
        self.line(format!("{name} = {operation}"));
    }

    fn temporary(&mut self, operation: String) -> String {
        let name = self.names.value(None);
        self.line(format!("{name} = {operation}"));
        name
    }

    fn constant(&mut self, value: &Bits) -> String {
        self.temporary(constant(value))
    }

    /// Follows the definition of `value` with type `ty`.
    fn make_integer(&mut self, value: Value, ty: &Type) {
        if let Some(cast) = cast_name(ty) {
            let (name, width) = (&self.values[value.index()], ty.width());
            let cast = format!("arith.{cast} {name} : {ty} to i{width}");
            self.values[value.index()] = self.temporary(cast);
        }
    }

    fn typed(&mut self, integer: String, ty: &Type) -> String {
        match cast_name(ty) {
            Some(cast) => {
                self.temporary(format!("arith.{cast} {integer} : i{} to {ty}", ty.width()))
            }
            None => integer,
        }
    }

    fn operand(&mut self, value: Value, ty: &Type) -> String {
        self.typed(self.values[value.index()].clone(), ty)
    }

    fn resized(&mut self, value: Value, width: u32) -> String {
        let (name, from) = (self.values[value.index()].clone(), self.function.width(value));
        let cast = if from < width { "extui" } else { "trunci" };
        match from == width {
            true => name,
            false => self.temporary(format!("arith.{cast} {name} : i{from} to i{width}")),
        }
    }

    fn global(&mut self, global: &Memory) -> Memory {
        let (symbol, ty) = (FieldName(&global.name), global.ty.clone());
        Memory { name: self.temporary(format!("memref.get_global @{symbol} : {ty}")), ty }
    }

    fn memory(&mut self, memory: MemoryRef) -> Memory {
        match memory {
            MemoryRef::Local(local) => self.global(&self.locals[local]),
            MemoryRef::Param(param) => {
                let ty = self.module.memory_type(self.function, memory).expect("it is a memory");
                Memory { name: self.params[param].clone(), ty: flat(ty) }
            }
        }
    }

    /// `%memory[%index] : type`, and the elements' type.
    fn element(&mut self, access: &Access) -> (String, Type) {
        let address = self.resized(access.address, INDEX_WIDTH);
        let index = self.typed(address, &Type::Index);
        let Memory { name, ty } = self.memory(access.memory);
        (format!("{name}[{index}] : {ty}"), ty.element)
    }

    fn variable(&mut self, global: &Memory) -> String {
        let index = self.temporary("arith.constant 0 : index".into());
        let Memory { name, ty } = self.global(global);
        format!("{name}[{index}] : {ty}")
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Constant { result, value } => self.define(*result, constant(value)),
            Action::Apply { result, operator, operands } => {
                let operation = self.apply(*operator, operands, self.function.width(*result));
                self.define(*result, operation);
                if let Operator::Float(operator) = operator {
                    self.make_integer(*result, &operator.result().ty(self.function.width(*result)));
                }
            }
            Action::Await { .. } => unreachable!("a kernel with late inputs is lowered at once"),
            Action::Get { result, variable } => {
                let place = self.variable(&self.variables[variable.index()]);
                self.define(*result, format!("memref.load {place}"));
            }
            Action::Set { variable, value } => {
                let place = self.variable(&self.variables[variable.index()]);
                self.line(format!("memref.store {}, {place}", self.values[value.index()]));
            }
            Action::Load { result, access } => {
                let (place, ty) = self.element(access);
                self.define(*result, format!("memref.load {place}"));
                self.make_integer(*result, &ty);
            }
            Action::Store { access, value } => {
                let (place, ty) = self.element(access);
                let value = self.operand(*value, &ty);
                self.line(format!("memref.store {value}, {place}"));
            }
            Action::Read { result, stream } => {
                let (name, ty) = (&self.streams[*stream], scalar(&self.module.streams[*stream].ty));
                self.define(*result, format!("shakedown.read @{} : {ty}", FieldName(name)));
                self.make_integer(*result, &ty);
            }
            Action::Write { stream, value } => {
                let (name, ty) = (&self.streams[*stream], scalar(&self.module.streams[*stream].ty));
                let value = self.operand(*value, &ty);
                self.line(format!("shakedown.write {value}, @{} : {ty}", FieldName(name)));
            }
            Action::Call { results, callee, values, memories } => {
                self.call(results, *callee, values, memories);
            }
            Action::Directive { .. } => {}
            Action::Assert { condition, message } => {
                let condition = &self.values[condition.index()];
                self.line(format!("cf.assert {condition}, {}", Quoted(message)));
            }
        }
    }

    /// `arith` has no extraction or concatenation, so these are spelled with shifts.
    fn apply(&mut self, operator: Operator, operands: &[Value], width: u32) -> String {
        let mut list = listed(operands.iter().map(|operand| &self.values[operand.index()]));
        let (name, from) = (operator.name(), self.function.width(operands[0]));
        match operator {
            _ if operator.is_wiring() && from == width => {
                format!("arith.ori {list}, {list} : i{width}")
            }
            Operator::Float(operator) => {
                let (from, to) = (operator.operand().ty(from), operator.result().ty(width));
                let list = listed(operands.iter().map(|&operand| self.operand(operand, &from)));
                operator.spelled(&list, &from, &to)
            }
            Operator::Compare(test) => format!("arith.cmpi {}, {list} : i{from}", test.name()),
            Operator::ZeroExtend | Operator::SignExtend => {
                format!("arith.{name} {list} : i{from} to i{width}")
            }
            Operator::Extract { low } => {
                if low > 0 {
                    let amount = self.constant(&Bits::new(from, low.into()));
                    list = self.temporary(format!("arith.shrui {list}, {amount} : i{from}"));
                }
                format!("arith.trunci {list} : i{from} to i{width}")
            }
            Operator::Concat => {
                let first = format!(
                    "arith.extui {} : i{from} to i{width}",
                    self.values[operands[0].index()]
                );
                operands[1..].iter().fold(first, |high, &part| {
                    let high = self.temporary(high);
                    let amount = self.constant(&Bits::new(width, self.function.width(part).into()));
                    let high = self.temporary(format!("arith.shli {high}, {amount} : i{width}"));
                    format!("arith.ori {high}, {} : i{width}", self.resized(part, width))
                })
            }
            binary!() | Operator::Select => format!("arith.{name} {list} : i{width}"),
        }
    }

    fn call(&mut self, results: &[Value], callee: usize, values: &[Value], memories: &[MemoryRef]) {
        let (types, callee) = (&self.results[callee], &self.module.functions[callee]);
        let mut values = values.iter();
        let arguments = callee.params.iter().zip(callee.bind(memories)).map(|pair| match pair {
            (ParamKind::Channel(ty), _) => values.next().map(|&value| self.operand(value, ty)),
            (ParamKind::Memory(_), memory) => memory.map(|&memory| self.memory(memory).name),
        });
        let arguments = listed(arguments.flatten());
        let names = listed(results.iter().map(|&result| self.name(result)));
        let assigned = if results.is_empty() { names } else { names + " = " };
        let (name, inputs) =
            (FieldName(&callee.name), listed(callee.params.iter().map(param_type)));
        self.line(format!(
            "{assigned}call @{name}({arguments}) : ({inputs}) -> ({})",
            listed(types)
        ));
        results.iter().zip(types).for_each(|(&result, ty)| self.make_integer(result, ty));
    }

    fn edge(&self, edge: &Edge) -> String {
        let names = edge.arguments.iter().map(|value| self.values[value.index()].clone());
        let types = edge.arguments.iter().map(|&value| Type::Int(self.function.width(value)));
        format!("^bb{}{}", edge.target.index(), bracketed(with_types(names.collect(), types)))
    }

    fn exit(&mut self, exit: &Exit, results: &[Type]) {
        let line = match exit {
            Exit::Jump(edge) => format!("cf.br {}", self.edge(edge)),
            Exit::Branch { condition, taken, otherwise } => {
                let condition = &self.values[condition.index()];
                format!("cf.cond_br {condition}, {}, {}", self.edge(taken), self.edge(otherwise))
            }
            Exit::Return(values) => {
                let names = values.iter().zip(results).map(|(&value, ty)| self.operand(value, ty));
                format!("return {}", with_types(names.collect(), results)).trim_end().into()
            }
        };
        self.line(line);
    }
}

fn constant(value: &Bits) -> String {
    format!("arith.constant {} : i{}", literal(value), value.width())
}

fn with_types(names: Vec<String>, types: impl IntoIterator<Item = impl ToString>) -> String {
    if names.is_empty() { String::new() } else { format!("{} : {}", listed(names), listed(types)) }
}

fn bracketed(list: String) -> String {
    if list.is_empty() { list } else { format!("({list})") }
}
