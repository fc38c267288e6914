//! Pointers as 64-bit numbers, which is how they lie in memory and what they are cast to, and the
//! bits of constants.
//!
//! The upper half of an address is the object's tag, which is 0 for null.

use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::INTEGER_WIDTH;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::{Analysis, Displacement, ObjectId};
use crate::syntax::llvm::{Cast, Kind, Op, Operand, Value};

pub const TAG_WIDTH: u32 = 32;
/// The lower half of an object's first address. It leaves room for a pointer that steps before it.
pub const START: i64 = 1 << 31;

pub fn tag(object: ObjectId) -> i64 {
    object.index() as i64 + 1
}

pub fn constant(analysis: &Analysis<'_>, operand: &Operand, span: Span) -> Result<Bits> {
    let refuse = || Diagnostic::error(span, "a constant here is of a kind that is not supported");
    bits(analysis, operand).ok_or_else(refuse)
}

fn bits(analysis: &Analysis<'_>, operand: &Operand) -> Option<Bits> {
    let width = u32::try_from(operand.ty.width()).ok().filter(|&width| width <= INTEGER_WIDTH)?;
    let place = |whole: Bits, (index, part): (u64, &Operand)| {
        let low = operand.ty.part(index)?.1 as u32;
        Some(whole.or(&bits(analysis, part)?.resize(width).shl(low)))
    };
    let value = match &operand.value {
        Value::Local(_) => return None,
        Value::Symbol(symbol) => Bits::from_i64(64, (tag(analysis.symbols[symbol]) << 32) + START),
        Value::Number(value) => value.clone(),
        Value::Zero => Bits::zero(width),
        Value::Bytes(bytes) => little_endian(bytes),
        Value::Aggregate(parts) => (0..).zip(parts).try_fold(Bits::zero(width), place)?,
        Value::Splat(lane) => {
            let mut lanes =
                (0..operand.ty.lanes().1.min(width.into())).map(|index| (index, &**lane));
            lanes.try_fold(Bits::zero(width), place)?
        }
        Value::Expression(op) => match &**op {
            Op::Cast(Cast::Resize, only) => bits(analysis, only)?,
            Op::Cast(Cast::SignExtend, only) => bits(analysis, only)?.sign_resize(width),
            Op::Integer(operator, [a, b])
                if a.ty.width() == b.ty.width() && a.ty.lanes().1 == 1 =>
            {
                operator.eval(&[bits(analysis, a)?, bits(analysis, b)?], width)
            }
            Op::ElementPointer { ty, base, indices } => {
                let by = Displacement::of(None, ty, indices).filter(|by| by.terms.is_empty())?;
                bits(analysis, base)?.add(&Bits::from_i64(64, by.constant))
            }
            _ => return None,
        },
    };
    Some(value.resize(width))
}

pub fn little_endian(bytes: &[u8]) -> Bits {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    Bits::from_words(8 * bytes.len() as u32, bytes.chunks(8).map(word))
}

/// Writes a constant to the start of `image`, which holds zeros and has room for it.
pub fn write(analysis: &Analysis<'_>, image: &mut [u8], value: &Operand, span: Span) -> Result<()> {
    match (&value.value, &value.ty.kind) {
        (Value::Zero, _) => {}
        (Value::Bytes(bytes), _) => image[..bytes.len()].copy_from_slice(bytes),
        (Value::Aggregate(parts), Kind::Array(..) | Kind::Struct(_)) => {
            for (index, part) in (0..).zip(parts) {
                let (_, low) = value.ty.part(index).expect("the reader has checked its parts");
                write(analysis, &mut image[(low / 8) as usize..], part, span)?;
            }
        }
        _ => {
            let bits = constant(analysis, value, span)?;
            for (at, byte) in image.iter_mut().enumerate().take(value.ty.stored_bytes() as usize) {
                *byte = (bits.word(at / 8) >> (8 * (at % 8))) as u8;
            }
        }
    }
    Ok(())
}
