//! The value of each operator, from LLVM's soft-float library.

use std::borrow::Borrow;
use std::cmp::Ordering;

use num_bigint::BigInt;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::scaling::{Ieee, exact, scaled};
use super::{Class, FloatOp, FloatOperator, Format, Relation, Rounding, elementary};
use crate::base::bits::Bits;

/// Evaluates `$body` with `$float` as the library's type for a format.
macro_rules! with_type {
    ($format:expr, $float:ident => $body:expr) => {
        match $format {
            Format::F16 => with_type!(@ $float = Half, $body),
            Format::BF16 => with_type!(@ $float = BFloat, $body),
            Format::F32 => with_type!(@ $float = Single, $body),
            Format::F64 => with_type!(@ $float = Double, $body),
        }
    };
    (@ $float:ident = $ty:ty, $body:expr) => {{
        type $float = $ty;
        $body
    }};
}

impl FloatOperator {
    /// The result, of `width` bits.
    pub fn eval(self, operands: &[impl Borrow<Bits>], width: u32) -> Bits {
        // An operator reads only the operands that it has, so any may stand in for the others.
        let operand = |position: usize| operands.get(position).unwrap_or(&operands[0]).borrow();
        let operands = [operand(0), operand(1), operand(2)];
        with_type!(self.format, F => eval::<F>(self, operands, width))
    }
}

impl Format {
    /// Exact, but for a NaN's payload.
    pub fn to_f64(self, value: &Bits) -> f64 {
        f64::from_bits(convert(value, self, Self::F64, Rounding::NearestEven).low_word())
    }

    pub fn nearest(self, value: f64) -> Bits {
        convert(&Bits::new(64, value.to_bits()), Self::F64, self, Rounding::NearestEven)
    }

    /// The value nearest to a decimal number.
    pub(super) fn nearest_to_decimal(self, text: &str) -> Option<Bits> {
        with_type!(self, F => Some(bits(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value)))
    }

    /// `1 / value`, where that is a normal number and needs no rounding.
    pub fn exact_reciprocal(self, value: &Bits) -> Option<Bits> {
        with_type!(self, F => float::<F>(value).get_exact_inverse().map(bits))
    }
}

fn float<F: Float>(value: &Bits) -> F {
    F::from_bits(value.low_word().into())
}

fn bits<F: Float>(value: F) -> Bits {
    Bits::new(F::BITS as u32, if value.is_nan() { F::NAN } else { value }.to_bits() as u64)
}

fn mode(rounding: Rounding) -> Round {
    match rounding {
        Rounding::NearestEven => Round::NearestTiesToEven,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
        Rounding::TowardZero => Round::TowardZero,
        Rounding::NearestAway => Round::NearestTiesToAway,
    }
}

fn eval<F: Ieee>(operator: FloatOperator, operands: [&Bits; 3], width: u32) -> Bits {
    let (a, b) = (float::<F>(operands[0]), float::<F>(operands[1]));
    let with_sign =
        |negative: bool| Bits::from_bool(negative).concat(&operands[0].resize(width - 1));
    match operator.op {
        FloatOp::Add => bits((a + b).value),
        FloatOp::Sub => bits((a - b).value),
        FloatOp::Mul => bits((a * b).value),
        FloatOp::Div => bits((a / b).value),
        FloatOp::Rem => bits(a.c_fmod(b).value),
        FloatOp::Fma => bits(a.mul_add(b, float(operands[2])).value),
        FloatOp::Sqrt => bits(square_root(a)),
        FloatOp::Rsqrt => bits((F::from_u128(1).value / square_root(a)).value),
        FloatOp::Neg => with_sign(!operands[0].is_negative()),
        FloatOp::Abs => with_sign(false),
        FloatOp::CopySign => with_sign(operands[1].is_negative()),
        FloatOp::MinNum | FloatOp::MaxNum if a.is_nan() => bits(b),
        FloatOp::MinNum | FloatOp::MaxNum if b.is_nan() => bits(a),
        FloatOp::Minimum | FloatOp::MinNum => bits(a.minimum(b)),
        FloatOp::Maximum | FloatOp::MaxNum => bits(a.maximum(b)),
        FloatOp::Round(rounding) => bits(a.round_to_integral(mode(rounding)).value),
        FloatOp::Compare(relation) => Bits::from_bool(relation.includes(match a.partial_cmp(&b) {
            Some(Ordering::Less) => Relation::LESS,
            Some(Ordering::Equal) => Relation::EQUAL,
            Some(Ordering::Greater) => Relation::GREATER,
            None => Relation::UNORDERED,
        })),
        FloatOp::Is(Class::Nan) => Bits::from_bool(a.is_nan()),
        FloatOp::Is(Class::Infinite) => Bits::from_bool(a.is_infinite()),
        FloatOp::Is(Class::Finite) => Bits::from_bool(a.is_finite()),
        FloatOp::Is(Class::Normal) => Bits::from_bool(a.is_normal()),
        FloatOp::Convert(to, rounding) => convert(operands[0], operator.format, to, rounding),
        FloatOp::FromInteger { signed } => bits(from_integer::<F>(operands[0], signed)),
        FloatOp::ToInteger { signed } => to_integer(a, signed, width),
        FloatOp::FromBits | FloatOp::ToBits => operands[0].clone(),
        FloatOp::Elementary(function) => bits(elementary::eval(function, operator.format, a, b)),
    }
}

fn convert(value: &Bits, from: Format, to: Format, rounding: Rounding) -> Bits {
    with_type!(from, From => with_type!(to, To => {
        bits::<To>(float::<From>(value).convert_r(mode(rounding), &mut false).value)
    }))
}

/// The library has none, so it is an exact root of integers.
fn square_root<F: Ieee>(value: F) -> F {
    if value.is_negative() && !value.is_zero() {
        return F::NAN;
    }
    if !value.is_finite_non_zero() {
        return value;
    }
    let (significand, exponent) = exact(value);
    let least = F::PRECISION as i32 + 4;
    let shift = least + (exponent - least).rem_euclid(2);
    let radicand = significand << shift;
    let root = radicand.isqrt();
    scaled(&root.into(), (exponent - shift) / 2, root * root != radicand)
}

fn from_integer<F: Ieee>(value: &Bits, signed: bool) -> F {
    match signed && value.is_negative() {
        true => -scaled::<F>(&value.magnitude().to_unsigned(), 0, false),
        false => scaled(&value.to_unsigned(), 0, false),
    }
}

fn to_integer<F: Float>(value: F, signed: bool, width: u32) -> Bits {
    if value.is_nan() {
        return Bits::zero(width);
    }
    let end = BigInt::from(1) << (width - u32::from(signed));
    let magnitude = match value.is_finite().then(|| exact(value)) {
        Some((significand, exponent @ 0..)) => BigInt::from(significand) << exponent,
        Some((significand, exponent)) => BigInt::from(significand) >> -exponent,
        None => end.clone(),
    };
    let whole = if value.is_negative() { -magnitude } else { magnitude };
    let least = if signed { -&end } else { BigInt::ZERO };
    Bits::from_signed(width, &whole.clamp(least, end - 1))
}
