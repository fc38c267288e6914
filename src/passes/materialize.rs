//! Gives every channel exactly one use, by adding forks and sinks.
//!
//! ```text
//! // %b has no use.   =>   %c:2 = fork [2] %a
//! return %a, %a            sink %b
//!                          return %c#0, %c#1
//! ```

use crate::graph::{ChannelId, Graph, Op, Port};

pub fn materialize(graph: &mut Graph) {
    let channels: Vec<ChannelId> =
        graph.channels().filter(|(_, c)| c.uses().len() != 1).map(|(id, _)| id).collect();
    for channel in channels {
        let uses = graph[channel].uses().to_vec();
        let producer = graph.definition(channel);
        let span = producer.span;
        if uses.is_empty() {
            graph.add_node(Op::Sink, &[channel], &[], span);
        } else if producer.is_steady() || matches!(producer.op, Op::Never) {
            // A fork would cost logic, and make users of different rates wait for each other.
            let op = producer.op.clone();
            for &port in &uses[1..] {
                let copy = give_own_channel(graph, channel, port);
                graph.add_node(op.clone(), &[], &[copy], span);
            }
        } else {
            let copies: Vec<ChannelId> =
                uses.iter().map(|&port| give_own_channel(graph, channel, port)).collect();
            graph.add_node(Op::Fork, &[channel], &copies, span);
        }
    }
}

fn give_own_channel(graph: &mut Graph, shared: ChannelId, port: Port) -> ChannelId {
    let copy = graph.add_channel(graph[shared].ty.clone(), graph[shared].name.clone());
    graph.set_input(port, copy);
    copy
}
