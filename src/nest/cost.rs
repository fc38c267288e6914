//! Describes the operators of a nest to the target.

use super::{Id, Nest};
use crate::base::operator::Operator;
use crate::target::{Operand, Operation};

impl Nest {
    /// What `Target::delay` and `Target::area` need to know of a node that applies an operator.
    pub fn operation(&self, id: Id) -> Option<Operation<'_>> {
        let (operator, operands) = self.applied(id)?;
        let operand = |&id: &Id| match (self.constant(id), self.applied(id)) {
            (Some(value), _) => Operand::constant(value),
            (_, Some((Operator::ZeroExtend | Operator::SignExtend, &[inner]))) => {
                Operand::extended(self[inner].width, self[id].width)
            }
            _ => Operand::variable(self[id].width),
        };
        Some(Operation::new(operator, operands.iter().map(operand)))
    }
}
