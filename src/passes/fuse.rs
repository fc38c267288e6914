//! Fuses arithmetic into static pipelines, which have one handshake for all their ops and can put
//! registers inside a multiplier or a divider.
//!
//! A group is a cone: an op and the ops that feed nothing else. Its one result waits for all of its
//! inputs anyway, so the group is convex and joins nothing that was independent.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::Context;
use super::dematerialize::dematerialize;
use crate::analysis::cost::{self, TARGET};
use crate::analysis::places::{Place, keeps_order, places};
use crate::analysis::throughput::{Passage, Throughput};
use crate::base::diagnostic::Diagnostic;
use crate::base::operator::Operator;
use crate::graph::{ChannelId, Compute, Design, Function, Graph, NodeId, Op};
use crate::schedule::nest::{Builder, Id, Nest};
use crate::schedule::{self, Scheduled};

/// Ops that each fit in a cycle are fused from this many on.
const FEWEST_OPS: usize = 3;
/// In a graph of more nodes, only groups with a multiplier or a divider are worth their compile time.
const LARGEST_GRAPH: usize = 5_000;

pub fn run(design: &mut Design, context: &mut Context) -> Result<(), Diagnostic> {
    let callees = vec![Passage::default(); design.functions.len()];
    for graph in design.functions.iter_mut().filter_map(Function::graph_mut) {
        let is_small = graph.nodes().len() <= LARGEST_GRAPH;
        if !is_small && !graph.nodes().any(|(id, _)| is_heavy(graph, id, context.period)) {
            continue;
        }
        dematerialize(graph);
        for cone in cones(graph, &callees, context.period) {
            let has_heavy = cone.iter().any(|&id| is_heavy(graph, id, context.period));
            if has_heavy || (is_small && is_long(graph, &cone, context.period)) {
                fuse(graph, &cone, context.period);
            }
        }
    }
    Ok(())
}

fn operator(graph: &Graph, node: NodeId) -> Option<Operator> {
    match graph[node].op {
        Op::Compute(Compute::Arith(operator)) => Some(operator),
        _ => None,
    }
    .filter(|_| graph[graph[node].outputs()[0]].ty.width() > 0)
}

fn delay(graph: &Graph, node: NodeId) -> f32 {
    operator(graph, node).map_or(0.0, |operator| cost::of_operator(graph, &graph[node], operator).0)
}

fn budget(period: Option<f32>) -> f32 {
    period.unwrap_or(TARGET.shortest_period) - TARGET.register
}

/// Whether the op alone is too slow, and of a kind that the scheduler takes apart.
fn is_heavy(graph: &Graph, node: NodeId, period: Option<f32>) -> bool {
    use Operator::*;
    let divisible =
        |op: Operator| op.is_division() || matches!(op, Mul | MinU | MinS | MaxU | MaxS);
    operator(graph, node).is_some_and(divisible) && delay(graph, node) > budget(period)
}

/// Whether the cone has enough ops, and needs more than one cycle.
fn is_long(graph: &Graph, cone: &[NodeId], period: Option<f32>) -> bool {
    let mut arrival: FxHashMap<ChannelId, f32> = FxHashMap::default();
    for &id in cone {
        let inputs = graph[id].inputs().iter().filter_map(|input| arrival.get(input).copied());
        arrival.insert(graph[id].outputs()[0], inputs.fold(0.0, f32::max) + delay(graph, id));
    }
    cone.iter().filter(|&&id| delay(graph, id) > 0.0).count() >= FEWEST_OPS
        && arrival.values().any(|&time| time > budget(period))
}

/// Each cone's ops, operands first. A register on a recurrence costs each iteration a cycle, so
/// there an op stands alone, and only if it divides or misses a period that was asked for.
fn cones(graph: &Graph, callees: &[Passage], period: Option<f32>) -> Vec<Vec<NodeId>> {
    let throughput = Throughput::of(graph, callees);
    let places = places(graph, &throughput, &keeps_order(graph, &throughput));
    let mut cones: Vec<Vec<NodeId>> = Vec::new();
    let mut cone_of: SecondaryMap<NodeId, usize> = SecondaryMap::new();
    for id in throughput.order.iter().rev().map(|&unit| throughput.flow.units[unit]) {
        let Some(operator) = operator(graph, id) else { continue };
        let result = graph[id].outputs()[0];
        match places.get(result) {
            Some(Place::OffCycles) => {
                let mut users = graph[result].uses().iter().map(|port| cone_of.get(port.node));
                let shared =
                    users.next().flatten().filter(|&first| users.all(|u| u == Some(first)));
                let cone = shared.copied().unwrap_or(cones.len());
                cones.resize_with(cones.len().max(cone + 1), Vec::new);
                cones[cone].push(id);
                cone_of.insert(id, cone);
            }
            Some(Place::OnCycle) if operator.is_division() || period.is_some() => {
                cones.push(vec![id])
            }
            Some(Place::OnCycle | Place::Nowhere) | None => {}
        }
    }
    cones.iter_mut().for_each(|cone| cone.reverse());
    cones
}

fn fuse(graph: &mut Graph, cone: &[NodeId], period: Option<f32>) {
    let (nest, inputs) = nest_of(graph, cone);
    if inputs.is_empty() {
        return;
    }
    // A cone past the scheduler's limits stays as it is.
    let Ok(Scheduled { pipeline, .. }) = schedule::pipeline(nest, period, &TARGET) else { return };
    let operands = cone.iter().flat_map(|&id| graph[id].inputs());
    let feeding: Vec<NodeId> = operands.map(|&operand| graph.producer(operand).node).collect();
    let Some((&root, others)) = cone.split_last() else { return };
    graph.replace_op(root, Op::Pipeline(Arc::new(pipeline)), &inputs);
    others.iter().rev().for_each(|&id| graph.remove_node(id));
    for id in feeding {
        let is_idle = |graph: &Graph| graph[graph[id].outputs()[0]].uses().is_empty();
        if graph.contains(id) && matches!(graph[id].op, Op::Compute(_)) && is_idle(graph) {
            graph.remove_node(id);
        }
    }
}

/// The cone as a kernel, and the channels that it takes. Of a constant it takes only the trigger.
fn nest_of(graph: &Graph, cone: &[NodeId]) -> (Nest, Vec<ChannelId>) {
    let root = &graph[cone[cone.len() - 1]];
    let mut nest = Builder::new(Vec::new(), root.span);
    let mut values: FxHashMap<ChannelId, Id> = FxHashMap::default();
    let mut inputs = Vec::new();
    let mut take =
        |nest: &mut Builder, values: &mut FxHashMap<ChannelId, Id>, channel: ChannelId| {
            *values.entry(channel).or_insert_with(|| {
                inputs.push(channel);
                let input = nest.input(inputs.len() - 1, graph[channel].ty.width());
                nest.name(input, graph[channel].name.as_ref());
                input
            })
        };
    for &id in cone {
        let (node, mut operands) = (&graph[id], SmallVec::<[Id; 3]>::new());
        nest.span = node.span;
        for &operand in node.inputs() {
            let producer = &graph[graph.producer(operand).node];
            operands.push(match &producer.op {
                Op::Compute(Compute::Constant(value)) => {
                    producer.inputs().iter().for_each(|&go| _ = take(&mut nest, &mut values, go));
                    nest.bits(value.clone())
                }
                _ => take(&mut nest, &mut values, operand),
            });
        }
        let (Some(operator), result) = (operator(graph, id), node.outputs()[0]) else { continue };
        let value = nest.apply(operator, &operands, graph[result].ty.width());
        nest.name(value, graph[result].name.as_ref());
        values.insert(result, value);
    }
    nest.output(0, values.get(&root.outputs()[0]).copied());
    (nest.finish(), inputs)
}
