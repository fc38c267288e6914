//! The x86-64 instructions for each step of a routine. `rdi` holds the address of the words.

// `dynasm!` calls `into` on every register number.
#![allow(clippy::useless_conversion)]

use dynasmrt::x64::X64Relocation;
use dynasmrt::{AssemblyOffset, DynasmApi, VecAssembler, dynasm};

use super::Known;
use super::allocator::{Allocator, Register, callee_saved};
use super::routines::Step;
use crate::model::instruction::{Code, Instruction, Latch};
use crate::model::words::{Field, Slot};

const RCX: Register = 1;

/// Writes instructions.
macro_rules! x86 {
    ($encoder:ident $($instructions:tt)*) => { dynasm!($encoder.code; .arch x64 $($instructions)*) };
}

/// `op target, slot`, wherever the slot's value is. With `or constant`, a small one is an immediate.
macro_rules! with_slot {
    ($encoder:ident, $op:ident, $target:expr, $slot:expr) => {
        match $encoder.allocator.register_of($slot) {
            Some(source) => x86!($encoder; $op Rq($target), Rq(source)),
            None => x86!($encoder; $op Rq($target), QWORD [rdi + $encoder.offset($slot)]),
        }
    };
    ($encoder:ident, $op:ident, $target:expr, $slot:expr, or constant) => {
        match $encoder.constant($slot).and_then(|word| i32::try_from(word).ok()) {
            Some(word @ ..0x80) => x86!($encoder; $op Rq($target), BYTE word as _),
            Some(word) => x86!($encoder; $op Rq($target), word),
            None => with_slot!($encoder, $op, $target, $slot),
        }
    };
}

/// `op target, slot` for a shift that the processor would take modulo 64. `$too_far` mends that.
macro_rules! shift {
    ($encoder:ident, $op:ident, $target:expr, $slot:expr, $($too_far:tt)*) => {
        if let Some(amount @ ..64) = $encoder.constant($slot) {
            x86!($encoder; $op Rq($target), amount as i8);
        } else {
            with_slot!($encoder, mov, RCX, $slot);
            if $encoder.ones($slot) >= 64 {
                x86!($encoder $($too_far)*);
            }
            x86!($encoder; $op Rq($target), cl);
        }
    };
}

/// Sets `target` to 1 or 0 by the flags that the instructions in `$compare` leave.
macro_rules! condition {
    ($encoder:ident, $set:ident, $target:expr, $compare:expr) => {{
        $compare;
        x86!($encoder; $set Rb($target); movzx Rd($target), Rb($target));
    }};
}

/// `op target, slot` if a bit of `$condition` under `$mask` is set.
macro_rules! op_if {
    ($encoder:ident, $op:ident, $target:expr, $slot:expr, $condition:expr, $mask:expr) => {{
        x86!($encoder; xor ecx, ecx);
        $encoder.test($condition, $mask);
        with_slot!($encoder, cmovnz, RCX, $slot);
        x86!($encoder; $op Rq($target), rcx);
    }};
}

/// The bits that can be set in a number of at most `most`.
fn ones_up_to(most: u64) -> u64 {
    u64::MAX.unbounded_shr(most.leading_zeros())
}

pub struct Encoder<'a> {
    code: VecAssembler<X64Relocation>,
    allocator: Allocator,
    known: &'a [Known],
    is_stored: &'a [bool],
    /// While this bit is set `rsi` equals `rdi`, and otherwise it points to the spare words that
    /// `Native::words_for` adds.
    enable_in_rsi: Option<Field>,
}

impl<'a> Encoder<'a> {
    pub fn new(known: &'a [Known], is_stored: &'a [bool]) -> Self {
        let (code, allocator) = (VecAssembler::new(0), Allocator::new(known.len()));
        Self { code, allocator, known, is_stored, enable_in_rsi: None }
    }

    pub fn finish(self) -> Vec<u8> {
        self.code.finalize().expect("the code has no labels")
    }

    /// Writes a function of the System V convention, and gives its start.
    pub fn routine(&mut self, steps: &[Step]) -> AssemblyOffset {
        let start = self.code.offset();
        self.allocator.start_routine(steps);
        for &register in callee_saved(steps) {
            x86!(self; push Rq(register));
        }
        for step in steps {
            let result = match *step {
                Step::Compute(instruction) => Some((self.compute(instruction), instruction.result)),
                Step::Load(latch) => {
                    self.load(latch);
                    None
                }
                Step::LoadTwo(latch) => {
                    self.load_two(latch);
                    None
                }
            };
            if let Some((register, slot)) = result.filter(|r| self.is_stored[r.1 as usize]) {
                x86!(self; mov [rdi + self.offset(slot)], Rq(register));
            }
            self.allocator.finish_step(result);
        }
        for &register in callee_saved(steps).iter().rev() {
            x86!(self; pop Rq(register));
        }
        x86!(self; ret);
        start
    }

    /// Gives the register that holds the result.
    fn compute(&mut self, instruction: Instruction) -> Register {
        let Instruction { code, rotation, a, b, c, .. } = instruction;
        // An x86 instruction overwrites its first operand.
        let first = match code {
            Code::Select => c as Slot,
            _ if code.reads_c() => b,
            _ => a,
        };
        let is_read_once = instruction.operands().filter(|&slot| slot == first).count() == 1;
        let to = self.register_for_result(first, is_read_once);
        let overwrites_first = !matches!(code, Code::NoneSet | Code::AnySet);
        if overwrites_first && self.allocator.register_of(first) != Some(to) {
            with_slot!(self, mov, to, first);
        }
        let (ones_a, ones_b) = (self.ones(a), self.ones(b));
        let (bit, field) = (1 << rotation, c.rotate_left(rotation.into()));
        match code {
            Code::And => {
                with_slot!(self, and, to, b, or constant);
                self.mask(to, ones_a & ones_b, c);
            }
            Code::Or => {
                with_slot!(self, or, to, b, or constant);
                self.mask(to, ones_a | ones_b, c);
            }
            Code::Xor => {
                with_slot!(self, xor, to, b, or constant);
                self.mask(to, ones_a | ones_b, c);
            }
            Code::Add => {
                with_slot!(self, add, to, b, or constant);
                self.mask(to, ones_up_to(ones_a.saturating_add(ones_b)), c);
            }
            Code::Sub => {
                with_slot!(self, sub, to, b, or constant);
                self.mask(to, u64::MAX, c);
            }
            Code::Mul => {
                with_slot!(self, imul, to, b);
                self.mask(to, ones_up_to(ones_a.saturating_mul(ones_b)), c);
            }
            Code::ShiftLeft => {
                shift!(self, shl, to, b, ; xor eax, eax; cmp rcx, 63; cmova Rq(to), rax);
                self.mask(to, u64::MAX, c);
            }
            Code::ShiftRight => {
                shift!(self, shr, to, b, ; xor eax, eax; cmp rcx, 63; cmova Rq(to), rax);
            }
            Code::ShiftSigned => {
                self.extract(to, ones_a, rotation, u64::MAX);
                shift!(self, sar, to, b, ; mov eax, 63; cmp rcx, rax; cmova rcx, rax);
                self.mask(to, u64::MAX, c);
            }
            Code::Equal => condition!(self, sete, to, self.compare(to, b, c)),
            Code::Unequal => condition!(self, setne, to, self.compare(to, b, c)),
            Code::Less => condition!(self, setb, to, self.compare(to, b, c)),
            Code::AtMost => condition!(self, setbe, to, self.compare(to, b, c)),
            Code::NoneSet => condition!(self, sete, to, self.test(a, field)),
            Code::AnySet => condition!(self, setne, to, self.test(a, field)),
            Code::Extract => self.extract(to, ones_a, rotation, c),
            Code::Insert if ones_b == 0 => self.extract(to, ones_a, rotation, c),
            Code::Insert if ones_b & c == 0 => {
                self.extract(to, ones_a, rotation, c);
                with_slot!(self, or, to, b, or constant);
            }
            Code::Insert => {
                self.extract(to, ones_a, rotation, u64::MAX);
                with_slot!(self, xor, to, b, or constant);
                self.mask(to, u64::MAX, c);
                with_slot!(self, xor, to, b, or constant);
            }
            Code::Select => {
                self.test(a, bit);
                with_slot!(self, cmovnz, to, b);
            }
            Code::AddIf => op_if!(self, add, to, c as Slot, a, bit),
            Code::SubIf => op_if!(self, sub, to, c as Slot, a, bit),
            Code::OrIf => op_if!(self, or, to, c as Slot, a, bit),
            Code::XorIf => op_if!(self, xor, to, c as Slot, a, bit),
            Code::Read | Code::General | Code::Logic | Code::Native => {
                unreachable!("the interpreter runs these")
            }
        }
        to
    }

    /// Sets the flags by the register less the slot, both with their `sign` bit flipped.
    fn compare(&mut self, to: Register, slot: Slot, sign: u64) {
        if sign == 0 {
            with_slot!(self, cmp, to, slot, or constant);
        } else {
            with_slot!(self, mov, RCX, slot);
            x86!(self; mov rax, QWORD sign as i64; xor Rq(to), rax; xor rcx, rax; cmp Rq(to), rcx);
        }
    }

    /// A latch always stores, so that the processor has no branch to guess; the enable chooses where.
    fn choose_destination(&mut self, enable: Field) {
        if self.enable_in_rsi.replace(enable) != Some(enable) {
            self.test(enable.slot, 1 << enable.low);
            x86!(self; lea rsi, [rdi + 8 * self.known.len() as i32]; cmovnz rsi, rdi);
        }
    }

    fn load(&mut self, Latch { held, enable, next, mask }: Latch) {
        self.choose_destination(enable);
        let ready = self.allocator.register_of(next).filter(|_| self.ones(next) & !mask == 0);
        if ready.is_none() {
            with_slot!(self, mov, RCX, next);
            self.mask(RCX, self.ones(next), mask);
        }
        x86!(self; mov [rsi + self.offset(held)], Rq(ready.unwrap_or(RCX)));
    }

    fn load_two(&mut self, Latch { held, enable, next, .. }: Latch) {
        self.choose_destination(enable);
        x86!(self; movups xmm0, [rdi + self.offset(next + 1) - 8]);
        x86!(self; movups [rsi + self.offset(held + 1) - 8], xmm0);
    }

    /// The register of the operand in `slot` if that dies here, or else an empty one.
    fn register_for_result(&mut self, slot: Slot, is_read_once: bool) -> Register {
        let is_spent = is_read_once && !self.allocator.is_read_later(slot);
        if let Some(register) = self.allocator.register_of(slot).filter(|_| is_spent) {
            return register;
        }
        let (register, evicted) = self.allocator.vacate();
        if let Some(evicted) = evicted.filter(|&slot| !self.is_stored[slot as usize]) {
            x86!(self; mov [rdi + self.offset(evicted)], Rq(register));
        }
        register
    }

    /// Clears the bits outside `mask`, if `ones` says that any can be set.
    fn mask(&mut self, register: Register, ones: u64, mask: u64) {
        if ones & !mask == 0 {
            return;
        }
        match u32::try_from(mask) {
            Ok(..0x80) => x86!(self; and Rd(register), BYTE mask as i8),
            Ok(low) => x86!(self; and Rd(register), low as i32),
            Err(_) => x86!(self; mov rax, QWORD mask as i64; and Rq(register), rax),
        }
    }

    /// Rotates right and masks. Where no bit that wraps round is kept, a shift may save the mask.
    fn extract(&mut self, register: Register, ones: u64, rotation: u8, mask: u64) {
        let (rotated, shifted) = (ones.rotate_right(rotation.into()), ones >> rotation);
        let wraps = (rotated ^ shifted) & mask != 0;
        if wraps {
            x86!(self; ror Rq(register), rotation as i8);
        } else if rotation != 0 {
            x86!(self; shr Rq(register), rotation as i8);
        }
        self.mask(register, if wraps { rotated } else { shifted }, mask);
    }

    /// Sets the zero flag if the slot's bits under `mask` are all clear.
    fn test(&mut self, slot: Slot, mask: u64) {
        let Some(source) = self.allocator.register_of(slot) else {
            let (word, byte) = (self.offset(slot), (mask.trailing_zeros() / 8 % 8) as i32);
            return match (u8::try_from(mask >> (8 * byte)), u32::try_from(mask)) {
                (Ok(bits), _) => x86!(self; test BYTE [rdi + word + byte], bits as i8),
                (_, Ok(bits)) => x86!(self; test DWORD [rdi + word], bits as i32),
                _ => x86!(self; mov rax, QWORD mask as i64; test [rdi + word], rax),
            };
        };
        match mask {
            _ if self.ones(slot) & !mask == 0 => x86!(self; test Rq(source), Rq(source)),
            ..=0xff => x86!(self; test Rb(source), mask as i8),
            0x100..=0xffff_ffff => x86!(self; test Rd(source), mask as i32),
            _ => x86!(self; mov rax, QWORD mask as i64; test Rq(source), rax),
        }
    }

    /// Every address in the code is made here, which is what makes it safe to run.
    fn offset(&self, slot: Slot) -> i32 {
        assert!((slot as usize) < self.known.len(), "slot {slot} is outside the words");
        8 * slot as i32
    }

    fn ones(&self, slot: Slot) -> u64 {
        self.known[slot as usize].ones
    }

    fn constant(&self, slot: Slot) -> Option<u64> {
        let Known { ones, is_constant, .. } = self.known[slot as usize];
        is_constant.then_some(ones)
    }
}
