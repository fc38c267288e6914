//! Types as written, and the attributes, which hold types and are held by them. Aliases are
//! expanded, and share their storage.

mod attribute;
pub mod dxsa;
pub mod spirv;

use std::fmt;
use std::sync::Arc;

use self::attribute::comma_separated;
pub use self::attribute::{Attribute, Attributes, Dense, Strided};
use self::spirv::SpirvType;
use crate::base::Name;
use crate::base::types::FieldName;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    None,
    Index,
    /// The width is within the limit, and may be 0.
    Integer(u32, Signedness),
    /// Such as `f32`.
    Float(Name),
    Tuple(Arc<Vec<Type>>),
    /// `!hw.struct`.
    Struct(Arc<Vec<(Name, Type)>>),
    Function(Arc<FunctionType>),
    MemRef(Arc<Shaped>),
    Vector(Arc<Shaped>),
    Tensor(Arc<Shaped>),
    Spirv(Arc<SpirvType>),
    /// The whole text of a type that no dialect here knows.
    Opaque(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shaped {
    /// `None` stands for `?`, and alone for `*`.
    pub shape: Vec<Option<u64>>,
    pub element: Type,
    /// A memref's layout and memory space, or a tensor's encoding.
    pub attributes: Vec<Attribute>,
}

impl Type {
    pub const BOOL: Type = Type::int(1);

    pub const fn int(width: u32) -> Self {
        Self::Integer(width, Signedness::Signless)
    }

    /// The type with `iN` for `siN` and `uiN`, also as the elements of a memref or a vector.
    pub fn signless(&self) -> Self {
        let elements =
            |shaped: &Shaped| Shaped { element: shaped.element.signless(), ..shaped.clone() };
        match self {
            Self::Integer(width, _) => Self::int(*width),
            Self::MemRef(shaped) => Self::MemRef(elements(shaped).into()),
            Self::Vector(shaped) => Self::Vector(elements(shaped).into()),
            other => other.clone(),
        }
    }

    /// The same number of lanes, each an `i1`.
    pub fn with_bool_lanes(&self) -> Type {
        let Self::Vector(vector) = self else { return Self::BOOL };
        Self::Vector(Arc::new(Shaped { element: Self::BOOL, ..Shaped::clone(vector) }))
    }

    pub fn as_shaped(&self) -> Option<&Shaped> {
        match self {
            Self::MemRef(shaped) | Self::Vector(shaped) | Self::Tensor(shaped) => Some(shaped),
            _ => None,
        }
    }
}

/// MLIR's spelling.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("none"),
            Self::Index => f.write_str("index"),
            Self::Integer(width, Signedness::Signless) => write!(f, "i{width}"),
            Self::Integer(width, Signedness::Signed) => write!(f, "si{width}"),
            Self::Integer(width, Signedness::Unsigned) => write!(f, "ui{width}"),
            Self::Float(text) | Self::Opaque(text) => f.write_str(text),
            Self::Tuple(elements) => write!(f, "tuple<{}>", comma_separated(elements.iter())),
            Self::Struct(fields) => {
                let fields = fields.iter().map(|(name, ty)| format!("{}: {ty}", FieldName(name)));
                write!(f, "!hw.struct<{}>", comma_separated(fields))
            }
            Self::Function(function) => function.fmt(f),
            Self::MemRef(shaped) => write!(f, "memref<{shaped}>"),
            Self::Vector(shaped) => write!(f, "vector<{shaped}>"),
            Self::Tensor(shaped) => write!(f, "tensor<{shaped}>"),
            Self::Spirv(ty) => ty.fmt(f),
        }
    }
}

impl fmt::Display for FunctionType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}) -> ", comma_separated(self.inputs.iter()))?;
        match &self.results[..] {
            [only] if !matches!(only, Type::Function(_)) => only.fmt(f),
            results => write!(f, "({})", comma_separated(results.iter())),
        }
    }
}

impl fmt::Display for Shaped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for extent in &self.shape {
            match extent {
                Some(extent) => write!(f, "{extent}x")?,
                None => f.write_str("?x")?,
            }
        }
        self.element.fmt(f)?;
        self.attributes.iter().try_for_each(|attribute| write!(f, ", {attribute}"))
    }
}
