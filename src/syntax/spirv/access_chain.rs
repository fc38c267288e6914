//! The typing rules of `spirv.AccessChain`. The parser needs them as well as the verifier, because
//! the older spellings leave the result's type out.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::Shape;
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::syntax::{Operation, Type};

pub struct ChainIndex<'a> {
    pub ty: &'a Type,
    /// Its value, if it is the result of a `spirv.Constant`.
    pub constant: Option<&'a BigInt>,
    pub span: Span,
}

/// The type of the pointer that `indices` lead to from `base`.
pub fn chain_result(
    op: &Operation,
    base: &Type,
    indices: &[ChainIndex<'_>],
) -> Result<Type, Diagnostic> {
    let Some((pointee, class)) = base.as_pointer() else {
        return Err(op.error(format!("needs a pointer as its base, not `{}`", excerpt(base))));
    };
    if indices.is_empty() {
        return Err(op.error("needs at least one index"));
    }
    let reached = indices.iter().try_fold(pointee, |ty, index| {
        step(ty, index).map_err(|why| op.error(why).with_label(index.span, "this index"))
    })?;
    Ok(Type::pointer(reached.clone(), class.clone()))
}

fn step<'t>(ty: &'t Type, index: &ChainIndex<'_>) -> Result<&'t Type, String> {
    if !matches!(index.ty.shape(), Shape::Integer(2..)) {
        return Err(format!("takes only integer indices, not `{}`", excerpt(index.ty)));
    }
    match ty.shape() {
        Shape::Vector { element, .. } | Shape::Array { element, .. } => Ok(element),
        Shape::Struct(members) => {
            let number = index.constant.ok_or("needs a `spirv.Constant` to index a struct")?;
            number.to_u64().and_then(|number| ty.part(number)).ok_or_else(|| {
                let (number, members) = (excerpt(number), count(members.len(), "member"));
                format!("has the index {number}, which is out of range for a struct of {members}")
            })
        }
        Shape::Integer(_) | Shape::Float(_) => Err(format!("cannot step into the scalar `{ty}`")),
        Shape::Pointer { .. } | Shape::Other => Err(format!("cannot step into `{}`", excerpt(ty))),
    }
}
