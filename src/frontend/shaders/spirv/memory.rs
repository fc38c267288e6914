//! Pointers: what an access chain has reached, and the loads and stores through it.

use std::rc::Rc;

use super::layout::{Layout, Parts};
use super::offsets::Index;
use super::{buffers, locals};
use crate::frontend::shaders::storage::Sites;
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
