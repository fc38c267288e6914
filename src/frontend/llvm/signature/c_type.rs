//! A C type as the host lays it out, and the type of the token that carries it.

use crate::base::Name;
use crate::base::float::Format;
use crate::base::types::Type;
use crate::syntax::llvm;

#[derive(Clone, Debug, PartialEq)]
pub struct CType {
    /// What `sizeof` gives, and 0 for an array of unknown length.
    pub bytes: u64,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Also `bool`, which is 1 wide, an enum, and a union as its bytes.
    Integer {
        width: u32,
        is_signed: bool,
    },
    Float(Format),
    /// Also a parameter that was declared as an array, which the IR passes as a pointer.
    Array {
        element: Box<CType>,
        length: Option<u64>,
    },
    /// The members of its bases come first.
    Struct(Vec<Member>),
    /// Also a reference. It has no target for `void`, for a function, and inside a struct.
    Pointer(Option<Box<CType>>),
    /// A reference to an `hls::stream`, or an array of them.
    Stream {
        token: Box<CType>,
        length: Option<u64>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: Name,
    pub bit_offset: u64,
    /// A bit field is an integer of its width.
    pub ty: CType,
}

impl CType {
    pub fn integer(width: u32, bytes: u64) -> Self {
        Self { bytes, kind: Kind::Integer { width, is_signed: false } }
    }

    /// What can be said without debug information.
    pub fn guessed(ty: &llvm::Type) -> Self {
        match ty.kind {
            llvm::Kind::Float(format) => Self { bytes: ty.bytes, kind: Kind::Float(format) },
            llvm::Kind::Pointer => Self { bytes: ty.bytes, kind: Kind::Pointer(None) },
            _ => Self::integer(ty.width().try_into().unwrap_or(u32::MAX), ty.bytes),
        }
    }

    pub fn token(&self) -> Type {
        match &self.kind {
            Kind::Integer { width, .. } => Type::Int(*width),
            Kind::Float(format) => Type::Float(*format),
            Kind::Pointer(_) | Kind::Stream { .. } => Type::Int(64),
            Kind::Array { element, length } => {
                Type::tuple(std::iter::repeat_n(element.token(), length.unwrap_or(0) as usize))
            }
            Kind::Struct(members) => {
                let fields = members.iter().map(|member| (member.name.clone(), member.ty.token()));
                Type::structure(fields.filter(|(_, ty)| ty.width() > 0))
            }
        }
    }
}
