//! Cuts a SPIR-V binary into instructions.

use std::fmt::Display;

use spirv::{MAGIC_NUMBER, Op};

use crate::base::diagnostic::Diagnostic;
use crate::base::limits::SPIRV_BINARY_BYTES;
use crate::frontend::shaders::Result;

const HEADER_WORDS: usize = 5;

pub type Id = u32;

#[derive(Clone, Copy)]
pub struct Instruction<'w> {
    pub op: Op,
    /// Every word after the first, with the result's type and id.
    pub operands: &'w [u32],
    /// In words, from the start of the file.
    position: usize,
}

pub fn has_magic_number(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The magic number gives the byte order.
pub fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let refuse = |message: &str| Err(Diagnostic::error(None, message));
    if !has_magic_number(bytes) {
        return refuse("the file does not start with the magic number of SPIR-V");
    }
    if bytes.len() > SPIRV_BINARY_BYTES {
        return refuse(&format!("the binary is larger than {} MiB", SPIRV_BINARY_BYTES >> 20));
    }
    let (words, rest) = bytes.as_chunks();
    if !rest.is_empty() || words.len() < HEADER_WORDS {
        return refuse("the binary is cut short");
    }
    let is_little = words[0] == MAGIC_NUMBER.to_le_bytes();
    let decode = if is_little { u32::from_le_bytes } else { u32::from_be_bytes };
    Ok(words.iter().copied().map(decode).collect())
}

pub fn instructions(words: &[u32]) -> Result<Vec<Instruction<'_>>> {
    let (mut all, mut position) = (Vec::new(), HEADER_WORDS);
    while let Some(&first) = words.get(position) {
        let (length, opcode) = (first as usize >> 16, first & 0xffff);
        let refuse = |why: &str| {
            Diagnostic::error(None, format!("the instruction at byte {} {why}", 4 * position))
        };
        let operands = words.get(position + 1..position + length);
        let operands = operands.ok_or_else(|| refuse("has a length that does not fit the file"))?;
        let op = Op::from_u32(opcode);
        let op = op.ok_or_else(|| refuse(&format!("has the unknown opcode {opcode}")))?;
        all.push(Instruction { op, operands, position });
        position += length;
    }
    Ok(all)
}

impl<'w> Instruction<'w> {
    /// The first operands, and the rest.
    pub fn split<const N: usize>(&self) -> Result<([u32; N], &'w [u32])> {
        let split = self.operands.split_first_chunk().map(|(first, rest)| (*first, rest));
        split.ok_or_else(|| self.malformed("has too few operands"))
    }

    /// `why` is such as "is not supported".
    pub fn error(&self, why: impl Display) -> Diagnostic {
        Diagnostic::error(None, format!("`Op{:?}` at byte {} {why}", self.op, 4 * self.position))
    }

    pub fn malformed(&self, why: impl Display) -> Diagnostic {
        self.error(why).with_help("`spirv-val` checks a binary, and `spirv-dis --offsets` lists it")
    }
}

/// The string at the start of `words`.
pub fn string(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&Vec::from_iter(bytes)).into()
}

/// A number of one or two words, of which the first is the less significant.
pub fn number(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |high, &word| high << 32 | u64::from(word))
}
