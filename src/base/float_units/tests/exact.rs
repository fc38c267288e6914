//! The elementary functions to about 150 bits, by their series. It shares no code, constant or
//! method of reduction with the definitions.

use std::sync::LazyLock;

use num_bigint::BigInt;
use num_traits::{Float, Signed, Zero};

use crate::base::float::Elementary;

/// Numbers are multiples of 2 to the minus this, which holds any double and its reduction.
pub const POINT: usize = 1_400;
/// A series ends with a term that is so many bits below its first.
const SERIES_BITS: u64 = 200;

/// Bailey, Borwein and Plouffe's series.
static PI: LazyLock<BigInt> = LazyLock::new(|| {
    let term = |k: usize| {
        let part = |factor: i32, offset: usize| (one() >> (4 * k)) * factor / (8 * k + offset);
        part(4, 1) - part(2, 4) - part(1, 5) - part(1, 6)
    };
    (0..POINT / 4).map(term).sum()
});
static LN_2: LazyLock<BigInt> = LazyLock::new(|| (1..POINT).map(|k| (one() >> k) / k).sum());

fn one() -> BigInt {
    BigInt::from(1) << POINT
}

fn times(a: &BigInt, b: &BigInt) -> BigInt {
    (a * b) >> POINT
}

fn shifted(value: BigInt, by: i64) -> BigInt {
    if by < 0 { value >> -by } else { value << by }
}

pub fn fixed(value: f64) -> BigInt {
    let (digits, exponent, sign) = value.integer_decode();
    shifted(BigInt::from(digits) * sign, POINT as i64 + i64::from(exponent))
}

/// The terms from `first` on. `next` takes one and its number, from 1.
fn terms(first: BigInt, next: impl Fn(&BigInt, i64) -> BigInt) -> impl Iterator<Item = BigInt> {
    let least = first.bits().saturating_sub(SERIES_BITS).max(1);
    let all =
        std::iter::successors(Some((first, 1)), move |(term, n)| Some((next(term, *n), n + 1)));
    all.map(|(term, _)| term).take_while(move |term| term.bits() > least)
}

/// `e^x - 1`, of a small `x`.
fn exp_m1(x: &BigInt) -> BigInt {
    terms(x.clone(), |term, n| times(term, x) / (n + 1)).sum()
}

/// Far outside the range of a double it gives some other value that is outside.
fn exp(x: &BigInt) -> BigInt {
    let limit = one() * 800;
    let x = x.clone().clamp(-&limit, limit);
    let binades = &x / &*LN_2;
    shifted(exp_m1(&(x - &binades * &*LN_2)) + one(), i64::try_from(binades).unwrap())
}

/// One step of Halley's method from the host's logarithm, which triples its 50 good bits.
fn ln(x: f64) -> BigInt {
    let guess = fixed(x.ln());
    let (power, x) = (exp(&guess), fixed(x));
    guess + ((&x - &power) << (POINT + 1)) / (x + power)
}

fn sin(x: BigInt) -> BigInt {
    let half_turns: BigInt = (&x + (&*PI >> 1) * x.signum()) / &*PI;
    let x = x - &half_turns * &*PI;
    let square = times(&x, &x);
    let sum: BigInt = terms(x, |term, n| times(term, &square) / (-2 * n * (2 * n + 1))).sum();
    if (half_turns % 2_i32).is_zero() { sum } else { -sum }
}

fn tanh(x: &BigInt) -> BigInt {
    let less_one = if x.abs() < one() { exp_m1(&(x * 2)) } else { exp(&(x * 2)) - one() };
    (&less_one << POINT) / (less_one + one() * 2)
}

/// The magnitude, for finite operands with a result that is a number. Only `Pow` reads `y`.
pub fn magnitude(function: Elementary, x: f64, y: f64) -> BigInt {
    let value = match function {
        Elementary::Exp => exp(&fixed(x)),
        Elementary::Exp2 => exp(&times(&fixed(x), &LN_2)),
        Elementary::Log => ln(x),
        Elementary::Log2 => (ln(x) << POINT) / &*LN_2,
        Elementary::Sin => sin(fixed(x)),
        Elementary::Cos => sin(fixed(x) + (&*PI >> 1)),
        Elementary::Tanh => tanh(&fixed(x)),
        Elementary::Pow => exp(&times(&ln(x.abs()), &fixed(y))),
    };
    value.abs()
}
