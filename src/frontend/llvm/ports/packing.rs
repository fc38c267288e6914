//! A C value as a token, and as its bytes in memory.
//!
//! A token has no padding, and its first field takes the most significant bits. The bytes, as one
//! value, have the first in the least significant bits.

use crate::base::bits::Bits;
use crate::base::types::Type;
use crate::frontend::llvm::signature::{CType, Kind};
use crate::kernel::ir::{Builder, Value};
use crate::syntax::llvm;

impl CType {
    pub fn integer(width: u32, bytes: u64) -> Self {
        Self { bytes, kind: Kind::Integer { width, is_signed: false } }
    }

    /// What can be said without debug information.
    pub fn guessed(ty: &llvm::Type) -> Self {
        match ty.kind {
            llvm::Kind::Float(format) => Self { bytes: ty.bytes, kind: Kind::Float(format) },
            llvm::Kind::Pointer => Self { bytes: ty.bytes, kind: Kind::Pointer(None) },
            _ => Self::integer(ty.width().try_into().unwrap_or(u32::MAX), ty.bytes),
        }
    }

    pub fn token(&self) -> Type {
        match &self.kind {
            Kind::Integer { width, .. } => Type::Int(*width),
            Kind::Float(format) => Type::Float(*format),
            Kind::Pointer(_) | Kind::Stream { .. } => Type::Int(64),
            Kind::Array { element, length } => {
                Type::tuple(std::iter::repeat_n(element.token(), length.unwrap_or(0) as usize))
            }
            Kind::Struct(members) => {
                let fields = members.iter().map(|member| (member.name.clone(), member.ty.token()));
                Type::structure(fields.filter(|(_, ty)| ty.width() > 0))
            }
        }
    }

    /// The lowest bit in memory and the width of each number in it, in the token's order.
    pub fn scalars(&self) -> Vec<(u32, u32)> {
        let moved = |ty: &Self, by: u64| {
            ty.scalars().into_iter().map(move |(low, width)| (low + by as u32, width))
        };
        match &self.kind {
            Kind::Array { element, length } => (0..length.unwrap_or(0))
                .flat_map(|at| moved(element, 8 * at * element.bytes))
                .collect(),
            Kind::Struct(members) => {
                members.iter().flat_map(|m| moved(&m.ty, m.bit_offset)).collect()
            }
            _ => Vec::from_iter(Some((0, self.token().width())).filter(|&(_, width)| width > 0)),
        }
    }

    /// The offset in bytes of the first register that passes it, which has this width. x86-64 gives
    /// none to eight bytes that hold only padding and empty structs.
    pub fn first_register(&self, width: u64) -> u64 {
        let starts_late = self.scalars().iter().map(|&(low, _)| low).min() >= Some(64);
        if starts_late && width <= 64 { 8 } else { 0 }
    }

    pub fn pack(&self, builder: &mut Builder, bytes: Value) -> Value {
        let field = |(low, width)| builder.extract(bytes, low, width);
        let fields = Vec::from_iter(self.scalars().into_iter().map(field));
        builder.concat(&fields)
    }

    /// Padding is zero.
    pub fn unpack(&self, builder: &mut Builder, token: Value) -> Value {
        let mut rest = builder.width(token);
        let mut fields = Vec::from_iter(self.scalars().into_iter().map(|(low, width)| {
            rest -= width;
            (low, builder.extract(token, rest, width))
        }));
        fields.sort_by_key(|&(low, _)| low);
        let (mut parts, mut end) = (Vec::new(), 0);
        for (low, field) in fields {
            parts.extend((low > end).then(|| builder.constant(Bits::zero(low - end))));
            parts.push(field);
            end = low + builder.width(field);
        }
        parts.reverse();
        let bytes = builder.concat(&parts);
        builder.resize(bytes, 8 * self.bytes as u32)
    }
}
