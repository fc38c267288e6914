//! The floating-point ops: their names, and the forms of those that are not lanewise.

use crate::base::listed;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Operation, Type};

const UNARY: &str = "FNegate GL.FAbs GL.FSign GL.Floor GL.Ceil GL.Round GL.RoundEven GL.Trunc \
    GL.Fract GL.Sqrt GL.InverseSqrt GL.Exp GL.Exp2 GL.Log GL.Log2 GL.Sin GL.Cos GL.Tan GL.Tanh \
    GL.Asin GL.Acos GL.Atan GL.Sinh GL.Cosh GL.Asinh GL.Acosh GL.Atanh GL.Radians GL.Degrees \
    CL.fabs CL.tan CL.asin CL.acos CL.atan CL.sinh CL.cosh CL.asinh CL.acosh CL.atanh CL.erf \
    CL.floor CL.ceil CL.round CL.rint CL.sqrt CL.rsqrt CL.exp CL.log CL.sin CL.cos CL.tanh";
const BINARY: &str = "FAdd FSub FMul FDiv FRem FMod GL.FMin GL.FMax GL.NMin GL.NMax GL.Pow \
    GL.Step GL.Atan2 CL.atan2 CL.fmin CL.fmax CL.pow";
const TERNARY: &str = "GL.FClamp GL.NClamp GL.SmoothStep GL.Fma CL.fma CL.mix";
const CLASS_TESTS: &str = "IsNan IsInf IsFinite";
const COMPARISONS: &str = "Ordered Unordered FOrdEqual FOrdNotEqual FOrdLessThan \
    FOrdLessThanEqual FOrdGreaterThan FOrdGreaterThanEqual FUnordEqual FUnordNotEqual \
    FUnordLessThan FUnordLessThanEqual FUnordGreaterThan FUnordGreaterThanEqual";
const VECTOR_OPS: &str = "Dot VectorTimesScalar GL.Length GL.Distance GL.Normalize GL.Cross \
    GL.Reflect GL.FMix GL.PackHalf2x16 GL.UnpackHalf2x16 GL.PackUnorm4x8 GL.PackSnorm4x8 \
    GL.PackUnorm2x16 GL.PackSnorm2x16 GL.UnpackUnorm4x8 GL.UnpackSnorm4x8 GL.UnpackUnorm2x16 \
    GL.UnpackSnorm2x16 GL.Refract GL.FaceForward";
const MATRIX_OPS: &str = "MatrixTimesScalar MatrixTimesVector VectorTimesMatrix MatrixTimesMatrix \
    OuterProduct Transpose GL.Determinant GL.MatrixInverse";

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// The operands of an op that gives a float for each lane.
pub(super) fn arithmetic_operands(name: &str) -> Option<usize> {
    [UNARY, BINARY, TERNARY].iter().position(|names| has(names, name)).map(|group| group + 1)
}

/// The operands of an op that gives a flag for each lane.
pub(super) fn test_operands(name: &str) -> Option<usize> {
    [CLASS_TESTS, COMPARISONS].iter().position(|names| has(names, name)).map(|group| group + 1)
}

pub(super) fn is_vector_op(name: &str) -> bool {
    has(VECTOR_OPS, name) || is_matrix_op(name)
}

pub fn is_matrix_op(name: &str) -> bool {
    has(MATRIX_OPS, name)
}

/// One type stands for all operands, and for the result too unless an arrow follows.
pub(super) fn parse(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let (operands, mut types): (Vec<_>, Vec<_>);
    if op.mnemonic().ends_with("FMix") {
        let typed = parser.separated(|parser| Ok((parser.operand()?, parser.colon_type()?)))?;
        (operands, types) = typed.into_iter().unzip();
    } else {
        operands = parser.separated(Parser::operand)?;
        parser.attributes(op)?;
        parser.expect(":")?;
        types = if parser.at("(") { parser.list("(", ")", Parser::ty)? } else { parser.types()? };
    }
    if let [only] = &types[..] {
        types = vec![only.clone(); operands.len()];
    }
    parser.add_operands(op, &operands, &types)?;
    let result = if parser.eat("->") { parser.ty()? } else { types[0].clone() };
    parser.add_result(op, result);
    Ok(())
}

pub(super) fn print(name: &str, values: &[String], types: &[&Type], result: &str) -> String {
    let all = listed(values);
    match name {
        "GL.FMix" => {
            let typed = values.iter().zip(types).map(|(value, ty)| format!("{value} : {ty}"));
            format!("{} -> {result}", listed(typed))
        }
        "VectorTimesScalar" => format!("{all} : ({}) -> {result}", listed(types)),
        "MatrixTimesScalar" => format!("{all} : {}", listed(types)),
        _ if matches!(name, "GL.Distance" | "GL.Refract") || is_matrix_op(name) => {
            format!("{all} : {} -> {result}", listed(types))
        }
        "GL.Normalize" | "GL.Cross" | "GL.Reflect" => format!("{all} : {result}"),
        _ => format!("{all} : {} -> {result}", types[0]),
    }
}
