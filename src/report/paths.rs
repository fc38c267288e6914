//! A critical path or a recurrence, as ops of the source.

use serde::Serialize;

use super::diagram::Diagram;
use crate::base::diagnostic::{Span, excerpt};
use crate::base::source::Line;
use crate::compile::Circuit;
use crate::graph::{NodeId, pipeline};

/// One op of the source on a path, however many pieces it was cut into.
#[derive(Serialize)]
pub struct SourceOp {
    pub op: &'static str,
    pub name: Option<String>,
    #[serde(flatten)]
    pub line: Line,
    pub delay_ns: f32,
    /// Positions in the diagram.
    pub nodes: Vec<usize>,
    #[serde(skip)]
    pub span: Span,
}

pub struct Paths<'a> {
    pub circuit: &'a Circuit,
    pub diagram: Option<&'a Diagram<'a>>,
}

impl Paths<'_> {
    pub fn steps(&self, function: usize, path: &[(NodeId, pipeline::PathOp)]) -> Vec<SourceOp> {
        let ops = path.chunk_by(|(a, first), (b, second)| a == b && first.span == second.span);
        ops.map(|pieces| self.step(function, pieces)).collect()
    }

    fn step(&self, function: usize, pieces: &[(NodeId, pipeline::PathOp)]) -> SourceOp {
        let slowest = pieces.iter().max_by(|a, b| a.1.delay.total_cmp(&b.1.delay));
        let (node, slowest) = slowest.expect("a chunk is not empty");
        let drawn = self.diagram.map(|diagram| diagram.nodes_of(function, *node, slowest.span));
        SourceOp {
            op: slowest.op,
            name: pieces.iter().rev().find_map(|(_, piece)| piece.name.as_ref()).map(excerpt),
            line: self.circuit.source.line(slowest.span),
            delay_ns: rounded(pieces.iter().map(|(_, piece)| piece.delay).sum()),
            nodes: drawn.unwrap_or_default(),
            span: slowest.span,
        }
    }
}

/// To two decimals.
pub fn rounded(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}
