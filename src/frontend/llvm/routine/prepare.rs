//! Turns a function's body into a routine.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::intrinsics::Intrinsic;
use super::library::{self, EXCEPTIONS, LIBRARY_THROW, Library};
use super::refusals::{check_type, unsupported, without_body};
use super::{Action, Block, Callee, Instruction, Local, Marker, Routine, are_alike};
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::KERNEL_OPERATIONS;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::places::Places;
use crate::kernel::ir::{BlockId, Flow};
use crate::syntax::llvm::{
    self as syntax, Argument, Body, Exit, Kind, LocalId, Module, Op, Operand, Place, Symbol, Type,
    Value,
};

pub struct Preparer<'a> {
    pub module: &'a Module<'a>,
    pub places: &'a Places<'a>,
    strings: Module<'static>,
    /// Whether the module has a `catch`.
    catches: bool,
    /// For the functions that have been looked into: the message of one that always fails.
    pub(super) failing: RefCell<FxHashMap<usize, Option<Name>>>,
    /// The first call that printed, and was dropped.
    pub print: Cell<Option<Span>>,
    operations: Cell<usize>,
}

impl<'a> Preparer<'a> {
    pub fn new(module: &'a Module<'a>, places: &'a Places<'a>) -> Self {
        let strings = syntax::parse(include_str!("strings.ll")).expect("our own IR is well formed");
        let (failing, print, operations) = Default::default();
        let catches = module.symbol("__cxa_end_catch").is_some();
        Self { module, places, strings, catches, failing, print, operations }
    }

    /// `call` is where it is called, and stands in for a place that the function lacks.
    pub fn function(&self, position: usize, call: Span) -> Result<Routine> {
        let function = &self.module.functions[position];
        let name = self.places.function_name(function);
        if !function.has_body {
            return Err(without_body(&function.name, &name, call));
        }
        let body = self.module.body(function).map_err(|error| self.places.in_source(error))?;
        let span = self.places.span(function.place).unwrap_or(call);
        let routine = self.routine(body, span, |place| self.places.span(place))?;
        Ok(Routine { name, ..routine })
    }

    pub fn string_function(&self, position: usize, call: Span) -> Result<Routine> {
        let function = &self.strings.functions[position];
        let body = self.strings.body(function).expect("our own IR is well formed");
        Ok(Routine { name: function.name.clone(), ..self.routine(body, call, |_| None)? })
    }

    /// For a call through a pointer that may reach a function of the C library: a routine that takes
    /// these arguments and calls it by name. None for any other function.
    pub fn thunk(
        &self,
        position: usize,
        (arguments, result): (&[Operand], &Type),
        call: Span,
    ) -> Result<Option<Routine>> {
        let function = &self.module.functions[position];
        let callee =
            Operand { ty: Type::POINTER, value: Value::Symbol(Symbol::Function(position)) };
        let is_known =
            self.library(&callee).is_some() || self.strings.symbol(&function.name).is_some();
        if function.has_body || !is_known {
            return Ok(None);
        }
        let mut locals = Vec::new();
        let mut add_local = |ty: &Type| {
            locals.push(syntax::Local { name: "".into(), ty: ty.clone(), variable: None });
            Operand { ty: ty.clone(), value: Value::Local(LocalId::new(locals.len() - 1)) }
        };
        let params = Vec::from_iter(arguments.iter().map(|given| Argument {
            operand: add_local(&given.ty),
            copied: None,
            returned: None,
        }));
        let (returned, place) = ((result.width() > 0).then(|| add_local(result)), function.place);
        let instructions = vec![syntax::Instruction {
            result: returned.as_ref().and_then(Operand::local),
            ty: result.clone(),
            op: Op::Call { callee, arguments: params.clone() },
            is_disjoint: false,
            place,
        }];
        let blocks = vec![syntax::Block {
            instructions,
            exit: Exit::Return(returned),
            place,
            loop_node: None,
        }];
        let body = Body { params, is_variadic: false, result: result.clone(), locals, blocks };
        Ok(Some(Routine { name: function.name.clone(), ..self.routine(body, call, |_| None)? }))
    }

    pub(super) fn library(&self, callee: &Operand) -> Option<Library> {
        let Value::Symbol(Symbol::Function(at)) = callee.value else { return None };
        let function = &self.module.functions[at];
        // The C library's headers give these two a body, to be inlined.
        let is_own = function.has_body && !matches!(&*function.name, "putchar" | "vprintf");
        let found = library::find(&function.name).filter(|_| !is_own)?;
        Some(if found == LIBRARY_THROW && self.catches { EXCEPTIONS } else { found })
    }

    fn routine(
        &self,
        mut body: Body,
        span: Span,
        locate: impl Fn(Place) -> Option<Span>,
    ) -> Result<Routine> {
        let failures = self.cut_at_failures(&mut body);
        super::sums::restore(&mut body);
        let order = reverse_postorder(&mut body);
        self.pass_tokens_by_value(&mut body);
        let is_needed = self.needed_locals(&body);
        let local = |local: &syntax::Local| {
            let (name, ty) = (self.places.local_name(local), local.ty.clone());
            Local { name, ty, definition: None, markers: Vec::new() }
        };
        let mut routine = Routine {
            name: "".into(),
            span,
            params: Vec::new(),
            copied: Vec::new(),
            returned: body.params.first().and_then(|first| first.returned.clone()),
            is_variadic: body.is_variadic,
            result: body.result,
            locals: body.locals.iter().map(local).collect(),
            blocks: Vec::new(),
            order,
        };
        let mut instructions = copy_params(body.params, &mut routine);
        let mut here = span;
        for (block, failure) in body.blocks.into_iter().zip(failures) {
            // Code without a line of its own, such as a phi, goes with the next that has one.
            here = block.instructions.iter().find_map(|i| locate(i.place)).unwrap_or(here);
            for syntax::Instruction { result, ty, op, place, .. } in block.instructions {
                if let Some((local, starts)) = self.marked(&op) {
                    let before = (routine.blocks.len(), instructions.len());
                    routine.locals[local.index()].markers.push(Marker { before, starts });
                }
                // An `alloca` has no place but that of its variable.
                let variable = result.filter(|_| matches!(op, Op::Alloca { .. }));
                let debug = variable.and_then(|own| body.locals[own.index()].variable);
                here = locate(Place { debug: debug.or(place.debug), ..place }).unwrap_or(here);
                let result = result.filter(|result| is_needed[result.index()]);
                let actions = self.actions(op, result.is_some(), here)?;
                let last = actions.len().wrapping_sub(1);
                instructions.extend(actions.into_iter().enumerate().map(|(at, action)| {
                    let result = result.filter(|_| at == last);
                    let ty = if result.is_some() { ty.clone() } else { Type::VOID };
                    Instruction { result, ty, action, span: here }
                }));
            }
            let of_loop = block.loop_node.and_then(|node| self.places.loop_span(node));
            let span = of_loop.or_else(|| locate(block.place)).unwrap_or(here);
            self.count(instructions.len() + 1, span)?;
            let instructions = std::mem::take(&mut instructions);
            routine.blocks.push(Block { instructions, exit: block.exit, failure, span });
        }
        for (at, block) in routine.blocks.iter().enumerate() {
            for (position, instruction) in block.instructions.iter().enumerate() {
                let Some(result) = instruction.result else { continue };
                routine.locals[result.index()].definition = Some((at, position));
            }
        }
        check(&routine).map(|()| routine)
    }

    /// The local that a lifetime marker names, and whether that is a start.
    fn marked(&self, op: &Op) -> Option<(LocalId, bool)> {
        let Op::Call { callee, arguments } = op else { return None };
        let Library::Lifetime { starts } = self.library(callee)? else { return None };
        Some((arguments.last()?.operand.local()?, starts))
    }

    fn count(&self, operations: usize, span: Span) -> Result<()> {
        self.operations.set(self.operations.get() + operations);
        if self.operations.get() > KERNEL_OPERATIONS {
            let message = format!("the program has more than {KERNEL_OPERATIONS} operations");
            return Err(Diagnostic::error(span, message));
        }
        Ok(())
    }

    fn has_effect(&self, op: &Op) -> bool {
        match op {
            Op::Store { .. } | Op::Unsupported(_) => true,
            Op::Call { callee, .. } => !matches!(
                self.library(callee),
                Some(Library::Hint | Library::Lifetime { .. } | Library::Print | Library::Pure(_))
            ),
            _ => false,
        }
    }

    /// What only a dropped `printf` reads is not needed, and so may be anything, such as `stderr`.
    fn needed_locals(&self, body: &Body) -> Vec<bool> {
        let mut definitions = vec![None; body.locals.len()];
        let mut pending = Vec::from_iter(body.blocks.iter().filter_map(|b| b.exit.operand()));
        for instruction in body.blocks.iter().flat_map(|block| &block.instructions) {
            if self.has_effect(&instruction.op) {
                pending.extend(instruction.op.operands());
            } else if let Some(result) = instruction.result {
                definitions[result.index()] = Some(&instruction.op);
            }
        }
        let mut is_needed = vec![false; body.locals.len()];
        while let Some(operand) = pending.pop() {
            let Some(local) = operand.local() else { continue };
            is_needed[local.index()] = true;
            pending.extend(definitions[local.index()].take().into_iter().flat_map(Op::operands));
        }
        is_needed
    }

    /// What one instruction does. The last action gives its result.
    fn actions(&self, op: Op, is_used: bool, span: Span) -> Result<Vec<Action>> {
        if let Op::Call { callee, .. } = &op
            && self.library(callee) == Some(Library::Print)
        {
            self.print.set(self.print.get().or(Some(span)));
        }
        if !is_used && !self.has_effect(&op) {
            return Ok(Vec::new());
        }
        let (callee, arguments) = match op {
            Op::Unsupported(opcode) => return Err(unsupported(&opcode, span)),
            Op::Call { callee, arguments, .. } => (callee, arguments),
            plain => return Ok(vec![Action::Plain(plain)]),
        };
        let arguments = Vec::from_iter(arguments.into_iter().map(|argument| argument.operand));
        let Some(library) = self.library(&callee) else {
            return Ok(vec![Action::Call { callee: self.callee(callee), arguments }]);
        };
        let refuse =
            |message: &str, help: &str| Err(Diagnostic::error(span, message).with_help(help));
        let bulk = match (library, &arguments[..]) {
            (Library::Pure(intrinsic), [_, ..]) => {
                return Ok(vec![Action::Intrinsic(intrinsic, arguments)]);
            }
            (Library::Pragma, [_, _, repeats]) if repeats.local().is_none() => {
                return Ok(Vec::new());
            }
            (Library::Pragma, [number, variable, ..]) => {
                let number = number.number().and_then(|own| own.to_u64()).unwrap_or(u64::MAX);
                let variable = variable.clone();
                return Ok(vec![Action::Pragma { number: number as usize, variable }]);
            }
            (Library::Stream(function), _) => {
                return Ok(vec![Action::Stream(self.stream_call(function, &arguments, span)?)]);
            }
            (Library::Copy { may_overlap }, [to, from, length, ..]) => {
                let [to, from, length] = [to, from, length].map(Operand::clone);
                Action::Copy { to, from, length, may_overlap }
            }
            (Library::Fill, [to, byte, length, ..]) => {
                Action::Fill { to: to.clone(), byte: byte.clone(), length: length.clone() }
            }
            (Library::Refused(message, help), _) => return refuse(message, help),
            (Library::Print | Library::Hint | Library::Lifetime { .. }, _) => {
                return refuse(
                    "this call is dropped, so it has no result",
                    "do not use its result",
                );
            }
            _ => {
                return refuse(
                    "this call does not fit its function",
                    "include the function's header",
                );
            }
        };
        let result = is_used.then(|| Action::Intrinsic(Intrinsic::Identity, arguments[..1].into()));
        Ok([bulk].into_iter().chain(result).collect())
    }

    fn callee(&self, pointer: Operand) -> Callee {
        if let Value::Symbol(Symbol::Function(at)) = pointer.value
            && let function @ syntax::Function { has_body: false, .. } = &self.module.functions[at]
            && let Some(Symbol::Function(own)) = self.strings.symbol(&function.name)
        {
            return Callee::String(own);
        }
        Callee::Pointer(pointer)
    }
}

/// Also empties the blocks that cannot be reached, and takes them out of the phis.
fn reverse_postorder(body: &mut Body) -> Vec<usize> {
    let targets =
        |block: &syntax::Block| block.exit.targets().into_iter().map(BlockId::new).collect();
    let flow = Flow::new(&Vec::from_iter(body.blocks.iter().map(targets)));
    for (at, block) in body.blocks.iter_mut().enumerate() {
        if !flow.reaches(BlockId::new(at)) {
            (block.instructions, block.exit) = (Vec::new(), Exit::Unreachable);
        }
        for instruction in &mut block.instructions {
            if let Op::Phi(incoming) = &mut instruction.op {
                incoming.retain(|&(_, from)| flow.reaches(BlockId::new(from)));
            }
        }
    }
    flow.order.iter().map(|block| block.index()).collect()
}

/// Declares the parameters, and gives the instructions by which a function makes its own copy of
/// each struct that it takes by value.
fn copy_params(params: Vec<Argument>, routine: &mut Routine) -> Vec<Instruction> {
    let (mut instructions, span) = (Vec::new(), routine.span);
    for Argument { operand: to, copied, .. } in params {
        let own = to.local().expect("every parameter names its local");
        let Some(ty) = copied else {
            routine.params.push(own);
            continue;
        };
        let given = LocalId::new(routine.locals.len());
        routine.params.push(given);
        routine.copied.push(given);
        routine.locals.push(Local {
            name: None,
            ty: Type::POINTER,
            definition: None,
            markers: Vec::new(),
        });
        let from = Operand { ty: Type::POINTER, value: Value::Local(given) };
        let long = Type { kind: Kind::Integer(64), ..Type::POINTER };
        let length = Operand { ty: long, value: Value::Number(Bits::new(64, ty.bytes)) };
        let copy = Action::Copy { to, from, length, may_overlap: false };
        let alloca = Action::Plain(Op::Alloca { ty, count: None });
        instructions.push(Instruction {
            result: Some(own),
            ty: Type::POINTER,
            action: alloca,
            span,
        });
        instructions.push(Instruction { result: None, ty: Type::VOID, action: copy, span });
    }
    instructions
}

/// Refuses the values that a circuit cannot hold, and uses that do not fit their definitions.
fn check(routine: &Routine) -> Result<()> {
    let check_operand = |operand: &Operand, span: Span| {
        check_type(&operand.ty, span)?;
        match operand.local().map(|local| &routine.locals[local.index()].ty) {
            Some(ty) if !are_alike(ty, &operand.ty) => {
                Err(Diagnostic::error(span, "an operand has another type where it is defined"))
            }
            _ => Ok(()),
        }
    };
    let params = routine.params.iter().map(|param| &routine.locals[param.index()].ty);
    let result = Some(&routine.result).filter(|ty| !matches!(ty.kind, Kind::Void));
    params.chain(result).try_for_each(|ty| check_type(ty, routine.span))?;
    for block in &routine.blocks {
        for Instruction { result, ty, action, span } in &block.instructions {
            result.iter().try_for_each(|_| check_type(ty, *span))?;
            action.operands().into_iter().try_for_each(|operand| check_operand(operand, *span))?;
        }
        block.exit.operand().into_iter().try_for_each(|only| check_operand(only, block.span))?;
        if block.exit.targets().contains(&0) {
            return Err(Diagnostic::error(block.span, "a branch leads to the function's entry"));
        }
    }
    Ok(())
}
