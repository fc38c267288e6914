//! Loads and stores of bytes, as accesses to the columns that hold them.

use super::Lowering;
use super::pointers::Pointer;
use crate::base::bits::Bits;
use crate::base::diagnostic::excerpt;
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::{Field, test, with_number};
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::{Congruence, ObjectId, Origin};
use crate::frontend::llvm::signature::CType;
use crate::frontend::llvm::storage::{Layout, keeps_its_column, piece};
use crate::kernel::ir::{Access, Builder, MemoryRef, Value};

/// The bytes of an access that lie in one row.
struct Piece {
    row: Value,
    start: Start,
    bytes: u64,
}

enum Start {
    Fixed(u64),
    /// In units of the piece's size.
    Moving(Value),
}

fn bits(bytes: u64) -> u32 {
    8 * bytes as u32
}

/// Takes the least significant part first.
pub fn join(builder: &mut Builder, mut parts: Vec<Value>) -> Value {
    parts.reverse();
    builder.concat(&parts)
}

/// `whole` with `part` in place of its bits from `low` up.
pub fn splice(builder: &mut Builder, whole: Value, part: Value, low: u32) -> Value {
    let (end, width) = (low + builder.width(part), builder.width(whole));
    let below = (low > 0).then(|| builder.extract(whole, 0, low));
    let above = (end < width).then(|| builder.extract(whole, end, width - end));
    join(builder, below.into_iter().chain([part]).chain(above).collect())
}

impl<'a> Lowering<'a> {
    /// The pointer in the steps that the alignment of its access promises.
    pub(super) fn aligned(&mut self, pointer: Pointer, alignment: u64, bytes: u64) -> Pointer {
        let at = self.context.storage.elements.aligned(&pointer.targets, alignment, bytes);
        let own = pointer.targets.offset();
        let Some(index) = pointer.index.filter(|_| at != own) else { return pointer };
        let steps = at.stride / own.stride;
        let rest = self.builder.resize(index, steps.trailing_zeros());
        let is_aligned = test(&mut self.builder, rest, Predicate::Eq, 0);
        self.builder.assert(is_aligned, "the pointer is not aligned for its type".into());
        let index = Some(self.exact_quotient(index, steps));
        Pointer { tag: pointer.tag, index, targets: pointer.targets.with_offset(at) }
    }

    pub(super) fn load(&mut self, pointer: &Pointer, bytes: u64) -> Result<Value> {
        let objects = self.accessible(pointer)?;
        let arm = |this: &mut Self, at: usize| {
            let pieces = this.pieces(objects[at], pointer, bytes).into_iter();
            let parts = pieces.map(|piece| this.load_piece(objects[at], &piece));
            let parts = parts.collect::<Result<_>>()?;
            Ok(vec![join(&mut this.builder, parts)])
        };
        Ok(self.dispatch((pointer, &objects), &[bits(bytes)], arm)?[0])
    }

    /// Takes a whole number of bytes.
    pub(super) fn store(&mut self, pointer: &Pointer, value: Value) -> Result<()> {
        let (objects, bytes) =
            (self.accessible(pointer)?, u64::from(self.builder.width(value) / 8));
        let arm = |this: &mut Self, at: usize| {
            let mut low = 0;
            for piece in this.pieces(objects[at], pointer, bytes) {
                let part = this.builder.extract(value, low, bits(piece.bytes));
                this.store_piece(objects[at], &piece, part)?;
                low += bits(piece.bytes);
            }
            Ok(Vec::new())
        };
        self.dispatch((pointer, &objects), &[], arm).map(drop)
    }

    fn accessible(&self, pointer: &Pointer) -> Result<Vec<ObjectId>> {
        let mut objects = pointer.targets.objects.to_vec();
        let all = &self.context.analysis.objects;
        objects.retain(|object| !matches!(all[object.index()].origin, Origin::Function(_)));
        if objects.is_empty() && pointer.targets.is_numeric {
            let message = "this pointer is made of a number, or comes from outside the top";
            let help = "a circuit has no addresses: pass each array as a parameter of its own, and \
                        link things by their indices";
            return Err(self.error(message).with_help(help));
        }
        Ok(objects)
    }

    pub(super) fn layout(&self, object: ObjectId) -> &'a Layout {
        &self.context.storage.layouts[object.index()]
    }

    fn pieces(&mut self, object: ObjectId, pointer: &Pointer, bytes: u64) -> Vec<Piece> {
        let (layout, at) = (self.layout(object), pointer.targets.offset());
        let keeps_column = keeps_its_column(at, layout.row);
        // Elsewhere, an access out of bounds is one to a row that the memory does not have.
        if layout.rows() * layout.row != layout.bytes || layout.rows() == 1 && !keeps_column {
            self.assert_in_bounds(object, pointer, bytes);
        }
        if keeps_column {
            let rows = Congruence::new(layout.row, at.remainder);
            let (first, mut start) = (self.index(pointer, rows), rows.remainder as u64);
            let (mut pieces, mut left) = (Vec::new(), bytes);
            while left > 0 {
                let bytes = left.min(layout.row - start);
                let row = self.sum([(first, 1)], pieces.len() as i64);
                pieces.push(Piece { row, start: Start::Fixed(start), bytes });
                (start, left) = (0, left - bytes);
            }
            return pieces;
        }
        let size = piece(at, bytes, layout.row);
        let (first, per_row) = (self.index(pointer, Congruence::new(size, 0)), layout.row / size);
        let piece = |number: u64| {
            let position = self.sum([(first, 1)], number as i64);
            let [row, start] = self.row_and_start(position, per_row, layout.rows());
            Piece { row, start: Start::Moving(start), bytes: size }
        };
        (0..bytes / size).map(piece).collect()
    }

    fn row_and_start(&mut self, position: Value, per_row: u64, rows: u64) -> [Value; 2] {
        let builder = &mut self.builder;
        let [row, start] = if rows == 1 {
            [builder.integer(1, 0), position]
        } else if per_row.is_power_of_two() {
            [with_number(builder, Operator::ShrU, position, per_row.ilog2().into()), position]
        } else {
            // With room for a position that is out of bounds to show.
            let position = builder.resize(position, ((rows * per_row).ilog2() + 4).min(64));
            [Operator::DivU, Operator::RemU]
                .map(|by| with_number(builder, by, position, per_row as i64))
        };
        [row, builder.resize(start, per_row.next_power_of_two().ilog2())]
    }

    fn assert_in_bounds(&mut self, object: ObjectId, pointer: &Pointer, bytes: u64) {
        let (offset, size) = (self.index(pointer, Congruence::ANY), self.layout(object).bytes);
        let starts = (size + 1).saturating_sub(bytes);
        let is_inside = test(&mut self.builder, offset, Predicate::Ult, starts as i64);
        let name = excerpt(&self.context.analysis.objects[object.index()].name);
        self.builder.assert(is_inside, format!("the access is outside `{name}`").into());
    }

    /// The bits of a row that a moving piece takes.
    fn field(&mut self, start: Value, bytes: u64, row: Value) -> Field {
        let width = self.builder.width(row);
        let start = self.builder.resize(start, width);
        let offset = with_number(&mut self.builder, Operator::Mul, start, bits(bytes).into());
        Field { offset, count: self.builder.constant(Bits::new(width, bits(bytes).into())) }
    }

    fn load_piece(&mut self, object: ObjectId, piece: &Piece) -> Result<Value> {
        let layout = self.layout(object);
        let (start, end) = match piece.start {
            Start::Fixed(start) => (start, start + piece.bytes),
            Start::Moving(_) => (0, layout.row),
        };
        let columns = layout.columns(start, end);
        let skipped = start - layout.cuts[columns.start];
        let words = columns.map(|column| self.load_word(object, column, piece.row));
        let words = words.collect::<Result<_>>()?;
        let mut all = join(&mut self.builder, words);
        if let Start::Moving(start) = piece.start {
            let offset = self.field(start, piece.bytes, all).offset;
            all = self.builder.binary(Operator::ShrU, all, offset);
        }
        Ok(self.builder.extract(all, bits(skipped), bits(piece.bytes)))
    }

    /// A store to part of a word loads the rest of it first.
    fn store_piece(&mut self, object: ObjectId, piece: &Piece, value: Value) -> Result<()> {
        let (layout, row) = (self.layout(object), piece.row);
        let start = match piece.start {
            Start::Fixed(start) => start,
            Start::Moving(start) => {
                let whole = Piece { row, start: Start::Fixed(0), bytes: layout.row };
                let old = self.load_piece(object, &whole)?;
                let value = self.builder.resize(value, bits(layout.row));
                let new = self.field(start, piece.bytes, old).insert(&mut self.builder, old, value);
                return self.store_piece(object, &whole, new);
            }
        };
        for column in layout.columns(start, start + piece.bytes) {
            let (first, end) = (layout.cuts[column], layout.cuts[column + 1]);
            let (from, to) = (first.max(start), end.min(start + piece.bytes));
            let mut word = self.builder.extract(value, bits(from - start), bits(to - from));
            if (from, to) != (first, end) {
                let old = self.load_word(object, column, row)?;
                word = splice(&mut self.builder, old, word, bits(from - first));
            }
            let (access, packing) = self.access(object, column, row)?;
            let word = packing.map_or(word, |ty| ty.pack(&mut self.builder, word));
            self.builder.store(access, word);
        }
        Ok(())
    }

    fn load_word(&mut self, object: ObjectId, column: usize, row: Value) -> Result<Value> {
        let cuts = &self.layout(object).cuts;
        Ok(match self.access(object, column, row)? {
            (access, None) => self.builder.load(access, bits(cuts[column + 1] - cuts[column])),
            (access, Some(ty)) => {
                let token = self.builder.load(access, ty.token().width());
                ty.unpack(&mut self.builder, token)
            }
        })
    }

    fn access(
        &mut self,
        object: ObjectId,
        column: usize,
        address: Value,
    ) -> Result<(Access, Option<&'a CType>)> {
        let (memory, word) = self.memory(object, column)?;
        Ok((Access { memory, address, site: self.builder.new_site(), part: None }, word))
    }

    /// A memory of the top also gives the type of its words, which are tokens.
    pub(super) fn memory(
        &mut self,
        object: ObjectId,
        column: usize,
    ) -> Result<(MemoryRef, Option<&'a CType>)> {
        let object = self.context.storage.hosts.get(&object).copied().unwrap_or(object);
        let (context, layout) = (self.context, self.layout(object));
        let mut arguments = context.ports.memories.iter().zip(&self.memories);
        Ok(match arguments.find(|(argument, _)| argument.object == object) {
            Some((argument, &memory)) => (memory, Some(&argument.word)),
            None => (
                MemoryRef::Local(self.columns.memory(
                    context.analysis,
                    (object, layout),
                    column,
                )?),
                None,
            ),
        })
    }
}
