//! SSA construction: turns variables into values, with a block parameter as the phi wherever
//! definitions meet.
//!
//! ```text
//! ^then: set v, %a; br ^end          ^then: br ^end(%a)
//! ^else: set v, %b; br ^end    =>    ^else: br ^end(%b)
//! ^end:  return get v                ^end(%v): return %v
//! ```

use super::frontiers::Frontiers;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::BRANCH_VALUES;
use crate::kernel::ir::{
    Action, BlockId, Dominators, Exit, Flow, Function, Instruction, Value, VariableId,
};

/// A persistent variable that is ever set stays, read once on entry and set once on return.
pub fn promote(function: &mut Function) -> Result<(), Diagnostic> {
    if function.variables.is_empty() {
        return Ok(());
    }
    let flow = Flow::of(function);
    let dominators = Dominators::new(&flow);
    let setters = setters(function);
    let kept: Vec<VariableId> = (0..setters.len())
        .filter(|&v| function.variables[v].persistent && !setters[v].is_empty())
        .map(VariableId::new)
        .collect();
    let phis = add_params(function, &flow, Frontiers::new(&flow, &dominators), setters)?;
    let (first_values, mut prologue) = entry_values(function, &kept);
    let mut renamer = Renamer {
        current: first_values,
        undo: Vec::new(),
        replacements: (0..function.values.len()).map(Value::new).collect(),
        phis,
        kept,
    };
    let mut marks = vec![0; function.blocks.len()];
    for block in dominators.preorder(&flow) {
        renamer.roll_back(dominators.parent(block).map_or(0, |parent| marks[parent.index()]));
        renamer.visit(function, block);
        marks[block.index()] = renamer.undo.len();
    }
    prologue.append(&mut function.blocks[0].instructions);
    function.blocks[0].instructions = prologue;
    Ok(())
}

/// The blocks that set each variable.
fn setters(function: &Function) -> Vec<Vec<BlockId>> {
    let mut setters = vec![Vec::new(); function.variables.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        for instruction in &block.instructions {
            if let Action::Set { variable, .. } = instruction.action {
                setters[variable.index()].push(BlockId::new(index));
            }
        }
    }
    setters.iter_mut().for_each(Vec::dedup);
    setters
}

/// Gives, for each block, the variables that its new parameters stand for.
fn add_params(
    function: &mut Function,
    flow: &Flow,
    mut frontiers: Frontiers,
    setters: Vec<Vec<BlockId>>,
) -> Result<Vec<Vec<VariableId>>, Diagnostic> {
    let (mut phis, mut arguments) = (vec![Vec::new(); function.blocks.len()], 0);
    for (index, setters) in setters.into_iter().enumerate() {
        let variable = VariableId::new(index);
        for join in frontiers.iterated(setters) {
            phis[join.index()].push(variable);
            let param = value_for(function, variable);
            function.blocks[join.index()].params.push(param);
            arguments += flow.predecessors(join).len();
        }
        if arguments > BRANCH_VALUES {
            let name = excerpt(&function.name);
            let message = format!(
                "the branches of `@{name}` hand on more than {BRANCH_VALUES} values of variables"
            );
            return Err(Diagnostic::error(function.span, message));
        }
    }
    Ok(phis)
}

fn value_for(function: &mut Function, variable: VariableId) -> Value {
    let variable = &function.variables[variable.index()];
    function.add_value(variable.initial.width(), variable.name.clone())
}

/// Each variable's value when a call starts, and the instructions that give them.
fn entry_values(function: &mut Function, kept: &[VariableId]) -> (Vec<Value>, Vec<Instruction>) {
    let variables = (0..function.variables.len()).map(VariableId::new);
    let defined = variables.map(|variable| {
        let result = value_for(function, variable);
        let action = if kept.binary_search(&variable).is_ok() {
            Action::Get { result, variable }
        } else {
            Action::Constant { result, value: function.variables[variable.index()].initial.clone() }
        };
        (result, Instruction { action, span: function.span })
    });
    defined.unzip()
}

/// Follows each variable's value down the dominator tree.
struct Renamer {
    current: Vec<Value>,
    undo: Vec<(VariableId, Value)>,
    /// What the result of each `Get` turned out to be.
    replacements: Vec<Value>,
    phis: Vec<Vec<VariableId>>,
    kept: Vec<VariableId>,
}

impl Renamer {
    fn assign(&mut self, variable: VariableId, value: Value) {
        self.undo.push((variable, std::mem::replace(&mut self.current[variable.index()], value)));
    }

    fn roll_back(&mut self, mark: usize) {
        for (variable, value) in self.undo.drain(mark..).rev() {
            self.current[variable.index()] = value;
        }
    }

    fn visit(&mut self, function: &mut Function, id: BlockId) {
        let block = &mut function.blocks[id.index()];
        let phis = self.phis[id.index()].clone();
        for (&variable, &param) in phis.iter().rev().zip(block.params.iter().rev()) {
            self.assign(variable, param);
        }
        block.instructions.retain_mut(|Instruction { action, .. }| {
            action.map_operands(|value| self.replacements[value.index()]);
            match *action {
                Action::Get { result, variable } => {
                    self.replacements[result.index()] = self.current[variable.index()];
                }
                Action::Set { variable, value } => self.assign(variable, value),
                _ => return true,
            }
            false
        });
        block.exit.map_operands(|value| self.replacements[value.index()]);
        for edge in block.exit.edges_mut() {
            let phis = &self.phis[edge.target.index()];
            edge.arguments.extend(phis.iter().map(|variable| self.current[variable.index()]));
        }
        if matches!(block.exit, Exit::Return(_)) {
            block.instructions.extend(self.kept.iter().map(|&variable| Instruction {
                action: Action::Set { variable, value: self.current[variable.index()] },
                span: block.span,
            }));
        }
    }
}
