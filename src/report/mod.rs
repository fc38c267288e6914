//! A circuit's figures and picture: as a page, as JSON, as DOT and as a few lines of text.
//!
//! `figures` puts the estimate in the user's terms, with its `loops`, `paths` and `resources`.
//! `diagram` lists what is drawn, `stages` splits each pipeline into its stages, and `outline` groups
//! them. `run` adds what a simulation saw at its `probes`. The page lays the diagram out in the browser.

mod diagram;
mod dot;
mod figures;
mod loops;
mod names;
mod outline;
mod page;
mod paths;
mod probes;
mod resources;
mod run;
mod stages;
mod summary;
mod table;
mod tally;

use serde::Serialize;

use crate::analysis::estimate::Estimate;
use crate::base::diagnostic::Source;
use crate::base::memory::MemoryKind;
use crate::compile::Circuit;
use crate::cosim::{Bench, Outcome};
use crate::graph::pipeline::Bottleneck;
use crate::interface::Interface;
use crate::model::Model;
use crate::passes::{Context, arbitrate_rams};
use diagram::Diagram;
use figures::Figures;
use names::Names;
use outline::Outline;
use run::Run;

/// Raised when a field of the JSON goes or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Report<'c> {
    version: u32,
    #[serde(flatten)]
    figures: Figures<'c>,
    #[serde(flatten)]
    diagram: Diagram<'c>,
    run: Option<Run>,
    #[serde(skip)]
    outline: Outline,
    #[serde(skip)]
    source: &'c Source,
}

impl<'c> Report<'c> {
    pub fn of(circuit: &'c Circuit) -> Self {
        let (estimate, names, source) = (estimate(circuit), Names::of(circuit), &circuit.source);
        let diagram = Diagram::of(circuit, &estimate, &names);
        let figures = Figures::of(circuit, &estimate, Some(&diagram), &names);
        let outline = Outline::of(&diagram, &figures.loops, &names, source);
        Self { version: VERSION, figures, diagram, run: None, outline, source }
    }

    /// Repeats the run that failed, or else the first, to see what each channel does.
    pub fn add_run(&mut self, bench: &Bench, outcome: &Outcome, model: &mut Model) {
        let Self { diagram, outline, figures, .. } = self;
        self.run = Some(Run::record(diagram, outline, &mut figures.loops, bench, outcome, model));
    }

    pub fn html(&self) -> String {
        page::render(self)
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string") + "\n"
    }

    pub fn dot(&self) -> String {
        dot::Dot(self).to_string()
    }

    pub fn summary(&self) -> String {
        summary::Summary(&self.figures, self.source).to_string()
    }
}

/// The same text as `Report::summary`, without the cost of a diagram.
pub fn summary(circuit: &Circuit) -> String {
    let figures = Figures::of(circuit, &estimate(circuit), None, &Names::of(circuit));
    summary::Summary(&figures, &circuit.source).to_string()
}

/// The wrapper of `--ram-ports` is no part of the design. An arbiter for the same ports stands in
/// for it, in the place of the same node.
fn estimate(circuit: &Circuit) -> Estimate {
    let (top, target) = (circuit.top, circuit.options.target());
    let wrapped = circuit.options.ram_ports.and_then(|ports| {
        let mut design = circuit.design.clone();
        let function = &mut design.functions[top];
        for memory in Interface::of(function).memories {
            function.params[memory.param].memory.kind = match ports {
                1 => MemoryKind::Single,
                _ if memory.stores.is_empty() => MemoryKind::Dual,
                _ => MemoryKind::SimpleDual,
            };
        }
        let mut context = Context { top, target, ..Context::default() };
        arbitrate_rams::run(&mut design, &mut context).ok().map(|()| design)
    });
    let Some(wrapped) = wrapped else { return Estimate::of(&circuit.design, top, &target) };
    let mut estimate = Estimate::of(&wrapped, top, &target);
    // In the wrapper each load keeps to one port, so three loads on two take two cycles.
    let loops = estimate.functions[top].iter_mut().flat_map(|own| &mut own.loops);
    for found in loops.filter(|found| matches!(found.bottleneck, Some(Bottleneck::Ports(_)))) {
        found.interval = found.interval.ceil();
    }
    estimate
}

/// For each function, the position of its first loop in the report's one list of loops.
fn first_loops(estimate: &Estimate) -> Vec<usize> {
    let counts = estimate.functions.iter().map(|own| own.as_ref().map_or(0, |own| own.loops.len()));
    counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect()
}
