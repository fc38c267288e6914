//! The custom forms of the floating-point ops of `arith` and `math`.

use crate::base::float::{FloatOp, Relation, Rounding};
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation};

const FAST_MATH_FLAGS: [&str; 9] =
    ["none", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "fast"];

pub fn claims(op: &Operation) -> bool {
    FloatOp::named(&op.name).is_some()
        || matches!(&*op.name, "arith.cmpf" | "arith.extf" | "arith.truncf")
}

/// Of an op that `claims` accepts.
pub fn operation(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let named = FloatOp::named(&op.name);
    let compares = op.mnemonic() == "cmpf";
    if compares {
        let predicate = parser.one_of(&Relation::ALL.map(|(name, _)| name))?;
        op.attributes.set("predicate", Attribute::integer(predicate));
        parser.expect(",")?;
    }
    let operands = parser.separated(Parser::operand)?;
    if op.mnemonic() == "truncf" && parser.peek_keyword().is_some_and(|word| word != "fastmath") {
        let mode = parser.one_of(&Rounding::ALL.map(Rounding::name))?;
        op.attributes.set("roundingmode", Attribute::integer(mode));
    }
    fast_math(parser, op)?;
    parser.eat_keyword("nneg");
    let ty = parser.attributes_and_type(op)?;
    let result = match named {
        _ if compares => ty.with_bool_lanes(),
        Some(FloatOp::Is(_)) => ty.with_bool_lanes(),
        Some(op) if !op.is_cast() => ty.clone(),
        _ => parser.expect_keyword("to").and_then(|_| parser.ty())?,
    };
    parser.add_result(op, result);
    parser.add_operands_of(op, &operands, &ty)
}

/// An optional `fastmath<...>`.
pub fn fast_math(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    if parser.eat_keyword("fastmath") {
        let flag = |parser: &mut Parser| Ok(FAST_MATH_FLAGS[parser.one_of(&FAST_MATH_FLAGS)?]);
        let flags = parser.list("<", ">", flag)?.join(",");
        op.attributes
            .set("fastmath", Attribute::Opaque(format!("#arith.fastmath<{flags}>").into()));
    }
    Ok(())
}
