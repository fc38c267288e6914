//! Tokens to and from the bytes of C values. A token has a struct's first member and an array's
//! first element in its most significant bits, and no padding.

use num_bigint::BigUint;

use super::signature::{CType, Kind as CKind};
use crate::base::axi::Part;
use crate::base::bits::Bits;
use crate::base::types::Type;

/// Where the parts of a token lie in a C value.
pub struct Layout {
    pub bytes: usize,
    /// From the token's most significant bits down.
    pub parts: Vec<Part>,
    /// What the words of a memory make up, if that is too large for one word.
    whole: Option<CType>,
}

impl Layout {
    /// Nothing if the C type does not fit the token's.
    pub fn of(ty: &CType, token: &Type) -> Option<Self> {
        (width(ty) == u64::from(token.width())).then(|| Self::of_value(ty))
    }

    pub(super) fn of_value(ty: &CType) -> Self {
        let mut layout = Self { bytes: ty.bytes as usize, parts: Vec::new(), whole: None };
        layout.add(ty, 0, true);
        layout
    }

    /// For a word that has no C type, as behind a `void *`.
    pub fn of_word(width: u32) -> Self {
        Self { bytes: width.div_ceil(8) as usize, parts: vec![Part::whole(width)], whole: None }
    }

    /// Of the words of the memory that a parameter became. Behind a `void *` they have no C type.
    pub fn of_elements(parameter: &CType, word: &Type) -> Self {
        let (CKind::Pointer(Some(element)) | CKind::Array { element, .. }) = &parameter.kind else {
            return Self::of_word(word.width());
        };
        let layout =
            Self::of(&element.words().1, word).unwrap_or_else(|| Self::of_word(word.width()));
        Self { whole: (!element.fits_a_word()).then(|| (**element).clone()), ..layout }
    }

    pub fn is_of_large_struct(&self) -> bool {
        self.whole.is_some()
    }

    /// If these words make up large structs: the numbers in those, each with its type.
    pub fn numbers(&self, words: &[Bits]) -> Option<Vec<(Bits, Type)>> {
        fn types(ty: &CType) -> Vec<Type> {
            match &ty.kind {
                CKind::Array { element, length } => {
                    std::iter::repeat_n(types(element), length.unwrap_or(0) as usize)
                        .flatten()
                        .collect()
                }
                CKind::Struct(members) => members.iter().flat_map(|own| types(&own.ty)).collect(),
                CKind::Integer { .. }
                | CKind::Float(_)
                | CKind::Pointer(_)
                | CKind::Stream { .. } => vec![ty.token()],
            }
        }
        let whole = self.whole.as_ref()?;
        let (layout, bytes) = (Self::of_value(whole), self.encode(words));
        let numbers = bytes
            .chunks_exact(layout.bytes)
            .flat_map(|one| layout.parts.iter().map(|part| read(one, part)));
        Some(numbers.zip(types(whole).into_iter().cycle()).collect())
    }

    /// `is_whole` is false for what may be a bit field, whose storage others share.
    fn add(&mut self, ty: &CType, bit_offset: usize, is_whole: bool) {
        let (width, is_signed) = match &ty.kind {
            CKind::Integer { width, is_signed } => (*width, *is_signed),
            CKind::Float(_) | CKind::Pointer(_) | CKind::Stream { .. } => {
                (8 * ty.bytes as u32, false)
            }
            CKind::Array { element, length } => {
                let offsets = (0..length.unwrap_or(0)).map(|at| (8 * at * element.bytes) as usize);
                return offsets.for_each(|offset| self.add(element, bit_offset + offset, true));
            }
            CKind::Struct(members) => {
                for member in members {
                    self.add(&member.ty, bit_offset + member.bit_offset as usize, false);
                }
                return;
            }
        };
        let stored = if is_whole { 8 * ty.bytes as u32 } else { width };
        self.parts.push(Part { bit_offset: bit_offset as u32, width, stored, is_signed });
    }

    pub fn token(&self, bytes: &[u8]) -> Bits {
        self.parts
            .iter()
            .map(|part| read(bytes, part))
            .reduce(|high, low| high.concat(&low))
            .unwrap_or(Bits::NONE)
    }

    pub fn tokens(&self, bytes: &[u8]) -> Vec<Bits> {
        bytes.chunks_exact(self.bytes.max(1)).map(|element| self.token(element)).collect()
    }

    /// The values, one after another.
    pub fn encode(&self, tokens: &[Bits]) -> Vec<u8> {
        let mut bytes = vec![0; self.bytes * tokens.len()];
        for (token, bytes) in tokens.iter().zip(bytes.chunks_exact_mut(self.bytes.max(1))) {
            let mut low = token.width();
            for &Part { bit_offset, width, stored, is_signed } in &self.parts {
                low -= width;
                let (value, shift) = (token.extract(low, width), bit_offset % 8);
                let value = if is_signed { value.sign_resize(stored) } else { value };
                let value = value.resize(stored + shift).shl(shift);
                let own =
                    &mut bytes[bit_offset as usize / 8..][..(stored + shift).div_ceil(8) as usize];
                for (at, byte) in own.iter_mut().enumerate() {
                    *byte |= (value.word(at / 8) >> (at % 8 * 8)) as u8;
                }
            }
        }
        bytes
    }
}

fn read(bytes: &[u8], &Part { bit_offset, width, .. }: &Part) -> Bits {
    let bit_offset = bit_offset as usize;
    let own = &bytes[bit_offset / 8..(bit_offset + width as usize).div_ceil(8)];
    let word = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
    match own.len() <= 8 {
        true => Bits::new(width, own.iter().rev().fold(0, word) >> (bit_offset % 8)),
        false => Bits::from_unsigned(width, BigUint::from_bytes_le(own) >> (bit_offset % 8)),
    }
}

/// The bits of its token.
fn width(ty: &CType) -> u64 {
    match &ty.kind {
        CKind::Integer { width, .. } => u64::from(*width),
        CKind::Float(_) | CKind::Pointer(_) | CKind::Stream { .. } => 8 * ty.bytes,
        CKind::Array { element, length } => width(element).saturating_mul(length.unwrap_or(0)),
        CKind::Struct(members) => {
            members.iter().map(|own| width(&own.ty)).fold(0, u64::saturating_add)
        }
    }
}
