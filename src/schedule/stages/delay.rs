//! The time from an operand to a node's value, or to the register or port that it feeds.

use crate::base::operator::Operator;
use crate::nest::{Id, Kind, Nest, Role};
use crate::target::{Operation, Target};

/// In ns, through the operand in `role`.
pub fn delay(nest: &Nest, target: &Target, id: Id, role: Role) -> f32 {
    let node = &nest[id];
    // From a predicate through a stage's handshake to the enables of its registers.
    let handshake = 3.0 * target.lut;
    match node.kind {
        Kind::Apply { .. } => match (nest.operation(id), role) {
            (Some(operation), Role::Operand(position)) => target.delay(&operation, position),
            (Some(operation), _) => target.longest_delay(&operation),
            (None, _) => 0.0,
        },
        // The choice between a first value and the next; a constant is the register's own reset.
        Kind::Phi { .. } if node.first().is_some_and(|first| nest.constant(first).is_none()) => {
            target.delay(&Operation::on_variables(Operator::Select, node.width), 1)
        }
        Kind::Load { .. } | Kind::Store { .. } | Kind::Await { .. } if role == Role::Predicate => {
            handshake
        }
        Kind::Load { .. } | Kind::Store { .. } if nest.memory(id).is_local() => target.ram_setup,
        Kind::Repeat { .. } => 2.0 * target.lut,
        _ => 0.0,
    }
}

/// When a reply's data arrives in its stage.
pub fn reply_delay(nest: &Nest, target: &Target, access: Id) -> f32 {
    let memory = nest.memory(access);
    match memory.is_local() && !nest[access].is_store() {
        true => target.read_delay(memory.size(), nest[access].width),
        false => 0.0,
    }
}
