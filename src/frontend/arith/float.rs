//! The floating-point ops of `arith` and `math` to operators.

use smallvec::{SmallVec, smallvec};

use super::{Steps, Typed, apply, step};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::float::{FloatOp, FloatOperator, Relation, Rounding};
use crate::base::operator::Operator;
use crate::base::types::Type;
use crate::syntax::{Attribute, Operation};

type Result<T> = std::result::Result<T, Diagnostic>;

pub fn claims(op: &Operation) -> bool {
    crate::syntax::is_float_operation(op) || &*op.name == "vector.fma"
}

/// The one step of an op that `claims` accepts.
pub fn steps(typed: &Typed<'_>) -> Result<Steps> {
    let op = typed.op;
    op.expect_counts(typed.operands.len().max(1), 1)?;
    let (from, to) = (&typed.operands[0], &typed.results[0]);
    let format_of = |ty: &Type| {
        ty.format().ok_or_else(|| op.error(format!("needs a float, not `{}`", excerpt(ty))))
    };
    let float_op = match FloatOp::named(&op.name) {
        Some(named) => named,
        None if op.mnemonic() == "fma" => FloatOp::Fma,
        None if op.mnemonic() == "cmpf" => {
            let known = |number: &Attribute| Relation::ALL.get(number.as_usize()?);
            FloatOp::Compare(op.required("predicate", known)?.1)
        }
        None => {
            let widens = op.mnemonic() == "extf";
            if to.width() == from.width() || widens != (to.width() > from.width()) {
                let (from, to) = (excerpt(from), excerpt(to));
                return Err(op.error(format!("cannot cast `{from}` to `{to}`")));
            }
            let known = |number: &Attribute| Rounding::ALL.get(number.as_usize()?).copied();
            let rounding = op.optional("roundingmode", known)?.filter(|_| !widens);
            FloatOp::Convert(format_of(to)?, rounding.unwrap_or(Rounding::NearestEven))
        }
    };
    let format =
        format_of(if matches!(float_op, FloatOp::FromInteger { .. }) { to } else { from })?;
    let reassociates = matches!(float_op, FloatOp::Add | FloatOp::Sub) && allows_regrouping(op);
    apply(typed, Operator::Float(FloatOperator { op: float_op, format, reassociates }))
}

/// Whether `fastmath` allows reassociation. Its other flags are ignored.
pub fn allows_regrouping(op: &Operation) -> bool {
    let Some(Attribute::Opaque(text)) = op.attributes.get("fastmath") else { return false };
    text.split(['<', ',', '>']).any(|flag| matches!(flag.trim(), "reassoc" | "fast"))
}

/// `arith.bitcast` from or to a float. Nothing if the types do not allow it.
pub fn bitcast(from: &Type, to: &Type) -> Option<Steps> {
    let has_bits = |ty: &Type| matches!(ty, Type::Int(_) | Type::Float(_));
    if !has_bits(from) || !has_bits(to) || from.width() != to.width() {
        return None;
    }
    let mut steps: Steps = SmallVec::new();
    if let Some(format) = from.format() {
        steps = smallvec![step(
            Operator::Float(FloatOp::ToBits.of(format)),
            &[0],
            Type::Int(to.width())
        )];
    }
    if let Some(format) = to.format() {
        steps.push(step(Operator::Float(FloatOp::FromBits.of(format)), &[steps.len()], to.clone()));
    }
    Some(steps)
}
