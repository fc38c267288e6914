//! The error of the elementary functions, against values that are computed independently.

use fastrand::Rng;
use num_traits::{Signed, ToPrimitive};

use super::exact;
use super::operands::{cases, hard_operands, hard_power, unary_operands};
use crate::base::bits::Bits;
use crate::base::float::Elementary::{self, *};
use crate::base::float::{FloatOp, Format};

/// In units of the last place.
const MOST_ERROR: f64 = 0.75;
/// The series are slow, so a long run takes no more doubles for a function.
const MOST_DOUBLES: usize = 20_000;

fn host(function: Elementary, x: f64, y: f64) -> f64 {
    match function {
        Exp => x.exp(),
        Exp2 => x.exp2(),
        Log => x.ln(),
        Log2 => x.log2(),
        Sin => x.sin(),
        Cos => x.cos(),
        Tanh => x.tanh(),
        Pow => x.powf(y),
    }
}

/// The host's double is as good as exact for the narrower formats, and for signs and special
/// results. Past the largest finite value comes infinity.
fn error(function: Elementary, format: Format, [x, y]: [f64; 2], result: &Bits) -> f64 {
    let (ours, host) = (format.to_f64(result), host(function, x, y));
    let nearest = format.nearest(host);
    if *result == nearest && !ours.is_finite() {
        return 0.0;
    }
    if host.is_nan() || ours.is_nan() || ours.is_sign_negative() != host.is_sign_negative() {
        return f64::INFINITY;
    }
    if ours.is_infinite() || format.to_f64(&nearest).is_infinite() {
        return result.low_word().abs_diff(nearest.low_word()) as f64;
    }
    let exponent = ((host.to_bits() >> 52 & 0x7ff) as i64 - 1023).max(1 - format.bias());
    let last_place = exponent - i64::from(format.fraction_bits());
    if format != Format::F64 || ![x, y].iter().all(|value| value.is_finite() && *value != 0.0) {
        return (ours - host).abs() / 2f64.powi(exponent as i32)
            * 2f64.powi(format.fraction_bits() as i32);
    }
    let difference = (exact::fixed(ours.abs()) - exact::magnitude(function, x, y)).abs();
    (difference >> (exact::POINT as i64 + last_place - 16)).to_f64().unwrap() / 65_536.0
}

/// Gives the error.
pub fn assert_near(function: Elementary, format: Format, operands: &[Bits]) -> f64 {
    let result = FloatOp::Elementary(function).of(format).eval(operands, format.width());
    let values = [0, operands.len() - 1].map(|position| format.to_f64(&operands[position]));
    let (error, result) = (error(function, format, values, &result), format.to_f64(&result));
    assert!(
        error <= MOST_ERROR,
        "{function:?} {format} of {values:?}: {result:?} is off by {error}"
    );
    error
}

fn most_cases(format: Format) -> usize {
    if format == Format::F64 { cases(200).min(MOST_DOUBLES) } else { 1 << 18 }
}

#[test]
fn unary_functions_are_near_their_true_values() {
    for format in Format::ALL {
        let operands = unary_operands(format);
        for function in [Exp, Exp2, Log, Log2, Sin, Cos, Tanh] {
            let cases = operands.chunks(1).take(most_cases(format));
            let worst = cases.map(|a| assert_near(function, format, a)).fold(0.0, f64::max);
            println!("{function:?} {format}: {worst:.3} ULP");
        }
    }
}

#[test]
fn powers_are_near_their_true_values() {
    for format in Format::ALL {
        let (random, mut worst) = (&mut Rng::with_seed(4), 0.0);
        for _ in 0..cases(500).min(most_cases(format)) {
            worst = assert_near(Pow, format, &hard_operands(random, format)[..2]).max(worst);
            worst = assert_near(Pow, format, &hard_power(random, format)).max(worst);
        }
        println!("Pow {format}: {worst:.3} ULP");
    }
}

#[test]
fn sine_and_cosine_keep_their_precision_next_to_their_zeros() {
    let multiples = (1..200).map(|quarter| f64::from(quarter) * std::f64::consts::FRAC_PI_2);
    // Of all singles, and of all doubles, these are nearest to a multiple of pi/2.
    let hardest = [16_367_173.0 * 2f64.powi(72), 6_381_956_970_095_103.0 * 2f64.powi(797)];
    for format in [Format::F32, Format::F64] {
        let angles =
            Vec::from_iter(multiples.clone().chain(hardest).map(|angle| [format.nearest(angle)]));
        let batch = super::Batch::new(angles.iter().cloned());
        for function in [Sin, Cos] {
            angles.iter().for_each(|angle| _ = assert_near(function, format, angle));
            super::assert_agree(FloatOp::Elementary(function).of(format), &batch, format.width());
        }
    }
}
