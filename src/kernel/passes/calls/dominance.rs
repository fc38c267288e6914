//! Restores the rule that a definition dominates its uses. `link` breaks it, since a shared body seems
//! to return to any of its callers. A value that lives across a call goes through a variable, for
//! `promote` to place phis.
//!
//! ```text
//! %x = addi %a, %b; br ^f(1)          %x = addi %a, %b; set x, %x; br ^f(1)
//! ^second: return %x            =>    ^second: return get x
//! ```

use crate::base::bits::Bits;
use crate::kernel::ir::{
    Action, BlockId, Dominators, Flow, Function, Instruction, Value, Variable, VariableId,
};

pub fn restore(mut function: Function) -> Function {
    hoist_constants(&mut function);
    let dominators = Dominators::new(&Flow::of(&function));
    // A value without a block is that of a call that never returns, or of code behind one.
    let mut homes = vec![None; function.values.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        let results = block.instructions.iter().flat_map(|i| i.action.results());
        block
            .params
            .iter()
            .chain(results)
            .for_each(|v| homes[v.index()] = Some(BlockId::new(index)));
    }
    let (mut blocks, mut variables) =
        (std::mem::take(&mut function.blocks), vec![None; homes.len()]);
    for (index, block) in blocks.iter_mut().enumerate() {
        let (span, mut gets) = (block.span, Vec::new());
        let mut fetch = |value: Value| {
            if homes[value.index()]
                .is_some_and(|home| dominators.dominates(home, BlockId::new(index)))
            {
                return value;
            }
            let variable =
                *variables[value.index()].get_or_insert_with(|| variable_for(&mut function, value));
            let result = function.add_value(function.width(value), None);
            gets.push(Instruction { action: Action::Get { result, variable }, span });
            result
        };
        block.instructions.iter_mut().for_each(|i| i.action.map_operands(&mut fetch));
        block.exit.map_operands(&mut fetch);
        block.instructions.splice(..0, gets);
    }
    for block in &mut blocks {
        let results = block.instructions.iter().flat_map(|i| i.action.results());
        let sets = block.params.iter().chain(results).filter_map(|&value| {
            let action = Action::Set { variable: (*variables.get(value.index())?)?, value };
            Some(Instruction { action, span: block.span })
        });
        let sets = Vec::from_iter(sets);
        block.instructions.extend(sets);
    }
    Function { blocks, ..function }
}

/// In the entry they dominate everything, and so stay constants.
fn hoist_constants(function: &mut Function) {
    let is_constant = |i: &mut Instruction| matches!(i.action, Action::Constant { .. });
    let blocks = function.blocks.iter_mut();
    let constants = Vec::from_iter(blocks.flat_map(|b| b.instructions.extract_if(.., is_constant)));
    function.blocks[0].instructions.splice(..0, constants);
}

fn variable_for(function: &mut Function, value: Value) -> VariableId {
    let (name, initial) =
        (function.values[value.index()].name.clone(), Bits::zero(function.width(value)));
    function.variables.push(Variable { name, initial, persistent: false });
    VariableId::new(function.variables.len() - 1)
}
