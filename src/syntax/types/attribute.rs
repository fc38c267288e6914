//! Attributes as written. Aliases are expanded, and share their storage.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{FunctionType, Type, dxsa};
use crate::base::Name;
use crate::base::types::{FieldName, Quoted};
use crate::syntax::AffineMap;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Unit,
    /// Not yet checked against its type. `true` and `false` are 1 and 0 of type `i1`.
    Integer(BigInt, Option<Type>),
    /// The literal's text.
    Float(Name, Option<Type>),
    String(Name),
    /// `@name`, or the last name of `@outer::@name`.
    Symbol(Name),
    Type(Type),
    /// `[1, 2]`, and `array<i32: 1, 2>` too.
    Array(Arc<Vec<Attribute>>),
    Dictionary(Arc<Attributes>),
    Dense(Arc<Dense>),
    /// `affine_map<...>` or `affine_set<...>`.
    Affine(Arc<AffineMap>),
    Strided(Arc<Strided>),
    /// What follows the name of a dxsa instruction.
    Dxsa(Arc<Vec<dxsa::Item>>),
    /// The whole text of an attribute that no dialect here knows.
    Opaque(Name),
}

/// `dense<...> : type`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dense {
    /// Every element, row by row, or one that stands for all.
    pub elements: Vec<Attribute>,
    pub ty: Type,
}

/// The layout `strided<[8, 1], offset: 3>`. `None` stands for `?`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strided {
    pub strides: Vec<Option<i64>>,
    pub offset: Option<i64>,
}

impl fmt::Display for Strided {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |number: &Option<i64>| number.map_or("?".into(), |number| number.to_string());
        write!(f, "strided<[{}]", comma_separated(self.strides.iter().map(spell)))?;
        match self.offset {
            Some(0) => f.write_str(">"),
            offset => write!(f, ", offset: {}>", spell(&offset)),
        }
    }
}

/// Named attributes, in source order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(Vec<(Cow<'static, str>, Attribute)>);

impl Attributes {
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().rev().find_map(|(key, value)| (key == name).then_some(value))
    }

    /// Hides any earlier value of that name.
    pub fn set(&mut self, name: impl Into<Cow<'static, str>>, value: Attribute) {
        self.0.reserve_exact(self.0.is_empty().into());
        self.0.push((name.into(), value));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Attribute)> + Clone {
        self.0.iter().map(|(name, value)| (&**name, value))
    }
}

impl Attribute {
    pub fn integer(value: impl Into<BigInt>) -> Self {
        Self::Integer(value.into(), None)
    }

    pub fn string(text: &str) -> Self {
        Self::String(text.into())
    }

    pub fn array(elements: impl IntoIterator<Item = Attribute>) -> Self {
        Self::Array(Arc::new(elements.into_iter().collect()))
    }

    pub fn integers(values: impl IntoIterator<Item = impl Into<BigInt>>) -> Self {
        Self::array(values.into_iter().map(Self::integer))
    }

    pub fn as_integer(&self) -> Option<&BigInt> {
        if let Self::Integer(value, _) = self { Some(value) } else { None }
    }

    pub fn as_i64(&self) -> Option<i64> {
        self.as_integer()?.to_i64()
    }

    pub fn as_usize(&self) -> Option<usize> {
        self.as_integer()?.to_usize()
    }

    pub fn as_str(&self) -> Option<&Name> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_symbol(&self) -> Option<&Name> {
        if let Self::Symbol(name) = self { Some(name) } else { None }
    }

    pub fn as_type(&self) -> Option<&Type> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }

    pub fn as_function_type(&self) -> Option<&FunctionType> {
        if let Self::Type(Type::Function(function)) = self { Some(function) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Attribute]> {
        if let Self::Array(elements) = self { Some(elements) } else { None }
    }

    /// The numbers of an array, or of `dense<...>` with one dimension.
    pub fn as_numbers(&self) -> Option<Vec<i64>> {
        let Self::Dense(dense) = self else {
            return self.as_array()?.iter().map(Self::as_i64).collect();
        };
        let &[Some(count @ ..=0xffff)] = &dense.ty.as_shaped()?.shape[..] else { return None };
        dense.elements.iter().cycle().take(count as usize).map(Self::as_i64).collect()
    }

    /// The type that the attribute states for itself.
    pub fn ty(&self) -> Option<&Type> {
        match self {
            Self::Integer(_, ty) | Self::Float(_, ty) => ty.as_ref(),
            Self::Dense(dense) => Some(&dense.ty),
            _ => None,
        }
    }
}

pub(super) fn comma_separated<I>(items: I) -> impl fmt::Display
where
    I: Iterator<Item: fmt::Display> + Clone,
{
    crate::base::Separated(items, ", ")
}

/// MLIR's spelling.
impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("unit"),
            Self::Integer(bits, Some(Type::Float(_))) => write!(f, "{bits:#x}"),
            Self::Integer(value, _) => value.fmt(f),
            Self::Float(text, _) | Self::Opaque(text) => f.write_str(text),
            Self::String(text) => Quoted(text).fmt(f),
            Self::Symbol(name) => write!(f, "@{}", FieldName(name)),
            Self::Type(ty) => ty.fmt(f),
            Self::Array(elements) => write!(f, "[{}]", comma_separated(elements.iter())),
            Self::Dictionary(attributes) => attributes.fmt(f),
            Self::Dense(dense) => match &dense.elements[..] {
                [splat] => write!(f, "dense<{splat}>"),
                elements => write!(f, "dense<[{}]>", comma_separated(elements.iter())),
            },
            Self::Dxsa(items) => f.write_str(&dxsa::spell(items)),
            Self::Affine(map) => map.fmt(f),
            Self::Strided(layout) => layout.fmt(f),
        }?;
        self.ty().map_or(Ok(()), |ty| write!(f, " : {ty}"))
    }
}

impl fmt::Display for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("{")?;
        for (i, (name, value)) in self.iter().enumerate() {
            write!(f, "{}{} = {value}", if i == 0 { "" } else { ", " }, FieldName(name))?;
        }
        f.write_str("}")
    }
}
