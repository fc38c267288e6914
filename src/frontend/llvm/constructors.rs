//! The C++ initializers that run ahead of `main`.

use rustc_hash::FxHashSet;

use super::Result;
use super::pointers::{Analysis, symbols_in};
use crate::syntax::llvm::{Module, Symbol};

/// Adds those that may set up a global which the top uses, and gives their routines in order.
pub fn reach(analysis: &mut Analysis<'_>, module: &Module<'_>) -> Result<Vec<usize>> {
    let Some(Symbol::Global(list)) = module.symbol("llvm.global_ctors") else {
        return Ok(Vec::new());
    };
    let listed =
        module.initializer(&module.globals[list]).map_or(Vec::new(), |all| symbols_in(&all));
    let mut all = Vec::from_iter(listed.into_iter().filter_map(|symbol| match symbol {
        Symbol::Function(function) => Some((function, globals_named(module, function), None)),
        Symbol::Global(_) => None,
    }));
    // One that is needed may read a global that another sets up.
    loop {
        let is_used = |global: &Symbol| analysis.symbols.contains_key(global);
        let needed = all
            .iter_mut()
            .find(|(_, named, routine)| routine.is_none() && named.iter().any(is_used));
        let Some((function, _, routine)) = needed else { break };
        *routine = Some(analysis.reach(*function, analysis.routines[0].routine.span)?);
        analysis.solve()?;
    }
    Ok(all.into_iter().filter_map(|(_, _, routine)| routine).collect())
}

/// The globals that a function names, itself or through what it names.
fn globals_named(module: &Module<'_>, function: usize) -> Vec<Symbol> {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![Symbol::Function(function)]);
    let mut globals = Vec::new();
    while let Some(symbol) = pending.pop() {
        match symbol {
            _ if !seen.insert(symbol) => {}
            Symbol::Global(at) => {
                globals.push(symbol);
                pending.extend(module.initializer(&module.globals[at]).iter().flat_map(symbols_in));
            }
            Symbol::Function(at) if module.functions[at].has_body => {
                let blocks =
                    module.body(&module.functions[at]).map_or(Vec::new(), |body| body.blocks);
                let instructions = blocks.iter().flat_map(|block| &block.instructions);
                pending.extend(instructions.flat_map(|i| i.op.operands()).flat_map(symbols_in));
            }
            Symbol::Function(_) => {}
        }
    }
    globals
}
