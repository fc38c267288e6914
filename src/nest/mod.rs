//! A kernel without branches: predicated ops in nested loops, in one list.
//!
//! Every loop runs its body, then repeats while its condition holds. A value that is read after
//! its loop is the value of the last iteration. The outermost loop has an iteration for each call.

pub mod analysis;
mod builder;
mod cost;
pub mod interpret;
mod layout;
mod logic;
mod memory;
mod names;
mod node;
pub mod passes;
mod print;
mod rewriter;
mod simplify;
mod tasks;
#[cfg(test)]
mod tests;
mod unit;
mod verify;
mod wishes;

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::base::stream::Stream;

pub use builder::Builder;
pub use memory::{Access, Memory, Ports, Storage};
pub use names::Names;
pub use node::{Id, Kind, LoopId, Node, Role, StreamEnd};
pub use print::print;
pub use rewriter::Rewriter;
pub use unit::Unit;
pub use verify::verify;
pub use wishes::Wishes;

/// `verify.rs` opens with the invariants of a nest.
#[derive(Clone, Debug, Default)]
pub struct Nest {
    pub nodes: Vec<Node>,
    /// Outer before inner, and otherwise in program order.
    pub loops: Vec<Loop>,
    pub memories: Vec<Memory>,
    pub streams: Vec<Stream>,
    pub units: Vec<Unit>,
    /// Each pass that has changed the nest, with its result. Kept only to look for a wrong pass.
    pub history: Option<Vec<(&'static str, Arc<Nest>)>>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// Absent for the loop of calls.
    pub parent: Option<LoopId>,
    pub children: Vec<LoopId>,
    pub enter: Id,
    pub repeat: Id,
    pub phis: Vec<Id>,
    pub hints: LoopHints,
}

/// Guides choices of speed and area. No result depends on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopHints {
    /// The number of iterations, where that is a constant.
    pub trips: Option<u64>,
    /// Whether iterations of the loop around it may skip it.
    pub conditional: bool,
    /// The loop that it comes from, in the nest that `explore` started from.
    pub origin: Option<LoopId>,
    pub wishes: Wishes,
}

impl Index<Id> for Nest {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Index<LoopId> for Nest {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }
}

impl Nest {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (0..self.nodes.len()).map(Id::new)
    }

    pub fn loop_ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (0..self.loops.len()).map(LoopId::new)
    }

    /// The nodes between a loop's `Enter` and its `Repeat`.
    pub fn body(&self, level: LoopId) -> impl DoubleEndedIterator<Item = Id> + use<> {
        (self[level].enter.index() + 1..self[level].repeat.index()).map(Id::new)
    }

    pub fn contains(&self, level: LoopId, id: Id) -> bool {
        (self[level].enter..=self[level].repeat).contains(&id)
    }

    /// Whether a value that `level` reads is the same in all its iterations.
    pub fn is_invariant(&self, id: Id, level: LoopId) -> bool {
        id < self[level].enter || self.constant(id).is_some()
    }

    /// `level` and the loops around it, from the inside out.
    pub fn ancestors(&self, level: LoopId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(Some(level), |&inner| self[inner].parent)
    }

    pub fn guard(&self, level: LoopId) -> Id {
        self[self[level].enter].operand(Role::Guard)
    }

    pub fn condition(&self, level: LoopId) -> Id {
        self[self[level].repeat].operand(Role::Condition)
    }

    pub fn stop(&self, level: LoopId) -> Option<Id> {
        self[self[level].repeat].stop()
    }

    pub fn constant(&self, id: Id) -> Option<&Bits> {
        match &self[id].kind {
            Kind::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn is_zero(&self, id: Id) -> bool {
        self.constant(id).is_some_and(Bits::is_zero)
    }

    pub fn is_ones(&self, id: Id) -> bool {
        self.constant(id).is_some_and(Bits::is_ones)
    }

    pub fn applied(&self, id: Id) -> Option<(Operator, &[Id])> {
        match &self[id].kind {
            Kind::Apply { operator, operands, .. } => Some((*operator, operands)),
            _ => None,
        }
    }

    /// The operands of `id`, if it applies `operator` to two.
    pub fn pair(&self, id: Id, operator: Operator) -> Option<(Id, Id)> {
        match self.applied(id)? {
            (found, &[a, b]) if found == operator => Some((a, b)),
            _ => None,
        }
    }

    pub fn access(&self, id: Id) -> Access {
        self[id].access().expect("the node is a load or a store")
    }

    /// The memory that a load or a store reaches.
    pub fn memory(&self, id: Id) -> &Memory {
        &self.memories[self.access(id).memory]
    }

    /// The number of inputs, late or not.
    pub fn inputs(&self) -> usize {
        let is_input = |node: &&Node| matches!(node.kind, Kind::Input(_) | Kind::LateInput(_));
        self.nodes.iter().filter(is_input).count()
    }

    pub fn use_counts(&self) -> Vec<u32> {
        let mut uses = vec![0; self.nodes.len()];
        for operand in self.nodes.iter().flat_map(Node::reads) {
            uses[operand.index()] += 1;
        }
        uses
    }

    /// Where each value is last read. A phi reads its next value at the end of its loop.
    pub fn last_uses(&self) -> Vec<Id> {
        let mut last: Vec<Id> = self.ids().collect();
        for id in self.ids() {
            for (role, operand) in self[id].operands() {
                let user = if role == Role::Next { self[self[id].level].repeat } else { id };
                last[operand.index()] = last[operand.index()].max(user);
            }
        }
        last
    }

    /// By loop and memory, how many loads and how many stores the loop has outside its inner loops.
    pub fn accesses_by_loop(&self) -> FxHashMap<(LoopId, usize), (usize, usize)> {
        let mut counts = FxHashMap::<_, (usize, usize)>::default();
        for (node, access) in self.nodes.iter().filter_map(|node| Some((node, node.access()?))) {
            let (loads, stores) = counts.entry((node.level, access.memory)).or_default();
            *if node.is_store() { stores } else { loads } += 1;
        }
        counts
    }

    /// For each loop around any of `ids`, those that lie in it or in its inner loops.
    pub fn group_by_loops(&self, ids: &[Id]) -> BTreeMap<LoopId, Vec<Id>> {
        let mut by_loop = BTreeMap::<LoopId, Vec<Id>>::new();
        for &id in ids {
            self.ancestors(self[id].level).for_each(|l| by_loop.entry(l).or_default().push(id));
        }
        by_loop
    }

    /// For each memory and each loop that reaches it, the accesses in that loop and in those inside it.
    pub fn accesses_within_loops(&self) -> impl Iterator<Item = (LoopId, Vec<Id>)> {
        self.accesses().into_iter().flat_map(|accesses| self.group_by_loops(&accesses))
    }

    /// The node of each load and store.
    pub fn access_ids(&self) -> FxHashMap<Access, Id> {
        self.ids().filter_map(|id| Some((self[id].access()?, id))).collect()
    }

    /// For each memory argument, by its position among the parameters, how many banks it has.
    pub fn argument_banks(&self) -> BTreeMap<usize, u32> {
        let mut banks = BTreeMap::new();
        for memory in &self.memories {
            if let Storage::Argument { position, .. } = memory.storage {
                *banks.entry(position).or_default() += 1;
            }
        }
        banks
    }

    /// The reads or the writes at each end of a stream that is in use, in program order.
    pub fn transfers(&self) -> BTreeMap<StreamEnd, Vec<Id>> {
        let mut transfers = BTreeMap::<_, Vec<Id>>::new();
        for (id, end) in self.ids().filter_map(|id| Some((id, self[id].stream_end()?))) {
            transfers.entry(end).or_default().push(id);
        }
        transfers
    }

    /// The loads and stores of each memory, in program order.
    pub fn accesses(&self) -> Vec<Vec<Id>> {
        let mut accesses = vec![Vec::new(); self.memories.len()];
        for id in self.ids() {
            if let Some(access) = self[id].access() {
                accesses[access.memory].push(id);
            }
        }
        accesses
    }
}
