//! Runs a network to its end, and sums up what a circuit must and may give.

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;

use super::execution::{Execution, Room};
use super::kernels::Kernel;
use super::network::Action;
use super::{Answer, CoverPoint, Exercise, MemoryFacts, OutputFacts, Stop, Tokens, certainty};
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::graph::Op;

impl Execution<'_, '_> {
    pub fn run(mut self) -> Answer {
        let mut stop = self.settle_all(Room::AsWritten).err();
        let as_written_is_known = !self.is_lazy_fork_blocked() && self.units.is_empty();
        let unbuffered_ring = stop.is_none().then(|| self.unbuffered_ring()).flatten();
        let owed: Vec<usize> = self.outputs.iter().map(Vec::len).collect();
        let owed_stores: Vec<u64> = self.memories.iter().map(|memory| memory.stores).collect();
        stop = stop.or_else(|| self.meet_demand().err());
        self.find_waiting_rivals();

        let is_owed = as_written_is_known && self.races.is_empty();
        let levels = certainty::Levels::of(&self);
        let output =
            |(certainty, owed)| OutputFacts { certainty, at_least: if is_owed { owed } else { 0 } };
        let memory = |memory: usize| MemoryFacts {
            certain: levels.final_contents_are_certain(memory),
            complete: is_owed && owed_stores[memory] == self.memories[memory].stores,
            stores: (is_owed && self.memories[memory].whole.is_none())
                .then_some((owed_stores[memory], self.memories[memory].stores)),
        };
        Answer {
            outputs: levels.outputs().into_iter().zip(owed).map(output).collect(),
            memories: (0..self.stimulus.memories.len()).map(memory).collect(),
            coverage: self.coverage(),
            stop,
            unbuffered_ring,
            steps_left: self.budget.steps,
            tokens: Tokens {
                memories: self.final_contents(),
                channels: self.outputs,
                ..Tokens::default()
            },
            races: self.races.into_values().collect(),
        }
    }

    pub fn run_everything(mut self) -> Option<Stop> {
        self.settle_all(Room::Unlimited).err()
    }

    /// A lazy fork is run as an eager one, which has then got further than the source would.
    fn is_lazy_fork_blocked(&self) -> bool {
        self.network.processes.iter().zip(&self.states).any(|(process, state)| {
            state.is_busy && matches!(self.network.flat.nodes[process.node].op, Op::LazyFork)
        })
    }

    /// Finds processes that each keep their operands until the next has let go of their results.
    fn unbuffered_ring(&self) -> Option<Span> {
        let network = self.network;
        let holds = |&process: &usize| {
            use Action::{Buffer, Load, Store, Unit};
            let has_room = matches!(
                network.processes[process].action,
                Buffer(_) | Load(_) | Store(_) | Unit(_)
            );
            self.states[process].is_busy && !has_room
        };
        let waits = (0..self.states.len()).filter(holds).flat_map(|reader| {
            let inputs = network.processes[reader].inputs.clone();
            let refused = inputs.filter(|&link| !self.queues[link].is_empty());
            let links = refused.chain(self.states[reader].held.iter().copied());
            links.map(move |link| (network.links[link].writer, reader))
        });
        let ring = toposort(&DiGraphMap::<usize, ()>::from_edges(waits), None).err()?;
        Some(network.flat.nodes[network.processes[ring.node_id()].node].span)
    }

    fn final_contents(&self) -> Vec<Vec<Bits>> {
        let mut memories = self.stimulus.memories.clone();
        for (contents, storage) in memories.iter_mut().zip(&self.memories) {
            storage.whole.iter().for_each(|whole| contents.clone_from(whole));
            storage
                .written
                .iter()
                .for_each(|(&address, value)| contents[address as usize] = value.clone());
        }
        memories
    }

    fn coverage(&self) -> Vec<(CoverPoint, bool)> {
        let flat = &self.network.flat;
        let is_read = |channel: usize| {
            flat.channels[channel]
                .uses
                .iter()
                .any(|end| !matches!(flat.nodes[end.node].op, Op::Sink))
        };
        let channels = flat.channels.iter().enumerate().filter_map(|(position, channel)| {
            let what = match flat.producer(position).op {
                Op::CondBranch => Exercise::Side(channel.producer.index == 0),
                Op::Never => return None,
                _ if !is_read(position) => return None,
                _ => Exercise::Channel(channel.producer.index, channel.name.map(Into::into)),
            };
            Some((CoverPoint { span: channel.span, what }, self.carried[position]))
        });
        channels.chain(self.kernels.values().flat_map(Kernel::coverage)).collect()
    }
}
