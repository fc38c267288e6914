//! `memcpy`, `memmove` and `memset`: one wide access where they are short, and else a loop.

use super::Lowering;
use super::pointers::{INDEX_WIDTH, Pointer};
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::operator::{Operator, Predicate};
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::Origin;
use crate::frontend::llvm::storage::Transfer;
use crate::kernel::ir::{Edge, Value};
use crate::syntax::llvm::Operand;

impl Lowering<'_> {
    pub(super) fn copy(
        &mut self,
        pointers: [&Operand; 2],
        length: &Operand,
        may_overlap: bool,
    ) -> Result<()> {
        let (to, from) = (self.pointer(pointers[0])?, self.pointer(pointers[1])?);
        let shares = to.targets.objects.iter().any(|object| from.targets.objects.contains(object));
        let backward = (may_overlap && shares)
            .then(|| self.compare_pointers(Predicate::Ugt, to.clone(), from.clone()));
        let present = self.bytes_present(&from, length);
        self.transfer(&pointers, (length, present), backward, |this, pointers, bytes| {
            let value = this.load(&pointers[1], bytes)?;
            this.store(&pointers[0], value)
        })
    }

    /// The bytes from `from` to the end of its global, if a copy is sure to read past that. Old
    /// programs fill an array from a shorter one, and use only what that had.
    fn bytes_present(&mut self, from: &Pointer, length: &Operand) -> Option<u64> {
        let object = &self.context.analysis.objects[from.targets.only_object()?.index()];
        let (Origin::Global(value), at) = (&object.origin, from.targets.offset()) else {
            return None;
        };
        let present = value.ty.bytes.checked_sub(at.remainder.try_into().ok()?)?;
        let asked = length.number()?.to_u64().filter(|&asked| at.stride == 0 && asked > present)?;
        let (name, missing) = (excerpt(&object.name), asked - present);
        let message =
            format!("this copy reads {missing} bytes out of bounds, past the end of `{name}`");
        let help =
            "the circuit copies what there is, and leaves the rest of the destination as it was";
        self.warnings.push(Diagnostic::warning(self.builder.span, message).with_help(help));
        Some(present)
    }

    pub(super) fn fill(&mut self, to: &Operand, byte: &Operand, length: &Operand) -> Result<()> {
        let byte = self.bits(byte)?;
        let byte = self.builder.resize(byte, 8);
        self.transfer(&[to], (length, None), None, |this, pointers, bytes| {
            let value = this.builder.concat(&vec![byte; bytes as usize]);
            this.store(&pointers[0], value)
        })
    }

    /// Calls `step` with the pointers to each chunk, and its size. Where `backward` is set, the last
    /// chunk goes first. It stops after the bytes that are `present`.
    fn transfer(
        &mut self,
        operands: &[&Operand],
        (length, present): (&Operand, Option<u64>),
        backward: Option<Value>,
        step: impl Fn(&mut Self, &[Pointer], u64) -> Result<()>,
    ) -> Result<()> {
        let pointers = operands.iter().map(|pointer| self.pointer(pointer));
        let pointers = pointers.collect::<Result<Vec<_>>>()?;
        let targets = Vec::from_iter(pointers.iter().map(|pointer| &pointer.targets));
        let chunk = match self.context.storage.elements.transfer(self.routine, &targets, length) {
            Transfer::AtOnce(bytes) => {
                let bytes = present.unwrap_or(bytes);
                return if bytes == 0 { Ok(()) } else { step(self, &pointers, bytes) };
            }
            Transfer::Chunks(bytes) => bytes,
        };
        let length = match present {
            Some(bytes) => self.builder.integer(INDEX_WIDTH, (bytes - bytes % chunk) as i64),
            None => self.bits(length)?,
        };
        let length = self.builder.resize(length, INDEX_WIDTH);
        let (count, zero) = (self.exact_quotient(length, chunk), self.sum([], 0));
        let [header, body, after] =
            [&[INDEX_WIDTH][..], &[], &[]].map(|w| self.builder.add_block(w));
        self.builder.jump(header, &[zero]);
        self.builder.switch_to(header);
        let done = self.builder.block_params(header)[0];
        let more = self.builder.compare(Predicate::Ult, done, count);
        self.builder.branch(more, Edge::new(body, &[]), Edge::new(after, &[]));
        self.builder.switch_to(body);
        let next = self.sum([(done, 1)], 1);
        let position = backward.map_or(done, |backward| {
            let from_end = self.builder.binary(Operator::Sub, count, next);
            self.builder.select(backward, from_end, done)
        });
        let moved = |pointer: &Pointer| self.displace(pointer, &[(position, chunk as i64)], 0);
        let moved = Vec::from_iter(pointers.iter().map(moved));
        step(self, &moved, chunk)?;
        self.builder.jump(header, &[next]);
        self.builder.switch_to(after);
        Ok(())
    }
}
