//! A kernel and all that it calls as one flat list of steps, most of them on single words.

use crate::base::Name;
use crate::base::bits::Bits;
use crate::base::diagnostic::Span;
use crate::base::operator::Operator;
use crate::base::stream::Stream;
use crate::kernel::ir::LocalMemory;

/// A position among the words. The bits above a value's width are zero, unless no step heeds them.
pub type Slot = u32;

/// Where a value of any width is kept: among the words, or among the wide values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub slot: Slot,
    pub width: u32,
}

impl Cell {
    #[inline]
    pub fn is_word(self) -> bool {
        self.width <= 64
    }
}

/// Without recursion, every value and variable needs only one cell.
#[derive(Clone, Default)]
pub struct Cells {
    pub words: Vec<u64>,
    pub wide: Vec<Bits>,
}

impl Cells {
    pub fn add(&mut self, value: Bits) -> Cell {
        let width = value.width();
        let count = match value.as_word() {
            Some(word) => {
                self.words.push(word);
                self.words.len()
            }
            None => {
                self.wide.push(value);
                self.wide.len()
            }
        };
        Cell { slot: count as Slot - 1, width }
    }

    pub fn add_word(&mut self, word: u64) -> Cell {
        self.add(Bits::new(64, word))
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> Bits {
        match cell.is_word() {
            true => Bits::new(cell.width, self.words[cell.slot as usize]),
            false => self.wide[cell.slot as usize].clone(),
        }
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, value: &Bits) {
        match value.as_word() {
            Some(word) => self.words[cell.slot as usize] = word,
            None => self.wide[cell.slot as usize].clone_from(value),
        }
    }
}

/// `mask` has the result's bits set.
#[derive(Clone, Copy)]
pub struct Binary {
    pub to: Slot,
    pub a: Slot,
    pub b: Slot,
    pub mask: u64,
}

/// An operator and a select between its result and `a`: `b` counts only if the condition is `when`.
#[derive(Clone, Copy)]
pub struct Optional {
    pub to: Slot,
    pub a: Slot,
    pub b: Slot,
    pub condition: Slot,
    pub when: bool,
    pub unused_bits: u8,
}

/// Two words, to be compared after `flip` is toggled in both: the sign bit, or nothing.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub to: Slot,
    pub a: Slot,
    pub b: Slot,
    pub flip: u64,
}

/// The end of a block that compares two words, and goes one of two ways.
#[derive(Clone, Copy)]
pub struct Branch {
    pub a: Slot,
    pub b: Slot,
    pub holds: u32,
    pub fails: u32,
    /// The words that note that the comparison has held, and that it has failed.
    pub notes: [Slot; 2],
    pub cost: u32,
}

/// An access as the inner loop sees it. That does only the commonest: a word of a memory parameter.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub is_plain: bool,
    pub memory: Slot,
    pub address: Slot,
    pub value: Slot,
    /// A position in `Code::accesses`.
    pub access: u32,
}

/// The number of the first local memory. Those outside count from 0.
pub const FIRST_LOCAL: u64 = 1 << 32;

/// A `cost` counts the instructions and exits of the source that have run since the last one.
#[derive(Clone, Copy)]
pub enum MicroOp {
    Copy {
        to: Slot,
        from: Slot,
    },
    Add(Binary),
    Sub(Binary),
    Mul(Binary),
    And(Binary),
    Or(Binary),
    Xor(Binary),
    ShiftLeft(Binary),
    ShiftRight(Binary),
    ShiftSigned(Binary),
    Field {
        to: Slot,
        from: Slot,
        low: u32,
        mask: u64,
    },
    SignExtend {
        to: Slot,
        from: Slot,
        sign: u64,
        mask: u64,
    },
    Append {
        to: Slot,
        high: Slot,
        low: Slot,
        low_width: u32,
    },
    Equal(Comparison),
    Unequal(Comparison),
    Less(Comparison),
    AtMost(Comparison),
    Select {
        to: Slot,
        condition: Slot,
        then: Slot,
        otherwise: Slot,
    },
    AddIf(Optional),
    SubIf(Optional),
    OrIf(Optional),
    XorIf(Optional),
    /// A position in `Code::general`.
    General(u32),
    Load(Transfer),
    Store(Transfer),
    /// A position in `Code::transfers`.
    Stream(u32),
    /// `assertion` is a position in `Code::assertions`.
    Assert {
        condition: Slot,
        assertion: u32,
    },
    Jump {
        target: u32,
        cost: u32,
    },
    IfEqual(Branch),
    IfLess(Branch),
    IfLessSigned {
        unused_bits: u8,
        branch: Branch,
    },
    /// Goes on at the step that the word `link` names, or ends the call if there is none.
    Return {
        link: Slot,
        cost: u32,
    },
}

/// An operator that has no step, such as a division or a wide sum.
pub struct General {
    pub operator: Operator,
    pub operands: Vec<Cell>,
    pub result: Cell,
}

pub struct Access {
    /// The word that numbers the memory.
    pub memory: Slot,
    pub address: Cell,
    pub value: Cell,
    pub range: std::ops::Range<u64>,
    pub span: Span,
}

/// A read or a write of the stream at this position in `Code::streams`.
pub struct StreamTransfer {
    pub stream: usize,
    pub is_write: bool,
    pub value: Cell,
    pub span: Span,
}

/// How a function is called.
pub struct Entry {
    pub start: u32,
    pub arguments: Vec<Cell>,
    /// The words that number its memory parameters.
    pub memories: Vec<Cell>,
    pub results: Vec<Cell>,
    pub link: Cell,
}

pub struct Code<'m> {
    pub steps: Vec<MicroOp>,
    /// The position and the place of each step that has a cost, in order.
    pub exits: Vec<(u32, Span)>,
    /// The place of each branch of the source. Its words note that it has gone the true way, and the false.
    pub branches: Vec<(Span, [Slot; 2])>,
    pub general: Vec<General>,
    pub accesses: Vec<Access>,
    pub assertions: Vec<(Span, Name)>,
    pub transfers: Vec<StreamTransfer>,
    pub streams: &'m [Stream],
    pub locals: &'m [LocalMemory],
    pub at_power_up: Cells,
    pub entry: Entry,
}
