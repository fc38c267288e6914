//! Joins each block with the one that it jumps to, where nothing else leads there.
//!
//! ```text
//!   br ^next(%x)
//! ^next(%p):          =>    return %x
//!   return %p
//! ```

use super::replacements::Replacements;
use crate::kernel::ir::{Exit, Flow, Function};

pub fn merge_blocks(function: &mut Function) {
    let flow = Flow::of(function);
    let mut replacements = Replacements::new(function);
    for id in &flow.order {
        while let Exit::Jump(edge) = &function.blocks[id.index()].exit
            && flow.predecessors(edge.target).len() == 1
        {
            let edge = edge.clone();
            let [block, next] = function
                .blocks
                .get_disjoint_mut([id.index(), edge.target.index()])
                .expect("a reachable block is not its own only predecessor");
            for (&param, &given) in next.params.iter().zip(&edge.arguments) {
                replacements.replace(param, given);
            }
            block.instructions.append(&mut next.instructions);
            block.exit = std::mem::replace(&mut next.exit, Exit::Return(Vec::new()));
            block.span = next.span;
        }
    }
    function.sort_blocks();
    function.map_operands(|value| replacements.resolve(value));
}
