//! `func`, `cf`, `scf`, `affine` and `memref` to the kernel IR.

mod affine;
mod aliases;
mod branches;
mod calls;
mod directives;
mod loops;
mod memories;
mod pools;
mod printed;
mod ranges;
mod reader;
mod selections;
mod streams;
mod tag_tables;
mod tags;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::tag_tables::Locals;
use super::types::{contents, local_memory_type, param_kind};
use super::{Errors, Program};
use crate::base::Name;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::KERNEL_OPERATIONS;
use crate::base::types::Type;
use crate::graph::ParamKind;
use crate::kernel::ir::{self, LocalMemory};
use crate::syntax::{self, Attribute, FunctionType, Operation, Tree};

type Result<T> = std::result::Result<T, Diagnostic>;

pub fn claims(op: &Operation) -> bool {
    matches!(&*op.name, "func.func" | "memref.global" | "shakedown.stream")
}

pub fn read(tree: &Tree, operations: &[&Operation], program: &mut Program) -> Errors {
    let mut symbols = Symbols::default();
    let mut signatures = Vec::new();
    let declare = |op| symbols.declare(op, &mut program.kernels, &mut signatures).err();
    let mut errors: Errors = operations.iter().copied().filter_map(declare).collect();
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
        match reader::read((tree, &symbols), signature, &mut locals, &mut inlined, &mut room) {
            Ok(function) => program.kernels.functions.push(function),
            Err(error) if room == 0 => return vec![error],
            Err(error) => errors.push(error),
        }
    }
    let inlined = inlined.into_iter().filter_map(|callee| program.kernels.functions.get(callee));
    program.inlined.extend(inlined.map(|callee| callee.name.clone()));
    for Signature { op, name, params, results, .. } in signatures {
        program.declare_kernel(name, op.span, params.into_iter().map(|kind| (None, kind)), results);
    }
    if errors.is_empty() { ir::verify(&program.kernels) } else { errors }
}

/// A function that has a body.
struct Signature<'t> {
    op: &'t Operation,
    name: Name,
    ty: &'t FunctionType,
    params: Vec<ParamKind>,
    results: Vec<Type>,
}

#[derive(Clone, Copy)]
enum Symbol<'t> {
    /// A position in `Module::functions`.
    Function(usize, &'t Operation, &'t FunctionType),
    Declaration,
    /// A position in `Module::streams`.
    Stream(usize, &'t syntax::Type),
    /// A position in `Module::memories`.
    Global(usize, &'t syntax::Type, &'t Operation),
}

#[derive(Default)]
struct Symbols<'t>(FxHashMap<&'t str, (Symbol<'t>, Span)>);

impl<'t> Symbols<'t> {
    fn declare(
        &mut self,
        op: &'t Operation,
        module: &mut ir::Module,
        signatures: &mut Vec<Signature<'t>>,
    ) -> Result<()> {
        let name = op.required("sym_name", Attribute::as_str)?;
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
        } else if op.regions.iter().all(|region| region.blocks.is_empty()) {
            Symbol::Declaration
        } else {
            let signature = signature(op, name.clone())?;
            let symbol =
                Symbol::Function(module.functions.len() + signatures.len(), op, signature.ty);
            signatures.push(signature);
            symbol
        };
        let Some((_, first)) = self.0.insert(name, (symbol, op.span)) else { return Ok(()) };
        let message = format!("`@{}` is defined twice", excerpt(name));
        Err(Diagnostic::error(op.span, message).with_label(first, "first defined here"))
    }

    fn get(&self, name: &str) -> Option<(Symbol<'t>, Span)> {
        self.0.get(name).copied()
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

fn signature(op: &Operation, name: Name) -> Result<Signature<'_>> {
    let ty = op.required("function_type", Attribute::as_function_type)?;
    let result = |ty| match value_kind(ty, op.span)? {
        ParamKind::Channel(ty) => Ok(ty),
        ParamKind::Memory(_) => Err(op
            .error("cannot return a memref")
            .with_help("pass the memref as an argument, and store into it")),
    };
    let params = ty.inputs.iter().map(|ty| value_kind(ty, op.span)).collect::<Result<_>>()?;
    let results = ty.results.iter().map(result).collect::<Result<_>>()?;
    Ok(Signature { op, name, ty, params, results })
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
