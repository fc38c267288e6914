//! Which loads and stores of one memory can reach the same element, from their `Address`es.
//!
//! Accesses are related if their addresses have the same terms, as `a[i + 1]` and `a[i + 5]` do.
//! Within an iteration, those meet exactly when their constants are equal, so a table finds them.

use rustc_hash::FxHashMap;

use super::address::{Address, Apart, Overlap, Terms};
use super::interval::Interval;
use super::ranges::Ranges;
use crate::nest::{Id, LoopId, Nest};

pub struct Aliasing<'a> {
    pub nest: &'a Nest,
    pub ranges: Ranges<'a>,
    /// Each access's address, and a number for its terms.
    addresses: FxHashMap<Id, (Address, usize)>,
    /// For each node, how many ends of loops and awaits come before it.
    blocks: Vec<u32>,
}

/// An element, as an iteration names it: the number of the terms, and the constant.
pub type Cell = (usize, i128);

/// Accesses, in program order, that stay within elements which no other access reaches.
pub struct Region {
    pub elements: Interval,
    pub accesses: Vec<Id>,
}

impl<'a> Aliasing<'a> {
    pub fn of(nest: &'a Nest) -> Self {
        let (mut numbers, mut addresses) =
            (FxHashMap::<Terms, usize>::default(), FxHashMap::default());
        let (mut blocks, mut block) = (Vec::with_capacity(nest.nodes.len()), 0);
        for id in nest.ids() {
            let node = &nest[id];
            block += u32::from(node.is_enter() || node.is_repeat() || node.is_await());
            blocks.push(block);
            if node.access().is_some() {
                let (address, unused) = (Address::of(nest, id), numbers.len());
                let number = *numbers.entry(address.factors.clone()).or_insert(unused);
                addresses.insert(id, (address, number));
            }
        }
        Self { nest, ranges: Ranges::of(nest), addresses, blocks }
    }

    pub fn address(&self, access: Id) -> &Address {
        &self.addresses[&access].0
    }

    pub fn cell(&self, access: Id) -> Cell {
        let (address, terms) = &self.addresses[&access];
        (*terms, address.constant)
    }

    pub fn is_related(&self, one: Id, other: Id) -> bool {
        self.cell(one).0 == self.cell(other).0
    }

    /// Whether no loop begins or ends between the two, and nothing is awaited.
    pub fn in_one_block(&self, one: Id, other: Id) -> bool {
        self.blocks[one.index()] == self.blocks[other.index()]
    }

    /// The most times that `level` can repeat.
    pub fn repeats(&self, level: LoopId) -> u64 {
        self.ranges.reach(level).map_or(u64::MAX - 1, |reach| reach.repeats)
    }

    pub fn overlap_at(&self, older: Id, younger: Id, apart: Apart) -> Overlap {
        self.address(older).overlap(self.address(younger), apart, self.nest, &self.ranges)
    }

    /// Within one iteration of the loop that both are in.
    pub fn overlap(&self, older: Id, younger: Id) -> Overlap {
        self.overlap_at(older, younger, Apart::new(self.nest[younger].level, 0))
    }

    /// Whether both can happen in one iteration, and at one address.
    pub fn may_meet(&self, older: Id, younger: Id) -> bool {
        self.overlap(older, younger) != Overlap::Never
            && !self.nest.excludes(self.nest[older].predicate(), self.nest[younger].predicate())
    }

    /// The smallest regions that `accesses`, of one memory, fall into.
    pub fn regions(&self, accesses: &[Id]) -> Vec<Region> {
        let mut reached: Vec<_> = accesses.iter().map(|&id| (self.elements(id), id)).collect();
        reached.sort_by_key(|(elements, _)| elements.low);
        let mut regions = Vec::<Region>::new();
        for (elements, id) in reached {
            match regions.last_mut().filter(|region| elements.low <= region.elements.high) {
                Some(region) => {
                    region.elements = region.elements.hull(elements);
                    region.accesses.push(id);
                }
                None => regions.push(Region { elements, accesses: vec![id] }),
            }
        }
        regions.iter_mut().for_each(|region| region.accesses.sort());
        regions
    }

    fn elements(&self, access: Id) -> Interval {
        let (memory, address) = (self.nest.memory(access), self.nest[access].address());
        let all = match self.nest.access(access).part {
            Some(part) => Interval::new(part.first.into(), i128::from(part.end) - 1),
            None => Interval::new(0, i128::from(memory.size()) - 1),
        };
        // At a border, an address may be negative where its predicate is false.
        let has_sign_bit = self.nest[address].width > memory.address_width();
        let known = self.ranges.read(address, has_sign_bit).unwrap_or(all);
        let both = Interval::new(known.low.max(all.low), known.high.min(all.high));
        if both.spread() < 0 { all } else { both }
    }
}

/// The accesses of one memory so far in an iteration. It finds those that matter to the next one
/// without going through the related ones at other addresses.
pub struct History<'a> {
    aliasing: &'a Aliasing<'a>,
    cells: FxHashMap<Cell, Vec<Id>>,
    /// In runs of related accesses.
    stores: Vec<Vec<Id>>,
    all: Vec<Vec<Id>>,
}

impl<'a> History<'a> {
    pub fn new(aliasing: &'a Aliasing<'a>) -> Self {
        Self { aliasing, cells: FxHashMap::default(), stores: Vec::new(), all: Vec::new() }
    }

    pub fn push(&mut self, access: Id) {
        let aliasing = self.aliasing;
        self.cells.entry(aliasing.cell(access)).or_default().push(access);
        let stores = aliasing.nest[access].is_store().then_some(&mut self.stores);
        for runs in stores.into_iter().chain([&mut self.all]) {
            match runs.last_mut().filter(|run| aliasing.is_related(run[0], access)) {
                Some(run) => run.push(access),
                None => runs.push(vec![access]),
            }
        }
    }

    /// The stores that are unrelated to `access` and, if it stores, such loads too; latest first.
    pub fn unrelated(&self, access: Id) -> impl Iterator<Item = Id> {
        let runs = if self.aliasing.nest[access].is_store() { &self.all } else { &self.stores };
        let others = runs.iter().rev().filter(move |run| !self.aliasing.is_related(run[0], access));
        others.flat_map(|run| run.iter().rev().copied())
    }

    /// The `unrelated` accesses and those at the same address, latest first.
    pub fn before(&self, access: Id) -> impl Iterator<Item = Id> {
        let same = self.cells.get(&self.aliasing.cell(access)).into_iter().flatten();
        let (mut same, mut unrelated) =
            (same.rev().copied().peekable(), self.unrelated(access).peekable());
        std::iter::from_fn(move || {
            if same.peek() > unrelated.peek() { same.next() } else { unrelated.next() }
        })
    }
}
