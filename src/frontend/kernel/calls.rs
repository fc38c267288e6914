//! `func.call`.

use super::body::Reader;
use super::{Result, Symbol};
use crate::base::diagnostic::excerpt;
use crate::syntax::{Attribute, Operand, Operation, Type};

impl Reader<'_, '_> {
    pub fn call(&mut self, op: &Operation) -> Result<()> {
        let name = op.required("callee", Attribute::as_symbol)?;
        let refuse = |why: &str| op.error(format!("calls `@{}`, {why}", excerpt(name)));
        let (callee, ty, span) = match self.symbols.get(name) {
            Some((Symbol::Function(callee, ty), span)) => (callee, ty, span),
            Some((Symbol::Declaration, span)) => {
                return Err(refuse("which has no body").with_label(span, "declared here"));
            }
            _ => return Err(refuse("which is not a `func.func` of this file")),
        };
        if self.types(&op.results) != ty.results {
            return Err(refuse(&format!("whose type is `{}`", excerpt(ty))));
        }
        let checked = self.check_types(op, &op.operands, &ty.inputs);
        checked.map_err(|error| error.with_label(span, "the function called"))?;
        let is_memref = |operand: &Operand| matches!(self.tree[operand.value].ty, Type::MemRef(_));
        let (memories, values): (Vec<_>, Vec<_>) = op.operands.iter().copied().partition(is_memref);
        let (values, widths) = (self.values(&values)?, self.widths(&op.results)?);
        self.with_memories(op, &memories, |builder, memories| {
            builder.call(callee, values.clone(), memories.into(), &widths)
        })
    }
}
