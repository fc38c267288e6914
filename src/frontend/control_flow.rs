//! What the front ends share to read and to write branches.

use crate::kernel::ir::{BlockId, Builder, Edge, Flow, Value};
use crate::syntax::{Block, Region};

/// The control-flow graph of a region, whose blocks are numbered by their positions.
pub fn flow(region: &Region) -> Flow {
    let successors = |block: &Block| {
        let targets = block.operations.last().into_iter().flat_map(|op| &op.successors);
        targets.map(|&target| BlockId::new(target)).collect()
    };
    Flow::new(&region.blocks.iter().map(successors).collect::<Vec<_>>())
}

/// Goes on in a new block if `condition` holds, and gives the block for when it does not.
pub fn continue_if(builder: &mut Builder, condition: Value) -> BlockId {
    let (body, exit) = (builder.add_block(&[]), builder.add_block(&[]));
    builder.branch(condition, Edge::new(body, &[]), Edge::new(exit, &[]));
    builder.switch_to(body);
    exit
}
