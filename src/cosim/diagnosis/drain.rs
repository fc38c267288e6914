//! Whether a model ends a run empty, so that no buffer's size decides how many tokens come out.

use crate::cosim::running::run::{Ending, Plan};
use crate::graph::Op;
use crate::graph::flat::FlatNode;
use crate::model::Model;

/// Runs `model`, and says whether it takes every input, gives every token that is due, and keeps
/// no more tokens than it started with.
pub fn drains(plan: &Plan, model: &mut Model) -> bool {
    let trace = plan.run(model);
    let mut inputs = trace.record.taken.iter().zip(&plan.stimulus.channels);
    matches!(trace.ending, Ending::Repeats(_) | Ending::Silent)
        && plan.is_met_by(&trace.record.arrivals)
        && inputs.all(|(&taken, tokens)| taken == tokens.len())
        && !holds_tokens(model)
}

fn holds_tokens(model: &Model) -> bool {
    let nodes = &model.flat().nodes;
    // An initial token may rest in another buffer of its ring, so only the sums are compared.
    let initial = nodes.iter().filter_map(|node| match node.op {
        Op::Buffer(buffer) => Some(buffer.initial.len() as u64),
        _ => None,
    });
    let buffered: u64 = model.buffered().map(|(_, tokens)| tokens).sum();
    // Such as a pipeline or a divider whose operands have gone, and whose result is refused.
    let holds_a_result = |node: &FlatNode| {
        !matches!(node.op, Op::Buffer(_))
            && node.outputs.iter().any(|&channel| model.valid(channel))
            && !node.inputs.iter().all(|&channel| model.valid(channel))
    };
    buffered > initial.sum() || nodes.iter().any(holds_a_result)
}
