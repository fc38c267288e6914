//! Turns a long chain of selects, as many early exits or the cases of a switch leave, into a tree.
//!
//! ```text
//! %s = select %c, %z, %w  =>  %s = select %c, %z, %w
//! %t = select %b, %y, %s      %t = select %a, %x, %y
//! %u = select %a, %x, %t      %u = select (ori %a, %b), %t, %s
//! ```
//!
//! A chain is worked out from its last case back to its first, so every case's value would be
//! carried through the stages of all the later ones. In a tree, neighbours are combined at once.

use super::pass::Pass;
use crate::base::operator::Operator::Select;
use crate::nest::{Builder, Id, Nest, Rewriter, Role};

pub const PASS: Pass = Pass {
    name: "balance-selects",
    help: "Turn a long chain of selects into a tree",
    rewrite: |nest, _| flatten(nest),
};

/// A shorter chain is left as it is: it needs no gates to combine its conditions.
const FEWEST_CASES: usize = 16;

/// A condition, and the value if it is the first that holds.
type Case = (Id, Id);

fn flatten(nest: &Nest) -> Option<Nest> {
    let (onward, lengths) = chains(nest);
    let mut is_inner = vec![false; nest.nodes.len()];
    for id in nest.ids().rev() {
        let is_flattened = is_inner[id.index()] || lengths[id.index()] >= FEWEST_CASES;
        if let Some(side) = onward[id.index()].filter(|_| is_flattened) {
            is_inner[nest[id].operand(Role::Operand(side)).index()] = true;
        }
    }
    Rewriter::run_if(is_inner.contains(&true), nest, |new, id| {
        if is_inner[id.index()] {
            return;
        }
        if lengths[id.index()] < FEWEST_CASES {
            return new.copy(id);
        }
        let (mut cases, mut last) = (Vec::new(), id);
        while let Some(side) = onward[last.index()] {
            let operands = [0, 1, 2].map(|position| nest[last].operand(Role::Operand(position)));
            let (condition, value) = (new.get(operands[0]), new.get(operands[3 - side]));
            cases.push((if side == 2 { condition } else { new.not(condition) }, value));
            last = operands[side];
        }
        new.copy(last);
        let ((any, value), otherwise) = (tree(new, &cases), new.get(last));
        let chosen = new.select(any, value, otherwise);
        new.set(id, chosen);
    })
}

/// For each select, the operand at which its longest chain goes on, and that chain's selects.
fn chains(nest: &Nest) -> (Vec<Option<usize>>, Vec<usize>) {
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

/// One case that stands for all of `cases`.
fn tree(new: &mut Builder, cases: &[Case]) -> Case {
    if let [only] = cases {
        return *only;
    }
    let (early, late) = cases.split_at(cases.len() / 2);
    let (early, late) = (tree(new, early), tree(new, late));
    (new.or(early.0, late.0), new.select(early.0, early.1, late.1))
}
