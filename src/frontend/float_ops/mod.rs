//! Floating-point operations for the front ends, and those that take several kernel operators.

mod functions;
mod real;
mod series;

pub use functions::{Function, approximated};

use crate::base::float::{FloatOp, Format, Relation, Rounding};
use crate::base::operator::Operator;
use crate::kernel::ir::{Builder, Value};

/// Adds operations on one format.
pub struct Floats<'a> {
    pub builder: &'a mut Builder,
    pub format: Format,
}

impl Floats<'_> {
    pub fn apply(&mut self, op: FloatOp, operands: &[Value]) -> Value {
        self.apply_to_width(op, operands, self.format.width())
    }

    /// `width` counts only where the result is an integer of any width.
    pub fn apply_to_width(&mut self, op: FloatOp, operands: &[Value], width: u32) -> Value {
        let operator = op.of(self.format);
        let width = operator.result().ty(width).width();
        self.builder.apply(Operator::Float(operator), operands, width)
    }

    pub fn number(&mut self, value: f64) -> Value {
        self.builder.constant(self.format.nearest(value))
    }

    pub fn compare(&mut self, relation: Relation, a: Value, b: Value) -> Value {
        self.apply(FloatOp::Compare(relation), &[a, b])
    }

    /// NaN gives `low`.
    pub fn clamp(&mut self, value: Value, low: Value, high: Value) -> Value {
        let raised = self.apply(FloatOp::MaxNum, &[value, low]);
        self.apply(FloatOp::MinNum, &[raised, high])
    }

    /// `x - floor(x)`.
    pub fn fraction(&mut self, x: Value) -> Value {
        let floor = self.apply(FloatOp::Round(Rounding::Down), &[x]);
        self.apply(FloatOp::Sub, &[x, floor])
    }

    /// Summed from the first lane on, and not fused.
    pub fn dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        let first = self.apply(FloatOp::Mul, &[a[0], b[0]]);
        a.iter().zip(b).skip(1).fold(first, |sum, (&a, &b)| {
            let product = self.apply(FloatOp::Mul, &[a, b]);
            self.apply(FloatOp::Add, &[sum, product])
        })
    }
}
