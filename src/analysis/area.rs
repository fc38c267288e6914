//! The area of each op, handshake logic included.

use super::cost;
use crate::base::bits_to_count;
use crate::graph::{Buffer, BufferKind, Compute, Graph, Node, Op};
use crate::target::{Area, Target};

/// Leaves out the words of memory arguments. `callees` has the area of each function.
pub fn of_node(graph: &Graph, node: &Node, callees: &[Area], target: &Target) -> Area {
    let (inputs, outputs) = (node.inputs().len() as u64, node.outputs().len() as u64);
    let width = node.outputs().first().map_or(0, |&output| graph[output].ty.width().into());
    let join = if inputs > 1 { inputs.div_ceil(2) } else { 0 };
    let fork = if outputs > 1 { Area::logic(2 * outputs, outputs) } else { Area::default() };
    let (mut area, control) = match &node.op {
        Op::Input(_) | Op::Output(_) | Op::Source | Op::Never | Op::Sink | Op::Branch => {
            (Area::default(), 0)
        }
        Op::Compute(Compute::Arith(operator)) => {
            (target.area(&cost::of_operator(graph, node, *operator)), join)
        }
        Op::Compute(_) => (Area::default(), join),
        Op::Fork | Op::Unpack | Op::StructExplode | Op::Sync | Op::Load | Op::Store => (fork, join),
        Op::LazyFork | Op::CondBranch => (Area::default(), outputs + 1),
        Op::Merge | Op::ControlMerge => (
            Area::logic(width * inputs.saturating_sub(1), inputs + fork.flip_flops),
            2 * inputs + fork.luts,
        ),
        Op::Mux => (Area::logic(width * inputs.saturating_sub(2), 0), inputs + 1),
        Op::Buffer(buffer) => (of_buffer(buffer, width, target), 0),
        Op::Memory(memory) => {
            let mut area = cost::of_memory(memory, target).area;
            area.flip_flops += outputs;
            (area, 2 * outputs)
        }
        Op::ExtMemory { .. } => (Area::default(), inputs),
        Op::Instance { callee, .. } => (callees[*callee], 0),
        Op::Pipeline(pipeline) => (pipeline.area(target), 0),
    };
    area.luts += control;
    area
}

fn of_buffer(buffer: &Buffer, width: u64, target: &Target) -> Area {
    let slots = u64::from(buffer.slots);
    let bypass = if buffer.kind == BufferKind::Fifo { width } else { 0 };
    match buffer.kind {
        BufferKind::Pipe => Area::logic(2 * slots, slots * (width + 1)),
        BufferKind::Seq => Area::logic(slots * (width + 4), 2 * slots * (width + 1)),
        BufferKind::Fifo | BufferKind::Queue if slots == 1 => Area::logic(bypass + 3, width + 1),
        BufferKind::Fifo | BufferKind::Queue => {
            let pointers = 3 * u64::from(bits_to_count(slots + 1));
            let mut area = target.queue_area(slots, width as u32);
            area += Area::logic(bypass + 2 * pointers, pointers);
            area
        }
    }
}
