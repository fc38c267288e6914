//! The functions of `math.h`, and LLVM's intrinsics on floats.

use crate::base::bits::Bits;
use crate::base::float::{Elementary, FloatOp, Format};
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::{balanced, not, sign_bit, test, with_number};
use crate::frontend::float_ops::Floats;
use crate::frontend::llvm::routine::Intrinsic;
use crate::kernel::ir::{Builder, Value};

/// `format` is that of the first operand. None if the operands do not fit.
pub fn lane(
    builder: &mut Builder,
    intrinsic: Intrinsic,
    format: Format,
    operands: &[Value],
    width: u32,
) -> Option<Value> {
    let (floats, pow) = (&mut Floats { builder, format }, FloatOp::Elementary(Elementary::Pow));
    Some(match (intrinsic, operands) {
        (Intrinsic::Float(op), _) => floats.apply_to_width(op, operands, width),
        (Intrinsic::Composite(function), _) if operands.len() == function.operands() => {
            function.apply(floats, operands)
        }
        (Intrinsic::MultiplyAdd, &[a, b, c]) => {
            let product = floats.apply(FloatOp::Mul, &[a, b]);
            floats.apply(FloatOp::Add, &[product, c])
        }
        (Intrinsic::RoundToInteger(rounding), &[a]) => {
            let whole = floats.apply(FloatOp::Round(rounding), &[a]);
            floats.apply_to_width(FloatOp::ToInteger { signed: true }, &[whole], width)
        }
        (Intrinsic::Classify, &[a, classes]) => floats.is_among(a, classes),
        (Intrinsic::Scale, &[a, by]) if format != Format::F16 => floats.scale(a, by),
        (Intrinsic::Exp10, &[a]) => {
            let ten = floats.number(10.0);
            floats.apply(pow, &[ten, a])
        }
        (Intrinsic::IntegerPower, &[a, exponent]) => {
            let exponent = floats.apply(FloatOp::FromInteger { signed: true }, &[exponent]);
            floats.apply(pow, &[a, exponent])
        }
        _ => return None,
    })
}

impl Floats<'_> {
    /// `classes` has a bit for each of: signalling NaN, quiet NaN, and then from minus infinity to
    /// plus infinity, the normal numbers, the subnormal ones and zero of each sign.
    fn is_among(&mut self, value: Value, classes: Value) -> Value {
        let (builder, format) = (&mut *self.builder, self.format);
        let magnitude = builder.resize(value, format.width() - 1);
        let [normal, infinity, quiet] =
            [format.with_fields(false, 1, 0), format.infinity(false), format.nan()]
                .map(|bits| bits.low_word() as i64);
        let mut between = |least: i64, end: i64| {
            let above = with_number(builder, Operator::Sub, magnitude, least);
            test(builder, above, Predicate::Ult, end.wrapping_sub(least))
        };
        let nans = [between(infinity + 1, quiet), between(quiet, 0)];
        let kinds = [(infinity, infinity + 1), (normal, infinity), (1, normal), (0, 1)];
        let kinds = kinds.map(|(least, end)| between(least, end));
        let is_negative = sign_bit(builder, value);
        let is_positive = not(builder, is_negative);
        let negative = kinds.map(|kind| builder.binary(Operator::And, kind, is_negative));
        let positive = kinds.map(|kind| builder.binary(Operator::And, kind, is_positive));
        let all = nans.into_iter().chain(negative).chain(positive.into_iter().rev());
        let asked = Vec::from_iter((0..).zip(all).map(|(position, holds)| {
            let is_asked = builder.extract(classes, position, 1);
            builder.binary(Operator::And, holds, is_asked)
        }));
        balanced(asked, |a, b| builder.binary(Operator::Or, a, b))
    }

    /// `value * 2^by`, in up to three factors that are normal numbers. The first two stop short of
    /// the subnormal numbers unless the result is zero anyway, so it is rounded only once.
    fn scale(&mut self, mut value: Value, by: Value) -> Value {
        let (format, mut left) = (self.format, self.builder.sign_resize(by, 32));
        let (least, most) = (1 - format.bias(), format.bias());
        for _ in 0..2 {
            let builder = &mut *self.builder;
            let [up, down, none] =
                [most, least + i64::from(format.precision()), 0].map(|n| builder.integer(32, n));
            let (is_high, is_low) = (
                test(builder, left, Predicate::Sgt, most),
                test(builder, left, Predicate::Slt, least),
            );
            let step = builder.select(is_low, down, none);
            let step = builder.select(is_high, up, step);
            left = builder.binary(Operator::Sub, left, step);
            value = self.times_power_of_two(value, step);
        }
        let left = with_number(self.builder, Operator::MaxS, left, least);
        let left = with_number(self.builder, Operator::MinS, left, most);
        self.times_power_of_two(value, left)
    }

    fn times_power_of_two(&mut self, value: Value, exponent: Value) -> Value {
        let (builder, format) = (&mut *self.builder, self.format);
        let biased = with_number(builder, Operator::Add, exponent, format.bias());
        let biased = builder.resize(biased, format.exponent_bits() + 1);
        let fraction = builder.constant(Bits::zero(format.fraction_bits()));
        let factor = builder.concat(&[biased, fraction]);
        self.apply(FloatOp::Mul, &[value, factor])
    }
}
