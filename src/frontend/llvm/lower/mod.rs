//! Routines to kernel functions.

mod access;
mod bulk;
mod control;
mod directives;
mod entry;
mod floats;
mod intrinsics;
mod operators;
mod overruns;
mod pointers;
mod streams;

use rustc_hash::FxHashMap;

use self::pointers::Pointer;
use super::Result;
use super::pointers::{Analysis, Facts, Site, Targets};
use super::ports::Ports;
use super::pragmas::Directives;
use super::routine::{Action, Instruction, Routine};
use super::storage::{Columns, Storage, addresses};
use super::streams::Streams;
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::LLVM_OPERATIONS;
use crate::base::types::Type as TokenType;
use crate::graph::ParamKind;
use crate::kernel::ir::{Builder, Function, Inlining, MemoryRef, Module, Value};
use crate::syntax::llvm::{self, LocalId, Op, Operand, Type};

/// All that is known of the program before any of it is lowered.
pub struct Context<'a> {
    pub analysis: &'a Analysis<'a>,
    pub ports: &'a Ports,
    pub storage: &'a Storage,
    pub streams: &'a Streams,
    pub directives: &'a Directives,
    /// The routines that initialize globals, in order.
    pub constructors: &'a [usize],
}

/// A value of the IR.
#[derive(Clone)]
enum Held {
    Bits(Value),
    Pointer(Pointer),
}

/// Lowers one routine.
struct Lowering<'a> {
    context: &'a Context<'a>,
    columns: &'a mut Columns,
    warnings: &'a mut Vec<Diagnostic>,
    builder: Builder,
    number: usize,
    facts: &'a Facts,
    routine: &'a Routine,
    /// By local.
    held: Vec<Option<Held>>,
    /// The top's memories, which every function takes.
    memories: Vec<MemoryRef>,
    /// The pointer that each address was made of.
    addresses: FxHashMap<Value, Pointer>,
    /// How many more values the program may have.
    allowance: usize,
}

/// The functions have the routines' numbers, and the first is the top.
pub fn lower(context: &Context<'_>, warnings: &mut Vec<Diagnostic>) -> Result<Module> {
    let (mut columns, mut functions) = (Columns::default(), Vec::<Function>::new());
    columns.memories = streams::counts(&context.streams.all);
    let mut allowance = LLVM_OPERATIONS;
    for (number, facts) in context.analysis.routines.iter().enumerate() {
        let builder = if number == 0 { entry::declare(context) } else { declare(context, number) };
        let params = builder.function().params.iter().enumerate();
        let memories =
            params.filter_map(|(at, param)| param.memory().map(|_| MemoryRef::Param(at)));
        let mut lowering = Lowering {
            context,
            columns: &mut columns,
            warnings,
            memories: memories.collect(),
            builder,
            number,
            facts,
            routine: &facts.routine,
            held: vec![None; facts.locals.len()],
            addresses: FxHashMap::default(),
            allowance,
        };
        if number == 0 { lowering.top() } else { lowering.callee() }?;
        let mut function = lowering.builder.finish();
        if context.directives.shared.contains(&number) {
            function.inlining = Inlining::Never;
        }
        allowance = allowance.saturating_sub(function.values.len());
        functions.push(function);
    }
    let streams = context.streams.all.clone();
    Ok(Module { functions, memories: columns.memories, streams, ..Module::default() })
}

/// The widths of the values that carry one of this type from block to block, and into a call.
fn widths(ty: &Type, targets: &Targets) -> Vec<u32> {
    match ty.width() {
        0 => Vec::new(),
        _ if ty.is_pointer() => Pointer::widths(targets),
        width => vec![width as u32],
    }
}

fn declare(context: &Context<'_>, number: usize) -> Builder {
    let Facts { routine, locals, result, .. } = &context.analysis.routines[number];
    let of_param =
        |param: &LocalId| widths(&routine.locals[param.index()].ty, &locals[param.index()]);
    let channels = routine.params.iter().flat_map(of_param);
    let channels = channels.map(|width| ParamKind::Channel(TokenType::Int(width)));
    let memories = context.ports.memories.iter().map(|memory| ParamKind::Memory(memory.ty.clone()));
    // Overloads and static functions share their names in the source.
    let name = format!("{}.{number}", routine.name).into();
    let results = widths(&routine.result, result);
    Builder::new(name, routine.span, channels.chain(memories).collect(), results)
}

impl Lowering<'_> {
    fn callee(&mut self) -> Result<()> {
        let mut arguments = self.builder.arguments().into_iter();
        self.routine.params.iter().for_each(|&param| self.receive_local(param, &mut arguments));
        let results = self.body()?;
        self.builder.ret(&results);
        Ok(())
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.builder.span, message)
    }

    fn malformed(&self) -> Diagnostic {
        self.error("the operands of this instruction do not fit it")
    }

    fn define(&mut self, local: LocalId, held: Held) {
        let value = match &held {
            Held::Bits(value) => Some(*value),
            Held::Pointer(pointer) => pointer.index,
        };
        if let (Some(value), Some(name)) = (value, &self.routine.locals[local.index()].name) {
            self.builder.name(value, name.clone());
        }
        self.held[local.index()] = Some(held);
    }

    /// Takes as many values as `widths` says.
    fn receive(
        &mut self,
        (ty, targets): (&Type, &Targets),
        values: &mut impl Iterator<Item = Value>,
    ) -> Option<Held> {
        match ty.is_pointer() {
            true => Some(Held::Pointer(self.receive_pointer(targets, values))),
            false => values.next().map(Held::Bits),
        }
    }

    fn receive_local(&mut self, local: LocalId, values: &mut impl Iterator<Item = Value>) {
        let declared = (&self.routine.locals[local.index()].ty, &self.facts.locals[local.index()]);
        let held = self.receive(declared, values).expect("the local has bits");
        self.define(local, held);
    }

    /// The values for a receiver that may be any of `targets`.
    fn send(&mut self, operand: &Operand, targets: &Targets) -> Result<Vec<Value>> {
        Ok(match self.operand(operand)? {
            Held::Bits(value) => vec![value],
            Held::Pointer(pointer) => self.send_pointer(pointer, targets),
        })
    }

    fn operand(&mut self, operand: &Operand) -> Result<Held> {
        let analysis = self.context.analysis;
        if let llvm::Value::Local(local) = operand.value {
            let held = self.held[local.index()].clone();
            return held.ok_or_else(|| self.error("an operand is used before it is defined"));
        }
        let targets = analysis.targets(self.number, operand);
        let has_one_tag = targets.objects.is_empty() || targets.only_object().is_some();
        if operand.ty.is_pointer() && has_one_tag && targets.offset().stride == 0 {
            return Ok(Held::Pointer(self.constant_pointer(targets)));
        }
        match (addresses::constant(analysis, operand, self.builder.span), &operand.value) {
            (Ok(bits), _) => {
                let bits = self.builder.constant(bits);
                self.hold(bits, &operand.ty, &targets)
            }
            // Older clangs write selects and conversions of addresses as constants.
            (Err(error), llvm::Value::Expression(op)) if !matches!(**op, Op::Unsupported(_)) => {
                self.op(op, &operand.ty, &targets)?.ok_or(error)
            }
            (Err(error), _) => Err(error),
        }
    }

    /// A pointer gives its address.
    fn bits(&mut self, operand: &Operand) -> Result<Value> {
        Ok(match self.operand(operand)? {
            Held::Bits(value) => value,
            Held::Pointer(pointer) => self.address(pointer),
        })
    }

    fn pointer(&mut self, operand: &Operand) -> Result<Pointer> {
        match self.operand(operand)? {
            Held::Pointer(pointer) => Ok(pointer),
            Held::Bits(_) => Err(self.malformed()),
        }
    }

    /// Takes bits as a value of this type.
    fn hold(&mut self, bits: Value, ty: &Type, targets: &Targets) -> Result<Held> {
        match ty.is_pointer() {
            _ if u64::from(self.builder.width(bits)) != ty.width() => Err(self.malformed()),
            true => self.pointer_at(bits, targets).map(Held::Pointer),
            false => Ok(Held::Bits(bits)),
        }
    }

    fn instruction(&mut self, site: Site, instruction: &Instruction) -> Result<()> {
        let Instruction { result, ty, action, span } = instruction;
        self.builder.span = *span;
        let unused = Targets::default();
        let targets = result.map_or(&unused, |result| &self.facts.locals[result.index()]);
        let held = match action {
            Action::Plain(op) => match self.overrunning_load(site, instruction)? {
                Some(held) => Some(held),
                None => self.op(op, ty, targets)?,
            },
            Action::Intrinsic(intrinsic, operands) => {
                Some(self.intrinsic(*intrinsic, operands, ty, targets)?)
            }
            Action::Copy { to, from, length, may_overlap } => {
                self.copy([to, from], length, *may_overlap).map(|()| None)?
            }
            Action::Fill { to, byte, length } => self.fill(to, byte, length).map(|()| None)?,
            Action::Pragma { .. } => {
                let mut placed = self.context.directives.at_sites.get(&site).into_iter();
                placed.try_for_each(|own| self.directive(own)).map(|()| None)?
            }
            Action::Stream(call) => self.stream(call)?,
            Action::Call { callee, arguments } => {
                self.call(site, callee, arguments, (ty, targets))?
            }
        };
        if let (Some(result), Some(held)) = (result, held) {
            self.define(*result, held);
        }
        if self.builder.function().values.len() > self.allowance {
            return Err(self.error(format!(
                "the program grows past {LLVM_OPERATIONS} operations here, with its accesses and \
                 vectors taken apart"
            )));
        }
        Ok(())
    }
}
