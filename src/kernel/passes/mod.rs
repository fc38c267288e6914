//! The passes that bring a kernel into the form that lowering takes.

mod calls;
mod dead_code;
mod fold;
mod frontiers;
mod phis;
mod promote;
mod replacements;
mod small_arrays;
mod straighten;
mod whole_elements;

use self::calls::Plan;
use super::ir::{Exit, Function, Module, verify};
use crate::base::diagnostic::{Diagnostic, excerpt};

/// How often folding may start again. Stopping early only leaves a foldable branch behind.
const FOLDING_ROUNDS: usize = 8;

/// A module of this one function, without calls, with variables and small local arrays promoted
/// to values, and nothing that is unreachable or unused.
///
/// Its blocks are in reverse postorder, and exactly one returns. Only persistent variables remain,
/// each with one `Get` in the entry block and one `Set` just before the return.
pub fn prepare(module: &Module, function: usize) -> Result<Module, Diagnostic> {
    prepare_as_planned(module, &calls::plans(module, &[function])?[0])
}

/// `prepare` for several functions, which share the limit on their size.
pub fn prepare_each(module: &Module, functions: &[usize]) -> Result<Vec<Module>, Diagnostic> {
    calls::plans(module, functions)?.iter().map(|plan| prepare_as_planned(module, plan)).collect()
}

fn prepare_as_planned(module: &Module, plan: &Plan) -> Result<Module, Diagnostic> {
    let mut function = calls::remove_calls(module, plan, fold);
    let memories = dead_code::used_memories(&mut function, &module.memories);
    promote::promote(&mut function)?;
    simplify(&mut function, memories.len());
    whole_elements::join_stores(&mut function);
    let mut function = small_arrays::replace_by_variables(function, &memories);
    promote::promote(&mut function)?;
    simplify(&mut function, memories.len());
    let memories = dead_code::used_memories(&mut function, &memories);
    if !function.blocks.iter().any(|block| matches!(block.exit, Exit::Return(_))) {
        let message = format!("`@{}` never returns", excerpt(&function.name));
        return Err(Diagnostic::error(function.span, message));
    }
    let streams = module.streams.clone();
    let prepared = Module { functions: vec![function], memories, streams, ..Module::default() };
    debug_assert_eq!(verify(&prepared), []);
    Ok(prepared)
}

fn simplify(function: &mut Function, memories: usize) {
    fold(function);
    straighten::merge_blocks(function);
    dead_code::remove_dead_code(function, memories);
}

fn fold(function: &mut Function) {
    for _ in 0..FOLDING_ROUNDS {
        let had_trivial_phis = phis::remove_trivial(function);
        if !(fold::fold_constants(function) || had_trivial_phis) {
            break;
        }
    }
}
