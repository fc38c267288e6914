//! How far a float may be from what is due. As a rule it may not differ in any bit.

use crate::base::bits::Bits;
use crate::base::float::{FloatOp, FloatOperator};
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::frontend::Program;
use crate::graph::{Compute, Function, Op};
use crate::kernel::ir::Action;

/// Another library's function may be off by a few units in the last place, and what follows it in
/// the source may double that a few times: up to 2 to the power of this, in all.
const LIBRARY_BITS: i32 = 4;

/// A share of the value that is due, or of 1 if that is more. Zero compares bits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance(pub f64);

impl Tolerance {
    /// `is_given` says that a vector file has the results, and so another library computed them.
    pub fn of(program: &Program, is_given: bool) -> Self {
        let share = |operator: FloatOperator| {
            let precision = operator.format.precision() as i32;
            match operator.op {
                // A sum that nearly cancels keeps few of its bits.
                _ if operator.reassociates => 2f64.powi(-precision / 3),
                FloatOp::Elementary(_) | FloatOp::Rsqrt if is_given => {
                    2f64.powi(LIBRARY_BITS + 1 - precision)
                }
                _ => 0.0,
            }
        };
        Self(float_operators(program).map(share).fold(0.0, f64::max))
    }

    /// Nothing where bits are compared.
    pub fn share(self) -> Option<f64> {
        Some(self.0).filter(|&share| share > 0.0)
    }

    pub fn accepts(self, got: &Bits, due: &Bits, ty: &Type) -> bool {
        match ty {
            _ if got == due => true,
            _ if self.share().is_none() => false,
            Type::None | Type::Int(_) | Type::Index => false,
            Type::Float(format) => {
                let [got, due] = [got, due].map(|value| format.to_f64(value));
                due.is_finite() && (got - due).abs() <= self.0 * due.abs().max(1.0)
            }
            Type::Tuple(_) | Type::Struct(_) => ty.fields().iter().all(|field| {
                let [got, due] = [got, due].map(|value| value.extract(field.low, field.ty.width()));
                self.accepts(&got, &due, &field.ty)
            }),
        }
    }
}

fn float_operators(program: &Program) -> impl Iterator<Item = FloatOperator> {
    let nodes = program.design.functions.iter().filter_map(Function::graph).flat_map(|g| g.nodes());
    let in_graphs = nodes.filter_map(|(_, node)| match node.op {
        Op::Compute(Compute::Arith(Operator::Float(operator))) => Some(operator),
        _ => None,
    });
    let blocks = program.kernels.functions.iter().flat_map(|function| &function.blocks);
    let actions =
        blocks.flat_map(|block| &block.instructions).map(|instruction| &instruction.action);
    in_graphs.chain(actions.filter_map(|action| match *action {
        Action::Apply { operator: Operator::Float(operator), .. } => Some(operator),
        _ => None,
    }))
}
