//! Keeps a lazy fork's valids, which wait for readies and may fall again, from the rest of the
//! circuit and from the ports.
//!
//! ```text
//! %x, %y = lazy_fork [2] %a   =>   %f:2 = lazy_fork [2] %a
//!                                  %x = buffer [1] fifo %f#0
//!                                  %y = buffer [1] fifo %f#1
//! ```

use super::add_buffer;
use crate::graph::{BufferKind, ChannelId, Graph, Op, Purpose};

/// Afterwards no path leads from a ready to the valid of anything but a buffer's input.
///
/// Each result gets a `fifo`, which adds no latency. Delaying only some would deadlock a join of
/// them: the fork waits for the join, and the join for the result that is delayed.
pub fn guard(graph: &mut Graph) {
    let forks = graph.nodes().filter(|(_, node)| matches!(node.op, Op::LazyFork));
    let forks: Vec<Vec<ChannelId>> = forks.map(|(_, node)| node.outputs().to_vec()).collect();
    for mut results in forks {
        let user = |result| &graph[graph.consumer(result).node].op;
        results.retain(|&result| !matches!(user(result), Op::Sink));
        if results.len() < 2 {
            continue;
        }
        results
            .retain(|&result| !matches!(user(result), Op::Buffer(b) if b.kind != BufferKind::Pipe));
        for result in results {
            add_buffer(graph, result, BufferKind::Fifo, 1, Purpose::BreaksLoop);
        }
    }
}
