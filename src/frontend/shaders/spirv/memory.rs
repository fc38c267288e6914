//! Pointers: what an access chain has reached, and the loads and stores through it.

use std::rc::Rc;

use super::layout::{Layout, Parts};
use super::{buffers, locals};
use crate::base::operator::Operator;
use crate::frontend::shaders::bit_ops::with_number;
use crate::frontend::shaders::storage::{Sites, WORD};
use crate::kernel::ir::{Builder, Value};

#[derive(Clone)]
pub struct Pointer {
    pub layout: Rc<Layout>,
    pub place: Place,
}

#[derive(Clone)]
pub enum Place {
    Buffer(buffers::Place),
    Local(locals::Place),
}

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

impl Pointer {
    pub fn step(&self, builder: &mut Builder, index: Index) -> Self {
        let place = match &self.place {
            Place::Buffer(place) => Place::Buffer(place.step(builder, &self.layout, index)),
            Place::Local(place) => Place::Local(place.step(builder, &self.layout, index)),
        };
        let number = if let Index::Fixed(number) = index { number } else { 0 };
        Self { layout: self.layout.part(number).1.clone(), place }
    }

    /// The place and the width of each scalar.
    fn scalars(&self, builder: &mut Builder, found: &mut Vec<(Place, u32)>) {
        if let Parts::Scalar(width) = self.layout.parts {
            found.push((self.place.clone(), width));
        }
        for index in 0..self.layout.length() {
            self.step(builder, Index::Fixed(index)).scalars(builder, found);
        }
    }

    pub fn load(&self, builder: &mut Builder, sites: &mut Sites) -> Vec<Value> {
        let mut scalars = Vec::new();
        self.scalars(builder, &mut scalars);
        let load = |(place, width): (Place, u32)| match place {
            Place::Buffer(place) => place.load(builder, sites, width),
            Place::Local(place) => place.load(builder, sites, width),
        };
        scalars.into_iter().map(load).collect()
    }

    pub fn store(&self, builder: &mut Builder, sites: &mut Sites, values: &[Value]) {
        let mut scalars = Vec::new();
        self.scalars(builder, &mut scalars);
        for ((place, _), &value) in scalars.into_iter().zip(values) {
            match place {
                Place::Buffer(place) => place.store(builder, sites, value),
                Place::Local(place) => place.store(builder, sites, value),
            }
        }
    }
}
