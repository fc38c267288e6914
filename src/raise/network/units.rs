//! The units that each op becomes.

use super::{Kind, Network, Place, Supply, Unit};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::graph::{ChannelId, Compute, MemoryPorts, Node, Op};
use crate::kernel::ir::{LocalMemory, MemoryRef};

/// A graph with a deeper buffer is not raised: its author wants that room, and a kernel would lose
/// it.
const BUFFER_SLOTS: u32 = 4;

impl Network<'_> {
    /// Fails for an op that control flow does not turn into.
    pub(super) fn add_units(&mut self, node: &Node) -> Option<()> {
        let (inputs, outputs) = (node.inputs(), node.outputs());
        let kind = match &node.op {
            Op::Input(_) | Op::Sink | Op::Fork | Op::Branch => return Some(()),
            Op::Merge if inputs.len() == 1 => return Some(()),
            Op::Buffer(buffer) => return (buffer.slots <= BUFFER_SLOTS).then_some(()),
            Op::Output(position) => Kind::Output(*position),
            Op::Compute(_) if self.width(outputs[0]) == 0 => Kind::Constant(Bits::NONE),
            Op::Compute(Compute::Arith(operator)) => Kind::Apply(*operator),
            Op::Compute(Compute::Constant(value)) => Kind::Constant(value.clone()),
            Op::Compute(Compute::Pack | Compute::StructCreate)
                if inputs.iter().all(|&input| self.width(input) > 0) =>
            {
                Kind::Apply(Operator::Concat)
            }
            Op::Compute(Compute::StructExtract(field)) => self.field(inputs[0], *field),
            Op::Unpack | Op::StructExplode => {
                for (field, &output) in outputs.iter().enumerate() {
                    self.add_unit(self.field(inputs[0], field), node, inputs, &[output]);
                }
                return (!outputs.is_empty()).then_some(());
            }
            Op::Sync => Kind::Pass(0),
            Op::Mux if inputs.len() == 2 => Kind::Pass(1),
            Op::Mux => Kind::Mux,
            Op::Merge | Op::ControlMerge => Kind::Merge,
            Op::CondBranch => Kind::Branch,
            Op::Load | Op::Store => {
                let (addresses, rest) = inputs.split_at(inputs.len() - 2);
                let (joined, outputs) = match node.op {
                    Op::Load => ([addresses, &rest[1..]].concat(), &outputs[1..]),
                    _ => ([&rest[..1], addresses, &rest[1..]].concat(), outputs),
                };
                self.add_unit(Kind::Pass(0), node, &joined, outputs);
                return Some(());
            }
            Op::Memory(memory) => {
                let (name, ty) = ("memory".into(), memory.ty.clone());
                let contents = memory.contents.clone();
                self.memories.push(LocalMemory { name, span: node.span, ty, contents });
                return self.add_ports(
                    node,
                    MemoryRef::Local(self.memories.len() - 1),
                    memory.ports,
                );
            }
            Op::ExtMemory { param, ports, .. } => {
                self.fixed_ports.push((*param, *ports));
                return self.add_ports(node, MemoryRef::Param(*param), *ports);
            }
            Op::Compute(_)
            | Op::LazyFork
            | Op::Source
            | Op::Never
            | Op::Instance { .. }
            | Op::Pipeline(_) => return None,
        };
        self.add_unit(kind, node, inputs, outputs);
        Some(())
    }

    fn field(&self, aggregate: ChannelId, position: usize) -> Kind {
        match &self.graph[aggregate].ty.fields()[position] {
            field if field.ty.width() == 0 => Kind::Constant(Bits::NONE),
            field => Kind::Apply(Operator::Extract { low: field.low }),
        }
    }

    fn add_ports(&mut self, node: &Node, memory: MemoryRef, ports: MemoryPorts) -> Option<()> {
        let (inputs, outputs) = (node.inputs(), node.outputs());
        for load in 0..ports.loads {
            let replies = [ports.load_data(load), ports.load_done(load)].map(|at| outputs[at]);
            let kind = Kind::Load(memory, load as u32);
            self.add_unit(kind, node, &[inputs[ports.load_address(load)]], &replies);
        }
        for store in 0..ports.stores {
            let request =
                [ports.store_data(store), ports.store_address(store)].map(|at| inputs[at]);
            let kind = Kind::Store(memory, store as u32);
            self.add_unit(kind, node, &request, &[outputs[ports.store_done(store)]]);
        }
        inputs.iter().all(|&input| self.width(input) > 0).then_some(())
    }

    fn add_unit(&mut self, kind: Kind, node: &Node, inputs: &[ChannelId], outputs: &[ChannelId]) {
        let (unit, first) = (self.units.len(), self.places.len());
        self.places.extend(inputs.iter().enumerate().map(|(position, &channel)| {
            let steers = position == 0 && matches!(kind, Kind::Branch | Kind::Mux);
            Place {
                unit,
                channel,
                supply: Supply::Produced,
                is_buffered: false,
                steers,
                fork: None,
            }
        }));
        // An access is written at its `load` or `store`, not at the memory.
        let span = match kind {
            Kind::Load(..) | Kind::Store(..) => self.graph.span_of(inputs[0]),
            _ => node.span,
        };
        self.units.push(Unit {
            kind,
            span,
            inputs: first..self.places.len(),
            outputs: outputs.into(),
            makes_select: false,
        });
    }
}
