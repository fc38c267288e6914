//! Fuses arithmetic into static pipelines, which have one handshake for all their ops and can put
//! registers inside a multiplier or a divider. Branches that move in step become one beforehand.
//!
//! ```text
//! %p = arith.muli %a, %b   =>   %s = shakedown.pipeline(%a, %b, %c) {latency = 2}
//! %s = arith.addi %p, %c
//! ```

mod branches;
pub mod floats;
mod groups;
mod pipeline;
mod sources;

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use super::Context;
use super::dematerialize::dematerialize;
use crate::analysis::cost;
use crate::analysis::register_cost::{RegisterCost, keeps_order, register_costs};
use crate::analysis::throughput::{Passage, Throughput};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::INTEGER_WIDTH;
use crate::base::operator::Operator;
use crate::graph::{ChannelId, Compute, Design, Function, Graph, NodeId, Op};
use crate::target::Target;
use sources::Sources;

/// Ops that each fit in a cycle are fused from this many on.
const FEWEST_OPS: usize = 3;
/// In a graph of more nodes, only groups with a multiplier or a divider are worth their compile time.
const LARGEST_GRAPH: usize = 5_000;
/// Merging branches shows that the branches behind them move in step too, so it is repeated.
const DEEPEST_BRANCHES: usize = 4;

pub fn run(design: &mut Design, context: &mut Context) -> Result<(), Diagnostic> {
    floats::check_size(design)?;
    let callees = vec![Passage::default(); design.functions.len()];
    let clock = Clock { period: context.period, target: &context.target };
    for graph in design.functions.iter_mut().filter_map(Function::graph_mut) {
        let is_small = graph.nodes().len() <= LARGEST_GRAPH;
        if !is_small && !graph.nodes().any(|(id, _)| is_heavy(graph, id, clock)) {
            continue;
        }
        dematerialize(graph);
        let mut survey = Survey::of(graph, &callees, clock.target);
        for _ in 0..if is_small { DEEPEST_BRANCHES } else { 0 } {
            if !branches::bundle(graph, &survey) {
                break;
            }
            survey = Survey::of(graph, &callees, clock.target);
        }
        for group in groups::find(graph, &survey, clock) {
            let has_heavy = group.iter().any(|&id| is_heavy(graph, id, clock));
            if has_heavy || is_small && (is_long(graph, &group, clock) || forks(graph, &group)) {
                // A group past the scheduler's limits stays as it is.
                _ = pipeline::replace(graph, &group, clock);
            }
        }
    }
    Ok(())
}

/// The period that was asked for, if any, and the device that is to meet it.
#[derive(Clone, Copy)]
struct Clock<'a> {
    period: Option<f32>,
    target: &'a Target,
}

impl Clock<'_> {
    /// The ns in a cycle that logic may take.
    fn budget(self) -> f32 {
        self.period.unwrap_or(self.target.shortest_period) - self.target.register
    }
}

/// What is known of a graph without forks.
struct Survey {
    throughput: Throughput,
    register_costs: SecondaryMap<ChannelId, RegisterCost>,
    sources: Sources,
}

impl Survey {
    fn of(graph: &Graph, callees: &[Passage], target: &Target) -> Self {
        let throughput = Throughput::of(graph, callees);
        let register_costs = register_costs(graph, &throughput, &keeps_order(graph, &throughput));
        let mut survey = Self { throughput, register_costs, sources: Sources::default() };
        survey.sources =
            Sources::of(graph, survey.nodes().filter(|&id| survey.is_free(graph, id)), target);
        survey
    }

    /// Producers first.
    fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.throughput.order.iter().map(|&unit| self.throughput.flow.units[unit])
    }

    /// The highest cost of a register among the node's results, if any is used.
    fn register_cost(&self, graph: &Graph, node: NodeId) -> Option<RegisterCost> {
        graph[node]
            .outputs()
            .iter()
            .filter_map(|&result| self.register_costs.get(result))
            .max()
            .copied()
    }

    /// Whether registers behind the node would slow no loop and change no order.
    fn is_free(&self, graph: &Graph, node: NodeId) -> bool {
        let Throughput { flow, loops, .. } = &self.throughput;
        loops.innermost[flow.unit(node).index()].is_none()
            && self.register_cost(graph, node) == Some(RegisterCost::Free)
    }
}

/// Whether a pipeline's signal can hold the channel's data.
fn fits_signal(graph: &Graph, channel: ChannelId) -> bool {
    (1..=INTEGER_WIDTH).contains(&graph[channel].ty.width())
}

/// What the node computes, if it has one result and can be part of a pipeline.
fn operator(graph: &Graph, node: NodeId) -> Option<Operator> {
    match graph[node].op {
        Op::Compute(Compute::Arith(operator)) => Some(operator),
        Op::Compute(Compute::Pack | Compute::StructCreate) => graph[node]
            .inputs()
            .iter()
            .all(|&field| fits_signal(graph, field))
            .then_some(Operator::Concat),
        _ => None,
    }
    .filter(|_| fits_signal(graph, graph[node].outputs()[0]))
}

fn takes_apart(graph: &Graph, node: NodeId) -> bool {
    matches!(graph[node].op, Op::Unpack | Op::StructExplode)
        && fits_signal(graph, graph[node].inputs()[0])
}

fn delay(graph: &Graph, node: NodeId, target: &Target) -> f32 {
    let operation = operator(graph, node).map(|own| cost::of_operator(graph, &graph[node], own));
    operation.map_or(0.0, |operation| target.longest_delay(&operation))
}

/// Whether the op alone is too slow, and of a kind that the scheduler takes apart.
fn is_heavy(graph: &Graph, node: NodeId, clock: Clock) -> bool {
    use Operator::*;
    let divisible =
        |op: Operator| op.is_division() || matches!(op, Mul | MinU | MinS | MaxU | MaxS | Float(_));
    operator(graph, node).is_some_and(divisible)
        && delay(graph, node, clock.target) > clock.budget()
}

/// Whether the group has enough ops, and needs more than one cycle.
fn is_long(graph: &Graph, group: &[NodeId], clock: Clock) -> bool {
    let mut arrival: FxHashMap<ChannelId, f32> = FxHashMap::default();
    for &id in group {
        let inputs = graph[id].inputs().iter().filter_map(|input| arrival.get(input).copied());
        let time = inputs.fold(0.0, f32::max) + delay(graph, id, clock.target);
        arrival.extend(graph[id].outputs().iter().map(|&result| (result, time)));
    }
    group.iter().filter(|&&id| delay(graph, id, clock.target) > 0.0).count() >= FEWEST_OPS
        && arrival.values().any(|&time| time > clock.budget())
}

/// Whether the group has enough ops and several results, so that one handshake saves forks.
fn forks(graph: &Graph, group: &[NodeId]) -> bool {
    group.len() >= FEWEST_OPS && pipeline::results(graph, group).len() > 1
}
