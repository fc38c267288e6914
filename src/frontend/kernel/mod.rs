//! `func`, `cf`, `scf`, `affine`, `memref` and `vector` to the kernel IR.

mod addresses;
mod affine;
mod aliases;
mod allocations;
mod arithmetic;
mod bindings;
mod branches;
mod calls;
mod directives;
mod dispatch;
mod entry;
mod layout;
mod loops;
mod memories;
mod parallel;
mod pools;
mod printed;
mod ranges;
mod reader;
mod reductions;
mod selections;
mod signature;
mod streams;
mod supplied;
mod survey;
mod tag_tables;
mod tags;
mod vectors;
mod views;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub use self::supplied::link;

use self::signature::{Signature, is_callable};
use self::survey::Survey;
use self::tag_tables::Locals;
use super::types::{contents, local_memory_type, param_kind};
use super::{Errors, Program, Request, reach};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::KERNEL_OPERATIONS;
use crate::graph::ParamKind;
use crate::kernel::ir::{self, LocalMemory};
use crate::syntax::{self, Attribute, FunctionType, Operation, Tree};

type Result<T> = std::result::Result<T, Diagnostic>;

pub fn claims(op: &Operation) -> bool {
    matches!(&*op.name, "func.func" | "memref.global" | "shakedown.stream")
}

pub fn read(
    tree: &Tree,
    operations: &[&Operation],
    program: &mut Program,
    request: Request,
) -> Errors {
    let mut symbols = Symbols { survey: Survey::of(tree, operations), ..Symbols::default() };
    // Without a top, any function that nothing calls may be meant.
    let called = reach::called(operations.iter().copied().filter(|_| request.top.is_none()));
    let instantiated = LazyCell::new(|| {
        let all = tree.operations.iter().flat_map(Operation::descendants);
        reach::called(all.filter(|op| &*op.name == "handshake.instance"))
    });
    let is_root = |name: &str| {
        request.top.map_or(!called.contains(name), |top| top == name) || instantiated.contains(name)
    };
    // A declaration that nothing names may have any type.
    let named = LazyCell::new(|| reach::called(tree.operations.iter()));
    let is_needed = |op: &&Operation| {
        let name = reach::symbol(op);
        op.mnemonic() != "func" || op.has_body() || name.is_none_or(|name| named.contains(&**name))
    };
    let mut signatures = Vec::new();
    let declare =
        |op| symbols.declare(op, program, &mut signatures, tree, (&is_root, request)).err();
    let mut errors: Errors =
        operations.iter().copied().filter(is_needed).filter_map(declare).collect();
    if !errors.is_empty() {
        return errors;
    }
    let functions = signatures.iter().map(|signature| signature.op);
    for name in printed::possible_allocations(tree, functions) {
        if let Some((Symbol::Global(local, _, op), _)) = symbols.get(name)
            && op.attributes.get("sym_visibility").and_then(Attribute::as_str).map(|s| &**s)
                == Some("private")
        {
            program.kernels.possible_allocations.insert(local);
        }
    }
    let mut room = KERNEL_OPERATIONS;
    let (mut locals, mut inlined) = (Locals::new(&mut program.kernels.memories), BTreeSet::new());
    for signature in &signatures {
        match entry::read((tree, &symbols), signature, &mut locals, &mut inlined, &mut room) {
            Ok(function) => program.kernels.functions.push(function),
            Err(error) if room == 0 => return vec![error],
            Err(error) => errors.push(error),
        }
    }
    if !errors.is_empty() {
        return errors;
    }
    program.inlined.extend(inlined.into_iter().map(Name::from));
    let first = program.kernels.functions.len() - signatures.len();
    for (signature, position) in signatures.into_iter().zip(first..) {
        signature.declare(&program.kernels.functions[position].params.clone(), program);
    }
    ir::verify(&program.kernels)
}

#[derive(Clone, Copy)]
enum Symbol<'t> {
    /// A position in `Module::functions`, unless it is only read in place of its calls.
    Function(Option<usize>, &'t Operation, &'t FunctionType),
    /// A function without a body: the position of its first stream, and the bits of each stream.
    Declaration(usize, [u32; 2], &'t FunctionType),
    /// A position in `Module::streams`.
    Stream(usize, &'t syntax::Type),
    /// A position in `Module::memories`.
    Global(usize, &'t syntax::Type, &'t Operation),
}

#[derive(Default)]
struct Symbols<'t> {
    by_name: FxHashMap<&'t str, (Symbol<'t>, Span)>,
    survey: Survey,
}

impl<'t> Symbols<'t> {
    fn declare(
        &mut self,
        op: &'t Operation,
        program: &mut Program,
        signatures: &mut Vec<Signature<'t>>,
        tree: &Tree,
        (is_root, request): (&dyn Fn(&str) -> bool, Request),
    ) -> Result<()> {
        let name = op.required("sym_name", Attribute::as_str)?;
        let module = &mut program.kernels;
        let symbol = if op.mnemonic() == "global" {
            let ty = op.required("type", Attribute::as_type)?;
            if op.attributes.get("shakedown.per_instance").is_none() {
                module.globals.insert(module.memories.len());
            }
            module.memories.push(global(op, name.clone(), ty)?);
            Symbol::Global(module.memories.len() - 1, ty, op)
        } else if op.mnemonic() == "stream" {
            let ty = op.required("type", Attribute::as_type)?;
            module.streams.push(streams::declaration(op, name.clone(), ty)?);
            Symbol::Stream(module.streams.len() - 1, ty)
        } else if !op.has_body() {
            let ty = op.required("function_type", Attribute::as_function_type)?;
            let first = supplied::declare(op, name, ty, program)?;
            let widths = [first, first + 1].map(|at| program.kernels.streams[at].ty.width());
            Symbol::Declaration(first, widths, ty)
        } else {
            let ty = op.required("function_type", Attribute::as_function_type)?;
            let is_kernel =
                is_callable(ty) && !self.survey.sized_by_callers.contains(name) || is_root(name);
            let position = is_kernel.then_some(module.functions.len() + signatures.len());
            if is_kernel {
                let signature = Signature::new(tree, op, name.clone(), ty, request);
                signatures.push(signature.map_err(|error| op.model_refusal().unwrap_or(error))?);
            }
            Symbol::Function(position, op, ty)
        };
        let Some((_, first)) = self.by_name.insert(name, (symbol, op.span)) else { return Ok(()) };
        let message = format!("`@{}` is defined twice", excerpt(name));
        Err(Diagnostic::error(op.span, message).with_label(first, "first defined here"))
    }

    fn get(&self, name: &str) -> Option<(Symbol<'t>, Span)> {
        self.by_name.get(name).copied()
    }
}

fn global(op: &Operation, name: Name, ty: &syntax::Type) -> Result<LocalMemory> {
    let ty = local_memory_type(ty, op.span)?;
    let contents = match op.attributes.get("initial_value") {
        Some(Attribute::Unit) => Default::default(),
        Some(value) => contents(value, &ty, op.span)?,
        None => {
            let help = "give it `= dense<...>` or `= uninitialized`, or pass it as an argument";
            return Err(op.error("is defined outside this file").with_help(help));
        }
    };
    Ok(LocalMemory { name, span: op.span, ty, contents })
}

fn value_kind(ty: &syntax::Type, span: Span) -> Result<ParamKind> {
    match param_kind(ty, span)? {
        ParamKind::Channel(ty) if ty.width() == 0 => Err(Diagnostic::error(
            span,
            format!("a kernel has no values of type `{}`", excerpt(ty)),
        )),
        kind => Ok(kind),
    }
}
