//! Linear-scan register allocation for one routine at a time. A value that loses its register goes
//! to its own slot, and is read from there.

use super::routines::Step;
use crate::model::words::Slot;

/// The processor's number for it.
pub type Register = u8;

/// All but `rax` and `rcx`, which are scratch, `rsp`, and the two base addresses in `rsi` and `rdi`.
const REGISTERS: [Register; 11] = [2, 8, 9, 10, 11, 3, 5, 12, 13, 14, 15];

/// So many of `REGISTERS`, from the first on, need not be restored for the caller.
const CALLER_SAVED: usize = 5;

/// The registers that a routine must restore. A step takes at most one, and the first that is empty.
pub fn callee_saved(steps: &[Step]) -> &'static [Register] {
    &REGISTERS[CALLER_SAVED..steps.len().clamp(CALLER_SAVED, REGISTERS.len())]
}

pub struct Allocator {
    /// The value in each of `REGISTERS`.
    values: [Option<Slot>; REGISTERS.len()],
    /// For each slot, the last step so far that reads it. Steps are counted over all routines.
    last_reads: Vec<usize>,
    now: usize,
}

impl Allocator {
    pub fn new(slots: usize) -> Self {
        Self { values: [None; REGISTERS.len()], last_reads: vec![0; slots], now: 1 }
    }

    pub fn start_routine(&mut self, steps: &[Step]) {
        for (step, time) in steps.iter().zip(self.now..) {
            step.operands().into_iter().for_each(|slot| self.last_reads[slot as usize] = time);
        }
    }

    pub fn register_of(&self, slot: Slot) -> Option<Register> {
        self.values.iter().position(|&value| value == Some(slot)).map(|index| REGISTERS[index])
    }

    pub fn is_read_later(&self, slot: Slot) -> bool {
        self.last_reads[slot as usize] > self.now
    }

    /// The first empty register. If there is none, evicts the value that lives longest, and gives
    /// its slot too.
    pub fn vacate(&mut self) -> (Register, Option<Slot>) {
        let life = |value: Option<Slot>| value.map_or(usize::MAX, |v| self.last_reads[v as usize]);
        let longest = (0..REGISTERS.len()).rev().max_by_key(|&index| life(self.values[index]));
        let index = longest.expect("there are registers");
        (REGISTERS[index], self.values[index].take())
    }

    /// Notes the step's result, if it has one, and frees the values that no later step reads.
    pub fn finish_step(&mut self, result: Option<(Register, Slot)>) {
        for (value, register) in self.values.iter_mut().zip(REGISTERS) {
            let written = result.filter(|result| result.0 == register).map(|result| result.1);
            *value = written.or(*value).filter(|&slot| self.last_reads[slot as usize] > self.now);
        }
        self.now += 1;
    }
}
