//! Gives each floating-point op that `fuse` has left a circuit of its own.
//!
//! Like an integer op it is combinational, so the graph keeps its shape and its timing. Only a
//! remainder takes cycles.
//!
//! ```text
//! %s = arith.addf %a, %b   =>   %s = shakedown.pipeline(%a, %b) {latency = 0}
//! ```

use super::{Clock, pipeline};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::ARITHMETIC_STEPS;
use crate::base::operator::Operator;
use crate::graph::{Compute, Design, Function, Graph, NodeId, Op};
use crate::nest::passes::float_steps;
use crate::passes::Context;
use crate::passes::dematerialize::dematerialize;

/// In ns: longer than any unit takes.
const NO_REGISTERS: f32 = 1e5;

pub fn run(design: &mut Design, context: &mut Context) -> Result<(), Diagnostic> {
    check_size(design)?;
    let clock = Clock { period: Some(NO_REGISTERS), target: &context.target };
    for graph in design.functions.iter_mut().filter_map(Function::graph_mut) {
        if float_ops(graph).next().is_none() {
            continue;
        }
        dematerialize(graph);
        for (id, _) in Vec::from_iter(float_ops(graph)) {
            if !fold(graph, id) {
                pipeline::replace(graph, &[id], clock)?;
            }
        }
    }
    Ok(())
}

/// Each with the steps that it counts as.
fn float_ops(graph: &Graph) -> impl Iterator<Item = (NodeId, u32)> {
    graph.nodes().filter_map(|(id, node)| {
        let Op::Compute(Compute::Arith(Operator::Float(operator))) = node.op else { return None };
        Some((id, float_steps(operator, graph[node.inputs()[0]].ty.width())))
    })
}

/// Refuses a design whose floating-point ops would take too long to expand.
pub fn check_size(design: &Design) -> Result<(), Diagnostic> {
    let mut total = 0;
    for graph in design.functions.iter().filter_map(Function::graph) {
        for (id, steps) in float_ops(graph) {
            total += u64::from(steps);
            if total > ARITHMETIC_STEPS {
                let message = format!("floating-point ops take more than {ARITHMETIC_STEPS} steps");
                return Err(Diagnostic::error(graph[id].span, message + " up to here")
                    .with_help("in a loop, one op serves many values"));
            }
        }
    }
    Ok(())
}

/// A pipeline needs an input, and an op on bare constants has none. Says whether it was one.
fn fold(graph: &mut Graph, id: NodeId) -> bool {
    let value = |&input| match graph.definition(input) {
        node if !node.inputs().is_empty() => None,
        node => match &node.op {
            Op::Compute(Compute::Constant(value)) => Some(value),
            _ => None,
        },
    };
    let node = &graph[id];
    let operands: Option<Vec<_>> = node.inputs().iter().map(value).collect();
    let (Op::Compute(compute), Some(operands)) = (&node.op, operands) else { return false };
    let result = compute.eval(&operands, &graph[node.inputs()[0]].ty, &graph[node.outputs()[0]].ty);
    graph.replace_op(id, Op::Compute(Compute::Constant(result)), &[]);
    true
}
