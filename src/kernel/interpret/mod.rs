//! Runs kernels as software: the reference that their circuits are compared with.
//!
//! `translate` turns the blocks into `code` once, with the cells that `frame` chooses and the steps
//! of `operators` and `pairs`, and the `Interpreter` runs it. `words` is its inner loop.

mod code;
mod frame;
mod operators;
mod pairs;
#[cfg(test)]
mod tests;
mod translate;
mod words;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::float::Noise;
use crate::base::operator::Operator;
use crate::base::stream::Queue;
pub use crate::nest::interpret::Fault;
pub use code::Code;
use code::{Access, Cells, FIRST_LOCAL, General, Slot, StreamTransfer};
use words::{FEW, Pause, Run};

/// One instance of a kernel: its local memories and persistent variables last from call to call.
pub struct Interpreter<'a> {
    code: &'a Code<'a>,
    cells: Cells,
    /// The elements of local memories that have been stored, by memory and address.
    written: FxHashMap<(u64, u64), Bits>,
    /// One for each stream of the module.
    pub queues: Vec<Queue>,
    pub noise: Option<Noise>,
}

impl<'a> Interpreter<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        let queues = code.streams.iter().map(Queue::after_reset).collect();
        Self {
            code,
            queues,
            cells: code.at_power_up.clone(),
            written: FxHashMap::default(),
            noise: None,
        }
    }

    /// Runs faster than `new`, since its words need no bounds checks, and takes half a megabyte more.
    pub fn spacious(code: &'a Code<'a>) -> Self {
        let mut interpreter = Self::new(code);
        interpreter.cells.words.resize(code.at_power_up.words.len().max(FEW), 0);
        interpreter
    }

    /// The branches that have been reached, with whether each has gone the true and the false way.
    pub fn branches(&self) -> impl Iterator<Item = (Span, [bool; 2])> {
        let sides = |notes: [Slot; 2]| notes.map(|note| self.cells.words[note as usize] == 1);
        let branches = self.code.branches.iter().map(move |&(span, notes)| (span, sides(notes)));
        branches.filter(|(_, sides)| sides.contains(&true))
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
            let words = &mut self.cells.words[..];
            let mut run = Run { list: &code.steps, next: &mut next, steps_left: steps, outside };
            match if words.len() == FEW { run.on::<true>(words) } else { run.on::<false>(words) } {
                Pause::General(index) => self.general(&code.general[index as usize]),
                Pause::Load(index) => self.load(&code.accesses[index as usize], outside)?,
                Pause::Store(index) => self.store(&code.accesses[index as usize], outside)?,
                Pause::Stream(index) => self.transfer(&code.transfers[index as usize])?,
                Pause::FailedAssertion(index) => {
                    let (span, message) = code.assertions[index as usize].clone();
                    return Err(Fault::Assertion { span, message });
                }
                Pause::Finished => return Ok(()),
                Pause::OutOfSteps => {
                    let exit = code.exits.partition_point(|&(step, _)| step as usize + 1 < next);
                    *steps = 0;
                    return Err(Fault::Unfinished { span: code.exits[exit].1 });
                }
            }
        }
    }

    fn general(&mut self, General { operator, operands, result }: &General) {
        let (pair, list): ([Bits; 2], SmallVec<[Bits; 3]>);
        // Most have two operands, and an array is faster to fill than a list.
        let operands: &[Bits] = if let [a, b] = operands[..] {
            pair = [self.cells.get(a), self.cells.get(b)];
            &pair
        } else {
            list = operands.iter().map(|&cell| self.cells.get(cell)).collect();
            &list
        };
        let mut value = operator.eval(operands, result.width);
        if let (Some(noise), Operator::Float(operator)) = (&mut self.noise, operator) {
            value = noise.disturb(*operator, operands, value);
        }
        self.cells.set(*result, &value);
    }

    fn transfer(&mut self, transfer: &StreamTransfer) -> Result<(), Fault> {
        let &StreamTransfer { stream, is_write, value, span } = transfer;
        let queue = &mut self.queues[stream];
        if is_write {
            queue.tokens.push_back(self.cells.get(value));
        } else {
            let token = queue.read();
            let empty = || Fault::empty(span, &self.code.streams[stream], queue);
            self.cells.set(value, &token.ok_or_else(empty)?);
        }
        Ok(())
    }

    fn load(&mut self, access: &Access, outside: &[Vec<Bits>]) -> Result<(), Fault> {
        let (memory, address) = self.locate(access)?;
        match (memory.checked_sub(FIRST_LOCAL), self.written.get(&(memory, address))) {
            (None, _) => self.cells.set(access.value, &outside[memory as usize][address as usize]),
            (_, Some(written)) => self.cells.set(access.value, written),
            (Some(local), None) => {
                self.cells.set(access.value, &self.code.locals[local as usize].initial(address))
            }
        }
        Ok(())
    }

    fn store(&mut self, access: &Access, outside: &mut [Vec<Bits>]) -> Result<(), Fault> {
        let ((memory, address), value) = (self.locate(access)?, self.cells.get(access.value));
        if memory < FIRST_LOCAL {
            outside[memory as usize][address as usize] = value;
        } else {
            self.written.insert((memory, address), value);
        }
        Ok(())
    }

    #[inline]
    fn locate(&self, access: &Access) -> Result<(u64, u64), Fault> {
        let (address, range) = (self.cells.get(access.address), &access.range);
        match address.to_u64().filter(|index| range.contains(index)) {
            Some(index) => Ok((self.cells.words[access.memory as usize], index)),
            None => {
                let address = address.sub(&Bits::new(address.width(), range.start));
                Err(Fault::OutOfRange { span: access.span, address, size: range.end - range.start })
            }
        }
    }
}
