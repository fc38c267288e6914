//! Gives each value and variable of a function its cell, so that few steps only copy.

use rustc_hash::FxHashSet;

use super::code::{Cell, Cells};
use crate::base::bits::Bits;
use crate::base::operator::{Operator, bitwise, division, extremum};
use crate::kernel::ir::{Action, Block, BlockId, Exit, Flow, Function, Value};

pub struct Frame {
    /// The blocks that can be reached, each after those that dominate it.
    pub order: Vec<BlockId>,
    pub variables: Vec<Cell>,
    values: Vec<Cell>,
    uses: Vec<u32>,
    /// Whether something reads more of each value's word than the value's own bits.
    is_read_whole: Vec<bool>,
}

impl Frame {
    pub fn of(function: &Function, cells: &mut Cells) -> Self {
        let mut frame = Self {
            order: Flow::of(function).order,
            variables: function.variables.iter().map(|v| cells.add(v.initial.clone())).collect(),
            values: function.values.iter().map(|v| cells.add(Bits::zero(v.width))).collect(),
            uses: vec![0; function.values.len()],
            is_read_whole: vec![false; function.values.len()],
        };
        let blocks: Vec<&Block> =
            frame.order.iter().map(|block| &function.blocks[block.index()]).collect();
        for block in &blocks {
            for action in block.instructions.iter().map(|instruction| &instruction.action) {
                for (position, value) in action.operands().into_iter().enumerate() {
                    frame.note_use(value, !heeds_only_own_bits(action, position));
                }
            }
            let arguments = block.exit.edges().flat_map(|edge| &edge.arguments);
            arguments.chain(block.exit.operands()).for_each(|&value| frame.note_use(value, true));
        }
        for block in blocks {
            frame.place_free_values(block, cells);
            frame.place_arguments(function, block);
        }
        frame
    }

    fn note_use(&mut self, value: Value, reads_whole: bool) {
        self.uses[value.index()] += 1;
        self.is_read_whole[value.index()] |= reads_whole;
    }

    pub fn cell(&self, value: Value) -> Cell {
        self.values[value.index()]
    }

    pub fn cells(&self, values: &[Value]) -> Vec<Cell> {
        values.iter().map(|&value| self.cell(value)).collect()
    }

    pub fn is_used_once(&self, value: Value) -> bool {
        self.uses[value.index()] == 1
    }

    /// Whether the result is in its cell without a step.
    pub fn is_free(&self, action: &Action) -> bool {
        match action {
            Action::Constant { .. } => true,
            Action::Apply { result, operator: Operator::ZeroExtend, .. } => {
                self.cell(*result).is_word()
            }
            Action::Apply { result, operator: Operator::Extract { low: 0 }, operands } => {
                self.cell(operands[0]).is_word() && !self.is_read_whole[result.index()]
            }
            _ => false,
        }
    }

    fn place_free_values(&mut self, block: &Block, cells: &mut Cells) {
        for action in block.instructions.iter().map(|instruction| &instruction.action) {
            match action {
                Action::Constant { result, value } => cells.set(self.cell(*result), value),
                Action::Apply { result, operands, .. } if self.is_free(action) => {
                    self.values[result.index()].slot = self.cell(operands[0]).slot;
                }
                _ => {}
            }
        }
    }

    /// A word that is made only to be passed along the block's one edge is made in the parameter's
    /// cell, unless the parameter's old value is still to be read.
    fn place_arguments(&mut self, function: &Function, block: &Block) {
        let Exit::Jump(edge) = &block.exit else { return };
        let params = &function.blocks[edge.target.index()].params;
        let mut passed: Vec<_> = edge.arguments.iter().copied().zip(params).collect();
        passed.sort_unstable();
        let mut still_read: FxHashSet<_> =
            edge.arguments.iter().map(|&argument| self.cell(argument).slot).collect();
        for action in block.instructions.iter().rev().map(|instruction| &instruction.action) {
            if let &[result] = action.results()
                && self.is_used_once(result)
                && !self.is_free(action)
                && let Ok(position) = passed.binary_search_by_key(&result, |pair| pair.0)
                && let param = self.cell(*passed[position].1)
                && param.is_word()
                && !still_read.contains(&param.slot)
            {
                self.values[result.index()] = param;
            }
            still_read.extend(action.operands().iter().map(|&operand| self.cell(operand).slot));
        }
    }
}

/// Whether the step ignores what lies above this operand in its word, so that a truncation needs none.
fn heeds_only_own_bits(action: &Action, operand: usize) -> bool {
    use Operator::*;
    let Action::Apply { operator, .. } = action else { return false };
    match operator {
        Add | Sub | Mul | Extract { .. } => true,
        Shl | Select => operand == 0,
        division!()
        | Float(_)
        | bitwise!()
        | ShrU
        | ShrS
        | extremum!()
        | Compare(_)
        | ZeroExtend
        | SignExtend
        | Concat => false,
    }
}
