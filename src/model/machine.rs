//! Runs a circuit as straight-line instructions over one array of 64-bit words: interprets them,
//! or calls the `native` code that stands for them.

use std::hint::select_unpredictable;

use smallvec::SmallVec;

use super::instruction::{Code, Instruction, Latch};
use super::logic::Logic;
use super::native::Native;
use super::words::{Field, Fields, Slot, Store, Words};
use crate::base::bits::Bits;
use crate::base::operator::Operator;

/// An operator that has no instruction, such as a division or a wide product.
pub struct General {
    pub operator: Operator,
    /// Each with its width.
    pub operands: Vec<(Fields, u32)>,
    /// The first of the result's slots, and its width.
    pub result: (Slot, u32),
}

/// A latch's word at power-up.
#[derive(Clone, Copy, Default)]
pub struct Start {
    pub set: u64,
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
    pub enable: Field,
    pub address: Slot,
    pub data: Slot,
}

pub struct Machine {
    pub words: Words,
    pub program: Program,
}

#[derive(Default)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    /// Replaces `instructions` and `native` when a trace reads every net.
    pub for_all_nets: Vec<Instruction>,
    /// If there is one, it loads the latches, and `instructions` leaves out what only they need.
    pub native: Option<Native>,
    pub blocks: Vec<Logic>,
    pub general: Vec<General>,
    /// Ordered so that none reads a word that an earlier one has written.
    pub latches: Vec<Latch>,
    /// One for each latch.
    pub starts: Vec<Start>,
    pub lanes: Vec<Lane>,
    pub writes: Vec<LaneWrite>,
    /// How often a write has changed a RAM; stands for their contents in a snapshot.
    ram_changes: u64,
}

pub struct Snapshot {
    latches: SmallVec<[u64; 8]>,
    ram_changes: u64,
}

impl Machine {
    pub fn power_up(&mut self, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        for (latch, start) in self.program.latches.iter().zip(&self.program.starts) {
            self.words.set(latch.held, start.set | random.u64(..) & start.unknown);
        }
        for lane in &mut self.program.lanes {
            lane.words = vec![0; lane.size];
            lane.words[..lane.start.len()].copy_from_slice(&lane.start);
        }
    }

    #[inline]
    pub fn clock(&mut self) {
        match &mut self.words {
            Words::Few(words) => self.program.clock(&mut **words),
            Words::Many(words) => self.program.clock(&mut words[..]),
        }
    }

    /// Hands over to the interpreter. It settles at once, since its latches read words that native
    /// code never stores.
    pub fn show_all_nets(&mut self) {
        self.program.instructions.clone_from(&self.program.for_all_nets);
        self.program.native = None;
        self.program.settle(&mut self.words);
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot { latches: self.latched().collect(), ram_changes: self.program.ram_changes }
    }

    #[inline]
    pub fn is_back_at(&self, snapshot: &Snapshot) -> bool {
        self.latched().zip(&snapshot.latches).all(|(now, &then)| now == then)
            && self.program.ram_changes == snapshot.ram_changes
    }

    fn latched(&self) -> impl Iterator<Item = u64> {
        self.program.latches.iter().map(|latch| self.words.get(latch.held))
    }
}

impl Program {
    #[inline(never)]
    pub fn settle(&mut self, words: &mut (impl Store + ?Sized)) {
        for now in &self.instructions {
            // One arm for each code, so that `eval` is inlined with a constant code and its own
            // match folds away.
            macro_rules! dispatch {
                ($($code:ident)*) => {
                    match now.code {
                        $(Code::$code => {
                            let (a, b) = (words.get(now.a), words.get(now.b));
                            words.set(now.result, Code::$code.eval(a, now.rotation, b, now.c).unwrap_or(0));
                        })*
                        Code::Select => {
                            let is_set = words.get(now.a).wrapping_shr(now.rotation.into()) & 1 != 0;
                            let (b, c) = (words.get(now.b), words.get(now.c as Slot));
                            words.set(now.result, select_unpredictable(is_set, b, c));
                        }
                        Code::AddIf => now.run_if(words, u64::wrapping_add),
                        Code::SubIf => now.run_if(words, u64::wrapping_sub),
                        Code::OrIf => now.run_if(words, |b, c| b | c),
                        Code::XorIf => now.run_if(words, |b, c| b ^ c),
                        Code::Read => {
                            let word = self.lanes[now.c as usize].words.get(words.get(now.a) as usize);
                            words.set(now.result, word.copied().unwrap_or(0));
                        }
                        Code::General => self.general[now.c as usize].run(words),
                        Code::Logic => self.blocks[now.c as usize].run(words),
                        Code::Native => {
                            let native = self.native.as_ref().expect("only a program with native code calls it");
                            native.run(now.c as usize, words.all());
                        }
                    }
                };
            }
            dispatch!(And Or Xor Add Sub Mul ShiftLeft ShiftRight Equal Unequal Less AtMost
                ShiftSigned Extract NoneSet AnySet Insert);
        }
    }

    #[inline]
    fn clock(&mut self, words: &mut (impl Store + ?Sized)) {
        for write in self.writes.iter().filter(|write| words.bit(write.enable)) {
            let (address, data) = (words.get(write.address), words.get(write.data));
            if let Some(word) = self.lanes[write.lane].words.get_mut(address as usize) {
                self.ram_changes += u64::from(*word != data);
                *word = data;
            }
        }
        if let Some(native) = &self.native {
            return native.clock(words.all());
        }
        for latch in &self.latches {
            let (next, held) = (words.get(latch.next) & latch.mask, words.get(latch.held));
            words.set(latch.held, select_unpredictable(words.bit(latch.enable), next, held));
        }
    }
}

impl Instruction {
    #[inline(always)]
    fn run_if(&self, words: &mut (impl Store + ?Sized), operator: impl Fn(u64, u64) -> u64) {
        let counts = (words.get(self.a).wrapping_shr(self.rotation.into()) & 1).wrapping_neg();
        words.set(self.result, operator(words.get(self.b), words.get(self.c as Slot) & counts));
    }
}

impl General {
    #[inline(never)]
    fn run(&self, words: &mut (impl Store + ?Sized)) {
        let operands: SmallVec<[Bits; 2]> =
            self.operands.iter().map(|(fields, width)| words.read(fields, *width)).collect();
        let (first, width) = self.result;
        words.write(first, &self.operator.eval(&operands, width));
    }
}
