//! A buffer is a memory of 32-bit words, little-endian. A wider scalar takes two words, and a
//! narrower one is stored by reading its word and writing it back.

use super::layout::Layout;
use super::offsets::{Index, Offset};
use crate::base::operator::{Operator, Predicate};
use crate::base::types::Part;
use crate::frontend::bit_ops::{Field, test, with_number};
use crate::frontend::shaders::storage::{Cell, Sites, WORD};
use crate::kernel::ir::{Builder, MemoryRef, Value};

/// The address is the sum of both offsets. Whole words stay apart from the bytes, so that the
/// usual address is a plain sum that dependence analysis can read.
#[derive(Clone, Copy)]
pub struct BufferAddress {
    memory: MemoryRef,
    words: Offset,
    bytes: Offset,
    /// The words of the last composite before the first computed index, which must stay inside it.
    /// Dependence analysis then tells an array's elements from the members beside it.
    part: Part,
}

/// The bits that a scalar takes up.
fn stored_width(width: u32) -> u32 {
    if width == 1 { WORD } else { width.max(8).next_power_of_two() }
}

impl BufferAddress {
    /// The start of a memory of this many words.
    pub fn start(memory: MemoryRef, size: u64) -> Self {
        let (words, bytes) = Default::default();
        Self { memory, words, bytes, part: Part { first: 0, end: size as u32 } }
    }

    /// The size of the memory, unless it is open.
    pub fn stated_words(&self, builder: &Builder) -> Option<u64> {
        let MemoryRef::Param(param) = self.memory else { return None };
        builder.function().params[param].memory().filter(|ty| !ty.open).map(|ty| ty.size())
    }

    pub fn step(mut self, builder: &mut Builder, layout: &Layout, index: Index) -> Self {
        match (index, layout.stride()) {
            (Index::Fixed(index), _) => {
                let offset = self.bytes.fixed.saturating_add(layout.part(index).0);
                self.words = self.words.plus(builder, Index::Fixed(offset / 4), 1);
                self.bytes.fixed = offset % 4;
                if self.words.computed.or(self.bytes.computed).is_none() {
                    self.narrow_part(layout.part(index).1);
                }
            }
            (_, stride) if stride % 4 == 0 => {
                self.words = self.words.plus(builder, index, stride / 4)
            }
            (_, stride) => self.bytes = self.bytes.plus(builder, index, stride),
        }
        self
    }

    fn narrow_part(&mut self, reached: &Layout) {
        self.part.first = self.words.fixed as u32;
        if !reached.has_runtime_array {
            self.part.end = self.part.first + (self.bytes.fixed + reached.size).div_ceil(4) as u32;
        }
    }

    fn word(self, builder: &mut Builder, further: Index) -> Cell {
        let address = self.words.plus(builder, further, 1).value(builder);
        Cell { memory: self.memory, address, part: Some(self.part) }
    }

    /// The word that holds a narrow scalar, and the scalar's bits in it.
    fn field(self, builder: &mut Builder, width: u32) -> (Cell, Field) {
        let bytes = self.bytes.value(builder);
        let carried = Index::Computed(with_number(builder, Operator::ShrU, bytes, 2));
        let word = self.word(builder, carried);
        let byte = with_number(builder, Operator::And, bytes, 3);
        let offset = with_number(builder, Operator::Shl, byte, 3);
        (word, Field { offset, count: builder.integer(WORD, width.into()) })
    }

    pub fn load(self, builder: &mut Builder, sites: &mut Sites, width: u32) -> Value {
        let stored = stored_width(width);
        let value = if stored < WORD {
            let (word, field) = self.field(builder, stored);
            let word = sites.load(builder, word, WORD);
            field.unsigned(builder, word)
        } else {
            let words = (0..stored / WORD).map(|number| {
                let word = self.word(builder, Index::Fixed(number.into()));
                sites.load(builder, word, WORD)
            });
            let mut words: Vec<Value> = words.collect();
            words.reverse();
            builder.concat(&words)
        };
        if width == 1 {
            test(builder, value, Predicate::Ne, 0)
        } else {
            builder.resize(value, width)
        }
    }

    pub fn store(self, builder: &mut Builder, sites: &mut Sites, value: Value) {
        let stored = stored_width(builder.width(value));
        let value = builder.resize(value, stored.max(WORD));
        if stored < WORD {
            let (word, field) = self.field(builder, stored);
            let old = sites.load(builder, word, WORD);
            let new = field.insert(builder, old, value);
            sites.store(builder, word, new);
        }
        for number in 0..stored / WORD {
            let (word, part) = (
                self.word(builder, Index::Fixed(number.into())),
                builder.extract(value, number * WORD, WORD),
            );
            sites.store(builder, word, part);
        }
    }
}
