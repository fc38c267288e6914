//! Attributes and locations.

use rustc_hash::FxHashSet;

use super::literals::integer_as_float;
use super::types::names_type;
use super::{Parser, Result};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::limits;
use crate::syntax::{Attribute, Attributes, Operation, Strided, Type};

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
}
