//! Runs a nest as software, so that it can be compared with the source after any pass.
//!
//! Whatever the nest leaves open is decided by noise: an undefined value, and whether a loop that
//! may end does. A pass that relies on either then shows as a wrong result.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Id, Kind, LoopId, Nest, Storage};
use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::stream::{Queue, Stream};

/// Why a call did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    OutOfRange {
        span: Span,
        address: Bits,
        size: u64,
    },
    Assertion {
        span: Span,
        message: Name,
    },
    /// A read has found no token in the stream of this name, which has given so many.
    Empty {
        span: Span,
        stream: Name,
        is_inside: bool,
        taken: usize,
    },
    /// The steps ran out in this loop.
    Unfinished {
        span: Span,
    },
}

impl Fault {
    pub fn empty(span: Span, stream: &Stream, queue: &Queue) -> Self {
        let (is_inside, taken) = (stream.is_inside(), queue.taken);
        Self::Empty { span, stream: stream.name.clone(), is_inside, taken }
    }
}

/// One instance of a nest. Its local memories and the phis of the loop of calls last from call to
/// call.
pub struct Interpreter<'a> {
    nest: &'a Nest,
    values: Vec<Bits>,
    /// For each loop, whether its guard was false or an iteration has set its stop flag.
    may_end: Vec<bool>,
    /// For each memory argument in order, its position among the parameters and how many banks it has.
    arguments: Vec<(usize, u32)>,
    /// The elements of local memories that have been reached, by memory and address.
    locals: FxHashMap<(usize, u64), Bits>,
    /// One for each stream. That of a memory's elements only counts them.
    pub queues: Vec<Queue>,
    noise: Rng,
}

impl<'a> Interpreter<'a> {
    pub fn new(nest: &'a Nest) -> Self {
        let mut interpreter = Self {
            nest,
            values: nest.ids().map(|id| nest.constant(id).cloned().unwrap_or(Bits::NONE)).collect(),
            may_end: vec![false; nest.loops.len()],
            arguments: nest.argument_banks().into_iter().collect(),
            locals: FxHashMap::default(),
            queues: nest.streams.iter().map(Queue::after_reset).collect(),
            noise: Rng::with_seed(0),
        };
        interpreter.enter(LoopId::CALLS);
        interpreter
    }

    /// Runs one call, with a token for each input, and gives one for each output. `memories` are
    /// the memory arguments in order. Each node that runs takes one of `steps`.
    pub fn call(
        &mut self,
        inputs: &[&Bits],
        memories: &mut [Vec<Bits>],
        steps: &mut u64,
    ) -> Result<Vec<Bits>, Fault> {
        let (nest, mut outputs) = (self.nest, Vec::new());
        let mut id = nest[LoopId::CALLS].enter;
        loop {
            id = Id::new(id.index() + 1);
            let (node, level) = (&nest[id], nest[id].level);
            let unfinished = || Fault::Unfinished { span: nest[nest[level].enter].span };
            *steps = steps.checked_sub(1).ok_or_else(unfinished)?;
            match node.kind {
                Kind::Constant(_) | Kind::LateInput(_) | Kind::Phi { .. } => {}
                Kind::Apply { needed: Some(predicate), .. }
                | Kind::Await { predicate, .. }
                | Kind::Read { predicate, .. }
                | Kind::Write { predicate, .. }
                | Kind::Load { predicate, .. }
                | Kind::Store { predicate, .. }
                    if !self.holds(predicate) =>
                {
                    self.values[id.index()] = self.undefined(id)
                }
                Kind::Apply { operator, ref operands, .. } => {
                    let operands: SmallVec<[&Bits; 3]> =
                        operands.iter().map(|&operand| self.get(operand)).collect();
                    let value = operator.eval(&operands, node.width);
                    drop(operands);
                    self.values[id.index()] = value;
                }
                Kind::Shared { unit, ref operands } => {
                    let operands: Vec<&Bits> =
                        operands.iter().map(|&operand| self.get(operand)).collect();
                    let mut results =
                        Interpreter::new(&nest.units[unit].body).call(&operands, &mut [], steps)?;
                    self.values[id.index()] = results.swap_remove(0);
                }
                Kind::Input(input) | Kind::Await { input, .. } => {
                    self.values[id.index()] = inputs[input].clone();
                }
                Kind::Output { output, value } => {
                    outputs.resize(outputs.len().max(output + 1), Bits::NONE);
                    outputs[output] = value.map_or(Bits::NONE, |value| self.get(value).clone());
                }
                Kind::Load { .. } => self.values[id.index()] = self.element(id, memories)?.clone(),
                Kind::Store { data, .. } => *self.element(id, memories)? = self.get(data).clone(),
                Kind::Read { stream, .. } => {
                    let token = self.next_element(stream, memories).cloned();
                    let queue = &mut self.queues[stream];
                    let token = token.or_else(|| queue.read());
                    let empty = || Fault::empty(node.span, &nest.streams[stream], queue);
                    self.values[id.index()] = token.ok_or_else(empty)?;
                }
                Kind::Write { stream, data, .. } => match self.next_element(stream, memories) {
                    Some(element) => element.clone_from(self.get(data)),
                    None => self.queues[stream].tokens.push_back(self.values[data.index()].clone()),
                },
                Kind::Enter { .. } => self.enter(level),
                Kind::Repeat { .. } if level == LoopId::CALLS => {
                    self.advance(level);
                    return Ok(outputs);
                }
                Kind::Repeat { .. } => {
                    if self.repeats(level) {
                        self.advance(level);
                        id = nest[level].enter;
                    }
                }
            }
        }
    }

    fn get(&self, id: Id) -> &Bits {
        &self.values[id.index()]
    }

    fn holds(&self, flag: Id) -> bool {
        self.get(flag).is_one()
    }

    fn undefined(&mut self, id: Id) -> Bits {
        let width = self.nest[id].width;
        Bits::from_words(width, (0..width.div_ceil(64)).map(|_| self.noise.u64(..)))
    }

    fn enter(&mut self, level: LoopId) {
        let nest = self.nest;
        self.may_end[level.index()] = !self.holds(nest.guard(level));
        for &phi in &nest[level].phis {
            self.values[phi.index()] = match nest[phi].first() {
                Some(first) => self.get(first).clone(),
                None => self.undefined(phi),
            };
        }
    }

    fn repeats(&mut self, level: LoopId) -> bool {
        let nest = self.nest;
        self.may_end[level.index()] |= nest.stop(level).is_some_and(|stop| self.holds(stop));
        // Only innermost loops run on, since spare iterations would multiply through a deep nest.
        let runs_on =
            !self.may_end[level.index()] || nest[level].children.is_empty() && self.noise.bool();
        runs_on && self.holds(nest.condition(level))
    }

    /// All phis take their next values at once, since one may be another's.
    fn advance(&mut self, level: LoopId) {
        let phis = &self.nest[level].phis;
        let next: Vec<Bits> =
            phis.iter().map(|&phi| self.get(self.nest[phi].next()).clone()).collect();
        phis.iter().zip(next).for_each(|(phi, value)| self.values[phi.index()] = value);
    }

    /// The element whose turn it is, if the stream carries those of a memory.
    fn next_element<'m>(
        &mut self,
        stream: usize,
        outside: &'m mut [Vec<Bits>],
    ) -> Option<&'m mut Bits> {
        let position = self.nest.streams[stream].elements_of?;
        let elements = &mut outside[self.arguments.partition_point(|&(other, _)| other < position)];
        let index = self.queues[stream].taken % elements.len();
        self.queues[stream].taken += 1;
        Some(&mut elements[index])
    }

    /// The element that a load or a store reaches.
    fn element<'m>(
        &'m mut self,
        id: Id,
        outside: &'m mut [Vec<Bits>],
    ) -> Result<&'m mut Bits, Fault> {
        let (node, memory) = (&self.nest[id], self.nest.memory(id));
        let (address, size) = (self.get(node.address()), memory.size());
        let Some(index) = address.to_u64().filter(|&index| index < size) else {
            return Err(Fault::OutOfRange { span: node.span, address: address.clone(), size });
        };
        Ok(match &memory.storage {
            &Storage::Argument { position, bank } => {
                let argument = self.arguments.partition_point(|&(other, _)| other < position);
                let banks = u64::from(self.arguments[argument].1);
                &mut outside[argument][(index * banks + u64::from(bank)) as usize]
            }
            Storage::Local { contents } => {
                let zero = || Bits::zero(memory.ty.element.width());
                let initial = || contents.get(index as usize).cloned().unwrap_or_else(zero);
                self.locals.entry((self.nest.access(id).memory, index)).or_insert_with(initial)
            }
        })
    }
}
