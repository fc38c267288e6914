//! Sums up each channel by where its tokens come from, looking through every op that gives one
//! token for one token.

use std::collections::BTreeSet;
use std::rc::Rc;

use slotmap::SecondaryMap;

use crate::graph::{ChannelId, Graph, Op};

/// A channel with more origins than this stands for itself, which keeps the analysis linear.
const MOST_ORIGINS: usize = 16;
/// How many of those channels, and of muxes, are expanded when collecting what one channel implies.
const MOST_OPENED: usize = 32;

#[derive(Default)]
pub struct Origins(SecondaryMap<ChannelId, Rc<[ChannelId]>>);

impl Origins {
    /// Channels whose nth tokens all exist exactly when the nth of `channel` does.
    pub fn of(&mut self, graph: &Graph, channel: ChannelId) -> Rc<[ChannelId]> {
        // Each entry is a channel and how many of its operands have been looked at.
        let mut path = Vec::new();
        self.enter(channel, &mut path);
        while let Some((current, next)) = path.pop() {
            let Some(operands) = operands(graph, current) else { continue };
            if let Some(operand) = operands.iter().nth(next) {
                path.push((current, next + 1));
                self.enter(operand, &mut path);
            } else if let Some(union) = self.union(operands) {
                self.0.insert(current, union);
            }
        }
        self.0[channel].clone()
    }

    /// Until more is known, as on a cycle, a channel is its own origin.
    fn enter(&mut self, channel: ChannelId, path: &mut Vec<(ChannelId, usize)>) {
        if !self.0.contains_key(channel) {
            self.0.insert(channel, Rc::new([channel]));
            path.push((channel, 0));
        }
    }

    fn union(&self, operands: Operands) -> Option<Rc<[ChannelId]>> {
        // Most ops add nothing to one of their operands, and can share its list.
        if let Some(largest) = operands.iter().map(|c| &self.0[c]).max_by_key(|list| list.len())
            && operands.iter().all(|c| {
                let list = &self.0[c];
                Rc::ptr_eq(list, largest) || list.iter().all(|origin| largest.contains(origin))
            })
        {
            return Some(largest.clone());
        }
        let mut union: Vec<_> = operands.iter().flat_map(|c| self.0[c].iter().copied()).collect();
        union.sort_unstable();
        union.dedup();
        (union.len() <= MOST_ORIGINS).then(|| union.into())
    }

    /// Adds origins whose nth token must exist for the nth of `channel` to exist.
    pub fn collect_implied(
        &mut self,
        graph: &Graph,
        channel: ChannelId,
        implied: &mut BTreeSet<ChannelId>,
    ) {
        let (mut pending, mut next) = (vec![channel], 0);
        while next < pending.len().min(MOST_OPENED) {
            for &origin in self.of(graph, pending[next]).iter() {
                if implied.insert(origin) && graph.contains_channel(origin) {
                    let node = graph.definition(origin);
                    let needed = match node.op {
                        Op::Mux => Operands(&node.inputs()[..1], None),
                        _ => operands(graph, origin).unwrap_or_default(),
                    };
                    pending.extend(needed.iter().take(MOST_OPENED));
                }
            }
            next += 1;
        }
    }
}

/// The inputs that make one result: a run of them and, for a load's address, its control.
#[derive(Clone, Copy, Default)]
pub struct Operands<'a>(&'a [ChannelId], Option<ChannelId>);

impl Operands<'_> {
    pub fn iter(self) -> impl Iterator<Item = ChannelId> {
        self.0.iter().copied().chain(self.1)
    }
}

/// The channels whose nth tokens make the nth token of `channel`, if its op is that simple.
pub fn operands(graph: &Graph, channel: ChannelId) -> Option<Operands<'_>> {
    let port = graph.producer(channel);
    let (node, output) = (&graph[port.node], port.index as usize);
    let inputs = node.inputs();
    let run = match &node.op {
        Op::Compute(_) | Op::Source | Op::Fork | Op::Branch | Op::Unpack | Op::StructExplode => {
            Some(inputs)
        }
        // The results of one op share a rate, so a wide op is summed up only once.
        Op::Sync | Op::Store if output == 0 => Some(inputs),
        Op::Sync | Op::Store => Some(&node.outputs()[..1]),
        Op::ControlMerge => (output == 1).then(|| &node.outputs()[..1]),
        Op::Buffer(buffer) => buffer.initial.is_empty().then_some(inputs),
        Op::Load if output == 0 => Some(&inputs[inputs.len() - 2..][..1]),
        Op::Load => return Some(Operands(&inputs[..inputs.len() - 2], inputs.last().copied())),
        Op::Memory(_) | Op::ExtMemory { .. } => {
            let ports = node.op.memory_ports().filter(|ports| ports.stores == 0)?;
            Some(&inputs[output % ports.loads..][..1])
        }
        Op::Input(_)
        | Op::Output(_)
        | Op::LazyFork
        | Op::Merge
        | Op::Mux
        | Op::CondBranch
        | Op::Never
        | Op::Sink
        | Op::Instance { .. }
        | Op::Pipeline(_) => None,
    };
    run.map(|run| Operands(run, None))
}
