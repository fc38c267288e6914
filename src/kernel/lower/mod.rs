//! Lowers a prepared kernel to a graph: a pipeline for each task, and the memories and streams
//! around them.

mod assemble;
mod flow;
mod gates;
mod if_convert;
mod memories;
mod streams;

use super::ir::Module;
use crate::base::diagnostic::Diagnostic;
use crate::graph::{self, Graph};
use crate::nest::Nest;
use crate::nest::passes::{self, Tasks};
use crate::schedule;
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
    Ok(lower_nest(nest, module, signature, period, target)?.0)
}

/// `lower`, for a kernel that is a nest already. Also gives the nest as it was scheduled, or as it
/// was split into tasks.
pub fn lower_nest(
    nest: Nest,
    module: &Module,
    signature: &graph::Function,
    period: Option<f32>,
    target: &Target,
) -> Result<(Graph, Nest), Diagnostic> {
    let Tasks { nests, whole } = passes::tasks(nest, target)?;
    let mut tasks = schedule::tasks(nests, period, target)?;
    let graph = assemble(&mut tasks, &module.functions[0], signature);
    Ok((graph, whole.unwrap_or_else(|| tasks.swap_remove(0).nest)))
}
