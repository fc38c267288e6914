//! Gives each integer channel only the bits that it needs, through loops.
//!
//! Ops then work on narrow values, with an extension or a truncation wherever two widths meet.
//! Those are wires that pass each token on, so the flow of tokens stays as it was.
//!
//! ```text
//! %x = arith.extui %a : i8 to i32   =>   %x = arith.extui %a : i8 to i9
//! %y = arith.extui %b : i8 to i32        %y = arith.extui %b : i8 to i9
//! %s = arith.addi %x, %y : i32           %t = arith.addi %x, %y : i9
//!                                        %s = arith.extui %t : i9 to i32
//! ```

mod widths;

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::Context;
use crate::algebra::demand::Held;
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::graph::{ChannelId, Compute, Design, Graph, NodeId, Op, ParamKind};
use widths::{Shape, Widths};

pub fn run(design: &mut Design, _: &mut Context) -> Result<(), Diagnostic> {
    for function in &mut design.functions {
        let address_bits = |kind: &ParamKind| match kind {
            ParamKind::Memory(memory) => memory.address_width(),
            ParamKind::Channel(_) => 0,
        };
        let address_bits: Vec<u32> =
            function.params.iter().map(|p| address_bits(&p.kind)).collect();
        if let Some(graph) = function.graph_mut().filter(|graph| may_gain(graph)) {
            narrow(graph, &address_bits);
        }
    }
    Ok(())
}

/// Whether any op bounds a value, or reads only a part of one.
fn may_gain(graph: &Graph) -> bool {
    graph.nodes().any(|(_, node)| match &node.op {
        Op::Compute(Compute::Arith(operator)) => operator.is_wiring(),
        Op::Buffer(buffer) => !buffer.initial.is_empty(),
        Op::Compute(Compute::Constant(_)) | Op::ControlMerge => true,
        Op::Memory(_) | Op::ExtMemory { .. } => true,
        _ => false,
    })
}

fn narrow(graph: &mut Graph, address_bits: &[u32]) {
    let widths = Widths::of(graph, address_bits);
    let shapes: Vec<(NodeId, Shape)> =
        graph.nodes().map(|(id, node)| (id, widths.shape(node))).collect();
    let mut editor = Editor { graph, narrowed: SecondaryMap::new(), casts: FxHashMap::default() };
    shapes.iter().for_each(|(node, shape)| editor.retype_outputs(*node, shape));
    shapes.iter().for_each(|(node, shape)| editor.cast_inputs(*node, shape));
    shapes.iter().for_each(|(node, _)| editor.drop_if_needless(*node));
}

struct Editor<'a> {
    graph: &'a mut Graph,
    /// The type that each narrowed channel had, and how it holds its value now.
    narrowed: SecondaryMap<ChannelId, (Type, Held)>,
    casts: FxHashMap<(ChannelId, u32), ChannelId>,
}

impl Editor<'_> {
    fn retype_outputs(&mut self, node: NodeId, shape: &Shape) {
        for (output, &held) in shape.outputs.iter().enumerate() {
            let channel = self.graph[node].outputs()[output];
            if held.bits < self.graph[channel].ty.width() {
                self.narrowed.insert(channel, (self.graph[channel].ty.clone(), held));
                self.graph.set_type(channel, Type::Int(held.bits));
            }
        }
        let resize = |value: &mut Bits| *value = value.resize(shape.outputs[0].bits);
        match self.graph.op_mut(node) {
            Op::Compute(Compute::Constant(value)) => resize(value),
            Op::Buffer(buffer) => buffer.initial.iter_mut().for_each(resize),
            Op::Compute(Compute::Arith(operator)) => {
                *operator = shape.operator.unwrap_or(*operator)
            }
            _ => {}
        }
    }

    fn cast_inputs(&mut self, node: NodeId, shape: &Shape) {
        let old: SmallVec<[ChannelId; 4]> = self.graph[node].inputs().into();
        let new: SmallVec<[ChannelId; 4]> =
            old.iter().zip(&shape.inputs).map(|(&input, &bits)| self.cast(input, bits)).collect();
        if new != old {
            self.graph.set_inputs(node, &new);
        }
    }

    /// The channel's value in `bits` bits; with all of them, in the type that it had.
    fn cast(&mut self, channel: ChannelId, bits: u32) -> ChannelId {
        let now = self.graph[channel].ty.clone();
        if bits == now.width() || bits == 0 {
            return channel;
        }
        if let Some(&cast) = self.casts.get(&(channel, bits)) {
            return cast;
        }
        let (ty, signed) = match self.narrowed.get(channel) {
            Some((was, held)) if was.width() == bits => (was.clone(), held.signed),
            narrowed => (Type::Int(bits), narrowed.is_some_and(|(_, held)| held.signed)),
        };
        let operator = match (bits < now.width(), signed) {
            (true, _) => Operator::Extract { low: 0 },
            (false, true) => Operator::SignExtend,
            (false, false) => Operator::ZeroExtend,
        };
        let producer = self.graph.definition(channel);
        let (compute, inputs) = match &producer.op {
            Op::Compute(Compute::Constant(value)) => {
                (Compute::Constant(operator.eval(&[value], bits)), producer.inputs().to_vec())
            }
            _ => (Compute::Arith(operator), vec![channel]),
        };
        let cast = self.graph.add_value(Op::Compute(compute), &inputs, ty, producer.span);
        self.graph.set_name(cast, self.graph[channel].name.clone());
        self.casts.insert((channel, bits), cast);
        cast
    }

    /// Removes a cast that now changes nothing, and a constant that only its copies stand for.
    fn drop_if_needless(&mut self, id: NodeId) {
        let node = &self.graph[id];
        let is_needless = match (&node.op, node.inputs(), node.outputs()) {
            (Op::Compute(Compute::Arith(operator)), &[input], &[output]) => {
                let is_wire = operator.is_wiring() && input != output;
                let is_same = is_wire && self.graph[input].ty == self.graph[output].ty;
                if is_same {
                    self.graph.replace_uses(output, input);
                }
                is_same
            }
            (Op::Compute(Compute::Constant(_)), _, &[output]) => {
                self.graph[output].uses().is_empty()
            }
            _ => false,
        };
        if is_needless {
            self.graph.remove_node(id);
        }
    }
}
