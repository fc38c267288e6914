//! The custom forms of CIRCT's `handshake` dialect.

use crate::base::limits;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::unsupported::dynamatic;
use crate::syntax::{Attribute, Operand, Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "func" => function(parser, op),
        "return" | "sink" => parser.typed_operands(op),
        "instance" => parser.call(op, "module"),
        "buffer" => {
            let slots = parser.between("[", "]", Parser::integer)?;
            let kind = BUFFER_TYPES[parser.one_of(&BUFFER_TYPES)?];
            op.attributes.set("slots", Attribute::integer(slots));
            op.attributes.set("bufferType", Attribute::string(kind));
            one_type(parser, op, 1)
        }
        "fork" | "lazy_fork" => {
            let copies = parser.between("[", "]", Parser::number)?;
            if copies > limits::FORK_RESULTS {
                return Err(op.error(format!("has more than {} results", limits::FORK_RESULTS)));
            }
            one_type(parser, op, copies)
        }
        "merge" | "br" | "never" => one_type(parser, op, 1),
        "control_merge" => {
            one_type(parser, op, 1)?;
            let index = if parser.eat(",") { parser.ty()? } else { Type::Index };
            parser.add_result(op, index);
            Ok(())
        }
        "cond_br" => {
            let condition = parser.operand()?;
            parser.add_operand(op, condition, &Type::BOOL)?;
            parser.expect(",")?;
            one_type(parser, op, 2)
        }
        "mux" => mux(parser, op),
        "source" => {
            parser.add_result(op, Type::None);
            parser.attributes(op)
        }
        "constant" => {
            let (trigger, ty) = parser.operands_and_type(op)?;
            parser.add_result(op, ty);
            parser.add_operands(op, &trigger, &[Type::None])
        }
        "join" | "sync" => join(parser, op, name),
        "pack" | "unpack" => tuple(parser, op, name),
        "load" | "store" => access(parser, op, name),
        "memory" | "extmemory" => memory(parser, op, name),
        _ => Err(op.unsupported()),
    }
}

const BUFFER_TYPES: [&str; 2] = ["seq", "fifo"];

/// `#handshake<buffer_type_enum seq>` reads as the string "seq".
pub fn attribute(parser: &mut Parser<'_>, name: &str) -> Result<Option<Attribute>> {
    let is_buffer_type = |rest: &str| rest.trim_start().starts_with("buffer_type_enum");
    if name != "handshake" || !parser.rest().strip_prefix('<').is_some_and(is_buffer_type) {
        return Ok(None);
    }
    parser.between("<", ">", |parser| {
        parser.expect_keyword("buffer_type_enum")?;
        Ok(Some(Attribute::string(BUFFER_TYPES[parser.one_of(&BUFFER_TYPES)?])))
    })
}

/// CIRCT's dialect has no types.
pub fn ty(parser: &mut Parser<'_>, name: &str) -> Result<Option<Type>> {
    match name {
        "handshake.channel" | "handshake.control" => Err(dynamatic(parser.span(), name)),
        _ => Ok(None),
    }
}

/// A declaration has no values to take its ports' names from, so they go in `argNames`.
fn function(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let arguments = parser.function_signature(op)?;
    if !arguments.is_empty() {
        let names = arguments.iter().map(|argument| Attribute::string(argument.name));
        op.attributes.set("argNames", Attribute::array(names));
    }
    parser.function_body(op, arguments)
}

/// `%a, %b : type`, for an op whose operands and results all have that type.
fn one_type(parser: &mut Parser<'_>, op: &mut Operation, results: usize) -> Result<()> {
    let (operands, ty) = parser.operands_and_type(op)?;
    parser.add_operands_of(op, &operands, &ty)?;
    parser.add_results(op, std::iter::repeat_n(ty, results));
    Ok(())
}

fn mux(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let select = parser.operand()?;
    let values = parser.list("[", "]", Parser::operand)?;
    let select_type = parser.attributes_and_type(op)?;
    parser.expect(",")?;
    let ty = parser.ty()?;
    parser.add_operand(op, select, &select_type)?;
    parser.add_operands_of(op, &values, &ty)?;
    parser.add_result(op, ty);
    Ok(())
}

fn join(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    let operands = parser.separated(Parser::operand)?;
    let types = parser.attributes_and_types(op)?;
    parser.add_operands(op, &operands, &types)?;
    parser.add_results(op, if name == "sync" { types } else { vec![Type::None] });
    Ok(())
}

fn tuple(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    let (operands, ty) = parser.operands_and_type(op)?;
    let Type::Tuple(elements) = &ty else { return Err(op.error("needs a tuple type")) };
    if name == "pack" {
        parser.add_result(op, ty.clone());
        return parser.add_operands(op, &operands, elements);
    }
    parser.add_results(op, elements.iter().cloned());
    parser.add_operands_of(op, &operands, &ty)
}

/// `[%address] %data, %control : address type, data type`.
fn access(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    let mut operands: Vec<Operand> = parser.list("[", "]", Parser::operand)?;
    let addresses = operands.len();
    operands.push(parser.operand()?);
    parser.expect(",")?;
    operands.push(parser.operand()?);
    let mut types = parser.attributes_and_types(op)?;
    if types.len() != addresses + 1 {
        return Err(
            op.error(format!("needs a type for each address, then one for the {name}'s data"))
        );
    }
    parser.add_result(op, types[addresses].clone());
    parser.add_results(op, types[..addresses].iter().cloned());
    types.push(Type::None);
    parser.add_operands(op, &operands, &types)
}

fn memory(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    for (opening, keyword, attribute) in [("[", "ld", "ldCount"), (",", "st", "stCount")] {
        parser.expect(opening)?;
        parser.expect_keyword(keyword)?;
        parser.expect("=")?;
        op.attributes.set(attribute, Attribute::integer(parser.integer()?));
    }
    parser.expect("]")?;
    if name == "extmemory" {
        parser.between("(", ")", |parser| parser.typed_operands(op))?;
    }
    let operands = parser.list("(", ")", Parser::operand)?;
    if name == "extmemory" {
        return parser.functional_type(op, &operands);
    }
    let declared = parser.attributes_and_type(op)?;
    op.attributes.set("memRefType", Attribute::Type(declared));
    parser.expect(",")?;
    let ty = parser.function_type()?;
    parser.add_results(op, ty.results);
    parser.add_operands(op, &operands, &ty.inputs)
}
