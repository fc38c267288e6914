//! The time from an operand to a node's value, or to the register or port that it feeds.

use crate::base::operator::Operator::*;
use crate::base::operator::Predicate;
use crate::nest::{Id, Kind, Nest, Role};
use crate::target::Target;

/// Synthesis packs several small gates into one LUT, so each costs a share of one.
const GATE_SHARE: f32 = 0.5;
const SELECT_SHARE: f32 = 0.75;

/// In ns, through the operand in `role`.
pub fn delay(nest: &Nest, target: &Target, id: Id, role: Role) -> f32 {
    let node = &nest[id];
    let has_constant = || node.reads().any(|operand| nest.constant(operand).is_some());
    let operand_width = || nest[node.operand(Role::Operand(0))].width;
    // From a predicate through a stage's handshake to the enables of its registers.
    let handshake = 3.0 * target.lut;
    match node.kind {
        Kind::Apply { operator: And | Or | Xor, .. } if has_constant() => 0.0,
        Kind::Apply { operator: And | Or | Xor, .. } => GATE_SHARE * target.lut,
        Kind::Apply { operator: Select, .. } if role == Role::Operand(0) => {
            SELECT_SHARE * target.lut + target.fanout_delay(node.width)
        }
        Kind::Apply { operator: Select, .. } => SELECT_SHARE * target.lut,
        Kind::Apply { operator: Compare(Predicate::Eq), .. } if has_constant() => {
            target.gate_delay(operand_width())
        }
        Kind::Apply { operator: Mul, .. }
            if node.width > 3 && node.width <= 2 * target.dsp_width =>
        {
            target.dsp
        }
        Kind::Apply { operator, .. } => target.delay(operator, operand_width()),
        // The choice between a first value and the next; a constant is the register's own reset.
        Kind::Phi { .. } if node.first().is_some_and(|first| nest.constant(first).is_none()) => {
            SELECT_SHARE * target.lut
        }
        Kind::Load { .. } | Kind::Store { .. } | Kind::Await { .. } if role == Role::Predicate => {
            handshake
        }
        Kind::Load { .. } | Kind::Store { .. } if nest.memory(id).is_local() => target.lut,
        Kind::Repeat { .. } => 2.0 * target.lut,
        _ => 0.0,
    }
}

/// When a reply's data arrives in its stage.
pub fn reply_delay(nest: &Nest, target: &Target, access: Id) -> f32 {
    if nest.memory(access).is_local() && !nest[access].is_store() { target.ram } else { 0.0 }
}
