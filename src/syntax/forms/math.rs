//! The custom forms of `math`.

use super::float;
use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "absi" | "ctlz" | "cttz" | "ctpop" | "ipowi" => super::arith::uniform(parser, op),
        "tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "asinh" | "acosh"
        | "atanh" | "log1p" | "log10" | "expm1" | "cbrt" | "erf" | "erfc" => function(parser, op),
        _ if float::claims(op) => float::operation(parser, op),
        _ => Err(op.unsupported()),
    }
}

/// A function that has no `FloatOp`, and that the front end builds of other operators.
fn function(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operands = parser.separated(Parser::operand)?;
    float::fast_math(parser, op)?;
    let ty = parser.attributes_and_type(op)?;
    parser.add_result(op, ty.clone());
    parser.add_operands_of(op, &operands, &ty)
}
