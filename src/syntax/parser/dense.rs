//! The elements of `dense<...>` and `dense_resource<...>`.

use num_bigint::{BigInt, Sign};

use super::literals::integer_as_float;
use super::{Parser, Result};
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::float::Format;
use crate::base::limits;
use crate::syntax::{Attribute, Dense, Type};

/// What stands inside `dense<...>`, before its type is known.
pub enum DenseLiteral {
    Splat(Attribute),
    /// One list, which fills any shape row by row.
    Elements(Vec<Attribute>),
    /// Lists of lists: their elements, and their shape from the outermost on.
    Rows(Vec<Attribute>, Vec<usize>),
    Bytes(Vec<u8>),
}

impl Parser<'_> {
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
                let mut shape = parser.dense_elements(&mut elements)?;
                shape.reverse();
                Ok(match shape.len() > 1 && !elements.is_empty() {
                    true => DenseLiteral::Rows(elements, shape),
                    false => DenseLiteral::Elements(elements),
                })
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
}

impl DenseLiteral {
    /// The attribute, if the elements fill `ty`.
    fn with_type(self, ty: Type, span: Span) -> Result<Attribute> {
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
            Self::Rows(elements, shape) => {
                // A dimension of 1 moves no element.
                let written = shape.iter().map(|&extent| extent as u64).filter(|&n| n != 1);
                let stated = shaped.shape.iter().flatten().copied().filter(|&n| n != 1);
                written.eq(stated).then_some(elements)
            }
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
