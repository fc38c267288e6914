//! Makes one branch, on a tuple, of those that have one condition and move in step.
//!
//! ```text
//! %x1, %x0 = cond_br %c, %x   =>   %p = pack %x, %y
//! %y1, %y0 = cond_br %c, %y        %p1, %p0 = cond_br %c, %p
//!                                  %x1, %y1 = unpack %p1
//!                                  %x0, %y0 = unpack %p0
//! ```

use std::collections::BTreeMap;

use super::Survey;
use crate::base::limits::INTEGER_WIDTH;
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, NodeId, Op};

/// Whether it found any. It leaves those alone whose `pack` and `unpack` could not be fused.
pub fn bundle(graph: &mut Graph, survey: &Survey) -> bool {
    let mut bundles: BTreeMap<_, Vec<NodeId>> = BTreeMap::new();
    for id in survey.nodes() {
        if let (Op::CondBranch, inputs @ &[condition, value]) = (&graph[id].op, graph[id].inputs())
            && graph[value].ty.is_number()
            && survey.is_free(graph, id)
            && let sources = survey.sources.of_all(graph, inputs)
            && !sources.is_empty()
        {
            bundles.entry((condition, sources)).or_default().push(id);
        }
    }
    let width = |&id: &NodeId| u64::from(graph[graph[id].inputs()[1]].ty.width());
    bundles.retain(|_, all| {
        all.len() > 1 && all.iter().map(width).sum::<u64>() <= INTEGER_WIDTH.into()
    });
    bundles.iter().for_each(|(&(condition, _), branches)| merge(graph, condition, branches));
    !bundles.is_empty()
}

fn merge(graph: &mut Graph, condition: ChannelId, branches: &[NodeId]) {
    let span = graph[branches[0]].span;
    let values: Vec<ChannelId> = branches.iter().map(|&id| graph[id].inputs()[1]).collect();
    let ty = Type::tuple(values.iter().map(|&value| graph[value].ty.clone()));
    let packed = graph.add_value(Op::Compute(Compute::Pack), &values, ty.clone(), span);
    let sides = [(); 2].map(|()| graph.add_channel(ty.clone(), None));
    graph.add_node(Op::CondBranch, &[condition, packed], &sides, span);
    let results: Vec<[ChannelId; 2]> =
        branches.iter().map(|&id| [0, 1].map(|side| graph[id].outputs()[side])).collect();
    // Results that are used outlast their nodes.
    branches.iter().for_each(|&id| graph.remove_node(id));
    for (side, &whole) in sides.iter().enumerate() {
        if results.iter().any(|pair| graph.contains_channel(pair[side])) {
            let field = |(pair, &value): (&[ChannelId; 2], &ChannelId)| match graph
                .contains_channel(pair[side])
            {
                true => pair[side],
                false => graph.add_channel(graph[value].ty.clone(), None),
            };
            let fields: Vec<ChannelId> = results.iter().zip(&values).map(field).collect();
            graph.add_node(Op::Unpack, &[whole], &fields, span);
        }
    }
}
