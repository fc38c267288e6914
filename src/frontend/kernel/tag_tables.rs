//! What `tags` remembers while functions are read.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::aliases::{Allocation, Position};
use crate::base::diagnostic::Span;
use crate::base::types::Type;
use crate::kernel::ir::{BlockId, LocalMemory, MemoryRef, Value};
use crate::syntax::ValueId;

pub const TAG_WIDTH: u32 = 32;

/// The calls around an allocation, as a number from `Locals::call_paths` or 0, and its result.
pub type AllocationKey = (usize, ValueId);

/// The memories inside the design, for all functions.
pub struct Locals<'a> {
    pub memories: &'a mut Vec<LocalMemory>,
    /// The first memory of each allocation. Those of one pool have the same.
    pub allocated: FxHashMap<AllocationKey, usize>,
    /// Numbers each chain of inlined calls that return memrefs, from 1. The key is the number of the
    /// chain around a call, or 0, and the call's place.
    pub call_paths: FxHashMap<(usize, Span), usize>,
    /// By first memory, the further ones of an allocation.
    pub copies: FxHashMap<MemoryRef, Vec<MemoryRef>>,
}

impl<'a> Locals<'a> {
    pub fn new(memories: &'a mut Vec<LocalMemory>) -> Self {
        Self {
            memories,
            allocated: FxHashMap::default(),
            call_paths: FxHashMap::default(),
            copies: FxHashMap::default(),
        }
    }

    /// `first`, and the other memories of its allocation.
    pub fn with_copies(&self, first: MemoryRef) -> impl Iterator<Item = MemoryRef> {
        std::iter::once(first).chain(self.copies.get(&first).into_iter().flatten().copied())
    }
}

/// What the readings of one function have found so far.
#[derive(Default)]
pub struct Tags {
    pub numbers: FxHashMap<MemoryRef, usize>,
    /// The memories that have a tag, by size and element, or all together where views let any two
    /// meet. A tag is a position in its list.
    pub tagged: FxHashMap<Option<(u64, Type)>, Vec<MemoryRef>>,
    /// What each accessed memref may be. An allocation is listed by its first memory.
    pub targets: FxHashMap<ValueId, BTreeSet<MemoryRef>>,
    pub reading: Reading,
}

/// What the present reading has met.
#[derive(Default)]
pub struct Reading {
    pub sources: Vec<(Value, MemoryRef)>,
    pub accesses: Vec<(ValueId, Value, Position)>,
    pub allocations: Vec<Allocation>,
    /// For each allocation with several memories: its position in `allocations`, and the block that
    /// takes its tag. The code that picks the tag is written last.
    pub picks: Vec<(usize, BlockId)>,
}
