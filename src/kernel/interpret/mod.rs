//! Runs kernels as software: the reference that their circuits are compared with.
//!
//! `translate` turns the blocks into `code` once, with the cells that `frame` chooses and the steps
//! that `operators` does, and the `Interpreter` runs it.

mod code;
mod frame;
mod operators;
#[cfg(test)]
mod tests;
mod translate;

use std::hint::select_unpredictable;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
pub use code::Code;
use code::{Access, Binary, Branch, Cells, Comparison, General, Step};

/// Why a call did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    OutOfRange {
        span: Span,
        address: Bits,
        size: u64,
    },
    /// The steps ran out at this place.
    Unfinished {
        span: Span,
    },
}

/// One instance of a kernel: its local memories and persistent variables last from call to call.
pub struct Interpreter<'a> {
    code: &'a Code<'a>,
    cells: Cells,
    /// The elements of local memories that have been stored, by memory and address.
    written: FxHashMap<(usize, u64), Bits>,
    /// For each branch, whether it has gone the true way, and then the false way.
    sides: Vec<bool>,
}

/// Why the steps on words have paused.
enum Pause {
    General(u32),
    Load(u32),
    Store(u32),
    Finished,
    OutOfSteps,
}

impl<'a> Interpreter<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        let (cells, sides) = (code.at_power_up.clone(), vec![false; 2 * code.branches.len()]);
        Self { code, cells, written: FxHashMap::default(), sides }
    }

    /// The branches that have been reached, with whether each has gone the true and the false way.
    pub fn branches(&self) -> impl Iterator<Item = (Span, [bool; 2])> {
        let sides = self.sides.as_chunks().0.iter().copied();
        self.code.branches.iter().copied().zip(sides).filter(|(_, sides)| sides.contains(&true))
    }

    /// Runs one call. `arguments` and `memories` fill the channel and memory parameters, each in
    /// order. Every instruction and exit takes one of `steps`.
    pub fn call<'b>(
        &mut self,
        arguments: impl Iterator<Item = &'b Bits>,
        memories: &mut [Vec<Bits>],
        steps: &mut u64,
    ) -> Result<impl Iterator<Item = Bits>, Fault> {
        let entry = &self.code.entry;
        entry
            .arguments
            .iter()
            .zip(arguments)
            .for_each(|(&cell, value)| self.cells.set(cell, value));
        self.run(memories, steps)?;
        Ok(entry.results.iter().map(|&cell| self.cells.get(cell)))
    }

    fn run(&mut self, outside: &mut [Vec<Bits>], steps: &mut u64) -> Result<(), Fault> {
        let (code, mut next) = (self.code, self.code.entry.start as usize);
        loop {
            match self.run_words(&mut next, outside, steps) {
                Pause::General(index) => self.general(&code.general[index as usize]),
                Pause::Load(index) => self.load(&code.accesses[index as usize], outside)?,
                Pause::Store(index) => self.store(&code.accesses[index as usize], outside)?,
                Pause::Finished => return Ok(()),
                Pause::OutOfSteps => {
                    let exit = code.exits.partition_point(|&(step, _)| step as usize + 1 < next);
                    *steps = 0;
                    return Err(Fault::Unfinished { span: code.exits[exit].1 });
                }
            }
        }
    }

    /// The inner loop. It calls nothing, and so keeps its state in registers.
    #[inline(never)]
    fn run_words(&mut self, resume: &mut usize, outside: &[Vec<Bits>], steps: &mut u64) -> Pause {
        let (code, words, sides) = (self.code, &mut self.cells.words[..], &mut self.sides[..]);
        let (list, mut next, mut left) = (&code.steps[..], *resume, *steps);
        macro_rules! word {
            ($slot:expr) => {
                words[$slot as usize]
            };
        }
        let pause = loop {
            macro_rules! spend {
                ($cost:expr) => {
                    let Some(rest) = left.checked_sub($cost.into()) else {
                        break Pause::OutOfSteps;
                    };
                    left = rest;
                };
            }
            macro_rules! branch {
                ($branch:expr, $holds:expr) => {{
                    let Branch { a, b, holds, fails, side, cost } = $branch;
                    spend!(cost);
                    if $holds(word!(a), word!(b)) {
                        (sides[side as usize], next) = (true, holds as usize);
                    } else {
                        (sides[side as usize ^ 1], next) = (true, fails as usize);
                    }
                }};
            }
            let step = &list[next];
            next += 1;
            match *step {
                Step::Copy { to, from } => word!(to) = word!(from),
                Step::Add(step) => step.run(words, u64::wrapping_add),
                Step::Sub(step) => step.run(words, u64::wrapping_sub),
                Step::Mul(step) => step.run(words, u64::wrapping_mul),
                Step::And(step) => step.run(words, |a, b| a & b),
                Step::Or(step) => step.run(words, |a, b| a | b),
                Step::Xor(step) => step.run(words, |a, b| a ^ b),
                Step::ShiftLeft(step) => step.run(words, |a, b| if b < 64 { a << b } else { 0 }),
                Step::ShiftRight(step) => step.run(words, |a, b| if b < 64 { a >> b } else { 0 }),
                Step::ShiftSigned(step) => step.run(words, |a, b| {
                    let extended = if a > step.mask >> 1 { a | !step.mask } else { a };
                    (extended as i64 >> b.min(63)) as u64
                }),
                Step::Field { to, from, low, mask } => word!(to) = word!(from) >> low & mask,
                Step::SignExtend { to, from, sign, mask } => {
                    word!(to) = (word!(from) | (word!(from) & sign).wrapping_neg()) & mask;
                }
                Step::Append { to, high, low, low_width } => {
                    word!(to) = word!(high) << low_width | word!(low);
                }
                Step::Equal(step) => step.run(words, u64::eq),
                Step::Unequal(step) => step.run(words, u64::ne),
                Step::Less(step) => step.run(words, u64::lt),
                Step::AtMost(step) => step.run(words, u64::le),
                Step::Select { to, condition, then, otherwise } => {
                    word!(to) =
                        select_unpredictable(word!(condition) != 0, word!(then), word!(otherwise));
                }
                Step::General(index) => break Pause::General(index),
                Step::Load(index) => {
                    let access = &code.accesses[index as usize];
                    match access.word_outside(words, code.locals.len(), outside) {
                        Some(word) => word!(access.value.slot) = word,
                        None => break Pause::Load(index),
                    }
                }
                Step::Store(index) => break Pause::Store(index),
                Step::Jump { target, cost } => {
                    spend!(cost);
                    next = target as usize;
                }
                Step::IfEqual(branch) => branch!(branch, |a, b| a == b),
                Step::IfLess(branch) => branch!(branch, |a, b| a < b),
                Step::IfLessSigned { unused_bits, branch } => {
                    branch!(branch, |a, b| ((a << unused_bits) as i64) < (b << unused_bits) as i64)
                }
                Step::Return { link, cost } => {
                    spend!(cost);
                    next = word!(link) as usize;
                    if next >= list.len() {
                        break Pause::Finished;
                    }
                }
            }
        };
        (*resume, *steps) = (next, left);
        pause
    }

    fn general(&mut self, General { operator, operands, result }: &General) {
        let operands: SmallVec<[Bits; 3]> =
            operands.iter().map(|&cell| self.cells.get(cell)).collect();
        self.cells.set(*result, &operator.eval(&operands, result.width));
    }

    fn load(&mut self, access: &Access, outside: &[Vec<Bits>]) -> Result<(), Fault> {
        let ((memory, address), locals) = (self.locate(access)?, self.code.locals);
        let value = match memory.checked_sub(locals.len()) {
            Some(memory) => Some(&outside[memory][address as usize]),
            None => self.written.get(&(memory, address)),
        };
        match value {
            Some(value) => self.cells.set(access.value, value),
            None => self.cells.set(access.value, &locals[memory].initial(address)),
        }
        Ok(())
    }

    fn store(&mut self, access: &Access, outside: &mut [Vec<Bits>]) -> Result<(), Fault> {
        let ((memory, address), value) = (self.locate(access)?, self.cells.get(access.value));
        match memory.checked_sub(self.code.locals.len()) {
            Some(memory) => outside[memory][address as usize].assign(&value),
            None => drop(self.written.insert((memory, address), value)),
        }
        Ok(())
    }

    #[inline]
    fn locate(&self, access: &Access) -> Result<(usize, u64), Fault> {
        let (address, range) = (self.cells.get(access.address), &access.range);
        match address.to_u64().filter(|index| range.contains(index)) {
            Some(index) => Ok((self.cells.words[access.memory as usize] as usize, index)),
            None => {
                let address = address.sub(&Bits::new(address.width(), range.start));
                Err(Fault::OutOfRange { span: access.span, address, size: range.end - range.start })
            }
        }
    }
}

impl Access {
    /// The commonest load: one word, in range, from a memory parameter.
    #[inline(always)]
    fn word_outside(&self, words: &[u64], locals: usize, outside: &[Vec<Bits>]) -> Option<u64> {
        let address = self.address.is_word().then(|| words[self.address.slot as usize]);
        let address = address.filter(|address| self.range.contains(address))?;
        let memory = outside.get((words[self.memory as usize] as usize).wrapping_sub(locals))?;
        memory.get(address as usize)?.as_word()
    }
}

impl Binary {
    #[inline(always)]
    fn run(self, words: &mut [u64], operator: impl Fn(u64, u64) -> u64) {
        words[self.to as usize] =
            operator(words[self.a as usize], words[self.b as usize]) & self.mask;
    }
}

impl Comparison {
    #[inline(always)]
    fn run(self, words: &mut [u64], holds: impl Fn(&u64, &u64) -> bool) {
        let [a, b] = [self.a, self.b].map(|slot| words[slot as usize] ^ self.flip);
        words[self.to as usize] = holds(&a, &b).into();
    }
}
