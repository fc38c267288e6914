//! The shape of a control-flow graph: block order, predecessors and dominators.

use super::{BlockId, Function};

const UNREACHED: usize = usize::MAX;

/// Block 0 is the entry. Only the blocks that it reaches take part.
pub struct Flow {
    /// Reverse postorder, with a branch's first edge ahead of its second.
    pub order: Vec<BlockId>,
    positions: Vec<usize>,
    predecessors: Vec<Vec<BlockId>>,
}

impl Flow {
    pub fn of(function: &Function) -> Self {
        let targets = |block: &super::Block| block.exit.edges().map(|edge| edge.target).collect();
        Self::new(&function.blocks.iter().map(targets).collect::<Vec<_>>())
    }

    pub fn new(successors: &[Vec<BlockId>]) -> Self {
        let mut seen = vec![false; successors.len()];
        let mut order = Vec::new();
        let mut path = vec![(BlockId::new(0), successors[0].iter())];
        seen[0] = true;
        while let Some((block, pending)) = path.last_mut() {
            if let Some(&next) = pending.rfind(|next| !seen[next.index()]) {
                seen[next.index()] = true;
                path.push((next, successors[next.index()].iter()));
            } else {
                order.push(*block);
                path.pop();
            }
        }
        order.reverse();
        let mut positions = vec![UNREACHED; successors.len()];
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (position, &block) in order.iter().enumerate() {
            positions[block.index()] = position;
            successors[block.index()].iter().for_each(|to| predecessors[to.index()].push(block));
        }
        Self { order, positions, predecessors }
    }

    pub fn reaches(&self, block: BlockId) -> bool {
        self.position(block) != UNREACHED
    }

    /// The place of a block in `order`.
    pub fn position(&self, block: BlockId) -> usize {
        self.positions[block.index()]
    }

    /// One entry for each edge, sorted as `order` is.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[block.index()]
    }
}

/// The dominator tree.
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

    fn rank(&self, block: BlockId) -> usize {
        self.ranks[block.index()]
    }
}

fn immediate_dominators(flow: &Flow) -> Vec<Option<BlockId>> {
    // By position in the order, where a dominator always has the lower number.
    let mut parents = vec![UNREACHED; flow.order.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (position, &block) in flow.order.iter().enumerate().skip(1) {
            // Starting from the last predecessor keeps a long ladder of exits linear.
            let known = flow.predecessors(block).iter().rev().map(|&from| flow.position(from));
            let parent = known.filter(|&from| parents[from] != UNREACHED).reduce(|mut a, mut b| {
                while a != b {
                    (a, b) = (parents[a.max(b)], a.min(b));
                }
                a
            });
            let parent = parent.expect("a predecessor comes earlier in the order");
            changed |= std::mem::replace(&mut parents[position], parent) != parent;
        }
    }
    let parent = |&at: &usize| (at != 0 && at != UNREACHED).then(|| flow.order[parents[at]]);
    flow.positions.iter().map(parent).collect()
}
