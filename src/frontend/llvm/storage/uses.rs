//! How the program reads and writes each object.

use crate::base::diagnostic::Span;
use crate::base::gcd;
use crate::base::operator::Operator;
use crate::frontend::llvm::pointers::{Analysis, Congruence, ObjectId, Site, Targets};
use crate::frontend::llvm::routine::{Action, Routine, accessed};
use crate::syntax::llvm::{Cast, Kind, Op, Operand, Type};

/// A copy or a fill of at most so many elements and bytes needs no loop.
const ELEMENTS_AT_ONCE: u64 = 16;
const BYTES_AT_ONCE: u64 = 512;
/// A struct with a longer array in it is moved as that array's elements are.
const SHORT_ARRAY: u64 = 4;
/// How many ops of a length are looked into.
const LENGTH_DEPTH: u32 = 6;

/// A load or a store of so many bytes, at any of some offsets.
#[derive(Clone, Copy)]
pub struct Use {
    pub at: Congruence,
    pub bytes: u64,
    pub stores: bool,
    pub site: Site,
    pub span: Span,
}

/// How `memcpy` or `memset` moves its bytes.
#[derive(Clone, Copy)]
pub enum Transfer {
    AtOnce(u64),
    /// In a loop, so many at a time.
    Chunks(u64),
}

/// By object: the bytes of its elements.
pub struct Elements(pub Vec<u64>);

/// The unit in which an object of this type is best moved.
pub fn element_bytes(ty: &Type) -> u64 {
    fn is_long(ty: &Type) -> bool {
        matches!(ty.kind, Kind::Array(_, length) if length > SHORT_ARRAY)
            || ty.bytes > BYTES_AT_ONCE
    }
    match &ty.kind {
        Kind::Array(element, _) => element_bytes(element),
        Kind::Struct(members) if is_long(ty) || members.iter().any(|(_, ty)| is_long(ty)) => {
            let largest = members.iter().map(|(_, ty)| ty).max_by_key(|ty| ty.bytes);
            largest.map_or(1, |largest| gcd(element_bytes(largest), ty.bytes))
        }
        _ => ty.bytes.clamp(1, BYTES_AT_ONCE),
    }
}

/// A number that is known to divide a length.
fn divisor(routine: &Routine, length: &Operand, depth: u32) -> u64 {
    if let Some(bytes) = length.number() {
        // As in `3 * n - 1`: read without its sign, -1 would be a multiple of 3.
        return (bytes.sign_resize(64).low_word() as i64).unsigned_abs();
    }
    let of = |operand: &Operand| divisor(routine, operand, depth + 1);
    let found = match routine.definition(length).filter(|_| depth < LENGTH_DEPTH) {
        Some(Op::Cast(Cast::Resize | Cast::SignExtend, only)) if only.ty.width() < 64 => of(only),
        Some(Op::Integer(Operator::Mul, [a, b])) => of(a).checked_mul(of(b)).unwrap_or(1),
        Some(Op::Integer(Operator::Add | Operator::Sub, [a, b]) | Op::Select([_, a, b])) => {
            gcd(of(a), of(b))
        }
        Some(Op::Integer(Operator::Shl, [a, by])) => {
            let by = by.number().and_then(|by| by.to_u64()).filter(|&by| by < 16);
            by.and_then(|by| of(a).checked_mul(1 << by)).unwrap_or(1)
        }
        Some(Op::Integer(Operator::And, [_, mask])) => {
            mask.number().map_or(1, |mask| 1 << mask.trailing_zeros().min(16))
        }
        _ => 1,
    };
    // Narrow arithmetic may wrap, which keeps only the powers of two.
    if length.ty.width() < 64 { gcd(found, 1 << (length.ty.width() - 1)) } else { found }
}

impl Elements {
    fn common(&self, pointers: &[&Targets]) -> u64 {
        let objects = pointers.iter().flat_map(|pointer| &pointer.objects);
        objects.map(|object| self.0[object.index()]).fold(0, gcd).max(1)
    }

    pub fn transfer(&self, routine: &Routine, pointers: &[&Targets], length: &Operand) -> Transfer {
        let element = self.common(pointers);
        let most = (ELEMENTS_AT_ONCE * element).min(BYTES_AT_ONCE).max(element);
        match length.number().and_then(|bytes| bytes.to_u64()) {
            Some(bytes) if bytes <= most => Transfer::AtOnce(bytes),
            _ => Transfer::Chunks(gcd(element, divisor(routine, length, 0))),
        }
    }

    /// The offsets of an access, where it promises an alignment that the analysis did not find. That
    /// counts only up to the size of the elements, since reading bytes as words at any offset works on
    /// the host, whatever C says.
    pub fn aligned(&self, pointer: &Targets, alignment: u64, bytes: u64) -> Congruence {
        let (at, promised) =
            (pointer.offset(), gcd(gcd(alignment, bytes), self.common(&[pointer])));
        let is_coarser = at.stride > 0 && at.remainder == 0 && promised % at.stride == 0;
        if is_coarser { Congruence::new(promised, 0) } else { at }
    }

    /// By object.
    pub fn uses(&self, analysis: &Analysis<'_>) -> Vec<Vec<Use>> {
        let mut uses = vec![Vec::new(); analysis.objects.len()];
        for (number, facts) in analysis.routines.iter().enumerate() {
            let targets = |pointer: &Operand| analysis.targets(number, pointer);
            for (block, position, instruction) in facts.routine.instructions() {
                let site = Site { routine: number, block, position };
                let mut note = |objects: &[ObjectId], at: Congruence, bytes: u64, stores: bool| {
                    let found = Use { at, bytes, stores, site, span: instruction.span };
                    objects.iter().for_each(|object| uses[object.index()].push(found));
                };
                let (pointers, length) = match &instruction.action {
                    Action::Plain(op) => {
                        let Some((pointer, ty, alignment)) = accessed(op, &instruction.ty) else {
                            continue;
                        };
                        let (pointer, bytes) = (targets(pointer), ty.stored_bytes());
                        let at = self.aligned(&pointer, alignment, bytes);
                        note(&pointer.objects, at, bytes, matches!(op, Op::Store { .. }));
                        continue;
                    }
                    Action::Copy { to, from, length, .. } => {
                        (vec![targets(to), targets(from)], length)
                    }
                    Action::Fill { to, length, .. } => (vec![targets(to)], length),
                    Action::Intrinsic(..)
                    | Action::Call { .. }
                    | Action::Stream(_)
                    | Action::Pragma { .. } => continue,
                };
                let all = Vec::from_iter(&pointers);
                let (bytes, step) = match self.transfer(&facts.routine, &all, length) {
                    Transfer::AtOnce(0) => continue,
                    Transfer::AtOnce(bytes) => (bytes, Congruence::ZERO),
                    Transfer::Chunks(bytes) => (bytes, Congruence::new(bytes, 0)),
                };
                for (position, pointer) in pointers.iter().enumerate() {
                    note(&pointer.objects, pointer.offset().plus(step), bytes, position == 0);
                }
            }
        }
        uses
    }
}
