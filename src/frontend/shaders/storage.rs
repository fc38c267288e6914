//! A shader's buffers and local arrays as kernel memories.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Result;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::{Operator, Predicate};
use crate::base::types::{MemoryType, Part};
use crate::base::{Name, limits};
use crate::frontend::bit_ops::{test, with_number};
use crate::frontend::control_flow::continue_if;
use crate::frontend::types::check_local_memory;
use crate::kernel::ir::{Access, Builder, LocalMemory, MemoryRef, Value};
use crate::syntax::Operation;

pub const WORD: u32 = 32;
/// The most words in a buffer: its byte addresses have 32 bits.
pub const BUFFER_WORDS: u64 = 1 << 30;
/// A longer array is filled by a loop, and a shorter one by stores that `prepare` can promote.
const FILLED_IN_LINE: u64 = 16;

/// The memory of a buffer whose type has no size. The op that declares it may give one.
pub fn unsized_buffer(declaration: &Operation) -> Result<MemoryType> {
    let words = declaration.optional("shakedown.words", |words| {
        words
            .as_usize()
            .map(|words| words as u64)
            .filter(|words| (1..=BUFFER_WORDS).contains(words))
    })?;
    let ty = MemoryType::flat(words.unwrap_or(limits::OPEN_BUFFER_WORDS), WORD);
    Ok(MemoryType { open: words.is_none(), ..ty })
}

/// `contents` is empty for all zeros.
pub fn add_local_memory(
    memories: &mut Vec<LocalMemory>,
    (name, span): (Name, Span),
    ty: MemoryType,
    contents: Arc<[Bits]>,
) -> Result<MemoryRef> {
    check_local_memory(&ty, span)?;
    memories.push(LocalMemory { name, span, ty, contents });
    Ok(MemoryRef::Local(memories.len() - 1))
}

/// Gives all accesses that one op of the source makes to one memory the same site, and so one port.
#[derive(Default)]
pub struct Sites(FxHashMap<(Span, MemoryRef, bool), u32>);

/// One element of a memory.
#[derive(Clone, Copy)]
pub struct Cell {
    pub memory: MemoryRef,
    pub address: Value,
    pub part: Option<Part>,
}

impl Cell {
    pub fn new(memory: MemoryRef, address: Value) -> Self {
        Self { memory, address, part: None }
    }
}

impl Sites {
    pub fn load(&mut self, builder: &mut Builder, cell: Cell, width: u32) -> Value {
        let access = self.access(builder, cell, false);
        builder.load(access, width)
    }

    pub fn store(&mut self, builder: &mut Builder, cell: Cell, value: Value) {
        let access = self.access(builder, cell, true);
        builder.store(access, value);
    }

    fn access(&mut self, builder: &mut Builder, cell: Cell, stores: bool) -> Access {
        let Cell { memory, address, part } = cell;
        let site = self.0.entry((builder.span, memory, stores));
        Access { memory, address, site: *site.or_insert_with(|| builder.new_site()), part }
    }

    /// Sets every element of each memory, all of `size` elements, to the value beside it.
    pub fn fill(&mut self, builder: &mut Builder, size: u64, memories: &[(MemoryRef, Bits)]) {
        let mut fill_row = |builder: &mut Builder, row: Value| {
            for (memory, value) in memories {
                let value = builder.constant(value.clone());
                self.store(builder, Cell::new(*memory, row), value);
            }
        };
        if size <= FILLED_IN_LINE {
            for row in 0..size {
                let row = builder.integer(WORD, row as i64);
                fill_row(builder, row);
            }
            return;
        }
        let header = builder.add_block(&[WORD]);
        let first = builder.integer(WORD, 0);
        builder.jump(header, &[first]);
        builder.switch_to(header);
        let row = builder.block_params(header)[0];
        let more = test(builder, row, Predicate::Slt, size as i64);
        let after = continue_if(builder, more);
        fill_row(builder, row);
        let next = with_number(builder, Operator::Add, row, 1);
        builder.jump(header, &[next]);
        builder.switch_to(after);
    }
}
