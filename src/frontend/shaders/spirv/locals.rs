//! A variable inside the design. Each of its columns is a kernel variable or, inside an array, a
//! local memory, so that all the scalars of an element move in one cycle.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::composites::{pick, replace};
use super::layout::{Layout, Parts, Unit};
use super::offsets::{Index, Offset};
use super::scalars::unsupported;
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::types::MemoryType;
use crate::frontend::shaders::Result;
use crate::frontend::shaders::storage::{Cell, Sites, add_local_memory};
use crate::kernel::ir::{Builder, LocalMemory, MemoryRef, Value, Variable, VariableId};
use crate::syntax::{Operation, Type};

#[derive(Clone, Copy)]
struct Column {
    width: u32,
    holder: Holder,
}

#[derive(Clone, Copy)]
enum Holder {
    Variable(VariableId),
    Memory { memory: MemoryRef, rows: u64 },
}

#[derive(Clone)]
pub struct LocalAddress {
    columns: Rc<[Column]>,
    column: usize,
    row: Offset,
    /// A computed index into a vector, and the vector's length.
    lane: Option<(Value, usize)>,
    is_whole: bool,
}

pub struct Declaration<'a> {
    pub op: &'a Operation,
    pub name: Name,
    pub ty: &'a Type,
    /// Its scalars at power-up; empty for all zeros.
    pub contents: &'a [Bits],
    /// Whether it keeps its value from call to call. Arrays do in any case.
    pub persistent: bool,
}

impl Declaration<'_> {
    pub fn add(
        self,
        builder: &mut Builder,
        memories: &mut Vec<LocalMemory>,
    ) -> Result<(Rc<Layout>, LocalAddress)> {
        let Self { op, name, ty, contents, persistent } = self;
        let layout = unsupported(ty).map_or_else(|| Layout::of(ty, Unit::Columns), Err);
        let layout = layout.map_err(|why| op.error(why))?;
        let mut shapes = Vec::new();
        column_shapes(&layout, None, &mut shapes);
        let mut cells = vec![Vec::new(); shapes.len()];
        if !contents.is_empty() {
            distribute(&layout, &mut contents.iter(), &mut cells);
        }
        let columns = shapes.iter().zip(cells).enumerate().map(|(i, (&(width, rows), cells))| {
            let name = if shapes.len() == 1 { name.clone() } else { format!("{name}_{i}").into() };
            let Some(rows) = rows else {
                let initial = cells.into_iter().next().unwrap_or(Bits::zero(width));
                let variable =
                    builder.add_variable(Variable { name: Some(name), initial, persistent });
                return Ok(Column { width, holder: Holder::Variable(variable) });
            };
            let ty = MemoryType::flat(rows, width);
            let memory = add_local_memory(memories, (name, op.span), ty, cells.into())?;
            Ok(Column { width, holder: Holder::Memory { memory, rows } })
        });
        let columns = columns.collect::<Result<_>>()?;
        let address =
            LocalAddress { columns, column: 0, row: Offset::default(), lane: None, is_whole: true };
        Ok((layout, address))
    }
}

/// Each column's width, and its rows if it lies inside an array.
fn column_shapes(layout: &Layout, rows: Option<u64>, shapes: &mut Vec<(u32, Option<u64>)>) {
    match &layout.parts {
        Parts::Scalar(width) => shapes.push((*width, rows)),
        Parts::Array { element, length, .. } => {
            column_shapes(element, Some(length.saturating_mul(rows.unwrap_or(1))), shapes);
        }
        Parts::Vector { .. } | Parts::Struct(_) => {
            (0..layout.length())
                .for_each(|index| column_shapes(layout.part(index).1, rows, shapes));
        }
    }
}

/// Appends each scalar of a value to its column.
fn distribute(
    layout: &Layout,
    scalars: &mut std::slice::Iter<'_, Bits>,
    columns: &mut [Vec<Bits>],
) {
    if let Parts::Scalar(_) = layout.parts {
        columns[0].extend(scalars.next().cloned());
    }
    for (offset, part) in (0..layout.length()).map(|index| layout.part(index)) {
        distribute(part, scalars, &mut columns[offset as usize..]);
    }
}

impl LocalAddress {
    pub fn step(&self, builder: &mut Builder, layout: &Layout, index: Index) -> Self {
        let mut next = Self { is_whole: false, ..self.clone() };
        match (&layout.parts, index) {
            (Parts::Array { length, .. }, _) => {
                next.row = self.row.times(builder, *length).plus(builder, index, 1);
            }
            (_, Index::Fixed(index)) => next.column += layout.part(index).0 as usize,
            (_, Index::Computed(index)) => next.lane = Some((index, layout.length() as usize)),
        }
        next
    }

    /// Sets a whole variable to zero. For a part of one, does nothing and says so.
    pub fn clear(&self, builder: &mut Builder, sites: &mut Sites) -> bool {
        let mut by_rows: BTreeMap<u64, Vec<_>> = BTreeMap::new();
        for &Column { width, holder } in self.columns.iter().filter(|_| self.is_whole) {
            match holder {
                Holder::Variable(variable) => {
                    let zero = builder.integer(width, 0);
                    builder.set(variable, zero);
                }
                Holder::Memory { memory, rows } => {
                    by_rows.entry(rows).or_default().push((memory, Bits::zero(width)));
                }
            }
        }
        by_rows.iter().for_each(|(&rows, memories)| sites.fill(builder, rows, memories));
        self.is_whole
    }

    pub fn load(&self, builder: &mut Builder, sites: &mut Sites, width: u32) -> Value {
        let lanes = self.read(builder, sites, width);
        self.lane.map_or(lanes[0], |(index, _)| pick(builder, &lanes, index))
    }

    pub fn store(&self, builder: &mut Builder, sites: &mut Sites, value: Value) {
        let lanes = match self.lane {
            None => vec![value],
            Some((index, _)) => {
                let old = self.read(builder, sites, builder.width(value));
                replace(builder, &old, index, value)
            }
        };
        for (column, value) in self.columns[self.column..].iter().zip(lanes) {
            match column.holder {
                Holder::Variable(variable) => builder.set(variable, value),
                Holder::Memory { memory, .. } => {
                    let row = self.row.value(builder);
                    sites.store(builder, Cell::new(memory, row), value);
                }
            }
        }
    }

    /// The scalar, or under a computed lane the whole vector.
    fn read(&self, builder: &mut Builder, sites: &mut Sites, width: u32) -> Vec<Value> {
        let columns = &self.columns[self.column..][..self.lane.map_or(1, |(_, length)| length)];
        let read = |column: &Column| match column.holder {
            Holder::Variable(variable) => builder.get(variable),
            Holder::Memory { memory, .. } => {
                let row = self.row.value(builder);
                sites.load(builder, Cell::new(memory, row), width)
            }
        };
        columns.iter().map(read).collect()
    }
}
