//! Nodes and channels, and the edits that keep their links consistent.

use std::ops::Index;

use slotmap::{SlotMap, new_key_type};
use smallvec::SmallVec;

use super::Op;
use super::pipeline::Driver;
use crate::base::Name;
use crate::base::diagnostic::Span;
use crate::base::types::Type;

new_key_type! {
    pub struct NodeId;
    pub struct ChannelId;
}

/// An input or an output of a node, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Port {
    pub node: NodeId,
    pub index: u32,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub span: Span,
    inputs: SmallVec<[ChannelId; 2]>,
    /// Where each input stands among its channel's uses, so that unlinking takes constant time.
    use_positions: SmallVec<[u32; 4]>,
    outputs: SmallVec<[ChannelId; 2]>,
}

impl Node {
    pub fn inputs(&self) -> &[ChannelId] {
        &self.inputs
    }

    pub fn outputs(&self) -> &[ChannelId] {
        &self.outputs
    }

    /// Whether the node offers the same token in every cycle, to any number of users.
    pub fn is_steady(&self) -> bool {
        self.inputs.is_empty() && matches!(self.op, Op::Source | Op::Compute(_))
    }
}

/// Several uses stand for a fork and none for a sink, until `materialize` leaves exactly one.
#[derive(Clone, Debug)]
pub struct Channel {
    pub ty: Type,
    /// The source's value name, without `%`. Not unique.
    pub name: Option<Name>,
    producer: Option<Port>,
    uses: SmallVec<[Port; 1]>,
}

impl Channel {
    /// Absent only in the middle of an edit.
    pub fn producer(&self) -> Option<Port> {
        self.producer
    }

    pub fn uses(&self) -> &[Port] {
        &self.uses
    }
}

#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: SlotMap<NodeId, Node>,
    channels: SlotMap<ChannelId, Channel>,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Index<ChannelId> for Graph {
    type Output = Channel;

    fn index(&self, id: ChannelId) -> &Channel {
        &self.channels[id]
    }
}

impl Graph {
    pub fn with_capacity(nodes: usize, channels: usize) -> Self {
        Self {
            nodes: SlotMap::with_capacity_and_key(nodes),
            channels: SlotMap::with_capacity_and_key(channels),
        }
    }

    /// The order depends only on the edits made.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = (NodeId, &Node)> {
        self.nodes.iter()
    }

    /// As `nodes`, for a caller that edits the graph on the way.
    pub fn node_ids(&self) -> Vec<NodeId> {
        self.nodes.keys().collect()
    }

    /// A node that a pass has added follows the op that it was made for. Neighbours tend to be close
    /// in this order, which keeps walks over a large graph in the cache.
    pub fn nodes_in_source_order(&self) -> Vec<(NodeId, &Node)> {
        let mut ids: Vec<_> = self.nodes().map(|(id, node)| (node.span.start, id)).collect();
        ids.sort_by_key(|&(start, _)| start);
        ids.into_iter().map(|(_, id)| (id, &self[id])).collect()
    }

    pub fn channels(&self) -> impl ExactSizeIterator<Item = (ChannelId, &Channel)> {
        self.channels.iter()
    }

    pub fn contains(&self, node: NodeId) -> bool {
        self.nodes.contains_key(node)
    }

    pub fn contains_channel(&self, channel: ChannelId) -> bool {
        self.channels.contains_key(channel)
    }

    /// The node that produces the channel.
    pub fn definition(&self, channel: ChannelId) -> &Node {
        &self.nodes[self.producer(channel).node]
    }

    pub fn producer(&self, channel: ChannelId) -> Port {
        self.channels[channel].producer.expect("every channel has a producer between edits")
    }

    /// The one use of a channel in a materialized graph.
    pub fn consumer(&self, channel: ChannelId) -> Port {
        self.channels[channel].uses[0]
    }

    /// Whether the channel is the `done` of a load from a memory argument, and feeds only a sink. No
    /// token is then sent, so a circuit has no such channel. The graph is materialized.
    pub fn is_tied_off(&self, channel: ChannelId) -> bool {
        let from = self.producer(channel);
        let (op, at) = (&self[from.node].op, from.index as usize);
        let is_silent = || match op {
            Op::Pipeline(unit) => {
                matches!(&unit[unit.outputs[at].valid].driver, Driver::Constant(bit) if bit.is_zero())
                    && unit.signals.iter().all(|own| own.driver != Driver::OutputReady(at))
            }
            _ => true,
        };
        op.ext_memory().is_some_and(|(_, ports)| at >= ports.load_done(0))
            && matches!(self[self.consumer(channel).node].op, Op::Sink)
            && is_silent()
    }

    /// The place of the op that produces the channel.
    pub fn span_of(&self, channel: ChannelId) -> Span {
        self.definition(channel).span
    }

    pub fn op_mut(&mut self, node: NodeId) -> &mut Op {
        &mut self.nodes[node].op
    }

    pub fn set_type(&mut self, channel: ChannelId, ty: Type) {
        self.channels[channel].ty = ty;
    }

    pub fn set_name(&mut self, channel: ChannelId, name: Option<Name>) {
        self.channels[channel].name = name;
    }

    /// A channel that may be used at once, and gets its producer from `add_node`.
    pub fn add_channel(&mut self, ty: Type, name: Option<Name>) -> ChannelId {
        self.channels.insert(Channel { ty, name, producer: None, uses: SmallVec::new() })
    }

    /// `outputs` must have no producer yet.
    pub fn add_node(
        &mut self,
        op: Op,
        inputs: &[ChannelId],
        outputs: &[ChannelId],
        span: Span,
    ) -> NodeId {
        let (unlinked, use_positions) = (SmallVec::new(), SmallVec::new());
        let node = self.nodes.insert(Node {
            op,
            span,
            inputs: unlinked,
            use_positions,
            outputs: SmallVec::from_slice(outputs),
        });
        for (index, &output) in (0..).zip(outputs) {
            let previous = self.channels[output].producer.replace(Port { node, index });
            debug_assert!(previous.is_none());
        }
        self.set_inputs(node, inputs);
        node
    }

    /// Adds a node with one new, unnamed output.
    pub fn add_value(&mut self, op: Op, inputs: &[ChannelId], ty: Type, span: Span) -> ChannelId {
        let output = self.add_channel(ty, None);
        self.add_node(op, inputs, &[output], span);
        output
    }

    /// Removes a node. Outputs that are still used stay, and wait for a new producer.
    pub fn remove_node(&mut self, node: NodeId) {
        self.set_inputs(node, &[]);
        for output in self.nodes.remove(node).into_iter().flat_map(|removed| removed.outputs) {
            self.channels[output].producer = None;
            self.drop_if_loose(output);
        }
    }

    /// Puts another op with other inputs behind the same outputs.
    pub fn replace_op(&mut self, node: NodeId, op: Op, inputs: &[ChannelId]) {
        self.nodes[node].op = op;
        self.set_inputs(node, inputs);
    }

    pub fn set_inputs(&mut self, node: NodeId, inputs: &[ChannelId]) {
        for index in 0..self.nodes[node].inputs.len() as u32 {
            self.unlink(Port { node, index });
        }
        let previous =
            std::mem::replace(&mut self.nodes[node].inputs, SmallVec::from_slice(inputs));
        self.nodes[node].use_positions.resize(inputs.len(), 0);
        for (index, &input) in (0..).zip(inputs) {
            self.link(Port { node, index }, input);
        }
        previous.into_iter().for_each(|channel| self.drop_if_loose(channel));
    }

    pub fn set_input(&mut self, port: Port, channel: ChannelId) {
        let previous = self.unlink(port);
        self.link(port, channel);
        self.drop_if_loose(previous);
    }

    /// Makes every user of `old` read `new`.
    pub fn replace_uses(&mut self, old: ChannelId, new: ChannelId) {
        for port in std::mem::take(&mut self.channels[old].uses) {
            self.link(port, new);
        }
        self.drop_if_loose(old);
    }

    /// Puts a node with one input and one output between a channel and all its users.
    pub fn insert_after(&mut self, channel: ChannelId, op: Op) -> NodeId {
        let (ty, name) = (self[channel].ty.clone(), self[channel].name.clone());
        let output = self.add_channel(ty, name);
        self.replace_uses(channel, output);
        self.add_node(op, &[channel], &[output], self.span_of(channel))
    }

    fn link(&mut self, port: Port, channel: ChannelId) {
        let (node, uses) = (&mut self.nodes[port.node], &mut self.channels[channel].uses);
        node.inputs[port.index as usize] = channel;
        node.use_positions[port.index as usize] = uses.len() as u32;
        uses.push(port);
    }

    fn unlink(&mut self, port: Port) -> ChannelId {
        let node = &self.nodes[port.node];
        let (channel, position) =
            (node.inputs[port.index as usize], node.use_positions[port.index as usize]);
        let uses = &mut self.channels[channel].uses;
        uses.swap_remove(position as usize);
        if let Some(moved) = uses.get(position as usize) {
            self.nodes[moved.node].use_positions[moved.index as usize] = position;
        }
        channel
    }

    fn drop_if_loose(&mut self, channel: ChannelId) {
        if self.channels.get(channel).is_some_and(|c| c.producer.is_none() && c.uses.is_empty()) {
            self.channels.remove(channel);
        }
    }
}
