//! The combinational paths of a whole function, as a graph of wires.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};
use slotmap::SecondaryMap;

use super::order::topological;
use super::paths::{self, Path, Pin, Signal};
use crate::graph::{ChannelId, Graph, NodeId};

pub type WireId = NodeIndex;

#[derive(Clone, Copy, Debug)]
pub struct Wire {
    pub driver: NodeId,
    /// Absent inside an op.
    pub channel: Option<ChannelId>,
    /// The longest delay from one of the driver's own registers.
    pub launch: f32,
    /// The longest delay to one of the reader's own registers.
    pub capture: f32,
}

pub struct Wires {
    /// An edge is a path through one op, with its delay.
    pub paths: DiGraph<Wire, f32>,
    /// Each channel's valid; its data and its ready follow.
    first: SecondaryMap<ChannelId, u32>,
}

const SIGNALS: [Signal; 3] = [Signal::Valid, Signal::Data, Signal::Ready];

impl Wires {
    /// `graph` is materialized; `callees` has the paths through each function that it instantiates.
    pub fn of(graph: &Graph, callees: &[Vec<Path>]) -> Self {
        let channels = graph.channels().len();
        let mut wires = Self {
            paths: DiGraph::with_capacity(4 * channels, 6 * channels),
            first: SecondaryMap::with_capacity(channels),
        };
        for (id, _) in graph.channels() {
            wires.first.insert(id, wires.paths.node_count() as u32);
            let (producer, consumer) = (graph.producer(id).node, graph.consumer(id).node);
            for driver in [producer, producer, consumer] {
                wires.add_wire(driver, Some(id));
            }
        }
        let mut declared = Vec::new();
        for (id, node) in graph.nodes() {
            paths::declare(graph, node, callees, &mut declared);
            let first_inner = wires.paths.node_count();
            for Path { from, to, delay } in declared.drain(..) {
                let mut end = |pin| wires.end(graph, id, first_inner, pin);
                if let (Some(from), Some(to)) = (end(from), end(to)) {
                    wires.add_path(from, to, delay);
                }
            }
        }
        wires
    }

    pub fn wire(&self, channel: ChannelId, signal: Signal) -> WireId {
        WireId::new(self.first[channel] as usize + signal as usize)
    }

    /// Which wire of which channel this is, unless it lies inside an op.
    pub fn signal(&self, wire: WireId) -> Option<(ChannelId, Signal)> {
        self.paths[wire].channel.map(|channel| (channel, SIGNALS[wire.index() % 3]))
    }

    pub fn reader(&self, graph: &Graph, wire: WireId) -> NodeId {
        match self.signal(wire) {
            Some((channel, Signal::Ready)) => graph.producer(channel).node,
            Some((channel, Signal::Valid | Signal::Data)) => graph.consumer(channel).node,
            None => self.paths[wire].driver,
        }
    }

    /// Every wire after those that it depends on; `None` if there is a combinational loop.
    pub fn order(&self) -> Option<Vec<WireId>> {
        Some(topological(&self.paths, |_| true)).filter(|o| o.len() == self.paths.node_count())
    }

    /// The shortest loop from `start` back to it over wires that `allowed` accepts, or nothing.
    pub fn loop_through(
        &self,
        start: WireId,
        mut allowed: impl FnMut(WireId) -> bool,
    ) -> Option<Vec<WireId>> {
        let mut reached_from = rustc_hash::FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(wire) = queue.pop_front() {
            for next in self.paths.neighbors(wire) {
                if next == start {
                    let back = |wire: &WireId| reached_from.get(wire).copied();
                    let mut found: Vec<_> = std::iter::successors(Some(wire), back).collect();
                    found.reverse();
                    return Some(found);
                }
                if !reached_from.contains_key(&next) && allowed(next) {
                    reached_from.insert(next, wire);
                    queue.push_back(next);
                }
            }
        }
        None
    }

    fn add_wire(&mut self, driver: NodeId, channel: Option<ChannelId>) {
        self.paths.add_node(Wire { driver, channel, launch: 0.0, capture: 0.0 });
    }

    /// `None` for the data of a channel that has no bits.
    fn end(&mut self, graph: &Graph, node: NodeId, first_inner: usize, pin: Pin) -> Option<End> {
        let (channel, signal) = match pin {
            Pin::Register => return Some(End::Register),
            Pin::In(i, signal) => (graph[node].inputs()[i], signal),
            Pin::Out(i, signal) => (graph[node].outputs()[i], signal),
            Pin::Inner(i) => {
                while self.paths.node_count() <= first_inner + i {
                    self.add_wire(node, None);
                }
                return Some(End::Wire(WireId::new(first_inner + i)));
            }
        };
        let exists = signal != Signal::Data || graph[channel].ty.width() > 0;
        exists.then(|| End::Wire(self.wire(channel, signal)))
    }

    fn add_path(&mut self, from: End, to: End, delay: f32) {
        let longest = match (from, to) {
            (End::Wire(from), End::Wire(to)) => {
                self.paths.add_edge(from, to, delay);
                return;
            }
            (End::Register, End::Wire(to)) => &mut self.paths[to].launch,
            (End::Wire(from), End::Register) => &mut self.paths[from].capture,
            (End::Register, End::Register) => return,
        };
        *longest = longest.max(delay);
    }
}

#[derive(Clone, Copy)]
enum End {
    Wire(WireId),
    Register,
}
