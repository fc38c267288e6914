//! The delay and area of operators as they stand in a graph, where some operands are constant.

use slotmap::SecondaryMap;

use crate::base::bits::Bits;
use crate::base::operator::{Operator, Predicate};
use crate::graph::pipeline::{Driver, Pipeline, SignalId};
use crate::graph::{ChannelId, Compute, Graph, Node, Op};
use crate::target::{Area, ECP5, Target};

pub const TARGET: Target = ECP5;

/// The share of a LUT for each doubling of a gate's inputs, fitted to placed and routed loops.
const GATE_SHARE: f32 = 0.27;
/// How many forks and buffers `origin` looks through.
const LONGEST_RELAY: usize = 16;

/// The delay that a gate of `inputs` bits adds to a path. It is a fraction of a LUT, because
/// synthesis packs the small gates of neighbouring ops together.
pub fn gate(inputs: usize) -> f32 {
    TARGET.lut * (inputs.max(1) as f32).log2() * GATE_SHARE
}

/// The channel whose values this one repeats, token for token.
pub fn origin(graph: &Graph, mut channel: ChannelId) -> ChannelId {
    for _ in 0..LONGEST_RELAY {
        let port = graph.producer(channel);
        let node = &graph[port.node];
        channel = match node.op {
            Op::Sync => node.inputs()[port.index as usize],
            _ if repeats_its_input(node) => node.inputs()[0],
            _ => break,
        };
    }
    channel
}

fn repeats_its_input(node: &Node) -> bool {
    match &node.op {
        Op::Fork | Op::LazyFork | Op::Branch => true,
        Op::Merge => node.inputs().len() == 1,
        Op::Buffer(buffer) => buffer.initial.is_empty(),
        _ => false,
    }
}

/// The channels that plainly have only one value.
pub fn constants(graph: &Graph) -> SecondaryMap<ChannelId, ()> {
    let nodes = graph.nodes().filter(|(_, n)| matches!(n.op, Op::Compute(Compute::Constant(_))));
    let mut pending: Vec<ChannelId> = nodes.map(|(_, node)| node.outputs()[0]).collect();
    let mut found = SecondaryMap::new();
    while let Some(channel) = pending.pop() {
        found.insert(channel, ());
        for port in graph[channel].uses() {
            let user = &graph[port.node];
            match user.op {
                Op::Sync => pending.push(user.outputs()[port.index as usize]),
                _ if repeats_its_input(user) => pending.extend(user.outputs()),
                _ => {}
            }
        }
    }
    found
}

/// The one value that the channel carries, if it plainly has only one.
pub fn constant(graph: &Graph, channel: ChannelId) -> Option<&Bits> {
    match &graph[graph.producer(origin(graph, channel)).node].op {
        Op::Compute(Compute::Constant(value)) => Some(value),
        _ => None,
    }
}

/// The delay in ns and the area of the operator at `node`.
pub fn of_operator(graph: &Graph, node: &Node, operator: Operator) -> (f32, Area) {
    let (first, last) = (node.inputs()[0], node.inputs()[node.inputs().len() - 1]);
    with_constants(operator, graph[last].ty.width(), |is_last| {
        constant(graph, if is_last { last } else { first })
    })
}

/// The same for an operator inside a pipeline.
pub fn of_signal(pipeline: &Pipeline, operator: Operator, operands: &[SignalId]) -> (f32, Area) {
    let (first, last) = (operands[0], operands[operands.len() - 1]);
    let width = pipeline[last].width;
    if width == 1 && !operator.is_wiring() {
        return (gate(operands.len()), Area::default());
    }
    // The scheduler has cut products into pieces of one multiplier block each.
    let width = if operator == Operator::Mul { width.min(TARGET.dsp_width) } else { width };
    with_constants(operator, width, |is_last| {
        match &pipeline[if is_last { last } else { first }].driver {
            Driver::Constant(value) => Some(value),
            _ => None,
        }
    })
}

/// In ns.
#[derive(Clone, Copy, Debug, Default)]
pub struct SignalTime {
    /// From its operands.
    pub delay: f32,
    /// From the pipeline's registers and inputs.
    pub arrival: f32,
}

/// The times of a pipeline's signals, scaled so that none misses the period in its figures.
pub fn signal_times(pipeline: &Pipeline) -> Vec<SignalTime> {
    let mut times = vec![SignalTime::default(); pipeline.signals.len()];
    for (i, signal) in pipeline.signals.iter().enumerate() {
        if let Driver::Apply(operator, operands) = &signal.driver {
            let delay = of_signal(pipeline, *operator, operands).0;
            let latest = operands.iter().map(|id| times[id.index()].arrival).fold(0.0, f32::max);
            times[i] = SignalTime { delay, arrival: latest + delay };
        }
    }
    let allowed = pipeline.figures.period.max(TARGET.shortest_period) - TARGET.register;
    let scale = allowed / times.iter().map(|time| time.arrival).fold(allowed, f32::max);
    let scaled = |t: SignalTime| SignalTime { delay: t.delay * scale, arrival: t.arrival * scale };
    times.into_iter().map(scaled).collect()
}

/// `operand(true)` is the last operand's value where it is constant, `operand(false)` the first's.
fn with_constants<'a>(
    operator: Operator,
    width: u32,
    operand: impl Fn(bool) -> Option<&'a Bits>,
) -> (f32, Area) {
    use Operator::*;
    let plain = |width| (TARGET.delay(operator, width), TARGET.area(operator, width));
    let fixed = match operator {
        Mul | And | Or | Xor | Compare(Predicate::Eq | Predicate::Ne) => {
            operand(true).or_else(|| operand(false))
        }
        Shl | ShrU | ShrS | DivU | RemU => operand(true),
        _ => None,
    };
    match (operator, fixed) {
        (Shl | ShrU | ShrS | And | Or | Xor, Some(_)) => (0.0, Area::default()),
        (Mul | DivU | RemU, Some(value)) if value.count_ones() <= 1 => (0.0, Area::default()),
        (Compare(_), Some(_)) => plain(width.div_ceil(2)),
        _ => plain(width),
    }
}
