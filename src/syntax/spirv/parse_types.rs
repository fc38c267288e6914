//! The custom forms of pointers, arrays, matrices and structs.

use std::sync::Arc;

use super::{Member, SpirvType};
use crate::base::Name;
use crate::syntax::Type;
use crate::syntax::parser::{Parser, Result};

/// Images and samplers stay opaque.
pub fn parse_type(parser: &mut Parser<'_>, name: &str) -> Result<Option<Type>> {
    let read = match name.split_once('.') {
        Some((_, "ptr")) => pointer,
        Some((_, "array")) => sized_array,
        Some((_, "rtarray")) => |parser: &mut Parser<'_>| array(parser, None),
        Some((_, "matrix")) => matrix,
        Some((_, "struct")) => structure,
        _ => return Ok(None),
    };
    Ok(Some(Type::Spirv(Arc::new(parser.between("<", ">", read)?))))
}

fn pointer(parser: &mut Parser<'_>) -> Result<SpirvType> {
    let pointee = parser.ty()?;
    parser.expect(",")?;
    Ok(SpirvType::Pointer { pointee, class: parser.keyword()?.into() })
}

fn sized_array(parser: &mut Parser<'_>) -> Result<SpirvType> {
    let length = parser.decimal::<std::num::NonZeroU64>()?;
    parser.expect("x")?;
    array(parser, Some(length.get()))
}

fn matrix(parser: &mut Parser<'_>) -> Result<SpirvType> {
    let columns = parser.decimal::<std::num::NonZeroU64>()?.get();
    parser.expect("x")?;
    Ok(SpirvType::Matrix { column: parser.ty()?, columns })
}

fn array(parser: &mut Parser<'_>, length: Option<u64>) -> Result<SpirvType> {
    let element = parser.ty()?;
    let stride = if parser.eat(",") {
        parser.expect_keyword("stride")?;
        parser.expect("=")?;
        Some(parser.number()?)
    } else {
        parser.at("[").then(|| parser.between("[", "]", Parser::number)).transpose()?
    };
    Ok(SpirvType::Array { element, length, stride })
}

fn structure(parser: &mut Parser<'_>) -> Result<SpirvType> {
    let mut name = None;
    if let Some(word) = parser.peek_keyword()
        && let Some(rest) = parser.rest()[word.len()..].trim_start().strip_prefix(',')
        && rest.trim_start().starts_with('(')
    {
        name = Some(parser.name()?);
        parser.expect(",")?;
    }
    let members = match parser.peek() {
        Some(b'(') => parser.list("(", ")", member)?,
        Some(b'>') => Vec::new(),
        _ => parser.separated(member)?,
    };
    Ok(SpirvType::Struct { name, members, decorations: decorations(parser)? })
}

fn member(parser: &mut Parser<'_>) -> Result<Member> {
    let mut member = Member { ty: parser.ty()?, offset: None, decorations: Vec::new() };
    if parser.eat("[") {
        match parser.at_number() {
            true => member.offset = Some(parser.number()?),
            false => member.decorations.push(decoration(parser)?),
        }
        member.decorations.extend(decorations(parser)?);
        parser.expect("]")?;
    }
    Ok(member)
}

/// Each after a comma.
fn decorations(parser: &mut Parser<'_>) -> Result<Vec<Name>> {
    if parser.eat(",") { parser.separated(decoration) } else { Ok(Vec::new()) }
}

fn decoration(parser: &mut Parser<'_>) -> Result<Name> {
    let name = parser.keyword()?;
    Ok(if parser.eat("=") { format!("{name}={}", parser.attribute()?).into() } else { name.into() })
}
