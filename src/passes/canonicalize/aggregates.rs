//! Cancels the ops that build tuples and structs against those that take them apart.
//!
//! A field that is taken from where it was put in still waits for the whole token.

use super::Fired;
use super::editor::{Channels, Editor};
use super::inspect::{Inspect, MOST_HOPS};
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, NodeId, Op};

pub fn pack_op(ty: &Type) -> Op {
    Op::Compute(if matches!(ty, Type::Tuple(_)) { Compute::Pack } else { Compute::StructCreate })
}

/// The fields of a tuple or a struct.
pub fn explode(editor: &mut Editor, whole: ChannelId) -> Channels {
    let ty = editor.ty(whole);
    let op = if matches!(ty, Type::Tuple(_)) { Op::Unpack } else { Op::StructExplode };
    editor.node(op, &[whole], ty.fields().iter().map(|field| field.ty.clone()))
}

fn packed_fields(graph: &Graph, channel: ChannelId) -> Option<&[ChannelId]> {
    let node = graph.definition(channel);
    matches!(node.op, Op::Compute(Compute::Pack | Compute::StructCreate)).then(|| node.inputs())
}

/// The struct, the position and the value.
fn injection(graph: &Graph, channel: ChannelId) -> Option<(ChannelId, usize, ChannelId)> {
    let node = graph.definition(graph.before_syncs(channel));
    let Op::Compute(Compute::StructInject(field)) = node.op else { return None };
    Some((node.inputs()[0], field, node.inputs()[1]))
}

/// The tuple or struct that `channel` is a field of, and its position.
fn field_of(graph: &Graph, channel: ChannelId) -> Option<(ChannelId, usize)> {
    let port = graph.producer(graph.before_syncs(channel));
    let position = match graph[port.node].op {
        Op::Unpack | Op::StructExplode => port.index as usize,
        Op::Compute(Compute::StructExtract(position)) => position,
        _ => return None,
    };
    Some((graph[port.node].inputs()[0], position))
}

/// The struct under a chain of injections, and the injections, the last one first.
fn injections(graph: &Graph, mut whole: ChannelId) -> Option<(ChannelId, Vec<(usize, ChannelId)>)> {
    let mut injected = Vec::new();
    while let Some((base, position, value)) = injection(graph, whole) {
        if injected.len() == MOST_HOPS {
            return None;
        }
        injected.push((position, value));
        whole = base;
    }
    (!injected.is_empty()).then_some((whole, injected))
}

/// `pack(unpack(t)) = t`
pub fn pack(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, fields) = (&*editor.graph, editor.graph[node].inputs());
    // A field without bits has only one value, wherever it comes from.
    let mut with_bits = fields.iter().enumerate().filter(|&(_, &f)| graph[f].ty != Type::None);
    let (whole, _) = field_of(graph, *with_bits.clone().next()?.1)?;
    let is_copy = graph[whole].ty == graph[editor.output(node)].ty
        && with_bits.all(|(position, &field)| field_of(graph, field) == Some((whole, position)));
    if !is_copy {
        return None;
    }
    editor.bypass(node, whole, &editor.inputs(node))?;
    Some("pack-of-unpack")
}

/// ```text
/// unpack(pack(a, b))        = sync a, b
/// explode(inject(s, i, x))  = explode(s), with x as field i
/// ```
pub fn unpack(editor: &mut Editor, node: NodeId) -> Fired {
    let whole = editor.graph[node].inputs()[0];
    let (rule, mut fields) = match packed_fields(editor.graph, editor.graph.before_syncs(whole)) {
        Some(fields) => ("unpack-of-pack", Channels::from(fields)),
        None => {
            let (base, injected) = injections(editor.graph, whole)?;
            let mut fields = explode(editor, base);
            injected.into_iter().rev().for_each(|(position, value)| fields[position] = value);
            ("explode-of-inject", fields)
        }
    };
    fields.push(whole);
    let synced = editor.sync(&fields);
    editor.forward_all(&editor.outputs(node), &synced);
    Some(rule)
}

/// ```text
/// extract(create(a, b), 0)     = a after b
/// extract(inject(s, i, x), i)  = x after s
/// extract(inject(s, i, x), j)  = extract(s, j) after x
/// ```
pub fn extract(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, output) = (&*editor.graph, editor.output(node));
    let (whole, position) = field_of(graph, output)?;
    if let Some(fields) = packed_fields(graph, graph.before_syncs(whole)) {
        editor.bypass(node, fields[position], &[whole])?;
        return Some("extract-of-create");
    }
    let value = match injection(graph, whole)? {
        (_, injected, value) if injected == position => value,
        _ => {
            let (base, injected) = injections(graph, whole)?;
            match injected.iter().find(|(injected, _)| *injected == position) {
                Some(&(_, value)) => value,
                None => editor.value(graph[node].op.clone(), &[base], editor.ty(output)),
            }
        }
    };
    editor.bypass(node, value, &[whole])?;
    Some("extract-of-inject")
}

/// ```text
/// inject(s, i, extract(s, i))    = s
/// inject(create(a, b), 0, x)     = create(x after a, b)
/// inject(inject(s, i, x), i, y)  = inject(s, i, y after x)
/// ```
pub fn inject(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, output) = (&*editor.graph, editor.output(node));
    let (whole, position, value) = injection(graph, output)?;
    if field_of(graph, value) == Some((whole, position)) {
        editor.bypass(node, whole, &[value])?;
        return Some("inject-of-extract");
    }
    if let Some(fields) = packed_fields(graph, graph.before_syncs(whole)) {
        let mut fields = Channels::from(fields);
        fields[position] = editor.gate(value, &[whole]);
        editor.replace(node, Op::Compute(Compute::StructCreate), &fields);
        return Some("inject-of-create");
    }
    let (base, earlier, _) = injection(graph, whole)?;
    if earlier != position || injections(graph, whole).is_none() {
        return None;
    }
    let value = editor.gate(value, &[whole]);
    editor.set_inputs(node, &[base, value]);
    Some("inject-of-inject")
}
