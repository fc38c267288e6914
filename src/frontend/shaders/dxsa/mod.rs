//! A `dxsa.module` to the kernel `top`. Each lane of each register is a variable of its own, so
//! the lanes that nobody reads fall away as dead code.

mod control;
mod declarations;
mod floats;
mod instructions;
mod lanes;
mod nesting;
mod registers;

use self::declarations::Declarations;
use self::nesting::Routines;
use self::registers::Registers;
use super::Result;
use crate::base::diagnostic::Diagnostic;
use crate::frontend::Program;
use crate::kernel::ir::Builder;
use crate::syntax::Operation;
use crate::syntax::dxsa::{Item, items, refusal};

pub fn claims(op: &Operation) -> bool {
    op.dialect() == "dxsa"
}

pub fn read(operations: &[&Operation], program: &mut Program) -> Vec<Diagnostic> {
    read_shader(operations, program).err().into_iter().collect()
}

fn read_shader(operations: &[&Operation], program: &mut Program) -> Result<()> {
    let span = operations[0].span;
    let (declared, code): (Vec<_>, Vec<_>) =
        flat_list(operations)?.into_iter().partition(|op| op.mnemonic().starts_with("dcl_"));
    let routines = Routines::new(&code)?;
    let declarations = Declarations::new(&declared, &mut program.kernels.memories)?;

    let params = declarations.params();
    let results: Vec<_> = declarations.outputs.iter().map(|port| port.ty()).collect();
    let kinds = params.iter().map(|(_, kind)| kind.clone()).collect();
    let builder =
        Builder::new("top".into(), span, kinds, results.iter().map(|ty| ty.width()).collect());
    let function = control::lower(&routines, Registers::new(builder, &declarations))?;
    program.kernels.functions.push(function);
    let signature = program.declare_kernel("top".into(), span, params, results);
    if code.iter().any(|op| floats::Instruction::of(op).is_some()) {
        declarations.mark_float_words(signature);
    }
    Ok(())
}

/// The ops of the one module, or else those that stand at the top level.
fn flat_list<'t>(operations: &[&'t Operation]) -> Result<Vec<&'t Operation>> {
    let list = match operations {
        [module] if module.mnemonic() == "module" => {
            let blocks = module.regions.iter().flat_map(|region| &region.blocks);
            if let Some(second) = blocks.clone().nth(1) {
                return Err(Diagnostic::error(second.span, "a `dxsa.module` has only one block"));
            }
            blocks.flat_map(|block| &block.operations).collect()
        }
        _ => operations.to_vec(),
    };
    if let Some(module) = list.iter().rfind(|op| op.mnemonic() == "module") {
        return Err(module.error("must be the only dxsa code in its file"));
    }
    for op in &list {
        if !claims(op) {
            return Err(op.error("cannot be mixed with dxsa instructions"));
        }
        refusal(op).map_or(Ok(()), Err)?;
        op.expect_counts(0, 0)?;
        if !op.regions.is_empty() {
            return Err(op.error("has a region, but dxsa code is flat"));
        }
    }
    Ok(list)
}

/// The items of an op that takes `count` of them.
fn counted_items(op: &Operation, count: usize) -> Result<&[Item]> {
    match items(op) {
        items if items.len() == count => Ok(items),
        items => {
            let wanted = crate::base::count(count, "operand");
            Err(op.error(format!("needs {wanted}, but has {}", items.len())))
        }
    }
}
