//! A circuit as operations on words and gates on bits, before they have an order and slots.
//!
//! Here the slot of a `Field` is a position among the nodes. Taking a field costs nothing until an
//! instruction needs it alone in a word.

use rustc_hash::FxHashMap;

use super::instruction::Code;
use super::machine::General;
use super::words::{Field, Slot};
use crate::base::bits::word_mask;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u64),
    /// Set from outside, or by a latch.
    Word,
    /// A register of one control bit.
    Flag,
    /// As in `logic::Gate`.
    Gate {
        truth: u8,
        operands: [Option<Field>; 3],
    },
    /// As in `Instruction`.
    Operation {
        code: Code,
        rotation: u8,
        a: Slot,
        b: Slot,
        c: u64,
    },
    /// A further word of the result of this general operation.
    Upper(Slot),
}

#[derive(Default)]
pub struct Nodes {
    /// Each with the number of its bits that can be set.
    pub list: Vec<(Node, u8)>,
    pub general: Vec<General>,
    shared: FxHashMap<Node, Slot>,
}

impl Nodes {
    pub fn add(&mut self, node: Node, bits: u32) -> Field {
        self.list.push((node, bits as u8));
        self.whole(self.list.len() as Slot - 1)
    }

    /// Adds a node unless it is there already.
    fn share(&mut self, node: Node, bits: u32) -> Field {
        let slot = *self.shared.entry(node).or_insert_with(|| {
            self.list.push((node, bits as u8));
            self.list.len() as Slot - 1
        });
        self.whole(slot)
    }

    pub fn whole(&self, slot: Slot) -> Field {
        Field { slot, low: 0, bits: self.list[slot as usize].1 }
    }

    pub fn constant(&mut self, word: u64) -> Field {
        self.share(Node::Constant(word), u64::BITS - word.leading_zeros())
    }

    pub fn known(&self, field: Field) -> Option<u64> {
        let Node::Constant(word) = self.list[field.slot as usize].0 else { return None };
        Some(word >> field.low & word_mask(field.bits.into()))
    }

    /// `bits` bits from `low` up.
    pub fn part(&mut self, field: Field, low: u32, bits: u32) -> Field {
        let bits = u32::from(field.bits).saturating_sub(low).min(bits) as u8;
        let part = Field { low: field.low + low as u8, bits, ..field };
        match (bits, self.list[field.slot as usize].0) {
            (0, _) => self.constant(0),
            (_, Node::Constant(word)) => self.constant(word >> part.low & word_mask(bits.into())),
            _ => part,
        }
    }

    /// Whether it is a control bit, which will share its word with others.
    pub fn is_packed(&self, field: Field) -> bool {
        matches!(self.list[field.slot as usize].0, Node::Flag | Node::Gate { .. })
    }

    /// A word whose lowest `width` bits are those of the field.
    pub fn lowest(&mut self, field: Field, width: u32) -> Slot {
        let bits = self.list[field.slot as usize].1;
        match !self.is_packed(field) && field.low == 0 && field.bits >= bits.min(width as u8) {
            true => field.slot,
            false => self.copy(field).slot,
        }
    }

    /// A word that holds the field and nothing else.
    pub fn alone(&mut self, field: Field) -> Slot {
        self.lowest(field, 64)
    }

    pub fn copy(&mut self, field: Field) -> Field {
        let Field { slot, low, bits } = field;
        let zero = self.constant(0).slot;
        self.operation(Code::Extract, (slot, low), zero, word_mask(bits.into()), bits.into())
    }

    /// `a` comes with its rotation. At most the result's lowest `bits` bits are set.
    pub fn operation(&mut self, code: Code, a: (Slot, u8), b: Slot, c: u64, bits: u32) -> Field {
        let (a, rotation) = (a.0, a.1 % 64);
        let known = self.known(self.whole(a)).zip(self.known(self.whole(b)));
        match known.and_then(|(a, b)| code.eval(a, rotation, b, c)) {
            Some(word) => self.constant(word),
            None => self.share(Node::Operation { code, rotation, a, b, c }, bits),
        }
    }

    /// `table` works on eight rows of a truth table at once.
    pub fn gate(&mut self, bits: [Field; 3], table: impl Fn(u8, u8, u8) -> u8) -> Field {
        let (truth, operands) = self.truth(bits, table);
        match (truth, COLUMNS.iter().position(|&column| column == truth)) {
            (0 | u8::MAX, _) => self.constant((truth & 1).into()),
            (_, Some(only)) => bits[only],
            _ => self.add(Node::Gate { truth, operands }, 1),
        }
    }

    /// Leaves out the operands that are constant or repeated.
    pub fn truth(
        &self,
        bits: [Field; 3],
        table: impl Fn(u8, u8, u8) -> u8,
    ) -> (u8, [Option<Field>; 3]) {
        let mut operands = [None; 3];
        let [a, b, c] = bits.map(|bit| match self.known(bit) {
            Some(value) => 0u8.wrapping_sub(value as u8),
            None => {
                let first = bits.iter().position(|&other| other == bit).unwrap_or(0);
                operands[first] = Some(bit);
                COLUMNS[first]
            }
        });
        (table(a, b, c), operands)
    }

    /// The nodes that must be worked out before this one.
    pub fn operands(&self, node: usize) -> impl Iterator<Item = usize> {
        let (direct, general) = match self.list[node].0 {
            Node::Constant(_) | Node::Word | Node::Flag => ([None; 3], None),
            Node::Gate { operands, .. } => (operands.map(|bit| Some(bit?.slot)), None),
            Node::Operation { code: Code::General, c, .. } => {
                ([None; 3], Some(&self.general[c as usize]))
            }
            Node::Operation { code, a, b, c, .. } => {
                ([Some(a), Some(b), code.reads_c().then_some(c as Slot)], None)
            }
            Node::Upper(first) => ([Some(first), None, None], None),
        };
        let fields = general.into_iter().flat_map(|general| &general.operands).flat_map(|o| &o.0);
        direct.into_iter().flatten().chain(fields.map(|field| field.slot)).map(|slot| slot as usize)
    }
}

/// The operands' columns in a truth table.
const COLUMNS: [u8; 3] = [0xaa, 0xcc, 0xf0];
