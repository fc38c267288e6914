//! Neighbours in a block that one step can do together.

use super::code::{Cell, MicroOp, Optional};
use super::frame::Frame;
use crate::base::operator::{Operator, Predicate, division, extremum, shift, wiring};
use crate::kernel::ir::{Action, Block, Exit, Instruction};

pub type Test = (Predicate, Cell, Cell);

/// The block's last instruction, if it compares two words for the block's branch alone.
pub fn final_test(block: &Block, frame: &Frame) -> Option<Test> {
    match (&block.instructions.last()?.action, &block.exit) {
        (
            Action::Apply { result, operator: Operator::Compare(predicate), operands },
            Exit::Branch { condition, .. },
        ) if result == condition && frame.is_used_once(*result) => {
            let (a, b) = (frame.cell(operands[0]), frame.cell(operands[1]));
            a.is_word().then_some((*predicate, a, b))
        }
        _ => None,
    }
}

/// An operator whose result only a select takes, against the operator's own operand.
pub fn optional(first: &Instruction, second: &Instruction, frame: &Frame) -> Option<MicroOp> {
    let (
        Action::Apply { result: changed, operator, operands },
        Action::Apply { result, operator: Operator::Select, operands: choices },
    ) = (&first.action, &second.action)
    else {
        return None;
    };
    let step = match operator {
        Operator::Add => MicroOp::AddIf,
        Operator::Sub => MicroOp::SubIf,
        Operator::Or => MicroOp::OrIf,
        Operator::Xor => MicroOp::XorIf,
        Operator::Mul
        | division!()
        | Operator::Float(_)
        | Operator::And
        | shift!()
        | extremum!()
        | Operator::Compare(_)
        | Operator::Select
        | wiring!() => return None,
    };
    let (when, kept) = match choices[1..] {
        [then, kept] if then == *changed => (true, kept),
        [kept, otherwise] if otherwise == *changed => (false, kept),
        _ => return None,
    };
    let other = match operands[..] {
        [a, b] if a == kept => b,
        [a, b] if b == kept && operator.is_commutative() => a,
        _ => return None,
    };
    let unused_bits = 64u32.checked_sub(frame.cell(*result).width)? as u8;
    let [to, a, b, condition] = [*result, kept, other, choices[0]].map(|v| frame.cell(v).slot);
    frame.is_used_once(*changed).then(|| step(Optional { to, a, b, condition, when, unused_bits }))
}
