//! Turns a long ladder of selects, as many early exits or the cases of a switch leave, into a tree.
//!
//! A ladder is worked out from its last rung back to its first, so every rung's value would be
//! carried through the stages of all the later ones. In a tree, neighbours are combined at once.

use crate::base::operator::Operator::Select;
use crate::nest::{Builder, Id, Nest, Rewriter, Role};

/// A shorter ladder is left as it is: it needs no gates to combine its conditions.
const FEWEST_RUNGS: usize = 16;

/// A condition, and the value if it is the first that holds.
type Rung = (Id, Id);

pub fn flatten(nest: &Nest) -> Option<Nest> {
    let (onward, lengths) = ladders(nest);
    let mut is_inner = vec![false; nest.nodes.len()];
    for id in nest.ids().rev() {
        let is_flattened = is_inner[id.index()] || lengths[id.index()] >= FEWEST_RUNGS;
        if let Some(side) = onward[id.index()].filter(|_| is_flattened) {
            is_inner[nest[id].operand(Role::Operand(side)).index()] = true;
        }
    }
    Rewriter::run_if(is_inner.contains(&true), nest, |new, id| {
        if is_inner[id.index()] {
            return;
        }
        if lengths[id.index()] < FEWEST_RUNGS {
            return new.copy(id);
        }
        let (mut rungs, mut last) = (Vec::new(), id);
        while let Some(side) = onward[last.index()] {
            let operands = [0, 1, 2].map(|position| nest[last].operand(Role::Operand(position)));
            let (condition, value) = (new.get(operands[0]), new.get(operands[3 - side]));
            rungs.push((if side == 2 { condition } else { new.not(condition) }, value));
            last = operands[side];
        }
        new.copy(last);
        let ((any, value), otherwise) = (tree(new, &rungs), new.get(last));
        let chosen = new.select(any, value, otherwise);
        new.set(id, chosen);
    })
}

/// For each select, the operand at which its longest ladder goes on, and that ladder's selects.
fn ladders(nest: &Nest) -> (Vec<Option<usize>>, Vec<usize>) {
    let uses = nest.use_counts();
    let (mut onward, mut lengths) = (vec![None; nest.nodes.len()], vec![0; nest.nodes.len()]);
    for id in nest.ids() {
        let Some((Select, operands)) = nest.applied(id) else { continue };
        let below = |side: usize| {
            let arm = operands[side];
            let is_private = uses[arm.index()] == 1 && nest[arm].level == nest[id].level;
            if is_private { lengths[arm.index()] } else { 0 }
        };
        let side = if below(1) > below(2) { 1 } else { 2 };
        let length = below(side);
        (onward[id.index()], lengths[id.index()]) = ((length > 0).then_some(side), length + 1);
    }
    (onward, lengths)
}

/// One rung that stands for all of `rungs`.
fn tree(new: &mut Builder, rungs: &[Rung]) -> Rung {
    if let [only] = rungs {
        return *only;
    }
    let (early, late) = rungs.split_at(rungs.len() / 2);
    let (early, late) = (tree(new, early), tree(new, late));
    (new.or(early.0, late.0), new.select(early.0, early.1, late.1))
}
