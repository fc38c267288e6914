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
    pub address: Address,
}

#[derive(Clone)]
pub enum Address {
    Buffer(buffers::BufferAddress),
    Local(locals::LocalAddress),
}

impl Pointer {
    pub fn step(&self, builder: &mut Builder, index: Index) -> Self {
        let address = match &self.address {
            Address::Buffer(address) => Address::Buffer(address.step(builder, &self.layout, index)),
            Address::Local(address) => Address::Local(address.step(builder, &self.layout, index)),
        };
        let number = if let Index::Fixed(number) = index { number } else { 0 };
        Self { layout: self.layout.part(number).1.clone(), address }
    }

    /// The elements of the runtime array that is this block's `member`, unless its size is open.
    pub fn array_length(&self, builder: &Builder, member: u64) -> Option<u64> {
        let Address::Buffer(address) = &self.address else { return None };
        let words = address.stated_words(builder)?;
        // A block in an array of buffers has been given its share of the memory.
        let bytes = if self.layout.has_runtime_array { 4 * words } else { self.layout.size };
        let (offset, array) = self.layout.part(member);
        bytes.saturating_sub(offset).checked_div(array.stride())
    }

    /// The address and the width of each scalar.
    fn scalars(&self, builder: &mut Builder, found: &mut Vec<(Address, u32)>) {
        if let Parts::Scalar(width) = self.layout.parts {
            found.push((self.address.clone(), width));
        }
        for index in 0..self.layout.length() {
            self.step(builder, Index::Fixed(index)).scalars(builder, found);
        }
    }

    pub fn load(&self, builder: &mut Builder, sites: &mut Sites) -> Vec<Value> {
        let mut scalars = Vec::new();
        self.scalars(builder, &mut scalars);
        let load = |(address, width): (Address, u32)| match address {
            Address::Buffer(address) => address.load(builder, sites, width),
            Address::Local(address) => address.load(builder, sites, width),
        };
        scalars.into_iter().map(load).collect()
    }

    pub fn store(&self, builder: &mut Builder, sites: &mut Sites, values: &[Value]) {
        let mut scalars = Vec::new();
        self.scalars(builder, &mut scalars);
        for ((address, _), &value) in scalars.into_iter().zip(values) {
            match address {
                Address::Buffer(address) => address.store(builder, sites, value),
                Address::Local(address) => address.store(builder, sites, value),
            }
        }
    }
}
