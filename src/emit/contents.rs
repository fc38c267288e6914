//! What a memory holds at power-up.

use askama::Template;

use super::expression::{literal, zeros};
use super::module::Module;
use crate::base::bits::Bits;

/// The words of one `initial`. Yosys takes time quadratic in this, and Verilator unrolls a loop
/// that is much shorter.
const BLOCK: usize = 128;
/// Verilator unrolls no longer generate loop.
const MOST_BLOCKS: u64 = 1000;

#[derive(Template)]
#[template(path = "contents.sv")]
pub struct Contents<'a> {
    name: &'a str,
    size: u64,
    words: Words,
}

enum Words {
    /// A loop over blocks, with its label and its two counters.
    Same {
        value: String,
        block: u64,
        label: String,
        first: String,
        word: String,
    },
    Listed(Vec<(usize, String)>),
}

impl<'a> Contents<'a> {
    /// `words` is empty for all zeros.
    pub fn new(module: &mut Module, name: &'a str, size: u64, width: u32, words: &[Bits]) -> Self {
        if words.iter().any(|word| *word != words[0]) {
            let words = Words::Listed(words.iter().map(literal).enumerate().collect());
            return Self { name, size, words };
        }
        let value = words.first().map_or_else(|| zeros(width), literal);
        let block = size.div_ceil(MOST_BLOCKS).max(BLOCK as u64);
        let [label, first, word] = ["g_fill", "first", "word"].map(|hint| module.name(hint));
        Self { name, size, words: Words::Same { value, block, label, first, word } }
    }
}
