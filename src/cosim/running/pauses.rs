//! Long stalls of a few ports at a time, which fill a circuit up or let it run empty.
//!
//! Stalls that are drawn afresh in each cycle hardly ever do that. A pause lasts until the other
//! ports have been quiet for a while, so it is as long as the circuit needs, and little longer.

use fastrand::Rng;

use crate::interface::{Interface, Role};
use crate::model::Pin;

/// The longest quiet that a pause waits for, as a power of two.
const QUIET_BITS: u32 = 8;
/// A pause ends after so many cycles even if other ports never rest.
const LONGEST: u64 = 16_384;
/// No pause takes more than this part of the cycles that a run may take.
const PART_OF_RUN: u64 = 256;

pub struct Pauses {
    random: Rng,
    /// The positions of the outputs among the pins.
    outputs: Vec<usize>,
    longest: u64,
    /// The cycles between pauses in which a token has moved, and that count at the next pause.
    busy_cycles: u64,
    next_start: u64,
    current: Option<Pause>,
}

struct Pause {
    last_cycle: u64,
    last_move: u64,
    quiet: u64,
}

impl Pauses {
    pub fn new(interface: &Interface, seed: u64, max_cycles: u64) -> Self {
        let is_output = |&pin: &usize| matches!(interface.channels[pin].role, Role::Output(_));
        Self {
            random: Rng::with_seed(seed.rotate_left(32) ^ 1),
            outputs: (0..interface.channels.len()).filter(is_output).collect(),
            longest: LONGEST.min(max_cycles / PART_OF_RUN),
            busy_cycles: 0,
            next_start: 0,
            current: None,
        }
    }

    /// Sets which pins are `held` after this cycle, and says whether a pause is on.
    ///
    /// Only a token that moves brings the next pause nearer, so a run that is over stays silent.
    pub fn step(&mut self, cycle: u64, pins: &[Pin], held: &mut [bool]) -> bool {
        let moves = pins.iter().any(Pin::moves);
        match &mut self.current {
            Some(pause) => {
                if moves {
                    pause.last_move = cycle;
                }
                if cycle >= pause.last_cycle.min(pause.last_move + pause.quiet) {
                    held.fill(false);
                    self.current = None;
                    // The gaps widen, so that pauses add little to a long run.
                    self.next_start =
                        self.busy_cycles + self.random.u64(1..=3 + self.busy_cycles / 4);
                }
            }
            None => {
                self.busy_cycles += u64::from(moves);
                if self.busy_cycles >= self.next_start && self.longest > 0 && !held.is_empty() {
                    self.start(cycle, held);
                }
            }
        }
        self.current.is_some()
    }

    fn start(&mut self, cycle: u64, held: &mut [bool]) {
        let random = &mut self.random;
        match (random.u8(..3), random.choice(&self.outputs)) {
            (0, Some(&output)) => held[output] = true,
            (1, _) => held.fill_with(|| random.u8(..3) == 0),
            _ => held[random.usize(..held.len())] = true,
        }
        let bits = random.u32(1..=QUIET_BITS);
        let quiet = random.u64(1..=1 << bits);
        self.current = Some(Pause { last_cycle: cycle + self.longest, last_move: cycle, quiet });
    }
}
