//! Compiles a program's arithmetic and its latches to x86-64 code, which runs several times as fast
//! as the interpreter in `machine`. On any other processor the interpreter does all of the work.
//!
//! `routines` cuts the program into straight-line routines, `allocator` keeps their values in the
//! processor's registers, and `x86` chooses the instructions.

mod allocator;
mod routines;
#[cfg(all(test, target_arch = "x86_64", unix))]
mod tests;
mod x86;

use dynasmrt::{AssemblyOffset, ExecutableBuffer};

use super::instruction::{Instruction, Latch};
use super::words::Slot;
use routines::Routines;
use x86::Encoder;

/// What is known of a slot before the program runs.
#[derive(Clone, Copy)]
pub struct Known {
    /// The bits that can be set. Those of a constant are set.
    pub ones: u64,
    pub is_constant: bool,
    /// Whether anything but arithmetic and latches reads it: a port, a gate, a RAM or a general op.
    pub is_observed: bool,
}

pub struct Native {
    code: ExecutableBuffer,
    /// Where each routine starts. The last is that of the clock's edge.
    entries: Vec<AssemblyOffset>,
    /// The code touches no word from this one on.
    words: usize,
}

impl Native {
    /// A latch that is not enabled writes so far above its slot, where nothing reads.
    pub fn words_for(slots: Slot) -> usize {
        2 * slots as usize
    }

    /// Gives the code, and the instructions that settle the circuit with it. `None` if this
    /// processor or system cannot run it.
    pub fn compile(
        instructions: &[Instruction],
        latches: &[Latch],
        known: &[Known],
    ) -> Option<(Self, Vec<Instruction>)> {
        let words = Self::words_for(known.len() as Slot);
        if !cfg!(all(target_arch = "x86_64", unix)) || i32::try_from(8 * words).is_err() {
            return None;
        }
        let Routines { settle, routines, is_stored } = routines::cut(instructions, latches, known);
        let mut encoder = Encoder::new(known, &is_stored);
        let entries = routines.iter().map(|steps| encoder.routine(steps)).collect();
        let mut assembler = dynasmrt::x64::Assembler::new().ok()?;
        assembler.extend(encoder.finish());
        assembler.commit().ok()?;
        Some((Self { code: assembler.finalize().ok()?, entries, words }, settle))
    }

    #[inline]
    #[allow(unsafe_code)]
    pub fn run(&self, routine: usize, words: &mut [u64]) {
        assert!(words.len() >= self.words);
        // SAFETY: an entry is the start of a function of this type, which `Encoder::routine` wrote.
        // It addresses memory only by an `Encoder::offset` from the start or the middle of the first
        // `self.words` words.
        unsafe {
            let entry = self.code.ptr(self.entries[routine]);
            std::mem::transmute::<*const u8, extern "C" fn(*mut u64)>(entry)(words.as_mut_ptr());
        }
    }

    /// Works out what the latches load, and loads them.
    #[inline]
    pub fn clock(&self, words: &mut [u64]) {
        self.run(self.entries.len() - 1, words);
    }
}
