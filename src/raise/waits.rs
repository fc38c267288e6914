//! Proves that a graph shows nothing while one input is missing. To show something is to send a
//! token on an output, or a store to a memory outside.
//!
//! An event is stuck if it needs a stuck token, or the next token of a fork that a stuck event has
//! yet to take from. So an input that only goes round a loop stops the loop's second iteration.
//!
//! Each block is followed once for each edge into it, with the constants known on that edge. That
//! sees that a loop with fixed bounds does run, and so waits for what its body uses.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::network::{ForkId, Network};
use super::record::{Cause, Point, Record};
use crate::base::bits::Bits;
use crate::kernel::ir::{Action, BlockId, Exit, Function, Value};

pub const START: Point = Point { block: BlockId::new(0), position: 0 };

/// A call that lacks an input.
pub struct Starved<'a> {
    pub function: &'a Function,
    pub record: &'a Record,
    pub input: usize,
    /// The side that the call is known to take at the first branch that constants do not decide.
    pub side: Option<usize>,
}

/// What holds on every path along one edge.
#[derive(Clone, PartialEq)]
struct Facts {
    /// Whether the paths have come by the point in question.
    has_passed: bool,
    /// `Starved::side`, until its branch is reached.
    side: Option<usize>,
    stuck: Vec<bool>,
    constants: Vec<Option<Bits>>,
    /// The forks with a reader that is stuck, and those whose present token is stuck behind one.
    untaken: Forks,
    blocked: Forks,
}

impl Starved<'_> {
    pub fn shows_nothing_from(&self, point: Point) -> bool {
        self.is_silent(point, &[])
    }

    /// Whether the calls after this one give no output and do no outside store.
    pub fn stops_the_next_call(&self, network: &Network) -> bool {
        Self { side: None, ..*self }.is_silent(START, &network.forks_that_steer(self.input))
    }

    /// An earlier call has left `jammed` with a stuck reader.
    fn is_silent(&self, point: Point, jammed: &[ForkId]) -> bool {
        let mut forks = Forks::default();
        jammed.iter().for_each(|&fork| forks.set(fork, true));
        let inputs = 0..=self.function.blocks[0].params.len();
        let entry = Facts {
            has_passed: false,
            side: self.side,
            stuck: inputs.map(|input| input == self.input).collect(),
            constants: Vec::new(),
            untaken: forks.clone(),
            blocked: forks,
        };
        let mut pending = vec![(START.block, entry)];
        let mut edges: FxHashMap<(BlockId, usize, bool, Option<usize>), Facts> =
            FxHashMap::default();
        while let Some((block, facts)) = pending.pop() {
            let Some(leaving) = self.follow(block, facts, point) else { return false };
            for (side, target, facts) in leaving {
                match edges.entry((block, side, facts.has_passed, facts.side)) {
                    Entry::Vacant(entry) => pending.push((target, entry.insert(facts).clone())),
                    Entry::Occupied(mut entry) => {
                        let common = entry.get().meet(&facts);
                        if entry.insert(common.clone()) != common {
                            pending.push((target, common));
                        }
                    }
                }
            }
        }
        true
    }

    /// The facts on each edge that can be taken; none if the block gives an output or stores past
    /// `point`.
    fn follow(
        &self,
        id: BlockId,
        mut facts: Facts,
        point: Point,
    ) -> Option<Vec<(usize, BlockId, Facts)>> {
        let (record, block) = (&self.record.blocks[id.index()], &self.function.blocks[id.index()]);
        let mut stuck = [&[false], &facts.stuck[..]].concat();
        for step in &record.steps[stuck.len()..] {
            stuck.push(facts.take(step, &stuck));
        }
        let is_past =
            |position| facts.has_passed || id == point.block && position >= point.position;
        if record.shown.iter().any(|&(position, event)| is_past(position) && !stuck[event.index()])
        {
            return None;
        }
        facts.has_passed |= id == point.block;
        let params = block.params.iter().zip(std::mem::take(&mut facts.constants));
        let mut known = params.filter_map(|(&param, value)| Some((param, value?))).collect();
        propagate_constants(self.function, id, &mut known);
        let certain = match &block.exit {
            Exit::Branch { condition, .. } => {
                known.get(condition).map(|bit| bit.is_zero().into()).or_else(|| facts.side.take())
            }
            Exit::Jump(_) | Exit::Return(_) => None,
        };
        let edges = block.exit.edges().zip(&record.leaving).enumerate();
        let possible = edges.filter(|(side, _)| certain.is_none_or(|only: usize| only == *side));
        let leaving = possible.map(|(side, (edge, tokens))| {
            let stuck = tokens.iter().map(|token| stuck[token.index()]).collect();
            let constants = edge.arguments.iter().map(|value| known.get(value).cloned()).collect();
            (side, edge.target, Facts { stuck, constants, ..facts.clone() })
        });
        Some(leaving.collect())
    }
}

impl Facts {
    /// Whether the step's event is stuck.
    fn take(&mut self, step: &Cause, stuck: &[bool]) -> bool {
        match *step {
            Cause::After(ref causes) => return causes.iter().any(|cause| stuck[cause.index()]),
            Cause::Offer(fork) => return self.blocked.has(fork),
            Cause::Took(fork, event) if stuck[event.index()] => self.untaken.set(fork, true),
            Cause::Refilled(fork) => self.blocked.set(fork, self.untaken.has(fork)),
            Cause::Took(..) | Cause::Given => {}
        }
        false
    }

    fn meet(&self, other: &Self) -> Self {
        let constants = self.constants.iter().zip(&other.constants);
        Self {
            stuck: self.stuck.iter().zip(&other.stuck).map(|(a, b)| a & b).collect(),
            constants: constants.map(|(a, b)| a.clone().filter(|_| a == b)).collect(),
            untaken: self.untaken.common(&other.untaken),
            blocked: self.blocked.common(&other.blocked),
            ..*self
        }
    }
}

/// A bit set.
#[derive(Clone, Default, PartialEq)]
struct Forks([u64; ForkId::MOST / 64]);

impl Forks {
    fn has(&self, fork: ForkId) -> bool {
        self.0[fork.index() / 64] >> (fork.index() % 64) & 1 == 1
    }

    fn set(&mut self, fork: ForkId, value: bool) {
        self.0[fork.index() / 64] ^= u64::from(self.has(fork) != value) << (fork.index() % 64);
    }

    fn common(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

/// Adds the values of a block that follow from those already known.
pub fn propagate_constants(
    function: &Function,
    block: BlockId,
    known: &mut FxHashMap<Value, Bits>,
) {
    for instruction in &function.blocks[block.index()].instructions {
        let (result, value) = match &instruction.action {
            Action::Constant { result, value } => (result, Some(value.clone())),
            Action::Apply { result, operator, operands } => {
                let operands: Option<Vec<&Bits>> = operands.iter().map(|v| known.get(v)).collect();
                (result, operands.map(|operands| operator.eval(&operands, function.width(*result))))
            }
            _ => continue,
        };
        known.extend(value.map(|value| (*result, value)));
    }
}
