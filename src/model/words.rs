//! The machine's memory, and bit fields in it.

use smallvec::SmallVec;

use crate::base::bits::{Bits, word_mask};

/// A position in the array.
pub type Slot = u32;

/// `bits` bits of a word, from `low` up. A value has a field for each 64 of its bits, the lowest
/// first, and is zero where a field is shorter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    pub slot: Slot,
    pub low: u8,
    pub bits: u8,
}

pub type Fields = SmallVec<[Field; 2]>;

pub fn word_count(width: u32) -> usize {
    width.div_ceil(64) as usize
}

const FEW: usize = 1 << u16::BITS;

/// Most circuits fit an array that any 16-bit number indexes. That needs no bounds checks, which
/// would be a third of the work.
pub enum Words {
    Few(Box<[u64; FEW]>),
    Many(Vec<u64>),
}

impl Words {
    pub fn zeros(count: usize) -> Self {
        vec![0; count.max(FEW)].try_into().map_or_else(Self::Many, Self::Few)
    }
}

pub trait Store {
    fn get(&self, slot: Slot) -> u64;

    fn set(&mut self, slot: Slot, word: u64);

    fn all(&mut self) -> &mut [u64];

    #[inline(always)]
    fn bit(&self, field: Field) -> bool {
        self.get(field.slot).wrapping_shr(field.low.into()) & 1 != 0
    }

    #[inline(never)]
    fn read(&self, fields: &[Field], width: u32) -> Bits {
        let word = |field: &Field| self.get(field.slot) >> field.low & word_mask(field.bits.into());
        Bits::from_words(width, fields.iter().map(word))
    }

    /// Fills the slots from `first` on.
    #[inline(never)]
    fn write(&mut self, first: Slot, value: &Bits) {
        for index in 0..word_count(value.width()) {
            self.set(first + index as Slot, value.word(index));
        }
    }
}

impl Store for [u64; FEW] {
    #[inline(always)]
    fn get(&self, slot: Slot) -> u64 {
        self[usize::from(slot as u16)]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, word: u64) {
        self[usize::from(slot as u16)] = word;
    }

    #[inline(always)]
    fn all(&mut self) -> &mut [u64] {
        self
    }
}

impl Store for [u64] {
    #[inline(always)]
    fn get(&self, slot: Slot) -> u64 {
        self[slot as usize]
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, word: u64) {
        self[slot as usize] = word;
    }

    #[inline(always)]
    fn all(&mut self) -> &mut [u64] {
        self
    }
}

impl Store for Words {
    #[inline(always)]
    fn get(&self, slot: Slot) -> u64 {
        match self {
            Self::Few(words) => Store::get(&**words, slot),
            Self::Many(words) => words[slot as usize],
        }
    }

    #[inline(always)]
    fn set(&mut self, slot: Slot, word: u64) {
        match self {
            Self::Few(words) => words.set(slot, word),
            Self::Many(words) => words[slot as usize] = word,
        }
    }

    fn all(&mut self) -> &mut [u64] {
        match self {
            Self::Few(words) => &mut **words,
            Self::Many(words) => words,
        }
    }
}
