//! Writes tokens as a vector file has them.

use serde_json::{Map, Value};

use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::base::types::{MemoryType, Type};
use crate::interface::{ChannelPort, Interface};
use crate::reference::Tokens;

/// Integers are unsigned, and hexadecimal strings when wider than a word.
pub fn token(value: &Bits, ty: &Type) -> Value {
    match ty {
        Type::None => Value::Null,
        Type::Int(65..) => format!("{value:#x}").into(),
        Type::Int(_) | Type::Index => value.low_word().into(),
        Type::Tuple(_) | Type::Struct(_) => ty
            .fields()
            .iter()
            .map(|field| token(&value.extract(field.low, field.ty.width()), &field.ty))
            .collect(),
    }
}

/// A token for a message, with its signed reading where that differs.
pub fn spelled(value: &Bits, ty: &Type) -> String {
    let plain = excerpt(token(value, ty)).replace(['"', '\\'], "");
    match ty.is_integer() && (2..=64).contains(&ty.width()) && value.is_negative() {
        true => format!("{plain} ({})", value.to_signed()),
        false => plain,
    }
}

pub fn channels<'a>(
    ports: impl Iterator<Item = &'a ChannelPort>,
    tokens: &[Vec<Bits>],
) -> Map<String, Value> {
    let stream = |port: &ChannelPort, values: &[Bits]| match port.ty.width() {
        0 => values.len().into(),
        _ => values.iter().map(|value| token(value, &port.ty)).collect(),
    };
    ports.zip(tokens).map(|(port, values)| (port.name.clone(), stream(port, values))).collect()
}

/// Each memory that has changed, with its final contents.
pub fn changed_memories(
    interface: &Interface,
    before: &Tokens,
    after: &Tokens,
) -> Map<String, Value> {
    let memories = interface.memories.iter().zip(before.memories.iter().zip(&after.memories));
    let changed = memories.filter(|(_, (before, after))| before != after);
    changed
        .map(|(memory, (before, after))| (memory.name.clone(), contents(&memory.ty, before, after)))
        .collect()
}

/// A memory of no declared size ends with the last element that is or was in use.
fn contents(ty: &MemoryType, before: &[Bits], after: &[Bits]) -> Value {
    let used = |contents: &[Bits]| {
        contents.iter().rposition(|value| !value.is_zero()).map_or(0, |last| last + 1)
    };
    let length = if ty.open { used(before).max(used(after)) } else { after.len() };
    after[..length].iter().map(|value| token(value, &ty.element)).collect()
}
