//! Resizes the tokens that cross a graph's ports.

use super::{PortTypes, resizing};
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, MemoryPorts, Op, Port};

impl PortTypes {
    pub(super) fn adapt_graph(self, graph: &mut Graph, is_top: bool, is_outside: &[bool]) {
        for node in graph.node_ids() {
            let leaving: Vec<usize> = match graph[node].op {
                Op::Input(_) | Op::Output(_) if is_top => (0..graph[node].inputs().len()).collect(),
                Op::Instance { callee, .. } if is_outside[callee] => {
                    (0..graph[node].inputs().len()).collect()
                }
                Op::ExtMemory { ports, .. } if is_top => {
                    (0..ports.stores).map(|store| ports.store_data(store)).collect()
                }
                _ => continue,
            };
            for index in leaving {
                let (inner, span) = (graph[node].inputs()[index], graph[node].span);
                let outer =
                    convert(graph, inner, &self.of(&graph[inner].ty), Operator::SignExtend, span);
                graph.set_input(Port { node, index: index as u32 }, outer);
            }
            for channel in graph[node].outputs().to_vec() {
                self.adapt_entering(graph, channel);
            }
        }
    }

    fn adapt_entering(self, graph: &mut Graph, channel: ChannelId) {
        let (inner, span) = (graph[channel].ty.clone(), graph.span_of(channel));
        graph.set_type(channel, self.of(&inner));
        let (unsigned, signed): (Vec<Port>, Vec<Port>) =
            graph[channel].uses().iter().partition(|&&port| only_indexes(graph, port));
        for (uses, extension) in [(unsigned, Operator::ZeroExtend), (signed, Operator::SignExtend)]
        {
            if !uses.is_empty() {
                let converted = convert(graph, channel, &inner, extension, span);
                uses.into_iter().for_each(|port| graph.set_input(port, converted));
            }
        }
    }
}

/// `channel` as `target`, a type of the same shape.
fn convert(
    graph: &mut Graph,
    channel: ChannelId,
    target: &Type,
    extension: Operator,
    span: Span,
) -> ChannelId {
    let ty = graph[channel].ty.clone();
    let (split, gather) = match target {
        _ if ty == *target => return channel,
        Type::Tuple(_) => (Op::Unpack, Compute::Pack),
        Type::Struct(_) => (Op::StructExplode, Compute::StructCreate),
        Type::None | Type::Int(_) | Type::Index | Type::Float(_) => {
            let resize = Compute::Arith(resizing(ty.width(), target.width(), extension));
            return graph.add_value(Op::Compute(resize), &[channel], target.clone(), span);
        }
    };
    let mut fields: Vec<ChannelId> =
        ty.fields().iter().map(|field| graph.add_channel(field.ty.clone(), None)).collect();
    graph.add_node(split, &[channel], &fields, span);
    for (field, wanted) in fields.iter_mut().zip(target.fields()) {
        *field = convert(graph, *field, &wanted.ty, extension, span);
    }
    graph.add_value(Op::Compute(gather), &fields, target.clone(), span)
}

/// Whether the tokens that enter `port` are used as nothing but selects and addresses.
fn only_indexes(graph: &Graph, port: Port) -> bool {
    let mut pending = vec![port];
    while let Some(port) = pending.pop() {
        let (node, index) = (&graph[port.node], port.index as usize);
        let is_address = |ports: MemoryPorts| {
            index >= ports.load_address(0) || index == ports.store_address(index / 2)
        };
        match &node.op {
            Op::Fork | Op::LazyFork | Op::Buffer(_) | Op::Branch | Op::Sink => {
                pending.extend(node.outputs().iter().flat_map(|&output| graph[output].uses()));
            }
            Op::Mux if index == 0 => {}
            Op::Load | Op::Store if index + 2 < node.inputs().len() => {}
            Op::Memory(memory) if is_address(memory.ports) => {}
            Op::ExtMemory { ports, .. } if is_address(*ports) => {}
            _ => return false,
        }
    }
    true
}
