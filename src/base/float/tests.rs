//! Each unit against the soft-float library, and the elementary functions against the host's.

use fastrand::Rng;

use super::units::{Form, evaluate};
use super::{Elementary, FloatOp, FloatOperator, Format, Relation, Rounding};
use crate::base::bits::{Bits, word_mask};

/// `SHAKEDOWN_CASES`, or `quick`.
fn cases(quick: usize) -> usize {
    std::env::var("SHAKEDOWN_CASES").map_or(quick, |text| text.parse().unwrap())
}

/// Runs of ones and zeros, which make ties and long carries.
fn hard_bits(random: &mut Rng, width: u32) -> u64 {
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
fn hard_operands(random: &mut Rng, format: Format) -> [Bits; 3] {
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

/// Every value of a 16-bit format in a long run, and else hard ones.
fn unary_operands(format: Format) -> Vec<Bits> {
    let (random, bias) = (&mut Rng::with_seed(1), format.bias());
    match format.width() {
        16 if cases(0) > 0 => (0..1 << 16).map(|bits| Bits::new(16, bits)).collect(),
        _ => {
            let exponents = [bias, bias, bias + 30, bias - 14, bias + 15, bias - 126, bias + 127];
            (0..cases(1_000)).map(|_| hard_float(random, format, &exponents)).collect()
        }
    }
}

fn assert_agree(operator: FloatOperator, operands: &[&Bits], width: u32, form: Form) {
    let [unit, library] =
        [evaluate(operator, operands, width, form), operator.eval(operands, width)];
    let operands = Vec::from_iter(operands.iter().map(|operand| format!("{operand:#x}")));
    assert!(unit == library, "{operator:?} {form:?} of {operands:?}: {unit:#x}, not {library:#x}");
}

fn exact_ops(arities: &[usize]) -> impl Iterator<Item = FloatOp> {
    FloatOp::NAMED.into_iter().map(|(_, op)| op).filter(|op| {
        arities.contains(&op.arity()) && !op.is_cast() && !matches!(op, FloatOp::Elementary(_))
    })
}

fn forms(op: FloatOp) -> &'static [Form] {
    let has_both = op.may_iterate() && op != FloatOp::Rem;
    if has_both { &[Form::Unrolled, Form::Iterative] } else { &[Form::Unrolled] }
}

#[test]
fn unary_units_agree_with_the_library() {
    for format in Format::ALL {
        let operands = unary_operands(format);
        for op in exact_ops(&[1]) {
            let width = op.of(format).result().ty(0).width();
            for &form in forms(op) {
                operands.iter().for_each(|a| assert_agree(op.of(format), &[a], width, form));
            }
        }
    }
}

#[test]
fn binary_units_agree_with_the_library() {
    for format in Format::ALL {
        let random = &mut Rng::with_seed(2);
        for op in exact_ops(&[2, 3]) {
            for case in 0..cases(if op == FloatOp::Rem { 200 } else { 2_000 }) {
                let operands = hard_operands(random, format);
                let form = forms(op)[case % forms(op).len()];
                assert_agree(
                    op.of(format),
                    &operands.each_ref()[..op.arity()],
                    format.width(),
                    form,
                );
            }
        }
        for case in 0..cases(2_000) {
            let ([a, b, _], (_, relation)) =
                (hard_operands(random, format), Relation::ALL[case % 16]);
            assert_agree(FloatOp::Compare(relation).of(format), &[&a, &b], 1, Form::Unrolled);
        }
    }
}

#[test]
fn conversions_agree_with_the_library() {
    const WIDTHS: [u32; 9] = [1, 2, 8, 11, 16, 17, 32, 64, 200];
    for format in Format::ALL {
        let (operands, random) = (unary_operands(format), &mut Rng::with_seed(3));
        for to in Format::ALL.into_iter().filter(|to| to.width() != format.width()) {
            let modes = if to.width() < format.width() { Rounding::ALL.len() } else { 1 };
            for &rounding in &Rounding::ALL[..modes] {
                let operator = FloatOp::Convert(to, rounding).of(format);
                operands
                    .iter()
                    .for_each(|a| assert_agree(operator, &[a], to.width(), Form::Unrolled));
            }
        }
        for (a, signed) in operands.iter().flat_map(|a| [(a, false), (a, true)]) {
            let width = WIDTHS[random.usize(..WIDTHS.len())];
            assert_agree(FloatOp::ToInteger { signed }.of(format), &[a], width, Form::Unrolled);
            let integer = Bits::new(width, hard_bits(random, width.min(64)));
            let integer = integer.shl(random.u32(..=width.saturating_sub(64)));
            let operator = FloatOp::FromInteger { signed }.of(format);
            assert_agree(operator, &[&integer], format.width(), Form::Unrolled);
        }
    }
}

/// In units of the last place of `format`, from the host's double. Past the largest finite value
/// comes infinity.
fn error(format: Format, result: &Bits, host: f64) -> f64 {
    let (ours, nearest) = (format.to_f64(result), format.nearest(host));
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
    let unit = 2f64.powi(exponent as i32) / 2f64.powi(format.fraction_bits() as i32);
    (ours - host).abs() / unit
}

fn assert_near(function: Elementary, format: Format, operands: &[&Bits], host: f64) {
    let result = FloatOp::Elementary(function).of(format).eval(operands, format.width());
    // The host's own error counts in a double, and passes one unit for its `tanh`.
    let most = if format == Format::F64 { 2.0 } else { 0.75 };
    let error = error(format, &result, host);
    let operands = Vec::from_iter(operands.iter().map(|operand| format.to_f64(operand)));
    let result = format.to_f64(&result);
    assert!(error <= most, "{function:?} {format} of {operands:?}: {result:?}, not {host:?}");
}

#[test]
fn elementary_functions_are_near_the_hosts() {
    type Host = fn(f64) -> f64;
    let functions: [(Elementary, Host); 7] = [
        (Elementary::Exp, f64::exp),
        (Elementary::Exp2, f64::exp2),
        (Elementary::Log, f64::ln),
        (Elementary::Log2, f64::log2),
        (Elementary::Sin, f64::sin),
        (Elementary::Cos, f64::cos),
        (Elementary::Tanh, f64::tanh),
    ];
    for format in Format::ALL {
        let operands = unary_operands(format);
        for (function, host) in functions {
            operands
                .iter()
                .for_each(|a| assert_near(function, format, &[a], host(format.to_f64(a))));
        }
    }
}

#[test]
fn sine_and_cosine_keep_their_precision_next_to_their_zeros() {
    let multiples = (1..200).map(|quarter| f64::from(quarter) * std::f64::consts::FRAC_PI_2);
    // Of all doubles this is nearest to a multiple of pi/2. The host's cosine may be wrong there.
    let hardest = Format::F64.nearest(6_381_956_970_095_103.0 * 2f64.powi(797));
    assert_near(Elementary::Cos, Format::F64, &[&hardest], -4.687_165_924_254_628e-19);
    for angle in multiples.chain([16_367_173.0 * 2f64.powi(72)]) {
        for format in [Format::F32, Format::F64] {
            let a = format.nearest(angle);
            assert_near(Elementary::Sin, format, &[&a], format.to_f64(&a).sin());
            assert_near(Elementary::Cos, format, &[&a], format.to_f64(&a).cos());
        }
    }
}

#[test]
fn powers_are_near_the_hosts_and_have_the_special_cases_of_c() {
    let corners = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 255.0, 1e30, 1e-30, f64::INFINITY, f64::NAN];
    for format in Format::ALL {
        let check = |x: &Bits, y: &Bits| {
            assert_near(Elementary::Pow, format, &[x, y], format.to_f64(x).powf(format.to_f64(y)));
        };
        let corners =
            Vec::from_iter(corners.iter().flat_map(|&c| [c, -c]).map(|c| format.nearest(c)));
        corners.iter().for_each(|x| corners.iter().for_each(|y| check(x, y)));
        let random = &mut Rng::with_seed(4);
        for _ in 0..cases(500) {
            let [x, y, _] = hard_operands(random, format);
            check(&x, &y);
            // An exponent that takes the result anywhere in the range.
            let x = x.resize(format.width() - 1).resize(format.width());
            let result = (random.f64() * 2.2 - 1.1) * format.bias() as f64;
            check(&x, &format.nearest(result / format.to_f64(&x).log2()));
        }
    }
}

#[test]
fn text_reads_back_as_the_same_bits() {
    for format in Format::ALL {
        for value in unary_operands(format) {
            let decimal = format.decimal(&value);
            assert_eq!(decimal.is_some(), format.to_f64(&value).is_finite());
            assert!(decimal.is_none_or(|text| format.parse(&text) == Some(value.clone())));
        }
    }
    // Just above a tie, by less than a double can hold.
    assert_eq!(Format::F16.parse("2049.00000000000000000001"), Some(Format::F16.nearest(2050.0)));
    assert_eq!(Format::BF16.decimal(&Format::BF16.nearest(0.1)).as_deref(), Some("0.1"));
    assert_eq!(Format::F32.literal(&Format::F32.nearest(1e-7)), "1.0e-7");
}
