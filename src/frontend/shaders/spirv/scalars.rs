//! A value as the list of its scalars, in the order in which its type writes them.

use std::ops::Range;

use crate::base::diagnostic::excerpt;
use crate::base::float::Format;
use crate::base::limits::SPIRV_VALUE_SCALARS;
use crate::base::types;
use crate::syntax::Type;
use crate::syntax::spirv::Shape;

const WIDEST: u32 = 64;
const MOST_LANES: u64 = 16;

/// Why no variable can hold this type, as the end of a sentence about an op.
pub fn unsupported(ty: &Type) -> Option<String> {
    let uses = |why: &str| Some(format!("uses `{}`, {why}", excerpt(ty)));
    match ty.shape() {
        Shape::Integer(1..=WIDEST) | Shape::Float(_) => None,
        Shape::Integer(_) => uses(&format!("but SPIR-V integers have at most {WIDEST} bits")),
        Shape::Array { length: None, .. } => uses("which can only be part of a buffer"),
        Shape::Vector { length, .. } if length > MOST_LANES => {
            uses(&format!("but SPIR-V vectors have at most {MOST_LANES} lanes"))
        }
        Shape::Vector { element, .. } | Shape::Array { element, .. } => unsupported(element),
        Shape::Struct([]) => uses("which has no members"),
        Shape::Struct(members) => members.iter().find_map(|member| unsupported(&member.ty)),
        Shape::Pointer { .. } => uses("but pointers chosen at run time are not supported"),
        Shape::Other if matches!(ty, Type::Float(_)) => {
            uses("but the floating-point types are `f16`, `bf16`, `f32` and `f64`")
        }
        Shape::Other => match ty.to_string().to_lowercase() {
            text if text.contains(".image") || text.contains(".sample") => {
                uses("but textures are not supported")
            }
            _ => uses("which is not supported"),
        },
    }
}

/// The same for a value, all of whose scalars exist at once.
pub fn unsupported_value(ty: &Type) -> Option<String> {
    let too_large = || format!("uses a value of more than {SPIRV_VALUE_SCALARS} scalars");
    unsupported(ty).or_else(|| (count(ty) as u64 > SPIRV_VALUE_SCALARS).then(too_large))
}

pub fn count(ty: &Type) -> usize {
    match ty.shape() {
        Shape::Vector { element, length } | Shape::Array { element, length: Some(length), .. } => {
            count(element).saturating_mul(length as usize)
        }
        Shape::Struct(members) => {
            members.iter().fold(0, |sum, member| sum.saturating_add(count(&member.ty)))
        }
        _ => 1,
    }
}

/// Whether any of its scalars is an `f32`.
pub fn has_single(ty: &Type) -> bool {
    match ty.shape() {
        Shape::Vector { element, .. } | Shape::Array { element, .. } => has_single(element),
        Shape::Struct(members) => members.iter().any(|member| has_single(&member.ty)),
        shape => matches!(shape, Shape::Float(Format::F32)),
    }
}

/// The number and the width of the lanes of an integer or a vector.
pub fn lanes(ty: &Type) -> Option<(usize, u32)> {
    let Shape::Integer(width) = ty.lane().shape() else { return None };
    Some((count(ty), width))
}

/// The number and the format of the lanes of a float or a vector.
pub fn float_lanes(ty: &Type) -> Option<(usize, Format)> {
    let Shape::Float(format) = ty.lane().shape() else { return None };
    Some((count(ty), format))
}

/// Empty for a scalar.
pub fn parts(ty: &Type) -> impl Iterator<Item = &Type> {
    (0..).map_while(|index| ty.part(index))
}

pub fn types(ty: &Type) -> Vec<types::Type> {
    match ty.shape() {
        Shape::Integer(_) | Shape::Float(_) => vec![port_type(ty)],
        _ => parts(ty).flat_map(types).collect(),
    }
}

pub fn widths(ty: &Type) -> Vec<u32> {
    types(ty).iter().map(types::Type::width).collect()
}

/// The scalars of the part that valid `indices` lead to.
pub fn range(mut ty: &Type, indices: impl IntoIterator<Item = usize>) -> Range<usize> {
    let mut start = 0;
    for index in indices {
        start += parts(ty).take(index).map(count).sum::<usize>();
        ty = ty.part(index as u64).expect("the indices were verified");
    }
    start..start + count(ty)
}

/// On a port, a composite is a tuple of its parts.
pub fn port_type(ty: &Type) -> types::Type {
    match ty.shape() {
        Shape::Integer(width) => types::Type::Int(width),
        Shape::Float(format) => types::Type::Float(format),
        _ => types::Type::tuple(parts(ty).map(port_type)),
    }
}
