//! Adds buffers as the strategy says. Whatever it is, no combinational loop is left.
//!
//! ```text
//! %f:2 = fork [2] %a            =>   %f:2 = fork [2] %a
//! %late = buffer [2] seq %f#0        %late = buffer [2] seq %f#0
//! %s = arith.addi %late, %f#1        %slack = buffer [2] pipe %f#1
//!                                    %s = arith.addi %late, %slack
//! ```

mod break_loops;
mod callees;
mod cut_paths;
mod delays;
mod lazy_forks;
mod messages;
mod objective;
mod slack;
mod tune;

use super::materialize::materialize;
use super::{BufferStrategy, Context};
use crate::analysis::timing::{Timing, critical_path, unknown_boundary};
use crate::analysis::wires::Wires;
use crate::base::diagnostic::Diagnostic;
use crate::graph::{Buffer, BufferKind, ChannelId, Design, Graph, Hierarchy, NodeId, Op, Purpose};
pub use messages::missed_period;

pub fn run(design: &mut Design, context: &mut Context) -> Result<(), Diagnostic> {
    remove_loops(design, context)?;
    let target = &context.target;
    let is_auto = context.buffers == BufferStrategy::Auto;
    if is_auto {
        tune::tune(design, context.period, target);
    }
    if let Some(period) = context.period
        && let critical = critical_path(design, target)
        && critical.period > period + 0.05
    {
        let help = match is_auto {
            true => "no register was found to help: ask for a longer period, or simplify its ops",
            false => "`--buffers auto` places buffers to meet the period",
        };
        context.warnings.push(messages::missed_period(period, &critical, help));
    }
    Ok(())
}

fn remove_loops(design: &mut Design, context: &Context) -> Result<(), Diagnostic> {
    let (hierarchy, target) = (Hierarchy::of(design), &context.target);
    let mut boundaries: Vec<_> = design.functions.iter().map(unknown_boundary).collect();
    for &position in &hierarchy.callees_first {
        let Some(graph) = design.functions[position].graph_mut() else { continue };
        materialize(graph);
        // A kernel's source has no way to write a buffer, so its loops are ours to break.
        let strategy = match context.buffers {
            BufferStrategy::None if context.lowered_kernels.contains(&position) => {
                BufferStrategy::Minimal
            }
            chosen => chosen,
        };
        match strategy {
            BufferStrategy::None => {}
            BufferStrategy::All => buffer_every_channel(graph),
            BufferStrategy::Minimal | BufferStrategy::Auto => {
                lazy_forks::guard(graph);
                break_loops::break_loops(graph, &boundaries, target);
            }
        }
        if strategy == BufferStrategy::None
            || hierarchy.is_called[position]
            || cfg!(debug_assertions)
        {
            let timing = Timing::of(Wires::of(graph, &boundaries, target))
                .map_err(|wires| messages::combinational_loop(graph, &wires))?;
            if hierarchy.is_called[position] {
                boundaries[position] = timing.boundary(graph);
            }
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

/// Returns the buffer's result.
fn add_buffer(
    graph: &mut Graph,
    on: ChannelId,
    kind: BufferKind,
    slots: u32,
    purpose: Purpose,
) -> ChannelId {
    let buffer = graph.insert_after(on, Op::Buffer(Buffer::new(kind, slots, purpose)));
    graph[buffer].outputs()[0]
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
