//! The types of tokens and memories, their bit layout and their spelling in MLIR.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::float::Format;
use super::{Name, bits_to_count};

/// The width of `index` inside a design.
pub const INDEX_WIDTH: u32 = 64;

/// A token's payload is one `Bits` of the type's width, whatever the type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    None,
    Int(u32),
    Index,
    Float(Format),
    Tuple(Arc<Fields>),
    Struct(Arc<Fields>),
}

/// The first field takes the most significant bits.
#[derive(Debug, PartialEq, Eq)]
pub struct Fields {
    /// The hash of `fields`, so that looking a type up costs the same whatever its size.
    digest: u64,
    fields: Vec<Field>,
    width: u32,
}

impl Hash for Fields {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    /// The position of the field's least significant bit.
    pub low: u32,
}

impl Fields {
    fn new(named: impl IntoIterator<Item = (Name, Type)>) -> Arc<Self> {
        let mut fields: Vec<Field> =
            named.into_iter().map(|(name, ty)| Field { name, ty, low: 0 }).collect();
        let mut width = 0u32;
        for field in fields.iter_mut().rev() {
            field.low = width;
            width = width.saturating_add(field.ty.width());
        }
        Arc::new(Self { digest: FxBuildHasher.hash_one(&fields), fields, width })
    }
}

impl Type {
    pub const BOOL: Type = Type::Int(1);

    /// A tuple's fields are named `field0`, `field1`, ...
    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Self {
        let named =
            elements.into_iter().enumerate().map(|(i, ty)| (format!("field{i}").into(), ty));
        Self::Tuple(Fields::new(named))
    }

    pub fn structure(fields: impl IntoIterator<Item = (Name, Type)>) -> Self {
        Self::Struct(Fields::new(fields))
    }

    /// `none` for no bits, and an integer otherwise.
    pub fn of_width(width: u32) -> Self {
        if width == 0 { Self::None } else { Self::Int(width) }
    }

    pub fn width(&self) -> u32 {
        match self {
            Self::None => 0,
            Self::Int(width) => *width,
            Self::Index => INDEX_WIDTH,
            Self::Float(format) => format.width(),
            Self::Tuple(fields) | Self::Struct(fields) => fields.width,
        }
    }

    /// Empty unless this is a tuple or a struct.
    pub fn fields(&self) -> &[Field] {
        match self {
            Self::None | Self::Int(_) | Self::Index | Self::Float(_) => &[],
            Self::Tuple(fields) | Self::Struct(fields) => &fields.fields,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields().iter().find(|field| *field.name == *name)
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Index)
    }

    /// Nothing unless this is a float.
    pub fn format(&self) -> Option<Format> {
        if let Self::Float(format) = self { Some(*format) } else { None }
    }

    /// An integer or a float.
    pub fn is_number(&self) -> bool {
        self.is_integer() || self.format().is_some()
    }
}

/// MLIR's spelling.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let opening = match self {
            Self::None => return f.write_str("none"),
            Self::Int(width) => return write!(f, "i{width}"),
            Self::Index => return f.write_str("index"),
            Self::Float(format) => return format.fmt(f),
            Self::Tuple(_) => "tuple<",
            Self::Struct(_) => "!hw.struct<",
        };
        f.write_str(opening)?;
        for (i, field) in self.fields().iter().enumerate() {
            f.write_str(if i == 0 { "" } else { ", " })?;
            if matches!(self, Self::Struct(_)) {
                write!(f, "{}: ", FieldName(&field.name))?;
            }
            write!(f, "{}", field.ty)?;
        }
        f.write_str(">")
    }
}

/// Displays text as an MLIR string.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("\"")?;
        for byte in self.0.bytes() {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => write!(f, "{}", char::from(byte))?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_str("\"")
    }
}

/// Displays the name of a field, an attribute or a symbol: bare where MLIR allows, else quoted.
pub struct FieldName<'a>(pub &'a str);

impl FieldName<'_> {
    pub fn is_bare(&self) -> bool {
        self.0.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && self.0.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c))
    }
}

impl fmt::Display for FieldName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_bare() { f.write_str(self.0) } else { Quoted(self.0).fmt(f) }
    }
}

/// A memory of static shape, flattened row by row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemoryType {
    pub shape: Vec<u64>,
    pub element: Type,
    /// Whether the source gives no size, so that `shape` is only the most that can be addressed.
    pub open: bool,
}

impl MemoryType {
    /// One row of `size` integers.
    pub fn flat(size: u64, width: u32) -> Self {
        Self { shape: vec![size], element: Type::Int(width), open: false }
    }

    /// The number of elements.
    pub fn size(&self) -> u64 {
        self.shape.iter().fold(1, |size, &extent| size.saturating_mul(extent))
    }

    /// The 64-bit words that a simulator needs for it.
    pub fn words(&self) -> u64 {
        self.size().saturating_mul(self.element.width().div_ceil(64).max(1).into())
    }

    /// The width of an address on a port; 0 for a memory of one element.
    pub fn address_width(&self) -> u32 {
        bits_to_count(self.size())
    }
}

impl fmt::Display for MemoryType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("memref<")?;
        self.shape.iter().try_for_each(|extent| write!(f, "{extent}x"))?;
        write!(f, "{}>", self.element)
    }
}

/// The elements of a memory from `first` to before `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Part {
    pub first: u32,
    pub end: u32,
}
