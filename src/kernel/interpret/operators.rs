//! The steps for operators and copies.

use super::code::{Binary, Cell, Cells, Comparison, General, MicroOp, Slot};
use crate::base::bits::word_mask;
use crate::base::operator::{Operator, Predicate, division};

#[derive(Default)]
pub struct Steps {
    pub steps: Vec<MicroOp>,
    pub general: Vec<General>,
    pub cells: Cells,
}

impl Steps {
    pub fn copy(&mut self, to: Cell, from: Cell) {
        if !to.is_word() {
            self.apply(Operator::ZeroExtend, &[from], to);
        } else if to.slot != from.slot {
            self.steps.push(MicroOp::Copy { to: to.slot, from: from.slot });
        }
    }

    pub fn copy_all(&mut self, to: &[Cell], from: &[Cell]) {
        to.iter().zip(from).for_each(|(&to, &from)| self.copy(to, from));
    }

    /// The result is written last, so its cell may be an operand's.
    pub fn apply(&mut self, operator: Operator, operands: &[Cell], result: Cell) {
        let are_words = result.is_word() && operands.iter().all(|operand| operand.is_word());
        let step = are_words.then(|| self.on_words(operator, operands, result)).flatten();
        self.steps.push(step.unwrap_or_else(|| {
            self.general.push(General { operator, operands: operands.into(), result });
            MicroOp::General(self.general.len() as u32 - 1)
        }));
    }

    /// Gives the last step, and adds any before it.
    fn on_words(&mut self, operator: Operator, operands: &[Cell], result: Cell) -> Option<MicroOp> {
        let (&first, &last) = operands.first().zip(operands.last())?;
        let (to, a, b, mask) = (result.slot, first.slot, last.slot, word_mask(result.width));
        let binary = Binary { to, a, b, mask };
        let mut pick = |predicate| {
            let condition = self.cells.add_word(0).slot;
            self.steps.push(compare(predicate, first, last, condition));
            MicroOp::Select { to, condition, then: a, otherwise: b }
        };
        Some(match operator {
            Operator::Add => MicroOp::Add(binary),
            Operator::Sub => MicroOp::Sub(binary),
            Operator::Mul => MicroOp::Mul(binary),
            Operator::And => MicroOp::And(binary),
            Operator::Or => MicroOp::Or(binary),
            Operator::Xor => MicroOp::Xor(binary),
            Operator::Shl => MicroOp::ShiftLeft(binary),
            Operator::ShrU => MicroOp::ShiftRight(binary),
            Operator::ShrS => MicroOp::ShiftSigned(binary),
            Operator::MinU => pick(Predicate::Ult),
            Operator::MinS => pick(Predicate::Slt),
            Operator::MaxU => pick(Predicate::Ugt),
            Operator::MaxS => pick(Predicate::Sgt),
            Operator::Compare(predicate) => compare(predicate, first, last, to),
            Operator::Select => {
                MicroOp::Select { to, condition: a, then: operands[1].slot, otherwise: b }
            }
            Operator::SignExtend => {
                MicroOp::SignExtend { to, from: a, sign: sign_bit(first), mask }
            }
            Operator::Extract { low } => MicroOp::Field { to, from: a, low, mask },
            Operator::Concat if operands.len() > 1 => {
                let mut high = a;
                for part in &operands[1..operands.len() - 1] {
                    let to = self.cells.add_word(0).slot;
                    self.steps.push(MicroOp::Append {
                        to,
                        high,
                        low: part.slot,
                        low_width: part.width,
                    });
                    high = to;
                }
                MicroOp::Append { to, high, low: b, low_width: last.width }
            }
            division!() | Operator::Float(_) | Operator::ZeroExtend | Operator::Concat => {
                return None;
            }
        })
    }
}

fn sign_bit(cell: Cell) -> u64 {
    1 << (cell.width - 1)
}

fn compare(predicate: Predicate, first: Cell, second: Cell, to: Slot) -> MicroOp {
    use Predicate::*;
    let flip = if predicate.is_signed() { sign_bit(first) } else { 0 };
    let straight = Comparison { to, a: first.slot, b: second.slot, flip };
    let swapped = Comparison { a: second.slot, b: first.slot, ..straight };
    match predicate {
        Eq => MicroOp::Equal(straight),
        Ne => MicroOp::Unequal(straight),
        Ult | Slt => MicroOp::Less(straight),
        Ule | Sle => MicroOp::AtMost(straight),
        Ugt | Sgt => MicroOp::Less(swapped),
        Uge | Sge => MicroOp::AtMost(swapped),
    }
}
