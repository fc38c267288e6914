//! Connects the pipelines of a kernel to its streams: ports, supplied modules, and a queue for each
//! stream inside.

use std::collections::BTreeMap;

use super::supplied;
use crate::base::diagnostic::Span;
use crate::base::stream::{Stream, StreamHome};
use crate::base::types::Type;
use crate::graph::{Buffer, BufferKind, ChannelId, Compute, Graph, Op, Purpose};
use crate::nest::StreamEnd;

#[derive(Default)]
pub struct Streams {
    /// The ports that no pipeline has yet, by their positions among the parameters and the outputs.
    pub inputs: BTreeMap<usize, ChannelId>,
    pub outputs: BTreeMap<usize, ChannelId>,
    /// The ends of each other stream: the one that is read, then the one that is written.
    inside: BTreeMap<usize, [Option<ChannelId>; 2]>,
}

impl Streams {
    /// The channel at one end, which only one pipeline may ask for.
    pub fn channel(&mut self, graph: &mut Graph, stream: &Stream, end: StreamEnd) -> ChannelId {
        let channel = match stream.home {
            StreamHome::Input(param) => self.inputs.remove(&param),
            StreamHome::Output(output) => self.outputs.remove(&output),
            StreamHome::Port => None,
            StreamHome::Inside | StreamHome::Module(_) => {
                let channel = graph.add_channel(stream.ty.clone(), Some(stream.name.clone()));
                let ends = self.inside.entry(end.stream).or_default();
                Some(*ends[usize::from(end.is_written)].insert(channel))
            }
        };
        channel.expect("each port has a direction, and one task")
    }

    /// Adds the queues, and ties off the ends that nothing uses.
    pub fn finish(self, graph: &mut Graph, streams: &[Stream], span: Span) {
        for channel in self.outputs.into_values() {
            graph.add_node(Op::Never, &[], &[channel], span);
        }
        // Unlike a sink, this takes no token.
        for input in self.inputs.into_values() {
            let never = graph.add_value(Op::Never, &[], Type::None, span);
            graph.add_value(Op::Compute(Compute::Join), &[input, never], Type::None, span);
        }
        for (&stream, &[read, written]) in &self.inside {
            if let Some(module) = streams[stream].module() {
                if let Some(arguments) = written {
                    let results = self.inside.get(&(stream + 1)).and_then(|&[read, _]| read);
                    supplied::instantiate(graph, module, &streams[stream + 1], arguments, results);
                }
                continue;
            }
            let Stream { span, depth, initial, .. } = &streams[stream];
            // A stage takes a token only once it can move on, so one more may have to wait here.
            let slots = depth.unwrap_or(1) + 1;
            let queue = Buffer::new(BufferKind::Queue, slots, Purpose::Stream);
            let op = match written {
                Some(_) => Op::Buffer(Buffer { initial: initial.clone(), ..queue }),
                None => Op::Never,
            };
            if let Some(read) = read {
                graph.add_node(op, written.as_slice(), &[read], *span);
            }
        }
    }
}
