//! The custom forms of `memref`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operand, Operation, Shaped, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "load" | "store" => {
            element_access(parser, op, |parser, _| parser.list("[", "]", Parser::operand))
        }
        "alloc" | "alloca" => {
            let mut sizes = parser.list("(", ")", Parser::operand)?;
            if parser.at("[") {
                sizes.extend(parser.list("[", "]", Parser::operand)?);
            }
            parser.add_operands_of(op, &sizes, &Type::Index)?;
            typed_result(parser, op)
        }
        "get_global" => {
            op.attributes.set("name", Attribute::Symbol(parser.symbol()?));
            typed_result(parser, op)
        }
        "dealloc" => parser.typed_operands(op),
        "copy" => {
            let operands = parser.operands()?;
            let types = two_types(parser, op, "to")?;
            parser.add_operands(op, &operands, &types)
        }
        "dim" => {
            parser.attributes(op)?;
            let operands = parser.operands()?;
            let ty = parser.colon_type()?;
            parser.add_result(op, Type::Index);
            parser.add_operands(op, &operands, &[ty, Type::Index])
        }
        "cast" | "collapse_shape" | "expand_shape" => reshape(parser, op),
        "global" => global(parser, op),
        _ => Err(op.unsupported()),
    }
}

fn typed_result(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    parser.attributes(op)?;
    let ty = parser.colon_type()?;
    parser.add_result(op, ty);
    parser.attributes(op)
}

/// `: first to second`.
fn two_types(parser: &mut Parser<'_>, op: &mut Operation, between: &str) -> Result<[Type; 2]> {
    parser.attributes(op)?;
    let first = parser.colon_type()?;
    parser.expect_keyword(between)?;
    Ok([first, parser.ty()?])
}

/// A load or a store, with `indices` reading what stands in the square brackets.
pub fn element_access(
    parser: &mut Parser<'_>,
    op: &mut Operation,
    indices: fn(&mut Parser<'_>, &mut Operation) -> Result<Vec<Operand>>,
) -> Result<()> {
    let stored = (op.mnemonic() == "store").then(|| parser.operand()).transpose()?;
    if stored.is_some() {
        parser.expect(",")?;
    }
    let memory = parser.operand()?;
    let indices = indices(parser, op)?;
    parser.attributes(op)?;
    let ty = parser.colon_type()?;
    let Type::MemRef(shaped) = &ty else { return Err(op.error("needs the type of its memref")) };
    match stored {
        Some(value) => parser.add_operand(op, value, &shaped.element)?,
        None => parser.add_result(op, shaped.element.clone()),
    }
    parser.add_operand(op, memory, &ty)?;
    parser.add_operands_of(op, &indices, &Type::Index)
}

fn reshape(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let memory = parser.operand()?;
    let regroups = op.mnemonic() != "cast";
    if regroups {
        op.attributes.set("reassociation", parser.attribute()?);
    }
    if parser.eat_keyword("output_shape") {
        op.attributes.set("static_output_shape", parser.attribute()?);
    }
    let [from, to] = two_types(parser, op, if regroups { "into" } else { "to" })?;
    parser.add_result(op, to);
    parser.add_operand(op, memory, &from)
}

fn global(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    if parser.at("\"") {
        op.attributes.set("sym_visibility", Attribute::String(parser.string()?));
    }
    if parser.eat_keyword("constant") {
        op.attributes.set("constant", Attribute::Unit);
    }
    op.attributes.set("sym_name", Attribute::String(parser.symbol()?));
    let ty = parser.colon_type()?;
    let Type::MemRef(shaped) = &ty else { return Err(op.error("needs a memref type")) };
    if parser.eat("=") {
        let start = parser.span();
        let tensor = Type::Tensor(Shaped { attributes: Vec::new(), ..(**shaped).clone() }.into());
        let value = match parser.eat_keyword("uninitialized") {
            true => Attribute::Unit,
            false => {
                let literal = parser.dense_literal()?;
                parser.typed_dense(literal, tensor, start)?
            }
        };
        op.attributes.set("initial_value", value);
    }
    op.attributes.set("type", Attribute::Type(ty));
    parser.attributes(op)
}
