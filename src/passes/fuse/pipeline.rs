//! Puts a scheduled pipeline in the place of a group of ops.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Clock, operator};
use crate::base::diagnostic::Diagnostic;
use crate::base::operator::Operator;
use crate::graph::{ChannelId, Compute, Graph, NodeId, Op};
use crate::nest::{Builder, Id, Nest};
use crate::schedule::{self, Scheduled};

/// `group` has operands first.
pub fn replace(graph: &mut Graph, group: &[NodeId], clock: Clock) -> Result<(), Diagnostic> {
    let results = results(graph, group);
    let (nest, inputs) = nest_of(graph, group, &results);
    if inputs.is_empty() {
        return Ok(());
    }
    let last = group[group.len() - 1];
    // A cycle that nothing else reads still leaves the pipeline and enters it again. A sink makes
    // that channel a result.
    if results.is_empty()
        && let Some(&back) = inputs.iter().find(|&&input| graph.producer(input).node == last)
    {
        graph.add_node(Op::Sink, &[back], &[], graph[last].span);
        return replace(graph, group, clock);
    }
    let Scheduled { pipeline, .. } = schedule::pipeline(nest, clock.period, clock.target)?;
    let operands = group.iter().flat_map(|&id| graph[id].inputs());
    let feeding: Vec<NodeId> = operands.map(|&operand| graph.producer(operand).node).collect();
    let span = graph[last].span;
    // The last op goes last, so that the pipeline takes its place among the nodes.
    group.iter().for_each(|&id| graph.set_inputs(id, &[]));
    group.iter().for_each(|&id| graph.remove_node(id));
    graph.add_node(Op::Pipeline(Arc::new(pipeline)), &inputs, &results, span);
    for id in feeding {
        let is_idle = |graph: &Graph| graph[graph[id].outputs()[0]].uses().is_empty();
        if graph.contains(id) && matches!(graph[id].op, Op::Compute(_)) && is_idle(graph) {
            graph.remove_node(id);
        }
    }
    Ok(())
}

/// The channels that leave the group.
pub fn results(graph: &Graph, group: &[NodeId]) -> Vec<ChannelId> {
    let members: FxHashSet<NodeId> = group.iter().copied().collect();
    let leaves =
        |&result: &ChannelId| graph[result].uses().iter().any(|u| !members.contains(&u.node));
    group.iter().flat_map(|&id| graph[id].outputs()).copied().filter(leaves).collect()
}

/// The group as a kernel, and the channels that it takes. Of a constant it takes only the trigger.
fn nest_of(graph: &Graph, group: &[NodeId], results: &[ChannelId]) -> (Nest, Vec<ChannelId>) {
    let mut nest = Builder::new(Vec::new(), graph[group[group.len() - 1]].span);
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
    for &id in group {
        let (node, mut operands) = (&graph[id], SmallVec::<[Id; 3]>::new());
        nest.span = node.span;
        for &operand in node.inputs() {
            let producer = graph.definition(operand);
            operands.push(match &producer.op {
                Op::Compute(Compute::Constant(value)) => {
                    producer.inputs().iter().for_each(|&go| _ = take(&mut nest, &mut values, go));
                    nest.bits(value.clone())
                }
                _ => take(&mut nest, &mut values, operand),
            });
        }
        for (position, &result) in node.outputs().iter().enumerate() {
            let width = graph[result].ty.width();
            let value = match operator(graph, id) {
                _ if width == 0 => continue,
                Some(Operator::Concat) => nest.concat(&operands),
                Some(operator) => nest.apply(operator, &operands, width),
                None => nest.extract(
                    operands[0],
                    graph[node.inputs()[0]].ty.fields()[position].low,
                    width,
                ),
            };
            nest.name(value, graph[result].name.as_ref());
            values.insert(result, value);
        }
    }
    for (position, result) in results.iter().enumerate() {
        nest.output(position, values.get(result).copied());
    }
    (nest.finish(), inputs)
}
