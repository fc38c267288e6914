//! The arithmetic of an access chain's indices.

use crate::base::operator::Operator;
use crate::frontend::bit_ops::with_number;
use crate::frontend::shaders::storage::WORD;
use crate::kernel::ir::{Builder, Value};

#[derive(Clone, Copy)]
pub enum Index {
    Fixed(u64),
    /// Of `WORD` bits.
    Computed(Value),
}

/// A part of an address: a constant, plus a value if some index is computed.
#[derive(Clone, Copy, Default)]
pub struct Offset {
    pub fixed: u64,
    pub computed: Option<Value>,
}

fn times(builder: &mut Builder, value: Value, factor: u64) -> Value {
    if factor == 1 { value } else { with_number(builder, Operator::Mul, value, factor as i64) }
}

impl Offset {
    pub fn times(self, builder: &mut Builder, factor: u64) -> Self {
        let computed = self.computed.map(|value| times(builder, value, factor));
        Self { fixed: self.fixed.wrapping_mul(factor), computed }
    }

    pub fn plus(self, builder: &mut Builder, index: Index, stride: u64) -> Self {
        match index {
            Index::Fixed(index) => {
                Self { fixed: self.fixed.wrapping_add(index.wrapping_mul(stride)), ..self }
            }
            Index::Computed(index) => {
                let added = times(builder, index, stride);
                let sum =
                    self.computed.map_or(added, |sum| builder.binary(Operator::Add, sum, added));
                Self { computed: Some(sum), ..self }
            }
        }
    }

    pub fn value(self, builder: &mut Builder) -> Value {
        match self.computed {
            None => builder.integer(WORD, self.fixed as i64),
            Some(value) if self.fixed == 0 => value,
            Some(value) => with_number(builder, Operator::Add, value, self.fixed as i64),
        }
    }
}
