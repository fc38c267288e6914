//! Adds buffers as the strategy says. Whatever it is, no combinational loop is left.

mod break_loops;
mod lazy_forks;
mod refuse;

use super::materialize::materialize;
use super::{BufferStrategy, Context};
use crate::analysis::order::Hierarchy;
use crate::analysis::paths::Path;
use crate::analysis::timing::{Timing, unknown_boundary};
use crate::analysis::wires::Wires;
use crate::base::diagnostic::Diagnostic;
use crate::graph::{Buffer, BufferKind, ChannelId, Design, Graph, NodeId, Op, Purpose};

pub fn run(design: &mut Design, context: &mut Context) -> Result<(), Diagnostic> {
    let hierarchy = Hierarchy::of(design);
    let mut boundaries: Vec<Vec<Path>> = vec![Vec::new(); design.functions.len()];
    for &position in &hierarchy.callees_first {
        let function = &mut design.functions[position];
        let Some(graph) = function.graph_mut() else {
            boundaries[position] = unknown_boundary(function);
            continue;
        };
        materialize(graph);
        match context.buffers {
            BufferStrategy::None => {}
            BufferStrategy::All => buffer_every_channel(graph),
            BufferStrategy::Minimal | BufferStrategy::Auto => {
                lazy_forks::guard(graph, context.buffers);
                break_loops::break_loops(graph, &boundaries);
            }
        }
        let timing = Timing::of(Wires::of(graph, &boundaries))
            .map_err(|wires| refuse::combinational_loop(graph, &wires))?;
        if hierarchy.is_called[position] {
            boundaries[position] = timing.boundary(graph);
        }
    }
    Ok(())
}

fn buffer_every_channel(graph: &mut Graph) {
    let is_bare = |channel: &ChannelId| {
        let ends = [graph.producer(*channel), graph.consumer(*channel)];
        !ends.iter().any(|end| cuts_every_path(graph, end.node))
    };
    let bare: Vec<ChannelId> = graph.channels().map(|(id, _)| id).filter(is_bare).collect();
    for channel in bare {
        add_buffer(graph, channel, BufferKind::Seq, 1, Purpose::EveryChannel);
    }
}

fn cuts_every_path(graph: &Graph, node: NodeId) -> bool {
    matches!(&graph[node].op, Op::Buffer(Buffer { kind: BufferKind::Seq | BufferKind::Queue, .. }))
}

fn add_buffer(graph: &mut Graph, on: ChannelId, kind: BufferKind, slots: u32, purpose: Purpose) {
    graph.insert_after(on, Op::Buffer(Buffer::new(kind, slots, purpose)));
}

/// Which of a channel's wires are to pass through a register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Cut {
    forward: bool,
    backward: bool,
}

impl Cut {
    /// The cheapest buffer that makes the cut and still passes a token every cycle.
    fn kind(self) -> Option<BufferKind> {
        match (self.forward, self.backward) {
            (true, true) => Some(BufferKind::Seq),
            (true, false) => Some(BufferKind::Pipe),
            (false, true) => Some(BufferKind::Fifo),
            (false, false) => None,
        }
    }
}
