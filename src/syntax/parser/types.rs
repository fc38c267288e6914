//! Types.

use std::sync::Arc;

use super::{Extent, Parser, Result};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::{Name, limits};
use crate::syntax::{Attribute, FunctionType, Shaped, Signedness, Type};

impl Parser<'_> {
    pub fn ty(&mut self) -> Result<Type> {
        let (outer, start) = (self.open_type, self.span());
        self.open_type.get_or_insert((start, self.extent.parts));
        // A long name at the very end adds parts that no later level would see.
        let ty = self.nested(Self::any_type).and_then(|ty| {
            self.grow(Extent::default(), start)?;
            Ok(ty)
        });
        self.open_type = outer;
        ty
    }

    /// `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// One or more types between commas.
    pub fn types(&mut self) -> Result<Vec<Type>> {
        self.separated(Self::ty)
    }

    /// What follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Vec<Type>> {
        if self.at("(") { self.list("(", ")", Self::ty) } else { Ok(vec![self.ty()?]) }
    }

    /// `(inputs) -> results`.
    pub fn function_type(&mut self) -> Result<FunctionType> {
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok(FunctionType { inputs, results: self.result_types()? })
    }

    fn any_type(&mut self) -> Result<Type> {
        if self.at("(") {
            return Ok(Type::Function(self.function_type()?.into()));
        }
        if self.at("!") {
            return self.dialect_type();
        }
        let start = self.span();
        let Some(word) = self.peek_keyword().filter(|word| names_type(word)) else {
            return Err(self.expected("a type"));
        };
        self.advance(word.len());
        Ok(match word {
            "none" => Type::None,
            "index" => Type::Index,
            "tuple" => Type::Tuple(self.list("<", ">", Self::ty)?.into()),
            "memref" => Type::MemRef(self.shaped()?),
            "vector" => Type::Vector(self.shaped()?),
            "tensor" => Type::Tensor(self.shaped()?),
            "complex" => Type::Opaque(self.opaque(start)?),
            _ => match integer_name(word) {
                Some((digits, sign)) => Type::Integer(width(digits, self.span_from(start))?, sign),
                None => Type::Float(word.into()),
            },
        })
    }

    fn shaped(&mut self) -> Result<Arc<Shaped>> {
        self.expect("<")?;
        let mut shape = Vec::new();
        while self.at_number() || self.at("?") || self.at("*") || self.at("[") {
            shape.push(self.nested(Self::extent_of_dimension)?);
            self.expect("x")?;
        }
        let element = self.ty()?;
        let mut attributes =
            if self.eat(",") { self.separated(Self::attribute)? } else { Vec::new() };
        // To MLIR, the identity layout and none at all are the same type.
        attributes.retain(
            |layout| !matches!(layout, Attribute::Affine(map) if map.is_identity(shape.len())),
        );
        self.expect(">")?;
        Ok(Arc::new(Shaped { shape, element, attributes }))
    }

    fn extent_of_dimension(&mut self) -> Result<Option<u64>> {
        if self.at("[") {
            return self.skip_brackets().map(|()| None);
        }
        if self.eat("?") || self.eat("*") { Ok(None) } else { self.decimal().map(Some) }
    }

    fn dialect_type(&mut self) -> Result<Type> {
        let start = self.span();
        let name = self.sigil_name("!")?;
        if name == "hw.struct" {
            return self.struct_type(start);
        }
        if let Some((ty, extent)) = self.type_aliases.get(name).cloned() {
            self.expand_alias(extent, start)?;
            return Ok(ty);
        }
        if let Some(dialect) = self.dialect_of(name)
            && let Some(ty) = (dialect.ty)(self, name)?
        {
            return Ok(ty);
        }
        self.opaque_unless_alias(name, start).map(Type::Opaque)
    }

    fn struct_type(&mut self, start: Span) -> Result<Type> {
        let fields = self.list("<", ">", |parser| Ok((parser.name()?, parser.colon_type()?)))?;
        let mut seen = rustc_hash::FxHashSet::default();
        if let Some((name, _)) = fields.iter().find(|(name, _)| !seen.insert(name)) {
            let message = format!("this struct has two fields named `{}`", excerpt(name));
            return Err(Diagnostic::error(self.span_from(start), message));
        }
        Ok(Type::Struct(fields.into()))
    }

    /// A name with neither a dialect nor parameters can only be an alias.
    pub(super) fn opaque_unless_alias(&mut self, name: &str, start: Span) -> Result<Name> {
        if !name.contains('.') && !self.at("<") {
            let span = self.span_from(start);
            let message = format!("the alias `{}` is not defined", excerpt(self.source(span)));
            return Err(Diagnostic::error(span, message));
        }
        self.opaque(start)
    }

    /// The text from `start` to the end of the `<...>` that comes next, if one does.
    pub(super) fn opaque(&mut self, start: Span) -> Result<Name> {
        if self.at("<") {
            self.skip_brackets()?;
        }
        Ok(self.source(self.span_from(start)).into())
    }
}

pub(super) fn names_type(word: &str) -> bool {
    let float = || {
        let after_prefix = ["f", "bf", "tf"].iter().find_map(|prefix| word.strip_prefix(prefix));
        after_prefix.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    integer_name(word).is_some()
        || matches!(word, "none" | "index" | "tuple" | "memref" | "vector" | "tensor" | "complex")
        || float()
}

fn integer_name(word: &str) -> Option<(&str, Signedness)> {
    let (digits, signedness) = match word.as_bytes() {
        [b'i', ..] => (&word[1..], Signedness::Signless),
        [b's', b'i', ..] => (&word[2..], Signedness::Signed),
        [b'u', b'i', ..] => (&word[2..], Signedness::Unsigned),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some((digits, signedness))
}

fn width(digits: &str, span: Span) -> Result<u32> {
    digits.parse().ok().filter(|&width| width <= limits::INTEGER_WIDTH).ok_or_else(|| {
        Diagnostic::error(span, format!("an integer has at most {} bits", limits::INTEGER_WIDTH))
    })
}
