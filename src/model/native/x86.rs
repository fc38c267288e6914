//! The x86-64 instructions for each step of a routine. `rdi` holds the address of the words.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{AssemblyOffset, DynasmApi, VecAssembler, dynasm};

use super::Known;
use super::allocator::{Allocator, Register};
use super::routines::Step;
use crate::model::instruction::{Code, Instruction, Latch};
use crate::model::words::{Field, Slot};

const RCX: Register = 1;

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

pub struct Encoder<'a> {
    code: VecAssembler<X64Relocation>,
    allocator: Allocator,
    known: &'a [Known],
    is_stored: &'a [bool],
    /// While this bit is set `rsi` equals `rdi`, and otherwise it points to the unread words.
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
        x86!(self; push rbx; push rbp; push r12; push r13; push r14; push r15);
        for step in steps {
            let result = match *step {
                Step::Compute(instruction) => Some((self.compute(instruction), instruction.result)),
                Step::Load(latch) => {
                    self.load(latch);
                    None
                }
            };
            if let Some((register, slot)) = result.filter(|r| self.is_stored[r.1 as usize]) {
                x86!(self; mov [rdi + self.offset(slot)], Rq(register));
            }
            self.allocator.finish_step(result);
        }
        x86!(self; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret);
        start
    }

    /// Gives the register that holds the result.
    fn compute(&mut self, instruction: Instruction) -> Register {
        let Instruction { code, rotation, a, b, c, .. } = instruction;
        let first = match code {
            Code::Select => c as Slot,
            _ if code.reads_c() => b,
            _ => a,
        };
        let is_read_once = instruction.operands().filter(|&slot| slot == first).count() == 1;
        let to = self.register_with(first, is_read_once);
        let (ones_a, ones_b) = (self.ones(a), self.ones(b));
        let rotated = ones_a.rotate_right(rotation.into());
        if rotation != 0 && matches!(code, Code::ShiftSigned | Code::Extract | Code::Insert) {
            x86!(self; ror Rq(to), rotation as i8);
        }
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
                let most = ones_a.saturating_add(ones_b);
                self.mask(to, u64::MAX.unbounded_shr(most.leading_zeros()), c);
            }
            Code::Sub => {
                with_slot!(self, sub, to, b, or constant);
                self.mask(to, u64::MAX, c);
            }
            Code::Mul => {
                with_slot!(self, imul, to, b);
                self.mask(to, u64::MAX, c);
            }
            Code::ShiftLeft => {
                shift!(self, shl, to, b, ; xor eax, eax; cmp rcx, 63; cmova Rq(to), rax);
                self.mask(to, u64::MAX, c);
            }
            Code::ShiftRight => {
                shift!(self, shr, to, b, ; xor eax, eax; cmp rcx, 63; cmova Rq(to), rax);
            }
            Code::ShiftSigned => {
                shift!(self, sar, to, b, ; mov eax, 63; cmp rcx, rax; cmova rcx, rax);
                self.mask(to, u64::MAX, c);
            }
            Code::Equal | Code::Unequal | Code::Less | Code::AtMost => {
                self.compare(to, instruction)
            }
            Code::Extract => self.mask(to, rotated, c),
            Code::Insert if ones_b & c == 0 => {
                self.mask(to, rotated, c);
                with_slot!(self, or, to, b, or constant);
            }
            Code::Insert => {
                with_slot!(self, xor, to, b, or constant);
                self.mask(to, u64::MAX, c);
                with_slot!(self, xor, to, b, or constant);
            }
            Code::Select => {
                self.test_bit(a, rotation);
                with_slot!(self, cmovnz, to, b);
            }
            Code::AddIf | Code::SubIf | Code::OrIf | Code::XorIf => {
                self.combine_if(to, instruction)
            }
            Code::Read | Code::General | Code::Logic | Code::Native => {
                unreachable!("the interpreter runs these")
            }
        }
        to
    }

    fn compare(&mut self, to: Register, Instruction { code, b, c: sign, .. }: Instruction) {
        if sign == 0 {
            with_slot!(self, cmp, to, b, or constant);
        } else {
            with_slot!(self, mov, RCX, b);
            x86!(self; mov rax, QWORD sign as i64; xor Rq(to), rax; xor rcx, rax; cmp Rq(to), rcx);
        }
        match code {
            Code::Equal => x86!(self; sete Rb(to)),
            Code::Unequal => x86!(self; setne Rb(to)),
            Code::Less => x86!(self; setb Rb(to)),
            _ => x86!(self; setbe Rb(to)),
        }
        x86!(self; movzx Rd(to), Rb(to));
    }

    fn combine_if(&mut self, to: Register, Instruction { code, rotation, a, c, .. }: Instruction) {
        x86!(self; xor ecx, ecx);
        self.test_bit(a, rotation);
        with_slot!(self, cmovnz, RCX, c as Slot);
        match code {
            Code::AddIf => x86!(self; add Rq(to), rcx),
            Code::SubIf => x86!(self; sub Rq(to), rcx),
            Code::OrIf => x86!(self; or Rq(to), rcx),
            _ => x86!(self; xor Rq(to), rcx),
        }
    }

    /// Always stores, so that the processor has no branch to guess; the enable chooses where.
    fn load(&mut self, Latch { held, enable, next, mask }: Latch) {
        if self.enable_in_rsi.replace(enable) != Some(enable) {
            self.test_bit(enable.slot, enable.low);
            x86!(self; lea rsi, [rdi + 8 * self.known.len() as i32]; cmovnz rsi, rdi);
        }
        let ready = self.allocator.register_of(next).filter(|_| self.ones(next) & !mask == 0);
        if ready.is_none() {
            with_slot!(self, mov, RCX, next);
            self.mask(RCX, self.ones(next), mask);
        }
        x86!(self; mov [rsi + self.offset(held)], Rq(ready.unwrap_or(RCX)));
    }

    /// A register that holds the slot's value and may be overwritten.
    fn register_with(&mut self, slot: Slot, is_read_once: bool) -> Register {
        let is_spent = is_read_once && !self.allocator.is_read_later(slot);
        if let Some(register) = self.allocator.register_of(slot).filter(|_| is_spent) {
            return register;
        }
        let (register, evicted) = self.allocator.vacate();
        if let Some(evicted) = evicted.filter(|&slot| !self.is_stored[slot as usize]) {
            x86!(self; mov [rdi + self.offset(evicted)], Rq(register));
        }
        with_slot!(self, mov, register, slot);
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

    /// Sets the zero flag if the bit is clear.
    fn test_bit(&mut self, slot: Slot, bit: u8) {
        match self.allocator.register_of(slot) {
            Some(source) if bit < 32 => x86!(self; test Rd(source), 1 << bit),
            Some(source) => x86!(self; mov rax, QWORD 1 << bit; test Rq(source), rax),
            None => {
                x86!(self; test BYTE [rdi + self.offset(slot) + i32::from(bit / 8)], 1 << (bit % 8))
            }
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
