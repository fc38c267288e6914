//! SPIR-V's pointers, arrays, matrices and structs, and one view of every type that its ops take.

use std::fmt;
use std::sync::Arc;

use crate::base::float::Format;
use crate::base::{Name, Separated};
use crate::syntax::Type;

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
    /// Its shape is that of an array of its columns.
    Matrix {
        column: Type,
        columns: u64,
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
    Float(Format),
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
            Self::Float(name) => Format::named(name).map_or(Shape::Other, Shape::Float),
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
                SpirvType::Matrix { column, columns } => {
                    Shape::Array { element: column, length: Some(*columns), stride: None }
                }
                SpirvType::Struct { members, .. } => Shape::Struct(members),
            },
            _ => Shape::Other,
        }
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::Spirv(ty) if matches!(**ty, SpirvType::Matrix { .. }))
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
            Self::Matrix { column, columns } => write!(f, "!spirv.matrix<{columns} x {column}")?,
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
