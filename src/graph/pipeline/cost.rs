//! Describes a pipeline's signals to the target, and adds up its area.

use rustc_hash::FxHashSet;

use super::{Driver, Pipeline, Ram, RamHome, SignalId};
use crate::base::operator::Operator;
use crate::target::{Area, Mapping, Operand, Operation, PortCounts, Target};

impl Pipeline {
    pub fn operation(&self, operator: Operator, operands: &[SignalId]) -> Operation<'_> {
        let operand = |&id: &SignalId| match &self[id].driver {
            Driver::Constant(value) => Operand::constant(value),
            Driver::Apply(Operator::ZeroExtend | Operator::SignExtend, inner) => {
                Operand::extended(self[inner[0]].width, self[id].width)
            }
            _ => Operand::variable(self[id].width),
        };
        Operation::new(operator, operands.iter().map(operand))
    }

    /// Each local RAM, and how the target builds it. A port that writes and also reads may double the
    /// area: a block RAM is only half as wide with two readers.
    pub fn local_rams(&self, target: &Target) -> Vec<(&Ram, Mapping)> {
        let read = FxHashSet::from_iter(self.signals.iter().filter_map(|own| match own.driver {
            Driver::RamData { ram, port } => Some((ram, port)),
            _ => None,
        }));
        let mut found = Vec::new();
        for (position, ram) in self.rams.iter().enumerate() {
            let RamHome::Local { .. } = ram.home else { continue };
            let mut counts = PortCounts::default();
            for (number, port) in ram.ports.iter().enumerate() {
                match (port.write.is_some(), read.contains(&(position, number))) {
                    (true, true) => counts.read_write += 1,
                    (true, false) => counts.write += 1,
                    (false, _) => counts.read += 1,
                }
            }
            found.push((ram, target.memory(ram.words, ram.width, counts)));
        }
        found
    }

    /// Leaves out the words of memory arguments.
    pub fn area(&self, target: &Target) -> Area {
        let (mut area, mut gates) = (Area::default(), 0u64);
        for signal in &self.signals {
            match &signal.driver {
                Driver::Register { .. } => area.flip_flops += u64::from(signal.width),
                Driver::Apply(operator, operands) => {
                    let own = target.area(&self.operation(*operator, operands));
                    match own == Area::logic(1, 0) {
                        true => gates += 1,
                        false => area += own,
                    }
                }
                _ => {}
            }
        }
        self.local_rams(target).into_iter().for_each(|(_, own)| area += own.area);
        // A LUT takes about two one-bit gates.
        area.luts += gates.div_ceil(2);
        area
    }
}
