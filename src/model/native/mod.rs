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

use dynasmrt::ExecutableBuffer;

use super::instruction::{Instruction, Latch};
use super::words::Slot;
use routines::Routines;
use x86::Encoder;

/// What is known of a slot before the program runs.
#[derive(Clone, Copy)]
pub struct Known {
    /// The bits that can be set. For a constant, its value.
    pub ones: u64,
    pub is_constant: bool,
    /// Whether anything but arithmetic and latches reads it: a port, a gate, a RAM or a general op.
    pub is_observed: bool,
}

/// Takes the address of the words.
type Routine = unsafe extern "C" fn(*mut u64);

pub struct Native {
    /// Keeps the memory that `routines` point into.
    _code: ExecutableBuffer,
    /// The last is that of the clock's edge.
    routines: Vec<Routine>,
    /// The code touches no word from this one on.
    words: usize,
}

impl Native {
    /// Each slot has a spare word, `slots` above it. A latch that is not enabled writes there.
    pub fn words_for(slots: Slot) -> usize {
        2 * slots as usize
    }

    /// Gives the code, and the instructions that settle the circuit with it. `None` if this
    /// processor or system cannot run it.
    #[allow(unsafe_code)]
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
        let starts = Vec::from_iter(routines.iter().map(|steps| encoder.routine(steps)));
        let mut assembler = dynasmrt::x64::Assembler::new().ok()?;
        assembler.extend(encoder.finish());
        assembler.commit().ok()?;
        let code = assembler.finalize().ok()?;
        // SAFETY: at each start, `Encoder::routine` has written a function of this type.
        let routine = |start| unsafe { std::mem::transmute::<*const u8, Routine>(code.ptr(start)) };
        let routines = starts.into_iter().map(routine).collect();
        Some((Self { _code: code, routines, words }, settle))
    }

    #[inline]
    #[allow(unsafe_code)]
    pub fn run(&self, routine: usize, words: &mut [u64]) {
        assert!(words.len() >= self.words);
        // SAFETY: `self` keeps the code alive. It addresses memory only by an `Encoder::offset` from
        // the start or the middle of the first `self.words` words.
        unsafe { self.routines[routine](words.as_mut_ptr()) }
    }

    /// Works out what the latches load, and loads them.
    #[inline]
    pub fn clock(&self, words: &mut [u64]) {
        self.run(self.routines.len() - 1, words);
    }
}
