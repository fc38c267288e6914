//! Writes tokens as a vector file has them.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::base::float::Format;
use crate::base::types::{MemoryType, Type};
use crate::interface::{ChannelPort, Interface};
use crate::reference::Tokens;

/// Integers are unsigned, and hexadecimal strings when wider than a word.
pub fn token(value: &Bits, ty: &Type) -> Value {
    match ty {
        Type::None => Value::Null,
        Type::Int(65..) => format!("{value:#x}").into(),
        Type::Int(_) | Type::Index => value.low_word().into(),
        Type::Float(format) => float(value, *format),
        Type::Tuple(_) | Type::Struct(_) => ty
            .fields()
            .iter()
            .map(|field| token(&value.extract(field.low, field.ty.width()), &field.ty))
            .collect(),
    }
}

/// The shortest number that reads back as `value`. A NaN with a sign or a payload is its bits.
fn float(value: &Bits, format: Format) -> Value {
    match format.decimal(value).and_then(|text| text.parse().ok()) {
        Some(number) => Value::Number(number),
        None if *value == format.nan() => "nan".into(),
        None if *value == format.infinity(false) => "inf".into(),
        None if *value == format.infinity(true) => "-inf".into(),
        None => format!("{value:#x}").into(),
    }
}

/// A token for a message, with a float's bits, or an integer's signed reading where that differs.
pub fn spelled(value: &Bits, ty: &Type) -> String {
    let plain = plain(value, ty);
    match ty.is_integer() && (2..=64).contains(&ty.width()) && value.is_negative() {
        true => format!("{plain} ({})", value.to_signed()),
        false if ty.format().is_some() && !plain.starts_with("0x") => {
            format!("{plain} ({value:#x})")
        }
        false => plain,
    }
}

/// `spelled`, and for a shader's `float_words` also what they are as floats.
pub fn spelled_words(value: &Bits, ty: &Type, float_words: bool) -> String {
    if !float_words {
        return spelled(value, ty);
    }
    let single = Type::Float(Format::F32);
    let as_floats = match ty.fields().len() {
        0 => single,
        lanes => Type::tuple(vec![single; lanes]),
    };
    format!("{} ({} as f32)", plain(value, ty), plain(value, &as_floats))
}

fn plain(value: &Bits, ty: &Type) -> String {
    excerpt(token(value, ty)).replace(['"', '\\'], "")
}

/// The tokens of some channels, or the elements of some memories. They become text only on demand,
/// which a long run may never make.
#[derive(Debug, Default)]
pub struct Listing(pub Vec<(String, Values)>);

#[derive(Debug)]
pub enum Values {
    /// Of a channel without data.
    Count(usize),
    List(Type, Vec<Bits>),
}

impl Serialize for Listing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, values)| (name, values)))
    }
}

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Count(count) => count.serialize(serializer),
            Self::List(Type::Int(..=64) | Type::Index, values) => {
                serializer.collect_seq(values.iter().map(Bits::low_word))
            }
            Self::List(ty, values) => {
                serializer.collect_seq(values.iter().map(|value| token(value, ty)))
            }
        }
    }
}

pub fn channels<'a>(ports: impl Iterator<Item = &'a ChannelPort>, tokens: &[Vec<Bits>]) -> Listing {
    let stream = |port: &ChannelPort, values: &[Bits]| match port.ty.width() {
        0 => Values::Count(values.len()),
        _ => Values::List(port.ty.clone(), values.into()),
    };
    let streams = ports.zip(tokens).map(|(port, values)| (port.name.clone(), stream(port, values)));
    Listing(streams.collect())
}

/// Each memory that has changed, with its final contents.
pub fn changed_memories(interface: &Interface, before: &Tokens, after: &Tokens) -> Listing {
    let memories = interface.memories.iter().zip(before.memories.iter().zip(&after.memories));
    let changed = memories.filter(|(_, (before, after))| before != after);
    let listed = changed.map(|(memory, (before, after))| {
        (memory.name.clone(), contents(&memory.ty, before, after))
    });
    Listing(listed.collect())
}

/// A memory of no declared size ends with the last element that is or was in use.
fn contents(ty: &MemoryType, before: &[Bits], after: &[Bits]) -> Values {
    let used = |contents: &[Bits]| {
        contents.iter().rposition(|value| !value.is_zero()).map_or(0, |last| last + 1)
    };
    let length = if ty.open { used(before).max(used(after)) } else { after.len() };
    Values::List(ty.element.clone(), after[..length].into())
}
