//! The estimate in the user's terms: source lines, names and rounded numbers.

use serde::Serialize;

use super::diagram::Diagram;
use super::loops::{self, Loop};
use super::names::Names;
use super::paths::{Paths, SourceOp, rounded};
use super::resources::{self, Memory, Unit};
use crate::analysis::estimate::Estimate;
use crate::base::diagnostic::excerpt;
use crate::base::directive::Verdict;
use crate::base::source::Line;
use crate::compile::Circuit;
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
    pub memories: Vec<Memory>,
    pub units: Vec<Unit>,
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

impl<'c> Figures<'c> {
    pub fn of(
        circuit: &'c Circuit,
        estimate: &Estimate,
        diagram: Option<&Diagram>,
        names: &Names,
    ) -> Self {
        let paths = Paths { circuit, diagram };
        let (mut functions, mut loops) = (Vec::new(), Vec::new());
        for (position, own) in estimate.functions.iter().enumerate() {
            let Some(own) = own else { continue };
            loops::add(&mut loops, (position, functions.len()), &own.loops, &paths, names);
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
            memories: resources::memories(circuit, diagram, names),
            units: resources::units(circuit),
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
            Some(_) => format!("loop at line {}", found.line.brief()),
        }
    }
}

impl From<target::Area> for Area {
    fn from(target::Area { luts, flip_flops, dsps, block_rams }: target::Area) -> Self {
        Self { luts, flip_flops, dsps, block_rams }
    }
}
