//! Describes a pipeline's signals to the target, and adds up its area.

use super::pipeline::{Driver, Pipeline, RamHome, SignalId};
use crate::base::operator::Operator;
use crate::target::{Area, Operand, Operation, Target};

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
        for ram in self.rams.iter().filter(|ram| matches!(ram.home, RamHome::Local { .. })) {
            area += target.memory(ram.words, ram.width, ram.counts()).area;
        }
        // A LUT takes about two one-bit gates.
        area.luts += gates.div_ceil(2);
        area
    }
}
