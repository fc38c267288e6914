//! The questions that rules ask about a channel and the op behind it.

use crate::algebra::View;
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::graph::{ChannelId, Compute, Graph, Op, Port};

/// How many ops a rule looks back through.
pub const MOST_HOPS: usize = 32;

pub trait Inspect {
    /// The value, whether or not a trigger paces it.
    fn constant(&self, channel: ChannelId) -> Option<&Bits>;
    fn is_steady(&self, channel: ChannelId) -> bool;
    fn is_never(&self, channel: ChannelId) -> bool;
    fn has_one_use(&self, channel: ChannelId) -> bool;
    fn arith(&self, channel: ChannelId) -> Option<(Operator, &[ChannelId])>;
    /// `x`, if the channel is `not x` and `x` is no `not` itself.
    fn inverted(&self, channel: ChannelId) -> Option<ChannelId>;
    /// The channel whose values reach this one through syncs alone.
    fn before_syncs(&self, channel: ChannelId) -> ChannelId;
    /// Whether the input takes tokens without looking at their data.
    fn only_waits(&self, input: Port) -> bool;
    fn is_read(&self, channel: ChannelId) -> bool;
}

impl Inspect for Graph {
    fn constant(&self, channel: ChannelId) -> Option<&Bits> {
        match &self.definition(channel).op {
            Op::Compute(Compute::Constant(value)) => Some(value),
            _ => None,
        }
    }

    fn is_steady(&self, channel: ChannelId) -> bool {
        self.definition(channel).is_steady()
    }

    fn is_never(&self, channel: ChannelId) -> bool {
        matches!(self.definition(channel).op, Op::Never)
    }

    fn has_one_use(&self, channel: ChannelId) -> bool {
        self[channel].uses().len() == 1
    }

    fn arith(&self, channel: ChannelId) -> Option<(Operator, &[ChannelId])> {
        let node = self.definition(channel);
        match node.op {
            Op::Compute(Compute::Arith(operator)) => Some((operator, node.inputs())),
            _ => None,
        }
    }

    fn inverted(&self, channel: ChannelId) -> Option<ChannelId> {
        Values(self).inverted(channel)
    }

    fn before_syncs(&self, channel: ChannelId) -> ChannelId {
        let before = |&channel: &ChannelId| {
            let port = self.producer(channel);
            let node = &self[port.node];
            matches!(node.op, Op::Sync).then(|| node.inputs()[port.index as usize])
        };
        std::iter::successors(Some(channel), before).take(MOST_HOPS).last().unwrap_or(channel)
    }

    fn only_waits(&self, input: Port) -> bool {
        let node = &self[input.node];
        match node.op {
            Op::Compute(Compute::Join | Compute::Constant(_)) => true,
            Op::Sync => self[node.outputs()[input.index as usize]].uses().is_empty(),
            _ => false,
        }
    }

    fn is_read(&self, channel: ChannelId) -> bool {
        self[channel].uses().iter().any(|&port| !self.only_waits(port))
    }
}

/// The graph as the identities see it.
pub struct Values<'a>(pub &'a Graph);

impl View for Values<'_> {
    type Value = ChannelId;

    fn width(&self, channel: ChannelId) -> u32 {
        self.0[channel].ty.width()
    }

    fn constant(&self, channel: ChannelId) -> Option<&Bits> {
        self.0.constant(channel)
    }

    fn applied(&self, channel: ChannelId) -> Option<(Operator, &[ChannelId])> {
        self.0.arith(channel)
    }

    fn same(&self, a: ChannelId, b: ChannelId) -> bool {
        self.0.before_syncs(a) == self.0.before_syncs(b)
    }

    fn is_shared(&self, channel: ChannelId) -> bool {
        !self.0.has_one_use(channel)
    }

    fn is_droppable(&self, channel: ChannelId) -> bool {
        self.0.is_steady(channel)
    }
}

pub fn constant_op(value: Bits) -> Op {
    Op::Compute(Compute::Constant(value))
}

pub fn arith_op(operator: Operator) -> Op {
    Op::Compute(Compute::Arith(operator))
}

/// Whether the op takes a token from every input, gives one on every output and holds none.
pub fn is_pure(op: &Op) -> bool {
    matches!(op, Op::Compute(_) | Op::Sync | Op::Unpack | Op::StructExplode)
}
