//! Simplifies the ops that steer and hold tokens: wires, merges, muxes, branches and buffers.

use super::Fired;
use super::editor::{Channels, Editor};
use super::inspect::Inspect;
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::base::{bits_to_count, limits};
use crate::graph::{Buffer, BufferKind, NodeId, Op};

/// Merges are joined up to this many inputs, so that a long chain takes linear time.
const MOST_MERGE_INPUTS: usize = 32;

/// A `br`, or a lazy fork with one result.
///
/// `br x = x`
pub fn wire(editor: &mut Editor, node: NodeId) -> Fired {
    let (&[input], [_]) = (editor.graph[node].inputs(), editor.graph[node].outputs()) else {
        return None;
    };
    editor.bypass(node, input, &[])?;
    Some("wire")
}

/// ```text
/// merge x, never         = x
/// control_merge x, y     = merge x, y     if nothing uses the index
/// ```
pub fn merge(editor: &mut Editor, node: NodeId) -> Fired {
    let (inputs, outputs) = (editor.inputs(node), editor.outputs(node));
    let mut live = inputs.iter().enumerate().filter(|&(_, &input)| !editor.graph.is_never(input));
    match (live.next(), live.next()) {
        (None, _) => {
            outputs.into_iter().for_each(|output| editor.make_never(output));
            Some("never-fires")
        }
        (Some((position, &only)), None) if !outputs.contains(&only) => {
            if let Some(&index) = outputs.get(1) {
                let ty = editor.ty(index);
                let constant = editor.constant(Bits::new(ty.width(), position as u64), ty, &[only]);
                editor.forward(index, constant);
            }
            editor.forward(outputs[0], only);
            Some("merge-of-one")
        }
        _ if outputs.len() == 1 => flatten_merge(editor, node),
        _ if editor.graph[outputs[1]].uses().is_empty() => {
            let merged = editor.value(Op::Merge, &inputs, editor.ty(outputs[0]));
            editor.forward(outputs[0], merged);
            Some("unused-index")
        }
        _ => None,
    }
}

/// `merge (merge x, y), z = merge x, y, z`
fn flatten_merge(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, inputs) = (&*editor.graph, editor.graph[node].inputs());
    let mut flat = Channels::new();
    for &input in inputs.iter().filter(|&&input| !graph.is_never(input)) {
        let inner = graph.definition(input);
        let joins_in = matches!(inner.op, Op::Merge)
            && graph.has_one_use(input)
            && inner.inputs().len() + inputs.len() <= MOST_MERGE_INPUTS;
        flat.extend_from_slice(if joins_in {
            inner.inputs()
        } else {
            std::slice::from_ref(&input)
        });
    }
    (flat[..] != *inputs).then(|| {
        editor.set_inputs(node, &flat);
        "flatten-merge"
    })
}

/// ```text
/// mux s [x]             = x after s
/// mux 1 [x, y]          = y
/// mux (extui s) [x, y]  = mux s [x, y]
/// mux (not s) [x, y]    = mux s [y, x]
/// ```
pub fn mux(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, mut inputs) = (&*editor.graph, editor.inputs(node));
    let (select, values) = (inputs[0], &inputs[1..]);
    if graph.is_never(select) || values.iter().all(|&value| graph.is_never(value)) {
        editor.make_never(editor.output(node));
        return Some("never-fires");
    }
    if let &[only] = values {
        editor.bypass(node, only, &[select])?;
        return Some("mux-of-one");
    }
    if let Some(constant) = graph.constant(select) {
        let chosen = *values.get(usize::try_from(constant.to_u64()?).ok()?)?;
        editor.bypass(node, chosen, &[select])?;
        return Some("constant-select");
    }
    if let Some((Operator::ZeroExtend, &[narrow])) = graph.arith(select) {
        let width = graph[narrow].ty.width();
        if width < graph[select].ty.width() && width >= bits_to_count(values.len() as u64) {
            inputs[0] = narrow;
            editor.set_inputs(node, &inputs);
            return Some("narrow-select");
        }
    }
    let &[when_false, when_true] = values else { return None };
    let positive = graph.inverted(select).filter(|_| graph[select].ty.width() == 1)?;
    editor.set_inputs(node, &[positive, when_true, when_false]);
    Some("inverted-condition")
}

/// ```text
/// cond_br true, x     = x, never
/// cond_br (not c), x  = the sides of cond_br c, x, swapped
/// ```
pub fn branch(editor: &mut Editor, node: NodeId) -> Fired {
    let (inputs, sides) = (editor.inputs(node), editor.outputs(node));
    let (condition, value) = (inputs[0], inputs[1]);
    if let Some(constant) = editor.graph.constant(condition) {
        let taken = usize::from(constant.is_zero());
        let gated = (value != sides[taken]).then(|| editor.gate(value, &[condition]))?;
        editor.forward(sides[taken], gated);
        editor.make_never(sides[1 - taken]);
        return Some("constant-condition");
    }
    let swapped = editor.branch(editor.graph.inverted(condition)?, value);
    editor.forward_all(&sides, &[swapped[1], swapped[0]]);
    Some("inverted-condition")
}

/// ```text
/// buffer (constant c)       = constant c
/// buffer [n] (buffer [m] x) = buffer [m + n] x
/// ```
pub fn buffer(editor: &mut Editor, node: NodeId) -> Fired {
    let graph = &*editor.graph;
    let (Op::Buffer(outer), &[input]) = (&graph[node].op, graph[node].inputs()) else {
        return None;
    };
    if outer.initial.is_empty() && (graph.is_steady(input) || graph.is_never(input)) {
        editor.bypass(node, input, &[])?;
        return Some("buffer-of-steady");
    }
    let before = graph.definition(input);
    let Op::Buffer(inner) = &before.op else { return None };
    let (both, source) = (in_series(inner, outer)?, before.inputs()[0]);
    graph.has_one_use(input).then_some(())?;
    editor.replace(node, Op::Buffer(both), &[source]);
    Some("buffer-of-buffer")
}

/// One buffer with the room, the latency and the tokens of two.
fn in_series(first: &Buffer, second: &Buffer) -> Option<Buffer> {
    /// Keeps the copying of initial tokens along a chain linear.
    const MOST_INITIAL_TOKENS: usize = 64;
    let slots = first.slots.checked_add(second.slots).filter(|&n| n <= limits::BUFFER_SLOTS)?;
    let tokens = first.initial.len() + second.initial.len();
    let adds_up = (first.kind, first.purpose) == (second.kind, second.purpose)
        && first.kind != BufferKind::Queue
        && (tokens == 0 || tokens == slots as usize && tokens <= MOST_INITIAL_TOKENS);
    let initial = || [&second.initial[..], &first.initial[..]].concat();
    adds_up.then(|| Buffer { slots, initial: initial(), ..*first })
}
