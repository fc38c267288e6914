//! Simplifies what only waits: syncs, joins and the triggers of constants.

use super::Fired;
use super::editor::{Channels, Editor};
use super::inspect::{Inspect, MOST_HOPS, constant_op, is_pure};
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, NodeId, Op};

/// Joins and syncs are merged up to this many operands, so that a long chain takes linear time.
const MOST_MERGED: usize = 16;

/// `op(never, x) = never`
pub fn never_fires(editor: &mut Editor, node: NodeId) -> Fired {
    if !editor.graph[node].inputs().iter().any(|&input| editor.graph.is_never(input)) {
        return None;
    }
    editor.outputs(node).into_iter().for_each(|output| editor.make_never(output));
    Some("never-fires")
}

/// An op whose result has no data, or data that nobody reads, is a join of its operands.
pub fn only_awaited(editor: &mut Editor, node: NodeId) -> Fired {
    let output = editor.output(node);
    if editor.graph[output].ty != Type::None && editor.graph.is_read(output) {
        return None;
    }
    let join = editor.value(Op::Compute(Compute::Join), &editor.inputs(node), Type::None);
    editor.forward(output, join);
    Some("unread-value")
}

/// `constant c, triggered by source = constant c`
pub fn simplify_trigger(editor: &mut Editor, node: NodeId) -> Fired {
    let trigger = *editor.graph[node].inputs().first()?;
    editor.graph.is_steady(trigger).then(|| {
        editor.set_inputs(node, &[]);
        "steady-trigger"
    })
}

/// ```text
/// join ()             = source
/// join x              = x          if x has no data
/// join (join x, y), z = join x, y, z
/// join x, y           = join x     if x covers y
/// ```
pub fn simplify_join(editor: &mut Editor, node: NodeId) -> Fired {
    let inputs = editor.inputs(node);
    let waits = fewer_waits(editor, node, &[], &inputs);
    match waits[..] {
        [] => editor.replace(node, Op::Source, &[]),
        [only] if editor.graph[only].ty == Type::None => editor.bypass(node, only, &[])?,
        _ if waits == inputs => return None,
        _ => editor.set_inputs(node, &waits),
    }
    Some("fewer-waits")
}

pub fn simplify_sync(editor: &mut Editor, node: NodeId) -> Fired {
    (unsync(editor, node))
        .or_else(|| repeats_sync(editor, node))
        .or_else(|| share_results(editor, node))
        .or_else(|| rebuild_sync(editor, node))
}

/// The operand and the result of each lane of a sync that has a user.
fn used_lanes(graph: &Graph, node: NodeId) -> Vec<(ChannelId, ChannelId)> {
    let lanes = graph[node].inputs().iter().copied().zip(graph[node].outputs().iter().copied());
    lanes.filter(|&(_, result)| !graph[result].uses().is_empty()).collect()
}

/// An operand that covers all the others need not go through the sync.
fn unsync(editor: &mut Editor, node: NodeId) -> Fired {
    let mut fired = None;
    for (operand, result) in used_lanes(editor.graph, node) {
        let awaited = editor.rates.awaiting(editor.graph, &[operand]);
        if operand != result && editor.rates.covers(editor.graph, &awaited, result) {
            editor.forward(result, operand);
            fired = Some("sync-of-one-rate");
        }
    }
    fired
}

/// A sync of one result of another sync and of that one's operands adds nothing to it.
fn repeats_sync(editor: &mut Editor, node: NodeId) -> Fired {
    let graph = &*editor.graph;
    let lanes_of = |inner: NodeId| {
        let (operands, results) = (graph[inner].inputs(), graph[inner].outputs());
        let lane = |input| operands.iter().zip(results).find(|&(a, b)| a == input || b == input);
        let is_sync = matches!(graph[inner].op, Op::Sync) && inner != node;
        (is_sync && operands.len() <= MOST_MERGED).then_some(())?;
        graph[node].inputs().iter().map(|input| Some(*lane(input)?.1)).collect::<Option<Channels>>()
    };
    let mut inputs = graph[node].inputs().iter().take(MOST_MERGED);
    let lanes = inputs.find_map(|&input| lanes_of(graph.producer(input).node))?;
    editor.forward_all(&editor.outputs(node), &lanes);
    Some("sync-of-sync")
}

/// All results have one rate, so those who only wait can share one, and so can equal lanes.
fn share_results(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, mut lanes) = (&*editor.graph, used_lanes(editor.graph, node));
    let has_data = |result: ChannelId| graph[result].ty != Type::None && graph.is_read(result);
    let Some(&(_, shared)) = lanes.iter().find(|&&(_, result)| has_data(result)) else {
        let join = editor.value(Op::Compute(Compute::Join), &editor.inputs(node), Type::None);
        lanes.into_iter().for_each(|(_, result)| editor.forward(result, join));
        return Some("sync-to-join");
    };
    // A stable sort keeps the first of equal lanes, whatever the order of the keys.
    lanes.sort_by_key(|&(operand, _)| operand);
    let unread = |result: ChannelId| graph[result].ty != Type::None && !graph.is_read(result);
    let (unread, read): (Vec<_>, Vec<_>) = lanes.into_iter().partition(|lane| unread(lane.1));
    let mut moves: Vec<_> = unread.into_iter().map(|(_, result)| (result, shared)).collect();
    for equal in read.chunk_by(|a, b| a.0 == b.0) {
        moves.extend(equal[1..].iter().map(|&(_, result)| (result, equal[0].1)));
    }
    moves.iter().for_each(|&(old, new)| editor.forward(old, new));
    (!moves.is_empty()).then_some("shared-sync-result")
}

/// Takes in a sync that feeds only this one, and drops the waits that change nothing.
fn rebuild_sync(editor: &mut Editor, node: NodeId) -> Fired {
    let graph = &*editor.graph;
    let (mut values, results): (Channels, Channels) = used_lanes(graph, node).into_iter().unzip();
    let lanes = graph[node].inputs().iter().zip(graph[node].outputs());
    let before: Channels =
        lanes.filter(|&(_, &result)| graph[result].uses().is_empty()).map(|(&w, _)| w).collect();
    let mut waits = before.clone();
    let mut is_changed = false;
    for value in &mut values {
        let port = graph.producer(*value);
        if matches!(graph[port.node].op, Op::Sync) && can_merge(graph, port.node, node) {
            *value = graph[port.node].inputs()[port.index as usize];
            waits.extend_from_slice(graph[port.node].inputs());
            is_changed = true;
        }
    }
    let waits = fewer_waits(editor, node, &values, &waits);
    if !is_changed && waits == before {
        return None;
    }
    values.extend(waits);
    let synced = editor.sync(&values);
    editor.forward_all(&results, &synced);
    Some("fewer-waits")
}

fn can_merge(graph: &Graph, inner: NodeId, outer: NodeId) -> bool {
    let mut uses = graph[inner].outputs().iter().flat_map(|&output| graph[output].uses());
    inner != outer
        && graph[inner].inputs().len() + graph[outer].inputs().len() <= MOST_MERGED
        && uses.all(|port| port.node == outer)
}

/// The simplest channels that `node` can wait for in place of `waits`, given that it takes `values`.
fn fewer_waits(
    editor: &mut Editor,
    node: NodeId,
    values: &[ChannelId],
    waits: &[ChannelId],
) -> Channels {
    let graph = &*editor.graph;
    let mut simpler = Channels::new();
    for &wait in waits {
        let wait = before_unary_ops(graph, wait);
        let inner = graph.producer(wait).node;
        let only_joins = matches!(graph[inner].op, Op::Sync | Op::Compute(Compute::Join));
        if only_joins && can_merge(graph, inner, node) {
            simpler.extend_from_slice(graph[inner].inputs());
        } else {
            simpler.push(wait);
        }
    }
    let needed = needed(editor, values, &simpler);
    simpler.into_iter().zip(needed).filter_map(|(wait, needed)| needed.then_some(wait)).collect()
}

/// Waiting for a function of one operand is waiting for that operand.
fn before_unary_ops(graph: &Graph, channel: ChannelId) -> ChannelId {
    let mut current = channel;
    for _ in 0..MOST_HOPS {
        let node = graph.definition(current);
        match node.inputs() {
            &[operand] if is_pure(&node.op) => current = operand,
            _ => return current,
        }
    }
    channel
}

/// For each of `waits`, whether it adds anything to `values` and the other needed waits.
fn needed(editor: &mut Editor, values: &[ChannelId], waits: &[ChannelId]) -> Vec<bool> {
    let (graph, rates) = (&*editor.graph, &mut editor.rates);
    let mut needed = vec![true; waits.len()];
    if let ([], [only]) = (values, waits) {
        return vec![!graph.is_steady(*only)];
    }
    // Forwards and then backwards, since either of two waits may cover the other.
    for backwards in [false, true].into_iter().take(waits.len()) {
        let mut awaited = rates.awaiting(graph, values);
        for step in 0..waits.len() {
            let position = if backwards { waits.len() - 1 - step } else { step };
            needed[position] = needed[position] && !rates.covers(graph, &awaited, waits[position]);
            if needed[position] {
                rates.add(graph, &mut awaited, waits[position]);
            }
        }
    }
    needed
}

/// Makes a triggered constant or a control token steady, if the op's other operands cover it.
pub fn drop_triggers(editor: &mut Editor, node: NodeId) -> Fired {
    let graph = &*editor.graph;
    let has_one_value = |input: ChannelId| {
        !graph.is_steady(input)
            && (graph[input].ty == Type::None || graph.constant(input).is_some())
    };
    if !graph[node].inputs().iter().any(|&input| has_one_value(input)) {
        return None;
    }
    let mut inputs = editor.inputs(node);
    // The data that a load gets back from memory is not joined with its other operands.
    let reply = matches!(graph[node].op, Op::Load).then(|| inputs.len() - 2);
    let joined = (0..inputs.len()).filter(|&position| Some(position) != reply);
    let (paced, others): (Vec<usize>, Vec<usize>) = joined.partition(|&i| has_one_value(inputs[i]));
    let channels = |positions: &[usize]| positions.iter().map(|&i| inputs[i]).collect::<Channels>();
    let needed = needed(editor, &channels(&others), &channels(&paced));
    if needed.iter().all(|&needed| needed) {
        return None;
    }
    for (position, _) in paced.into_iter().zip(needed).filter(|(_, needed)| !needed) {
        let op = editor.graph.constant(inputs[position]).cloned().map_or(Op::Source, constant_op);
        inputs[position] = editor.value(op, &[], editor.ty(inputs[position]));
    }
    editor.set_inputs(node, &inputs);
    Some("covered-trigger")
}

/// An op that takes every result of a sync joins them anyway.
///
/// `op(sync x, y) = op(x, y)`
pub fn skip_sync(editor: &mut Editor, node: NodeId) -> Fired {
    let graph = &*editor.graph;
    let mut inputs = editor.inputs(node);
    let is_taken_whole = |&sync: &NodeId| {
        let results = graph[sync].outputs();
        let is_taken = |&result: &ChannelId| graph[result].uses().iter().any(|u| u.node == node);
        matches!(graph[sync].op, Op::Sync)
            && results.len() <= inputs.len()
            && results.iter().all(is_taken)
            && graph[sync].inputs().iter().all(|&input| graph.producer(input).node != sync)
    };
    let mut producers: Vec<NodeId> = inputs.iter().map(|&i| graph.producer(i).node).collect();
    producers.dedup();
    let sync = producers.into_iter().find(is_taken_whole)?;
    for input in &mut inputs {
        let port = graph.producer(*input);
        if port.node == sync {
            *input = graph[sync].inputs()[port.index as usize];
        }
    }
    editor.set_inputs(node, &inputs);
    Some("sync-before-join")
}
