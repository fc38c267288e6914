//! Iterated dominance frontiers: the blocks in which the values of a variable meet.
//!
//! The frontiers of all blocks can have the square of the function's size, so none is stored. An
//! edge leaves the dominance of a block if it starts in the block's subtree of dominators, and its
//! target's dominator lies above the block. A tree of minima over the edges finds just those.

use crate::kernel::ir::{BlockId, Dominators, Flow};

/// Stands for an edge that no block's search finds.
const HIDDEN: usize = usize::MAX;

pub struct Frontiers<'a> {
    dominators: &'a Dominators,
    /// The rank of each edge's source, in order, and its target.
    edges: Vec<(usize, BlockId)>,
    /// Entry `edges.len() + i` has the rank of the dominator of edge `i`'s target. Each entry `k`
    /// before those has the lesser of entries `2k` and `2k + 1`.
    least: Vec<usize>,
    is_met: Vec<bool>,
}

impl<'a> Frontiers<'a> {
    pub fn new(flow: &Flow, dominators: &'a Dominators) -> Self {
        let joins = flow.order.iter().filter(|&&block| flow.predecessors(block).len() > 1);
        let edges_to =
            |&join| flow.predecessors(join).iter().map(move |&from| (dominators.rank(from), join));
        let mut edges: Vec<_> = joins.flat_map(edges_to).collect();
        edges.sort_unstable();
        let (least, is_met) = (vec![HIDDEN; 2 * edges.len()], vec![false; flow.block_count()]);
        let mut frontiers = Self { dominators, edges, least, is_met };
        (0..frontiers.edges.len()).for_each(|edge| frontiers.show(edge));
        frontiers
    }

    /// Where what the blocks in `pending` set meets other values. Each block is listed once.
    pub fn iterated(&mut self, mut pending: Vec<BlockId>) -> Vec<BlockId> {
        let (mut joins, mut found) = (Vec::new(), Vec::new());
        while let Some(block) = pending.pop() {
            for edge in self.leaving(block) {
                self.set(edge, HIDDEN);
                found.push(edge);
                let join = self.edges[edge].1;
                if !std::mem::replace(&mut self.is_met[join.index()], true) {
                    joins.push(join);
                    pending.push(join);
                }
            }
        }
        found.into_iter().for_each(|edge| self.show(edge));
        joins.iter().for_each(|join| self.is_met[join.index()] = false);
        joins
    }

    /// The edges that leave the dominance of `block`, but for the hidden ones.
    fn leaving(&self, block: BlockId) -> Vec<usize> {
        let (ranks, count) = (self.dominators.subtree(block), self.edges.len());
        let entry = |rank: usize| count + self.edges.partition_point(|edge| edge.0 < rank);
        let (mut low, mut high, mut pending) = (entry(ranks.start), entry(ranks.end), Vec::new());
        while low < high {
            pending.extend((low % 2 == 1).then_some(low));
            pending.extend((high % 2 == 1).then_some(high - 1));
            (low, high) = (low.div_ceil(2), high / 2);
        }
        let mut edges = Vec::new();
        while let Some(entry) = pending.pop() {
            match entry.checked_sub(count) {
                _ if self.least[entry] >= ranks.start => {}
                Some(edge) => edges.push(edge),
                None => pending.extend([2 * entry, 2 * entry + 1]),
            }
        }
        edges
    }

    fn show(&mut self, edge: usize) {
        let above = self.dominators.parent(self.edges[edge].1);
        self.set(edge, above.map_or(HIDDEN, |above| self.dominators.rank(above)));
    }

    fn set(&mut self, edge: usize, rank: usize) {
        let mut entry = self.edges.len() + edge;
        self.least[entry] = rank;
        while entry > 1 {
            entry /= 2;
            self.least[entry] = self.least[2 * entry].min(self.least[2 * entry + 1]);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_search_finds_what_the_definition_gives() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(2..24);
            let mut any = || BlockId::new(random.usize(1..count));
            let flow = Flow::new(&(0..count).map(|_| vec![any(), any()]).collect::<Vec<_>>());
            let dominators = Dominators::new(&flow);
            let ends_at = |block: BlockId, join: BlockId| {
                flow.predecessors(join).iter().any(|&from| dominators.dominates(block, from))
                    && (block == join || !dominators.dominates(block, join))
            };
            let mut frontiers = Frontiers::new(&flow, &dominators);
            for setters in flow.order.chunks(2) {
                let (mut pending, mut expected) = (setters.to_vec(), BTreeSet::new());
                while let Some(block) = pending.pop() {
                    let joins = flow.order.iter().filter(|&&join| ends_at(block, join));
                    pending.extend(joins.filter(|&&join| expected.insert(join)));
                }
                let mut found = frontiers.iterated(setters.to_vec());
                found.sort();
                assert_eq!(found, Vec::from_iter(expected), "seed {seed}");
            }
        }
    }
}
