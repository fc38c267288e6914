//! Loop-invariant code motion.
//!
//! A loop's header muxes take their select from its condition, through a buffer whose one initial
//! token names the entry. A value that the loop does not change circles through its mux and a
//! branch on the condition, and nothing else.

use super::Fired;
use super::arms::offered_together;
use super::editor::{Channels, Editor};
use super::inspect::Inspect;
use crate::base::types::Type;
use crate::graph::{Buffer, BufferKind, ChannelId, Graph, NodeId, Op, Purpose};

/// The cycle of a mux and a branch that carries one loop-invariant value.
struct Ring {
    select: ChannelId,
    condition: ChannelId,
    /// The position of the entry among the mux's values, and of `stay` among the branch's results.
    side: usize,
    entry: ChannelId,
    /// The mux's result.
    head: ChannelId,
    stay: ChannelId,
    exit: ChannelId,
    is_buffered: bool,
}

impl Ring {
    fn at(graph: &Graph, head: ChannelId) -> Option<Self> {
        let mux = graph.definition(head);
        let (Op::Mux, &[select, first, second]) = (&mux.op, mux.inputs()) else { return None };
        let delay = graph.definition(select);
        let Op::Buffer(Buffer { initial, .. }) = &delay.op else { return None };
        let [start] = &initial[..] else { return None };
        let (side, condition) = (usize::from(start.is_one()), delay.inputs()[0]);
        let (entry, back) = if side == 0 { (first, second) } else { (second, first) };
        let is_buffered = graph.has_one_use(back)
            && matches!(&graph.definition(back).op, Op::Buffer(buffer) if buffer.initial.is_empty());
        let stay = if is_buffered { graph.definition(back).inputs()[0] } else { back };
        let branch = graph.definition(stay);
        let closes = matches!(branch.op, Op::CondBranch)
            && branch.inputs() == [condition, head]
            && branch.outputs()[side] == stay;
        let exit = *branch.outputs().get(1 - side).filter(|_| closes)?;
        Some(Self { select, condition, side, entry, head, stay, exit, is_buffered })
    }

    /// The ring that `channel` is the head or the staying side of.
    fn of(graph: &Graph, channel: ChannelId) -> Option<Self> {
        let node = graph.definition(channel);
        let head = if matches!(node.op, Op::CondBranch) { node.inputs()[1] } else { channel };
        Self::at(graph, head).filter(|ring| [ring.head, ring.stay].contains(&channel))
    }

    /// How many uses the value has inside the loop, beside circling.
    fn uses(&self, graph: &Graph) -> usize {
        graph[self.head].uses().len() + graph[self.stay].uses().len() - 2
    }
}

/// A value that the loop does not use waits in one register until the loop ends.
pub fn bypass(editor: &mut Editor, node: NodeId) -> Fired {
    let graph = &*editor.graph;
    let ring = Ring::at(graph, editor.output(node))?;
    if ring.uses(graph) > 0
        || graph[ring.exit].uses().is_empty()
        || graph[ring.head].ty == Type::None
    {
        return None;
    }
    let register = Op::Buffer(Buffer::new(BufferKind::Pipe, 1, Purpose::Slack));
    let held = editor.value(register, &[ring.entry], editor.ty(ring.entry));
    let steps = editor.join(&[]);
    let ends = editor.branch(ring.condition, steps)[1 - ring.side];
    let released = editor.gate(held, &[ends]);
    editor.forward(ring.exit, released);
    Some("around-loop")
}

/// An op on values that circle for it alone runs before the loop, and its result circles instead.
///
/// `op(circling a, circling b) = circling op(a, b)`
pub fn hoist(editor: &mut Editor, node: NodeId) -> Fired {
    let (graph, output) = (&*editor.graph, editor.output(node));
    let variables = graph[node].inputs().iter().filter(|&&input| !graph.is_steady(input));
    let rings: Vec<(ChannelId, Ring)> =
        variables.map(|&input| Some((input, Ring::of(graph, input)?))).collect::<Option<_>>()?;
    let (first_operand, first) = rings.first()?;
    let at_head = *first_operand == first.head;
    let can_go = |(operand, ring): &(ChannelId, Ring)| {
        // Behind the branch, a loop of no trips lets one entry leave before the other has come.
        let together = |a: &Ring, b: &Ring| offered_together(graph, &[a.entry], &[b.entry]);
        (ring.select, *operand == ring.head) == (first.select, at_head)
            && (ring.uses(graph), ring.is_buffered) == (1, false)
            && graph[ring.exit].uses().is_empty()
            && (at_head || together(ring, first) && together(first, ring))
    };
    let bits_saved: u32 = rings.iter().map(|(operand, _)| graph[*operand].ty.width()).sum();
    if !rings.iter().all(can_go) || graph[output].ty.width() > bits_saved {
        return None;
    }
    let entry_of = |input: &ChannelId| {
        rings.iter().find(|(operand, _)| operand == input).map_or(*input, |(_, ring)| ring.entry)
    };
    let operands: Channels = graph[node].inputs().iter().map(entry_of).collect();
    let (op, ty) = (graph[node].op.clone(), editor.ty(output));
    let entry = editor.value(op, &operands, ty.clone());
    let head = editor.graph.add_channel(ty, None);
    let stay = editor.branch(first.condition, head)[first.side];
    let values = if first.side == 0 { [entry, stay] } else { [stay, entry] };
    editor.define(Op::Mux, &[first.select, values[0], values[1]], &[head]);
    editor.forward(output, if at_head { head } else { stay });
    Some("hoist-invariant")
}
