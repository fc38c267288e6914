//! Splits the flow into single-rate regions, at the links where tokens enter and leave loops.
//!
//! The units of one region fire once for each iteration of one loop, or for each set of inputs,
//! unless a branch passes them by.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::copies::origin;
use super::flow::{Flow, Link, Unit};
use super::loops::Loops;
use crate::graph::{Graph, Op};

pub struct Regions {
    /// For each unit.
    pub region: Vec<u32>,
    /// For each region, whether it waits for a loop inside it.
    pub is_outer: Vec<bool>,
    /// For each link, whether it joins units of one rate.
    pub is_single_rate: Vec<bool>,
    /// Every unit, after its parent in a spanning tree of its region.
    pub tree: Vec<(Unit, Option<Link>)>,
}

impl Regions {
    pub fn of(graph: &Graph, flow: &Flow, loops: &Loops) -> Self {
        let (entries, exits) = (entries(graph, flow, loops), exits(graph, flow, loops));
        let mut is_single_rate = vec![true; flow.units.edge_count()];
        let apart = entries.iter().chain(&exits).copied().chain(kernel_traffic(graph, flow, loops));
        apart.for_each(|link| is_single_rate[link.index()] = false);
        let region = vec![u32::MAX; flow.units.node_count()];
        let mut regions = Self { region, is_outer: Vec::new(), is_single_rate, tree: Vec::new() };
        for root in flow.units.node_indices() {
            if regions.region[root.index()] == u32::MAX {
                regions.grow(flow, root);
            }
        }
        let outside_in = entries.iter().map(|&link| flow.ends(link));
        let inside_out = exits.iter().map(|&link| flow.ends(link));
        for (outer, inner) in outside_in.chain(inside_out.map(|(from, to)| (to, from))) {
            let (outer, inner) = (regions.region[outer.index()], regions.region[inner.index()]);
            regions.is_outer[outer as usize] |= outer != inner;
        }
        regions
    }

    pub fn of_unit(&self, unit: Unit) -> usize {
        self.region[unit.index()] as usize
    }

    fn grow(&mut self, flow: &Flow, root: Unit) {
        let (id, mut next) = (self.is_outer.len() as u32, self.tree.len());
        self.is_outer.push(false);
        self.region[root.index()] = id;
        self.tree.push((root, None));
        while let Some(&(unit, _)) = self.tree.get(next) {
            next += 1;
            for direction in [Outgoing, Incoming] {
                for link in flow.units.edges_directed(unit, direction) {
                    let other = if direction == Outgoing { link.target() } else { link.source() };
                    if self.is_single_rate[link.id().index()]
                        && self.region[other.index()] == u32::MAX
                    {
                        self.region[other.index()] = id;
                        self.tree.push((other, Some(link.id())));
                    }
                }
            }
        }
    }

    /// For each link, whether a second route joins its ends within the region, in any direction.
    /// Only on such links can tokens be made to wait for others of their own set.
    pub fn reconverging(&self, flow: &Flow) -> Vec<bool> {
        let mut found = self.is_single_rate.clone();
        self.tree.iter().filter_map(|(_, link)| *link).for_each(|l| found[l.index()] = false);
        // Finds the bridges by hashing: each link outside the spanning tree XORs a random number
        // into both its ends. Below a bridge both ends of every such link are met, and cancel.
        let mut marks = vec![0u64; flow.units.node_count()];
        let mut numbers = fastrand::Rng::with_seed(0);
        for link in flow.units.edge_references().filter(|link| found[link.id().index()]) {
            let mark = numbers.u64(..);
            marks[link.source().index()] ^= mark;
            marks[link.target().index()] ^= mark;
        }
        for &(unit, link) in self.tree.iter().rev() {
            if let Some(link) = link {
                found[link.index()] = marks[unit.index()] != 0;
                marks[flow.other_end(link, unit).index()] ^= marks[unit.index()];
            }
        }
        found
    }
}

/// The links by which tokens enter the merges and muxes at the head of a loop.
fn entries(graph: &Graph, flow: &Flow, loops: &Loops) -> Vec<Link> {
    let back = loops.all.iter().filter(|found| found.is_regular).flat_map(|found| &found.back);
    let mut headers: Vec<_> = back.map(|&link| flow.port(link).node).collect();
    headers.sort_unstable();
    headers.dedup();
    let choices = headers.into_iter().flat_map(|node| {
        let first = usize::from(matches!(graph[node].op, Op::Mux));
        (first..graph[node].inputs().len()).map(move |input| flow.link(node, input))
    });
    choices.filter(|&link| !loops.is_back(link)).collect()
}

/// The links by which tokens leave a loop. A condition's side is an exit if no branch on that
/// condition keeps its token in the loop on that side, and some branch does on the other.
fn exits(graph: &Graph, flow: &Flow, loops: &Loops) -> Vec<Link> {
    if loops.all.is_empty() {
        return Vec::new();
    }
    let mut sides = Vec::new();
    // For each condition and side, the innermost loop in which some branch keeps its token.
    let mut kept_in: FxHashMap<_, [Option<u32>; 2]> = FxHashMap::default();
    for (id, node) in graph.nodes().filter(|(_, node)| matches!(node.op, Op::CondBranch)) {
        let (unit, condition) = (flow.unit(id), origin(graph, node.inputs()[0]));
        for link in flow.units.edges(unit) {
            let side = graph.producer(flow.channel(link.id())).index as usize;
            let around = loops.around(link.target()).filter(|&outer| {
                let is_own = loops.around(unit).any(|own| own == outer);
                is_own && !matches!(graph[loops.all[outer as usize].head].op, Op::Buffer(_))
            });
            let kept = &mut kept_in.entry(condition).or_default()[side];
            *kept = around.max().max(*kept);
            sides.push((link.id(), condition, side));
        }
    }
    sides.retain(|(_, condition, side)| kept_in[condition][*side] < kept_in[condition][1 - side]);
    sides.into_iter().map(|(link, ..)| link).collect()
}

/// The links between a lowered kernel and its memories, whose timing is the kernel's business.
fn kernel_traffic(graph: &Graph, flow: &Flow, loops: &Loops) -> Vec<Link> {
    let kernels = graph.nodes().filter(|(_, node)| super::is_kernel(&node.op));
    let links = kernels.flat_map(|(id, _)| {
        let around = [Outgoing, Incoming].map(|way| flow.units.edges_directed(flow.unit(id), way));
        around.into_iter().flatten()
    });
    let on_cycle = |unit: Unit| loops.innermost[unit.index()].is_some();
    links
        .filter(|link| on_cycle(link.source()) && on_cycle(link.target()))
        .map(|l| l.id())
        .collect()
}
