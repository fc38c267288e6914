//! The bytes by which a `getelementptr` moves its pointer.

use super::Congruence;
use crate::base::gcd;
use crate::base::operator::Operator;
use crate::frontend::llvm::routine::Routine;
use crate::syntax::llvm::{Kind, Op, Operand, Type};

/// A constant, plus each index times its factor. Indices are signed.
#[derive(Default)]
pub struct Displacement<'a> {
    pub constant: i64,
    pub terms: Vec<(&'a Operand, i64)>,
}

fn signed(operand: &Operand) -> Option<i64> {
    Some(operand.number()?.sign_resize(64).low_word() as i64)
}

impl<'a> Displacement<'a> {
    /// None if the indices do not fit the type. A constant has no `routine`.
    pub fn of(routine: Option<&'a Routine>, ty: &Type, indices: &'a [Operand]) -> Option<Self> {
        let (mut sum, mut ty) = (Self::default(), ty);
        for (position, index) in indices.iter().enumerate() {
            match &ty.kind {
                _ if position == 0 => {}
                Kind::Array(element, _) | Kind::Vector(element, _) => ty = element,
                Kind::Struct(members) => {
                    let (offset, member) = members.get(index.number()?.to_u64()? as usize)?;
                    (sum.constant, ty) = (sum.constant.wrapping_add(*offset as i64), member);
                    continue;
                }
                _ => return None,
            }
            match signed(index) {
                Some(n) => {
                    sum.constant = sum.constant.wrapping_add(n.wrapping_mul(ty.bytes as i64))
                }
                None if ty.bytes == 1 => sum.terms.push(unscaled(routine, index)),
                None => sum.terms.push((index, ty.bytes as i64)),
            }
        }
        Some(sum)
    }

    pub fn congruence(&self) -> Congruence {
        let factors = self.terms.iter().map(|(_, factor)| factor.unsigned_abs());
        Congruence::new(factors.fold(0, gcd), self.constant)
    }
}

/// LLVM writes some steps over words as steps over bytes, with a shift or a product for the index.
fn unscaled<'a>(routine: Option<&'a Routine>, index: &'a Operand) -> (&'a Operand, i64) {
    let op = routine.and_then(|routine| routine.definition(index));
    let scaled = |op: &'a Op| {
        let Op::Integer(operator, [value, by]) = op else { return None };
        match (operator, signed(by)?) {
            (Operator::Shl, by @ 0..32) => Some((value, 1 << by)),
            (Operator::Mul, by) if by.unsigned_abs() < 1 << 32 => Some((value, by)),
            _ => None,
        }
    };
    op.filter(|_| index.ty.width() == 64).and_then(scaled).unwrap_or((index, 1))
}
