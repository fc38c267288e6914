//! The edits that rules make. Each queues the nodes that may now have a rule to apply.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::inspect::{Inspect, constant_op};
use crate::analysis::rates::Rates;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Graph, NodeId, Op};
use crate::passes::worklist::Worklist;

pub type Channels = SmallVec<[ChannelId; 4]>;
type Counts = BTreeMap<&'static str, u64>;

/// A node with more results than this is checked for dead only when it is visited, and not each
/// time that a result loses a use, which would take quadratic time.
const MOST_RESULTS_CHECKED_AT_ONCE: usize = 8;

pub struct Editor<'a> {
    pub graph: &'a mut Graph,
    pub rates: Rates,
    /// The source place that new nodes get.
    pub span: Span,
    worklist: Worklist,
    /// Channels that have lost a use.
    released: Vec<ChannelId>,
    counts: &'a mut Counts,
    changed: bool,
}

impl<'a> Editor<'a> {
    pub fn new(graph: &'a mut Graph, counts: &'a mut Counts) -> Self {
        let (rates, span, worklist, released) = Default::default();
        Self { graph, rates, span, worklist, released, counts, changed: false }
    }

    pub fn record(&mut self, rule: &'static str) {
        *self.counts.entry(rule).or_default() += 1;
        self.changed = true;
    }

    /// Whether a rule has fired since this was last asked.
    pub fn has_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed)
    }

    pub fn revisit(&mut self, node: NodeId) {
        self.worklist.push(node);
    }

    /// The next live node to visit. Dead ones go first, so that use counts are exact.
    pub fn next_node(&mut self) -> Option<NodeId> {
        loop {
            while let Some(channel) = self.released.pop() {
                self.after_release(channel);
            }
            let node = self.worklist.pop()?;
            if self.graph.contains(node) && !self.remove_if_dead(node) {
                self.span = self.graph[node].span;
                return Some(node);
            }
        }
    }

    fn after_release(&mut self, channel: ChannelId) {
        if !self.graph.contains_channel(channel) {
            return;
        }
        let port = self.graph.producer(channel);
        let node = &self.graph[port.node];
        match self.graph[channel].uses() {
            [only] => self.worklist.push(only.node),
            // The operand behind this result is now only awaited.
            [] if matches!(node.op, Op::Sync) => {
                self.worklist.push(self.graph.producer(node.inputs()[port.index as usize]).node);
            }
            _ => {}
        }
        if node.outputs().len() > MOST_RESULTS_CHECKED_AT_ONCE || !self.remove_if_dead(port.node) {
            self.worklist.push(port.node);
        }
    }

    fn remove_if_dead(&mut self, node: NodeId) -> bool {
        let dead = is_dead(self.graph, node);
        if dead {
            self.remove(node);
        }
        dead
    }

    pub fn remove(&mut self, node: NodeId) {
        self.released.extend(self.graph[node].inputs());
        self.graph.remove_node(node);
        self.record("dead-node");
    }

    pub fn inputs(&self, node: NodeId) -> Channels {
        self.graph[node].inputs().into()
    }

    pub fn outputs(&self, node: NodeId) -> Channels {
        self.graph[node].outputs().into()
    }

    /// The node's first result.
    pub fn output(&self, node: NodeId) -> ChannelId {
        self.graph[node].outputs()[0]
    }

    pub fn ty(&self, channel: ChannelId) -> Type {
        self.graph[channel].ty.clone()
    }

    pub fn node(
        &mut self,
        op: Op,
        inputs: &[ChannelId],
        results: impl IntoIterator<Item = Type>,
    ) -> Channels {
        let outputs: Channels =
            results.into_iter().map(|ty| self.graph.add_channel(ty, None)).collect();
        self.define(op, inputs, &outputs);
        outputs
    }

    /// Adds the node behind channels that already exist.
    pub fn define(&mut self, op: Op, inputs: &[ChannelId], outputs: &[ChannelId]) {
        let node = self.graph.add_node(op, inputs, outputs, self.span);
        self.worklist.push(node);
    }

    pub fn value(&mut self, op: Op, inputs: &[ChannelId], ty: Type) -> ChannelId {
        self.node(op, inputs, [ty])[0]
    }

    pub fn arith(&mut self, operator: Operator, inputs: &[ChannelId], ty: Type) -> ChannelId {
        self.value(Op::Compute(Compute::Arith(operator)), inputs, ty)
    }

    /// The true side and the false side.
    pub fn branch(&mut self, condition: ChannelId, value: ChannelId) -> Channels {
        self.node(Op::CondBranch, &[condition, value], [self.ty(value), self.ty(value)])
    }

    pub fn sync(&mut self, inputs: &[ChannelId]) -> Channels {
        let types: Vec<Type> = inputs.iter().map(|&input| self.ty(input)).collect();
        self.node(Op::Sync, inputs, types)
    }

    /// A `none` token whenever all of `waits` have a token.
    pub fn join(&mut self, waits: &[ChannelId]) -> ChannelId {
        match waits {
            [] => self.value(Op::Source, &[], Type::None),
            [only] if self.graph[*only].ty == Type::None => *only,
            _ => self.value(Op::Compute(Compute::Join), waits, Type::None),
        }
    }

    /// `value` whenever all of `waits` have a token.
    pub fn constant(&mut self, value: Bits, ty: Type, waits: &[ChannelId]) -> ChannelId {
        let waits: Channels = waits.iter().copied().filter(|&w| !self.graph.is_steady(w)).collect();
        let trigger = (!waits.is_empty()).then(|| self.join(&waits));
        self.value(constant_op(value), trigger.as_slice(), ty)
    }

    /// The tokens of `value`, each held back until all of `waits` have one too.
    pub fn gate(&mut self, value: ChannelId, waits: &[ChannelId]) -> ChannelId {
        let others = waits.iter().copied().filter(|&w| w != value && !self.graph.is_steady(w));
        let inputs: Channels = std::iter::once(value).chain(others).collect();
        if inputs.len() == 1 { value } else { self.sync(&inputs)[0] }
    }

    /// Makes the users of `old` read `new`. Its type may differ if they only wait for it.
    pub fn forward(&mut self, old: ChannelId, new: ChannelId) {
        if self.graph[new].name.is_none() {
            self.graph.set_name(new, self.graph[old].name.clone());
        }
        for position in 0..self.graph[old].uses().len() {
            let port = self.graph[old].uses()[position];
            self.worklist.push(port.node);
            if matches!(self.graph[port.node].op, Op::Sync) {
                let result = self.graph[port.node].outputs()[port.index as usize];
                self.graph.set_type(result, self.ty(new));
            }
        }
        self.graph.replace_uses(old, new);
        self.released.push(old);
    }

    pub fn forward_all(&mut self, old: &[ChannelId], new: &[ChannelId]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.forward(old, new));
    }

    /// Replaces the node's first result by `value`, gated by `waits`. Fails on a ring of one op.
    pub fn bypass(&mut self, node: NodeId, value: ChannelId, waits: &[ChannelId]) -> Option<()> {
        let output = self.output(node);
        (value != output).then(|| {
            let gated = self.gate(value, waits);
            self.forward(output, gated);
        })
    }

    /// Replaces the node's result by a constant that waits for all its operands.
    pub fn make_constant(&mut self, node: NodeId, value: Bits) {
        let output = self.output(node);
        let constant = self.constant(value, self.ty(output), &self.inputs(node));
        self.forward(output, constant);
    }

    pub fn make_never(&mut self, channel: ChannelId) {
        let never = self.value(Op::Never, &[], self.ty(channel));
        self.forward(channel, never);
    }

    /// Puts another op with other inputs behind the node's results.
    pub fn replace(&mut self, node: NodeId, op: Op, inputs: &[ChannelId]) {
        *self.graph.op_mut(node) = op;
        self.set_inputs(node, inputs);
    }

    pub fn set_inputs(&mut self, node: NodeId, inputs: &[ChannelId]) {
        self.released.extend(self.graph[node].inputs());
        self.graph.set_inputs(node, inputs);
        for &output in self.graph[node].outputs() {
            self.worklist.extend(self.graph[output].uses().iter().map(|port| port.node));
        }
    }
}

/// Whether the op has an effect outside the graph.
pub fn must_stay(op: &Op) -> bool {
    matches!(op, Op::Input(_) | Op::Output(_) | Op::Instance { .. }) || op.reaches_memory_argument()
}

fn is_dead(graph: &Graph, node: NodeId) -> bool {
    let node = &graph[node];
    !must_stay(&node.op) && node.outputs().iter().all(|&output| graph[output].uses().is_empty())
}
