//! Explains a deadlock among tasks, and finds the depths that end it by trying them in the model.

use super::repair::fewest_slots;
use super::stopped::StoppedRun;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits::BUFFER_SLOTS;
use crate::base::{count, listed};
use crate::cosim::running::run::Ending;
use crate::graph::{Op, Purpose};
use crate::model::Model;

/// How much deeper the full streams are made in each try.
const GROWTH: u32 = 4;
/// Only so many streams are cut back to the least depth that works, and named.
const MOST_NAMED: usize = 8;

/// A stream between tasks.
struct Queue {
    /// A position in `Flat::nodes`.
    node: usize,
    slots: u32,
    tokens: u64,
}

/// Completes `failure` if deeper streams let the run finish.
pub fn explain(stopped: &StoppedRun, failure: &Diagnostic) -> Option<Diagnostic> {
    let queues = queues(stopped.model);
    let mut slots: Vec<u32> = queues.iter().map(|queue| queue.slots).collect();
    let mut full = fullness(&queues);
    loop {
        let growing = slots.iter_mut().zip(&full).filter(|own| *own.1 && *own.0 < BUFFER_SLOTS);
        if growing.map(|(slots, _)| *slots = BUFFER_SLOTS.min(*slots * GROWTH)).count() == 0 {
            return None;
        }
        match attempt(stopped, &queues, &slots)? {
            Ok(()) => break,
            Err(now_full) => full = now_full,
        }
    }
    // A stream that is full only because a later one is, needs no change at all.
    let mut has_grown = |at: usize| {
        let grown = std::mem::replace(&mut slots[at], queues[at].slots);
        let is_needed = grown > slots[at] && attempt(stopped, &queues, &slots) != Some(Ok(()));
        slots[at] = if is_needed { grown } else { slots[at] };
        is_needed
    };
    let grown = Vec::from_iter((0..queues.len()).filter(|&at| has_grown(at)));
    for &at in grown.iter().take(MOST_NAMED) {
        slots[at] = fewest_slots(queues[at].slots, slots[at], |tried| {
            slots[at] = tried;
            attempt(stopped, &queues, &slots) == Some(Ok(()))
        });
    }
    Some(describe(stopped, &queues, &slots, &grown, failure.clone()))
}

fn queues(model: &Model) -> Vec<Queue> {
    let queue = |(node, tokens): (usize, u64)| match model.flat().nodes[node].op {
        Op::Buffer(buffer) if buffer.purpose == Purpose::Stream => {
            Some(Queue { node, slots: buffer.slots, tokens })
        }
        _ => None,
    };
    model.buffered().filter_map(queue).collect()
}

fn fullness(queues: &[Queue]) -> Vec<bool> {
    queues.iter().map(|queue| queue.tokens >= queue.slots.into()).collect()
}

/// Runs the design again with these slots. If it stops short, says which streams are then full.
fn attempt(stopped: &StoppedRun, all: &[Queue], slots: &[u32]) -> Option<Result<(), Vec<bool>>> {
    let (flat, plan, mut design) = (stopped.flat(), stopped.plan, stopped.circuit.design.clone());
    for (queue, &slots) in all.iter().zip(slots).filter(|(queue, slots)| **slots > queue.slots) {
        let channel = &flat.channels[flat.nodes[queue.node].outputs[0]];
        let graph = design.functions[flat.scopes[channel.scope].function].graph_mut()?;
        if let Op::Buffer(buffer) = graph.op_mut(graph.producer(channel.id).node) {
            buffer.slots = buffer.slots.max(slots);
        }
    }
    let mut model = Model::new(&design, stopped.circuit.top, plan.interface).ok()?;
    let trace = plan.run(&mut model);
    match trace.ending {
        Ending::Fault(_) | Ending::Limit { .. } => None,
        _ if plan.is_met_by(&trace.record.arrivals) => Some(Ok(())),
        Ending::Repeats(_) | Ending::Silent => Some(Err(fullness(&queues(&model)))),
    }
}

fn describe(
    stopped: &StoppedRun,
    queues: &[Queue],
    slots: &[u32],
    grown: &[usize],
    mut failure: Diagnostic,
) -> Diagnostic {
    let flat = stopped.flat();
    let name = |queue: &Queue| {
        let channel = &flat.channels[flat.nodes[queue.node].outputs[0]];
        excerpt(channel.name.unwrap_or_default())
    };
    let named = || grown.iter().take(MOST_NAMED).map(|&at| (&queues[at], slots[at]));
    let full = named().map(|(queue, _)| queue).filter(|queue| queue.tokens >= queue.slots.into());
    for queue in full {
        let (name, depth) = (name(queue), queue.slots - 1);
        let label = format!("`{name}` is full at its depth of {depth}, so its writer waits");
        failure.labels.push((flat.nodes[queue.node].span, label));
    }
    for queue in queues.iter().filter(|queue| is_awaited(stopped, queue)).take(MOST_NAMED) {
        let label = format!("`{}` is empty, so its reader waits", name(queue));
        failure.labels.push((flat.nodes[queue.node].span, label));
    }
    let changes =
        named().map(|(queue, slots)| format!("`{}` a depth of {}", name(queue), slots - 1));
    let others = grown.len().saturating_sub(MOST_NAMED);
    let others = (others > 0).then(|| format!("more to {}", count(others, "other stream")));
    let example = named().next().map(|(queue, slots)| match stopped.circuit.source.is_llvm() {
        true => format!("#pragma HLS stream variable={} depth={}", name(queue), slots - 1),
        false => format!("{{depth = {}}}", slots - 1),
    });
    let help = format!(
        "give {}, as with `{}`. Tried in the model: the run then finishes",
        listed(changes.chain(others)),
        example.unwrap_or_default()
    );
    let span = failure.labels.first().map(|label| label.0).or(failure.span);
    Diagnostic { span, ..failure }.with_help(help)
}

/// Whether the stream is empty, and its reader leaves another full one unread.
fn is_awaited(stopped: &StoppedRun, queue: &Queue) -> bool {
    let (flat, model) = (stopped.flat(), stopped.model);
    let reader = flat.consumer(flat.nodes[queue.node].outputs[0]);
    let is_stuck = |&input: &usize| {
        let is_stream =
            matches!(flat.producer(input).op, Op::Buffer(own) if own.purpose == Purpose::Stream);
        is_stream && model.valid(input)
    };
    queue.tokens == 0 && reader.inputs.iter().any(is_stuck)
}
