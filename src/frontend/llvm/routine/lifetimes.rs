//! Liveness analysis of local variables, on the markers `llvm.lifetime.start` and `llvm.lifetime.end`.
//!
//! A variable is live wherever some path leads from a start without passing an end. No value in it
//! outlasts an end, so two variables that are nowhere both live may lie in one memory.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Point, Routine};
use crate::syntax::llvm::{LocalId, Op};

/// The points at which a variable is live. They fall into *phases*: each outermost loop within the
/// lifetime is one, and so is each instruction outside those.
pub struct Lifetime {
    phases: FxHashMap<Point, usize>,
    /// By phase.
    is_loop: Vec<bool>,
}

impl Lifetime {
    /// Nothing unless the local is an `alloca` with markers.
    pub fn of(routine: &Routine, local: LocalId) -> Option<Self> {
        let (block, position) = routine.locals[local.index()].definition?;
        let action = &routine.blocks[block].instructions[position].action;
        let markers = &routine.locals[local.index()].markers;
        if markers.is_empty() || !matches!(action, Action::Plain(Op::Alloca { .. })) {
            return None;
        }
        let marked = |starts: bool| {
            markers.iter().filter(move |own| own.starts == starts).map(|own| own.before)
        };
        let ends = FxHashSet::from_iter(marked(false));
        let (mut graph, mut nodes) = (DiGraph::<Point, ()>::new(), FxHashMap::default());
        let mut node = |graph: &mut DiGraph<Point, ()>, point: Point| {
            *nodes.entry(point).or_insert_with(|| graph.add_node(point))
        };
        for start in marked(true) {
            node(&mut graph, start);
        }
        // The graph's nodes are also the worklist.
        for from in (0..).map(NodeIndex::new) {
            let Some(&point) = graph.node_weight(from) else { break };
            for next in successors(routine, point).into_iter().filter(|own| !ends.contains(own)) {
                let to = node(&mut graph, next);
                graph.add_edge(from, to, ());
            }
        }
        let (components, mut phases) = (kosaraju_scc(&graph), FxHashMap::default());
        for (phase, members) in components.iter().enumerate() {
            phases.extend(members.iter().map(|&member| (graph[member], phase)));
        }
        Some(Self { phases, is_loop: components.iter().map(|members| members.len() > 1).collect() })
    }

    /// In no particular order.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Point> {
        self.phases.keys().copied()
    }

    /// Nothing where the variable is dead.
    pub fn phase(&self, point: Point) -> Option<usize> {
        self.phases.get(&point).copied()
    }

    /// Whether the point is in a loop that runs within the lifetime.
    pub fn repeats(&self, point: Point) -> bool {
        self.phase(point).is_some_and(|phase| self.is_loop[phase])
    }
}

fn successors(routine: &Routine, (block, position): Point) -> Vec<Point> {
    let own = &routine.blocks[block];
    match position < own.instructions.len() {
        true => vec![(block, position + 1)],
        false => own.exit.targets().into_iter().map(|target| (target, 0)).collect(),
    }
}
