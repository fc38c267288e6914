//! Finds a graph's loops, their nesting, and the links that carry tokens from one iteration to
//! the next. Without those links the flow has no cycle.
//!
//! A strongly connected component of the flow is a loop. Its back links are the ones that return to
//! the merges and muxes through which tokens enter it. What stays strongly connected without them
//! is an inner loop.

use petgraph::Direction::Incoming;
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::origin;
use super::flow::{Flow, Link, Unit};
use super::order::{closing_edges, cyclic_components};
use crate::graph::{ChannelId, Graph, NodeId, Op};

/// Loops nested deeper than this count as one, which keeps the search linear.
const DEEPEST_NEST: usize = 24;

pub struct Loop {
    /// The op that decides whether tokens enter or go round.
    pub head: NodeId,
    pub parent: Option<usize>,
    /// How many loops are around it.
    pub depth: usize,
    pub back: Vec<Link>,
    /// Whether the back links end at merges, muxes or initial tokens. If not they are arbitrary.
    pub is_regular: bool,
}

pub struct Loops {
    /// Outer before inner.
    pub all: Vec<Loop>,
    /// For each link, the loop whose back link it is.
    pub closes: Vec<Option<u32>>,
    /// For each unit, the innermost loop on whose cycles it lies.
    pub innermost: Vec<Option<u32>>,
}

impl Loops {
    pub fn of(graph: &Graph, flow: &Flow) -> Self {
        let (units, links) = (flow.units.node_count(), flow.units.edge_count());
        let loops =
            Self { all: Vec::new(), closes: vec![None; links], innermost: vec![None; units] };
        let outermost = cyclic_components(&flow.units);
        if outermost.is_empty() {
            return loops;
        }
        let mut search = Search {
            graph,
            flow,
            steered: muxes_by_select(graph),
            loops,
            position: vec![None; units],
            opened: vec![false; links],
        };
        let mut pending: Vec<_> = outermost.into_iter().rev().map(|part| (part, 0)).collect();
        while let Some((part, depth)) = pending.pop() {
            let nested = search.open(&part, depth);
            pending.extend(nested.into_iter().rev().map(|part| (part, depth + 1)));
        }
        search.loops
    }

    /// The loops on whose cycles the unit lies, from the innermost out.
    pub fn around(&self, unit: Unit) -> impl Iterator<Item = u32> {
        let parent = |&id: &u32| self.all[id as usize].parent.map(|parent| parent as u32);
        std::iter::successors(self.innermost[unit.index()], parent)
    }

    pub fn is_back(&self, link: Link) -> bool {
        self.closes[link.index()].is_some()
    }
}

/// The muxes, under the channel that their selects repeat.
fn muxes_by_select(graph: &Graph) -> FxHashMap<ChannelId, Vec<NodeId>> {
    let mut steered: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (id, node) in graph.nodes().filter(|(_, node)| matches!(node.op, Op::Mux)) {
        steered.entry(origin(graph, node.inputs()[0])).or_default().push(id);
    }
    steered
}

struct Search<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    steered: FxHashMap<ChannelId, Vec<NodeId>>,
    loops: Loops,
    /// Each unit's position in the strongly connected component that is being split.
    position: Vec<Option<u32>>,
    /// Back links that no longer count as connections.
    opened: Vec<bool>,
}

impl Search<'_> {
    /// Takes the back links out of a strongly connected part, and returns the parts that remain.
    fn open(&mut self, part: &[Unit], depth: usize) -> Vec<Vec<Unit>> {
        (0..).zip(part).for_each(|(i, unit)| self.position[unit.index()] = Some(i));
        let entering = part.iter().flat_map(|&unit| self.flow.units.edges_directed(unit, Incoming));
        let links: Vec<Link> = entering.map(|e| e.id()).filter(|&l| self.is_inside(l)).collect();
        let known = links.iter().filter_map(|link| self.loops.closes[link.index()]).min();
        let id = match known {
            Some(id) if depth < DEEPEST_NEST => id,
            _ => self.add_loop(part, depth),
        };
        let mut rest = DiGraph::<(), ()>::with_capacity(part.len(), links.len());
        for unit in part {
            self.loops.innermost[unit.index()] = Some(id);
            rest.add_node(());
        }
        for link in links {
            let closes = self.loops.closes[link.index()];
            self.opened[link.index()] = closes.is_some_and(|c| c == id || depth >= DEEPEST_NEST);
            let (from, to) = self.flow.ends(link);
            if let (Some(from), Some(to)) = (self.position[from.index()], self.position[to.index()])
                && !self.opened[link.index()]
            {
                rest.add_edge(from.into(), to.into(), ());
            }
        }
        part.iter().for_each(|unit| self.position[unit.index()] = None);
        let nested = cyclic_components(&rest).into_iter();
        nested.map(|members| members.iter().map(|i| part[i.index()]).collect()).collect()
    }

    fn is_inside(&self, link: Link) -> bool {
        let (from, to) = self.flow.ends(link);
        let inside = |unit: Unit| self.position[unit.index()].is_some();
        inside(from) && inside(to) && !self.opened[link.index()]
    }

    fn add_loop(&mut self, part: &[Unit], depth: usize) -> u32 {
        let mut units = part.to_vec();
        units.sort_unstable();
        let nodes: Vec<NodeId> = units.iter().map(|&unit| self.flow.units[unit]).collect();
        let ways = [Self::steered_headers, Self::initial_tokens, Self::lone_muxes];
        let regular = ways.iter().filter(|_| depth < DEEPEST_NEST).find_map(|way| {
            Some(way(self, &nodes)).filter(|back| back.iter().any(|&link| self.is_inside(link)))
        });
        let is_regular = regular.is_some();
        let mut back = regular.unwrap_or_else(|| {
            closing_edges(&self.flow.units, units.iter().copied(), |link| self.is_inside(link))
        });
        let id = self.loops.all.len() as u32;
        back.retain(|link| self.loops.closes[link.index()].replace(id).is_none());
        let head = back.first().map_or(nodes[0], |&link| self.flow.port(link).node);
        let parent = self.loops.innermost[part[0].index()].map(|id| id as usize);
        let depth = parent.map_or(0, |parent| self.loops.all[parent].depth + 1);
        self.loops.all.push(Loop { head, parent, depth, back, is_regular });
        id
    }

    /// Among a node's inputs from `first` on, the positions of those that come from inside the
    /// part. Empty unless another comes from outside.
    fn returning(&self, node: NodeId, first: usize) -> Vec<usize> {
        let inputs = first..self.graph[node].inputs().len();
        let inside: Vec<usize> =
            inputs.clone().filter(|&i| self.is_inside(self.flow.link(node, i))).collect();
        if inside.len() == inputs.len() { Vec::new() } else { inside }
    }

    /// Merges with an entry, and muxes that initial tokens steer to their entry. Every mux with
    /// the same select belongs to the loop, whether or not it lies on a cycle.
    fn steered_headers(&self, nodes: &[NodeId]) -> Vec<Link> {
        let (mut back, mut seen) = (Vec::new(), FxHashSet::default());
        for &id in nodes {
            let node = &self.graph[id];
            let (select, choices) = match node.op {
                Op::Merge | Op::ControlMerge => {
                    let choices = self.returning(id, 0);
                    back.extend(choices.iter().map(|&i| self.flow.link(id, i)));
                    let Some(&index) = node.outputs().get(1) else { continue };
                    (index, choices)
                }
                Op::Mux => {
                    let select = origin(self.graph, node.inputs()[0]);
                    let steering = self.graph.producer(select).node;
                    if !self.has_initial_tokens(steering) || !seen.insert(select) {
                        continue;
                    }
                    let choices = self.choices_after_entry(id, steering, select);
                    if !choices.is_empty() {
                        back.push(self.flow.link(id, choices[0] + 1));
                        back.push(self.flow.link(steering, 0));
                    }
                    (select, choices)
                }
                _ => continue,
            };
            for &mux in self.steered.get(&select).into_iter().flatten() {
                let inputs = self.graph[mux].inputs().len();
                let present = choices.iter().map(|i| i + 1).take_while(|&i| i < inputs);
                back.extend(present.map(|i| self.flow.link(mux, i)));
            }
        }
        back
    }

    /// The choices of `mux` that no initial select names, provided that those named come from
    /// outside the part at every mux with that select.
    fn choices_after_entry(&self, mux: NodeId, steering: NodeId, select: ChannelId) -> Vec<usize> {
        let Op::Buffer(buffer) = &self.graph[steering].op else { return Vec::new() };
        let entry = buffer.initial[0].low_word() as usize;
        let enters = |&mux: &NodeId| {
            entry < self.graph[mux].inputs().len() - 1
                && !self.is_inside(self.flow.link(mux, entry + 1))
        };
        let is_header = self.steered[&select].iter().all(enters);
        (0..self.graph[mux].inputs().len() - 1).filter(|&i| is_header && i != entry).collect()
    }

    fn has_initial_tokens(&self, node: NodeId) -> bool {
        matches!(&self.graph[node].op, Op::Buffer(buffer) if !buffer.initial.is_empty())
    }

    fn initial_tokens(&self, nodes: &[NodeId]) -> Vec<Link> {
        let buffers = nodes.iter().filter(|&&node| self.has_initial_tokens(node));
        buffers.map(|&node| self.flow.link(node, 0)).filter(|&l| self.is_inside(l)).collect()
    }

    /// Muxes that have an entry and take their select from outside.
    fn lone_muxes(&self, nodes: &[NodeId]) -> Vec<Link> {
        let muxes = nodes.iter().filter(|&&node| {
            matches!(self.graph[node].op, Op::Mux) && !self.is_inside(self.flow.link(node, 0))
        });
        let links = |&mux| self.returning(mux, 1).into_iter().map(move |i| self.flow.link(mux, i));
        muxes.flat_map(links).collect()
    }
}
