//! The attributes of `buffer`: CIRCT's, and ours for what CIRCT cannot say.

use super::Result;
use crate::base::bits::Bits;
use crate::base::types::Type;
use crate::base::{count, limits};
use crate::frontend::types::{constant, typed_constant};
use crate::graph::print::{BUFFER_KINDS, PURPOSES};
use crate::graph::{Buffer, BufferKind, Purpose};
use crate::syntax::{self, Attribute, Operation};

pub fn read(op: &Operation, ty: &Type) -> Result<Buffer> {
    let (most_slots, most_bits) = (limits::BUFFER_SLOTS, limits::BUFFER_BITS);
    let slots = u32::try_from(op.required("slots", Attribute::as_integer)?).ok();
    let slots = slots.filter(|slots| (1..=most_slots).contains(slots));
    let slots = slots.ok_or_else(|| op.error(format!("needs from 1 to {most_slots} slots")))?;
    if u64::from(slots) * u64::from(ty.width()) > most_bits {
        return Err(op.error(format!("holds more than {most_bits} bits")));
    }
    let written = op.required("bufferType", |kind| named(&BUFFER_KINDS, kind))?;
    let kind = op.optional("shakedown.kind", |kind| named(&BUFFER_KINDS, kind))?.unwrap_or(written);
    let purpose = op.optional("shakedown.purpose", |purpose| named(&PURPOSES, purpose))?;

    let values = match op.optional("initValues", Attribute::as_array)? {
        None => op.optional("shakedown.initValues", Attribute::as_array)?.unwrap_or_default(),
        Some(_) if written != BufferKind::Seq => {
            return Err(op.error("can have `initValues` only if it is `seq`"));
        }
        Some(values) if values.len() != slots as usize => {
            let (wanted, found) = (count(slots as usize, "value"), values.len());
            return Err(
                op.error(format!("needs {wanted} in `initValues`, one a slot, but has {found}"))
            );
        }
        Some(values) => values,
    };
    let initial = values.iter().rev().map(|value| initial_token(op, value, ty));
    let initial = initial.collect::<Result<_>>()?;
    Ok(Buffer { kind, slots, initial, purpose: purpose.unwrap_or(Purpose::Written) })
}

fn named<T: Copy>(table: &[(&str, T)], attribute: &Attribute) -> Option<T> {
    let name = attribute.as_str()?;
    table.iter().find_map(|&(known, value)| (known == &**name).then_some(value))
}

fn initial_token(op: &Operation, value: &Attribute, ty: &Type) -> Result<Bits> {
    let Attribute::Integer(number, stated) = value else {
        return typed_constant(value, ty, op.span);
    };
    if ty.width() == 0 {
        return Ok(Bits::NONE);
    }
    // To MLIR, a plain 0xffffffffffffffff is the `i64` -1.
    let is_i64 = stated.as_ref().is_none_or(|stated| *stated == syntax::Type::int(64));
    match u64::try_from(number) {
        Ok(word) if is_i64 => constant(&Attribute::integer(word as i64), ty.width(), op.span),
        _ => constant(value, ty.width(), op.span),
    }
}
