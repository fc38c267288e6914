//! The elementary functions to the bit, as arithmetic on whole numbers of any size.
//!
//! No standard fixes these results, so this file does: each is a reduction of the argument, a
//! polynomial in fixed point and one rounding by the library. The units must truncate at the same
//! places, but have their own shifters, rounding and special cases.

use std::sync::LazyLock;

use num_bigint::BigInt;
use num_traits::Signed;

use super::curves::{Curve, GUARD_BITS};
use super::real::{Real, two_over_pi};
use super::scaling::{Ieee, exact, scaled};
use super::{Elementary, Format};

/// The places that are computed beyond the precision.
const EXTRA_PLACES: i32 = 5;
/// The bits beyond the precision that a last product keeps.
const EXTRA_PRODUCT_BITS: i32 = 7;
/// The places of an angle beyond those and the precision, which its reduction may cancel.
const CANCELLED_BITS: i32 = 10;
/// More places of 2/pi than the largest `f64` needs.
const TURN_PLACES: i32 = 1_200;

static LOG2_E: LazyLock<Real> = LazyLock::new(|| &Real::from(1) / &Real::ln_2());
static TWO_OVER_PI: LazyLock<BigInt> =
    LazyLock::new(|| two_over_pi(TURN_PLACES as u32).to_unsigned().into());

/// A whole number times 2 to the power of another.
type Exact = (BigInt, i32);

struct Sizes {
    precision: i32,
    exponent_bits: i32,
    places: i32,
}

/// Only `Pow` reads `y`.
pub fn eval<F: Ieee>(function: Elementary, format: Format, x: F, y: F) -> F {
    let precision = format.precision() as i32;
    let exponent_bits = format.exponent_bits() as i32;
    let sizes = Sizes { precision, exponent_bits, places: precision + EXTRA_PLACES };
    // Odd functions with slope 1 round to their argument there.
    let is_near_zero = || x.is_zero() || x.is_finite() && x.ilogb() < -precision / 2 - 1;
    match function {
        Elementary::Pow => sizes.pow(x, y),
        _ if x.is_nan() => x,
        Elementary::Exp | Elementary::Exp2 if x.is_infinite() => x.maximum(F::ZERO),
        Elementary::Exp2 => sizes.exp2(magnitude(x), x.is_negative()),
        Elementary::Exp => {
            let ((digits, exponent), places) = (magnitude(x), sizes.places + exponent_bits);
            sizes.exp2((digits * LOG2_E.fixed(places as u32), exponent - places), x.is_negative())
        }
        Elementary::Log | Elementary::Log2 if x.is_zero() => -F::INFINITY,
        Elementary::Log | Elementary::Log2 if x.is_negative() => F::NAN,
        Elementary::Log | Elementary::Log2 if x.is_infinite() => x,
        Elementary::Log => nearest(sizes.log(x, Curve::LogRatio, sizes.places)),
        Elementary::Log2 => nearest(sizes.log(x, Curve::Log2Ratio, sizes.places)),
        Elementary::Sin | Elementary::Cos if x.is_infinite() => F::NAN,
        Elementary::Sin | Elementary::Tanh if is_near_zero() => x,
        Elementary::Sin => negated_if(x.is_negative(), sizes.sine(x, 0)),
        Elementary::Cos => sizes.sine(x, 1),
        Elementary::Tanh => sizes.tanh(x).copy_sign(x),
    }
}

fn magnitude<F: Ieee>(value: F) -> Exact {
    let (digits, exponent) = exact(value);
    (digits.into(), exponent)
}

fn nearest<F: Ieee>((digits, exponent): Exact) -> F {
    negated_if(digits.is_negative(), scaled(digits.magnitude(), exponent, false))
}

fn negated_if<F: Ieee>(negates: bool, value: F) -> F {
    if negates { -value } else { value }
}

/// `value * 2^exponent`, rounded down.
fn floor(value: &BigInt, exponent: i32) -> BigInt {
    if exponent < 0 { value >> -exponent } else { value << exponent }
}

fn power(exponent: i32) -> BigInt {
    BigInt::from(1) << exponent
}

/// The quotient and the remainder by `2^bits`.
fn split(value: &BigInt, bits: i32) -> (i32, BigInt) {
    let high = value >> bits;
    (i32::try_from(&high).expect("the quotient is small"), value - (&high << bits))
}

/// `curve` at `u * 2^-bits`, with `places + 1` bits after the point.
fn polynomial(curve: Curve, u: &BigInt, bits: i32, places: i32) -> BigInt {
    let table = curve.table(places as u32);
    let offset_bits = (bits - table.index_bits as i32).max(2);
    let (segment, offset) =
        split(&floor(u, table.index_bits as i32 + offset_bits - bits), offset_bits);
    let (from_middle, mut sum, mut kept) = (offset - power(offset_bits - 1), BigInt::ZERO, 0);
    for coefficient in table.columns.iter().rev().map(|column| &column[segment as usize]) {
        sum = coefficient.to_signed()
            + floor(&(sum * floor(&from_middle, kept - offset_bits)), -kept);
        kept = offset_bits.min(coefficient.width() as i32);
    }
    sum >> GUARD_BITS
}

impl Sizes {
    /// Rounds a product of `width` bits, after dropping those far below the precision.
    fn round<F: Ieee>(&self, (product, exponent): Exact, width: i32) -> F {
        let dropped = width - self.precision - EXTRA_PRODUCT_BITS;
        nearest((product >> dropped, exponent + dropped))
    }

    fn exp2<F: Ieee>(&self, (digits, exponent): Exact, is_negative: bool) -> F {
        let places = self.places;
        let fixed = floor(&digits, exponent + places).min(power(self.exponent_bits + 1 + places));
        let (whole, fraction) = split(&if is_negative { -fixed - 1 } else { fixed }, places);
        let scale = polynomial(Curve::Exp2, &fraction, places, places);
        self.round((scale, whole - places - 1), places + 3)
    }

    /// Of the magnitude, which is `2^whole * (1 + t)` with `t` from -1/4 to 1/2.
    fn log<F: Ieee>(&self, x: F, ratio: Curve, places: i32) -> Exact {
        let ((digits, _), precision) = (magnitude(x), self.precision);
        let fraction = digits - power(precision - 1);
        let (whole, t) = match fraction < power(precision - 2) {
            true => (x.ilogb(), &fraction * 2),
            false => (x.ilogb() + 1, &fraction - power(precision - 1)),
        };
        let point = precision + places + 1;
        let log_of_two = match ratio == Curve::LogRatio {
            true => Real::ln_2().fixed(places as u32 + 2) << (precision - 1),
            false => power(point),
        };
        (log_of_two * whole + t * polynomial(ratio, &fraction, precision - 1, places), -point)
    }

    /// With C's special cases.
    fn pow<F: Ieee>(&self, x: F, y: F) -> F {
        let (one, two) = (F::from_u128(1).value, F::from_u128(2).value);
        if y.is_zero() || x == one {
            return one;
        }
        let is_whole = y.is_infinite() || y.is_integer();
        if x.is_nan() || y.is_nan() || x.is_negative() && x.is_finite_non_zero() && !is_whole {
            return F::NAN;
        }
        let shrinks = (x.abs() < one) != y.is_negative();
        let result = if x.abs() == one {
            one
        } else if !x.is_finite_non_zero() || y.is_infinite() {
            if shrinks { F::ZERO } else { F::INFINITY }
        } else {
            let places = self.places + self.exponent_bits;
            let (log, log_exponent) = self.log(x, Curve::Log2Ratio, places);
            let (dropped, (digits, exponent)) = (log.bits() as i32 - places - 2, magnitude(y));
            let product = floor(&log.abs(), -dropped) * digits;
            self.exp2((product, log_exponent + dropped + exponent), shrinks)
        };
        negated_if(x.is_negative() && y.abs().c_fmod(two).value == one, result)
    }

    /// Of the magnitude.
    fn tanh<F: Ieee>(&self, x: F) -> F {
        if x.is_infinite() || x.ilogb() >= 5 {
            return F::from_u128(1).value;
        }
        let ((digits, exponent), binade, places) = (magnitude(x), x.ilogb(), self.places);
        let u = match binade {
            ..-2 => floor(&digits, exponent + places + 2),
            _ => floor(&digits, exponent - binade + places) + power(places) * (binade + 2),
        };
        let product = digits * polynomial(Curve::TanhRatio, &u, places + 3, places);
        self.round((product, exponent - binade.max(0) - places - 1), self.precision + places + 3)
    }

    /// Of the magnitude plus so many quarter turns.
    fn sine<F: Ieee>(&self, x: F, quarters: i32) -> F {
        let ((digits, exponent), places) = (magnitude(x), self.places);
        let point = self.precision + CANCELLED_BITS + places;
        let factor = floor(&TWO_OVER_PI, exponent + point + self.precision - TURN_PLACES);
        let turns = ((digits * factor) >> self.precision) + power(point) * quarters;
        let (quadrant, angle) = split(&(turns % power(point + 2)), point);
        let angle = if quadrant % 2 == 1 { power(point) - 1 - angle } else { angle };
        let ratio =
            polynomial(Curve::SineRatio, &floor(&angle, places + 1 - point), places + 1, places);
        let dropped = angle.bits() as i32 - places - 1;
        let product = (floor(&angle, -dropped) * ratio, dropped - point - places - 1);
        negated_if(quadrant >= 2, self.round(product, 2 * places + 4))
    }
}
