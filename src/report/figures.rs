//! The estimate in the user's terms: source lines, names and rounded numbers.

use serde::Serialize;

use super::diagram::Diagram;
use crate::analysis::estimate::{Estimate, LoopEstimate};
use crate::base::diagnostic::{Span, excerpt};
use crate::base::directive::Verdict;
use crate::base::source::Line;
use crate::compile::Circuit;
use crate::graph::pipeline::Bottleneck;
use crate::graph::{NodeId, pipeline};
use crate::{explore, target};

#[derive(Serialize)]
pub struct Figures<'c> {
    pub file: &'c str,
    pub top: &'c str,
    /// The FPGA family that the estimates are for.
    pub target: &'static str,
    pub period_ns: f32,
    pub area: Area,
    pub latency: u32,
    pub critical_path: Vec<SourceOp>,
    pub functions: Vec<Function<'c>>,
    /// Each function's stream of inputs, then its loops, outer before inner.
    pub loops: Vec<Loop>,
    pub directives: Vec<Directive<'c>>,
    /// What the search has chosen, and what keeps a design with a budget from being faster.
    pub choices: Vec<Remark<'c>>,
    pub stopped_by: Option<Remark<'c>>,
}

#[derive(Serialize)]
pub struct Remark<'c> {
    /// Of the loop that it is about, if any.
    #[serde(flatten)]
    pub line: Option<Line>,
    pub text: &'c str,
}

#[derive(Serialize)]
pub struct Directive<'c> {
    #[serde(flatten)]
    pub line: Line,
    pub text: &'c str,
    pub met: bool,
    /// Why not.
    pub cause: Option<&'c str>,
}

#[derive(Serialize)]
pub struct Area {
    pub luts: u64,
    pub flip_flops: u64,
    pub dsps: u64,
    pub block_rams: u64,
}

#[derive(Serialize)]
pub struct Function<'c> {
    pub name: &'c str,
    area: Area,
    latency: u32,
}

#[derive(Serialize)]
pub struct Loop {
    pub function: usize,
    /// Absent for a function's stream of inputs.
    pub parent: Option<usize>,
    #[serde(flatten)]
    pub line: Line,
    pub trips: Option<u64>,
    pub interval: f32,
    pub lacks_room: bool,
    pub recurrence: Vec<SourceOp>,
    /// Absent at one cycle an iteration.
    pub limit: Option<Limit>,
}

/// What sets a loop's interval.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Limit {
    Ports { memory: String },
    Operator { operator: String },
    Recurrence,
    Room,
}

impl Limit {
    fn of(found: &LoopEstimate) -> Option<Self> {
        Some(match &found.bottleneck {
            Some(Bottleneck::Ports(memory)) => Self::Ports { memory: memory.to_string() },
            Some(Bottleneck::Operator(name)) => Self::Operator { operator: name.to_string() },
            _ if found.interval <= 1.0 => return None,
            _ if found.lacks_room => Self::Room,
            Some(Bottleneck::Recurrence) | None => Self::Recurrence,
        })
    }
}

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

impl<'c> Figures<'c> {
    pub fn of(circuit: &'c Circuit, estimate: &Estimate, diagram: Option<&Diagram>) -> Self {
        let paths = Paths { circuit, diagram };
        let (mut functions, mut loops) = (Vec::new(), Vec::new());
        for (position, own) in estimate.functions.iter().enumerate() {
            let Some(own) = own else { continue };
            let (function, first) = (functions.len(), loops.len());
            let describe = |found: &LoopEstimate| Loop {
                function,
                parent: found.parent.map(|parent| first + parent),
                line: circuit.source.line(found.span),
                trips: found.trips,
                interval: rounded(found.interval),
                lacks_room: found.lacks_room,
                limit: Limit::of(found),
                recurrence: paths.steps(position, &found.recurrence),
            };
            loops.extend(own.loops.iter().map(describe));
            let name = &circuit.design.functions[position].name;
            functions.push(Function { name, area: own.area.into(), latency: own.latency });
        }
        let remark = |remark: &'c explore::Remark| Remark {
            line: remark.span.map(|span| circuit.source.line(span)),
            text: &remark.text,
        };
        let directive = |verdict: &'c Verdict| Directive {
            line: circuit.source.line(verdict.span),
            text: &verdict.text,
            met: verdict.failure.is_none(),
            cause: verdict.failure.as_deref(),
        };
        Self {
            file: circuit.source.name(),
            top: &circuit.design.functions[circuit.top].name,
            target: circuit.options.target.name(),
            period_ns: rounded(estimate.critical.period),
            area: estimate.area.into(),
            latency: estimate.functions[circuit.top].as_ref().map_or(0, |top| top.latency),
            critical_path: paths.steps(estimate.critical.function, &estimate.critical.steps),
            functions,
            loops,
            directives: circuit.verdicts.iter().map(directive).collect(),
            choices: circuit.choices.made.iter().map(remark).collect(),
            stopped_by: circuit.choices.limit.as_ref().map(remark),
        }
    }

    /// Such as `@gcd` or `loop at line 8`.
    pub fn title(&self, found: &Loop) -> String {
        match found.parent {
            None => format!("@{}", excerpt(self.functions[found.function].name)),
            Some(_) => format!("loop at line {}", found.line),
        }
    }
}

impl Loop {
    /// Such as `3 cycles an iteration`.
    pub fn rate(&self) -> String {
        let cycles = if self.interval == 1.0 { "cycle" } else { "cycles" };
        let each = if self.parent.is_some() { "iteration" } else { "input" };
        format!("{} {cycles} an {each}", self.interval)
    }
}

struct Paths<'a> {
    circuit: &'a Circuit,
    diagram: Option<&'a Diagram<'a>>,
}

impl Paths<'_> {
    fn steps(&self, function: usize, path: &[(NodeId, pipeline::PathOp)]) -> Vec<SourceOp> {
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

impl From<target::Area> for Area {
    fn from(target::Area { luts, flip_flops, dsps, block_rams }: target::Area) -> Self {
        Self { luts, flip_flops, dsps, block_rams }
    }
}

fn rounded(value: f32) -> f32 {
    (value * 100.0).round() / 100.0
}
