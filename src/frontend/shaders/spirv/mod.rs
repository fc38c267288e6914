//! SPIR-V functions to kernels. A composite value becomes its scalars, and a pointer exists only
//! while compiling, so a function that takes one, or that uses a global, is inlined here.

mod arithmetic;
mod bindings;
mod buffers;
mod composites;
mod constants;
mod control;
mod floats;
mod layout;
mod locals;
mod lowering;
mod matrices;
mod memory;
mod module;
mod offsets;
mod scalars;
mod selection_to_select;
mod signature;
mod starts;
mod structure;
mod symbols;
mod typing;

pub use self::arithmetic::binary_operator;
pub use self::selection_to_select::selection_to_select;

use self::module::Module;
use super::Growth;
use crate::base::diagnostic::Diagnostic;
use crate::frontend::{Program, Request};
use crate::syntax::{Operation, Tree};

/// A `func.func` counts if it holds SPIR-V ops.
pub fn claims(op: &Operation) -> bool {
    let is_spirv = |op: &Operation| op.dialect() == "spirv";
    is_spirv(op) || &*op.name == "func.func" && children(op).any(is_spirv)
}

pub fn read(
    tree: &Tree,
    operations: &[&Operation],
    program: &mut Program,
    request: Request,
) -> Vec<Diagnostic> {
    let (modules, loose): (Vec<&Operation>, Vec<_>) =
        operations.iter().partition(|op| op.mnemonic() == "module");
    let scopes = modules.into_iter().map(|module| children(module).collect()).chain([loose]);
    let mut growth = Growth::default();
    let read_scope = |scope: Vec<&Operation>| {
        let module = Module::new(tree, &scope, program.kernels.functions.len())?;
        let mut kernels = module.functions.iter().filter(|function| function.kernel.is_some());
        let lower = |function| {
            signature::add_kernel(&module, function, request.sizes, program, &mut growth)
        };
        kernels.try_for_each(lower).map_err(|error| vec![error])
    };
    scopes.map(read_scope).filter_map(Result::err).flatten().collect()
}

/// The ops directly inside this one.
fn children(op: &Operation) -> impl Iterator<Item = &Operation> {
    op.regions.iter().flat_map(|region| &region.blocks).flat_map(|block| &block.operations)
}

/// The ops inside this one at any depth, in source order.
fn descendants(op: &Operation) -> Vec<&Operation> {
    children(op).flat_map(|child| std::iter::once(child).chain(descendants(child))).collect()
}
