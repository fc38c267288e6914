//! The datapath of each floating-point operator, in integer operators. It has no registers: a
//! scheduler cuts it for the period.

mod add;
mod compare;
mod convert;
mod divide;
mod exponential;
mod fields;
mod multiply;
mod periodic;
mod polynomial;
mod round;
#[cfg(test)]
mod tests;
mod word;

pub use word::{Body, Circuit, Wire, Word};

use crate::base::float::{Elementary, FloatOp, FloatOperator};
use fields::Float;

/// How the steps of a division or a square root are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One after another, so that a result can leave in every cycle.
    Unrolled,
    /// One step in a loop.
    Iterative,
}

/// The result has `width` bits.
pub fn build<'a>(
    operator: FloatOperator,
    operands: &[Word<'a>],
    width: u32,
    form: Form,
) -> Word<'a> {
    let format = operator.format;
    let float = |position: usize| Float::new(format, operands[position]);
    let (a, b) = (|| float(0), || float(1));
    match operator.op {
        FloatOp::Add => add::add(a(), b()),
        FloatOp::Sub => add::add(a(), Float::new(format, b().with_sign(!b().sign()))),
        FloatOp::Mul => multiply::multiply(a(), b()),
        FloatOp::Fma => multiply::fused_multiply_add(a(), b(), float(2)),
        FloatOp::Div => divide::divide(a(), b(), form),
        FloatOp::Rem => divide::remainder(a(), b()),
        FloatOp::Sqrt => divide::square_root(a(), form),
        FloatOp::Rsqrt => {
            let operands = [operands[0].constant(format.one()), divide::square_root(a(), form)];
            build(FloatOp::Div.of(format), &operands, width, form)
        }
        FloatOp::Neg => a().with_sign(!a().sign()),
        FloatOp::Abs => a().magnitude().resized(width),
        FloatOp::CopySign => a().with_sign(b().sign()),
        FloatOp::Minimum => compare::extreme(a(), b(), false),
        FloatOp::Maximum => compare::extreme(a(), b(), true),
        FloatOp::MinNum => compare::extreme_number(a(), b(), false),
        FloatOp::MaxNum => compare::extreme_number(a(), b(), true),
        FloatOp::Compare(relation) => compare::compare(a(), b(), relation),
        FloatOp::Is(class) => compare::classify(a(), class),
        FloatOp::Round(rounding) => convert::to_whole(a(), rounding),
        FloatOp::Convert(to, rounding) => convert::to_format(a(), to, rounding),
        FloatOp::FromInteger { signed } => convert::from_integer(operands[0], signed, format),
        FloatOp::ToInteger { signed } => convert::to_integer(a(), signed, width),
        FloatOp::FromBits | FloatOp::ToBits => operands[0],
        FloatOp::Elementary(Elementary::Exp) => exponential::exp(a()),
        FloatOp::Elementary(Elementary::Exp2) => exponential::exp2(a()),
        FloatOp::Elementary(Elementary::Log) => exponential::log(a(), true),
        FloatOp::Elementary(Elementary::Log2) => exponential::log(a(), false),
        FloatOp::Elementary(Elementary::Pow) => exponential::pow(a(), b()),
        FloatOp::Elementary(Elementary::Tanh) => exponential::tanh(a()),
        FloatOp::Elementary(Elementary::Sin) => periodic::sin(a()),
        FloatOp::Elementary(Elementary::Cos) => periodic::cos(a()),
    }
}
