//! Puts a function's graph in the place of an instance.

use slotmap::SecondaryMap;

use super::{ChannelId, Function, Graph, NodeId, Op};

impl Graph {
    /// Gives the copies of the callee's ops, unless it has no graph.
    pub fn inline(&mut self, instance: NodeId, callee: &Function) -> Option<Vec<NodeId>> {
        let (body, results) = (callee.graph()?, self[instance].outputs().to_vec());
        let copies: SecondaryMap<ChannelId, ChannelId> = body
            .channels()
            .map(|(id, channel)| (id, self.add_channel(channel.ty.clone(), channel.name.clone())))
            .collect();
        let mut added = Vec::new();
        for (_, node) in body.nodes() {
            let copied =
                |channels: &[ChannelId]| Vec::from_iter(channels.iter().map(|&c| copies[c]));
            let (inputs, outputs) = (copied(node.inputs()), copied(node.outputs()));
            match node.op {
                Op::Input(param) => {
                    let before = callee.params[..param].iter().filter_map(|own| own.kind.channel());
                    let given = self[instance].inputs()[before.count()];
                    self.add_node(Op::Branch, &[given], &outputs, node.span);
                }
                Op::Output(at) => self.replace_uses(results[at], inputs[0]),
                _ => added.push(self.add_node(node.op.clone(), &inputs, &outputs, node.span)),
            }
        }
        self.remove_node(instance);
        Some(added)
    }
}
