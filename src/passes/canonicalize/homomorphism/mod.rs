//! One rule with a table: `s(h(x1), ..., h(xn))` becomes `h(t(x1, ..., xn))`.
//!
//! Every h must be the same op with the same parameters and have no other user, and t must be no
//! wider than s. Then n copies of h become one, and the hardware gets no larger.

mod table;

use table::Map;

use super::Fired;
use super::editor::{Channels, Editor};
use super::inspect::{Inspect, arith_op};
use crate::base::operator::{Operator, binary};
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, Node, NodeId, Op};

/// The h that all values of s come from.
struct Common {
    op: Compute,
    /// The operands of the first h.
    operands: Channels,
    /// Where the xs stand among them. A pack has one for each field; the rest are parameters.
    variables: Vec<usize>,
}

pub fn simplify(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, outputs) = (&*editor.graph, editor.outputs(node));
    let outer = &graph[node];
    let steers = matches!(outer.op, Op::Mux | Op::Compute(Compute::Arith(Operator::Select)));
    let (steering, values) = outer.inputs().split_at(steers.into());
    let common = Common::of(graph, values)?;
    let inner = common.inner_op(graph, outer, values[0])?;
    let compares = matches!(inner, Op::Compute(Compute::Arith(Operator::Compare(_))));
    let arguments = |&position: &usize| -> Channels {
        let xs = values.iter().map(|&value| graph.definition(value).inputs()[position]);
        steering.iter().copied().chain(xs).collect()
    };
    let arguments: Vec<Channels> = common.variables.iter().map(arguments).collect();
    let mut operands = common.operands.clone();
    for (&position, arguments) in common.variables.iter().zip(arguments) {
        let mut types: Vec<Type> = outputs.iter().map(|&output| editor.ty(output)).collect();
        types[0] = if compares { Type::BOOL } else { editor.ty(operands[position]) };
        let results = editor.node(inner.clone(), &arguments, types);
        editor.forward_all(&outputs[1..], &results[1..]);
        operands[position] = results[0];
    }
    let result = match compares {
        true => editor.gate(operands[common.variables[0]], &operands),
        false => editor.value(Op::Compute(common.op), &operands, editor.ty(outputs[0])),
    };
    editor.forward(outputs[0], result);
    Some("homomorphism")
}

impl Common {
    fn of(graph: &Graph, values: &[ChannelId]) -> Option<Self> {
        let [first, _, ..] = *values else { return None };
        if !values.iter().all(|&value| graph.has_one_use(value)) {
            return None;
        }
        let (Op::Compute(op), operands) =
            (&graph.definition(first).op, graph.definition(first).inputs())
        else {
            return None;
        };
        let is_variable = |&position: &usize| match op {
            Compute::Pack | Compute::StructCreate => true,
            Compute::Constant(_) | Compute::Join => false,
            Compute::Arith(_) | Compute::StructExtract(_) | Compute::StructInject(_) => {
                graph.constant(operands[position]).is_none()
            }
        };
        let variables: Vec<usize> = (0..operands.len()).filter(is_variable).collect();
        let common = Self { op: op.clone(), operands: operands.into(), variables };
        let bits: u64 =
            common.variables.iter().map(|&at| u64::from(graph[operands[at]].ty.width())).sum();
        let is_no_wider = bits <= graph[first].ty.width().into();
        let has_shape = common.variables.len() == 1 || common.is_pack() && !operands.is_empty();
        let agree = || values.iter().all(|&value| common.agrees(graph, graph.definition(value)));
        (has_shape && is_no_wider && agree()).then_some(common)
    }

    fn is_pack(&self) -> bool {
        matches!(self.op, Compute::Pack | Compute::StructCreate)
    }

    fn agrees(&self, graph: &Graph, other: &Node) -> bool {
        let mut pairs = self.operands.iter().zip(other.inputs()).enumerate();
        matches!(&other.op, Op::Compute(op) if *op == self.op)
            && other.inputs().len() == self.operands.len()
            && pairs.all(|(position, (&own, &its))| {
                match self.is_pack() || self.variables[0] == position {
                    true => graph[own].ty == graph[its].ty,
                    false => own == its,
                }
            })
    }

    fn parameters(&self) -> impl Iterator<Item = ChannelId> {
        let is_parameter = |at: &usize| !self.is_pack() && self.variables[0] != *at;
        (0..self.operands.len()).filter(is_parameter).map(|at| self.operands[at])
    }

    /// The t for an s, of which `value` is one operand.
    fn inner_op(&self, graph: &Graph, outer: &Node, value: ChannelId) -> Option<Op> {
        // A mux or a merge takes one value at a time, so a shared trigger would be counted anew.
        let is_unpaced = self.parameters().all(|parameter| graph.is_steady(parameter));
        let applies = match outer.op {
            Op::Compute(Compute::Arith(Operator::Select)) => true,
            Op::Compute(Compute::Arith(operator)) => {
                return table::inner_operator(self.map(graph, value)?, operator).map(arith_op);
            }
            Op::Mux => is_unpaced,
            // One merge for each field could choose different inputs, and mix tuples.
            _ => is_unpaced && self.variables.len() == 1,
        };
        applies.then(|| outer.op.clone())
    }

    fn map(&self, graph: &Graph, value: ChannelId) -> Option<Map> {
        let Compute::Arith(operator) = self.op else { return None };
        let widens = graph[self.operands[0]].ty.width() < graph[value].ty.width();
        let constant = self.parameters().next().and_then(|parameter| graph.constant(parameter));
        let by_constant = constant.filter(|_| self.variables[0] == 0);
        match operator {
            Operator::ZeroExtend => widens.then_some(Map::ZeroExtension),
            Operator::SignExtend => widens.then_some(Map::SignExtension),
            Operator::Xor if by_constant.is_some_and(|mask| mask.is_ones()) => Some(Map::Not),
            Operator::Sub if self.variables[0] == 1 => constant?.is_zero().then_some(Map::Negation),
            binary!() => by_constant.map(|_| Map::ByConstant(operator)),
            Operator::Compare(_)
            | Operator::Select
            | Operator::Extract { .. }
            | Operator::Concat
            | Operator::Float(_) => None,
        }
    }
}
