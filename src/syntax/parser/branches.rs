//! The forms that the branches of `cf` and of SPIR-V share.

use super::{Parser, Result};
use crate::syntax::{Attribute, Dense, Operation, Shaped, Type};

impl Parser<'_> {
    /// `, ^taken, ^otherwise`, after the condition. Sets `operandSegmentSizes`.
    pub fn two_successors(&mut self, op: &mut Operation) -> Result<()> {
        let sizes = [1, self.successor_after(",", op)?, self.successor_after(",", op)?];
        op.set_segments(sizes);
        Ok(())
    }

    /// `%selector : type, [default: ^a, 1: ^b(%x : i8)]`. Gives the cases' values as a vector, and
    /// the number of arguments of each successor, from the default on.
    pub fn switch(&mut self, op: &mut Operation) -> Result<(Dense, Vec<usize>)> {
        let (selector, element) = (self.operand()?, self.colon_type()?);
        self.add_operand(op, selector, &element)?;
        self.expect(",")?;
        self.expect("[")?;
        self.expect_keyword("default")?;
        let (mut elements, mut sizes) = (Vec::new(), vec![self.successor_after(":", op)?]);
        while self.eat(",") {
            elements.push(Attribute::integer(self.integer()?));
            sizes.push(self.successor_after(":", op)?);
        }
        self.expect("]")?;
        let shape = vec![Some(elements.len() as u64)];
        let ty = Type::Vector(Shaped { shape, element, attributes: Vec::new() }.into());
        Ok((Dense { elements, ty }, sizes))
    }

    /// Gives the number of its arguments.
    fn successor_after(&mut self, separator: &str, op: &mut Operation) -> Result<usize> {
        let before = op.operands.len();
        self.expect(separator)?;
        self.successor(op)?;
        Ok(op.operands.len() - before)
    }
}
