//! Lowers a prepared kernel to a graph: a pipeline for each task, and the memories and streams
//! around them.

mod assemble;
mod gates;
mod if_convert;
mod memories;
mod streams;
mod supplied;
mod verdicts;
mod wishes;

use std::collections::BTreeMap;

use super::ir::Module;
use crate::base::diagnostic::Diagnostic;
use crate::base::directive::Verdict;
use crate::explore::{Choices, explore};
use crate::graph::{self, Graph};
use crate::nest::passes::{self, Tasks};
use crate::nest::{Nest, Storage};
use crate::target::Target;
use assemble::assemble;
pub use if_convert::if_convert;

/// `module` is what `prepare` gives, and `signature` the function that the graph will be the body
/// of. Without a period, the one with the shortest estimated run time is taken.
pub fn lower(
    module: &Module,
    signature: &graph::Function,
    period: Option<f32>,
    target: &Target,
) -> Result<Graph, Diagnostic> {
    let nest = if_convert(module, signature)?;
    Ok(lower_nest(nest, module, signature, period, target)?.graph)
}

pub struct Lowered {
    pub graph: Graph,
    /// As it was scheduled, or as it was split into tasks.
    pub nest: Nest,
    /// Of each memory argument, by its position. A directive or the budget may have added some.
    pub banks: BTreeMap<usize, u32>,
    pub verdicts: Vec<Verdict>,
    pub choices: Choices,
}

/// `lower`, for a kernel that is a nest already.
pub fn lower_nest(
    nest: Nest,
    module: &Module,
    signature: &graph::Function,
    period: Option<f32>,
    target: &Target,
) -> Result<Lowered, Diagnostic> {
    let Tasks { nests, whole } = passes::tasks(nest, target)?;
    let failures = verdicts::overlap_failures(&module.functions[0], &nests, target);
    let (mut tasks, choices) = explore(nests, period, target)?;
    let verdicts = verdicts::verdicts(&module.functions[0], &tasks, failures);
    let mut banks = BTreeMap::<usize, u32>::new();
    for memory in tasks.iter().flat_map(|task| &task.nest.memories) {
        if let Storage::Argument { position, bank } = memory.storage {
            let count = banks.entry(position).or_default();
            *count = (bank + 1).max(*count);
        }
    }
    let graph = assemble(&mut tasks, &module.functions[0], signature);
    let nest = whole.unwrap_or_else(|| tasks.swap_remove(0).nest);
    Ok(Lowered { graph, nest, banks, verdicts, choices })
}
