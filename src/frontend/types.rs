//! Written types and constants to those that a design can hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::float::Format;
use crate::base::limits;
use crate::base::types::{MemoryType, Type};
use crate::graph::ParamKind;
use crate::syntax::{self, Attribute};

type Result<T> = std::result::Result<T, Diagnostic>;

/// `why` is such as "is not a memref".
pub fn type_error(ty: &syntax::Type, span: Span, why: &str) -> Diagnostic {
    Diagnostic::error(span, format!("the type `{}` {why}", excerpt(ty)))
}

/// The type of a token or a value. Signed and unsigned integers become plain ones.
pub fn token_type(ty: &syntax::Type, span: Span) -> Result<Type> {
    TypeCache::default().convert(ty, span)
}

/// Converts each alias once, so that many channels of one large type cost no more than one.
#[derive(Default)]
pub struct TypeCache {
    /// By the address of the tuple's or struct's fields, which the tree keeps alive.
    aggregates: FxHashMap<usize, Type>,
    /// A type that is written out again and again shares one list of fields too.
    distinct: FxHashSet<Type>,
}

impl TypeCache {
    pub fn token(&mut self, ty: &syntax::Type, span: Span) -> Result<Type> {
        let address = match ty {
            syntax::Type::Tuple(elements) => Arc::as_ptr(elements).addr(),
            syntax::Type::Struct(fields) => Arc::as_ptr(fields).addr(),
            _ => return self.convert(ty, span),
        };
        if let Some(known) = self.aggregates.get(&address) {
            return Ok(known.clone());
        }
        let converted = self.convert(ty, span)?;
        let converted = self.distinct.get(&converted).cloned().unwrap_or(converted);
        self.distinct.insert(converted.clone());
        self.aggregates.insert(address, converted.clone());
        Ok(converted)
    }

    pub fn param_kind(&mut self, ty: &syntax::Type, span: Span) -> Result<ParamKind> {
        match ty {
            syntax::Type::MemRef(_) => param_kind(ty, span),
            _ => self.token(ty, span).map(ParamKind::Channel),
        }
    }

    fn convert(&mut self, ty: &syntax::Type, span: Span) -> Result<Type> {
        let refuse = |why: &str| type_error(ty, span, why);
        let converted = match ty {
            syntax::Type::None => Type::None,
            syntax::Type::Index => Type::Index,
            syntax::Type::Integer(0, _) => {
                return Err(
                    refuse("has no bits").with_help("a token without data has the type `none`")
                );
            }
            syntax::Type::Integer(width, _) => Type::Int(*width),
            syntax::Type::Tuple(elements) => Type::tuple(
                elements.iter().map(|ty| self.token(ty, span)).collect::<Result<Vec<_>>>()?,
            ),
            syntax::Type::Struct(fields) => {
                let fields =
                    fields.iter().map(|(name, ty)| Ok((name.clone(), self.token(ty, span)?)));
                Type::structure(fields.collect::<Result<Vec<_>>>()?)
            }
            syntax::Type::Float(name) => Type::Float(float_format(name, span)?),
            syntax::Type::Tensor(_) => {
                return Err(refuse("is not supported").with_help(syntax::bufferize_help()));
            }
            _ => return Err(refuse("is not supported here")),
        };
        if converted.width() > limits::TOKEN_WIDTH {
            return Err(refuse(&format!("has more than {} bits", limits::TOKEN_WIDTH)));
        }
        Ok(converted)
    }
}

/// A memref of static shape, laid out row by row.
pub fn memory_type(ty: &syntax::Type, span: Span) -> Result<MemoryType> {
    let refuse = |why: &str| type_error(ty, span, why);
    let syntax::Type::MemRef(shaped) = ty else { return Err(refuse("is not a memref")) };
    let shape: Option<Vec<u64>> = shaped.shape.iter().copied().collect();
    let shape = shape.ok_or_else(|| refuse("has a dynamic shape, which is not supported"))?;
    if !shaped.attributes.iter().all(is_memory_space) {
        return Err(refuse("has a layout, but only plain row-by-row memrefs are supported"));
    }
    checked_memory(
        MemoryType { shape, element: token_type(&shaped.element, span)?, open: false },
        ty,
        span,
    )
}

pub fn is_memory_space(attribute: &Attribute) -> bool {
    match attribute {
        Attribute::Opaque(text) => text.starts_with('#'),
        other => matches!(other, Attribute::Integer(..) | Attribute::String(_)),
    }
}

/// `memory`, which holds a memref of type `ty`, if it has bits and is within the limit.
pub fn checked_memory(memory: MemoryType, ty: &syntax::Type, span: Span) -> Result<MemoryType> {
    let refuse = |why: &str| type_error(ty, span, why);
    if memory.size() == 0 || memory.element.width() == 0 {
        return Err(refuse("holds no bits"));
    }
    if memory.size() > limits::EXTERNAL_MEMORY_ELEMENTS {
        return Err(refuse(&format!(
            "has more than {} elements",
            limits::EXTERNAL_MEMORY_ELEMENTS
        )));
    }
    Ok(memory)
}

/// The type of the top's argument `name`, with an open first dimension as `--size` gives it.
pub fn sized(
    ty: &syntax::Type,
    (name, span): (&str, Span),
    sizes: &BTreeMap<String, u64>,
) -> Result<syntax::Type> {
    let syntax::Type::MemRef(shaped) = ty else { return Ok(ty.clone()) };
    let refuse = |why: &str| {
        Diagnostic::error(span, format!("the type `{}` of `{}` {why}", excerpt(ty), excerpt(name)))
    };
    let mut shaped = syntax::Shaped::clone(shaped);
    if shaped.shape.iter().skip(1).any(Option::is_none) {
        return Err(refuse("has a dynamic shape beyond its first dimension").with_help(
            "--size gives only the first: call this function from one that has fixed shapes, through `memref.cast`",
        ));
    }
    match (shaped.shape.first_mut(), sizes.get(name)) {
        (Some(first @ None), Some(&size)) => *first = Some(size),
        (Some(None), None) => {
            let help = format!("give its first dimension with --size {}=N", excerpt(name));
            return Err(refuse("has a dynamic shape").with_help(help));
        }
        (Some(Some(first)), Some(size)) if first != size => {
            return Err(refuse(&format!(
                "has a fixed shape, which --size cannot change to {size}"
            )));
        }
        _ => {}
    }
    Ok(syntax::Type::MemRef(shaped.into()))
}

/// `memory_type` for a memory inside the design, which has tighter limits.
pub fn local_memory_type(ty: &syntax::Type, span: Span) -> Result<MemoryType> {
    let memory = memory_type(ty, span)?;
    check_local_memory(&memory, span)?;
    Ok(memory)
}

pub fn check_local_memory(memory: &MemoryType, span: Span) -> Result<()> {
    let (elements, bits) = (limits::MEMORY_ELEMENTS, limits::MEMORY_BITS);
    if memory.size() > elements || memory.size() * u64::from(memory.element.width()) > bits {
        let message =
            format!("a memory inside the design has at most {elements} elements and {bits} bits");
        return Err(Diagnostic::error(span, message).with_help("pass it as an argument"));
    }
    Ok(())
}

/// A memory for a memref, and a channel for any other type.
pub fn param_kind(ty: &syntax::Type, span: Span) -> Result<ParamKind> {
    match ty {
        syntax::Type::MemRef(_) => memory_type(ty, span).map(ParamKind::Memory),
        _ => token_type(ty, span).map(ParamKind::Channel),
    }
}

/// An integer that fits `width` bits as signed or as unsigned.
pub fn constant(attribute: &Attribute, width: u32, span: Span) -> Result<Bits> {
    let refuse = |why: String| Diagnostic::error(span, format!("`{}` {why}", excerpt(attribute)));
    match attribute {
        Attribute::Integer(value, _) => Bits::fitting(width, value).ok_or_else(|| {
            refuse(format!("does not fit in {}", crate::base::count(width as usize, "bit")))
        }),
        _ => Err(refuse("is not an integer".into())),
    }
}

/// `constant`, or a float where `ty` is one.
pub fn typed_constant(attribute: &Attribute, ty: &Type, span: Span) -> Result<Bits> {
    match ty.format() {
        Some(format) => float_constant(attribute, format, span),
        None => constant(attribute, ty.width(), span),
    }
}

/// Every element of a memory from `dense<...>`; empty when all are zero.
pub fn contents(attribute: &Attribute, ty: &MemoryType, span: Span) -> Result<Arc<[Bits]>> {
    let size = ty.size() as usize;
    let elements = match attribute {
        Attribute::Dense(dense) if [1, size].contains(&dense.elements.len()) => &dense.elements,
        _ => {
            let message = format!("expected `dense<...>` with the {size} elements of `{ty}`");
            return Err(Diagnostic::error(span, message));
        }
    };
    let elements = elements.iter().map(|element| typed_constant(element, &ty.element, span));
    let elements = elements.collect::<Result<Vec<_>>>()?;
    let kept = if elements.iter().all(Bits::is_zero) { 0 } else { size };
    Ok(elements.iter().cycle().take(kept).cloned().collect())
}

/// The format of a float type as it is written.
fn float_format(name: &str, span: Span) -> Result<Format> {
    Format::named(name).ok_or_else(|| {
        Diagnostic::error(span, format!("the type `{}` is not supported", excerpt(name)))
            .with_help("the floating-point types are `f16`, `bf16`, `f32` and `f64`")
    })
}

/// A decimal number, or an integer that holds the bits.
fn float_constant(attribute: &Attribute, format: Format, span: Span) -> Result<Bits> {
    let value = match attribute {
        Attribute::Float(text, _) => format.parse_literal(text),
        Attribute::Integer(bits, _) => Bits::fitting(format.width(), bits),
        _ => None,
    };
    value.ok_or_else(|| {
        Diagnostic::error(span, format!("`{}` is no value of type `{format}`", excerpt(attribute)))
    })
}
