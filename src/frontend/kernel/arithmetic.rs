//! The ops that neither branch nor touch memory: arithmetic, selects, casts and assertions.

use super::Result;
use super::layout::Lanes;
use super::reader::Reader;
use crate::base::diagnostic::excerpt;
use crate::frontend::arith;
use crate::frontend::float_ops::{Floats, Function};
use crate::kernel::ir::Value;
use crate::syntax::{Attribute, Operation, Type};

impl Reader<'_, '_, '_> {
    /// Whether one condition chooses between two memrefs or two vectors.
    pub fn selects_whole(&self, op: &Operation) -> bool {
        op.results.iter().any(|&result| self.tree[result].ty.as_shaped().is_some())
            && op.operands.first().is_some_and(|first| self.tree[first.value].ty == Type::BOOL)
    }

    pub fn select_whole(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(3, 1)?;
        let ty = self.tree[op.results[0]].ty.clone();
        let values = self.pass(op, &op.operands, &[Type::BOOL, ty.clone(), ty])?;
        let (if_set, otherwise) = values[1..].split_at(values.len() / 2);
        let chosen =
            if_set.iter().zip(otherwise).map(|(&a, &b)| self.builder.select(values[0], a, b));
        let chosen: Vec<Value> = chosen.collect();
        self.define(&op.results, &chosen)
    }

    pub fn arith(&mut self, op: &Operation) -> Result<()> {
        if op.dialect() == "math"
            && let Some(function) = Function::named(&op.name)
        {
            return self.float_function(op, function);
        }
        let values =
            op.operands.iter().map(|operand| operand.value).chain(op.results.iter().copied());
        if values.into_iter().any(|value| matches!(self.tree[value].ty, Type::Vector(_))) {
            return self.lanewise(op);
        }
        let steps = arith::read(self.tree, op)?;
        let operands = self.values(&op.operands)?;
        let results = self.run_steps(&steps, operands, op.results.len());
        self.define(&op.results, &results)
    }

    fn float_function(&mut self, op: &Operation, function: Function) -> Result<()> {
        op.expect_counts(function.operands(), 1)?;
        let ty = &self.tree[op.results[0]].ty;
        let lanes = Lanes::of(ty, op.span)?;
        let misfit = || op.error(format!("needs a float, not `{}`", excerpt(ty)));
        let (format, count) = (lanes.ty.format().ok_or_else(misfit)?, lanes.count());
        let operands = self.pass(op, &op.operands, &vec![ty.clone(); function.operands()])?;
        let mut results = Vec::new();
        for lane in 0..count {
            self.check_growth(op)?;
            let own = Vec::from_iter(operands.iter().copied().skip(lane).step_by(count));
            results.push(function.apply(&mut Floats { builder: &mut self.builder, format }, &own));
        }
        self.define(&op.results, &results)
    }

    /// Gives the last `results` of the steps.
    pub fn run_steps(
        &mut self,
        steps: &arith::Steps,
        mut values: Vec<Value>,
        results: usize,
    ) -> Vec<Value> {
        for step in steps {
            values.push(match &step.action {
                arith::Action::Constant(value) => self.builder.constant(value.clone()),
                arith::Action::Apply(operator, positions) => {
                    let operands: Vec<Value> = positions.iter().map(|&at| values[at]).collect();
                    self.builder.apply(*operator, &operands, step.ty.width())
                }
            });
        }
        values.split_off(values.len() - results)
    }

    /// Partial conversions leave such a cast between `ui8` and `i8`, also as a memref's elements.
    pub fn change_signedness(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, 1)?;
        let [from, to] = [op.operands[0].value, op.results[0]].map(|value| &self.tree[value].ty);
        if from.signless() != to.signless() {
            let error = op.error(format!("cannot turn `{}` into `{}`", excerpt(from), excerpt(to)));
            return Err(
                error.with_help("remove such casts with `mlir-opt --reconcile-unrealized-casts`")
            );
        }
        self.bind(op.results[0], self.binding(op.operands[0])?);
        Ok(())
    }

    pub fn assertion(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, 0)?;
        let condition = self.pass(op, &op.operands, &[Type::BOOL])?[0];
        self.builder.assert(condition, op.required("msg", Attribute::as_str)?.clone());
        Ok(())
    }

    /// Any value will do, so it is zero.
    pub fn poison(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(0, 1)?;
        let widths = self.widths(&op.results)?.into_iter();
        let zeros = Vec::from_iter(widths.map(|width| self.builder.integer(width, 0)));
        self.define(&op.results, &zeros)
    }
}
