//! The `memref` ops.

use super::affine::map_named;
use super::loops::CountedLoop;
use super::ranges::Bounds;
use super::reader::{Bound, Reader, split_operands};
use super::tags::layout;
use super::{Result, Symbol};
use crate::base::count;
use crate::base::diagnostic::excerpt;
use crate::base::operator::{Operator, Predicate};
use crate::base::types::{INDEX_WIDTH, MemoryType};
use crate::frontend::types::{local_memory_type, memory_type};
use crate::kernel::ir::{Access, LocalMemory, MemoryRef, Value};
use crate::syntax::{Attribute, Operand, Operation, Type};

impl Reader<'_, '_, '_> {
    fn memory_type(&self, operand: Operand) -> Result<MemoryType> {
        memory_type(&self.tree[operand.value].ty, operand.span)
    }

    pub fn select_memory(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(3, 1)?;
        let ty = self.tree[op.results[0]].ty.clone();
        let values = self.pass(op, &op.operands, &[Type::BOOL, ty.clone(), ty])?;
        let tag = self.builder.select(values[0], values[1], values[2]);
        self.define(&op.results, &[tag]);
        Ok(())
    }

    pub fn allocate(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(op.operands.len(), 1)?;
        let (result, span) = (op.results[0], op.span);
        let ty = local_memory_type(&self.tree[result].ty, span)?;
        op.expect_counts(0, 1)?;
        let name = self.tree[result].name.clone().unwrap_or_else(|| "memory".into());
        let bound =
            self.allocation(result, LocalMemory { name, span, ty, contents: Default::default() });
        self.bind(result, bound);
        self.memory_directives(op, MemoryRef::Local(self.locals.allocated[&result]))
    }

    pub fn deallocate(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, 0)?;
        self.memory_type(op.operands[0])?;
        self.lookup(op.operands[0]).map(drop)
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
        self.bind(op.results[0], Bound::Memory(MemoryRef::Local(local)));
        Ok(())
    }

    /// Memories are flat, so a new shape changes nothing.
    pub fn reshape(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(1, 1)?;
        let (from, to) = (self.memory_type(op.operands[0])?, &self.tree[op.results[0]].ty);
        let to = memory_type(to, op.span)?;
        if layout(&from) != layout(&to) || (op.mnemonic() == "cast" && from != to) {
            return Err(op.error(format!(
                "cannot turn `{}` into `{}`",
                excerpt(from),
                excerpt(to)
            )));
        }
        self.bind(op.results[0], self.lookup(op.operands[0])?);
        Ok(())
    }

    pub fn dimension(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(2, 1)?;
        self.check_type(op.results[0], &Type::Index, op.span)?;
        let shape = self.memory_type(op.operands[0])?.shape;
        let asked = self.indices(op, &op.operands[1..])?[0];
        let mut answer = self.index(0);
        for (position, extent) in (0..).zip(shape) {
            let (position, extent) = (self.index(position), self.index(extent as i64));
            let hit = self.builder.compare(Predicate::Eq, asked, position);
            answer = self.builder.select(hit, extent, answer);
        }
        self.define(&op.results, &[answer]);
        Ok(())
    }

    /// The loads and stores of `memref` and `affine`.
    pub fn access(&mut self, op: &Operation) -> Result<()> {
        let stores = op.mnemonic() == "store";
        op.expect_counts(op.operands.len(), (!stores).into())?;
        let ([stored, memory], indices) = split_operands(op, [stores.into(), 1])?;
        let ty = self.memory_type(memory[0])?;
        let element = stored.first().map_or_else(|| op.results[0], |operand| operand.value);
        if let Some(shaped) = self.tree[memory[0].value].ty.as_shaped() {
            self.check_type(element, &shaped.element, op.span)?;
        }
        let indices = match op.dialect() {
            "affine" => self.apply_map(op, map_named(op, "map")?, indices)?,
            _ => self.indices(op, indices)?,
        };
        if indices.len() != ty.shape.len() {
            let (dimensions, found) = (count(ty.shape.len(), "dimension"), indices.len());
            return Err(
                op.error(format!("needs an index for each of {dimensions}, but has {found}"))
            );
        }
        let address = self.flatten(&indices, &ty.shape);
        if let [value] = self.values(stored)?[..] {
            return self.store(op, memory[0], address, value);
        }
        let loaded = self.load(op, memory[0], address, ty.element.width())?;
        self.define(&op.results, &[loaded]);
        Ok(())
    }

    fn flatten(&mut self, indices: &[Value], shape: &[u64]) -> Value {
        let Some((&first, rest)) = indices.split_first() else { return self.index(0) };
        rest.iter().zip(&shape[1..]).fold(first, |row, (&index, &extent)| {
            let extent = self.index(extent as i64);
            let start = self.builder.binary(Operator::Mul, row, extent);
            self.builder.binary(Operator::Add, start, index)
        })
    }

    pub fn copy(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(2, 0)?;
        let (from, to) = (self.memory_type(op.operands[0])?, self.memory_type(op.operands[1])?);
        if from != to {
            return Err(op.error(format!("cannot copy `{}` to `{}`", excerpt(from), excerpt(to))));
        }
        let [start, end, step] =
            [0, from.size() as i64, 1].map(|value| self.builder.integer(INDEX_WIDTH, value));
        let bounds = Bounds { start, end, step, test: Predicate::Slt };
        let counted = CountedLoop::open(&mut self.builder, &mut self.ranges, bounds, &[]);
        let address = counted.params[0];
        let value = self.load(op, op.operands[0], address, from.element.width())?;
        self.store(op, op.operands[1], address, value)?;
        counted.close(&mut self.builder, &[]);
        Ok(())
    }

    fn load(
        &mut self,
        op: &Operation,
        memref: Operand,
        address: Value,
        width: u32,
    ) -> Result<Value> {
        let site = self.site(op, false);
        let loaded = self.with_memories(op, (&[memref], &[width]), |builder, memories| {
            vec![builder.load(Access { memory: memories[0], address, site, part: None }, width)]
        })?;
        Ok(loaded[0])
    }

    fn store(
        &mut self,
        op: &Operation,
        memref: Operand,
        address: Value,
        value: Value,
    ) -> Result<()> {
        let site = self.site(op, true);
        let stored = self.with_memories(op, (&[memref], &[]), |builder, memories| {
            builder.store(Access { memory: memories[0], address, site, part: None }, value);
            Vec::new()
        });
        stored.map(drop)
    }

    /// An op that is read in place of several calls keeps one site, and so one port.
    fn site(&mut self, op: &Operation, stores: bool) -> u32 {
        *self.sites.entry((op.span, stores)).or_insert_with(|| self.builder.new_site())
    }
}
