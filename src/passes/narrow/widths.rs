//! Decides how many bits each channel keeps: no more than its values need, or than anyone reads.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use crate::algebra::demand::{self, Demand, Held, Operands};
use crate::analysis::copies::constant;
use crate::analysis::ranges::{Ranges, carried_inputs};
use crate::base::bits_to_count;
use crate::base::operator::Operator;
use crate::graph::{ChannelId, Compute, Graph, Node, Op};
use crate::nest::analysis::operand::{self, Operand};
use crate::passes::worklist::Worklist;

/// A node after narrowing.
pub struct Shape {
    /// 0 where only the token counts.
    pub inputs: SmallVec<[u32; 4]>,
    pub outputs: SmallVec<[Held; 2]>,
    /// What an arithmetic op becomes: a comparison may lose its sign.
    pub operator: Option<Operator>,
}

pub struct Widths<'a> {
    graph: &'a Graph,
    /// For each of the function's parameters, the bits of an address if it is a memory.
    address_bits: &'a [u32],
    ranges: Ranges,
    /// How many low bits of each channel are read.
    read: SecondaryMap<ChannelId, u32>,
}

impl<'a> Widths<'a> {
    pub fn of(graph: &'a Graph, address_bits: &'a [u32]) -> Self {
        let read = graph.channels().map(|(id, _)| (id, 1)).collect();
        let mut widths = Self { graph, address_bits, ranges: Ranges::of(graph), read };
        let mut pending = Worklist::default();
        pending.extend(graph.node_ids().into_iter().rev());
        while let Some(id) = pending.pop() {
            for (&input, bits) in graph[id].inputs().iter().zip(widths.shape(&graph[id]).inputs) {
                if bits > widths.read[input] {
                    // A loop that shifts would otherwise ask for one more bit in every round.
                    let is_wide = widths.read[input] > 2 * u64::BITS;
                    widths.read[input] = if is_wide { widths.width(input) } else { bits };
                    pending.push(graph.producer(input).node);
                }
            }
        }
        widths
    }

    fn width(&self, channel: ChannelId) -> u32 {
        self.graph[channel].ty.width()
    }

    fn range(&self, channel: ChannelId) -> Operand {
        self.ranges.get(self.graph, channel)
    }

    fn whole(&self, channel: ChannelId) -> Held {
        Held { bits: self.width(channel), signed: false }
    }

    fn least(&self, channel: ChannelId) -> Held {
        if !self.graph[channel].ty.is_integer() {
            return self.whole(channel);
        }
        self.demand(channel).least()
    }

    fn demand(&self, channel: ChannelId) -> Demand {
        Demand { read: self.read[channel], fit: operand::fit(&[self.range(channel)]) }
    }

    pub fn shape(&self, node: &Node) -> Shape {
        let mut shape = Shape {
            inputs: node.inputs().iter().map(|&input| self.width(input)).collect(),
            outputs: node.outputs().iter().map(|&output| self.whole(output)).collect(),
            operator: None,
        };
        for (output, &channel) in node.outputs().iter().enumerate() {
            let carried = carried_inputs(node, output);
            if !carried.is_empty() {
                shape.outputs[output] = self.least(channel);
                shape.inputs[carried].fill(shape.outputs[output].bits);
            }
        }
        match &node.op {
            Op::Fork | Op::LazyFork | Op::CondBranch => {
                let bits = shape.outputs.iter().map(|held| held.bits).max();
                let bits = bits.unwrap_or(shape.inputs[0]);
                shape.outputs.iter_mut().for_each(|held| held.bits = bits);
                shape.inputs[node.inputs().len() - 1] = bits;
            }
            Op::Mux => {
                // All that it can hold, so that a select out of range is still seen.
                let needed = bits_to_count(node.inputs().len() as u64 - 1);
                shape.inputs[0] = self.range(node.inputs()[0]).bits(false).max(needed);
            }
            Op::ControlMerge => {
                shape.outputs[1].bits = bits_to_count(node.inputs().len() as u64).max(1);
            }
            Op::Memory(memory) => addresses(node, memory.ty.address_width(), &mut shape),
            Op::ExtMemory { param, .. } => addresses(node, self.address_bits[*param], &mut shape),
            Op::Compute(Compute::Constant(_)) if self.graph[node.outputs()[0]].ty.is_integer() => {
                shape.outputs[0] = self.least(node.outputs()[0]);
                shape.inputs.fill(0);
            }
            Op::Sink | Op::Compute(Compute::Join) => shape.inputs.fill(0),
            Op::Compute(Compute::Arith(operator)) => self.operator(node, *operator, &mut shape),
            _ => {}
        }
        shape
    }

    fn operator(&self, node: &Node, operator: Operator, shape: &mut Shape) {
        // A select carries its arms like a mux, and a concatenation cannot lose a part here.
        if matches!(operator, Operator::Select | Operator::Concat | Operator::Float(_)) {
            return;
        }
        let last = node.inputs()[node.inputs().len() - 1];
        let operands = Operands {
            width: self.width(last),
            bits: |i: usize, signed| self.range(node.inputs()[i]).bits(signed),
            constant: constant(self.graph, last).and_then(|value| value.to_u64()),
        };
        let narrowed = demand::narrow(operator, operands, self.demand(node.outputs()[0]));
        shape.inputs.fill(narrowed.operands);
        (shape.outputs[0], shape.operator) = (narrowed.result, Some(narrowed.operator));
    }
}

fn addresses(memory: &Node, bits: u32, shape: &mut Shape) {
    for input in memory.op.memory_ports().unwrap_or_default().addresses() {
        shape.inputs[input] = shape.inputs[input].min(bits.max(1));
    }
}
