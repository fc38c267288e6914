//! `memcpy`, `memmove` and `memset`: one wide access where they are short, and else a loop.

use super::Lowering;
use super::pointers::{INDEX_WIDTH, Pointer};
use crate::base::operator::{Operator, Predicate};
use crate::frontend::llvm::Result;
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
        self.transfer(&pointers, length, backward, |this, pointers, bytes| {
            let value = this.load(&pointers[1], bytes)?;
            this.store(&pointers[0], value)
        })
    }

    pub(super) fn fill(&mut self, to: &Operand, byte: &Operand, length: &Operand) -> Result<()> {
        let byte = self.bits(byte)?;
        let byte = self.builder.resize(byte, 8);
        self.transfer(&[to], length, None, |this, pointers, bytes| {
            let value = this.builder.concat(&vec![byte; bytes as usize]);
            this.store(&pointers[0], value)
        })
    }

    /// Calls `step` with the pointers to each chunk, and its size. Where `backward` is set, the last
    /// chunk goes first.
    fn transfer(
        &mut self,
        operands: &[&Operand],
        length: &Operand,
        backward: Option<Value>,
        step: impl Fn(&mut Self, &[Pointer], u64) -> Result<()>,
    ) -> Result<()> {
        let pointers = operands.iter().map(|pointer| self.pointer(pointer));
        let pointers = pointers.collect::<Result<Vec<_>>>()?;
        let targets = Vec::from_iter(pointers.iter().map(|pointer| &pointer.targets));
        let chunk = match self.context.storage.elements.transfer(self.routine, &targets, length) {
            Transfer::AtOnce(0) => return Ok(()),
            Transfer::AtOnce(bytes) => return step(self, &pointers, bytes),
            Transfer::Chunks(bytes) => bytes,
        };
        let length = self.bits(length)?;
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
