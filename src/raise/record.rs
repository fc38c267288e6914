//! What each token and firing of a traced run waited for.

use smallvec::SmallVec;

use super::Inputs;
use super::network::ForkId;
use crate::base::handle;
use crate::kernel::ir::BlockId;

handle! {
    /// A token or a firing of one block: a position in `BlockRecord::steps`.
    Event
}

impl Event {
    pub const AT_REST: Event = Event(0);
}

/// The program point before one instruction of a block, or before its exit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub block: BlockId,
    pub position: usize,
}

/// Why an event happened.
#[derive(Clone)]
pub enum Cause {
    /// `Event::AT_REST`, or a token that the block takes.
    Given,
    After(SmallVec<[Event; 2]>),
    /// A reader of the fork took its token in this event.
    Took(ForkId, Event),
    /// The fork is given its next token. That waits until every reader has taken the one before.
    Refilled(ForkId),
    /// The token that the fork now offers.
    Offer(ForkId),
}

#[derive(Clone, Default)]
pub struct BlockRecord {
    pub steps: Vec<Cause>,
    /// The outputs and the stores to outside memories, each with its position in the block.
    pub shown: Vec<(usize, Event)>,
    /// The tokens that go along each edge.
    pub leaving: Vec<Vec<Event>>,
}

#[derive(Default)]
pub struct Record {
    pub blocks: Vec<BlockRecord>,
    /// Where the deferred inputs are used.
    pub uses: Vec<(Point, Inputs)>,
    current: usize,
}

impl Record {
    /// Starts the record of a block, and gives the events of the tokens that it takes.
    pub fn open(&mut self, block: BlockId, tokens: usize) -> impl Iterator<Item = Event> + use<> {
        self.current = block.index();
        self.blocks.resize(self.blocks.len().max(self.current + 1), BlockRecord::default());
        self.blocks[self.current].steps.resize(1 + tokens, Cause::Given);
        (1..=tokens).map(Event::new)
    }

    pub fn add(&mut self, step: Cause) -> Event {
        let steps = &mut self.blocks[self.current].steps;
        steps.push(step);
        Event::new(steps.len() - 1)
    }

    pub fn after(&mut self, causes: impl IntoIterator<Item = Event>) -> Event {
        self.add(Cause::After(causes.into_iter().collect()))
    }

    pub fn shows(&mut self, point: Point, event: Event) {
        self.blocks[self.current].shown.push((point.position, event));
    }

    pub fn leaves(&mut self, tokens: Vec<Event>) {
        self.blocks[self.current].leaving.push(tokens);
    }
}
