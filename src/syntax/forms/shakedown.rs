//! The forms of our own dialect: for streams, and in which a scheduled pipeline is printed.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    // A pipeline's ops all begin with their operands, in brackets.
    match matches!(name, "stream" | "read" | "write") && !parser.at("(") {
        true => stream_operation(parser, op, name),
        false => pipeline_operation(parser, op, name),
    }
}

/// `stream [private] @s : T`, `read @s : T` and `write %v, @s : T`.
fn stream_operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if name == "stream" {
        if parser.eat_keyword("private") {
            op.attributes.set("sym_visibility", Attribute::string("private"));
        }
        op.attributes.set("sym_name", Attribute::String(parser.symbol()?));
        op.attributes.set("type", Attribute::Type(parser.colon_type()?));
        return parser.attributes(op);
    }
    let written = (name == "write").then(|| parser.operand()).transpose()?;
    if written.is_some() {
        parser.expect(",")?;
    }
    op.attributes.set("stream", Attribute::Symbol(parser.symbol()?));
    let ty = parser.colon_type()?;
    match written {
        Some(value) => parser.add_operand(op, value, &ty)?,
        None => parser.add_result(op, ty),
    }
    Ok(())
}

fn pipeline_operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    let operands = parser.list("(", ")", Parser::operand)?;
    if name == "pipeline" {
        parser.functional_type(op, &operands)?;
        return parser.region(op, Vec::new());
    }
    op.operands.extend(operands);
    parser.attributes(op)?;
    if parser.at(":") {
        let ty = parser.colon_type()?;
        parser.add_result(op, ty);
    }
    Ok(())
}
