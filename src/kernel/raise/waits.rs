//! Proves that whatever shows outside waits for every input of its call.
//!
//! Each block is followed once for each edge into it, with the constants known on that edge. That
//! sees that a loop with fixed bounds does run, and so waits for what its body uses.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::handle;
use crate::kernel::ir::{Action, BlockId, Exit, Function, Value};

handle! {
    /// A token or a firing of one block: a position in `Record::causes`.
    Event
}

/// A set of the function's inputs.
type Inputs = u128;

#[derive(Clone, Default)]
struct Record {
    /// What each event waits for. `Event::AT_REST` and the block's tokens wait for nothing in it.
    causes: Vec<SmallVec<[Event; 2]>>,
    shown: Vec<Event>,
    /// The tokens that go along each edge.
    leaving: Vec<Vec<Event>>,
}

pub struct Waits {
    all: Inputs,
    records: Vec<Record>,
    current: usize,
}

/// What holds on every path along one edge.
#[derive(Clone, PartialEq)]
struct Facts {
    awaited: Vec<Inputs>,
    constants: Vec<Option<Bits>>,
}

impl Event {
    pub const AT_REST: Event = Event(0);
}

impl Waits {
    pub fn new(inputs: usize) -> Option<Self> {
        let all = Inputs::MAX >> Inputs::BITS.checked_sub(inputs.try_into().ok()?)?;
        Some(Self { all, records: Vec::new(), current: 0 })
    }

    /// Starts the record of a block, and gives the events of the tokens that it takes.
    pub fn open(&mut self, block: BlockId, tokens: usize) -> impl Iterator<Item = Event> + use<> {
        self.current = block.index();
        self.records.resize(self.records.len().max(self.current + 1), Record::default());
        self.records[self.current].causes.resize(1 + tokens, SmallVec::new());
        (1..=tokens).map(Event::new)
    }

    pub fn after(&mut self, causes: impl IntoIterator<Item = Event>) -> Event {
        let events = &mut self.records[self.current].causes;
        events.push(causes.into_iter().collect());
        Event::new(events.len() - 1)
    }

    pub fn shows(&mut self, event: Event) {
        self.records[self.current].shown.push(event);
    }

    pub fn leaves(&mut self, tokens: Vec<Event>) {
        self.records[self.current].leaving.push(tokens);
    }

    pub fn cover_all_inputs(&self, function: &Function) -> bool {
        let awaited = (0..self.all.count_ones()).map(|input| 1 << input).collect();
        let entry = Facts { awaited, constants: Vec::new() };
        let mut pending = vec![(BlockId::new(0), entry)];
        let mut edges: FxHashMap<(BlockId, usize), Facts> = FxHashMap::default();
        while let Some((block, facts)) = pending.pop() {
            let Some(leaving) = self.follow(function, block, facts) else { return false };
            for (side, target, facts) in leaving {
                match edges.entry((block, side)) {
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

    /// The facts on each edge that can be taken; none if the block shows something too early.
    fn follow(
        &self,
        function: &Function,
        id: BlockId,
        facts: Facts,
    ) -> Option<Vec<(usize, BlockId, Facts)>> {
        let (record, block) = (&self.records[id.index()], &function.blocks[id.index()]);
        let mut awaited = [vec![0], facts.awaited].concat();
        for causes in &record.causes[awaited.len()..] {
            awaited.push(causes.iter().fold(0, |inputs, cause| inputs | awaited[cause.index()]));
        }
        if record.shown.iter().any(|event| awaited[event.index()] != self.all) {
            return None;
        }
        let params = block.params.iter().zip(facts.constants);
        let mut known = params.filter_map(|(&param, value)| Some((param, value?))).collect();
        propagate_constants(function, id, &mut known);
        let certain = match &block.exit {
            Exit::Branch { condition, .. } => known.get(condition).map(|bit| bit.is_zero().into()),
            Exit::Jump(_) | Exit::Return(_) => None,
        };
        let edges = block.exit.edges().zip(&record.leaving).enumerate();
        let possible = edges.filter(|(side, _)| certain.is_none_or(|only: usize| only == *side));
        let leaving = possible.map(|(side, (edge, tokens))| {
            let awaited = tokens.iter().map(|token| awaited[token.index()]).collect();
            let constants = edge.arguments.iter().map(|value| known.get(value).cloned()).collect();
            (side, edge.target, Facts { awaited, constants })
        });
        Some(leaving.collect())
    }
}

impl Facts {
    fn meet(&self, other: &Self) -> Self {
        let constants = self.constants.iter().zip(&other.constants);
        Self {
            awaited: self.awaited.iter().zip(&other.awaited).map(|(a, b)| a & b).collect(),
            constants: constants.map(|(a, b)| a.clone().filter(|_| a == b)).collect(),
        }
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
