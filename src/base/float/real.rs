//! Real numbers to far more places than any format, for the elementary functions' constants. It is all
//! integer arithmetic, so every host gets the same bits.

use std::ops::{Add, Div, Mul, Sub};
use std::sync::LazyLock;

use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use crate::base::bits::Bits;

const PLACES: u32 = 256;
/// Enough of 2/pi to reduce the largest `f64`.
const PI_PLACES: u32 = 1_280;

/// A multiple of `2^-PLACES`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Real(BigInt);

/// Machin's formula, with `PI_PLACES` places.
static PI: LazyLock<BigInt> = LazyLock::new(|| {
    let arctangent_of_inverse = |n: i64| {
        let first = (BigInt::from(1) << PI_PLACES) / n;
        let powers = std::iter::successors(Some(first), |power| Some(power / -(n * n)));
        let terms = powers.take_while(|power| !power.is_zero()).zip((1..).step_by(2));
        terms.map(|(power, odd): (BigInt, i64)| power / odd).sum::<BigInt>()
    };
    16 * arctangent_of_inverse(5) - 4 * arctangent_of_inverse(239)
});
static LN_2: LazyLock<Real> = LazyLock::new(|| Real::from(1).ln_1p_ratio());

/// The first `places` bits of 2/pi.
pub fn two_over_pi(places: u32) -> Bits {
    Bits::from_signed(places, &((BigInt::from(2) << (PI_PLACES + places)) / &*PI))
}

impl Real {
    pub fn pi() -> Self {
        Self(&*PI >> (PI_PLACES - PLACES))
    }

    pub fn ln_2() -> Self {
        LN_2.clone()
    }

    /// Times `2^exponent`.
    pub fn scaled(&self, exponent: i32) -> Self {
        Self(if exponent < 0 { &self.0 >> -exponent } else { &self.0 << exponent })
    }

    pub fn abs(&self) -> Self {
        Self(self.0.abs())
    }

    pub fn floor(&self) -> i64 {
        i64::try_from(&self.0 >> PLACES).expect("the units' numbers are small")
    }

    /// The nearest multiple of `2^-places`, as a count of those.
    pub fn fixed(&self, places: u32) -> BigInt {
        ((&self.0 >> (PLACES - places - 1)) + 1) >> 1
    }

    /// `1 + t1 + t2 + ...`, where term `n` is `next` of the one before and `n`.
    fn series(next: impl Fn(&Self, i64) -> Self) -> Self {
        let (mut sum, mut term, mut n) = (Self::from(0), Self::from(1), 0);
        while term.0.bits() > 1 {
            n += 1;
            (sum, term) = (&sum + &term, next(&term, n));
        }
        sum
    }

    /// `(e^x - 1) / x`.
    fn exp_m1_ratio(&self) -> Self {
        Self::series(|term, n| Self((term * self).0 / (n + 1)))
    }

    pub fn exp(&self) -> Self {
        &(self * &self.exp_m1_ratio()) + &1.into()
    }

    /// `sin(x) / x`.
    pub fn sin_ratio(&self) -> Self {
        let square = self * self;
        Self::series(|term, n| Self((term * &square).0 / -(2 * n * (2 * n + 1))))
    }

    /// `tanh(x) / x`.
    pub fn tanh_ratio(&self) -> Self {
        let ratio = self.scaled(1).exp_m1_ratio();
        &ratio / &(&(&ratio * self) + &1.into())
    }

    /// `ln(1 + x) / x`, by the series of `2 atanh(x / (2 + x))`.
    pub fn ln_1p_ratio(&self) -> Self {
        let divisor = self + &2.into();
        let quotient = self / &divisor;
        let square = &quotient * &quotient;
        let sum = Self::series(|term, n| Self((term * &square).0 * (2 * n - 1) / (2 * n + 1)));
        &sum.scaled(1) / &divisor
    }
}

impl From<i64> for Real {
    fn from(whole: i64) -> Self {
        Self(BigInt::from(whole) << PLACES)
    }
}

impl Add for &Real {
    type Output = Real;

    fn add(self, other: Self) -> Real {
        Real(&self.0 + &other.0)
    }
}

impl Sub for &Real {
    type Output = Real;

    fn sub(self, other: Self) -> Real {
        Real(&self.0 - &other.0)
    }
}

impl Mul for &Real {
    type Output = Real;

    fn mul(self, other: Self) -> Real {
        Real((&self.0 * &other.0) >> PLACES)
    }
}

impl Div for &Real {
    type Output = Real;

    fn div(self, other: Self) -> Real {
        Real((&self.0 << PLACES) / &other.0)
    }
}
