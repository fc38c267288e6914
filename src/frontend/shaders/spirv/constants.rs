//! The scalars of a constant.

use super::scalars;
use super::symbols::Symbols;
use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::frontend::shaders::Result;
use crate::frontend::types::typed_constant;
use crate::syntax::spirv::{Form, Shape};
use crate::syntax::{Attribute, Operation, Type};

/// `value`, which `op` gives, as a value of type `ty`. A symbol stands for the default value of a
/// specialization constant.
pub fn evaluate(
    symbols: &Symbols<'_>,
    op: &Operation,
    value: &Attribute,
    ty: &Type,
) -> Result<Vec<Bits>> {
    let misfit =
        || op.error(format!("has `{}` where it needs a `{}`", excerpt(value), excerpt(ty)));
    match (default_value(symbols, op, value)?, ty.shape()) {
        (Attribute::Dense(dense), _) if [1, scalars::count(ty)].contains(&dense.elements.len()) => {
            let elements = dense.elements.iter().cycle().zip(scalars::types(ty));
            elements.map(|(element, ty)| typed_constant(element, &ty, op.span)).collect()
        }
        (scalar, Shape::Integer(_) | Shape::Float(_)) => {
            Ok(vec![typed_constant(scalar, &scalars::port_type(ty), op.span)?])
        }
        (Attribute::Array(parts), _) if parts.len() == scalars::parts(ty).count() => {
            let parts = parts.iter().zip(scalars::parts(ty));
            let parts = parts.map(|(part, ty)| evaluate(symbols, op, part, ty));
            Ok(parts.collect::<Result<Vec<_>>>()?.concat())
        }
        _ => Err(misfit()),
    }
}

fn default_value<'a>(
    symbols: &Symbols<'a>,
    op: &Operation,
    value: &'a Attribute,
) -> Result<&'a Attribute> {
    let Attribute::Symbol(name) = value else { return Ok(value) };
    match symbols.get(name).map(|named| (named, Form::of(named))) {
        Some((named, Ok(Form::SpecConstant))) => named.required("default_value", Some),
        Some((named, Ok(Form::SpecConstantComposite))) => named.required("constituents", Some),
        _ => {
            Err(op
                .error(format!("names `{}`, which is no specialization constant", excerpt(value))))
        }
    }
}
