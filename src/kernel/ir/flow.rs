//! The shape of a control-flow graph: block order and predecessors.

use super::{BlockId, Function};

pub(super) const UNREACHED: usize = usize::MAX;

/// Block 0 is the entry. Only the blocks that it reaches take part.
pub struct Flow {
    /// Reverse postorder, with a branch's first edge ahead of its second.
    pub order: Vec<BlockId>,
    /// The blocks as the depth-first search found them, each with the one that led to it.
    pub(super) discoveries: Vec<(BlockId, BlockId)>,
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
        let mut discoveries = vec![(BlockId::new(0), BlockId::new(0))];
        seen[0] = true;
        while let Some((block, pending)) = path.last_mut() {
            if let Some(&next) = pending.rfind(|next| !seen[next.index()]) {
                seen[next.index()] = true;
                discoveries.push((next, *block));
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
        Self { order, discoveries, positions, predecessors }
    }

    /// With those that are not reached.
    pub fn block_count(&self) -> usize {
        self.positions.len()
    }

    pub fn has_loop(&self) -> bool {
        let is_header = |&block: &BlockId| {
            self.predecessors(block).iter().any(|&from| self.position(from) >= self.position(block))
        };
        self.order.iter().any(is_header)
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
