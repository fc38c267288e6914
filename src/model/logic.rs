//! A block of one-bit gates with a cache of its results (memoization).
//!
//! Most gates of a circuit are handshake logic, and most cycles repeat an earlier pattern of valid
//! and ready. Looking the whole block up is several times faster than evaluating it.

use super::words::{Field, Slot, Store};

/// A key has a bit for each input. Its top bit stays clear, so that it never equals `NO_KEY`.
pub const MOST_INPUTS: usize = 63;
const NO_KEY: u64 = u64::MAX;
/// The results are packed into so many words.
pub const RESULT_WORDS: usize = 3;
pub const MOST_GATES: usize = 64 * RESULT_WORDS;
const MOST_ENTRIES: usize = 1024;
/// About what the blocks of one machine may use together.
const MEMORY_BYTES: usize = 1 << 19;

/// Bit `a + 2b + 4c` of `truth` is the result. An operand that it ignores may be absent.
pub struct Gate {
    pub truth: u8,
    pub operands: [Option<Field>; 3],
    pub result: Field,
}

/// A gate on numbered bits: first come those of the key, and then the results.
struct NumberedGate {
    truth: u8,
    operands: [u8; 3],
    result: u8,
}

/// Some inputs from one word, and the rotation that takes them to their places in the key.
struct Inputs {
    slot: Slot,
    rotation: u32,
    mask: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    results: [u64; RESULT_WORDS],
}

pub struct Logic {
    /// The first slot of the results.
    first: Slot,
    inputs: Vec<Inputs>,
    /// The key that the results were last worked out for.
    current: u64,
    /// Direct-mapped.
    cache: Vec<Entry>,
    gates: Vec<NumberedGate>,
}

impl Logic {
    /// `gates` are in order. `blocks` counts those of the whole machine.
    pub fn new(first: Slot, gates: &[Gate], blocks: usize) -> Self {
        let is_result = |bit: &Field| (first..first + RESULT_WORDS as Slot).contains(&bit.slot);
        let operands = gates.iter().flat_map(|gate| gate.operands).flatten();
        let inputs = arrange(operands.filter(|bit| !is_result(bit)));
        let number = |bit: Field| {
            if is_result(&bit) {
                return 64 * (1 + bit.slot - first) as u8 + bit.low;
            }
            let holds =
                |inputs: &&Inputs| inputs.slot == bit.slot && inputs.mask >> bit.low & 1 == 1;
            (bit.low + inputs.iter().find(holds).expect("all are arranged").rotation as u8) % 64
        };
        let numbered = |gate: &Gate| NumberedGate {
            truth: gate.truth,
            operands: gate.operands.map(|operand| operand.map_or(0, number)),
            result: number(gate.result),
        };
        let gates = by_depth(gates.iter().map(numbered).collect());
        let patterns = 4usize.saturating_pow(inputs.iter().map(|i| i.mask.count_ones()).sum());
        let entries = (MEMORY_BYTES / size_of::<Entry>() / blocks).min(patterns);
        let entries = entries.clamp(1, MOST_ENTRIES).next_power_of_two();
        let cache = vec![Entry { key: NO_KEY, results: [0; RESULT_WORDS] }; entries];
        Self { first, inputs, current: NO_KEY, cache, gates }
    }

    #[inline(always)]
    pub fn run(&mut self, words: &mut (impl Store + ?Sized)) {
        let part =
            |inputs: &Inputs| (words.get(inputs.slot) & inputs.mask).rotate_left(inputs.rotation);
        let key = self.inputs.iter().fold(0, |key, inputs| key | part(inputs));
        if key != self.current {
            self.look_up(key, words);
        }
    }

    #[inline(never)]
    fn look_up(&mut self, key: u64, words: &mut (impl Store + ?Sized)) {
        self.current = key;
        // Fibonacci hashing. The key's high bits are folded in, since a product only spreads upward.
        let hash =
            (key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - MOST_ENTRIES.ilog2());
        let position = hash as usize & (self.cache.len() - 1);
        let entry = &mut self.cache[position];
        if entry.key != key {
            *entry = Entry { key, results: evaluate(&self.gates, key) };
        }
        (self.first..).zip(entry.results).for_each(|(slot, word)| words.set(slot, word));
    }
}

/// Finds a place in the key for each bit, and moves as many as it can with one rotation.
fn arrange(bits: impl Iterator<Item = Field>) -> Vec<Inputs> {
    let mut words: Vec<(Slot, u64)> = Vec::new();
    for bit in bits {
        match words.iter_mut().find(|(slot, _)| *slot == bit.slot) {
            Some((_, mask)) => *mask |= 1 << bit.low,
            None => words.push((bit.slot, 1 << bit.low)),
        }
    }
    words.sort_by_key(|(_, mask)| mask.count_zeros());
    let (mut arranged, mut free) = (Vec::new(), NO_KEY >> 1);
    for (slot, mut left) in words {
        while left != 0 {
            let fitting = |rotation: &u32| left & free.rotate_right(*rotation);
            let rotation =
                (0..64).find(|rotation| fitting(rotation) == left).unwrap_or_else(|| {
                    (0..64).max_by_key(|rotation| fitting(rotation).count_ones()).unwrap_or(0)
                });
            let mask = fitting(&rotation);
            arranged.push(Inputs { slot, rotation, mask });
            (left, free) = (left & !mask, free & !mask.rotate_left(rotation));
        }
    }
    arranged
}

/// Gates of one depth do not wait for each other, so the processor does several at once.
fn by_depth(mut gates: Vec<NumberedGate>) -> Vec<NumberedGate> {
    let mut depths = [0u8; 64 + MOST_GATES];
    for gate in &gates {
        let [a, b, c] = gate.operands.map(|operand| depths[usize::from(operand)]);
        depths[usize::from(gate.result)] = 1 + a.max(b).max(c);
    }
    gates.sort_by_key(|gate| depths[usize::from(gate.result)]);
    gates
}

/// Works on a byte for each bit. A product spreads eight bits over eight bytes, or collects them.
#[inline(always)]
fn evaluate(gates: &[NumberedGate], key: u64) -> [u64; RESULT_WORDS] {
    const LOWEST: u64 = 0x0101_0101_0101_0101;
    let mut bits = [0; 64 + MOST_GATES];
    for (bytes, eight) in bits.as_chunks_mut().0.iter_mut().zip(key.to_le_bytes()) {
        let apart = (u64::from(eight) * LOWEST) & 0x8040_2010_0804_0201;
        *bytes = ((apart + 0x7f * LOWEST) >> 7 & LOWEST).to_le_bytes();
    }
    for gate in gates {
        let [a, b, c] = gate.operands.map(|operand| bits[usize::from(operand)]);
        bits[usize::from(gate.result)] = gate.truth >> (a + 2 * b + 4 * c) & 1;
    }
    let word = |bytes: &[u8]| {
        let eight = |bytes| u64::from_le_bytes(bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        bytes.as_chunks().0.iter().rev().fold(0, |word, &bytes| word << 8 | eight(bytes))
    };
    std::array::from_fn(|index| match 64 * index < gates.len() {
        true => word(&bits[64 * (index + 1)..][..64]),
        false => 0,
    })
}
