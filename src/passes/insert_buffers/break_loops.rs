//! Breaks combinational loops, on the channels that carry a value to the next iteration.
//!
//! A register there costs no throughput, and gives the token a slot to wait in. Every such channel
//! of a loop needs that slot, even where fewer registers would break all of the loop's paths.
//!
//! ```text
//! %i = merge %first, %next          =>   %i = merge %first, %back
//! %next = arith.addi %stays, %one        %next = arith.addi %stays, %one
//!                                        %back = buffer [1] seq %next
//! ```

use petgraph::graph::EdgeIndex;
use petgraph::visit::EdgeRef;

use super::{Cut, add_buffer};
use crate::analysis::flow::Flow;
use crate::analysis::loops::Loops;
use crate::analysis::order::{closing_edges, cyclic_components, topological};
use crate::analysis::paths::{Path, Signal};
use crate::analysis::wires::{WireId, Wires};
use crate::graph::{ChannelId, Graph, NodeId, Op, Purpose};
use crate::target::Target;

/// Bounds the search for needless cuts to so many visits for each wire.
const PRUNING_EFFORT: usize = 32;

/// The graph's lazy forks are guarded.
pub fn break_loops(graph: &mut Graph, callees: &[Vec<Path>], target: &Target) {
    let flow = Flow::of(graph);
    let loops = Loops::of(graph, &flow);
    // Only a memory's arbiter has paths that follow no token.
    if loops.all.is_empty() && !graph.nodes().any(|(_, node)| matches!(node.op, Op::Memory(_))) {
        return;
    }
    let wires = &Wires::of(graph, callees, target);
    let components = cyclic_components(&wires.paths);
    let count = wires.paths.node_count();
    let mut cuts = Cuts { wires, component: vec![None; count], is_cut: vec![false; count] };
    for (id, members) in (0..).zip(&components) {
        members.iter().for_each(|wire| cuts.component[wire.index()] = Some(id));
    }
    let mut optional = cuts.cut_back_links(graph, &flow, &loops);
    optional.extend(cuts.cut_the_rest(&components.concat()));
    cuts.prune(optional);
    let channels: Vec<ChannelId> = graph.channels().map(|(id, _)| id).collect();
    for channel in channels {
        let is_cut = |signal| cuts.is_cut[wires.wire(channel, signal).index()];
        let cut = Cut { forward: is_cut(Signal::Valid), backward: is_cut(Signal::Ready) };
        if let Some(kind) = cut.kind() {
            add_buffer(graph, channel, kind, 1, Purpose::BreaksLoop);
        }
    }
}

/// For each unit, whether a token comes to it from the head of a loop with nowhere to wait.
fn reached_without_storage(graph: &Graph, flow: &Flow, loops: &Loops) -> Vec<bool> {
    let mut reached = vec![false; flow.units.node_count()];
    let back = loops.all.iter().filter(|found| found.is_regular).flat_map(|found| &found.back);
    back.for_each(|&link| reached[flow.ends(link).1.index()] = true);
    for unit in topological(&flow.units, |link| !loops.is_back(link)) {
        let op = &graph[flow.units[unit]].op;
        if matches!(op, Op::Buffer(_) | Op::Memory(_) | Op::ExtMemory { .. } | Op::Pipeline(_)) {
            reached[unit.index()] = false;
        } else if reached[unit.index()] {
            let onward = flow.units.edges(unit).filter(|link| !loops.is_back(link.id()));
            onward.for_each(|link| reached[link.target().index()] = true);
        }
    }
    reached
}

/// The wires that one register cuts together.
type Group = (ChannelId, &'static [Signal]);
const FORWARD: &[Signal] = &[Signal::Valid, Signal::Data];
const BACKWARD: &[Signal] = &[Signal::Ready];

struct Cuts<'a> {
    wires: &'a Wires,
    /// For each wire on a loop, the strongly connected component that it is in.
    component: Vec<Option<u32>>,
    is_cut: Vec<bool>,
}

impl Cuts<'_> {
    fn members(&self, (channel, signals): Group) -> impl Iterator<Item = WireId> {
        signals.iter().map(move |&signal| self.wires.wire(channel, signal))
    }

    fn is_cyclic(&self, group: Group) -> bool {
        self.members(group).any(|wire| self.component[wire.index()].is_some())
    }

    fn set(&mut self, (channel, signals): Group, is_cut: bool) {
        for &signal in signals {
            self.is_cut[self.wires.wire(channel, signal).index()] = is_cut;
        }
    }

    /// Returns the cuts that only break a path, and that no token needs as storage.
    fn cut_back_links(&mut self, graph: &Graph, flow: &Flow, loops: &Loops) -> Vec<Group> {
        let unstored = reached_without_storage(graph, flow, loops);
        let mut optional = Vec::new();
        for found in &loops.all {
            let channels: Vec<_> = found.back.iter().map(|&l| flow.channel(l)).collect();
            // A single slot is not room enough: with one on each link, a ring can fill up.
            let is_roomy =
                |node: NodeId| matches!(&graph[node].op, Op::Buffer(b) if b.capacity() > 1);
            let lacks_registers = found.is_regular
                && channels.iter().any(|&channel| self.is_cyclic((channel, FORWARD)));
            for (&link, channel) in found.back.iter().zip(channels) {
                let has_room = is_roomy(graph.producer(channel).node)
                    || is_roomy(graph.consumer(channel).node);
                let is_unstored = found.is_regular && unstored[flow.ends(link).0.index()];
                let needs_room = (lacks_registers || is_unstored) && !has_room;
                for group in [(channel, FORWARD), (channel, BACKWARD)] {
                    let is_cyclic = self.is_cyclic(group);
                    self.set(group, is_cyclic || (needs_room && group.1 == FORWARD));
                    if is_cyclic && !needs_room {
                        optional.push(group);
                    }
                }
            }
        }
        optional
    }

    /// Breaks the loops that follow no cycle of tokens, such as those through a memory's arbiter.
    fn cut_the_rest(&mut self, cyclic: &[WireId]) -> Vec<Group> {
        let paths = &self.wires.paths;
        let mut added = Vec::new();
        loop {
            let is_live = |path: EdgeIndex| {
                let edge = &paths.raw_edges()[path.index()];
                let (from, to) = (edge.source().index(), edge.target().index());
                self.component[from] == self.component[to] && !self.is_cut[from] && !self.is_cut[to]
            };
            let closing = closing_edges(paths, cyclic.iter().copied(), is_live);
            if closing.is_empty() {
                return added;
            }
            for path in closing {
                let start = paths.raw_edges()[path.index()].target();
                let on_channel = match self.wires.signal(start) {
                    None => self.loop_through(start, &mut 0).unwrap_or_default(),
                    Some(_) => vec![start],
                };
                if let Some((channel, signal)) =
                    on_channel.iter().find_map(|&w| self.wires.signal(w))
                {
                    let group = (channel, if signal == Signal::Ready { BACKWARD } else { FORWARD });
                    self.set(group, true);
                    added.push(group);
                }
            }
        }
    }

    fn loop_through(&self, start: WireId, visited: &mut usize) -> Option<Vec<WireId>> {
        self.wires.loop_through(start, |wire| {
            *visited += 1;
            self.component[wire.index()] == self.component[start.index()]
                && !self.is_cut[wire.index()]
        })
    }

    /// Takes back the cuts that others make needless.
    fn prune(&mut self, optional: Vec<Group>) {
        let mut visited = 0;
        for group in optional.into_iter().rev() {
            if visited > PRUNING_EFFORT * self.is_cut.len() {
                return;
            }
            self.set(group, false);
            let mut cyclic = self.members(group).filter(|w| self.component[w.index()].is_some());
            let is_needed = cyclic.any(|wire| self.loop_through(wire, &mut visited).is_some());
            drop(cyclic);
            self.set(group, is_needed);
        }
    }
}
