//! The instructions of the machine, and the latches that load at the clock's edge.

use super::words::{Field, Slot};

/// What an instruction makes of the words `a` and `b` and the number `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    // `c` masks the result.
    And,
    Or,
    Xor,
    Add,
    Sub,
    Mul,
    ShiftLeft,
    ShiftRight,
    // These compare. `c` is the sign bit, or zero for unsigned numbers.
    Equal,
    Unequal,
    Less,
    AtMost,
    // These rotate `a` first.
    ShiftSigned,
    Extract,
    /// Whether the bits of `c` are all clear in `a`.
    NoneSet,
    AnySet,
    /// Takes the bits of `c` from `a`, and the others from `b`.
    Insert,
    /// Chooses `b` or the word in slot `c` by the lowest bit of `a`.
    Select,
    // These combine `b` with the word in slot `c` if that bit is set. Nothing is masked.
    AddIf,
    SubIf,
    OrIf,
    XorIf,
    /// Word `a` of RAM lane `c`.
    Read,
    /// Runs `Program::general[c]`.
    General,
    /// Runs `Program::blocks[c]`.
    Logic,
    /// Runs routine `c` of `Program::native`.
    Native,
}

impl Code {
    /// For the codes that read nothing but `a` and `b`.
    #[inline(always)]
    pub fn eval(self, a: u64, rotation: u8, b: u64, c: u64) -> Option<u64> {
        let rotated = a.rotate_right(rotation.into());
        Some(match self {
            Self::And => a & b & c,
            Self::Or => (a | b) & c,
            Self::Xor => (a ^ b) & c,
            Self::Add => a.wrapping_add(b) & c,
            Self::Sub => a.wrapping_sub(b) & c,
            Self::Mul => a.wrapping_mul(b) & c,
            Self::ShiftLeft => a.unbounded_shl(b.min(64) as u32) & c,
            Self::ShiftRight => a.unbounded_shr(b.min(64) as u32),
            Self::Equal => (a == b).into(),
            Self::Unequal => (a != b).into(),
            Self::Less => (a ^ c < b ^ c).into(),
            Self::AtMost => (a ^ c <= b ^ c).into(),
            Self::ShiftSigned => (rotated as i64 >> b.min(63)) as u64 & c,
            Self::Extract => rotated & c,
            Self::NoneSet => (rotated & c == 0).into(),
            Self::AnySet => (rotated & c != 0).into(),
            Self::Insert => rotated & c | b & !c,
            Self::Select | Self::AddIf | Self::SubIf | Self::OrIf | Self::XorIf => return None,
            Self::Read | Self::General | Self::Logic | Self::Native => return None,
        })
    }

    /// Whether it makes one word of the words that it names.
    pub fn is_arithmetic(self) -> bool {
        !matches!(self, Self::Read | Self::General | Self::Logic | Self::Native)
    }

    /// Whether `c` is a slot.
    pub fn reads_c(self) -> bool {
        matches!(self, Self::Select | Self::AddIf | Self::SubIf | Self::OrIf | Self::XorIf)
    }
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub code: Code,
    /// Of `a`, to the right.
    pub rotation: u8,
    pub result: Slot,
    pub a: Slot,
    pub b: Slot,
    pub c: u64,
}

impl Instruction {
    /// For the codes that run something of their own, which has this position.
    pub fn call(code: Code, position: usize) -> Self {
        Self { code, rotation: 0, result: 0, a: 0, b: 0, c: position as u64 }
    }

    /// The slots that an arithmetic instruction reads.
    pub fn operands(&self) -> impl Iterator<Item = Slot> + use<> {
        [self.a, self.b].into_iter().chain(self.code.reads_c().then_some(self.c as Slot))
    }
}

/// One word of a register, or many registers of one bit.
#[derive(Clone, Copy)]
pub struct Latch {
    pub held: Slot,
    pub enable: Field,
    pub next: Slot,
    pub mask: u64,
}
