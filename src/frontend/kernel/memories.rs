//! Loads, stores and copies, through any view.

use super::Result;
use super::affine::map_named;
use super::bindings::{Binding, Bound, View, constant_of};
use super::layout::{Layout, bytes};
use super::loops::CountedLoop;
use super::ranges::Bounds;
use super::reader::{Reader, split_operands};
use crate::base::count;
use crate::base::diagnostic::excerpt;
use crate::base::operator::{Operator, Predicate};
use crate::base::types::INDEX_WIDTH;
use crate::frontend::bit_ops::with_number;
use crate::frontend::types::memory_type;
use crate::kernel::ir::{Access, Builder, MemoryRef, Value};
use crate::syntax::{ATOMIC_KINDS, Operand, Operation};

/// A memref as its accesses need it.
pub struct Memref {
    /// The value that the analysis of tags knows it by.
    pub operand: Operand,
    pub bound: Bound,
    pub layout: Layout,
    /// Absent for the whole of a plain memory.
    pub view: Option<View>,
}

/// One scalar of a memref: `position` scalars into the buffer that starts at the word `shift`.
#[derive(Clone, Copy)]
pub struct Address {
    shift: Option<Value>,
    position: Value,
}

/// The words of `word` bits that a scalar of `width` bits takes: one, or else one for each byte.
fn words_per_scalar(word: u32, width: u32) -> i64 {
    if word == width { 1 } else { bytes(width).into() }
}

fn in_words(builder: &mut Builder, scalars: Value, words_per_scalar: i64) -> Value {
    match words_per_scalar {
        1 => scalars,
        factor => with_number(builder, Operator::Mul, scalars, factor),
    }
}

impl Address {
    /// The accesses of its `width` bits in a memory of `word` bits, the lowest first.
    fn accesses(
        self,
        builder: &mut Builder,
        (memory, word): (MemoryRef, u32),
        width: u32,
        site: u32,
    ) -> Vec<Access> {
        let parts = words_per_scalar(word, width);
        let first = in_words(builder, self.position, parts);
        let first = self.shift.map_or(first, |shift| builder.binary(Operator::Add, first, shift));
        let access = |part| {
            let address =
                if part == 0 { first } else { with_number(builder, Operator::Add, first, part) };
            Access { memory, address, site, part: None }
        };
        (0..parts).map(access).collect()
    }
}

impl Reader<'_, '_, '_> {
    pub fn memref(&mut self, operand: Operand) -> Result<Memref> {
        let layout = Layout::of(&self.tree[operand.value].ty, operand.span)?;
        let view = match self.binding(operand)? {
            Binding::View(_, view) => Some(View::clone(&view)),
            _ => None,
        };
        Ok(Memref { operand, bound: self.lookup(operand)?, layout, view })
    }

    pub fn extents(&mut self, memref: &Memref) -> Vec<Value> {
        match &memref.view {
            Some(view) => view.sizes.clone(),
            None => View::new(&mut self.builder, &memref.layout, &[]).sizes,
        }
    }

    /// The memref of an access, and its indices, which are the rest of the operands.
    pub fn accessed(
        &mut self,
        op: &Operation,
        memory: Operand,
        indices: &[Operand],
    ) -> Result<(Memref, Vec<Value>)> {
        let memref = self.memref(memory)?;
        let indices = match op.dialect() {
            "affine" => self.apply_map(op, map_named(op, "map")?, indices)?,
            _ => self.indices(op, indices)?,
        };
        if indices.len() != memref.layout.sizes.len() {
            let (dimensions, found) =
                (count(memref.layout.sizes.len(), "dimension"), indices.len());
            return Err(
                op.error(format!("needs an index for each of {dimensions}, but has {found}"))
            );
        }
        Ok((memref, indices))
    }

    /// The loads and stores of `memref` and `affine`, and `memref.atomic_rmw`, which needs no more
    /// than those since iterations run in order.
    pub fn access(&mut self, op: &Operation) -> Result<()> {
        let (loads, stores) = (op.mnemonic() != "store", op.mnemonic() != "load");
        op.expect_counts(op.operands.len(), loads.into())?;
        let ([stored, memory], indices) = split_operands(op, [stores.into(), 1])?;
        let elements = stored.iter().map(|operand| operand.value).chain(op.results.iter().copied());
        for (element, shaped) in
            elements.zip(self.tree[memory[0].value].ty.as_shaped().into_iter().cycle())
        {
            self.check_type(element, &shaped.element, op.span)?;
        }
        let (memref, indices) = self.accessed(op, memory[0], indices)?;
        let (addresses, mut values) =
            (self.addresses(op, &memref, &indices)?, self.values(stored)?);
        if loads {
            let loaded = addresses.iter().map(|&address| self.load(op, &memref, address));
            let loaded = loaded.collect::<Result<Vec<_>>>()?;
            for (value, &old) in values.iter_mut().zip(&loaded) {
                let kind = op.required("kind", |kind| ATOMIC_KINDS.get(kind.as_usize()?))?;
                *value = self.combine(op, (kind, &memref.layout.element.ty), old, *value)?;
            }
            self.define(&op.results, &loaded)?;
        }
        addresses
            .into_iter()
            .zip(values)
            .try_for_each(|(address, value)| self.store(op, &memref, address, value))
    }

    /// The address of each lane of the element at `indices`.
    pub fn addresses(
        &mut self,
        op: &Operation,
        memref: &Memref,
        indices: &[Value],
    ) -> Result<Vec<Address>> {
        let Some(view) = &memref.view else {
            let shape =
                Vec::from_iter(memref.layout.sizes.iter().flatten().map(|&size| size as u64));
            return Ok(vec![Address { shift: None, position: self.flatten(indices, &shape) }]);
        };
        let position = match &memref.layout.map {
            Some((map, shape)) => {
                let mapped = self.evaluate_map(op, map, indices)?;
                self.flatten(&mapped, shape)
            }
            None => self.position(view, indices),
        };
        let lanes = memref.layout.element.count() as i64;
        let first = self.scaled(position, lanes);
        let shift = Some(view.shift).filter(|&shift| constant_of(&self.builder, shift) != Some(0));
        Ok((0..lanes).map(|lane| Address { shift, position: self.advanced(first, lane) }).collect())
    }

    /// How many words of the memory behind `memref` hold so many of its `scalars`.
    pub fn words_for(&mut self, op: &Operation, memref: Operand, scalars: Value) -> Result<Value> {
        if !self.symbols.survey.has_views_of_bytes {
            return Ok(scalars);
        }
        let Memref { bound, layout, .. } = self.memref(memref)?;
        let (memrefs, width) = ([(memref, bound)], layout.element.ty.width());
        let words = self.with_memories(op, (&memrefs, &[INDEX_WIDTH]), |builder, _, words| {
            vec![in_words(builder, scalars, words_per_scalar(words[0].unwrap_or(width), width))]
        })?;
        Ok(words[0])
    }

    pub fn copy_operands(&mut self, op: &Operation) -> Result<()> {
        op.expect_counts(2, 0)?;
        let (from, to) = (self.memref(op.operands[0])?, self.memref(op.operands[1])?);
        let differ = |(a, b): (&Option<i64>, &Option<i64>)| a.zip(*b).is_some_and(|(a, b)| a != b);
        if from.layout.element != to.layout.element
            || from.layout.sizes.len() != to.layout.sizes.len()
            || from.layout.sizes.iter().zip(&to.layout.sizes).any(differ)
        {
            let [from, to] = [0, 1].map(|at| excerpt(&self.tree[op.operands[at].value].ty));
            return Err(op.error(format!("cannot copy `{from}` to `{to}`")));
        }
        self.copy(op, &from, &to)
    }

    /// Between two whole memories one loop is enough.
    pub fn copy(&mut self, op: &Operation, from: &Memref, to: &Memref) -> Result<()> {
        if from.layout.sizes.contains(&Some(0)) {
            return Ok(());
        }
        let is_flat = from.view.is_none() && to.view.is_none();
        let start = self.index(0);
        let ends = match is_flat {
            true => vec![
                self.index(memory_type(&self.tree[from.operand.value].ty, op.span)?.size() as i64),
            ],
            false => self.extents(from),
        };
        let step = self.index(1);
        let open = |&end: &Value| {
            let bounds = Bounds { start, end, step, test: Predicate::Slt };
            CountedLoop::open(&mut self.builder, &mut self.ranges, bounds, &[])
        };
        let nest: Vec<CountedLoop> = ends.iter().map(open).collect();
        let indices = Vec::from_iter(nest.iter().map(|counted| counted.params[0]));
        let mut addresses = |memref| match is_flat {
            true => Ok(vec![Address { shift: None, position: indices[0] }]),
            false => self.addresses(op, memref, &indices),
        };
        for (source, target) in addresses(from)?.into_iter().zip(addresses(to)?) {
            let value = self.load(op, from, source)?;
            self.store(op, to, target, value)?;
        }
        nest.into_iter().rev().for_each(|counted| drop(counted.close(&mut self.builder, &[])));
        Ok(())
    }

    pub fn load(&mut self, op: &Operation, memref: &Memref, address: Address) -> Result<Value> {
        let (site, width) = (self.site(op, false), memref.layout.element.ty.width());
        let memrefs = [(memref.operand, memref.bound)];
        let loaded = self.with_memories(op, (&memrefs, &[width]), |builder, memories, words| {
            let word = words[0].unwrap_or(width);
            let accesses = address.accesses(builder, (memories[0], word), width, site);
            let mut parts =
                Vec::from_iter(accesses.into_iter().map(|access| builder.load(access, word)));
            parts.reverse();
            let whole = builder.concat(&parts);
            vec![builder.resize(whole, width)]
        })?;
        Ok(loaded[0])
    }

    pub fn store(
        &mut self,
        op: &Operation,
        memref: &Memref,
        address: Address,
        value: Value,
    ) -> Result<()> {
        let (site, width) = (self.site(op, true), self.builder.width(value));
        let memrefs = [(memref.operand, memref.bound)];
        let stored = self.with_memories(op, (&memrefs, &[]), |builder, memories, words| {
            let word = words[0].unwrap_or(width);
            let accesses = address.accesses(builder, (memories[0], word), width, site);
            let whole = builder.resize(value, word * accesses.len() as u32);
            for (access, part) in accesses.into_iter().zip(0..) {
                let part = builder.extract(whole, part * word, word);
                builder.store(access, part);
            }
            Vec::new()
        });
        stored.map(drop)
    }

    /// An op that is read in place of several calls keeps one site, and so one port.
    fn site(&mut self, op: &Operation, stores: bool) -> u32 {
        *self.sites.entry((op.span, stores)).or_insert_with(|| self.builder.new_site())
    }
}
