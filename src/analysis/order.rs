//! Orders and components of directed graphs, none of them found by recursion.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

/// A topological order over the kept edges. Vertices on a cycle of kept edges, or behind one, are
/// left out.
pub fn topological<N, E>(
    graph: &DiGraph<N, E>,
    keep: impl Fn(EdgeIndex) -> bool,
) -> Vec<NodeIndex> {
    if graph.edge_references().all(|edge| edge.source() < edge.target() || !keep(edge.id())) {
        return graph.node_indices().collect();
    }
    let mut waiting = vec![0u32; graph.node_count()];
    for edge in graph.edge_references().filter(|edge| keep(edge.id())) {
        waiting[edge.target().index()] += 1;
    }
    // Depth first, since neighbours tend to lie close in memory.
    let mut free: Vec<_> = graph.node_indices().rev().filter(|v| waiting[v.index()] == 0).collect();
    let mut order = Vec::with_capacity(graph.node_count());
    while let Some(vertex) = free.pop() {
        order.push(vertex);
        for edge in graph.edges(vertex).filter(|edge| keep(edge.id())) {
            waiting[edge.target().index()] -= 1;
            if waiting[edge.target().index()] == 0 {
                free.push(edge.target());
            }
        }
    }
    order
}

/// The strongly connected components that hold a cycle, upstream ones first.
pub fn cyclic_components<N, E>(graph: &DiGraph<N, E>) -> Vec<Vec<NodeIndex>> {
    if topological(graph, |_| true).len() == graph.node_count() {
        return Vec::new();
    }
    let mut components = kosaraju_scc(graph);
    components.retain(|members| members.len() > 1 || graph.contains_edge(members[0], members[0]));
    components.reverse();
    components
}

/// The back edges of a depth-first search from `roots` over the kept edges. Without them, what the
/// roots reach has no cycle.
pub fn closing_edges<N, E>(
    graph: &DiGraph<N, E>,
    roots: impl IntoIterator<Item = NodeIndex>,
    keep: impl Fn(EdgeIndex) -> bool,
) -> Vec<EdgeIndex> {
    // For each vertex seen, whether it is on the path.
    let mut seen = rustc_hash::FxHashMap::default();
    let (mut closing, mut path) = (Vec::new(), Vec::new());
    for root in roots {
        if *seen.entry(root).or_insert(true) {
            path.push((root, graph.edges(root)));
        }
        while let Some((vertex, edges)) = path.last_mut() {
            let Some(edge) = edges.find(|edge| keep(edge.id())) else {
                seen.insert(*vertex, false);
                path.pop();
                continue;
            };
            match seen.get(&edge.target()) {
                Some(true) => closing.push(edge.id()),
                Some(false) => {}
                None => {
                    seen.insert(edge.target(), true);
                    path.push((edge.target(), graph.edges(edge.target())));
                }
            }
        }
    }
    closing
}
