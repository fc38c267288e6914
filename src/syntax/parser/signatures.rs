//! The ways in which an op's form lists its operands and states their types and its results'.

use super::{Parser, Result};
use crate::syntax::{FunctionType, Operand, Operation, Type};

impl Parser<'_> {
    /// An optional `%a, %b : i32, i1`, as after `return`. Attributes may come first or before `:`.
    pub fn typed_operands(&mut self, op: &mut Operation) -> Result<()> {
        self.attributes(op)?;
        let operands = self.operands()?;
        self.attributes(op)?;
        if operands.is_empty() {
            return Ok(());
        }
        self.expect(":")?;
        let types = self.types()?;
        self.add_operands(op, &operands, &types)
    }

    /// `%a, %b {attributes} : type`. The operands are not yet added to the op.
    pub fn operands_and_type(&mut self, op: &mut Operation) -> Result<(Vec<Operand>, Type)> {
        Ok((self.operands()?, self.attributes_and_type(op)?))
    }

    /// `{attributes} : type`.
    pub fn attributes_and_type(&mut self, op: &mut Operation) -> Result<Type> {
        self.attributes(op)?;
        self.colon_type()
    }

    /// `{attributes} : type, ...`.
    pub fn attributes_and_types(&mut self, op: &mut Operation) -> Result<Vec<Type>> {
        self.attributes(op)?;
        self.expect(":")?;
        self.types()
    }

    /// `-> type`, which gives the op a result.
    pub fn arrow_result(&mut self, op: &mut Operation) -> Result<()> {
        self.expect("->")?;
        let ty = self.ty()?;
        self.add_result(op, ty);
        Ok(())
    }

    /// `{attributes} : (inputs) -> results`, which types `operands` and gives the op its results.
    pub fn functional_type(&mut self, op: &mut Operation, operands: &[Operand]) -> Result<()> {
        self.attributes(op)?;
        self.expect(":")?;
        let FunctionType { inputs, results } = self.function_type()?;
        self.add_results(op, results);
        self.add_operands(op, operands, &inputs)
    }
}
