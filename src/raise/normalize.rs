//! Gives any function the shape of a kernel: no instances, bits on every port, and a start and a
//! finish that have none.

use crate::base::bits::Bits;
use crate::base::types::Type;
use crate::graph::{
    Body, Compute, Design, Function, Graph, NodeId, Op, Output, Param, ParamKind, Port,
};

/// How many times its size a design may grow by inlining.
const MOST_GROWTH: usize = 4;

pub fn has_kernel_ports(function: &Function) -> bool {
    let inputs = function.params.iter().filter_map(|param| param.kind.channel());
    let ends_in_none = |types: Vec<&Type>| {
        types.split_last().is_some_and(|(last, others)| {
            **last == Type::None && others.iter().all(|ty| ty.width() > 0)
        })
    };
    function.params.last().is_some_and(|last| last.kind.channel().is_some())
        && ends_in_none(inputs.collect())
        && ends_in_none(function.outputs.iter().map(|output| &output.ty).collect())
}

/// The top function in that shape. Nothing if it reaches a function without a graph, or grows a lot.
pub fn normalize(design: &Design, top: usize) -> Option<Function> {
    let mut function = design.functions[top].clone();
    inline_instances(function.graph_mut()?, design)?;
    if !has_kernel_ports(&function) {
        adapt_ports(&mut function)?;
    }
    Some(function)
}

fn inline_instances(graph: &mut Graph, design: &Design) -> Option<()> {
    let is_instance = |op: &Op| matches!(op, Op::Instance { .. });
    let instances = graph.nodes().filter(|(_, node)| is_instance(&node.op));
    let mut pending: Vec<NodeId> = instances.map(|(id, _)| id).collect();
    let graphs = design.functions.iter().filter_map(Function::graph);
    let mut budget = MOST_GROWTH * graphs.map(|graph| graph.nodes().len()).sum::<usize>();
    while let Some(id) = pending.pop() {
        let Op::Instance { callee, .. } = graph[id].op else { continue };
        let callee = &design.functions[callee];
        budget = budget.checked_sub(callee.graph()?.nodes().len() + 1)?;
        pending.extend(graph.inline(id, callee)?);
    }
    Some(())
}

/// Adds a start that nothing reads, and a finish that joins the outputs.
fn adapt_ports(function: &mut Function) -> Option<()> {
    let Function { params, outputs, span, body: Body::Graph(graph), .. } = function else {
        return None;
    };
    let mut results = Vec::new();
    for (id, op) in ports(graph) {
        match op {
            Op::Input(position) => {
                let ty = graph[graph[id].outputs()[0]].ty.clone();
                if ty.width() == 0 {
                    params[position].kind = ParamKind::Channel(Type::BOOL);
                    retype_input(graph, id, Type::BOOL);
                }
            }
            Op::Output(position) => {
                results.push(graph[id].inputs()[0]);
                if outputs[position].ty.width() == 0 {
                    outputs[position].ty = Type::BOOL;
                    retype_output(graph, id, Type::BOOL);
                }
            }
            _ => {}
        }
    }
    if results.is_empty() {
        return None;
    }
    graph.add_value(Op::Input(params.len()), &[], Type::None, *span);
    params.push(Param::new("start".into(), ParamKind::Channel(Type::None)));
    let finish = graph.add_value(Op::Compute(Compute::Join), &results, Type::None, *span);
    graph.add_node(Op::Output(outputs.len()), &[finish], &[], *span);
    outputs.push(Output::new("finish".into(), Type::None));
    Some(())
}

/// Gives a graph for the normalized function the ports of the original.
pub fn restore_ports(graph: &mut Graph, original: &Function) {
    for (id, op) in ports(graph) {
        match op {
            Op::Input(position) => {
                match original.params.get(position).and_then(|p| p.kind.channel()) {
                    None => graph.replace_op(id, Op::Source, &[]),
                    Some(ty) if *ty == graph[graph[id].outputs()[0]].ty => {}
                    Some(ty) => retype_input(graph, id, ty.clone()),
                }
            }
            Op::Output(position) => match original.outputs.get(position).map(|output| &output.ty) {
                None => graph.remove_node(id),
                Some(ty) if *ty == graph[graph[id].inputs()[0]].ty => {}
                Some(ty) => retype_output(graph, id, ty.clone()),
            },
            _ => {}
        }
    }
}

fn ports(graph: &Graph) -> Vec<(NodeId, Op)> {
    let ports = graph.nodes().filter(|(_, node)| matches!(node.op, Op::Input(_) | Op::Output(_)));
    ports.map(|(id, node)| (id, node.op.clone())).collect()
}

fn zero(ty: &Type) -> Op {
    Op::Compute(if *ty == Type::None {
        Compute::Join
    } else {
        Compute::Constant(Bits::zero(ty.width()))
    })
}

/// Only for ports whose value means nothing.
fn retype_input(graph: &mut Graph, input: NodeId, ty: Type) {
    let channel = graph[input].outputs()[0];
    graph.insert_after(channel, zero(&graph[channel].ty));
    graph.set_type(channel, ty);
}

fn retype_output(graph: &mut Graph, output: NodeId, ty: Type) {
    let (channel, span) = (graph[output].inputs()[0], graph[output].span);
    let retyped = graph.add_value(zero(&ty), &[channel], ty, span);
    graph.set_input(Port { node: output, index: 0 }, retyped);
}
