//! Points-to and liveness analysis of the memrefs that are chosen at run time, which are tags.
//!
//! An allocation needs more than one memory if it can run while an earlier result is live, as
//! `%old` is here. Only a tag can hold that result, and there are only so many tags, so their
//! number bounds the memories needed.
//!
//! ```text
//! scf.for ... iter_args(%old = %first) {
//!   %new = memref.alloc()
//!   memref.load %old[...]
//!   scf.yield %new
//! }
//! ```

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::diagnostic::Span;
use crate::base::limits::{LIVE_MEMREF_BLOCKS, MEMORY_CHOICES};
use crate::base::operator::Operator;
use crate::kernel::ir::{Action, BlockId, Flow, Function, MemoryRef, Value};

/// A block, and how many of its instructions come before.
pub type Position = (BlockId, usize);

const END: usize = usize::MAX;

/// A place where an allocation runs.
pub struct Allocation {
    pub memory: MemoryRef,
    pub position: Position,
    pub origin: Origin,
}

/// The inlined functions around an allocation. `None` stands for the kernel itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The one that it stands in.
    pub callee: Option<Span>,
    /// The innermost that returns no memref. The allocation's results end with its call.
    pub owner: Option<Span>,
}

/// How tags flow through one function.
pub struct Aliases<'f> {
    function: &'f Function,
    /// For each value, the block parameters and selects that it is passed to, and where.
    passed_to: FxHashMap<Value, Vec<(Value, Position)>>,
    points_to: FxHashMap<Value, BTreeSet<MemoryRef>>,
}

impl<'f> Aliases<'f> {
    /// `sources` are the tags that stand for a memory from their definition on.
    pub fn new(function: &'f Function, sources: &[(Value, MemoryRef)]) -> Self {
        let mut passed_to = FxHashMap::<Value, Vec<_>>::default();
        for (id, block) in (0..).map(BlockId::new).zip(&function.blocks) {
            let mut pass = |from: Value, to: Value, position: usize| {
                passed_to.entry(from).or_default().push((to, (id, position)));
            };
            for (position, instruction) in block.instructions.iter().enumerate() {
                if let Action::Apply { result, operator: Operator::Select, operands } =
                    &instruction.action
                {
                    operands[1..].iter().for_each(|&operand| pass(operand, *result, position));
                }
            }
            for edge in block.exit.edges() {
                let params = &function.blocks[edge.target.index()].params;
                edge.arguments.iter().zip(params).for_each(|(&from, &to)| pass(from, to, END));
            }
        }
        let mut points_to = FxHashMap::<Value, BTreeSet<MemoryRef>>::default();
        let mut pending = sources.to_vec();
        while let Some((tag, memory)) = pending.pop() {
            let memories = points_to.entry(tag).or_default();
            // Any access through a tag with more memories than this is refused.
            if memories.len() <= MEMORY_CHOICES && memories.insert(memory) {
                pending
                    .extend(passed_to.get(&tag).into_iter().flatten().map(|&(to, _)| (to, memory)));
            }
        }
        Self { function, passed_to, points_to }
    }

    /// The memories that a tag may stand for.
    pub fn points_to(&self, tag: Value) -> impl Iterator<Item = MemoryRef> {
        self.points_to.get(&tag).into_iter().flatten().copied()
    }

    /// For each allocation, the tags that are live there and may hold one of its earlier results.
    /// Nothing if the live ranges are past their limit.
    pub fn live_results(
        &self,
        allocations: &[Allocation],
        accesses: &[(Value, Position)],
    ) -> Option<Vec<Vec<Value>>> {
        let (flow, definitions) = (Flow::of(self.function), self.definitions());
        let mut by_memory = FxHashMap::<MemoryRef, Vec<usize>>::default();
        for (index, allocation) in allocations.iter().enumerate() {
            by_memory.entry(allocation.memory).or_default().push(index);
        }
        let mut uses = Vec::from_iter(self.uses(accesses));
        uses.sort_by_key(|&(tag, _)| tag.index());
        let (mut live, mut budget) = (vec![Vec::new(); allocations.len()], LIVE_MEMREF_BLOCKS);
        for (tag, uses) in uses {
            let candidates = self.points_to(tag).filter_map(|memory| by_memory.get(&memory));
            let candidates: Vec<usize> = candidates.flatten().copied().collect();
            if candidates.is_empty() {
                continue;
            }
            let (home, defined) = definitions[&tag];
            let range = live_range(&flow, home, uses);
            budget = budget.checked_sub(range.len() + candidates.len())?;
            for index in candidates {
                let (block, position) = allocations[index].position;
                let is_defined = block != home || defined <= position;
                if is_defined && range.get(&block).is_some_and(|&last_use| position <= last_use) {
                    live[index].push(tag);
                }
            }
        }
        Some(live)
    }

    /// The uses of each tag that lead to an access. Passing it to a tag that nothing reads is none.
    fn uses(&self, accesses: &[(Value, Position)]) -> FxHashMap<Value, Vec<Position>> {
        let mut passed_from = FxHashMap::<Value, Vec<(Value, Position)>>::default();
        for &from in self.points_to.keys() {
            for &(to, position) in self.passed_to.get(&from).into_iter().flatten() {
                passed_from.entry(to).or_default().push((from, position));
            }
        }
        let mut uses = FxHashMap::<Value, Vec<Position>>::default();
        let mut pending = accesses.to_vec();
        while let Some((tag, position)) = pending.pop() {
            uses.entry(tag).or_default().push(position);
            pending.extend(passed_from.remove(&tag).into_iter().flatten());
        }
        uses
    }

    /// For each tag, the first position at which it has its value.
    fn definitions(&self) -> FxHashMap<Value, Position> {
        let mut definitions = FxHashMap::default();
        for (id, block) in (0..).map(BlockId::new).zip(&self.function.blocks) {
            let results = block.instructions.iter().map(|instruction| instruction.action.results());
            for (position, values) in std::iter::once(&block.params[..]).chain(results).enumerate()
            {
                let tags = values.iter().filter(|value| self.points_to.contains_key(value));
                definitions.extend(tags.map(|&tag| (tag, (id, position))));
            }
        }
        definitions
    }
}

/// The blocks in which a value defined in `home` is live, each with the last position at which it is.
fn live_range(flow: &Flow, home: BlockId, mut uses: Vec<Position>) -> FxHashMap<BlockId, usize> {
    let (mut range, mut entered) = (FxHashMap::default(), FxHashSet::from_iter([home]));
    uses.retain(|&(block, _)| flow.reaches(block));
    while let Some((block, position)) = uses.pop() {
        let last = range.entry(block).or_insert(position);
        *last = position.max(*last);
        if entered.insert(block) {
            uses.extend(flow.predecessors(block).iter().map(|&before| (before, END)));
        }
    }
    range
}
