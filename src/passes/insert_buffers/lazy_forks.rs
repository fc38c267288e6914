//! Keeps a lazy fork's valids, which wait for readies and may fall again, from the rest of the
//! circuit and from the ports.

use super::{add_buffer, cuts_every_path};
use crate::graph::{Buffer, BufferKind, ChannelId, Graph, Op, Purpose};
use crate::passes::BufferStrategy;

/// Afterwards no path leads from a ready to the valid of anything but a buffer's input.
pub fn guard(graph: &mut Graph, strategy: BufferStrategy) {
    let forks = graph.nodes().filter(|(_, node)| matches!(node.op, Op::LazyFork));
    let forks: Vec<Vec<ChannelId>> = forks.map(|(_, node)| node.outputs().to_vec()).collect();
    for mut results in forks {
        results.retain(|&result| {
            let user = graph.consumer(result).node;
            !cuts_every_path(graph, user) && !matches!(graph[user].op, Op::Sink)
        });
        // One result alone waits only for readies that come from registers.
        if results.len() < 2 {
            continue;
        }
        let is_fifo = |&result: &ChannelId| {
            let user = &graph[graph.consumer(result).node];
            matches!(user.op, Op::Buffer(Buffer { kind: BufferKind::Fifo, .. }))
        };
        let (fifos, bare): (Vec<ChannelId>, Vec<ChannelId>) =
            results.iter().partition(|result| is_fifo(result));
        // A queue on each result keeps them in step, and adds no latency.
        let (kind, guarded) = if strategy == BufferStrategy::Minimal && fifos.is_empty() {
            (BufferKind::Seq, &bare[1..])
        } else {
            (BufferKind::Fifo, &bare[..])
        };
        guarded.iter().for_each(|&result| add_buffer(graph, result, kind, 1, Purpose::BreaksLoop));
    }
}
