//! The reductions that `affine.parallel`, `memref.atomic_rmw` and `vector` name by a word.

use super::Result;
use super::reader::Reader;
use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::base::float::{FloatOp, FloatOperator};
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::frontend::arith::allows_regrouping;
use crate::kernel::ir::Value;
use crate::syntax::Operation;

/// The operator of a reduction on values of type `ty`, and its identity.
fn reduction(op: &Operation, (kind, ty): (&str, &Type)) -> Result<(Operator, Bits)> {
    let misfit = || op.error(format!("cannot reduce `{}` by `{}`", excerpt(ty), excerpt(kind)));
    if let Some(format) = ty.format() {
        let (float_op, identity) = match kind {
            "add" | "addf" => (FloatOp::Add, Bits::zero(format.width())),
            "mul" | "mulf" => (FloatOp::Mul, format.one()),
            "minimumf" => (FloatOp::Minimum, format.infinity(false)),
            "maximumf" => (FloatOp::Maximum, format.infinity(true)),
            "minnumf" => (FloatOp::MinNum, format.nan()),
            "maxnumf" => (FloatOp::MaxNum, format.nan()),
            _ => return Err(misfit()),
        };
        let reassociates = float_op == FloatOp::Add && allows_regrouping(op);
        return Ok((
            Operator::Float(FloatOperator { op: float_op, format, reassociates }),
            identity,
        ));
    }
    let width = Some(ty.width()).filter(|_| ty.is_integer()).ok_or_else(misfit)?;
    Ok(match kind {
        "add" | "addi" => (Operator::Add, Bits::zero(width)),
        "mul" | "muli" => (Operator::Mul, Bits::new(width, 1)),
        "and" | "andi" => (Operator::And, Bits::ones(width)),
        "or" | "ori" => (Operator::Or, Bits::zero(width)),
        "xor" | "xori" => (Operator::Xor, Bits::zero(width)),
        "minu" | "minui" => (Operator::MinU, Bits::ones(width)),
        "maxu" | "maxui" => (Operator::MaxU, Bits::zero(width)),
        "mins" | "minsi" => (Operator::MinS, Bits::signed_min(width).not()),
        "maxs" | "maxsi" => (Operator::MaxS, Bits::signed_min(width)),
        _ => return Err(misfit()),
    })
}

impl Reader<'_, '_, '_> {
    pub fn combine(
        &mut self,
        op: &Operation,
        how: (&str, &Type),
        so_far: Value,
        next: Value,
    ) -> Result<Value> {
        match how.0 {
            "assign" => Ok(next),
            _ => Ok(self.builder.binary(reduction(op, how)?.0, so_far, next)),
        }
    }

    pub fn identity(&mut self, op: &Operation, how: (&str, &Type)) -> Result<Value> {
        Ok(self.builder.constant(reduction(op, how)?.1))
    }
}
