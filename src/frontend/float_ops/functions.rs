//! The functions of `math`, of shaders and of C that have no unit of their own, written with those
//! that have one. Special cases are selects, so a loop keeps its rate.

use std::cell::RefCell;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG10_2, PI, SQRT_2};

use super::Floats;
use super::real::Real;
use super::series::Series;
use crate::base::float::{Elementary, FloatOp, Format, Rounding};
use crate::frontend::types::token_type;
use crate::kernel::ir::Value;
use crate::syntax::{Operation, Tree};

/// From here on exp(-x) no longer counts, and exp(x) is squared up from its root so as not to overflow.
const ONE_SIDED: f64 = 20.0;
/// From here on the root of x^2 + 1 is x.
const DOMINANT: f64 = (1 << 28) as f64;
/// Makes a normal number of every subnormal one.
const MAGNIFICATION: f64 = (1u64 << 52) as f64;
/// From here on erfc is zero in every format.
const ERFC_END: f64 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Tan,
    Atan,
    Atan2,
    Asin,
    Acos,
    Sinh,
    Cosh,
    Asinh,
    Acosh,
    Atanh,
    Log1p,
    Log10,
    Expm1,
    Cbrt,
    Erf,
    Erfc,
}

impl Function {
    /// By the last word of an op's name, such as `math.atan` or `GL.Atan`.
    pub fn named(name: &str) -> Option<Self> {
        Self::of_math_h(&name.rsplit('.').next()?.to_ascii_lowercase())
    }

    pub fn of_math_h(name: &str) -> Option<Self> {
        Some(match name {
            "tan" => Self::Tan,
            "atan" => Self::Atan,
            "atan2" => Self::Atan2,
            "asin" => Self::Asin,
            "acos" => Self::Acos,
            "sinh" => Self::Sinh,
            "cosh" => Self::Cosh,
            "asinh" => Self::Asinh,
            "acosh" => Self::Acosh,
            "atanh" => Self::Atanh,
            "log1p" => Self::Log1p,
            "log10" => Self::Log10,
            "expm1" => Self::Expm1,
            "cbrt" => Self::Cbrt,
            "erf" => Self::Erf,
            "erfc" => Self::Erfc,
            _ => return None,
        })
    }

    pub fn operands(self) -> usize {
        1 + usize::from(matches!(self, Self::Atan2))
    }

    /// The formats of 16 bits compute in `f32`.
    pub fn apply(self, floats: &mut Floats, operands: &[Value]) -> Value {
        let (format, convert) = (floats.format, |to| FloatOp::Convert(to, Rounding::NearestEven));
        if format.width() < Format::F32.width() {
            let wide = operands.iter().map(|&x| floats.apply(convert(Format::F32), &[x]));
            let wide = Vec::from_iter(wide);
            let floats = &mut Floats { builder: floats.builder, format: Format::F32 };
            let result = self.apply(floats, &wide);
            return floats.apply(convert(format), &[result]);
        }
        let floats = &RefCell::new(Floats { builder: floats.builder, format });
        let operand = |at: usize| Real { floats, value: operands[at] };
        let x = operand(0);
        let result = match self {
            Self::Tan => x.elementary(Elementary::Sin) / x.elementary(Elementary::Cos),
            Self::Atan => atan2(x, x.beside(1.0)),
            Self::Atan2 => {
                let [y, x] = magnified([x, operand(1)]);
                atan2(y, x)
            }
            Self::Asin => atan2(x, other_leg(x)),
            Self::Acos => atan2(other_leg(x), x),
            Self::Sinh => sinh(x),
            Self::Cosh => cosh(x),
            Self::Asinh => asinh(x),
            Self::Acosh => acosh(x),
            Self::Atanh => (log1p(2.0 * x.abs() / (1.0 - x.abs())) * 0.5).with_sign(x),
            Self::Log1p => log1p(x),
            Self::Log10 => x.elementary(Elementary::Log2) * LOG10_2,
            Self::Expm1 => expm1(x),
            Self::Cbrt => cbrt(x),
            Self::Erf => erf(x),
            Self::Erfc => erfc(x),
        };
        // The odd functions copy their operand's sign, but a NaN has none.
        result.equals(result).select(result, f64::NAN).value
    }
}

/// The least precise format in which these definitions use a `Function`, whose last bits differ
/// from library to library.
pub fn approximated(tree: &Tree, definitions: &[&Operation]) -> Option<Format> {
    let all = definitions.iter().flat_map(|definition| definition.descendants());
    let functions = all.filter(|op| {
        matches!(op.dialect(), "math" | "spirv") && Function::named(&op.name).is_some()
    });
    let format =
        |op: &Operation| token_type(tree[*op.results.first()?].ty.lane(), op.span).ok()?.format();
    functions.filter_map(format).min_by_key(|format| format.precision())
}

fn series(x: Real) -> &'static Series {
    Series::of(x.floats.borrow().format)
}

/// Of a right triangle whose hypotenuse is 1.
fn other_leg<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    ((1.0 - x) * (1.0 + x)).sqrt()
}

/// Legs with the same angle, of which the longer is not subnormal: `atan2` needs the digits of its products.
fn magnified<'a, 'b>(legs: [Real<'a, 'b>; 2]) -> [Real<'a, 'b>; 2] {
    let [y, x] = legs.map(Real::abs);
    let is_short = y.above(x).select(y, x).below(1.0);
    legs.map(|leg| is_short.select(leg * MAGNIFICATION, leg))
}

fn atan2<'a, 'b>(y: Real<'a, 'b>, x: Real<'a, 'b>) -> Real<'a, 'b> {
    let is_steep = y.abs().above(x.abs());
    let (low, high) = (is_steep.select(x, y).abs(), is_steep.select(y, x).abs());
    // Near the diagonal the angle is measured from there. The halves keep the sum finite.
    let (is_diagonal, is_large) = (low.above(high * (SQRT_2 - 1.0)), high.above(1.0));
    let [a, b] = [low, high].map(|leg| is_large.select(leg * 0.5, leg));
    let slope = is_diagonal.select(a - b, low) / is_diagonal.select(a + b, high);
    let rest = slope * (slope * slope).polynomial(series(x).atan);
    let angle = rest + is_diagonal.select(FRAC_PI_4, 0.0);
    let angle = low.equals(high).select(high.equals(0.0).select(0.0, FRAC_PI_4), angle);
    let angle = is_steep.select(FRAC_PI_2 - angle, angle);
    x.has_sign().select(PI - angle, angle).with_sign(y)
}

/// Here and in `expm1`, the quotient cancels the rounding of `near_one`.
fn log1p<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let near_one = 1.0 + x;
    let usual = near_one.log() * (x / (near_one - 1.0));
    near_one.equals(1.0).select(x, x.equals(f64::INFINITY).select(x, usual))
}

fn expm1<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let near_one = x.exp();
    let rough = near_one - 1.0;
    near_one.equals(1.0).select(x, x.abs().above(1.0).select(rough, rough * (x / near_one.log())))
}

fn cosh<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let is_far = x.abs().above(ONE_SIDED);
    let power = is_far.select(x * 0.5, x).abs().exp();
    is_far.select(power * 0.5 * power, (power + 1.0 / power) * 0.5)
}

fn sinh<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let is_far = x.abs().above(ONE_SIDED);
    let less = expm1(is_far.select(x * 0.5, x).abs());
    let power = less + 1.0;
    is_far.select(power * 0.5 * power, (less + less / power) * 0.5).with_sign(x)
}

fn asinh<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let (a, square) = (x.abs(), x * x);
    let is_far = a.above(DOMINANT);
    let excess = is_far.select(a - 1.0, a + square / (1.0 + (1.0 + square).sqrt()));
    (log1p(excess) + is_far.select(LN_2, 0.0)).with_sign(x)
}

fn acosh<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let (a, is_far) = (x - 1.0, x.above(DOMINANT));
    let excess = is_far.select(a, a + (a * (a + 2.0)).sqrt());
    x.below(1.0).select(f64::NAN, log1p(excess) + is_far.select(LN_2, 0.0))
}

/// A step of Newton's method makes up for the rounding of a third.
fn cbrt<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let root = x.abs().binary(FloatOp::Elementary(Elementary::Pow), 1.0 / 3.0).with_sign(x);
    let refined = root - (root - x / (root * root)) * (1.0 / 3.0);
    root.equals(x).select(x, refined)
}

/// |x|, up to where it matters, and exp(x^2) * erfc(x) of that.
fn scaled_erfc<'a, 'b>(x: Real<'a, 'b>) -> [Real<'a, 'b>; 2] {
    let a = x.abs().above(ERFC_END).select(ERFC_END, x.abs());
    let ratio = 3.0 / (3.0 + a);
    [a, ratio * (2.0 * ratio - 1.0).polynomial(series(x).erfc)]
}

fn erf<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let [a, scaled] = scaled_erfc(x);
    let square = a * a;
    let tail = square.unary(FloatOp::Neg).exp() * scaled;
    a.below(1.0).select(x * square.polynomial(series(x).erf), (1.0 - tail).with_sign(x))
}

/// The square of `head` is exact, where that of `a` would cost the exponential many digits.
fn erfc<'a, 'b>(x: Real<'a, 'b>) -> Real<'a, 'b> {
    let [a, scaled] = scaled_erfc(x);
    let head = (a * 128.0).unary(FloatOp::Round(Rounding::TowardZero)) * (1.0 / 128.0);
    let tail = ((head - a) * (head + a)).exp() * scaled * (head * head).unary(FloatOp::Neg).exp();
    x.below(0.0).select(2.0 - tail, tail)
}
