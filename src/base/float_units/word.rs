//! Words of a circuit under construction, with Rust's operators, so that a unit reads as its
//! datapath.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Sub};

use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};

/// A value's position in its `Circuit`.
pub type Wire = usize;
/// Takes a loop's state, and gives the next state and whether the loop goes on.
pub type Body<'a> = &'a dyn Fn(&[Wire]) -> (Vec<Wire>, Wire);

/// What a unit is built into.
pub trait Circuit {
    fn constant(&self, value: Bits) -> Wire;
    fn apply(&self, operator: Operator, operands: &[Wire], width: u32) -> Wire;
    /// The value, if it is known already.
    fn value(&self, wire: Wire) -> Option<Bits>;
    fn name(&self, wire: Wire, name: &str);
    /// Runs `body` at least once, from the state `first`. Gives the last state.
    fn repeat(&self, first: &[Wire], body: Body) -> Vec<Wire>;
}

/// Unsigned, unless a method says otherwise. Binary operators take words of one width, and wrap.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    circuit: &'a dyn Circuit,
    pub wire: Wire,
    pub width: u32,
}

/// The first part takes the most significant bits.
pub fn concat<'a>(parts: &[Word<'a>]) -> Word<'a> {
    let parts: SmallVec<[Word; 4]> = parts.iter().copied().filter(|part| part.width > 0).collect();
    parts[0].apply(Operator::Concat, &parts[1..], parts.iter().map(|part| part.width).sum())
}

impl<'a> Word<'a> {
    pub fn new(circuit: &'a dyn Circuit, wire: Wire, width: u32) -> Self {
        Self { circuit, wire, width }
    }

    fn apply(self, operator: Operator, others: &[Self], width: u32) -> Self {
        let wires: SmallVec<[Wire; 4]> = [self].iter().chain(others).map(|w| w.wire).collect();
        Self { wire: self.circuit.apply(operator, &wires, width), width, ..self }
    }

    fn binary(self, operator: Operator, other: Self) -> Self {
        debug_assert_eq!(self.width, other.width);
        self.apply(operator, &[other], self.width)
    }

    fn compare(self, predicate: Predicate, other: Self) -> Self {
        debug_assert_eq!(self.width, other.width);
        self.apply(Operator::Compare(predicate), &[other], 1)
    }

    pub fn named(self, name: &str) -> Self {
        self.circuit.name(self.wire, name);
        self
    }

    pub fn value(self) -> Option<Bits> {
        self.circuit.value(self.wire)
    }

    /// A constant in the same circuit.
    pub fn constant(self, value: Bits) -> Self {
        Self { width: value.width(), wire: self.circuit.constant(value), ..self }
    }

    pub fn number(self, width: u32, value: i64) -> Self {
        self.constant(Bits::from_i64(width, value))
    }

    /// A constant of the same width.
    pub fn like(self, value: i64) -> Self {
        self.number(self.width, value)
    }

    pub fn flag(self, value: bool) -> Self {
        self.number(1, value.into())
    }

    /// A constant zero. One of width 0 may only go to `concat`, which drops it, or to `any`.
    pub fn zeros(self, width: u32) -> Self {
        if width == 0 { Self { width, ..self } } else { self.number(width, 0) }
    }

    pub fn bits(self, low: u32, width: u32) -> Self {
        debug_assert!(low + width <= self.width);
        if width == 0 { self.zeros(0) } else { self.apply(Operator::Extract { low }, &[], width) }
    }

    pub fn bit(self, position: u32) -> Self {
        self.bits(position, 1)
    }

    pub fn low(self, width: u32) -> Self {
        self.bits(0, width)
    }

    pub fn high(self, width: u32) -> Self {
        self.bits(self.width - width, width)
    }

    pub fn top(self) -> Self {
        self.high(1)
    }

    /// Without its `count` lowest bits.
    pub fn above(self, count: u32) -> Self {
        self.high(self.width - count)
    }

    /// With `count` zeros below it.
    pub fn padded(self, count: u32) -> Self {
        concat(&[self, self.zeros(count)])
    }

    /// The top `width` bits, with zeros below if there are fewer.
    pub fn leading(self, width: u32) -> Self {
        self.padded(width.saturating_sub(self.width)).high(width)
    }

    /// `leading`, with the last bit set if any from there down is.
    pub fn leading_sticky(self, width: u32) -> Self {
        match self.width.checked_sub(width) {
            Some(dropped) => concat(&[self.high(width - 1), self.low(dropped + 1).any()]),
            None => self.leading(width),
        }
    }

    /// Truncated or zero-extended.
    pub fn resized(self, width: u32) -> Self {
        if width <= self.width {
            self.low(width)
        } else {
            self.apply(Operator::ZeroExtend, &[], width)
        }
    }

    /// Truncated or sign-extended.
    pub fn sign_resized(self, width: u32) -> Self {
        if width <= self.width {
            self.low(width)
        } else {
            self.apply(Operator::SignExtend, &[], width)
        }
    }

    pub fn equals(self, other: Self) -> Self {
        self.compare(Predicate::Eq, other)
    }

    pub fn is_zero(self) -> Self {
        if self.width == 0 { self.flag(true) } else { self.equals(self.like(0)) }
    }

    pub fn any(self) -> Self {
        !self.is_zero()
    }

    pub fn all(self) -> Self {
        self.equals(self.like(-1))
    }

    pub fn less(self, other: Self) -> Self {
        self.compare(Predicate::Ult, other)
    }

    /// As a signed number.
    pub fn is_below(self, bound: i64) -> Self {
        self.compare(Predicate::Slt, self.like(bound))
    }

    /// `set` where this bit is, and else `clear`.
    pub fn select(self, set: Self, clear: Self) -> Self {
        debug_assert_eq!((self.width, set.width), (1, clear.width));
        self.apply(Operator::Select, &[set, clear], set.width)
    }

    /// Zero where `condition` is set.
    pub fn unless(self, condition: Self) -> Self {
        condition.select(self.like(0), self)
    }

    pub fn plus(self, value: i64) -> Self {
        self + self.like(value)
    }

    /// `self + other + carry` on one carry chain.
    pub fn add_with_carry(self, other: Self, carry: Self) -> Self {
        (concat(&[self, carry]) + concat(&[other, carry])).above(1)
    }

    /// A select rather than an xor, since a select's delay counts the fan-out of its condition.
    pub fn inverted_if(self, condition: Self) -> Self {
        condition.select(!self, self)
    }

    pub fn negated_if(self, condition: Self) -> Self {
        self.inverted_if(condition) + condition.resized(self.width)
    }

    /// The whole product.
    pub fn times(self, other: Self) -> Self {
        let width = self.width + other.width;
        self.resized(width).binary(Operator::Mul, other.resized(width))
    }

    /// The whole product of two signed numbers.
    pub fn signed_times(self, other: Self) -> Self {
        let width = self.width + other.width;
        self.sign_resized(width).binary(Operator::Mul, other.sign_resized(width))
    }

    /// A barrel shifter, in rows of selects that a scheduler can cut between. The long shifts come
    /// first, since `leading_zeros` gives its high bits first.
    pub fn shifted_left(self, amount: Self) -> Self {
        (0..amount.width).rev().fold(self, |value, row| {
            let by = self.width.min(1 << row);
            amount.bit(row).select(value.padded(by).low(self.width), value)
        })
    }

    /// The shifted value, and the sticky bit: whether a set bit was shifted out.
    pub fn shifted_right(self, amount: Self) -> (Self, Self) {
        let rows = bits_to_count(u64::from(self.width) + 1).min(amount.width);
        let is_far = amount.above(rows).any();
        (0..rows).rev().fold((self, self.flag(false)), |(value, sticky), row| {
            let (by, shifts) = (self.width.min(1 << row), amount.bit(row) | is_far);
            let shifted = concat(&[self.zeros(by), value.above(by)]);
            (shifts.select(shifted, value), sticky | shifts & value.low(by).any())
        })
    }

    /// The count of leading zeros, in `bits_to_count(width)` bits and at least one. For zero, it is
    /// unspecified.
    pub fn leading_zeros(self) -> Self {
        if self.width <= 2 {
            return !self.top();
        }
        let half = self.width.next_power_of_two() / 2;
        let (upper, lower) = (self.high(half), self.low(self.width - half));
        let (is_lower, in_upper) = (upper.is_zero(), upper.leading_zeros());
        concat(&[
            is_lower,
            is_lower.select(lower.leading_zeros().resized(in_upper.width), in_upper),
        ])
    }

    /// The entry at this index, of a table with one for each value of it.
    pub fn look_up(self, table: &[Bits]) -> Self {
        if let Some(index) = self.value() {
            return self.constant(table[index.low_word() as usize].clone());
        }
        let mut row: Vec<Self> = table.iter().map(|entry| self.constant(entry.clone())).collect();
        for position in 0..self.width {
            row = row.chunks(2).map(|pair| self.bit(position).select(pair[1], pair[0])).collect();
        }
        row[0]
    }
}

/// A loop over `state`. Each next value is cut to the width of the one before it.
pub fn repeat<'a>(
    state: &[Word<'a>],
    body: impl Fn(&[Word<'a>]) -> (Vec<Word<'a>>, Word<'a>),
) -> Vec<Word<'a>> {
    let words = |wires: &[Wire]| {
        Vec::from_iter(state.iter().zip(wires).map(|(&word, &wire)| Word { wire, ..word }))
    };
    let first = Vec::from_iter(state.iter().map(|word| word.wire));
    words(&state[0].circuit.repeat(&first, &|wires| {
        let (next, again) = body(&words(wires));
        let next = next.iter().zip(state).map(|(next, word)| next.resized(word.width).wire);
        (next.collect(), again.wire)
    }))
}

macro_rules! binary_operators {
    ($($trait:ident $method:ident $operator:ident),*) => {$(
        impl $trait for Word<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Operator::$operator, other)
            }
        }
    )*};
}
binary_operators!(Add add Add, Sub sub Sub, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor);

impl Not for Word<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ self.like(-1)
    }
}
