//! The wiring between a C value as a token, and as its bytes in memory.
//!
//! A token has no padding, and its first field takes the most significant bits. The bytes, as one
//! value, have the first in the least significant bits.

use crate::base::bits::Bits;
use crate::frontend::llvm::layout::Layout;
use crate::frontend::llvm::signature::CType;
use crate::kernel::ir::{Builder, Value};

impl CType {
    /// The lowest bit in memory and the width of each number in it, in the token's order.
    pub fn scalars(&self) -> Vec<(u32, u32)> {
        let parts = Layout::of_value(self).parts.into_iter();
        parts.filter(|part| part.width > 0).map(|part| (part.bit_offset, part.width)).collect()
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
