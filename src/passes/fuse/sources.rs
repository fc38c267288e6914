//! Which channels move in step.
//!
//! Arithmetic holds no token, so its result is valid exactly when the channels that it starts from
//! are. These are its *sources*, and they keep their tokens until the result has been taken. Two
//! results with the same sources therefore wait for the same tokens, and neither can get ahead of
//! the other. So one handshake for both adds no wait and takes away no room.

use slotmap::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use super::{delay, operator, takes_apart};
use crate::graph::{ChannelId, Graph, NodeId, Op};
use crate::target::Target;

/// A result with more sources than this is its own, which keeps the analysis linear.
const MOST_SOURCES: usize = 16;

/// In ascending order.
pub type Set = SmallVec<[ChannelId; 4]>;

/// For each result of arithmetic, its sources and the ns from them.
#[derive(Default)]
pub struct Sources(SecondaryMap<ChannelId, (Set, f32)>);

impl Sources {
    /// Looks through the ops in `order` only, which has producers first.
    pub fn of(graph: &Graph, order: impl Iterator<Item = NodeId>, target: &Target) -> Self {
        let mut sources = Self(SecondaryMap::new());
        for id in order.filter(|&id| operator(graph, id).is_some()) {
            let inputs = graph[id].inputs();
            let time = inputs.iter().map(|&input| sources.time(input)).fold(0.0, f32::max);
            let set = sources.of_all(graph, inputs);
            if set.len() <= MOST_SOURCES {
                sources.0.insert(graph[id].outputs()[0], (set, time + delay(graph, id, target)));
            }
        }
        sources
    }

    pub fn of_all(&self, graph: &Graph, channels: &[ChannelId]) -> Set {
        let mut all: Set = channels.iter().flat_map(|&one| self.of_one(graph, one)).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    pub fn time(&self, channel: ChannelId) -> f32 {
        self.0.get(channel).map_or(0.0, |&(_, time)| time)
    }

    fn of_one(&self, graph: &Graph, channel: ChannelId) -> Set {
        let id = graph.producer(channel).node;
        match self.0.get(channel) {
            Some((set, _)) => set.clone(),
            None if graph[id].is_steady() => Set::new(),
            // Its results move in step, so the first stands for all.
            None if takes_apart(graph, id) || matches!(graph[id].op, Op::Sync) => {
                smallvec![graph[id].outputs()[0]]
            }
            None => smallvec![channel],
        }
    }
}
