//! What the passes on floating-point recurrences share. Each moves a loop-carried value from a
//! register, which the next iteration must wait for, to a word of a small memory, which only an
//! iteration that reads the same word must.

use crate::base::operator::Operator;
use crate::base::types::MemoryType;
use crate::nest::{Access, Builder, Id, Kind, Memory, Nest};
use crate::target::{Operation, Target};

/// Whether `id` is a floating-point operator that takes several cycles at any good clock rate.
pub fn is_slow(nest: &Nest, id: Id, target: &Target) -> bool {
    let Some((operator @ Operator::Float(_), _)) = nest.applied(id) else { return false };
    let operation = Operation::on_variables(operator, nest[id].width);
    target.longest_delay(&operation) > 2.0 * target.shortest_period
}

/// Adds memories to a copy of a nest, which the pass then rewrites.
pub struct Allocator {
    pub nest: Nest,
    serial: u32,
}

/// A memory whose contents mean nothing until they are stored.
#[derive(Clone, Copy)]
pub struct Scratch {
    /// The next access, of which there may be `MOST_ACCESSES`.
    access: Access,
    width: u32,
}

const MOST_ACCESSES: u32 = 4;

impl Allocator {
    pub fn new(nest: &Nest) -> Self {
        let serials = nest.nodes.iter().filter_map(|node| Some(node.access()?.serial + 1));
        Self { nest: nest.clone(), serial: serials.max().unwrap_or(0) }
    }

    /// For `size` copies of the value `id`.
    pub fn allocate(&mut self, id: Id, size: u64) -> Scratch {
        let node = &self.nest[id];
        let name = format!("{}_copies", node.name.as_deref().unwrap_or("value"));
        let (memory, width) = (self.nest.memories.len(), node.width);
        let ty = MemoryType::flat(size, width);
        self.nest.memories.push(Memory::local(name.into(), node.span, ty, [].into()));
        let access = Access { memory, port: 0, serial: self.serial, part: None };
        self.serial += MOST_ACCESSES;
        Scratch { access, width }
    }
}

impl Scratch {
    fn next_access(&mut self) -> Access {
        debug_assert!(self.access.port < MOST_ACCESSES);
        let Access { port, serial, .. } = self.access;
        let next = Access { port: port + 1, serial: serial + 1, ..self.access };
        std::mem::replace(&mut self.access, next)
    }

    pub fn load(&mut self, new: &mut Builder, predicate: Id, address: Id) -> Id {
        new.push(Kind::Load { access: self.next_access(), predicate, address }, self.width)
    }

    pub fn store(&mut self, new: &mut Builder, predicate: Id, address: Id, data: Id) {
        new.push(Kind::Store { access: self.next_access(), predicate, address, data }, 0);
    }
}
