//! `func.call`.
//!
//! A call takes fixed, whole memories, so one with memrefs that are chosen at run time is written
//! once for each combination. Where those would be many, or where views go in or memrefs come out,
//! the callee is read in place, and each of its accesses chooses on its own.

use std::cell::RefCell;

use super::bindings::{Binding, Bound};
use super::layout::is_memref;
use super::reader::Reader;
use super::signature::is_callable;
use super::{Result, Symbol};
use crate::base::diagnostic::excerpt;
use crate::base::limits::NESTING;
use crate::syntax::{Attribute, FunctionType, Operand, Operation, Region};

impl<'t> Reader<'_, '_, 't> {
    pub fn call(&mut self, op: &'t Operation) -> Result<()> {
        let name = op.required("callee", Attribute::as_symbol)?;
        let refuse = |why: &str| op.error(format!("calls `@{}`, {why}", excerpt(name)));
        let check = |ty: &FunctionType, span| {
            if self.types(&op.results) != ty.results {
                return Err(refuse(&format!("whose type is `{}`", excerpt(ty))));
            }
            let checked = self.check_types(op, &op.operands, &ty.inputs);
            checked.map_err(|error| error.with_label(span, "the function called"))
        };
        let (kernel, function, ty) = match self.symbols.get(name) {
            Some((Symbol::Function(kernel, function, ty), span)) => {
                check(ty, span).map(|()| (kernel, function, ty))?
            }
            Some((Symbol::Declaration(stream, _, ty), span)) => {
                check(ty, span)?;
                return self.call_module(op, stream);
            }
            _ => return Err(refuse("which is not a `func.func` of this file")),
        };
        let (memories, values): (Vec<Operand>, Vec<_>) =
            op.operands.iter().partition(|operand| is_memref(&self.tree[operand.value].ty));
        let is_whole = |&operand: &Operand| {
            matches!(self.binding(operand), Ok(Binding::Plain(Bound::Memory(_))))
        };
        let kernel = kernel.filter(|_| {
            is_callable(ty) && (!self.symbols.survey.has_views || memories.iter().all(is_whole))
        });
        // Inside an inlined callee, no earlier reading has counted the combinations of memories.
        let is_tag = |&&operand: &&Operand| matches!(self.lookup(operand), Ok(Bound::Value(_)));
        let passes_tags_on =
            !self.inlining.is_empty() && memories.iter().filter(is_tag).count() > 1;
        let is_recursive = self.inlining.contains(&function.span);
        let may_inline = self.depth < NESTING && !is_recursive;
        let prefers_inline =
            may_inline && (passes_tags_on || self.has_many_combinations(&memories));
        let Some(callee) = kernel.filter(|_| !prefers_inline) else {
            if is_recursive {
                let error = refuse("inside which it runs, but recursion is not supported");
                return Err(error.with_help("write a loop, with a memref for its stack"));
            }
            if !may_inline {
                return Err(op.error(format!("is more than {NESTING} regions and calls deep")));
            }
            self.inlined.insert(name);
            return self.inline(op, function, ty);
        };
        let (values, widths) = (self.values(&values)?, self.widths(&op.results)?);
        let memrefs = memories.into_iter().map(|operand| Ok((operand, self.lookup(operand)?)));
        let memrefs = memrefs.collect::<Result<Vec<_>>>()?;
        let results = self.with_memories(op, (&memrefs, &widths), |builder, memories, _| {
            builder.call(callee, values.clone(), memories.into(), &widths)
        })?;
        self.define(&op.results, &results)
    }

    fn inline(&mut self, op: &Operation, function: &'t Operation, ty: &FunctionType) -> Result<()> {
        let arguments =
            op.operands.iter().map(|&operand| self.binding(operand)).collect::<Result<_>>()?;
        // The results of two calls may be live together, so each call has allocations of its own.
        let paths = &mut self.locals.call_paths;
        let (next, outer) = (paths.len() + 1, (self.call_path, self.owner));
        if ty.results.iter().any(is_memref) {
            self.call_path = *paths.entry((self.call_path, op.span)).or_insert(next);
        } else {
            (self.call_path, self.owner) = (0, Some(function.span));
        }
        self.inlining.push(function.span);
        let is_straight = |region: &Region| match &region.blocks[..] {
            [only] => only.operations.last().is_some_and(|end| &*end.name == "func.return"),
            _ => false,
        };
        if function.regions.iter().all(is_straight) {
            // With no join, a returned memref keeps its memory and needs no tag.
            let results = RefCell::new(Vec::new());
            self.function_body((function, ty), arguments, &|reader, end| {
                reader.check_types(end, &end.operands, &ty.results)?;
                let returned = end.operands.iter().map(|&operand| reader.binding(operand));
                returned.collect::<Result<_>>().map(|returned| drop(results.replace(returned)))
            })?;
            op.results.iter().zip(results.take()).for_each(|(&id, binding)| self.bind(id, binding));
        } else {
            let join = self.builder.add_block(&self.widths(&op.results)?);
            self.function_body((function, ty), arguments, &|reader, end| {
                let results = reader.pass(end, &end.operands, &ty.results)?;
                reader.builder.jump(join, &results);
                Ok(())
            })?;
            self.finish_at(op, join)?;
        }
        self.inlining.pop();
        (self.call_path, self.owner) = outer;
        Ok(())
    }
}
