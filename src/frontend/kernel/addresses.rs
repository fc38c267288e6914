//! The arithmetic of `index` values. Most of a view is constant, so it folds as it goes.

use super::bindings::{View, constant_of};
use super::reader::Reader;
use crate::base::operator::Operator;
use crate::base::types::INDEX_WIDTH;
use crate::kernel::ir::Value;

impl Reader<'_, '_, '_> {
    pub fn index(&mut self, value: i64) -> Value {
        self.builder.integer(INDEX_WIDTH, value)
    }

    pub fn plus(&mut self, a: Value, b: Value) -> Value {
        match [a, b].map(|value| constant_of(&self.builder, value)) {
            [Some(0), _] => b,
            [_, Some(0)] => a,
            [Some(a), Some(b)] => self.index(a.wrapping_add(b)),
            _ => self.builder.binary(Operator::Add, a, b),
        }
    }

    pub fn times(&mut self, a: Value, b: Value) -> Value {
        match [a, b].map(|value| constant_of(&self.builder, value)) {
            [Some(1), _] | [_, Some(0)] => b,
            [_, Some(1)] | [Some(0), _] => a,
            [Some(a), Some(b)] => self.index(a.wrapping_mul(b)),
            _ => self.builder.binary(Operator::Mul, a, b),
        }
    }

    pub fn advanced(&mut self, value: Value, distance: i64) -> Value {
        let distance = self.index(distance);
        self.plus(value, distance)
    }

    pub fn scaled(&mut self, value: Value, factor: i64) -> Value {
        let factor = self.index(factor);
        self.times(value, factor)
    }

    pub fn product(&mut self, factors: &[Value]) -> Value {
        factors.iter().fold(self.index(1), |product, &factor| self.times(product, factor))
    }

    /// How many elements lie ahead of the one at `indices`, in the view's buffer.
    pub fn position(&mut self, view: &View, indices: &[Value]) -> Value {
        indices.iter().zip(&view.strides).fold(view.offset, |sum, (&index, &stride)| {
            let distance = self.times(index, stride);
            self.plus(sum, distance)
        })
    }

    /// The same in a plain memref of this shape.
    pub fn flatten(&mut self, indices: &[Value], shape: &[u64]) -> Value {
        let Some((&first, rest)) = indices.split_first() else { return self.index(0) };
        rest.iter().zip(&shape[1..]).fold(first, |row, (&index, &extent)| {
            let extent = self.index(extent as i64);
            let start = self.builder.binary(Operator::Mul, row, extent);
            self.builder.binary(Operator::Add, start, index)
        })
    }
}
