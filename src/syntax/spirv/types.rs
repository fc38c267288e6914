//! Pointers, arrays and structs, and one view of every type that SPIR-V ops take.

use std::fmt;
use std::sync::Arc;

use crate::base::{Name, Separated};
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Shaped, Type};

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum SpirvType {
    Pointer {
        pointee: Type,
        class: Name,
    },
    /// A runtime array has no length. The stride is in bytes.
    Array {
        element: Type,
        length: Option<u64>,
        stride: Option<u64>,
    },
    Struct {
        name: Option<Name>,
        members: Vec<Member>,
        decorations: Vec<Name>,
    },
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub ty: Type,
    /// In bytes.
    pub offset: Option<u64>,
    pub decorations: Vec<Name>,
}

#[derive(Clone, Copy)]
pub enum Shape<'t> {
    Integer(u32),
    Float,
    Vector { element: &'t Type, length: u64 },
    Array { element: &'t Type, length: Option<u64>, stride: Option<u64> },
    Struct(&'t [Member]),
    Pointer { pointee: &'t Type, class: &'t Name },
    Other,
}

impl Type {
    pub fn pointer(pointee: Type, class: Name) -> Self {
        Self::Spirv(Arc::new(SpirvType::Pointer { pointee, class }))
    }

    pub fn shape(&self) -> Shape<'_> {
        match self {
            Self::Integer(width @ 1.., _) => Shape::Integer(*width),
            Self::Float(_) => Shape::Float,
            Self::Vector(vector) => match (&vector.shape[..], &vector.element) {
                (&[Some(length @ 1..)], element @ (Self::Integer(..) | Self::Float(_))) => {
                    Shape::Vector { element, length }
                }
                _ => Shape::Other,
            },
            Self::Spirv(ty) => match &**ty {
                SpirvType::Pointer { pointee, class } => Shape::Pointer { pointee, class },
                &SpirvType::Array { ref element, length, stride } => {
                    Shape::Array { element, length, stride }
                }
                SpirvType::Struct { members, .. } => Shape::Struct(members),
            },
            _ => Shape::Other,
        }
    }

    /// What a pointer points to, and its storage class.
    pub fn as_pointer(&self) -> Option<(&Type, &Name)> {
        match self.shape() {
            Shape::Pointer { pointee, class } => Some((pointee, class)),
            _ => None,
        }
    }

    /// The type of a composite's part, if it has that part.
    pub fn part(&self, index: u64) -> Option<&Type> {
        match self.shape() {
            Shape::Vector { element, length }
            | Shape::Array { element, length: Some(length), .. } => {
                (index < length).then_some(element)
            }
            Shape::Struct(members) => Some(&members.get(usize::try_from(index).ok()?)?.ty),
            _ => None,
        }
    }

    /// A vector's element, and any other type itself.
    pub fn lane(&self) -> &Type {
        if let Shape::Vector { element, .. } = self.shape() { element } else { self }
    }

    /// The same number of lanes, each an `i1`.
    pub fn with_bool_lanes(&self) -> Type {
        let Self::Vector(vector) = self else { return Self::BOOL };
        Self::Vector(Arc::new(Shaped { element: Self::BOOL, ..Shaped::clone(vector) }))
    }
}

/// Images, samplers and matrices stay opaque.
pub fn parse_type(parser: &mut Parser<'_>, name: &str) -> Result<Option<Type>> {
    let read = match name.split_once('.') {
        Some((_, "ptr")) => pointer,
        Some((_, "array")) => sized_array,
        Some((_, "rtarray")) => |parser: &mut Parser<'_>| array(parser, None),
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

impl fmt::Display for SpirvType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pointer { pointee, class } => write!(f, "!spirv.ptr<{pointee}, {class}")?,
            Self::Array { element, length, stride } => {
                match length {
                    Some(length) => write!(f, "!spirv.array<{length} x {element}")?,
                    None => write!(f, "!spirv.rtarray<{element}")?,
                }
                stride.iter().try_for_each(|stride| write!(f, ", stride={stride}"))?;
            }
            Self::Struct { name, members, decorations } => {
                f.write_str("!spirv.struct<")?;
                name.iter().try_for_each(|name| write!(f, "{name}, "))?;
                write!(f, "({})", Separated(members.iter(), ", "))?;
                decorations.iter().try_for_each(|decoration| write!(f, ", {decoration}"))?;
            }
        }
        f.write_str(">")
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let offset = self.offset.map(|offset| Name::from(offset.to_string()));
        let notes: Vec<&Name> = offset.iter().chain(&self.decorations).collect();
        match notes.is_empty() {
            true => self.ty.fmt(f),
            false => write!(f, "{} [{}]", self.ty, Separated(notes.iter(), ", ")),
        }
    }
}
