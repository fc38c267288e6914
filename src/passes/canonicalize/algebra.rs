//! Identities of integer ops. An operand whose value drops out is still awaited.

use super::Fired;
use super::editor::Editor;
use super::inspect::{Inspect, arith_op};
use crate::base::bits::Bits;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::Predicate;
use crate::base::types::Type;
use crate::graph::{ChannelId, Graph, NodeId};

/// What an op is equal to.
enum Simpler {
    Value(ChannelId),
    Constant(Bits),
    WithConstant(Operator, ChannelId, Bits),
    Apply(Operator, Vec<ChannelId>),
}

pub fn simplify(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, output) = (&*editor.graph, editor.output(node));
    let (rule, simpler) = match graph.arith(output)? {
        (Select, &[condition, when_true, when_false]) => {
            ("select", select(graph, condition, when_true, when_false)?)
        }
        (Concat, _) => return None,
        (operator, &[left, right]) if left != output && right != output => {
            let negated = negated_comparison(graph, output).map(|simpler| ("negate", simpler));
            negated.or_else(|| binary(graph, operator, left, right))?
        }
        _ => return None,
    };
    let inputs = editor.inputs(node);
    match simpler {
        Simpler::Value(value) => editor.bypass(node, value, &inputs)?,
        Simpler::Constant(value) => editor.make_constant(node, value),
        Simpler::WithConstant(operator, operand, value) => {
            // A trigger of the old constant passes to the new one.
            let waits = inputs[1..].iter().filter(|&&input| editor.graph.constant(input).is_some());
            let waits: Vec<_> = waits.copied().collect();
            let constant = editor.constant(value, editor.ty(operand), &waits);
            editor.replace(node, arith_op(operator), &[operand, constant]);
        }
        Simpler::Apply(operator, operands) => editor.replace(node, arith_op(operator), &operands),
    }
    Some(rule)
}

fn binary(
    graph: &Graph,
    operator: Operator,
    left: ChannelId,
    right: ChannelId,
) -> Option<(&'static str, Simpler)> {
    let named = |name| move |simpler| (name, simpler);
    if let Some(constant) = graph.constant(right) {
        return (identity(operator, left, constant).map(named("identity")))
            .or_else(|| cheaper(operator, left, constant).map(named("reduce-strength")))
            .or_else(|| reassociate(graph, operator, left, constant).map(named("reassociate")));
    }
    if let Some(constant) = graph.constant(left) {
        return match operator {
            Compare(predicate) => Some(Compare(predicate.swapped())),
            _ => operator.is_commutative().then_some(operator),
        }
        .map(|swapped| ("constant-to-right", Simpler::Apply(swapped, vec![right, left])))
        .or_else(|| absorbing_left(operator, constant).map(named("identity")));
    }
    if graph.before_syncs(left) == graph.before_syncs(right) {
        return same_operands(graph, operator, left, right).map(named("same-operands"));
    }
    cancel(graph, operator, left, right).map(named("cancel"))
}

/// `x op constant`, where it is x or a constant.
fn identity(operator: Operator, x: ChannelId, constant: &Bits) -> Option<Simpler> {
    let width = constant.width();
    let (zero, one, ones) = (constant.is_zero(), constant.is_one(), constant.is_ones());
    let least = *constant == Bits::signed_min(width);
    let greatest = constant.not() == Bits::signed_min(width);
    let shifts_all_out = constant.to_u64().is_none_or(|amount| amount >= width.into());
    let (keeps, absorbs) = match operator {
        Add | Sub | Xor | ShrS => (zero, false),
        Mul => (one, zero),
        And | MinU => (ones, zero),
        Or | MaxU => (zero, ones),
        MinS => (greatest, least),
        MaxS => (least, greatest),
        Shl | ShrU if shifts_all_out => return Some(Simpler::Constant(Bits::zero(width))),
        Shl | ShrU => (zero, false),
        RemU | RemS if one => return Some(Simpler::Constant(Bits::zero(width))),
        RemU | RemS => (zero, false),
        DivU | DivS | CeilDivU | CeilDivS | FloorDivS if zero => {
            return Some(Simpler::Constant(Bits::ones(width)));
        }
        DivU | DivS | CeilDivU | CeilDivS | FloorDivS => (one, false),
        Compare(predicate) => return comparison(predicate, x, constant),
        Select | ZeroExtend | SignExtend | Extract { .. } | Concat => (false, false),
    };
    if keeps {
        Some(Simpler::Value(x))
    } else {
        absorbs.then(|| Simpler::Constant(constant.clone()))
    }
}

fn comparison(predicate: Predicate, x: ChannelId, constant: &Bits) -> Option<Simpler> {
    let width = constant.width();
    let least = if predicate.is_signed() { Bits::signed_min(width) } else { Bits::zero(width) };
    let at_least = predicate.holds(&least, constant);
    let is_order = !matches!(predicate, Predicate::Eq | Predicate::Ne);
    if is_order && at_least == predicate.holds(&least.not(), constant) {
        return Some(Simpler::Constant(Bits::from_bool(at_least)));
    }
    (width == 1).then(|| match predicate.holds(&Bits::ones(1), constant) {
        true => Simpler::Value(x),
        false => Simpler::WithConstant(Xor, x, Bits::ones(1)),
    })
}

fn cheaper(operator: Operator, x: ChannelId, constant: &Bits) -> Option<Simpler> {
    let width = constant.width();
    let log2 = || constant.exact_log2().map(|log2| Bits::new(width, log2.into()));
    let (operator, constant) = match operator {
        Sub => (Add, constant.neg()),
        Mul => (Shl, log2()?),
        DivU => (ShrU, log2()?),
        RemU => (And, log2().map(|_| constant.sub(&Bits::new(width, 1)))?),
        _ => return None,
    };
    Some(Simpler::WithConstant(operator, x, constant))
}

/// `(x op a) op b` is `x op (a op b)`.
fn reassociate(graph: &Graph, operator: Operator, inner: ChannelId, b: &Bits) -> Option<Simpler> {
    let (inner_operator, x, a) = graph.with_constant(inner).filter(|found| found.1 != inner)?;
    let combined = match operator {
        _ if operator != inner_operator => return None,
        Add | Mul | And | Or | Xor | MinU | MinS | MaxU | MaxS => operator.eval(&[a, b], b.width()),
        Shl | ShrU | ShrS => {
            let sum = a.to_u64()?.saturating_add(b.to_u64()?);
            Bits::new(b.width(), sum.min(b.width().into()))
        }
        _ => return None,
    };
    let vanishes = identity(operator, x, &combined).is_some();
    (vanishes || graph.has_one_use(inner)).then_some(Simpler::WithConstant(operator, x, combined))
}

fn negated_comparison(graph: &Graph, output: ChannelId) -> Option<Simpler> {
    let comparison = graph.inverted(output).filter(|&operand| graph.has_one_use(operand))?;
    let (Compare(predicate), operands) = graph.arith(comparison)? else { return None };
    Some(Simpler::Apply(Compare(predicate.negated()), operands.to_vec()))
}

fn absorbing_left(operator: Operator, constant: &Bits) -> Option<Simpler> {
    let absorbs = match operator {
        Shl | ShrU | RemU | RemS => constant.is_zero(),
        ShrS => constant.is_zero() || constant.is_ones(),
        _ => false,
    };
    absorbs.then(|| Simpler::Constant(constant.clone()))
}

fn same_operands(
    graph: &Graph,
    operator: Operator,
    left: ChannelId,
    right: ChannelId,
) -> Option<Simpler> {
    let width = graph[left].ty.width();
    Some(match operator {
        And | Or | MinU | MinS | MaxU | MaxS => Simpler::Value(left),
        Sub | Xor | RemU | RemS | ShrU => Simpler::Constant(Bits::zero(width)),
        Add if left == right => Simpler::WithConstant(Shl, left, Bits::new(width, 1)),
        Compare(predicate) => {
            Simpler::Constant(Bits::from_bool(predicate.accepts(std::cmp::Ordering::Equal)))
        }
        _ => return None,
    })
}

/// `(x + y) - y`, `(x - y) + y` and `(x ^ y) ^ y` are x.
fn cancel(graph: &Graph, operator: Operator, left: ChannelId, right: ChannelId) -> Option<Simpler> {
    let inverse = match operator {
        Add => Sub,
        Sub => Add,
        Xor => Xor,
        _ => return None,
    };
    let without = |whole, y| match graph.arith(whole)? {
        (found, &[x, second]) if found == inverse && second == y => Some(x),
        (found, &[first, x]) if found == inverse && first == y && found.is_commutative() => Some(x),
        _ => None,
    };
    let swapped = || without(right, left).filter(|_| operator.is_commutative());
    without(left, right).or_else(swapped).map(Simpler::Value)
}

fn select(
    graph: &Graph,
    condition: ChannelId,
    when_true: ChannelId,
    when_false: ChannelId,
) -> Option<Simpler> {
    if let Some(constant) = graph.constant(condition) {
        return Some(Simpler::Value(if constant.is_zero() { when_false } else { when_true }));
    }
    if graph.before_syncs(when_true) == graph.before_syncs(when_false) {
        return Some(Simpler::Value(when_true));
    }
    if let Some(positive) = graph.inverted(condition) {
        return Some(Simpler::Apply(Select, vec![positive, when_false, when_true]));
    }
    let is_flag = graph[when_true].ty == Type::BOOL
        && graph.constant(when_true)?.is_one()
        && graph.constant(when_false)?.is_zero();
    is_flag.then_some(Simpler::Value(condition))
}
