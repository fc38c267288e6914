//! Searches for a proof of covering through branches, muxes, initial tokens and loops.
//!
//! Every step goes back in the history of the awaited token. So when two muxes or two buffers are
//! compared, their inputs may assume what is being proved: that is induction over earlier tokens.

use std::collections::BTreeSet;

use super::origins::{Origins, operands};
use crate::graph::{ChannelId, Graph, Op};

/// The steps that one query may take. They also bound its recursion.
const STEPS: u32 = 300;
/// How many awaited origins one step tries.
const MOST_TRIED: usize = 48;
/// How many buffers and syncs a condition is followed through.
const MOST_HOPS: usize = 32;

pub fn covers(
    graph: &Graph,
    origins: &mut Origins,
    awaited: &BTreeSet<ChannelId>,
    goal: ChannelId,
) -> bool {
    let mut search = Search { graph, origins, assumed: Vec::new(), steps: STEPS };
    search.covers(Known::Origins(awaited), goal)
}

#[derive(Clone, Copy)]
enum Known<'a> {
    Origins(&'a BTreeSet<ChannelId>),
    /// The tokens of something known that a branch would send to one side.
    Side(Side, &'a Known<'a>),
}

/// The tokens for which a condition has one value.
#[derive(Clone, Copy)]
struct Side {
    condition: ChannelId,
    value: bool,
}

struct Search<'a> {
    graph: &'a Graph,
    origins: &'a mut Origins,
    /// Pairs of an awaited origin and a goal whose proof is under way.
    assumed: Vec<(ChannelId, ChannelId)>,
    steps: u32,
}

impl<'a> Search<'a> {
    fn covers(&mut self, known: Known, goal: ChannelId) -> bool {
        self.origins.of(self.graph, goal).iter().all(|&origin| self.covers_origin(known, origin))
    }

    fn covers_all(&mut self, known: Known, goals: &[ChannelId]) -> bool {
        goals.iter().all(|&goal| self.covers(known, goal))
    }

    fn channels_cover(&mut self, channels: &[ChannelId], goals: &[ChannelId]) -> bool {
        let implied = self.implied_by(channels);
        self.covers_all(Known::Origins(&implied), goals)
    }

    fn implied_by(&mut self, channels: &[ChannelId]) -> BTreeSet<ChannelId> {
        let mut implied = BTreeSet::new();
        channels.iter().for_each(|&c| self.origins.collect_implied(self.graph, c, &mut implied));
        implied
    }

    fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_sub(1);
        self.steps > 0
    }

    fn covers_origin(&mut self, known: Known, goal: ChannelId) -> bool {
        if let Known::Origins(awaited) = known {
            let is_assumed = |&(from, to): &_| to == goal && awaited.contains(&from);
            if awaited.contains(&goal) || self.assumed.iter().any(is_assumed) {
                return true;
            }
        }
        if !self.graph.contains_channel(goal) || !self.step() {
            return false;
        }
        if let Some(operands) = operands(self.graph, goal) {
            return operands.iter().all(|operand| self.covers(known, operand));
        }
        let follows = match known {
            Known::Origins(awaited) => {
                self.tried(awaited).any(|from| self.matches(from, goal) || self.implies(from, goal))
            }
            Known::Side(side, whole) => {
                self.branch_on(side, goal).is_some_and(|inputs| self.covers_all(*whole, inputs))
            }
        };
        follows || self.covers_parts(known, goal)
    }

    fn tried<'b>(
        &self,
        awaited: &'b BTreeSet<ChannelId>,
    ) -> impl Iterator<Item = ChannelId> + use<'a, 'b> {
        let graph = self.graph;
        awaited.iter().copied().take(MOST_TRIED).filter(move |&c| graph.contains_channel(c))
    }

    /// Whether two ops of one kind have equal conditions, and the inputs of `from` cover those of
    /// `goal`.
    fn matches(&mut self, from: ChannelId, goal: ChannelId) -> bool {
        let (have, want) = (self.graph.definition(from), self.graph.definition(goal));
        let alike = match (&have.op, &want.op) {
            (Op::CondBranch, Op::CondBranch) => {
                return self
                    .branch_on(side_of(self.graph, from), goal)
                    .is_some_and(|inputs| self.channels_cover(have.inputs(), inputs));
            }
            (Op::Mux, Op::Mux) => {
                have.inputs().len() == want.inputs().len()
                    && same_values(self.graph, have.inputs()[0], want.inputs()[0])
            }
            (Op::Buffer(have), Op::Buffer(want)) => have.initial.len() <= want.initial.len(),
            _ => false,
        };
        if !alike {
            return false;
        }
        self.assumed.push((from, goal));
        let mut pairs = have.inputs().iter().zip(want.inputs());
        let proved = pairs.all(|(&have, &want)| self.channels_cover(&[have], &[want]));
        self.assumed.pop();
        proved
    }

    /// Whether `from` ends a diamond or a loop whose start covers `goal`.
    fn implies(&mut self, from: ChannelId, goal: ChannelId) -> bool {
        let node = self.graph.definition(from);
        match (&node.op, node.inputs()) {
            (Op::Mux, &[condition, when_false, when_true]) => {
                self.step()
                    && self.arm_implies(Side { condition, value: false }, when_false, goal)
                    && self.arm_implies(Side { condition, value: true }, when_true, goal)
            }
            (Op::CondBranch, inputs) => {
                self.step() && self.exit_implies(side_of(self.graph, from), inputs, goal)
            }
            _ => false,
        }
    }

    fn arm_implies(&mut self, side: Side, arm: ChannelId, goal: ChannelId) -> bool {
        let implied = self.implied_by(&[arm]);
        self.tried(&implied).any(|origin| {
            self.branch_on(side, origin).is_some_and(|inputs| self.channels_cover(inputs, &[goal]))
        })
    }

    /// The nth token cannot leave a loop before the nth has entered it.
    fn exit_implies(&mut self, exit: Side, inputs: &[ChannelId], goal: ChannelId) -> bool {
        let implied = self.implied_by(inputs);
        self.tried(&implied).any(|origin| {
            loop_entry(self.graph, origin, exit)
                .is_some_and(|entry| self.channels_cover(&[entry], &[goal]))
        })
    }

    fn covers_parts(&mut self, known: Known, goal: ChannelId) -> bool {
        let node = self.graph.definition(goal);
        match (&node.op, node.inputs()) {
            // Initial tokens only put a buffer ahead of its input.
            (Op::Buffer(_), &[input]) => self.covers(known, input),
            (Op::Mux, &[condition, when_false, when_true]) => {
                let side = |value| Known::Side(Side { condition, value }, &known);
                self.graph[condition].ty.width() == 1
                    && self.covers(side(false), when_false)
                    && self.covers(side(true), when_true)
                    && self.covers(known, condition)
            }
            _ => false,
        }
    }

    /// The inputs of the branch that makes `channel`, if that is this side of it.
    fn branch_on(&self, side: Side, channel: ChannelId) -> Option<&'a [ChannelId]> {
        let node = self.graph.definition(channel);
        let found = matches!(node.op, Op::CondBranch).then(|| side_of(self.graph, channel))?;
        (found.value == side.value && same_values(self.graph, found.condition, side.condition))
            .then(|| node.inputs())
    }
}

fn side_of(graph: &Graph, result: ChannelId) -> Side {
    let port = graph.producer(result);
    Side { condition: graph[port.node].inputs()[0], value: port.index == 0 }
}

/// The input that `header` takes at first and after each exit, if it is the mux of such a loop.
fn loop_entry(graph: &Graph, header: ChannelId, exit: Side) -> Option<ChannelId> {
    let mux = graph.definition(header);
    let (Op::Mux, [select, inputs @ ..]) = (&mux.op, mux.inputs()) else { return None };
    let delay = graph.definition(carrier(graph, *select));
    let Op::Buffer(buffer) = &delay.op else { return None };
    let starts_at_entry = matches!(&buffer.initial[..], [first] if first.is_one() == exit.value);
    (starts_at_entry && same_values(graph, delay.inputs()[0], exit.condition))
        .then(|| inputs.get(usize::from(exit.value)).copied())?
}

/// Whether the nth tokens of two channels are equal wherever both exist.
fn same_values(graph: &Graph, a: ChannelId, b: ChannelId) -> bool {
    let (a, b) = (carrier(graph, a), carrier(graph, b));
    let (first, second) = (graph.definition(a), graph.definition(b));
    a == b
        || matches!((&first.op, &second.op), (Op::Buffer(one), Op::Buffer(other))
            if one.initial == other.initial
                && carrier(graph, first.inputs()[0]) == carrier(graph, second.inputs()[0]))
}

/// The channel from which values reach `channel` unchanged.
fn carrier(graph: &Graph, channel: ChannelId) -> ChannelId {
    let before = |&channel: &ChannelId| {
        let port = graph.producer(channel);
        let node = &graph[port.node];
        match &node.op {
            Op::Sync => Some(node.inputs()[port.index as usize]),
            Op::Fork | Op::Branch => Some(node.inputs()[0]),
            Op::Buffer(buffer) if buffer.initial.is_empty() => Some(node.inputs()[0]),
            _ => None,
        }
    };
    std::iter::successors(Some(channel), before).take(MOST_HOPS).last().unwrap_or(channel)
}
