//! The ops that run one of their regions once.

use super::Result;
use super::branches::case_values;
use super::reader::{Reader, regions};
use crate::base::types::INDEX_WIDTH;
use crate::kernel::ir::{BlockId, Edge, Value};
use crate::syntax::{Attribute, Operation, Type};

impl<'t> Reader<'_, '_, 't> {
    pub fn scf_if(&mut self, op: &'t Operation) -> Result<()> {
        let condition = self.pass(op, &op.operands, &[Type::BOOL])?[0];
        self.if_else(op, condition)
    }

    pub fn if_else(&mut self, op: &'t Operation, condition: Value) -> Result<()> {
        let [_, otherwise] = regions(op)?;
        let join = self.join_block(op)?;
        let mut arms = vec![self.builder.add_block(&[])];
        if !otherwise.blocks.is_empty() {
            arms.push(self.builder.add_block(&[]));
        } else if !op.results.is_empty() {
            return Err(op.error("has results, so it needs an `else`"));
        }
        let otherwise = arms.get(1).copied().unwrap_or(join);
        self.builder.branch(condition, Edge::new(arms[0], &[]), Edge::new(otherwise, &[]));
        self.arms(op, &arms, join)
    }

    /// The default's region is the first.
    pub fn index_switch(&mut self, op: &'t Operation) -> Result<()> {
        let selector = self.pass(op, &op.operands, &[Type::Index])?[0];
        let arms: Vec<BlockId> = op.regions.iter().map(|_| self.builder.add_block(&[])).collect();
        let (&default, cases) = arms.split_first().ok_or_else(|| op.error("needs a default"))?;
        let values = op.required("cases", Attribute::as_array)?.iter();
        let values = case_values(op, values, cases.len(), INDEX_WIDTH)?;
        let cases = values.into_iter().zip(cases.iter().map(|&arm| Edge::new(arm, &[])));
        self.builder.switch(selector, cases.collect(), Edge::new(default, &[]));
        let join = self.join_block(op)?;
        self.arms(op, &arms, join)
    }

    /// `scf.execute_region` and `memref.alloca_scope`.
    pub fn execute_region(&mut self, op: &'t Operation) -> Result<()> {
        let terminator =
            if op.dialect() == "scf" { "scf.yield" } else { "memref.alloca_scope.return" };
        let [region] = regions(op)?;
        let entry = region.blocks.first().ok_or_else(|| op.error("needs a block"))?;
        self.check_arguments(op, &entry.arguments, &[])?;
        let (join, types) = (self.join_block(op)?, self.types(&op.results));
        self.blocks(op, region, terminator, &|reader, end| {
            let values = reader.pass(end, &end.operands, &types)?;
            reader.builder.jump(join, &values);
            Ok(())
        })?;
        self.finish_at(op, join)
    }

    fn join_block(&mut self, op: &Operation) -> Result<BlockId> {
        Ok(self.builder.add_block(&self.widths(&op.results)?))
    }

    /// Reads each region into the block at its position.
    fn arms(&mut self, op: &'t Operation, arms: &[BlockId], join: BlockId) -> Result<()> {
        for (region, &arm) in op.regions.iter().zip(arms) {
            self.builder.switch_to(arm);
            let values = self.yielded(op, region, (&[], &[]))?;
            self.builder.jump(join, &values);
        }
        self.finish_at(op, join)
    }

    pub fn finish_at(&mut self, op: &Operation, join: BlockId) -> Result<()> {
        self.builder.switch_to(join);
        self.define(&op.results, &self.builder.block_params(join))
    }
}
