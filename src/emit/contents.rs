//! The words of a memory, and what they hold at power-up.

use askama::Template;

use super::expression::{literal, zeros};
use super::module::Module;
use super::types::Declared;
use crate::base::bits::Bits;
use crate::base::bits_to_count;

/// The words of one `initial`. Yosys takes time quadratic in this, and Verilator unrolls a loop
/// that is much shorter.
const BLOCK: usize = 128;
/// Verilator refuses to unroll a generate loop with many more iterations.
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
    /// Reset fills them, or nothing reads one before it is written.
    Unknown,
    /// A function of the address, in place of an array.
    Table {
        ty: String,
        address_bits: u32,
        listed: Vec<(usize, String)>,
        others: String,
    },
}

/// A memory's words.
pub struct Array<'a> {
    pub name: &'a str,
    /// What stands before its declaration.
    pub attributes: &'a str,
    pub size: u64,
    pub width: u32,
    /// Empty for all zeros.
    pub words: &'a [Bits],
    pub is_written: bool,
}

impl<'a> Contents<'a> {
    /// Declares the array, unless it becomes a table.
    pub fn new(module: &mut Module, array: Array<'a>) -> Self {
        let Array { name, attributes, size, width, words, is_written } = array;
        let ty = Declared::Bits(width);
        if !module.library.has_initial && !is_written {
            let last = words.last().cloned().unwrap_or(Bits::zero(width));
            let listed = words.iter().enumerate().filter(|(_, word)| **word != last);
            let words = Words::Table {
                ty: ty.to_string(),
                address_bits: bits_to_count(size).max(1),
                listed: listed.map(|(address, word)| (address, literal(word))).collect(),
                others: literal(&last),
            };
            return Self { name, size, words };
        }
        module.declare(format_args!("{attributes}{ty} {name}[{}]", size.max(1)));
        if !module.library.has_initial {
            return Self { name, size, words: Words::Unknown };
        }
        if words.iter().any(|word| *word != words[0]) {
            let words = Words::Listed(words.iter().map(literal).enumerate().collect());
            return Self { name, size, words };
        }
        let value = words.first().map_or_else(|| zeros(width), literal);
        let block = size.div_ceil(MOST_BLOCKS).max(BLOCK as u64);
        let [label, first, word] = ["g_fill", "first", "word"].map(|hint| module.name(hint));
        Self { name, size, words: Words::Same { value, block, label, first, word } }
    }

    /// The expression that reads a word.
    pub fn at(&self, address: &str) -> String {
        match self.words {
            Words::Table { .. } => format!("{}({address})", self.name),
            Words::Same { .. } | Words::Listed(_) | Words::Unknown => {
                format!("{}[{address}]", self.name)
            }
        }
    }
}
