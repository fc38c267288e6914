//! Describes the operators of a graph and of a pipeline to the target: which operands are constant,
//! and which are extensions.

use super::copies::origin;
use crate::base::operator::Operator;
use crate::graph::pipeline::{Driver, Pipeline, Ram, RamPort, SignalId};
use crate::graph::{ChannelId, Compute, Graph, Memory, Node, Op};
use crate::target::{Mapping, Operand, Operation, PortCounts, Target};

pub fn of_operator<'a>(graph: &'a Graph, node: &Node, operator: Operator) -> Operation<'a> {
    let operand = |&channel: &ChannelId| {
        let (source, width) = (graph.definition(origin(graph, channel)), graph[channel].ty.width());
        match &source.op {
            Op::Compute(Compute::Constant(value)) => Operand::constant(value),
            Op::Compute(Compute::Arith(Operator::ZeroExtend | Operator::SignExtend)) => {
                Operand::extended(graph[source.inputs()[0]].ty.width(), width)
            }
            _ => Operand::variable(width),
        }
    };
    Operation::new(operator, node.inputs().iter().map(operand))
}

/// How the target builds a graph's memory. Its stores share one port, and each load has its own.
pub fn of_memory(memory: &Memory, target: &Target) -> Mapping {
    let (read, write) = (memory.ports.loads as u64, memory.ports.stores.min(1) as u64);
    target.memory(
        memory.ty.size(),
        memory.ty.element.width(),
        PortCounts { read, write, read_write: 0 },
    )
}

/// Only the delays of the result count, and those hardly depend on the ports.
fn of_ram(ram: &Ram, target: &Target) -> Mapping {
    target.memory(ram.words, ram.width, PortCounts::SIMPLE_DUAL)
}

/// Each signal that a RAM takes, with its set-up in ns beyond a register's.
pub fn ram_setups(pipeline: &Pipeline, target: &Target) -> impl Iterator<Item = (SignalId, f32)> {
    pipeline.rams.iter().flat_map(|ram| {
        let setup = of_ram(ram, target).setup;
        ram.ports.iter().flat_map(RamPort::signals).map(move |id| (id, setup))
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
pub fn signal_times(pipeline: &Pipeline, target: &Target) -> Vec<SignalTime> {
    let mut times = vec![SignalTime::default(); pipeline.signals.len()];
    for (i, signal) in pipeline.signals.iter().enumerate() {
        if let Driver::Apply(operator, operands) = &signal.driver {
            let delay = target.longest_delay(&pipeline.operation(*operator, operands));
            let latest = operands.iter().map(|id| times[id.index()].arrival).fold(0.0, f32::max);
            times[i] = SignalTime { delay, arrival: latest + delay };
        } else if let Driver::RamData { ram, .. } = signal.driver {
            times[i].arrival = of_ram(&pipeline.rams[ram], target).read_delay;
        }
    }
    let allowed = pipeline.figures.period.max(target.shortest_period) - target.register;
    let scale = allowed / times.iter().map(|time| time.arrival).fold(allowed, f32::max);
    let scaled = |t: SignalTime| SignalTime { delay: t.delay * scale, arrival: t.arrival * scale };
    times.into_iter().map(scaled).collect()
}

/// The clock period that a unit's own logic allows, in ns, for one that no scheduler has timed.
pub fn longest_path(unit: &mut Pipeline, target: &Target) -> f32 {
    // Times are scaled down to fit the period, so they are asked for with one that fits all.
    let period = std::mem::replace(&mut unit.figures.period, f32::MAX);
    let times = signal_times(unit, target);
    unit.figures.period = period;
    let at_rams = ram_setups(unit, target).map(|(id, setup)| times[id.index()].arrival + setup);
    times.iter().map(|time| time.arrival).chain(at_rams).fold(0.0, f32::max) + target.register
}
