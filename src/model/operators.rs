//! The nodes for each operator.

use smallvec::smallvec;

use super::instruction::Code;
use super::machine::General;
use super::nodes::{Node, Nodes};
use super::words::{Field, Fields, Slot, word_count};
use crate::base::bits::word_mask;
use crate::base::operator::{Operator, Predicate};
use crate::base::operator::{bitwise, division, extremum, shift, wiring};

/// A value's fields, and its width.
pub type Operand<'a> = (&'a [Field], u32);

/// The bits in each word of a value.
pub fn word_widths(width: u32) -> impl Iterator<Item = u32> {
    (0..width).step_by(64).map(move |low| (width - low).min(64))
}

/// The comparison that holds exactly when this one does not, with its operands.
fn inverse(code: Code, a: Slot, b: Slot) -> Option<(Code, Slot, Slot)> {
    Some(match code {
        Code::Equal => (Code::Unequal, a, b),
        Code::Unequal => (Code::Equal, a, b),
        Code::Less => (Code::AtMost, b, a),
        Code::AtMost => (Code::Less, b, a),
        Code::NoneSet => (Code::AnySet, a, b),
        Code::AnySet => (Code::NoneSet, a, b),
        _ => return None,
    })
}

impl Nodes {
    pub fn apply(&mut self, operator: Operator, operands: &[Operand], width: u32) -> Fields {
        match operator {
            Operator::And => self.word_by_word(Code::And, operands, width),
            Operator::Or => self.word_by_word(Code::Or, operands, width),
            Operator::Xor => self.word_by_word(Code::Xor, operands, width),
            Operator::Select => {
                let words = operands[1].0.iter().zip(operands[2].0).zip(word_widths(width));
                words.map(|((&a, &b), bits)| self.select(operands[0].0[0], a, b, bits)).collect()
            }
            Operator::Extract { low } => self.gather([(operands[0].0, low, width)], width),
            Operator::ZeroExtend | Operator::Concat => {
                self.gather(operands.iter().rev().map(|&(fields, width)| (fields, 0, width)), width)
            }
            Operator::Add if width > 64 => {
                self.wide_sum(Code::Add, operands[0].0, operands[1].0, width)
            }
            Operator::Sub if width > 64 => {
                self.wide_sum(Code::Sub, operands[0].0, operands[1].0, width)
            }
            Operator::Compare(test) if operands[0].1 > 64 => {
                smallvec![self.wide_compare(test, operands[0].0, operands[1].0, operands[0].1)]
            }
            Operator::Add
            | Operator::Sub
            | Operator::Mul
            | division!()
            | Operator::Float(_)
            | shift!()
            | extremum!()
            | Operator::Compare(_)
            | Operator::SignExtend => match self.on_words(operator, operands, width) {
                Some(field) => smallvec![field],
                None => self.in_general(operator, operands, width),
            },
        }
    }

    /// A value without bits reads as zero.
    pub fn first_word(&mut self, fields: &[Field]) -> Field {
        fields.first().copied().unwrap_or_else(|| self.constant(0))
    }

    /// A gate for the operator, if all of its operands are single bits.
    pub fn on_bits(&mut self, operator: Operator, operands: &[Operand]) -> Option<Field> {
        use Predicate::*;
        if operands.iter().any(|&(_, width)| width != 1) {
            return None;
        }
        // A signed one-bit number is 0 or -1, so the order is reversed.
        let table: fn(u8, u8, u8) -> u8 = match operator {
            Operator::And | Operator::Mul => |a, b, _| a & b,
            Operator::Or => |a, b, _| a | b,
            Operator::Xor | Operator::Add | Operator::Sub | Operator::Compare(Ne) => {
                |a, b, _| a ^ b
            }
            Operator::Select => |a, b, c| a & b | !a & c,
            Operator::Compare(Eq) => |a, b, _| !(a ^ b),
            Operator::Compare(Ult | Sgt) => |a, b, _| !a & b,
            Operator::Compare(Ule | Sge) => |a, b, _| !a | b,
            Operator::Compare(Ugt | Slt) => |a, b, _| a & !b,
            Operator::Compare(Uge | Sle) => |a, b, _| a | !b,
            division!() | Operator::Float(_) | shift!() | extremum!() | wiring!() => return None,
        };
        Some(self.gate([0, 1, operands.len() - 1].map(|index| operands[index].0[0]), table))
    }

    fn word_by_word(&mut self, code: Code, operands: &[Operand], width: u32) -> Fields {
        let word = |((&a, &b), bits)| match (code, self.known(a), self.known(b)) {
            (Code::And, Some(0), _) | (Code::Or | Code::Xor, _, Some(0)) => a,
            (Code::And, _, Some(0)) | (Code::Or | Code::Xor, Some(0), _) => b,
            (Code::Xor, _, Some(1)) if bits == 1 => self.not(a),
            _ => self.wrapping(code, a, b, bits),
        };
        operands[0].0.iter().zip(operands[1].0).zip(word_widths(width)).map(word).collect()
    }

    /// The inverse of a comparison is another comparison, and need not wait for the first.
    fn not(&mut self, bit: Field) -> Field {
        if let Node::Operation { code, rotation, a, b, c } = self.list[bit.slot as usize].0
            && let Some((inverse, a, b)) = inverse(code, a, b)
        {
            return self.operation(inverse, (a, rotation), b, c, 1);
        }
        if bit.low != 0 {
            return self.test(Code::NoneSet, bit);
        }
        let one = self.constant(1);
        self.wrapping(Code::Xor, bit, one, 1)
    }

    /// `code` is `NoneSet` or `AnySet`. These read a field where it lies.
    fn test(&mut self, code: Code, Field { slot, low, bits }: Field) -> Field {
        let zero = self.constant(0).slot;
        self.operation(code, (slot, low), zero, word_mask(bits.into()), 1)
    }

    /// For a code whose result's low bits depend on the operands' low bits alone.
    pub fn wrapping(&mut self, code: Code, a: Field, b: Field, width: u32) -> Field {
        let (a, b) = (self.lowest(a, width), self.lowest(b, width));
        self.operation(code, (a, 0), b, word_mask(width), width)
    }

    pub fn select(&mut self, condition: Field, then: Field, otherwise: Field, width: u32) -> Field {
        match self.known(condition) {
            Some(0) => return otherwise,
            None if then != otherwise => {}
            _ => return then,
        }
        let (b, c) = (self.lowest(then, width), self.lowest(otherwise, width));
        let (code, b, c) = self.optional(b, c, width).unwrap_or((Code::Select, b, c));
        let bits = match code {
            Code::AddIf | Code::SubIf => 64,
            _ => self.whole(b).bits.max(self.whole(c).bits).into(),
        };
        let word = self.operation(code, (condition.slot, condition.low), b, c.into(), bits);
        self.part(word, 0, width)
    }

    /// A choice between an operation and its own operand need not wait for the operation.
    fn optional(&self, changed: Slot, kept: Slot, width: u32) -> Option<(Code, Slot, Slot)> {
        let (Node::Operation { code, a, b, .. }, bits) = self.list[changed as usize] else {
            return None;
        };
        let optional = match code {
            Code::Add => Code::AddIf,
            Code::Sub => Code::SubIf,
            Code::Or => Code::OrIf,
            Code::Xor => Code::XorIf,
            _ => return None,
        };
        let other = if a == kept { Some(b) } else { (b == kept && code != Code::Sub).then_some(a) };
        other.filter(|_| u32::from(bits) >= width).map(|other| (optional, kept, other))
    }

    /// Lines up pieces (value, lowest bit, width), the least significant first, and pads with zeros.
    fn gather<'a>(
        &mut self,
        pieces: impl IntoIterator<Item = (&'a [Field], u32, u32)>,
        width: u32,
    ) -> Fields {
        let mut words: Fields = smallvec![self.constant(0); word_count(width)];
        let mut to = 0;
        for (fields, mut from, length) in pieces {
            let end = from + length;
            while from < end {
                let run = (end - from).min(64 - from % 64).min(64 - to % 64);
                let (part, word) = (self.part(fields[from as usize / 64], from % 64, run), to / 64);
                words[word as usize] = self.above(part, words[word as usize], to % 64);
                (from, to) = (from + run, to + run);
            }
        }
        words
    }

    /// `high` from bit `at` up, and `low` below it.
    fn above(&mut self, high: Field, low: Field, at: u32) -> Field {
        if at == 0 || high.bits == 0 {
            return if at == 0 { high } else { low };
        }
        let width = at + u32::from(high.bits);
        if high.slot == low.slot && u32::from(low.bits) == at && high.low == low.low + low.bits {
            return Field { bits: width as u8, ..low };
        }
        let (low, mask) = (self.lowest(low, at), word_mask(high.bits.into()) << at);
        let (rotation, bits) = (high.low + 64 - at as u8, width.max(self.whole(low).bits.into()));
        let word = self.operation(Code::Insert, (high.slot, rotation), low, mask, bits);
        self.part(word, 0, width)
    }

    /// An operator on single words, if instructions can do it.
    fn on_words(&mut self, operator: Operator, operands: &[Operand], width: u32) -> Option<Field> {
        let operand_width = operands[0].1;
        if width.max(operand_width) > 64 {
            return None;
        }
        let (a, b) = (self.first_word(operands[0].0), self.first_word(operands.last()?.0));
        let mut pick = |predicate| {
            let first = self.compare(predicate, a, b, width);
            Some(self.select(first, a, b, width))
        };
        let (code, a) = match operator {
            Operator::Add => return Some(self.wrapping(Code::Add, a, b, width)),
            Operator::Sub => return Some(self.wrapping(Code::Sub, a, b, width)),
            Operator::Mul => return Some(self.wrapping(Code::Mul, a, b, width)),
            Operator::MinU => return pick(Predicate::Ult),
            Operator::MinS => return pick(Predicate::Slt),
            Operator::MaxU => return pick(Predicate::Ugt),
            Operator::MaxS => return pick(Predicate::Sgt),
            Operator::Compare(test) => return Some(self.compare(test, a, b, operand_width)),
            Operator::SignExtend => return Some(self.sign_extend(a, operand_width, width)),
            Operator::Shl => (Code::ShiftLeft, self.lowest(a, width)),
            Operator::ShrU => (Code::ShiftRight, self.alone(a)),
            Operator::ShrS => {
                let extended = self.sign_extend(a, width, 64);
                (Code::ShiftSigned, self.alone(extended))
            }
            division!()
            | Operator::Float(_)
            | bitwise!()
            | Operator::Select
            | Operator::ZeroExtend
            | Operator::Extract { .. }
            | Operator::Concat => return None,
        };
        let amount = self.alone(b);
        // A shift to the right has no mask, so its operand's bits bound the result's.
        let bits = if code == Code::ShiftRight { self.whole(a).bits.into() } else { width };
        Some(self.operation(code, (a, 0), amount, word_mask(width), bits))
    }

    /// Rotates the field to the top of the word, and shifts it back.
    fn sign_extend(&mut self, field: Field, from: u32, to: u32) -> Field {
        if from == 0 || from == to || u32::from(field.bits) < from {
            return field;
        }
        let (at_top, amount) =
            ((field.slot, field.low + field.bits), self.constant((64 - from).into()));
        self.operation(Code::ShiftSigned, at_top, amount.slot, word_mask(to), to)
    }

    pub fn compare(&mut self, predicate: Predicate, a: Field, b: Field, width: u32) -> Field {
        use Predicate::*;
        match (predicate, self.known(b)) {
            (Eq, Some(0)) => return self.test(Code::NoneSet, a),
            (Ne, Some(0)) => return self.test(Code::AnySet, a),
            _ => {}
        }
        let flip = u64::from(predicate.is_signed()) << width.saturating_sub(1);
        let (a, b) = (self.alone(a), self.alone(b));
        let (code, a, b) = match predicate {
            Eq => (Code::Equal, a, b),
            Ne => (Code::Unequal, a, b),
            Ult | Slt => (Code::Less, a, b),
            Ule | Sle => (Code::AtMost, a, b),
            Ugt | Sgt => (Code::Less, b, a),
            Uge | Sge => (Code::AtMost, b, a),
        };
        self.operation(code, (a, 0), b, flip, 1)
    }

    fn in_general(&mut self, operator: Operator, operands: &[Operand], width: u32) -> Fields {
        let (zero, c) = (self.constant(0).slot, self.general.len() as u64);
        let mut node = Node::Operation { code: Code::General, rotation: 0, a: zero, b: zero, c };
        let first = self.list.len() as u32;
        let words = word_widths(width)
            .map(|bits| self.add(std::mem::replace(&mut node, Node::Upper(first)), bits))
            .collect();
        let operands = operands.iter().map(|&(fields, width)| (fields.into(), width)).collect();
        self.general.push(General { operator, operands, result: (first, width) });
        words
    }
}
