//! `func.call`.
//!
//! A call takes fixed memories, so one with memrefs that are chosen at run time is written once for
//! each combination. Where those would be many, the callee is read in place, and each of its
//! accesses chooses on its own.

use super::reader::{Bound, Reader};
use super::{Result, Symbol};
use crate::base::diagnostic::excerpt;
use crate::base::limits::NESTING;
use crate::syntax::{Attribute, Operand, Operation, Type};

impl<'t> Reader<'_, '_, 't> {
    pub fn call(&mut self, op: &Operation) -> Result<()> {
        let name = op.required("callee", Attribute::as_symbol)?;
        let refuse = |why: &str| op.error(format!("calls `@{}`, {why}", excerpt(name)));
        let (callee, function, ty, span) = match self.symbols.get(name) {
            Some((Symbol::Function(callee, function, ty), span)) => (callee, function, ty, span),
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
        let widths = self.widths(&op.results)?;
        // Within such a callee no earlier reading has counted the combinations.
        let is_tag = |&&operand: &&Operand| matches!(self.lookup(operand), Ok(Bound::Value(_)));
        let passes_tags_on =
            !self.inlining.is_empty() && memories.iter().filter(is_tag).count() > 1;
        let may_inline = self.depth < NESTING && !self.inlining.contains(&callee);
        if may_inline && (passes_tags_on || self.has_many_combinations(&memories)) {
            let arguments =
                op.operands.iter().map(|&operand| self.lookup(operand)).collect::<Result<_>>()?;
            let join = self.builder.add_block(&widths);
            self.inlined.insert(callee);
            self.inlining.push(callee);
            self.function_body((function, ty), arguments, &|builder, results| {
                builder.jump(join, results)
            })?;
            self.inlining.pop();
            self.finish_at(op, join);
            return Ok(());
        }
        let values = self.values(&values)?;
        let results = self.with_memories(op, (&memories, &widths), |builder, memories| {
            builder.call(callee, values.clone(), memories.into(), &widths)
        })?;
        self.define(&op.results, &results);
        Ok(())
    }
}
