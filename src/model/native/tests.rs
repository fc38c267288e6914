//! Holds the native code against the interpreter, on programs that are harsher than any netlist's:
//! masks and constants at the edges of each encoding, and many values alive at once.

use fastrand::Rng;

use super::{Known, Native};
use crate::base::bits::word_mask;
use crate::model::instruction::{Code, Instruction, Latch};
use crate::model::machine::{Lane, Machine, Program};
use crate::model::words::{Field, Slot, Store, Words};

/// The first slots are constants, then inputs, then latches, so many of each.
const EACH: Slot = 8;
const GUARD: u64 = 0x5a5a_5a5a_5a5a_5a5a;

fn edge(random: &mut Rng) -> u8 {
    random.choice([0, 1, 5, 6, 7, 8, 9, 16, 30, 31, 32, 33, 56, 62, 63]).unwrap()
}

fn word(random: &mut Rng) -> u64 {
    let power = 1u64 << edge(random);
    match random.u8(..8) {
        0 => power,
        1 => power + 1,
        2 | 3 => power - 1,
        4 => (power - 1).rotate_left(edge(random).into()),
        5 => power.wrapping_neg(),
        _ => random.u64(..),
    }
}

/// A recent slot, which may die here, or any, which has had to stay alive.
fn slot(random: &mut Rng, known: &[Known]) -> Slot {
    let count = known.len() as Slot;
    let first = random.choice([0, count - 3]).unwrap();
    random.u32(first..count)
}

/// Draws the instruction for a new slot. One in `stretch` is a read, which ends a routine.
fn instruction(random: &mut Rng, known: &mut Vec<Known>, stretch: u32) -> Instruction {
    use Code::*;
    let groups: [&[Code]; 4] = [
        &[And, Or, Xor, Add, Sub, Mul, ShiftLeft, ShiftRight, ShiftSigned],
        &[Equal, Unequal, Less, AtMost, NoneSet, AnySet],
        &[Select, AddIf, SubIf, OrIf, XorIf],
        &[Extract, Insert],
    ];
    let group = random.choice(groups).unwrap();
    let code = if random.u32(..stretch) == 0 { Read } else { *random.choice(group).unwrap() };
    let [a, b, third] = [(); 3].map(|()| slot(random, known));
    let ones = |slot: Slot| known[slot as usize].ones;
    let mask = word(random);
    let (c, ones) = match code {
        And | Or | Xor | Add | Sub | Mul | ShiftLeft | ShiftSigned | Extract => (mask, mask),
        ShiftRight => (mask, word_mask(64 - ones(a).leading_zeros())),
        Equal | Unequal | Less | AtMost => (random.u64(..2) << edge(random), 1),
        NoneSet | AnySet => (mask, 1),
        Insert => (mask, mask | ones(b)),
        Select | OrIf | XorIf => (third.into(), ones(b) | ones(third)),
        AddIf | SubIf => (third.into(), u64::MAX),
        Read | General | Logic | Native => (0, u64::MAX),
    };
    known[a as usize].is_observed |= code == Read;
    known.push(Known { ones, is_constant: false, is_observed: random.u8(..12) == 0 });
    Instruction { code, rotation: edge(random), result: known.len() as Slot - 1, a, b, c }
}

/// A latch may read itself and those below it, which load later. Many form a shift register.
fn latches(random: &mut Rng, known: &[Known]) -> Vec<Latch> {
    let (mut enable, mut next) = (None, 3 * EACH - 1);
    let latch = |held: Slot| {
        let is_unwritten = |slot: &Slot| !(held + 1..3 * EACH).contains(slot);
        let [condition, any] = [(); 2].map(|()| {
            let below = random.choice([3 * EACH, known.len() as Slot]).unwrap();
            std::iter::repeat_with(|| random.u32(..below)).find(is_unwritten).unwrap()
        });
        enable = enable.filter(|enable: &Field| is_unwritten(&enable.slot) && random.u8(..3) > 0);
        let low = edge(random) * random.u8(..2);
        let enable = *enable.get_or_insert(Field { slot: condition, low, bits: 1 });
        let choices = [held - 1, next.saturating_sub(1), any];
        next = random.choice(choices).filter(is_unwritten).unwrap_or(any);
        Latch { held, enable, next, mask: known[held as usize].ones }
    };
    (2 * EACH..3 * EACH).rev().map(latch).collect()
}

fn machine(instructions: Vec<Instruction>, latches: &[Latch], words: &[u64]) -> Machine {
    let mut program = Program::default();
    (program.instructions, program.latches) = (instructions, latches.to_vec());
    program.lanes = vec![Lane { size: 64, start: Vec::new(), words: Vec::from_iter(100..164) }];
    Machine { words: Words::Many(words.to_vec()), program }
}

#[test]
fn native_code_agrees_with_the_interpreter_and_keeps_to_its_words() {
    for seed in 0..1000 {
        let random = &mut Rng::with_seed(seed);
        let usual = if random.bool() { u64::MAX } else { word(random) };
        let source = |slot| {
            let ones = if random.bool() { usual } else { word(random) };
            Known { ones, is_constant: slot < EACH, is_observed: false }
        };
        let mut known = Vec::from_iter((0..3 * EACH).map(source));
        let (count, stretch) = (random.choice([0, 8, 60, 200]), random.choice([6, 40, 1000]));
        let draw = |_| instruction(random, &mut known, stretch.unwrap());
        let instructions = Vec::from_iter((0..count.unwrap()).map(draw));
        let latches = latches(random, &known);

        let end = Native::words_for(known.len() as Slot);
        let mut words = vec![GUARD; end + 8];
        words.iter_mut().zip(&known[..3 * EACH as usize]).for_each(|(word, k)| *word = k.ones);
        let (native, settle) = Native::compile(&instructions, &latches, &known).unwrap();
        let mut machines = [settle, instructions].map(|settle| machine(settle, &latches, &words));
        machines[0].program.native = Some(native);
        for _ in 0..6 {
            for input in EACH..2 * EACH {
                let value = word(random) & known[input as usize].ones;
                machines.iter_mut().for_each(|machine| machine.words.set(input, value));
            }
            machines.iter_mut().for_each(|machine| machine.program.settle(&mut machine.words));
            for (slot, _) in (0..).zip(&known).filter(|(_, known)| known.is_observed) {
                assert_eq!(machines[0].words.get(slot), machines[1].words.get(slot), "seed {seed}");
            }
            machines.iter_mut().for_each(Machine::clock);
            let [got, right] = machines.each_mut().map(|machine| machine.words.all());
            assert_eq!(got[..3 * EACH as usize], right[..3 * EACH as usize], "seed {seed}");
            assert_eq!(got[end..], [GUARD; 8], "seed {seed}");
        }
    }
}

#[test]
#[should_panic = "outside the words"]
fn no_code_is_made_for_a_latch_outside_the_words() {
    let known = [Known { ones: 1, is_constant: true, is_observed: false }];
    let latch = Latch { held: 1, enable: Field { slot: 0, low: 0, bits: 1 }, next: 0, mask: 1 };
    Native::compile(&[], &[latch], &known);
}
