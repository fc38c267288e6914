//! The ops that make a memref: allocations and globals.

use super::bindings::{Binding, Bound};
use super::layout::{Lanes, Layout, bytes, is_plain};
use super::memories::Memref;
use super::reader::{Reader, split_operands};
use super::{Result, Symbol};
use crate::base::diagnostic::excerpt;
use crate::base::operator::{Operator, Predicate};
use crate::base::types::MemoryType;
use crate::frontend::types::check_local_memory;
use crate::kernel::ir::{LocalMemory, MemoryRef, Value};
use crate::syntax::{Attribute, Operand, Operation, Type};

impl<'t> Reader<'_, '_, 't> {
    pub fn allocate(&mut self, op: &'t Operation) -> Result<()> {
        op.expect_counts(op.operands.len(), 1)?;
        let layout = self.layout(op.results[0])?;
        let sizes = match op.operands.is_empty() && is_plain(&self.tree[op.results[0]].ty) {
            true => Vec::new(),
            false => self.sizes(op, &layout, &op.operands)?,
        };
        self.allocate_with(op, layout.filled(), sizes)
    }

    /// `bufferization.clone`.
    pub fn clone_memref(&mut self, op: &'t Operation) -> Result<()> {
        op.expect_counts(1, 1)?;
        self.check_type(op.results[0], &self.tree[op.operands[0].value].ty, op.span)?;
        let source = self.memref(op.operands[0])?;
        let sizes = self.extents(&source);
        self.allocate_with(op, self.layout(op.results[0])?.filled(), sizes)?;
        let copy = self.memref(Operand { value: op.results[0], span: op.span })?;
        self.copy(op, &source, &copy)
    }

    fn allocate_with(
        &mut self,
        op: &'t Operation,
        layout: Layout,
        sizes: Vec<Value>,
    ) -> Result<()> {
        let (result, span) = (op.results[0], op.span);
        let (written, is_static) =
            (&self.tree[result].ty, layout.sizes.iter().all(Option::is_some));
        if let Some(&memory) = self.outputs.in_place.get(&result) {
            let binding = self.whole(memory, written, &layout);
            self.bind(result, binding);
            return Ok(());
        }
        let mut ty = match is_static {
            true if !layout.sizes.contains(&Some(0)) => layout.memory(written, span)?,
            // `size_allocations` sets a dynamic size, once the whole function shows a bound.
            _ => MemoryType { shape: vec![1], element: layout.element.ty.clone(), open: false },
        };
        // A clone is also written by its copy, byte by byte, so it keeps its bytes.
        let may_retype = is_plain(written) && &*op.name != "bufferization.clone";
        if let Some(element) = self.symbols.survey.viewed_as.get(&result).filter(|_| may_retype) {
            let element = Lanes::of(element, span)?.ty;
            let words = ty.size().div_ceil(bytes(element.width()).into());
            ty = MemoryType { shape: vec![words], element, open: false };
            self.retyped.insert(result);
        }
        check_local_memory(&ty, span)?;
        let name = self.tree[result].name.clone().unwrap_or_else(|| "memory".into());
        let memory = LocalMemory { name, span, ty, contents: Default::default() };
        let key = (self.call_path, result);
        let bound = self.allocation(key, memory);
        if !is_static {
            self.dynamic_allocations.push((op, key, sizes.clone()));
        }
        let binding = match is_plain(written) {
            true => Binding::Plain(bound),
            false => Binding::View(bound, self.dense_view(&layout, sizes).into()),
        };
        self.bind(result, binding);
        self.memory_directives(op, MemoryRef::Local(self.locals.allocated[&key]))
    }

    /// Gives each allocation of dynamic shape room for the largest shape that it may have.
    pub fn size_allocations(&mut self) -> Result<()> {
        if self.dynamic_allocations.is_empty() {
            return Ok(());
        }
        let intervals = self.ranges.of_function(self.builder.function());
        for (op, key, sizes) in std::mem::take(&mut self.dynamic_allocations) {
            let (mut layout, written) = (self.layout(op.results[0])?, &self.tree[op.results[0]].ty);
            let largest =
                |size: &Value| Some(intervals[size.index()].map_or(1, |i| i.high.max(1) as i64));
            layout.sizes = sizes.iter().map(largest).collect();
            let memory = layout.filled().memory(written, op.span);
            let size = memory.and_then(|ty| check_local_memory(&ty, op.span).map(|()| ty.size()));
            let size = size.map_err(|_| {
                op.error("has a dynamic shape with no known bound that fits a memory").with_help(
                    "compute its sizes from constants and from other memrefs' sizes, or bound them with `arith.minui`",
                )
            })?;
            let first = MemoryRef::Local(self.locals.allocated[&key]);
            for memory in Vec::from_iter(self.locals.with_copies(first)) {
                let MemoryRef::Local(local) = memory else { continue };
                let ty = &mut self.locals.memories[local].ty;
                ty.shape = vec![ty.size().max(size)];
            }
        }
        Ok(())
    }

    pub fn deallocate(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, 0)?;
        self.memref(op.operands[0]).map(drop)
    }

    /// `bufferization.dealloc`: a retained memref is owned if one of the same memory was.
    pub fn pass_ownership(&mut self, op: &Operation) -> Result<()> {
        let count = op.operands.len().saturating_sub(op.results.len()) / 2;
        op.expect_counts(2 * count + op.results.len(), op.results.len())?;
        let ([freed, conditions], retained) = split_operands(op, [count; 2])?;
        let conditions = self.pass(op, conditions, &vec![Type::BOOL; count])?;
        let mut tags = Vec::new();
        for &memref in freed.iter().chain(retained) {
            self.memref(memref)?;
            tags.push((self.values(&[memref])?[0], self.tag_class(memref)));
        }
        let mut owned = Vec::new();
        for ((kept, kept_class), &result) in tags[count..].iter().zip(&op.results) {
            self.check_type(result, &Type::BOOL, op.span)?;
            self.check_growth(op)?;
            let mut is_owned = self.builder.integer(1, 0);
            for ((freed, class), &condition) in tags.iter().zip(&conditions) {
                let is_same = match class == kept_class {
                    true => self.builder.compare(Predicate::Eq, *freed, *kept),
                    false => self.builder.integer(1, 0),
                };
                let passes = self.builder.binary(Operator::And, is_same, condition);
                is_owned = self.builder.binary(Operator::Or, is_owned, passes);
            }
            owned.push(is_owned);
        }
        self.define(&op.results, &owned)
    }

    pub fn get_global(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(0, 1)?;
        let name = op.required("name", Attribute::as_symbol)?;
        let Some((Symbol::Global(local, ty, _), _)) = self.symbols.get(name) else {
            return Err(
                op.error(format!("names `@{}`, which is no `memref.global`", excerpt(name)))
            );
        };
        self.check_type(op.results[0], ty, op.span)?;
        let binding = self.whole(MemoryRef::Local(local), ty, &self.layout(op.results[0])?);
        self.bind(op.results[0], binding);
        Ok(())
    }

    /// Copies a memref that the function returns to the memory parameter `target`.
    pub fn return_memref(&mut self, op: &Operation, from: Memref, target: MemoryRef) -> Result<()> {
        let rank = from.layout.sizes.len();
        let mut layout = self.layout(from.operand.value)?;
        (layout.offset, layout.strides, layout.map) = (Some(0), vec![None; rank], None);
        let view = from.view.as_ref().map(|view| self.dense_view(&layout, view.sizes.clone()));
        let bound = Bound::Memory(target);
        self.copy(op, &from, &Memref { operand: from.operand, bound, layout, view })
    }
}
