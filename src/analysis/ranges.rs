//! The interval that each integer channel's values stay in, through branches and loops.
//!
//! This is abstract interpretation over intervals, which start empty and grow. A branch on a
//! comparison bounds the values compared, which is what stops a counter. Values that keep growing
//! round a loop are widened.

use num_traits::ToPrimitive;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::copies::{constant, origin};
use super::flow::Flow;
use super::loops::Loops;
use super::order::topological;
use crate::base::bits::Bits;
use crate::base::operator::{Operator, Predicate};
use crate::graph::{ChannelId, Compute, Graph, Node, NodeId, Op};
use crate::nest::analysis::interval::Interval;
use crate::nest::analysis::operand::{self, Operand};

/// Widening with thresholds: how often a loop's interval may grow to the next constant that
/// something is compared with. After that it grows to these widths, and then it may be anything.
const NEAR_STEPS: usize = 4;
const WIDTH_STEPS: [u32; 3] = [8, 16, 32];
/// Past this many sweeps, nothing is assumed of any value that comes round a loop.
const MOST_SWEEPS: usize = 32;

pub struct Ranges {
    /// No entry while no token is known to come.
    known: SecondaryMap<ChannelId, Operand>,
}

impl Ranges {
    pub fn of(graph: &Graph) -> Self {
        let flow = Flow::of(graph);
        let loops = Loops::of(graph, &flow);
        let units = topological(&flow.units, |link| !loops.is_back(link));
        let mut order: Vec<NodeId> = units.into_iter().map(|unit| flow.units[unit]).collect();
        // A memory's results may be anything, so one visit serves all of its ports.
        let mut visited = SecondaryMap::new();
        order.retain(|&id| {
            graph[id].op.memory_ports().is_none() || visited.insert(id, ()).is_none()
        });
        let ranges = Self { known: SecondaryMap::with_capacity(graph.channels().len()) };
        let (growths, bounds) = (SecondaryMap::new(), compared_constants(graph));
        let mut search =
            Search { graph, flow: &flow, loops: &loops, ranges, growths, bounds, mode: Mode::Grow };
        search.sweep(&order, Mode::Grow);
        if !loops.all.is_empty() {
            if (0..MOST_SWEEPS).all(|_| search.sweep(&order, Mode::Grow)) {
                search.sweep(&order, Mode::GiveUp);
            }
            // Narrowing after widening: one more pass of the transfer functions tightens the
            // ranges, and they stay sound.
            (0..2).for_each(|_| _ = search.sweep(&order, Mode::Shrink));
        }
        search.ranges
    }

    pub fn get(&self, graph: &Graph, channel: ChannelId) -> Operand {
        let idle = || Operand { known: Some(Interval::point(0)), width: graph[channel].ty.width() };
        self.known.get(channel).copied().unwrap_or_else(idle)
    }
}

/// The inputs whose values come out unchanged at this output of `node`.
pub fn carried_inputs(node: &Node, output: usize) -> std::ops::Range<usize> {
    let (inputs, outputs) = (node.inputs().len(), node.outputs().len());
    let only = |input: usize| input..input + 1;
    match &node.op {
        Op::Fork | Op::LazyFork | Op::Branch | Op::Buffer(_) => only(0),
        Op::CondBranch => only(1),
        Op::Sync => only(output),
        Op::Merge | Op::ControlMerge if output == 0 => 0..inputs,
        Op::Mux | Op::Compute(Compute::Arith(Operator::Select)) => 1..inputs,
        Op::Load | Op::Store if output > 0 && output < outputs => only(output - 1),
        Op::Merge
        | Op::ControlMerge
        | Op::Load
        | Op::Store
        | Op::Input(_)
        | Op::Output(_)
        | Op::Compute(_)
        | Op::Unpack
        | Op::StructExplode
        | Op::Source
        | Op::Never
        | Op::Sink
        | Op::Memory(_)
        | Op::ExtMemory { .. }
        | Op::Instance { .. }
        | Op::Pipeline(_) => 0..0,
    }
}

fn exactly(value: &Bits) -> Operand {
    let point = value.to_signed().to_i128().map(Interval::point);
    Operand { known: point.and_then(|point| point.normalized(value.width())), width: value.width() }
}

/// The constants in comparisons and their neighbours, in ascending order.
fn compared_constants(graph: &Graph) -> Vec<i128> {
    let is_comparison = |op: &Op| matches!(op, Op::Compute(Compute::Arith(Operator::Compare(_))));
    let comparisons = graph.nodes().filter(|(_, node)| is_comparison(&node.op));
    let operands = comparisons.flat_map(|(_, node)| node.inputs());
    let points = operands.filter_map(|&operand| exactly(constant(graph, operand)?).known);
    let mut bounds: Vec<i128> = points.flat_map(|point| point.low - 1..=point.low + 1).collect();
    bounds.sort_unstable();
    bounds.dedup();
    bounds
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// Loop headers are widened.
    Grow,
    /// Loop headers may hold anything.
    GiveUp,
    /// Loop headers are evaluated like any other node.
    Shrink,
}

struct Search<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    loops: &'a Loops,
    ranges: Ranges,
    /// How often a loop has made each channel's interval grow.
    growths: SecondaryMap<ChannelId, usize>,
    bounds: Vec<i128>,
    mode: Mode,
}

impl Search<'_> {
    /// Whether any fact changed.
    fn sweep(&mut self, order: &[NodeId], mode: Mode) -> bool {
        self.mode = mode;
        let mut changed = false;
        for &id in order {
            let node = &self.graph[id];
            let is_back = |input| self.loops.is_back(self.flow.link(id, input));
            let is_header = mode != Mode::Shrink && (0..node.inputs().len()).any(is_back);
            for (output, &channel) in node.outputs().iter().enumerate() {
                let (ty, before) = (&self.graph[channel].ty, self.fact(channel));
                let anything = Some(Operand { known: None, width: ty.width() });
                let fact = if !ty.is_integer() || (is_header && mode == Mode::GiveUp) {
                    anything
                } else if is_header {
                    let entering = either(before, self.evaluate(node, output, |i| !is_back(i)));
                    let all = either(entering, self.evaluate(node, output, |_| true));
                    if all == entering { all } else { all.map(|all| self.widen(channel, all)) }
                } else {
                    self.evaluate(node, output, |_| true)
                };
                changed |= fact != before;
                match fact {
                    Some(fact) => self.ranges.known.insert(channel, fact),
                    None => self.ranges.known.remove(channel),
                };
            }
        }
        changed
    }

    fn fact(&self, channel: ChannelId) -> Option<Operand> {
        self.ranges.known.get(channel).copied()
    }

    fn widen(&mut self, channel: ChannelId, grown: Operand) -> Operand {
        let step = self.growths.get(channel).copied().unwrap_or(0);
        self.growths.insert(channel, step + 1);
        let before = self.fact(channel).and_then(|fact| fact.known);
        let rounded = grown.known.and_then(|grown| {
            let bits = *WIDTH_STEPS[step.saturating_sub(NEAR_STEPS).min(WIDTH_STEPS.len())..]
                .iter()
                .find(|&&bits| bits >= grown.bits(true))?;
            let (widest, before) = (Interval::all(bits, true)?, before.unwrap_or(grown));
            let near = &self.bounds[..if step < NEAR_STEPS { self.bounds.len() } else { 0 }];
            let above = near.get(near.partition_point(|&bound| bound < grown.high));
            let below = near[..near.partition_point(|&bound| bound <= grown.low)].last();
            Some(Interval::new(
                if grown.low < before.low { *below.unwrap_or(&widest.low) } else { grown.low },
                if grown.high > before.high { *above.unwrap_or(&widest.high) } else { grown.high },
            ))
        });
        Operand { known: rounded.and_then(|rounded| rounded.normalized(grown.width)), ..grown }
    }

    /// One output's values, from the tokens on the inputs that `counts` accepts.
    fn evaluate(
        &self,
        node: &Node,
        output: usize,
        counts: impl Fn(usize) -> bool,
    ) -> Option<Operand> {
        let width = self.graph[node.outputs()[output]].ty.width();
        let within = |known: Option<Interval>| {
            Some(Operand { known: known.and_then(|known| known.normalized(width)), width })
        };
        let input = |i: usize| self.fact(node.inputs()[i]).filter(|_| counts(i));
        let carried = carried_inputs(node, output);
        let passed = || carried.clone().map(input).fold(None, either);
        match &node.op {
            Op::Never => None,
            Op::Compute(Compute::Constant(value)) => Some(exactly(value)),
            Op::Buffer(buffer) => {
                buffer.initial.iter().map(exactly).map(Some).fold(passed(), either)
            }
            Op::CondBranch if self.mode != Mode::GiveUp => {
                self.on_side(node, output == 0, passed()?)
            }
            Op::ControlMerge if output == 1 => {
                within(Some(Interval::new(0, node.inputs().len() as i128 - 1)))
            }
            _ if !carried.is_empty() => passed(),
            Op::Compute(Compute::Arith(operator)) => {
                let operands: Option<SmallVec<[Operand; 2]>> =
                    (0..node.inputs().len()).map(input).collect();
                within(operand::apply(*operator, &operands?))
            }
            _ => within(None),
        }
    }

    /// Refines the interval of a branch's `value` on one side, when its condition compares that
    /// value.
    fn on_side(&self, branch: &Node, side: bool, value: Operand) -> Option<Operand> {
        let source = |channel| origin(self.graph, channel);
        let condition = self.graph.definition(source(branch.inputs()[0]));
        let Op::Compute(Compute::Arith(Operator::Compare(relation))) = condition.op else {
            return Some(value);
        };
        let relation = if side { relation } else { relation.negated() };
        let (own, (a, b)) =
            (source(branch.inputs()[1]), (condition.inputs()[0], condition.inputs()[1]));
        if source(a) == own {
            bounded(value, relation, self.fact(b)?)
        } else if source(b) == own {
            bounded(value, relation.swapped(), self.fact(a)?)
        } else {
            Some(value)
        }
    }
}

fn either(a: Option<Operand>, b: Option<Operand>) -> Option<Operand> {
    match (a, b) {
        (Some(a), Some(b)) if a != b => {
            Some(Operand { known: a.union(b).and_then(|both| both.normalized(a.width)), ..a })
        }
        _ => a.or(b),
    }
}

/// The part of `value` that can stand in `relation` to `other`.
fn bounded(value: Operand, relation: Predicate, other: Operand) -> Option<Operand> {
    use Predicate::*;
    let signed = relation.is_signed() || matches!(relation, Eq | Ne);
    let (Some(own), Some(other)) = (value.read(signed), other.read(signed)) else {
        return Some(value);
    };
    let excluded = |end| i128::from(other.as_point() == Some(end));
    let (low, high) = match relation {
        Eq => (other.low, other.high),
        Ne => (own.low + excluded(own.low), own.high - excluded(own.high)),
        Slt | Ult => (own.low, other.high - 1),
        Sle | Ule => (own.low, other.high),
        Sgt | Ugt => (other.low + 1, own.high),
        Sge | Uge => (other.low, own.high),
    };
    let left = Interval::new(low.max(own.low), high.min(own.high));
    let is_tighter = value.known.is_none_or(|known| left.spread() < known.spread());
    let known = if is_tighter { left.normalized(value.width) } else { value.known };
    (left.low <= left.high).then_some(Operand { known, ..value })
}
