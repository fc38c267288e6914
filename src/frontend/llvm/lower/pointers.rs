//! A pointer as a tag, which says what it points into, and an index.
//!
//! The index counts in the steps that the analysis found for the pointer. So a pointer that walks
//! over words is a counter of words, and an address is an affine sum with no shift in it.

use super::Lowering;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::{not, test, with_number};
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::{Congruence, Targets};
use crate::frontend::llvm::storage::addresses::{self, START, TAG_WIDTH};
use crate::kernel::ir::Value;

pub const INDEX_WIDTH: u32 = 64;

/// Its offset is `stride * index + remainder`, by the congruence of `targets`. The index of a null
/// pointer means nothing, unless the pointer is numeric.
#[derive(Clone)]
pub struct Pointer {
    pub tag: Value,
    /// None stands for zero.
    pub index: Option<Value>,
    pub targets: Targets,
}

impl Pointer {
    /// What the analysis knows to be constant is not handed on.
    pub fn widths(targets: &Targets) -> Vec<u32> {
        let tag = targets.only_object().is_none().then_some(TAG_WIDTH);
        tag.into_iter().chain((targets.offset().stride > 0).then_some(INDEX_WIDTH)).collect()
    }
}

impl Lowering<'_> {
    /// Takes targets with one offset, and one object or none.
    pub(super) fn constant_pointer(&mut self, targets: Targets) -> Pointer {
        let tag = targets.objects.first().map_or(0, |&object| addresses::tag(object));
        Pointer { tag: self.builder.integer(TAG_WIDTH, tag), index: None, targets }
    }

    pub(super) fn receive_pointer(
        &mut self,
        targets: &Targets,
        values: &mut impl Iterator<Item = Value>,
    ) -> Pointer {
        let tag = match targets.only_object() {
            Some(object) => self.builder.integer(TAG_WIDTH, addresses::tag(object)),
            None => values.next().expect("the tag was sent"),
        };
        let index = if targets.offset().stride > 0 { values.next() } else { None };
        Pointer { tag, index, targets: targets.clone() }
    }

    /// `targets` holds those of the pointer.
    pub(super) fn send_pointer(&mut self, mut pointer: Pointer, targets: &Targets) -> Vec<Value> {
        if targets.is_numeric && !pointer.targets.is_numeric && pointer.targets.may_be_null {
            let address = self.address(pointer);
            pointer = self.numeric_pointer(address, targets);
        }
        let tag = targets.only_object().is_none().then_some(pointer.tag);
        let index = (targets.offset().stride > 0).then(|| self.index(&pointer, targets.offset()));
        tag.into_iter().chain(index).collect()
    }

    /// `constant`, plus each value times its factor.
    pub(super) fn sum(
        &mut self,
        terms: impl IntoIterator<Item = (Value, i64)>,
        constant: i64,
    ) -> Value {
        let builder = &mut self.builder;
        let mut total = None;
        for (value, factor) in terms.into_iter().filter(|&(_, factor)| factor != 0) {
            let term = if factor == 1 {
                value
            } else {
                with_number(builder, Operator::Mul, value, factor)
            };
            total = Some(total.map_or(term, |total| builder.binary(Operator::Add, total, term)));
        }
        match total {
            Some(total) if constant == 0 => total,
            Some(total) => with_number(builder, Operator::Add, total, constant),
            None => builder.integer(INDEX_WIDTH, constant),
        }
    }

    /// The index that the pointer has in a congruence which holds its own.
    pub(super) fn index(&mut self, pointer: &Pointer, within: Congruence) -> Value {
        self.displaced_index(pointer, (&[], 0), within)
    }

    fn displaced_index(
        &mut self,
        pointer: &Pointer,
        (terms, constant): (&[(Value, i64)], i64),
        within: Congruence,
    ) -> Value {
        let (own, step) = (pointer.targets.offset(), within.stride as i64);
        if step == 0 || !pointer.targets.has_offset() {
            return self.sum([], 0);
        }
        let terms = pointer
            .index
            .map(|index| (index, own.stride as i64))
            .into_iter()
            .chain(terms.iter().copied());
        let constant = own.remainder.wrapping_add(constant).wrapping_sub(within.remainder);
        self.sum(terms.map(|(value, factor)| (value, factor / step)), constant / step)
    }

    /// Moves a pointer by `constant` bytes, plus each value times its factor.
    pub(super) fn displace(
        &mut self,
        pointer: &Pointer,
        terms: &[(Value, i64)],
        constant: i64,
    ) -> Pointer {
        let factors = terms.iter().map(|&(_, factor)| Congruence::new(factor.unsigned_abs(), 0));
        let targets =
            pointer.targets.moved(factors.fold(Congruence::new(0, constant), Congruence::plus));
        let at = targets.offset();
        let index = (at.stride > 0).then(|| self.displaced_index(pointer, (terms, constant), at));
        Pointer { tag: pointer.tag, index, targets }
    }

    /// Takes a signed multiple of `divisor`. Its odd part is divided out by a product with the inverse.
    pub(super) fn exact_quotient(&mut self, value: Value, divisor: u64) -> Value {
        let (twos, odd) = (divisor.trailing_zeros(), divisor >> divisor.trailing_zeros());
        // Each step of Newton's method doubles the bits that are right.
        let step =
            |inverse: u64, _| inverse.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(inverse)));
        let value = match twos {
            0 => value,
            _ => with_number(&mut self.builder, Operator::ShrS, value, twos.into()),
        };
        self.sum([(value, (0..6).fold(1, step) as i64)], 0)
    }

    pub(super) fn address(&mut self, pointer: Pointer) -> Value {
        let (offset, low) =
            (self.index(&pointer, Congruence::ANY), self.builder.constant(Bits::zero(32)));
        let mut address = self.sum([(offset, 1)], START);
        if pointer.targets.is_numeric {
            let high = self.builder.concat(&[pointer.tag, low]);
            return self.builder.binary(Operator::Add, high, address);
        }
        address = self.builder.resize(address, 32);
        if pointer.targets.may_be_null {
            let is_null = test(&mut self.builder, pointer.tag, Predicate::Eq, 0);
            address = self.builder.select(is_null, low, address);
        }
        address = self.builder.concat(&[pointer.tag, address]);
        self.addresses.insert(address, pointer);
        address
    }

    fn numeric_pointer(&mut self, address: Value, targets: &Targets) -> Pointer {
        let (tag, low) =
            (self.builder.extract(address, 32, TAG_WIDTH), self.builder.resize(address, 32));
        let low = self.builder.resize(low, INDEX_WIDTH);
        Pointer { tag, index: Some(self.sum([(low, 1)], -START)), targets: targets.clone() }
    }

    /// The pointer that has this address. It reads only the bits that tell its targets apart, which
    /// lets synthesis drop the others from a memory of pointers.
    pub(super) fn pointer_at(&mut self, address: Value, targets: &Targets) -> Result<Pointer> {
        let sizes =
            targets.objects.iter().map(|object| self.context.storage.layouts[object.index()].bytes);
        let largest = sizes.max().unwrap_or(0);
        if largest > START as u64 / 4 {
            let message = format!("this pointer may point into more than {} MiB", START >> 22);
            return Err(self.error(message).with_help("keep an index in its place"));
        }
        if targets.is_numeric {
            return Ok(self.numeric_pointer(address, targets));
        }
        let last = targets.objects.last().map_or(0, |&object| addresses::tag(object));
        let tag = self.builder.extract(address, 32, bits_to_count(last as u64 + 1).max(1));
        let tag = self.builder.resize(tag, TAG_WIDTH);
        let Congruence { stride, remainder } = targets.offset();
        let index = (stride > 0).then(|| {
            let offset = self.builder.resize(address, (bits_to_count(largest) + 2).clamp(8, 31));
            let offset = self.builder.sign_resize(offset, INDEX_WIDTH);
            let steps = self.sum([(offset, 1)], -remainder);
            self.exact_quotient(steps, stride)
        });
        Ok(Pointer { tag, index, targets: targets.clone() })
    }

    /// `a - b` for two addresses of pointers into one object, without the tags.
    pub(super) fn difference(&mut self, a: Value, b: Value) -> Option<Value> {
        let [a, b] = [self.addresses.get(&a)?.clone(), self.addresses.get(&b)?.clone()];
        a.targets.only_object().filter(|&only| b.targets.only_object() == Some(only))?;
        let common = a.targets.offset().join(b.targets.offset());
        let [a, b] = [a, b].map(|pointer| self.index(&pointer, common));
        let steps = self.builder.binary(Operator::Sub, a, b);
        Some(self.sum([(steps, common.stride as i64)], 0))
    }

    /// Pointers into different objects are ordered as their addresses are.
    pub(super) fn compare_pointers(
        &mut self,
        predicate: Predicate,
        a: Pointer,
        b: Pointer,
    ) -> Value {
        let is_equality = matches!(predicate, Predicate::Eq | Predicate::Ne);
        let both_null = a.targets.may_be_null && b.targets.may_be_null;
        if a.targets.is_numeric || b.targets.is_numeric || both_null && !is_equality {
            let [a, b] = [a, b].map(|pointer| self.address(pointer));
            return self.builder.compare(predicate, a, b);
        }
        let by_tags = self.builder.compare(predicate, a.tag, b.tag);
        if !a.targets.has_offset() || !b.targets.has_offset() {
            return by_tags;
        }
        let common = a.targets.offset().join(b.targets.offset());
        let [first, second] = [&a, &b].map(|pointer| self.index(pointer, common));
        let signed =
            Predicate::ALL.into_iter().find(|other| other.unsigned() == predicate.unsigned());
        let builder = &mut self.builder;
        let by_indices = builder.compare(signed.unwrap_or(predicate), first, second);
        let mut share_object = builder.compare(Predicate::Eq, a.tag, b.tag);
        if both_null {
            let is_null = test(builder, a.tag, Predicate::Eq, 0);
            let points = not(builder, is_null);
            share_object = builder.binary(Operator::And, share_object, points);
        }
        builder.select(share_object, by_indices, by_tags)
    }
}
