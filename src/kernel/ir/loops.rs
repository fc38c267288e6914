//! Finds the loops of a control-flow graph, one level at a time.
//!
//! A loop is a strongly connected set of blocks, and its headers are all the blocks at which it can
//! be entered. Irreducible flow is then only a loop with more than one header.

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BlockId, Function};
use crate::base::diagnostic::Span;

pub enum Piece {
    Block(BlockId),
    Loop(Region),
}

/// Both lists are sorted.
pub struct Region {
    pub blocks: Vec<BlockId>,
    pub headers: Vec<BlockId>,
}

impl Region {
    /// A loop stands at its test: the one that branches back, or else its header's. Without either it
    /// stands at its jump back, since the header may end in a branch of the body or of a callee.
    pub fn span(&self, function: &Function) -> Span {
        let blocks = self.blocks.iter().map(|block| &function.blocks[block.index()]);
        let mut latches =
            blocks.filter(|block| block.exit.edges().any(|edge| self.is_header(edge.target)));
        let header = &function.blocks[self.headers[0].index()];
        let leaves = header.exit.edges().any(|edge| !self.blocks.contains(&edge.target));
        let test = latches.clone().rfind(|block| block.exit.edges().count() > 1);
        test.or(leaves.then_some(header)).or(latches.next_back()).unwrap_or(header).span
    }

    pub fn whole(function: &Function) -> Self {
        Self {
            blocks: (0..function.blocks.len()).map(BlockId::new).collect(),
            headers: vec![BlockId::new(0)],
        }
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.headers.binary_search(&block).is_ok()
    }

    /// The blocks and inner loops of one iteration, each after all that can lead to it.
    pub fn parts(&self, function: &Function) -> Vec<Piece> {
        let mut graph = DiGraph::<BlockId, ()>::new();
        let nodes: FxHashMap<BlockId, NodeIndex> =
            self.blocks.iter().map(|&b| (b, graph.add_node(b))).collect();
        for &block in &self.blocks {
            let forward = function.blocks[block.index()]
                .exit
                .edges()
                .filter(|edge| !self.is_header(edge.target));
            for &target in forward.filter_map(|edge| nodes.get(&edge.target)) {
                graph.add_edge(nodes[&block], target, ());
            }
        }
        let part = |mut members: Vec<NodeIndex>| match members[..] {
            [only] if !graph.contains_edge(only, only) => Piece::Block(graph[only]),
            _ => {
                members.sort();
                let inside: FxHashSet<NodeIndex> = members.iter().copied().collect();
                let is_entered = |&&member: &&NodeIndex| {
                    graph
                        .neighbors_directed(member, petgraph::Incoming)
                        .any(|from| !inside.contains(&from))
                };
                let headers =
                    members.iter().filter(is_entered).map(|&member| graph[member]).collect();
                Piece::Loop(Region {
                    blocks: members.iter().map(|&member| graph[member]).collect(),
                    headers,
                })
            }
        };
        petgraph::algo::kosaraju_scc(&graph).into_iter().rev().map(part).collect()
    }
}
