//! Runs a circuit as straight-line instructions over one array of 64-bit words.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::logic::Logic;
use crate::base::bits::Bits;
use crate::base::operator::Operator;

/// A position in the array. A value of several words has a slot for each, the lowest first, and
/// the bits above its width are zero.
pub type Slot = u32;
pub type Slots = SmallVec<[Slot; 4]>;

/// What an instruction makes of the words `a`, `b` and `c`. Masks and sign bits are operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    And,
    Or,
    Xor,
    Select,
    Equal,
    Unequal,
    Less,
    AtMost,
    Add,
    Sub,
    Mul,
    ShiftLeft,
    ShiftRight,
    ShiftSigned,
    SignExtend,
    Deposit,
    /// Word `a` of RAM lane `b`.
    Read,
    /// Runs `Machine::general[a]`.
    General,
}

impl Code {
    /// For the codes that read nothing but their operands.
    #[inline(always)]
    pub fn eval(self, a: u64, b: u64, c: u64) -> Option<u64> {
        Some(match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Select => std::hint::select_unpredictable(a != 0, b, c),
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::Less => (a ^ c < b ^ c).into(),
            Self::AtMost => (a ^ c <= b ^ c).into(),
            Self::Add => a.wrapping_add(b) & c,
            Self::Sub => a.wrapping_sub(b) & c,
            Self::Mul => a.wrapping_mul(b) & c,
            Self::ShiftLeft => a.unbounded_shl(b.min(64) as u32) & c,
            Self::ShiftRight => a.unbounded_shr(b.min(64) as u32) & c,
            Self::ShiftSigned => (a as i64 >> b.min(63)) as u64 & c,
            Self::SignExtend => (a ^ b).wrapping_sub(b) & c,
            Self::Deposit => a.wrapping_shl(b as u32) | c,
            Self::Read | Self::General => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub result: Slot,
    pub operands: [Slot; 3],
}

pub enum Batch {
    /// In order: one may read the result of another.
    Words(Code, Vec<Instruction>),
    Logic(Box<Logic>),
}

/// An operator that has no instruction, such as a division or a wide sum.
pub struct General {
    pub operator: Operator,
    /// Each with its width.
    pub operands: Vec<(Slots, u32)>,
    pub result: (Slots, u32),
}

/// One word of a register.
pub struct Latch {
    pub enable: Slot,
    pub next: Slot,
    /// The bits that are set at power-up.
    pub start: u64,
    /// The bits that are unknown then.
    pub unknown: u64,
}

/// One word of every element of a RAM.
pub struct Lane {
    pub size: usize,
    pub start: Vec<u64>,
    pub words: Vec<u64>,
}

pub struct LaneWrite {
    pub lane: usize,
    pub enable: Slot,
    pub address: Slot,
    pub data: Slot,
}

#[derive(Default)]
pub struct Machine {
    /// Begins with the latches' words.
    pub words: Vec<u64>,
    pub batches: Vec<Batch>,
    pub general: Vec<General>,
    pub latches: Vec<Latch>,
    pub lanes: Vec<Lane>,
    pub writes: Vec<LaneWrite>,
    latched: Vec<u64>,
    /// How often a write has changed a RAM; stands for their contents in a snapshot.
    ram_changes: u64,
}

pub struct Snapshot {
    latches: Vec<u64>,
    ram_changes: u64,
}

impl Machine {
    pub fn power_up(&mut self, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for (word, latch) in self.words.iter_mut().zip(&self.latches) {
            *word = latch.start | random.u64(..) & latch.unknown;
        }
        self.latched.resize(self.latches.len(), 0);
        for lane in &mut self.lanes {
            lane.words = vec![0; lane.size];
            lane.words[..lane.start.len()].copy_from_slice(&lane.start);
        }
    }

    pub fn settle(&mut self) {
        let words = &mut self.words[..];
        for batch in &mut self.batches {
            let (code, instructions) = match batch {
                Batch::Words(code, instructions) => (*code, &instructions[..]),
                Batch::Logic(logic) => {
                    logic.run(words);
                    continue;
                }
            };
            // A loop of its own for each code, with the choice made outside it.
            macro_rules! loops {
                ($($code:ident)*) => {
                    match code {
                        $(Code::$code => run(instructions, words, |a, b, c, _| Code::$code.eval(a, b, c)),)*
                        Code::Read => run(instructions, words, |address, lane, _, _| {
                            self.lanes[lane as usize].words.get(address as usize).copied()
                        }),
                        Code::General => run(instructions, words, |index, _, _, words| {
                            Some(self.general[index as usize].run(words))
                        }),
                    }
                };
            }
            loops!(And Or Xor Select Equal Unequal Less AtMost Add Sub Mul ShiftLeft ShiftRight
                ShiftSigned SignExtend Deposit);
        }
    }

    pub fn clock(&mut self) {
        let words = &mut self.words[..];
        for write in self.writes.iter().filter(|write| words[write.enable as usize] != 0) {
            let (address, data) = (words[write.address as usize], words[write.data as usize]);
            if let Some(word) = self.lanes[write.lane].words.get_mut(address as usize) {
                self.ram_changes += u64::from(*word != data);
                *word = data;
            }
        }
        for ((latched, latch), &held) in self.latched.iter_mut().zip(&self.latches).zip(&*words) {
            let (enable, next) = (words[latch.enable as usize], words[latch.next as usize]);
            *latched = std::hint::select_unpredictable(enable != 0, next, held);
        }
        words[..self.latched.len()].copy_from_slice(&self.latched);
    }

    pub fn read(&self, slots: &[Slot], width: u32) -> Bits {
        read(&self.words, slots, width)
    }

    pub fn write(&mut self, slots: &[Slot], value: &Bits) {
        write(&mut self.words, slots, value);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            latches: self.words[..self.latches.len()].to_vec(),
            ram_changes: self.ram_changes,
        }
    }

    pub fn is_back_at(&self, snapshot: &Snapshot) -> bool {
        self.ram_changes == snapshot.ram_changes && self.words.starts_with(&snapshot.latches)
    }
}

/// `eval` gives nothing for zero.
#[inline(always)]
fn run(
    instructions: &[Instruction],
    words: &mut [u64],
    eval: impl Fn(u64, u64, u64, &mut [u64]) -> Option<u64>,
) {
    for &Instruction { result, operands: [a, b, c] } in instructions {
        words[result as usize] =
            eval(words[a as usize], words[b as usize], words[c as usize], words).unwrap_or(0);
    }
}

impl General {
    /// Writes the result, and returns its lowest word.
    #[inline(never)]
    fn run(&self, words: &mut [u64]) -> u64 {
        let operands: SmallVec<[Bits; 2]> =
            self.operands.iter().map(|(slots, width)| read(words, slots, *width)).collect();
        let value = self.operator.eval(&operands, self.result.1);
        write(words, &self.result.0, &value);
        value.low_word()
    }
}

fn read(words: &[u64], slots: &[Slot], width: u32) -> Bits {
    Bits::from_words(width, slots.iter().map(|&slot| words[slot as usize]))
}

fn write(words: &mut [u64], slots: &[Slot], value: &Bits) {
    for (index, &slot) in slots.iter().enumerate() {
        words[slot as usize] = value.word(index);
    }
}

impl Index<Slot> for Machine {
    type Output = u64;

    #[inline]
    fn index(&self, slot: Slot) -> &u64 {
        &self.words[slot as usize]
    }
}

impl IndexMut<Slot> for Machine {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut u64 {
        &mut self.words[slot as usize]
    }
}
