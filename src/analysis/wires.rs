//! The combinational paths of a whole function, as a graph of wires.

use std::collections::VecDeque;

use petgraph::graph::{DiGraph, NodeIndex};
use slotmap::SecondaryMap;

use super::paths::{self, Path, Pin, Signal};
use crate::graph::{ChannelId, Graph, Node, NodeId};
use crate::target::Target;

pub type WireId = NodeIndex;

/// The valid, the data and the ready of each channel come first, then the wires inside ops.
pub struct Wires {
    /// An edge is a path through one op, with its delay.
    pub paths: DiGraph<(), f32>,
    /// For each wire, the longest delay from one of its driver's own registers.
    pub launches: Vec<f32>,
    /// For each wire, the longest delay to one of its reader's own registers.
    pub captures: Vec<f32>,
    /// The device that the delays are for.
    pub target: Target,
    channels: Vec<ChannelId>,
    /// Each channel's valid, and whether it has data.
    first: SecondaryMap<ChannelId, (u32, bool)>,
    /// The op that each inner wire lies in.
    owners: Vec<NodeId>,
}

const SIGNALS: [Signal; 3] = [Signal::Valid, Signal::Data, Signal::Ready];

impl Wires {
    /// `graph` is materialized; `callees` has the paths through each function that it instantiates.
    pub fn of(graph: &Graph, callees: &[Vec<Path>], target: &Target) -> Self {
        let channels = graph.channels().len();
        let mut wires = Self {
            paths: DiGraph::with_capacity(4 * channels, 6 * channels),
            launches: Vec::with_capacity(4 * channels),
            captures: Vec::with_capacity(4 * channels),
            target: *target,
            channels: Vec::with_capacity(channels),
            first: SecondaryMap::with_capacity(channels),
            owners: Vec::new(),
        };
        let nodes = graph.nodes_in_source_order();
        for &id in nodes.iter().flat_map(|(_, node)| node.outputs()) {
            wires.first.insert(id, (wires.count() as u32, graph[id].ty.width() > 0));
            wires.channels.push(id);
            SIGNALS.iter().for_each(|_| wires.add_wire());
        }
        let mut declared = Vec::new();
        for (id, node) in nodes {
            paths::declare(graph, node, callees, target, &mut declared);
            let first_inner = wires.count();
            for Path { from, to, delay } in declared.drain(..) {
                let from = wires.end(id, node, first_inner, from);
                if let (Some(from), Some(to)) = (from, wires.end(id, node, first_inner, to)) {
                    wires.add_path(from, to, delay);
                }
            }
        }
        wires
    }

    pub fn count(&self) -> usize {
        self.paths.node_count()
    }

    pub fn wire(&self, channel: ChannelId, signal: Signal) -> WireId {
        WireId::new(self.first[channel].0 as usize + signal as usize)
    }

    /// Which wire of which channel this is, unless it lies inside an op.
    pub fn signal(&self, wire: WireId) -> Option<(ChannelId, Signal)> {
        let channel = self.channels.get(wire.index() / SIGNALS.len())?;
        Some((*channel, SIGNALS[wire.index() % SIGNALS.len()]))
    }

    /// For each wire, whether it belongs to a channel and passes the test.
    pub fn marked(&self, test: impl Fn(ChannelId, Signal) -> bool) -> Vec<bool> {
        let mut marks = vec![false; self.count()];
        for (own, &channel) in marks.chunks_exact_mut(SIGNALS.len()).zip(&self.channels) {
            own[Signal::Valid as usize] = test(channel, Signal::Valid);
            own[Signal::Data as usize] = test(channel, Signal::Data);
            own[Signal::Ready as usize] = test(channel, Signal::Ready);
        }
        marks
    }

    pub fn driver(&self, graph: &Graph, wire: WireId) -> NodeId {
        match self.signal(wire) {
            Some((channel, Signal::Ready)) => graph.consumer(channel).node,
            Some((channel, Signal::Valid | Signal::Data)) => graph.producer(channel).node,
            None => self.owners[wire.index() - SIGNALS.len() * self.channels.len()],
        }
    }

    pub fn reader(&self, graph: &Graph, wire: WireId) -> NodeId {
        match self.signal(wire) {
            Some((channel, Signal::Ready)) => graph.producer(channel).node,
            Some((channel, Signal::Valid | Signal::Data)) => graph.consumer(channel).node,
            None => self.driver(graph, wire),
        }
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

    fn add_wire(&mut self) {
        self.paths.add_node(());
        self.launches.push(0.0);
        self.captures.push(0.0);
    }

    /// `None` for the data of a channel that has no bits.
    #[inline(always)]
    fn end(&mut self, id: NodeId, node: &Node, first_inner: usize, pin: Pin) -> Option<End> {
        let (channel, signal) = match pin {
            Pin::Register => return Some(End::Register),
            Pin::In(i, signal) => (node.inputs()[i], signal),
            Pin::Out(i, signal) => (node.outputs()[i], signal),
            Pin::Inner(i) => {
                while self.count() <= first_inner + i {
                    self.add_wire();
                    self.owners.push(id);
                }
                return Some(End::Wire(WireId::new(first_inner + i)));
            }
        };
        let exists = signal != Signal::Data || self.first[channel].1;
        exists.then(|| End::Wire(self.wire(channel, signal)))
    }

    fn add_path(&mut self, from: End, to: End, delay: f32) {
        let longest = match (from, to) {
            (End::Wire(from), End::Wire(to)) => {
                self.paths.add_edge(from, to, delay);
                return;
            }
            (End::Register, End::Wire(to)) => &mut self.launches[to.index()],
            (End::Wire(from), End::Register) => &mut self.captures[from.index()],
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
