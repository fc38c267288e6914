//! The floating-point ops on scalars and vectors, to operators.

use super::scalars::{self, float_lanes};
use crate::base::float::{Class, Elementary, FloatOp, Format, Relation, Rounding};
use crate::base::operator::Operator;
use crate::frontend::bit_ops::sign_bit;
use crate::frontend::float_ops::{Floats, Function};
use crate::frontend::shaders::storage::WORD;
use crate::kernel::ir::{Builder, Value};
use crate::syntax::Type;

/// The result's scalars, for any op that takes or gives a float and does more than move bits.
/// `from` is the type of the first operand.
pub fn lower(
    builder: &mut Builder,
    name: &str,
    operands: &[&[Value]],
    from: &Type,
    to: &Type,
) -> Vec<Value> {
    let (_, format) = float_lanes(from).or(float_lanes(to)).expect("the types were verified");
    let (floats, a) = (&mut Floats { builder, format }, operands[0]);
    let convert = |floats: &mut Floats, op: FloatOp| {
        let width = scalars::widths(to.lane())[0];
        a.iter().map(|&lane| floats.apply_to_width(op, &[lane], width)).collect()
    };
    match name {
        "ConvertFToS" | "ConvertFToU" => {
            convert(floats, FloatOp::ToInteger { signed: name.ends_with('S') })
        }
        "ConvertSToF" | "ConvertUToF" => {
            convert(floats, FloatOp::FromInteger { signed: name == "ConvertSToF" })
        }
        "FConvert" => {
            let (_, to) = float_lanes(to).expect("the types were verified");
            a.iter().map(|&lane| to_format(floats.builder, lane, format, to)).collect()
        }
        "GL.PackHalf2x16" => {
            let halves =
                [a[1], a[0]].map(|lane| to_format(floats.builder, lane, format, Format::F16));
            vec![floats.builder.concat(&halves)]
        }
        "GL.UnpackHalf2x16" => Vec::from([0, 16].map(|low| {
            let half = floats.builder.extract(a[0], low, 16);
            to_format(floats.builder, half, Format::F16, format)
        })),
        _ if name.starts_with("GL.Pack") => {
            vec![pack_normalized(floats, a, name.contains("Snorm"))]
        }
        _ if name.starts_with("GL.Unpack") => {
            unpack_normalized(floats, a[0], scalars::count(to), name.contains("Snorm"))
        }
        "Dot" => vec![floats.dot(a, operands[1])],
        "GL.Length" => vec![length(floats, a)],
        "GL.Distance" => {
            let difference = lanewise(floats, "FSub", operands);
            vec![length(floats, &difference)]
        }
        "GL.Normalize" => {
            let length = length(floats, a);
            lanewise(floats, "FDiv", &[a, &[length]])
        }
        "GL.Cross" => {
            let [forward, backward] = [(1, 2), (2, 1)].map(|(of_a, of_b)| {
                let rotated = |lanes: &[Value], by: usize| [&lanes[by..], &lanes[..by]].concat();
                lanewise(floats, "FMul", &[&rotated(a, of_a), &rotated(operands[1], of_b)])
            });
            lanewise(floats, "FSub", &[&forward, &backward])
        }
        "GL.Reflect" => {
            let factors = [floats.number(2.0), floats.dot(operands[1], a)];
            let scale = floats.apply(FloatOp::Mul, &factors);
            let along_normal = lanewise(floats, "FMul", &[operands[1], &[scale]]);
            lanewise(floats, "FSub", &[a, &along_normal])
        }
        "GL.Refract" => refract(floats, a, operands[1], operands[2][0]),
        "GL.FaceForward" => {
            let (along, zero) = (floats.dot(operands[2], operands[1]), floats.number(0.0));
            let faces = floats.compare(Relation::LESS, along, zero);
            let turned = lanewise(floats, "FNegate", &[a]).into_iter().zip(a);
            turned.map(|(turned, &kept)| floats.builder.select(faces, kept, turned)).collect()
        }
        _ => lanewise(floats, name, operands),
    }
}

/// Zero where the ray is reflected totally.
fn refract(floats: &mut Floats, ray: &[Value], normal: &[Value], ratio: Value) -> Vec<Value> {
    let ([zero, one], cosine) = ([0.0, 1.0].map(|n| floats.number(n)), floats.dot(normal, ray));
    let [cosine_squared, ratio_squared] = [cosine, ratio].map(|x| floats.dot(&[x], &[x]));
    let sine_squared = floats.apply(FloatOp::Sub, &[one, cosine_squared]);
    let bent_sine_squared = floats.apply(FloatOp::Mul, &[ratio_squared, sine_squared]);
    let rest = floats.apply(FloatOp::Sub, &[one, bent_sine_squared]);
    let parts = [floats.dot(&[ratio], &[cosine]), floats.apply(FloatOp::Sqrt, &[rest])];
    let scale = floats.apply(FloatOp::Add, &parts);
    let along = lanewise(floats, "FMul", &[ray, &[ratio]]);
    let across = lanewise(floats, "FMul", &[normal, &[scale]]);
    let is_reflected = floats.compare(Relation::LESS, rest, zero);
    let bent = lanewise(floats, "FSub", &[&along, &across]).into_iter();
    bent.map(|lane| floats.builder.select(is_reflected, zero, lane)).collect()
}

/// The lowest and the highest float of a normalized integer, and the integer for the highest.
fn normalized_range(floats: &mut Floats, width: u32, signed: bool) -> [Value; 3] {
    let largest = (1u32 << (width - u32::from(signed))) - 1;
    [if signed { -1.0 } else { 0.0 }, 1.0, largest.into()].map(|number| floats.number(number))
}

/// The first lane takes the least significant bits of the word.
fn pack_normalized(floats: &mut Floats, lanes: &[Value], signed: bool) -> Value {
    let width = WORD / lanes.len() as u32;
    let [low, high, scale] = normalized_range(floats, width, signed);
    let fields = lanes.iter().rev().map(|&lane| {
        let clamped = floats.clamp(lane, low, high);
        let scaled = floats.apply(FloatOp::Mul, &[clamped, scale]);
        let rounded = floats.apply(FloatOp::Round(Rounding::NearestAway), &[scaled]);
        floats.apply_to_width(FloatOp::ToInteger { signed }, &[rounded], width)
    });
    let fields = Vec::from_iter(fields);
    floats.builder.concat(&fields)
}

fn unpack_normalized(floats: &mut Floats, word: Value, lanes: usize, signed: bool) -> Vec<Value> {
    let width = WORD / lanes as u32;
    let [low, _, scale] = normalized_range(floats, width, signed);
    let lane = |lane: u32| {
        let field = floats.builder.extract(word, lane * width, width);
        let whole = floats.apply(FloatOp::FromInteger { signed }, &[field]);
        let scaled = floats.apply(FloatOp::Div, &[whole, scale]);
        if signed { floats.apply(FloatOp::MaxNum, &[scaled, low]) } else { scaled }
    };
    (0..lanes as u32).map(lane).collect()
}

/// Between the two formats of 16 bits, by way of `f32`, which holds both.
fn to_format(builder: &mut Builder, value: Value, from: Format, to: Format) -> Value {
    let next = if from.width() == to.width() { Format::F32 } else { to };
    let converted = Floats { builder, format: from }
        .apply(FloatOp::Convert(next, Rounding::NearestEven), &[value]);
    if next == to { converted } else { to_format(builder, converted, next, to) }
}

fn length(floats: &mut Floats, lanes: &[Value]) -> Value {
    let square = floats.dot(lanes, lanes);
    floats.apply(FloatOp::Sqrt, &[square])
}

/// A scalar operand beside vectors goes to every lane.
fn lanewise(floats: &mut Floats, name: &str, operands: &[&[Value]]) -> Vec<Value> {
    let lane = |lane: usize| Vec::from_iter(operands.iter().map(|all| all[lane % all.len()]));
    (0..operands[0].len()).map(|position| one_lane(floats, name, &lane(position))).collect()
}

fn one_lane(floats: &mut Floats, name: &str, operands: &[Value]) -> Value {
    match (name, operands) {
        ("GL.Fract", &[x]) => floats.fraction(x),
        ("GL.FSign", &[x]) => {
            let (zero, one) = (floats.number(0.0), floats.number(1.0));
            let (is_zero, unit) = (
                floats.compare(Relation::EQUAL, x, zero),
                floats.apply(FloatOp::CopySign, &[one, x]),
            );
            floats.builder.select(is_zero, x, unit)
        }
        ("FMod", &[x, y]) => modulo(floats, x, y),
        ("GL.FClamp" | "GL.NClamp", &[x, low, high]) => floats.clamp(x, low, high),
        ("GL.Radians" | "GL.Degrees", &[x]) => {
            let factor = if name == "GL.Radians" { 1f64.to_radians() } else { 1f64.to_degrees() };
            let factor = floats.number(factor);
            floats.apply(FloatOp::Mul, &[x, factor])
        }
        ("GL.Step", &[edge, x]) => {
            let [zero, one] = [0.0, 1.0].map(|number| floats.number(number));
            let is_below = floats.compare(Relation::LESS, x, edge);
            floats.builder.select(is_below, zero, one)
        }
        ("GL.SmoothStep", &[from, to, x]) => {
            let [zero, one, three] = [0.0, 1.0, 3.0].map(|number| floats.number(number));
            let distances = [x, to].map(|end| floats.apply(FloatOp::Sub, &[end, from]));
            let share = floats.apply(FloatOp::Div, &distances);
            let t = floats.clamp(share, zero, one);
            let [square, twice] = [FloatOp::Mul, FloatOp::Add].map(|op| floats.apply(op, &[t, t]));
            let rest = floats.apply(FloatOp::Sub, &[three, twice]);
            floats.apply(FloatOp::Mul, &[square, rest])
        }
        // Each as its standard writes it.
        ("GL.FMix", &[x, y, share]) => {
            let one = floats.number(1.0);
            let rest = floats.apply(FloatOp::Sub, &[one, share]);
            floats.dot(&[x, y], &[rest, share])
        }
        ("CL.mix", &[x, y, share]) => {
            let difference = floats.apply(FloatOp::Sub, &[y, x]);
            let step = floats.apply(FloatOp::Mul, &[difference, share]);
            floats.apply(FloatOp::Add, &[x, step])
        }
        _ => match Function::named(name) {
            Some(function) => function.apply(floats, operands),
            None => floats.apply(operator(name), operands),
        },
    }
}

/// The remainder with the divisor's sign.
fn modulo(floats: &mut Floats, dividend: Value, divisor: Value) -> Value {
    let (remainder, zero) = (floats.apply(FloatOp::Rem, &[dividend, divisor]), floats.number(0.0));
    let is_exact = floats.compare(Relation::EQUAL, remainder, zero);
    let signs = floats.builder.binary(Operator::Xor, remainder, divisor);
    let differs = sign_bit(floats.builder, signs);
    let moved = floats.apply(FloatOp::Add, &[remainder, divisor]);
    let inexact = floats.builder.select(differs, moved, remainder);
    let signed_zero = floats.apply(FloatOp::CopySign, &[zero, divisor]);
    floats.builder.select(is_exact, signed_zero, inexact)
}

/// For the ops that are one operator.
fn operator(name: &str) -> FloatOp {
    use FloatOp::*;
    match name {
        "FAdd" => Add,
        "FSub" => Sub,
        "FMul" | "VectorTimesScalar" => Mul,
        "FDiv" => Div,
        "FRem" => Rem,
        "FNegate" => Neg,
        "GL.FAbs" | "CL.fabs" => Abs,
        "GL.FMin" | "GL.NMin" | "CL.fmin" => MinNum,
        "GL.FMax" | "GL.NMax" | "CL.fmax" => MaxNum,
        "GL.Fma" | "CL.fma" => Fma,
        "GL.Sqrt" | "CL.sqrt" => Sqrt,
        "GL.InverseSqrt" | "CL.rsqrt" => Rsqrt,
        "GL.Floor" | "CL.floor" => Round(Rounding::Down),
        "GL.Ceil" | "CL.ceil" => Round(Rounding::Up),
        "GL.Trunc" => Round(Rounding::TowardZero),
        "GL.Round" | "CL.round" => Round(Rounding::NearestAway),
        "GL.RoundEven" | "CL.rint" => Round(Rounding::NearestEven),
        "GL.Exp" | "CL.exp" => Elementary(self::Elementary::Exp),
        "GL.Exp2" => Elementary(self::Elementary::Exp2),
        "GL.Log" | "CL.log" => Elementary(self::Elementary::Log),
        "GL.Log2" => Elementary(self::Elementary::Log2),
        "GL.Sin" | "CL.sin" => Elementary(self::Elementary::Sin),
        "GL.Cos" | "CL.cos" => Elementary(self::Elementary::Cos),
        "GL.Tanh" | "CL.tanh" => Elementary(self::Elementary::Tanh),
        "GL.Pow" | "CL.pow" => Elementary(self::Elementary::Pow),
        "IsNan" => Is(Class::Nan),
        "IsInf" => Is(Class::Infinite),
        "IsFinite" => Is(Class::Finite),
        _ => Compare(relation(name)),
    }
}

fn relation(name: &str) -> Relation {
    let (less, equal, greater) = (Relation::LESS, Relation::EQUAL, Relation::GREATER);
    if let Some(test) = name.strip_prefix("FUnord") {
        return relation(test) | Relation::UNORDERED;
    }
    match name.trim_start_matches("FOrd") {
        "Ordered" => less | equal | greater,
        "Unordered" => Relation::UNORDERED,
        "Equal" => equal,
        "NotEqual" => less | greater,
        "LessThan" => less,
        "LessThanEqual" => less | equal,
        "GreaterThan" => greater,
        "GreaterThanEqual" => greater | equal,
        _ => unreachable!("`{name}` has a floating-point form but no lowering"),
    }
}
