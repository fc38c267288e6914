//! Regions, branches and calls. A selection or a loop is only its blocks, put in line.

use super::lowering::Lowering;
use super::module::Function;
use super::scalars::widths;
use super::starts::starts;
use super::typing::cases;
use crate::base::limits::NESTING;
use crate::frontend::bit_ops::unpack;
use crate::frontend::control_flow::flow;
use crate::frontend::shaders::Result;
use crate::kernel::ir::{BlockId, Edge, Value};
use crate::syntax::spirv::{Form, branch_arguments};
use crate::syntax::{Operand, Operation, Region, Type, ValueId};

/// Scalars that an op only passes on or over make no code, and take little time.
const PASSED_SCALARS_PER_OPERATION: usize = 64;

/// Where control goes when it leaves a region.
#[derive(Clone, Copy)]
struct Exits {
    merge: BlockId,
    returns: BlockId,
}

impl<'t> Lowering<'_, 't> {
    /// Puts a function's body in line, once its arguments are bound. Gives its results' scalars.
    pub fn inline(&mut self, caller: &Operation, function: &Function<'t>) -> Result<Vec<Value>> {
        self.starts.extend(starts(function.body));
        let returns = self.block_for(&function.ty.results);
        self.region(caller, function.body, Exits { merge: returns, returns })?;
        self.builder.switch_to(returns);
        Ok(self.builder.block_params(returns))
    }

    fn block_for<'a>(&mut self, types: impl IntoIterator<Item = &'a Type>) -> BlockId {
        self.builder.add_block(&Vec::from_iter(types.into_iter().flat_map(widths)))
    }

    fn block_taking(&mut self, values: &[ValueId]) -> BlockId {
        let tree = self.module.tree;
        let block = self.block_for(values.iter().map(|&value| &tree[value].ty));
        self.bind(values, &self.builder.block_params(block));
        block
    }

    fn region(&mut self, owner: &Operation, region: &'t Region, exits: Exits) -> Result<()> {
        self.depth += 1;
        if self.depth > NESTING {
            return Err(owner.error(format!("is more than {NESTING} regions and calls deep")));
        }
        self.grow(owner, region.blocks.len())?;
        let order = flow(region).order;
        let mut blocks = vec![self.builder.current(); region.blocks.len()];
        for id in &order[1..] {
            blocks[id.index()] = self.block_taking(&region.blocks[id.index()].arguments);
            self.grow(owner, 0)?;
        }
        for id in order {
            self.builder.switch_to(blocks[id.index()]);
            for op in &region.blocks[id.index()].operations {
                self.builder.span = op.span;
                let form = Form::of(op)?;
                match form {
                    Form::Selection | Form::Loop | Form::SpecConstantOperation => {
                        self.construct(op, exits)?
                    }
                    Form::Call => self.call(op)?,
                    form if form.ends_block() => self.end_block(op, form, &blocks, exits)?,
                    form => self.operation(op, form)?,
                }
                let operands = op.operands.iter().map(|operand| self.scalars(operand).len());
                let only_passes = matches!(form, Form::CompositeExtract | Form::CompositeInsert);
                let share = if only_passes { PASSED_SCALARS_PER_OPERATION } else { 1 };
                self.grow(op, 1 + operands.sum::<usize>() / share)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn construct(&mut self, op: &'t Operation, exits: Exits) -> Result<()> {
        if op.regions[0].blocks.is_empty() {
            return Ok(());
        }
        let merge = self.block_taking(&op.results);
        self.region(op, &op.regions[0], Exits { merge, ..exits })?;
        self.builder.switch_to(merge);
        Ok(())
    }

    fn all_scalars(&self, operands: &[Operand]) -> Vec<Value> {
        operands.iter().flat_map(|operand| self.scalars(operand).to_vec()).collect()
    }

    fn end_block(
        &mut self,
        op: &Operation,
        form: Form,
        blocks: &[BlockId],
        exits: Exits,
    ) -> Result<()> {
        let edges = op.successors.iter().zip(branch_arguments(op).unwrap_or_default());
        let edges =
            edges.map(|(&target, given)| Edge::new(blocks[target], &self.all_scalars(given)));
        let mut edges: Vec<Edge> = edges.collect();
        let values = self.all_scalars(&op.operands);
        match form {
            Form::Merge => self.builder.jump(exits.merge, &values),
            Form::Return => self.builder.jump(exits.returns, &values),
            Form::Branch => self.builder.jump(edges[0].target, &values),
            Form::BranchConditional => {
                self.builder.branch(values[0], edges.remove(0), edges.remove(0))
            }
            Form::Switch => {
                let (default, literals) =
                    (edges.remove(0), cases(op, self.ty(op.operands[0].value))?);
                self.builder.switch(values[0], literals.into_iter().zip(edges).collect(), default);
            }
            // What `spirv.Unreachable` does is undefined. Here it returns zeros.
            _ => {
                let results = self.builder.block_params(exits.returns).into_iter();
                let zeros =
                    results.map(|result| self.builder.integer(self.builder.width(result), 0));
                let zeros: Vec<Value> = zeros.collect();
                self.builder.jump(exits.returns, &zeros);
            }
        }
        Ok(())
    }

    fn call(&mut self, op: &Operation) -> Result<()> {
        let callee = self.module.callee(op)?;
        let results = match callee.kernel.filter(|_| !callee.is_inlined()) {
            Some(kernel) => self.call_kernel(op, kernel, callee),
            None => {
                for (&argument, operand) in callee.body.blocks[0].arguments.iter().zip(&op.operands)
                {
                    match self.pointers.get(&operand.value).cloned() {
                        Some(pointer) => drop(self.pointers.insert(argument, pointer)),
                        None => self.bind(&[argument], &self.scalars(operand)),
                    }
                }
                self.inline(op, callee)?
            }
        };
        self.bind(&op.results, &results);
        Ok(())
    }

    fn call_kernel(&mut self, op: &Operation, kernel: usize, callee: &Function<'_>) -> Vec<Value> {
        let arguments = op.operands.iter().map(|operand| {
            let scalars = self.scalars(operand);
            self.builder.concat(&scalars)
        });
        let arguments = arguments.collect();
        let layouts: Vec<Vec<u32>> = callee.ty.results.iter().map(widths).collect();
        let totals: Vec<u32> = layouts.iter().map(|widths| widths.iter().sum()).collect();
        let results = self.builder.call(kernel, arguments, Vec::new(), &totals).into_iter();
        results
            .zip(layouts)
            .flat_map(|(all, widths)| unpack(&mut self.builder, all, &widths))
            .collect()
    }
}
