//! Operands that are hard to get right: ties, cancellation, subnormals and overflow.

use fastrand::Rng;

use crate::base::bits::{Bits, word_mask};
use crate::base::float::{FloatOp, Format};

/// A long run takes no more operands of a wider format for a unary op.
const MOST_UNARY: usize = 1 << 18;

/// `SHAKEDOWN_CASES`, or `quick`.
pub fn cases(quick: usize) -> usize {
    std::env::var("SHAKEDOWN_CASES").map_or(quick, |text| text.parse().unwrap())
}

/// Runs of ones and zeros, which make ties and long carries.
pub fn hard_bits(random: &mut Rng, width: u32) -> u64 {
    let mut run = || word_mask(random.u32(..=width));
    let runs = run() ^ run() ^ run();
    let kept = !word_mask(random.u32(..=width));
    word_mask(width)
        & match random.u8(..6) {
            0 => word_mask(random.u32(..=width)) & random.u64(..),
            1 => kept & random.u64(..),
            2 | 3 => runs,
            _ => random.u64(..),
        }
}

/// Has an exponent near one of `exponents`, near an end of the range, or anywhere.
fn hard_float(random: &mut Rng, format: Format, exponents: &[i64]) -> Bits {
    let (top, reach) = (2 * format.bias() + 1, i64::from(format.precision()) + 3);
    let near = exponents[random.usize(..exponents.len())];
    let exponent = match random.u8(..8) {
        0 => random.i64(-2..3),
        1 => top - random.i64(..=3).rem_euclid(4),
        2 => random.i64(0..=top),
        3..=5 => near + random.i64(-2..=2),
        _ => near + random.i64(-reach..=reach),
    };
    let fraction = hard_bits(random, format.fraction_bits());
    format.with_fields(random.bool(), exponent.clamp(0, top) as u64, fraction)
}

/// Aimed at cancellation, and at products and quotients at the ends of the range.
pub fn hard_operands(random: &mut Rng, format: Format) -> [Bits; 3] {
    let bias = format.bias();
    let field = |value: &Bits| {
        value.extract(format.fraction_bits(), format.exponent_bits()).low_word() as i64
    };
    let beside = |random: &mut Rng, value: &Bits| {
        let sign = Bits::new(format.width(), u64::from(random.bool()) << (format.width() - 1));
        value.add(&Bits::from_i64(format.width(), random.i64(-3..=3))).xor(&sign)
    };
    let a = hard_float(random, format, &[bias]);
    let e = field(&a);
    let b = match random.u8(..8) {
        0 => beside(random, &a),
        _ => hard_float(random, format, &[e, e, bias - e, 3 * bias - e, e + bias, e - bias]),
    };
    let product = FloatOp::Mul.of(format).eval(&[&a, &b], format.width());
    let c = match random.u8(..4) {
        0 => beside(random, &product),
        _ => hard_float(random, format, &[field(&product)]),
    };
    [a, b, c]
}

/// A base and an exponent whose power lies anywhere in the range, or just outside.
pub fn hard_power(random: &mut Rng, format: Format) -> [Bits; 2] {
    let x = hard_float(random, format, &[format.bias()]);
    let x = x.resize(format.width() - 1).resize(format.width());
    let result = (random.f64() * 2.2 - 1.1) * format.bias() as f64;
    let y = format.nearest(result / format.to_f64(&x).log2());
    [x, y]
}

/// Every value of a 16-bit format in a long run, and else hard ones.
pub fn unary_operands(format: Format) -> Vec<Bits> {
    let (random, bias) = (&mut Rng::with_seed(1), format.bias());
    match format.width() {
        16 if cases(0) > 0 => (0..1 << 16).map(|bits| Bits::new(16, bits)).collect(),
        _ => {
            let exponents = [bias, bias, bias + 30, bias - 14, bias + 15, bias - 126, bias + 127];
            (0..cases(1_024).min(MOST_UNARY))
                .map(|_| hard_float(random, format, &exponents))
                .collect()
        }
    }
}
