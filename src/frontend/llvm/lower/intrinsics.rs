//! LLVM's intrinsics on integers, written out with the kernel's operators.

use super::access::{join, splice};
use super::{Held, Lowering, floats};
use crate::base::bits::Bits;
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::{self, balanced, negate, not, number, sign_bit, test, with_number};
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::Targets;
use crate::frontend::llvm::routine::{Intrinsic, are_alike, format_of};
use crate::kernel::ir::{Builder, Value};
use crate::syntax::llvm::{Operand, Type};

impl Lowering<'_> {
    /// There is at least one operand. `ty` and `targets` are those of the result.
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[Operand],
        ty: &Type,
        targets: &Targets,
    ) -> Result<Held> {
        let bits = match (intrinsic, operands) {
            (Intrinsic::Identity, [first, ..]) if are_alike(&first.ty, ty) => {
                return self.operand(first);
            }
            (Intrinsic::Reduce(operator), [vector]) => {
                Some(balanced(self.lanes(vector)?, |a, b| self.builder.binary(operator, a, b)))
            }
            (Intrinsic::Checked { operator, signed }, [a, b]) if a.ty.lanes().1 == 1 => {
                let (operands, builder) = ([self.bits(a)?, self.bits(b)?], &mut self.builder);
                let [result, overflows, _] = checked(builder, operator, signed, operands);
                let both = builder.resize(result, ty.width() as u32);
                ty.part(1).map(|(_, low)| splice(builder, both, overflows, low as u32))
            }
            _ => {
                let format = format_of(&operands[0].ty);
                self.lane_by_lane(operands, ty, |builder, lanes, width| match format {
                    Some(format) => floats::lane(builder, intrinsic, format, lanes, width),
                    None => lane(builder, intrinsic, lanes, width),
                })?
            }
        };
        self.hold(bits.ok_or_else(|| self.malformed())?, ty, targets)
    }
}

/// The wrapped result, whether it overflowed, and whether the exact one is negative.
fn checked(
    builder: &mut Builder,
    operator: Operator,
    signed: bool,
    operands: [Value; 2],
) -> [Value; 3] {
    let width = builder.width(operands[0]);
    let wide = if operator == Operator::Mul { 2 * width } else { width + 1 };
    let extension = if signed { Operator::SignExtend } else { Operator::ZeroExtend };
    let [a, b] = operands.map(|operand| builder.apply(extension, &[operand], wide));
    let exact = builder.binary(operator, a, b);
    let result = builder.resize(exact, width);
    let again = builder.apply(extension, &[result], wide);
    [result, builder.compare(Predicate::Ne, exact, again), sign_bit(builder, exact)]
}

fn saturating(
    builder: &mut Builder,
    operator: Operator,
    signed: bool,
    operands: [Value; 2],
) -> Value {
    let [result, overflows, is_negative] = checked(builder, operator, signed, operands);
    let limit = if signed {
        let least = builder.constant(Bits::signed_min(builder.width(result)));
        let most = not(builder, least);
        builder.select(is_negative, least, most)
    } else {
        number(builder, result, if operator == Operator::Sub { 0 } else { -1 })
    };
    builder.select(overflows, limit, result)
}

/// The width, if no bit is set.
fn trailing_zeros(builder: &mut Builder, value: Value) -> Value {
    let (width, one) = (builder.width(value), builder.integer(1, 1));
    let guarded = builder.concat(&[one, value]);
    let position = bit_ops::lowest_set(builder, guarded);
    builder.resize(position, width)
}

fn funnel_shift(builder: &mut Builder, left: bool, [high, low, by]: [Value; 3]) -> Value {
    let width = builder.width(high);
    let by = builder.resize(by, 2 * width);
    let by = with_number(builder, Operator::RemU, by, width.into());
    let both = builder.concat(&[high, low]);
    let shifted = builder.binary(if left { Operator::Shl } else { Operator::ShrU }, both, by);
    builder.extract(shifted, if left { width } else { 0 }, width)
}

/// None if the operands do not fit.
fn lane(
    builder: &mut Builder,
    intrinsic: Intrinsic,
    operands: &[Value],
    width: u32,
) -> Option<Value> {
    Some(match (intrinsic, operands) {
        (Intrinsic::Integer(operator), &[a, b]) => builder.binary(operator, a, b),
        (Intrinsic::Abs, &[a, ..]) => {
            let (is_negative, negated) = (test(builder, a, Predicate::Slt, 0), negate(builder, a));
            builder.select(is_negative, negated, a)
        }
        (Intrinsic::CountOnes, &[a]) => bit_ops::count_ones(builder, a),
        (Intrinsic::TrailingZeros, &[a, _]) => trailing_zeros(builder, a),
        (Intrinsic::LeadingZeros, &[a, _]) => {
            let reversed = bit_ops::reverse(builder, a);
            trailing_zeros(builder, reversed)
        }
        (Intrinsic::ReverseBits, &[a]) => bit_ops::reverse(builder, a),
        (Intrinsic::SwapBytes, &[a]) if width.is_multiple_of(8) => {
            let bytes = (0..width / 8).rev().map(|at| builder.extract(a, 8 * at, 8)).collect();
            join(builder, bytes)
        }
        (Intrinsic::FunnelShift { left }, &[a, b, by]) => funnel_shift(builder, left, [a, b, by]),
        (Intrinsic::Saturating { operator, signed }, &[a, b]) => {
            saturating(builder, operator, signed, [a, b])
        }
        (Intrinsic::Order { signed }, &[a, b]) => {
            let is_less =
                builder.compare(if signed { Predicate::Slt } else { Predicate::Ult }, a, b);
            let differs = builder.compare(Predicate::Ne, a, b);
            let order = builder.concat(&[is_less, differs]);
            builder.sign_resize(order, width)
        }
        _ => return None,
    })
}
