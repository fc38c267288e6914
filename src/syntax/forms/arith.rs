//! The custom forms of `arith`, but for its floating-point ops.

use super::float;
use crate::base::operator::{BINARY_OPERATORS, Predicate};
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operand, Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "constant" => constant(parser, op),
        "cmpi" => {
            let predicate = parser.one_of(&Predicate::ALL.map(Predicate::name))?;
            op.attributes.set("predicate", Attribute::integer(predicate));
            parser.expect(",")?;
            let ty = binary(parser, op)?;
            parser.add_result(op, ty.with_bool_lanes());
            Ok(())
        }
        "select" => select(parser, op),
        "extui" | "extsi" | "trunci" | "index_cast" | "index_castui" | "bitcast" => {
            cast(parser, op)
        }
        "addui_extended" => {
            let sum = binary(parser, op)?;
            parser.expect(",")?;
            let overflow = parser.ty()?;
            parser.add_results(op, [sum, overflow]);
            Ok(())
        }
        "mulsi_extended" | "mului_extended" => {
            let ty = binary(parser, op)?;
            parser.add_results(op, [ty.clone(), ty]);
            Ok(())
        }
        _ if BINARY_OPERATORS.iter().any(|&(known, _)| known == name) => {
            let ty = binary(parser, op)?;
            parser.add_result(op, ty);
            Ok(())
        }
        _ if float::claims(op) => float::operation(parser, op),
        _ => Err(op.unsupported()),
    }
}

fn constant(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    parser.attributes(op)?;
    let value = parser.attribute()?;
    let ty = match (value.ty(), &value) {
        (Some(ty), _) => ty.clone(),
        (None, Attribute::Integer(..)) => Type::int(64),
        (None, Attribute::Float(..)) => Type::Float("f64".into()),
        (None, _) => return Err(op.error("needs a number with its type, such as `1 : i32`")),
    };
    parser.add_result(op, ty);
    op.attributes.set("value", value);
    Ok(())
}

/// `%a, %b : type`; gives the type.
fn binary(parser: &mut Parser<'_>, op: &mut Operation) -> Result<Type> {
    let operands = pair(parser)?;
    let ty = flags_and_type(parser, op)?;
    parser.add_operands_of(op, &operands, &ty)?;
    Ok(ty)
}

fn pair(parser: &mut Parser<'_>) -> Result<[Operand; 2]> {
    let first = parser.operand()?;
    parser.expect(",")?;
    Ok([first, parser.operand()?])
}

/// The flags only make some results undefined, so they are dropped.
fn flags_and_type(parser: &mut Parser<'_>, op: &mut Operation) -> Result<Type> {
    let _ = parser.eat_keyword("exact") || parser.eat_keyword("nneg");
    if parser.eat_keyword("overflow") {
        parser.list("<", ">", |parser| parser.one_of(&["none", "nsw", "nuw"]))?;
    }
    parser.attributes_and_type(op)
}

fn select(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let condition = parser.operand()?;
    parser.expect(",")?;
    let values = pair(parser)?;
    let first = flags_and_type(parser, op)?;
    let (condition_type, ty) =
        if parser.eat(",") { (first, parser.ty()?) } else { (Type::BOOL, first) };
    parser.add_operand(op, condition, &condition_type)?;
    parser.add_operands_of(op, &values, &ty)?;
    parser.add_result(op, ty);
    Ok(())
}

/// `%a, ... : type`, where the result has that type too.
pub fn uniform(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let (operands, ty) = parser.operands_and_type(op)?;
    parser.add_result(op, ty.clone());
    parser.add_operands_of(op, &operands, &ty)
}

/// `%a : type to type`.
pub fn cast(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operand = parser.operand()?;
    let from = flags_and_type(parser, op)?;
    parser.expect_keyword("to")?;
    let to = parser.ty()?;
    parser.add_result(op, to);
    parser.add_operand(op, operand, &from)
}
