//! Nodes that only passes make must print as text that reads back and computes the same.

use crate::base::bits::Bits;
use crate::base::diagnostic::{Source, Span};
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::frontend::read;
use crate::graph::{
    self, Body, ChannelId, Compute, Design, Function, Graph, Op, Output, Param, ParamKind,
};

/// A function of one node. Its values all ask for one name, which MLIR cannot spell.
fn design_of(compute: Compute, operands: &[Type], result: &Type) -> Design {
    let (mut graph, span) = (Graph::default(), Span::default());
    let mut add = |op, inputs: &[ChannelId], ty: &Type| {
        let channel = graph.add_channel(ty.clone(), Some("1 \"ä".into()));
        graph.add_node(op, inputs, &[channel], span);
        channel
    };
    let inputs: Vec<_> =
        operands.iter().enumerate().map(|(i, ty)| add(Op::Input(i), &[], ty)).collect();
    let output = add(Op::Compute(compute), &inputs, result);
    graph.add_node(Op::Output(0), &[output], &[], span);
    let param = |ty: &Type| Param::new("a\n".into(), ParamKind::Channel(ty.clone()));
    let params = operands.iter().map(param).collect();
    let outputs = vec![Output::new("\\".into(), result.clone())];
    let function = Function { name: "f g".into(), span, params, outputs, body: Body::Graph(graph) };
    Design { functions: vec![function] }
}

fn argument(position: usize, width: u32) -> Bits {
    Bits::new(width, 0x9e37_79b9_7f4a_7c15 >> position)
}

/// The channel's value, and whether it waits for an argument.
fn evaluate(graph: &Graph, channel: ChannelId) -> (Bits, bool) {
    let (node, ty) = (&graph[graph.producer(channel).node], &graph[channel].ty);
    let (values, waits): (Vec<_>, Vec<_>) =
        node.inputs().iter().map(|&c| evaluate(graph, c)).unzip();
    let value = match &node.op {
        Op::Input(position) => return (argument(*position, ty.width()), true),
        Op::Compute(compute) => compute.eval(&values, ty, ty),
        Op::Source => Bits::NONE,
        Op::Branch | Op::Mux => values[values.len() - 1].clone(),
        other => panic!("the printer has no use for `{}`", other.name()),
    };
    (value, waits.contains(&true))
}

fn result_of(design: &Design) -> (Bits, bool) {
    let graph = design.functions[0].graph().unwrap();
    let (_, output) = graph.nodes().find(|(_, node)| matches!(node.op, Op::Output(_))).unwrap();
    evaluate(graph, output.inputs()[0])
}

fn survives_printing(compute: Compute, operands: &[Type], result: &Type) {
    let design = design_of(compute, operands, result);
    assert_eq!(graph::verify(&design), []);
    let text = graph::print(&design, &[]);
    let again = read(&Source::new("printed", &*text), Default::default()).expect(&text).0.design;
    assert_eq!(graph::print(&again, &[]), text);
    assert_eq!(result_of(&again), result_of(&design), "{text}");
}

#[test]
fn constants_of_any_type_and_trigger() {
    let nested = Type::tuple([Type::Index, Type::None, Type::tuple([]), Type::BOOL]);
    let named = Type::structure([("x y".into(), nested.clone()), ("z".into(), Type::Int(70))]);
    for ty in [Type::None, Type::BOOL, Type::Index, Type::tuple([]), nested, named] {
        for trigger in [&[][..], &[Type::None], &[Type::Int(3)]] {
            let value = Bits::from_i64(ty.width(), -0x1234_5679);
            survives_printing(Compute::Constant(value), trigger, &ty);
        }
    }
    survives_printing(Compute::Join, &[], &Type::None);
}

#[test]
fn wiring_between_any_integer_types() {
    let types = [Type::Int(32), Type::Int(64), Type::Index, Type::Int(96), Type::Int(128)];
    let extracts = [0, 32].map(|low| Operator::Extract { low });
    let operators = [Operator::ZeroExtend, Operator::SignExtend, Operator::Concat];
    for operator in operators.into_iter().chain(extracts) {
        for (from, to) in types.iter().flat_map(|from| types.iter().map(move |to| (from, to))) {
            for operands in [vec![from.clone()], vec![from.clone(), Type::Int(32)]] {
                if operator.check(&operands, to).is_ok() {
                    survives_printing(Compute::Arith(operator), &operands, to);
                }
            }
        }
    }
}
