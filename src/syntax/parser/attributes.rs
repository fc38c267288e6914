//! Attributes and locations.

use num_bigint::{BigInt, Sign};
use rustc_hash::FxHashSet;

use super::literals::hex_byte;
use super::types::names_type;
use super::{Parser, Result};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::float::Format;
use crate::base::limits;
use crate::syntax::{Attribute, Attributes, Dense, Operation, Strided, Type};

/// What stands inside `dense<...>`, before its type is known.
pub enum DenseLiteral {
    Splat(Attribute),
    Elements(Vec<Attribute>),
    Bytes(Vec<u8>),
}

impl Parser<'_> {
    /// An attribute, with the `: type` that follows a number, a string or `dense<...>`.
    pub fn attribute(&mut self) -> Result<Attribute> {
        self.nested(Self::any_attribute)
    }

    /// An optional `{name = value, ...}`, added to the op's attributes.
    pub fn attributes(&mut self, op: &mut Operation) -> Result<()> {
        if self.at("{") { self.dictionary(&mut op.attributes) } else { Ok(()) }
    }

    /// An optional `attributes {name = value, ...}`.
    pub fn keyword_attributes(&mut self, op: &mut Operation) -> Result<()> {
        if self.eat_keyword("attributes") { self.dictionary(&mut op.attributes) } else { Ok(()) }
    }

    pub(super) fn dictionary(&mut self, attributes: &mut Attributes) -> Result<()> {
        let mut seen = FxHashSet::default();
        let entries = self.list("{", "}", |parser| {
            let start = parser.span();
            let name = parser.name()?;
            if !seen.insert(name.clone()) {
                let message = format!("the attribute `{}` is given twice", excerpt(&name));
                return Err(Diagnostic::error(parser.span_from(start), message));
            }
            if seen.len() > limits::DICTIONARY_ENTRIES {
                let most = limits::DICTIONARY_ENTRIES;
                let message = format!("this dictionary has more than {most} entries");
                return Err(Diagnostic::error(start, message));
            }
            let value = if parser.eat("=") { parser.attribute()? } else { Attribute::Unit };
            attributes.set(name.to_string(), value);
            Ok(())
        });
        entries.map(drop)
    }

    /// Skips an optional `loc(...)`: messages name places in the file that was read.
    pub fn location(&mut self) -> Result<()> {
        if !self.eat_keyword("loc") {
            return Ok(());
        }
        if self.at("(") { self.skip_brackets() } else { Err(self.expected("`(`")) }
    }

    /// A number, `true` or `false`, without a type after it.
    pub fn scalar(&mut self) -> Result<Attribute> {
        if self.peek_keyword().is_some() {
            let value = self.one_of(&["false", "true"])?;
            return Ok(Attribute::Integer(value.into(), Some(Type::BOOL)));
        }
        Ok(match self.at_number().then(|| self.eat_float()).flatten() {
            Some(text) => Attribute::Float(text, None),
            None => Attribute::integer(self.integer()?),
        })
    }

    fn any_attribute(&mut self) -> Result<Attribute> {
        Ok(match self.peek() {
            Some(b'[') => Attribute::Array(self.list("[", "]", Self::attribute)?.into()),
            Some(b'{') => {
                let mut attributes = Attributes::default();
                self.dictionary(&mut attributes)?;
                Attribute::Dictionary(attributes.into())
            }
            Some(b'"') => {
                let text = self.string()?;
                self.type_suffix()?;
                Attribute::String(text)
            }
            Some(b'@') => {
                let mut name = self.symbol()?;
                while self.eat("::") {
                    name = self.symbol()?;
                }
                Attribute::Symbol(name)
            }
            Some(b'#') => self.dialect_attribute()?,
            Some(b'!' | b'(') => Attribute::Type(self.ty()?),
            Some(b'-' | b'0'..=b'9') => self.typed_number()?,
            _ => self.keyword_attribute()?,
        })
    }

    fn typed_number(&mut self) -> Result<Attribute> {
        let (start, is_hexadecimal) = (self.span(), self.at("0x"));
        Ok(match (self.scalar()?, self.type_suffix()?) {
            (Attribute::Integer(..), Some(Type::Float(_))) if !is_hexadecimal => {
                return Err(integer_as_float(start));
            }
            (Attribute::Integer(value, _), ty) => Attribute::Integer(value, ty),
            (Attribute::Float(text, _), ty) => Attribute::Float(text, ty),
            (other, _) => other,
        })
    }

    fn type_suffix(&mut self) -> Result<Option<Type>> {
        self.eat(":").then(|| self.ty()).transpose()
    }

    fn keyword_attribute(&mut self) -> Result<Attribute> {
        let start = self.span();
        match self.peek_keyword().unwrap_or_default() {
            "true" | "false" => self.scalar(),
            "unit" => self.keyword().map(|_| Attribute::Unit),
            "loc" => self.location().map(|()| Attribute::Opaque("loc(unknown)".into())),
            "array" => self.typed_array(),
            "strided" => self.strided(),
            "dense" | "dense_resource" => {
                let literal = self.dense_literal()?;
                let ty = self.colon_type()?;
                self.typed_dense(literal, ty, start)
            }
            "affine_map" | "affine_set" => {
                let name = self.keyword()?;
                if let Some(dialect) = self.dialect_of("affine")
                    && let Some(attribute) = (dialect.attribute)(self, name)?
                {
                    return Ok(attribute);
                }
                self.opaque(start).map(Attribute::Opaque)
            }
            "sparse" | "distinct" => {
                self.keyword()?;
                if self.at("[") {
                    self.skip_brackets()?;
                }
                let text = self.opaque(start)?;
                self.type_suffix().map(|_| Attribute::Opaque(text))
            }
            word if names_type(word) => self.ty().map(Attribute::Type),
            _ => Err(self.expected("an attribute")),
        }
    }

    fn dialect_attribute(&mut self) -> Result<Attribute> {
        let start = self.span();
        let name = self.sigil_name("#")?;
        if let Some((attribute, extent)) = self.attribute_aliases.get(name).cloned() {
            self.expand_alias(extent, start)?;
            return Ok(attribute);
        }
        if let Some(dialect) = self.dialect_of(name)
            && let Some(attribute) = (dialect.attribute)(self, name)?
        {
            return Ok(attribute);
        }
        let text = self.opaque_unless_alias(name, start)?;
        self.type_suffix().map(|_| Attribute::Opaque(text))
    }

    fn typed_array(&mut self) -> Result<Attribute> {
        self.keyword()?;
        self.between("<", ">", |parser| {
            parser.ty()?;
            let elements = if parser.eat(":") { parser.separated(Self::scalar)? } else { vec![] };
            Ok(Attribute::Array(elements.into()))
        })
    }

    fn strided(&mut self) -> Result<Attribute> {
        let entry = |parser: &mut Self| (!parser.eat("?")).then(|| parser.number()).transpose();
        self.keyword()?;
        self.between("<", ">", |parser| {
            let (strides, mut offset) = (parser.list("[", "]", entry)?, Some(0));
            if parser.eat(",") {
                parser.expect_keyword("offset")?;
                parser.expect(":")?;
                offset = entry(parser)?;
            }
            Ok(Attribute::Strided(Strided { strides, offset }.into()))
        })
    }

    /// `dense<...>` or `dense_resource<...>`, without the type after it.
    pub fn dense_literal(&mut self) -> Result<DenseLiteral> {
        if self.eat_keyword("dense_resource") {
            return self.between("<", ">", Self::resource).map(DenseLiteral::Bytes);
        }
        self.expect_keyword("dense")?;
        self.between("<", ">", |parser| match parser.peek() {
            Some(b'"') => parser.hex_string().map(DenseLiteral::Bytes),
            Some(b'>') => Ok(DenseLiteral::Elements(Vec::new())),
            Some(b'[') => {
                let mut elements = Vec::new();
                parser.dense_elements(&mut elements)?;
                Ok(DenseLiteral::Elements(elements))
            }
            _ => parser.scalar().map(DenseLiteral::Splat),
        })
    }

    /// `literal`, which was read from `start` on, with its type.
    pub fn typed_dense(&self, literal: DenseLiteral, ty: Type, start: Span) -> Result<Attribute> {
        if ty.as_shaped().is_some_and(|shaped| matches!(shaped.element, Type::Float(_))) {
            let text = self.source(self.span_from(start));
            let elements = text.split('>').next().unwrap_or_default().split(['<', '[', ']', ',']);
            if elements.map(str::trim).any(|word| word.parse::<i128>().is_ok_and(|n| n != 0)) {
                return Err(integer_as_float(start));
            }
        }
        literal.with_type(ty, start)
    }

    /// Gives the shape of the rows read, innermost first.
    fn dense_elements(&mut self, elements: &mut Vec<Attribute>) -> Result<Vec<usize>> {
        let start = self.span();
        if !self.at("[") {
            elements.push(self.scalar()?);
            return Ok(Vec::new());
        }
        let mut row_shape = None;
        let rows = self.list("[", "]", |parser| {
            let shape = parser.nested(|parser| parser.dense_elements(elements))?;
            match row_shape.get_or_insert_with(|| shape.clone()) == &shape {
                true => Ok(()),
                false => Err(Diagnostic::error(start, "the rows of this list differ in length")),
            }
        })?;
        Ok(row_shape.into_iter().flatten().chain([rows.len()]).collect())
    }

    pub(super) fn hex_string(&mut self) -> Result<Vec<u8>> {
        let start = self.span();
        let text = self.string()?;
        let bytes = text.strip_prefix("0x").and_then(|digits| {
            digits.as_bytes().chunks(2).map(|pair| hex_byte(pair[0], *pair.get(1)?)).collect()
        });
        bytes.ok_or_else(|| Diagnostic::error(start, "expected `0x` and pairs of hex digits"))
    }
}

/// An integer of a float type is its bits, which nobody means by a decimal one.
fn integer_as_float(span: Span) -> Diagnostic {
    Diagnostic::error(span, "a float is not written as a decimal integer")
        .with_help("add a point, as in `1.0`, or give its bits, as in `0x3f800000`")
}

impl DenseLiteral {
    /// The attribute, if the elements fill `ty`.
    pub fn with_type(self, ty: Type, span: Span) -> Result<Attribute> {
        let shaped = ty.as_shaped();
        let size = shaped.and_then(|shaped| {
            shaped.shape.iter().try_fold(1u64, |size, extent| size.checked_mul((*extent)?))
        });
        let most = limits::FILE_LIST_ENTRIES as u64;
        if !matches!(self, Self::Splat(_)) && size.is_some_and(|size| size > most) {
            return Err(Diagnostic::error(span, format!("this has more than {most} elements")));
        }
        let elements = shaped.zip(size).and_then(|(shaped, size)| match self {
            Self::Splat(element) => Some(vec![element]),
            Self::Elements(elements) => (elements.len() as u64 == size).then_some(elements),
            Self::Bytes(bytes) => decode(&bytes, &shaped.element, size as usize),
        });
        let misfit =
            || Diagnostic::error(span, format!("these elements do not fill `{}`", excerpt(&ty)));
        let elements = elements.ok_or_else(misfit)?;
        Ok(Attribute::Dense(Dense { elements, ty }.into()))
    }
}

/// Elements are little-endian and take whole bytes, except that `i1` may be packed by eights.
fn decode(bytes: &[u8], element: &Type, size: usize) -> Option<Vec<Attribute>> {
    let stride = match element {
        Type::Integer(1, _) if bytes.len() == size.div_ceil(8) => {
            return Some(
                (0..size).map(|i| Attribute::integer(bytes[i / 8] >> (i % 8) & 1)).collect(),
            );
        }
        Type::Integer(1, _) if bytes == [0xff] => return Some(vec![Attribute::integer(1)]),
        Type::Integer(width, _) => width.div_ceil(8) as usize,
        Type::Index => 8,
        Type::Float(name) if Format::named(name).is_some() => {
            Format::named(name)?.width() as usize / 8
        }
        _ => bytes.len().checked_div(size)?,
    };
    let fills = stride > 0 && (bytes.len() == stride || bytes.len() == stride * size);
    let element = |bytes| Attribute::integer(BigInt::from_bytes_le(Sign::Plus, bytes));
    fills.then(|| bytes.chunks(stride).map(element).collect())
}
