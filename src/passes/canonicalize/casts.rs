//! Turns a cast of a cast into one cast, or none.

use super::Fired;
use super::editor::Editor;
use super::inspect::{Inspect, arith_op};
use crate::base::operator::Operator::{self, Extract, SignExtend, ZeroExtend};
use crate::graph::{ChannelId, Graph, NodeId};

const TRUNCATE: Operator = Extract { low: 0 };

fn cast(graph: &Graph, channel: ChannelId) -> Option<(Operator, ChannelId)> {
    match graph.arith(channel)? {
        (kind @ (ZeroExtend | SignExtend | TRUNCATE), &[operand]) => Some((kind, operand)),
        _ => None,
    }
}

pub fn simplify(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, output) = (&*editor.graph, editor.output(node));
    let (outer, middle) = cast(graph, output)?;
    if graph[middle].ty == graph[output].ty {
        editor.bypass(node, middle, &[])?;
        return Some("cast-to-same-type");
    }
    let (inner, source) = cast(graph, middle)?;
    let [from, via, to] = [source, middle, output].map(|channel| graph[channel].ty.width());
    let combined = match (inner, outer) {
        _ if to <= from.min(via) => TRUNCATE,
        _ if from == via => outer,
        (TRUNCATE, _) => return None,
        _ if to <= via => inner,
        (SignExtend, ZeroExtend) => return None,
        _ => inner,
    };
    editor.replace(node, arith_op(combined), &[source]);
    Some("cast-of-cast")
}
