//! The objective function of buffer placement, which weighs run time against area, and a greedy
//! search that drops the buffers which make it worse.

use std::cmp::Reverse;

use crate::analysis::estimate::{Estimate, FunctionEstimate};
use crate::graph::{Buffer, BufferKind, Design, Function, Graph, NodeId, Op, Purpose};
use crate::target::Target;

/// How many tokens a run is taken to have, to weigh latency against rate.
const TOKENS_IN_A_RUN: f32 = 500.0;
/// How many iterations a loop is taken to have, to weigh it against what is around it.
const ITERATIONS: f32 = 16.0;
/// Loops that are nested deeper than this weigh no more.
const DEEPEST_WEIGHED: usize = 4;
/// The exponent of area in the cost: twice the area pays if it is 2^AREA_WEIGHT times as fast.
const AREA_WEIGHT: f32 = 0.2;
/// What a design's surroundings are taken to add to its area, in LUTs.
const SURROUNDINGS: u64 = 100;
/// The most nodes that may be analysed in trying to do without buffers.
const PRUNING_EFFORT: usize = 30_000;

#[derive(Clone, Copy)]
pub struct Objective {
    /// Lower is better.
    pub cost: f32,
    period: f32,
    /// The mean over all ops of the cycles between their firings.
    interval: f32,
}

impl Objective {
    /// A period below the one that is `demanded` is worth nothing more.
    pub fn of(design: &Design, demanded: Option<f32>, target: &Target) -> Self {
        let estimate = Estimate::of(design, 0, target);
        let (mut cycles, mut weight, mut latency, mut size) = (0.0, 0.0, 0, SURROUNDINGS);
        for (function, own) in design.functions.iter().zip(&estimate.functions) {
            let (Some(graph), Some(own)) = (function.graph(), own) else { continue };
            for (id, _) in graph.nodes().filter(|(_, node)| !matches!(node.op, Op::Buffer(_))) {
                let share = ITERATIONS.powi(depth(own, own.loop_of[id]) as i32);
                cycles += share * own.loops[own.loop_of[id]].interval;
                weight += share;
            }
            latency = latency.max(own.latency);
            size = size.max(SURROUNDINGS + own.area.luts + own.area.flip_flops / 2);
        }
        let period = estimate.critical.period.max(demanded.unwrap_or(target.shortest_period));
        let interval = cycles / weight;
        let time = period * (interval + latency as f32 / TOKENS_IN_A_RUN);
        Self { cost: time * (size as f32).powf(AREA_WEIGHT), period, interval }
    }
}

fn depth(function: &FunctionEstimate, level: usize) -> usize {
    let parent = |&level: &usize| function.loops[level].parent;
    std::iter::successors(parent(&level), parent).take(DEEPEST_WEIGHED).count()
}

/// Tries the design without each optional buffer, the largest first, as far as effort allows.
/// Those that were `given` in the source stay.
pub fn prune(design: &mut Design, demanded: Option<f32>, target: &Target, given: &[Optional]) {
    let nodes: usize =
        design.functions.iter().filter_map(Function::graph).map(|g| g.nodes().len()).sum();
    if nodes > PRUNING_EFFORT / 2 {
        return;
    }
    let mut optional = optional_buffers(design);
    optional.retain(|buffer| given.binary_search(buffer).is_err());
    if optional.is_empty() {
        return;
    }
    let mut best = Objective::of(design, demanded, target);
    for (_, position, id) in optional.into_iter().take(PRUNING_EFFORT / nodes) {
        for simplify in [remove, shorten, unregister_ready] {
            let mut trial = design.clone();
            if !trial.functions[position].graph_mut().is_some_and(|graph| simplify(graph, id)) {
                continue;
            }
            let objective = Objective::of(&trial, demanded, target);
            let keeps_period = demanded.is_none() || objective.period <= best.period;
            if objective.cost < best.cost
                && objective.interval <= best.interval * 1.0001
                && keeps_period
            {
                (*design, best) = (trial, objective);
                break;
            }
        }
    }
}

/// The bits that a buffer holds, the position of its function, and its node.
pub type Optional = (Reverse<u64>, usize, NodeId);

/// The buffers for period and rate, in ascending order.
pub fn optional_buffers(design: &Design) -> Vec<Optional> {
    let mut found = Vec::new();
    for (position, function) in design.functions.iter().enumerate() {
        let Some(graph) = function.graph() else { continue };
        for (id, node) in graph.nodes() {
            if let Op::Buffer(buffer) = &node.op
                && matches!(buffer.purpose, Purpose::MeetsPeriod | Purpose::Slack)
            {
                let width = u64::from(graph[node.outputs()[0]].ty.width()) + 1;
                found.push((Reverse(u64::from(buffer.slots) * width), position, id));
            }
        }
    }
    found.sort_unstable();
    found
}

fn remove(graph: &mut Graph, buffer: NodeId) -> bool {
    graph.replace_uses(graph[buffer].outputs()[0], graph[buffer].inputs()[0]);
    graph.remove_node(buffer);
    true
}

/// Drops the slack from a buffer that is there for the period. Says whether it had any.
fn shorten(graph: &mut Graph, buffer: NodeId) -> bool {
    match graph.op_mut(buffer) {
        Op::Buffer(Buffer { slots: slots @ 2.., purpose: Purpose::MeetsPeriod, .. }) => *slots = 1,
        _ => return false,
    }
    true
}

/// Turns a stage of two slots into one of a single slot, which does not register ready. Says
/// whether it was such a stage.
fn unregister_ready(graph: &mut Graph, buffer: NodeId) -> bool {
    match graph.op_mut(buffer) {
        Op::Buffer(buffer) if buffer.kind == BufferKind::Seq => buffer.kind = BufferKind::Pipe,
        _ => return false,
    }
    true
}
