//! What still holds of each channel, whichever way the races of a run go.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::FxBuildHasher;

use super::execution::Execution;
use super::network::{Action, Network, Process};
use crate::graph::Compute;

/// How far an output's tokens are the same in every correct run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Exact,
    /// The same tokens in some order.
    Shuffled,
    /// As many tokens.
    Counted,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Level {
    Untouched,
    /// The same tokens, but perhaps with other causes, so a merge or memory may see a new race.
    Retimed,
    /// Channels with the same key are shuffled alike, so their tokens still meet in pairs.
    Shuffled(u64),
    Counted,
    Unknown,
}

use Level::{Counted, Retimed, Shuffled, Unknown, Untouched};

impl Level {
    fn or_worse(self, other: Self) -> Self {
        match (self, other) {
            (Shuffled(a), Shuffled(b)) if a != b => Counted,
            _ => self.max(other),
        }
    }

    fn shuffled_by(key: impl Hash) -> Self {
        Shuffled(FxBuildHasher.hash_one(key))
    }
}

pub struct Levels<'e> {
    execution: &'e Execution<'e, 'e>,
    network: &'e Network<'e>,
    channels: Vec<Level>,
}

impl<'e> Levels<'e> {
    pub fn of(execution: &'e Execution<'e, 'e>) -> Self {
        let network = execution.network;
        let mut levels =
            Self { execution, network, channels: vec![Untouched; network.writers.len()] };
        if !execution.races.is_empty() {
            levels.spread();
        }
        levels
    }

    /// Visits writers before readers. Otherwise a reader could see its inputs shuffled by different
    /// keys for a moment, and fall to a worse level for good.
    fn spread(&mut self) {
        let network = self.network;
        let order = writers_first(network);
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &process)| ranks[process] = rank);
        let mut pending: BTreeSet<usize> = (0..order.len()).collect();
        while let Some(rank) = pending.pop_first() {
            let process = &network.processes[order[rank]];
            for (&channel, level) in process.outputs.iter().zip(self.results(order[rank], process))
            {
                let level = level.or_worse(self.channels[channel]);
                if std::mem::replace(&mut self.channels[channel], level) == level {
                    continue;
                }
                for reader in
                    network.readers[channel].iter().map(|&link| network.links[link].reader)
                {
                    let affected = match network.processes[reader].action {
                        Action::Load(memory) | Action::Store(memory) => {
                            network.memories[memory].ports.clone()
                        }
                        _ => reader..reader + 1,
                    };
                    pending.extend(affected.map(|process| ranks[process]));
                }
            }
        }
    }

    /// The tokens that were read from a shuffled link are a known set only if all of its tokens
    /// were read.
    fn level(&self, link: usize) -> Level {
        match self.channels[self.network.links[link].channel] {
            Shuffled(_) if !self.execution.queues[link].is_empty() => Counted,
            level => level,
        }
    }

    fn worst(&self, links: impl IntoIterator<Item = usize>) -> Level {
        links.into_iter().map(|link| self.level(link)).max().unwrap_or(Untouched)
    }

    /// Whether all the link's tokens are equal.
    fn is_uniform(&self, link: usize) -> bool {
        let channel = self.network.root(self.network.links[link].channel);
        let writer = &self.network.processes[self.network.writers[channel]];
        self.network.ty(channel).width() == 0
            || matches!(writer.action, Action::Compute(Compute::Constant(_)))
    }

    /// A result made token by token from the values on `links`, by a process whose worst input is
    /// `worst`.
    fn function_of(&self, links: impl IntoIterator<Item = usize>, worst: Level) -> Level {
        let mut levels = links
            .into_iter()
            .filter(|&link| !self.is_uniform(link))
            .map(|link| self.level(link).max(Retimed));
        let first = levels.next().unwrap_or(Retimed);
        match worst {
            Untouched | Unknown => worst,
            _ if levels.all(|level| level == first) => first,
            _ => Counted,
        }
    }

    fn results(&self, id: usize, process: &Process) -> Vec<Level> {
        let (inputs, worst) = (process.inputs.clone(), self.worst(process.inputs.clone()));
        let level = match &process.action {
            Action::Route(sources) => {
                return sources
                    .iter()
                    .map(|source| self.function_of([inputs.start + source], worst))
                    .collect();
            }
            Action::CondBranch => {
                return [0, 1].map(|side| self.side(inputs.start, side, worst)).into();
            }
            Action::Input(_) | Action::Output(_) | Action::Never | Action::Sink => Untouched,
            Action::Compute(Compute::Constant(_) | Compute::Join) => self.function_of([], worst),
            Action::Compute(_) | Action::Unpack => self.function_of(inputs, worst),
            Action::Buffer(buffer) => match worst {
                Shuffled(_) if !buffer.initial.is_empty() => Level::shuffled_by(id),
                _ => worst,
            },
            Action::Merge => self.merged(id, process, worst),
            Action::Mux => self.selected(process, worst),
            Action::Load(memory) | Action::Store(memory) => {
                match self.contents_are_certain(*memory) {
                    true => self.function_of(inputs, worst),
                    false => worst.max(Counted),
                }
            }
            Action::Kernel(_, memories) if !memories.is_empty() => worst.max(Counted),
            Action::Kernel(..) if worst > Retimed => worst.max(Counted),
            Action::Unit(_) if worst > Retimed => Unknown,
            Action::Kernel(..) | Action::Unit(_) => worst,
        };
        vec![level; process.outputs.len()]
    }

    fn merged(&self, id: usize, process: &Process, worst: Level) -> Level {
        let races = self.execution.races.contains_key(&id) || worst != Untouched;
        if process.site.is_none() || !races || worst >= Counted {
            return worst;
        }
        let took_all = process.inputs.clone().all(|link| self.execution.queues[link].is_empty());
        if took_all { Level::shuffled_by(id) } else { Counted }
    }

    fn selected(&self, process: &Process, worst: Level) -> Level {
        let (select, values) = (process.inputs.start, process.inputs.start + 1..process.inputs.end);
        match self.level(select) {
            _ if worst <= Retimed || worst == Unknown => worst,
            Counted | Unknown => Unknown,
            _ if worst == Counted => Counted,
            _ => {
                let levels: Vec<Level> = values.map(|link| self.level(link).max(Retimed)).collect();
                Level::shuffled_by((self.network.root(self.network.links[select].channel), levels))
            }
        }
    }

    /// `condition` is the link before that of the branch's value.
    fn side(&self, condition: usize, side: usize, worst: Level) -> Level {
        let value = self.function_of([condition + 1], worst);
        match self.level(condition) {
            _ if worst == Unknown => Unknown,
            Untouched | Retimed if value <= Retimed => value,
            Counted | Unknown if !self.is_uniform(condition) => Unknown,
            level @ Shuffled(_) if value == level || self.is_uniform(condition + 1) => {
                Level::shuffled_by((
                    self.network.root(self.network.links[condition].channel),
                    side,
                    (),
                ))
            }
            _ => Counted,
        }
    }

    /// Whether each load reads the same contents in every run.
    fn contents_are_certain(&self, memory: usize) -> bool {
        let ports = self.network.memories[memory].ports.clone();
        let is_written = ports.clone().next_back().is_some_and(|port| self.is_store(port));
        !is_written
            || !self.execution.races.contains_key(&ports.start)
                && self.worst_input(ports) == Untouched
    }

    pub fn final_contents_are_certain(&self, memory: usize) -> bool {
        let stores: Vec<usize> = self.network.memories[memory]
            .ports
            .clone()
            .filter(|&port| self.is_store(port))
            .collect();
        let allowed = if stores.len() == 1 { Retimed } else { Untouched };
        let storage = &self.execution.memories[memory];
        let calls_may_race = storage.whole.is_some() && !self.execution.races.is_empty();
        !storage.stores_race && !calls_may_race && self.worst_input(stores) <= allowed
    }

    fn is_store(&self, port: usize) -> bool {
        matches!(self.network.processes[port].action, Action::Store(_))
    }

    fn worst_input(&self, processes: impl IntoIterator<Item = usize>) -> Level {
        self.worst(
            processes
                .into_iter()
                .flat_map(|process| self.network.processes[process].inputs.clone()),
        )
    }

    pub fn outputs(&self) -> Vec<Certainty> {
        let mut outputs = vec![Certainty::Exact; self.execution.outputs.len()];
        for process in &self.network.processes {
            let Action::Output(output) = process.action else { continue };
            outputs[output] =
                match self.function_of(process.inputs.clone(), self.level(process.inputs.start)) {
                    Untouched | Retimed => Certainty::Exact,
                    Shuffled(_) => Certainty::Shuffled,
                    Counted => Certainty::Counted,
                    Unknown => Certainty::Unknown,
                };
        }
        outputs
    }
}

/// The processes in reverse postorder.
fn writers_first(network: &Network) -> Vec<usize> {
    let start = network.processes.len();
    let is_input = |process: &usize| network.processes[*process].inputs.is_empty();
    let entries = (0..start).filter(is_input).map(|process| (start, process));
    let links = network.links.iter().map(|link| (network.writers[link.channel], link.reader));
    let mut graph =
        DiGraph::<(), ()>::from_edges(entries.chain(links).map(|(a, b)| (a as u32, b as u32)));
    (graph.node_count()..=start).for_each(|_| _ = graph.add_node(()));
    let mut search = DfsPostOrder::empty(&graph);
    let mut order = Vec::new();
    for root in (0..=start).rev() {
        search.move_to(NodeIndex::new(root));
        order.extend(
            std::iter::from_fn(|| search.next(&graph))
                .map(NodeIndex::index)
                .filter(|&node| node != start),
        );
    }
    order.reverse();
    order
}
