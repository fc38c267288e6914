//! A block of one-bit gates that remembers its answers.
//!
//! Most gates of a circuit are handshake logic, and most cycles repeat an earlier pattern of valid
//! and ready. Looking the whole block up is several times faster than evaluating it.

use super::machine::{Code, Slot};

/// A key has a bit for each input, and never equals `NO_KEY`.
const MOST_INPUTS: usize = 63;
const NO_KEY: u64 = u64::MAX;
const MOST_GATES: usize = 256;
const MOST_ENTRIES: usize = 1024;
/// About what the blocks of one machine may use together.
const MEMORY_BYTES: usize = 1 << 20;

struct Gate {
    operands: [Slot; 3],
    /// Bit `a + 2b + 4c` is the result.
    truth: u8,
}

pub struct Logic {
    /// The gates' results fill the slots from here on, and all else that they read lies below.
    first: Slot,
    gates: Vec<Gate>,
    inputs: Vec<Slot>,
    /// The inputs that the slots were last worked out for.
    current: u64,
    /// A direct-mapped cache: each entry has a key, and a result for each gate.
    keys: Vec<u64>,
    results: Vec<u8>,
}

impl Logic {
    pub fn new(first: Slot) -> Self {
        let (gates, inputs, keys, results) = Default::default();
        Self { first, gates, inputs, current: NO_KEY, keys, results }
    }

    pub fn gates(&self) -> usize {
        self.gates.len()
    }

    /// Whether another gate fits, with its result in this slot.
    pub fn can_take(&self, result: Slot) -> bool {
        result == self.first + self.gates.len() as Slot
            && self.gates.len() < MOST_GATES
            && self.inputs.len() + 3 <= MOST_INPUTS
    }

    pub fn push(&mut self, code: Code, operands: [Slot; 3], is_constant: &[bool]) {
        let row = |row: u64| u8::from(code.eval(row & 1, row >> 1 & 1, row >> 2) == Some(1)) << row;
        self.gates.push(Gate { operands, truth: (0..8).map(row).sum() });
        for slot in operands {
            if slot < self.first && !is_constant[slot as usize] && !self.inputs.contains(&slot) {
                self.inputs.push(slot);
            }
        }
    }

    /// `all_gates` counts those of the whole machine.
    pub fn make_cache(&mut self, all_gates: usize) {
        let entries = (MEMORY_BYTES / all_gates).clamp(1, MOST_ENTRIES).next_power_of_two();
        (self.keys, self.results) = (vec![NO_KEY; entries], vec![0; entries * self.gates.len()]);
    }

    pub fn run(&mut self, words: &mut [u64]) {
        let key = self.inputs.iter().fold(0, |key, &slot| 2 * key + words[slot as usize]);
        if std::mem::replace(&mut self.current, key) == key {
            return;
        }
        // Fibonacci hashing.
        let entry = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - MOST_ENTRIES.ilog2()))
            as usize
            & (self.keys.len() - 1);
        let results = &mut self.results[entry * self.gates.len()..][..self.gates.len()];
        let first = self.first as usize;
        if std::mem::replace(&mut self.keys[entry], key) == key {
            return words[first..]
                .iter_mut()
                .zip(results)
                .for_each(|(word, result)| *word = (*result).into());
        }
        for ((slot, gate), result) in (first..).zip(&self.gates).zip(results) {
            let [a, b, c] = gate.operands;
            let row = words[a as usize] + 2 * words[b as usize] + 4 * words[c as usize];
            *result = gate.truth >> row & 1;
            words[slot] = (*result).into();
        }
    }
}
