//! Applies the identities of integer ops. An operand whose value drops out is still awaited.

use super::Fired;
use super::editor::{Channels, Editor};
use super::inspect::{Inspect, Values, arith_op};
use crate::algebra::{Expression, Term, identities};
use crate::base::types::Type;
use crate::graph::{ChannelId, NodeId};

pub fn simplify(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, output) = (&*editor.graph, editor.output(node));
    let (operator, operands) = graph.arith(output)?;
    // On an op that reads its own result, the rules would never end.
    if operands.len() < 3 && operands.contains(&output) {
        return None;
    }
    let ty = &graph[output].ty;
    let left = Expression { view: &Values(graph), operator, operands, width: ty.width() };
    // `index` and an integer of its width have the same values, and still need their cast.
    let keeps_type = |right: &Term<ChannelId>| match right {
        Term::Value(value) => graph[*value].ty == *ty,
        Term::Constant(_) | Term::Apply { .. } => true,
    };
    let mut rules = identities::for_graphs(operator).iter();
    let (name, right) =
        rules.find_map(|&(name, rule)| Some((name, rule(&left).filter(keeps_type)?)))?;
    let inputs = editor.inputs(node);
    match right {
        Term::Value(value) => editor.bypass(node, value, &inputs)?,
        Term::Constant(value) => editor.make_constant(node, value),
        Term::Apply { operator, operands, .. } => {
            let operands = build(editor, operands, &inputs);
            editor.replace(node, arith_op(operator), &operands);
        }
    }
    Some(name)
}

/// The channels of an op's operands. The trigger of a constant in `old` passes to a new constant.
fn build(editor: &mut Editor, operands: Vec<Term<ChannelId>>, old: &[ChannelId]) -> Channels {
    let mut built = Channels::new();
    for operand in operands {
        built.push(match operand {
            Term::Value(value) => value,
            Term::Constant(value) => {
                let waits = old.iter().filter(|&&input| editor.graph.constant(input).is_some());
                let waits: Channels = waits.copied().collect();
                let ty = built.last().map_or(Type::Int(value.width()), |&other| editor.ty(other));
                editor.constant(value, ty, &waits)
            }
            Term::Apply { operator, operands, width } => {
                let operands = build(editor, operands, old);
                editor.arith(operator, &operands, Type::Int(width))
            }
        });
    }
    built
}
