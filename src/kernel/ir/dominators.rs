//! The dominator tree of a control-flow graph.

use std::ops::Range;

use super::flow::UNREACHED;
use super::{BlockId, Flow};

pub struct Dominators {
    parents: Vec<Option<BlockId>>,
    /// Each block's place in a preorder walk of the tree, and the size of its subtree.
    ranks: Vec<usize>,
    sizes: Vec<usize>,
}

impl Dominators {
    pub fn new(flow: &Flow) -> Self {
        let parents = immediate_dominators(flow);
        let parent_index = |block: BlockId| parents[block.index()].map_or(0, BlockId::index);
        let mut sizes = vec![1; parents.len()];
        for &block in flow.order[1..].iter().rev() {
            sizes[parent_index(block)] += sizes[block.index()];
        }
        let mut ranks = vec![UNREACHED; parents.len()];
        let mut next_ranks = vec![1; parents.len()];
        ranks[0] = 0;
        for &block in &flow.order[1..] {
            let rank = next_ranks[parent_index(block)];
            next_ranks[parent_index(block)] += sizes[block.index()];
            (ranks[block.index()], next_ranks[block.index()]) = (rank, rank + 1);
        }
        Self { parents, ranks, sizes }
    }

    /// The nearest other block on every path to this one; none for the entry.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block.index()]
    }

    /// Whether every path to `block`, which must be reachable, passes through `above`.
    pub fn dominates(&self, above: BlockId, block: BlockId) -> bool {
        let offset = self.rank(block).checked_sub(self.rank(above));
        offset.is_some_and(|offset| offset < self.sizes[above.index()])
    }

    /// The reachable blocks, each directly followed by all that it dominates.
    pub fn preorder(&self, flow: &Flow) -> Vec<BlockId> {
        let mut blocks = flow.order.clone();
        blocks.sort_by_key(|&block| self.rank(block));
        blocks
    }

    /// The place of a block in `preorder`.
    pub fn rank(&self, block: BlockId) -> usize {
        self.ranks[block.index()]
    }

    /// The ranks of the blocks that `block` dominates.
    pub fn subtree(&self, block: BlockId) -> Range<usize> {
        self.rank(block)..self.rank(block) + self.sizes[block.index()]
    }
}

/// Lengauer and Tarjan's algorithm. It numbers the blocks as the depth-first search found them.
fn immediate_dominators(flow: &Flow) -> Vec<Option<BlockId>> {
    let found = &flow.discoveries;
    let mut numbers = vec![UNREACHED; flow.block_count()];
    found.iter().enumerate().for_each(|(number, (block, _))| numbers[block.index()] = number);
    let all = || (0..found.len()).collect::<Vec<_>>();
    let mut forest = Forest { above: all(), best: all(), semi: all(), path: Vec::new() };
    let (mut dominators, mut waiting) = (all(), vec![Vec::new(); found.len()]);
    for (own, &(block, finder)) in found.iter().enumerate().skip(1).rev() {
        for from in flow.predecessors(block) {
            let best = forest.best_above(numbers[from.index()]);
            forest.semi[own] = forest.semi[own].min(forest.semi[best]);
        }
        let parent = numbers[finder.index()];
        waiting[forest.semi[own]].push(own);
        forest.above[own] = parent;
        for below in std::mem::take(&mut waiting[parent]) {
            let best = forest.best_above(below);
            dominators[below] = if forest.semi[best] < forest.semi[below] { best } else { parent };
        }
    }
    let mut parents = vec![None; numbers.len()];
    for own in 1..found.len() {
        if dominators[own] != forest.semi[own] {
            dominators[own] = dominators[dominators[own]];
        }
        parents[found[own].0.index()] = Some(found[dominators[own]].0);
    }
    parents
}

/// The part of the search tree that is done, with its paths shortened as they are walked.
struct Forest {
    /// A root is above itself.
    above: Vec<usize>,
    /// The block with the least semidominator, from each block up to just below `above`.
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The block with the least semidominator, from `block` up to just below its root.
    fn best_above(&mut self, block: usize) -> usize {
        let mut top = block;
        while self.above[self.above[top]] != self.above[top] {
            self.path.push(top);
            top = self.above[top];
        }
        while let Some(below) = self.path.pop() {
            let above = self.above[below];
            if self.semi[self.best[above]] < self.semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.above[below] = self.above[above];
        }
        self.best[block]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_dominates_what_cannot_be_reached_without_it() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(2..24);
            let mut any = || BlockId::new(random.usize(1..count));
            let successors: Vec<_> = (0..count).map(|_| vec![any(), any()]).collect();
            let flow = Flow::new(&successors);
            let dominators = Dominators::new(&flow);
            for &above in &flow.order {
                let mut cut = successors.clone();
                cut[above.index()].clear();
                let without = Flow::new(&cut);
                for &block in &flow.order {
                    let expected = block == above || !without.reaches(block);
                    assert_eq!(dominators.dominates(above, block), expected, "seed {seed}");
                }
            }
        }
    }
}
