//! The numbers in a source that say which inputs are worth trying.

use super::network::{Action, Network};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::graph::{Compute, ParamKind};
use crate::kernel::ir::{self, Module};

#[derive(Default)]
pub struct Scale {
    /// The constants that a comparison takes, each once.
    pub compared: Vec<Bits>,
    /// All constants, each once.
    pub constants: Vec<Bits>,
    /// The elements of the largest memory, outside or inside.
    pub largest_memory: u64,
}

impl Scale {
    pub(super) fn of(kernels: &Module, network: Option<&Network>) -> Self {
        let mut scale = Self::default();
        scale.add_kernels(kernels);
        network.into_iter().for_each(|network| scale.add_graph(network));
        for list in [&mut scale.compared, &mut scale.constants] {
            list.retain(|value| value.width() > 1);
            list.sort_by(|a, b| a.width().cmp(&b.width()).then_with(|| a.unsigned_cmp(b)));
            list.dedup();
        }
        scale
    }

    fn add_kernels(&mut self, kernels: &Module) {
        let params = kernels.functions.iter().flat_map(|function| &function.params);
        let outside = params.filter_map(|param| match param {
            ParamKind::Memory(ty) => Some(ty),
            ParamKind::Channel(_) => None,
        });
        let memories = outside.chain(kernels.memories.iter().map(|memory| &memory.ty));
        self.largest_memory = memories.map(|ty| ty.size()).fold(self.largest_memory, u64::max);
        for function in &kernels.functions {
            let instructions = function.blocks.iter().flat_map(|block| &block.instructions);
            let actions = instructions.map(|instruction| &instruction.action);
            let mut is_compared = vec![false; function.values.len()];
            for action in actions.clone() {
                if let ir::Action::Apply { operator, operands, .. } = action
                    && compares(*operator)
                {
                    operands.iter().for_each(|operand| is_compared[operand.index()] = true);
                }
            }
            for action in actions {
                if let ir::Action::Constant { result, value } = action {
                    self.constants.push(value.clone());
                    self.compared.extend(is_compared[result.index()].then(|| value.clone()));
                }
            }
        }
    }

    fn add_graph(&mut self, network: &Network) {
        let sizes = network.memories.iter().map(|memory| memory.ty.size());
        self.largest_memory = sizes.fold(self.largest_memory, u64::max);
        let constant = |process: usize| match network.processes[process].action {
            Action::Compute(Compute::Constant(value)) => Some(value.clone()),
            _ => None,
        };
        self.constants.extend((0..network.processes.len()).filter_map(constant));
        for process in &network.processes {
            if let Action::Compute(Compute::Arith(operator)) = process.action
                && compares(*operator)
            {
                let operands = network.links[process.inputs.clone()].iter();
                let writers = operands.map(|link| network.writers[network.root(link.channel)]);
                self.compared.extend(writers.filter_map(constant));
            }
        }
    }
}

fn compares(operator: Operator) -> bool {
    use Operator::{Compare, MaxS, MaxU, MinS, MinU};
    matches!(operator, Compare(_) | MinU | MinS | MaxU | MaxS)
}
