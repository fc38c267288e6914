//! A bit vector of any width, with a one-word fast path.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, Zero};

/// An unsigned value below 2^width. Width 0 is the payload of a `none` token.
/// Binary operations take operands of one width and wrap.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bits(Digits);

/// `Word` exactly when the width is at most 64. The width shares a word with the tag.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Digits {
    Word(u32, u64),
    Wide(u32, Box<BigUint>),
}

/// The low `width` bits set, for a width of at most 64.
#[inline]
pub fn word_mask(width: u32) -> u64 {
    if width >= 64 { u64::MAX } else { (1 << width) - 1 }
}

#[cold]
fn widened(word: u64) -> Box<BigUint> {
    Box::new(word.into())
}

fn wide_mask(width: u32) -> BigUint {
    (BigUint::one() << width) - 1u8
}

impl Bits {
    pub const NONE: Bits = Bits(Digits::Word(0, 0));

    /// Keeps the low `width` bits of `value`.
    #[inline(always)]
    pub fn new(width: u32, value: u64) -> Self {
        Self(match width {
            0..=64 => Digits::Word(width, value & word_mask(width)),
            _ => Digits::Wide(width, widened(value)),
        })
    }

    pub fn from_i64(width: u32, value: i64) -> Self {
        Self::new(64, value as u64).sign_resize(width)
    }

    pub fn from_bool(value: bool) -> Self {
        Self::new(1, value.into())
    }

    /// Keeps the low `width` bits of `value`.
    pub fn from_unsigned(width: u32, value: BigUint) -> Self {
        if width <= 64 {
            return Self::new(width, value.iter_u64_digits().next().unwrap_or(0));
        }
        let value = if value.bits() > width.into() { value & wide_mask(width) } else { value };
        Self(Digits::Wide(width, Box::new(value)))
    }

    /// Keeps the low `width` bits of `value` in two's complement.
    pub fn from_signed(width: u32, value: &BigInt) -> Self {
        let magnitude = Self::from_unsigned(width, value.magnitude().clone());
        if value.sign() == Sign::Minus { magnitude.neg() } else { magnitude }
    }

    /// From 64-bit words, the least significant first.
    #[inline]
    pub fn from_words(width: u32, mut words: impl Iterator<Item = u64>) -> Self {
        if width <= 64 {
            return Self::new(width, words.next().unwrap_or(0));
        }
        let halves = words.flat_map(|word| [word as u32, (word >> 32) as u32]);
        Self::from_unsigned(width, BigUint::new(halves.collect()))
    }

    /// `value`, if it fits in `width` bits as a signed or as an unsigned number.
    pub fn fitting(width: u32, value: &BigInt) -> Option<Self> {
        let needed = match value.sign() {
            Sign::Minus => (value.magnitude() - 1u8).bits() + 1,
            Sign::NoSign | Sign::Plus => value.bits(),
        };
        (needed <= width.into()).then(|| Self::from_signed(width, value))
    }

    pub fn zero(width: u32) -> Self {
        Self::new(width, 0)
    }

    pub fn ones(width: u32) -> Self {
        Self::zero(width).not()
    }

    /// The most negative value: only the top bit is set.
    pub fn signed_min(width: u32) -> Self {
        Self::new(width, 1).shl(width.saturating_sub(1))
    }

    #[inline]
    pub fn width(&self) -> u32 {
        let (Digits::Word(width, _) | Digits::Wide(width, _)) = self.0;
        width
    }

    pub fn to_unsigned(&self) -> BigUint {
        match &self.0 {
            Digits::Word(_, word) => (*word).into(),
            Digits::Wide(_, wide) => (**wide).clone(),
        }
    }

    pub fn to_signed(&self) -> BigInt {
        let sign = if self.is_negative() { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, self.magnitude().to_unsigned())
    }

    /// The value, if the width is at most 64.
    #[inline]
    pub fn as_word(&self) -> Option<u64> {
        if let Digits::Word(_, word) = self.0 { Some(word) } else { None }
    }

    /// Copies `other` into this one, inline and without allocation where both are words.
    #[inline(always)]
    pub fn assign(&mut self, other: &Self) {
        match (&mut self.0, &other.0) {
            (Digits::Word(width, word), &Digits::Word(new_width, new)) => {
                (*width, *word) = (new_width, new)
            }
            _ => self.assign_wide(other),
        }
    }

    #[cold]
    fn assign_wide(&mut self, other: &Self) {
        *self = other.clone();
    }

    /// Keeps the width, which `value` must fit.
    #[inline(always)]
    pub fn set_word(&mut self, value: u64) {
        debug_assert_eq!(value & word_mask(self.width()), value);
        match &mut self.0 {
            Digits::Word(_, word) => *word = value,
            Digits::Wide(..) => self.set_wide(value),
        }
    }

    #[cold]
    #[inline(never)]
    fn set_wide(&mut self, value: u64) {
        *self = Self::new(self.width(), value);
    }

    /// The low 64 bits.
    #[inline]
    pub fn low_word(&self) -> u64 {
        match &self.0 {
            Digits::Word(_, word) => *word,
            Digits::Wide(_, wide) => wide.iter_u64_digits().next().unwrap_or(0),
        }
    }

    /// The 64 bits from position `64 * index` up.
    pub fn word(&self, index: usize) -> u64 {
        match &self.0 {
            Digits::Word(_, word) if index == 0 => *word,
            Digits::Word(_, _) => 0,
            Digits::Wide(_, wide) => wide.iter_u64_digits().nth(index).unwrap_or(0),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.as_word().or_else(|| (self.significant_bits() <= 64).then(|| self.low_word()))
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.0 {
            Digits::Word(_, word) => *word == 0,
            Digits::Wide(_, wide) => wide.is_zero(),
        }
    }

    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width()
    }

    pub fn is_negative(&self) -> bool {
        self.width() > 0 && self.bit(self.width() - 1)
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.0 {
            Digits::Word(_, word) => index < 64 && word >> index & 1 == 1,
            Digits::Wide(_, wide) => wide.bit(index.into()),
        }
    }

    pub fn count_ones(&self) -> u32 {
        match &self.0 {
            Digits::Word(_, word) => word.count_ones(),
            Digits::Wide(_, wide) => wide.count_ones() as u32,
        }
    }

    /// The position above the highest set bit; 0 for zero.
    pub fn significant_bits(&self) -> u32 {
        match &self.0 {
            Digits::Word(_, word) => u64::BITS - word.leading_zeros(),
            Digits::Wide(_, wide) => wide.bits() as u32,
        }
    }

    /// The position of the lowest set bit; the width for zero.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.0 {
            Digits::Word(_, word) => word.trailing_zeros().min(self.width()),
            Digits::Wide(_, wide) => {
                wide.trailing_zeros().map_or(self.width(), |zeros| zeros as u32)
            }
        }
    }

    /// `n`, if the value is 2^n.
    pub fn exact_log2(&self) -> Option<u32> {
        (self.count_ones() == 1).then(|| self.trailing_zeros())
    }

    fn combine(
        &self,
        other: &Self,
        word: impl FnOnce(u64, u64) -> u64,
        wide: impl FnOnce(BigUint, BigUint) -> BigUint,
    ) -> Self {
        debug_assert_eq!(self.width(), other.width());
        match (&self.0, &other.0) {
            (Digits::Word(_, a), Digits::Word(_, b)) => Self::new(self.width(), word(*a, *b)),
            _ => Self::from_unsigned(self.width(), wide(self.to_unsigned(), other.to_unsigned())),
        }
    }

    pub fn add(&self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_sub, |a, b| a + (BigUint::one() << self.width()) - b)
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.combine(other, u64::wrapping_mul, |a, b| a * b)
    }

    /// Unsigned. `x / 0` is all ones.
    pub fn div(&self, other: &Self) -> Self {
        if other.is_zero() {
            return Self::ones(self.width());
        }
        self.combine(other, |a, b| a / b, |a, b| a / b)
    }

    /// Unsigned. `x % 0` is x.
    pub fn rem(&self, other: &Self) -> Self {
        if other.is_zero() {
            return self.clone();
        }
        self.combine(other, |a, b| a % b, |a, b| a % b)
    }

    pub fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub fn not(&self) -> Self {
        self.combine(self, |a, _| !a, |a, _| a ^ wide_mask(self.width()))
    }

    pub fn neg(&self) -> Self {
        Self::zero(self.width()).sub(self)
    }

    /// The absolute value, to be read as unsigned.
    pub fn magnitude(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    pub fn shl(&self, amount: u32) -> Self {
        if amount >= self.width() {
            return Self::zero(self.width());
        }
        self.combine(self, |a, _| a << amount, |a, _| a << amount)
    }

    pub fn shr(&self, amount: u32) -> Self {
        self.extract(amount, self.width())
    }

    pub fn signed_shr(&self, amount: u32) -> Self {
        if self.is_negative() { self.not().shr(amount).not() } else { self.shr(amount) }
    }

    /// `width` bits from position `low` up; bits past the top read as zero.
    #[inline(always)]
    pub fn extract(&self, low: u32, width: u32) -> Self {
        match &self.0 {
            Digits::Word(_, word) => Self::new(width, word.checked_shr(low).unwrap_or(0)),
            Digits::Wide(_, wide) => Self::extract_wide(wide, low, width),
        }
    }

    fn extract_wide(wide: &BigUint, low: u32, width: u32) -> Self {
        if width > 64 {
            return Self::from_unsigned(width, wide >> low);
        }
        let mut digits = wide.iter_u64_digits();
        let [first, second] = [digits.nth(low as usize / 64), digits.next()]
            .map(|digit| u128::from(digit.unwrap_or(0)));
        Self::new(width, ((second << 64 | first) >> (low % 64)) as u64)
    }

    /// Truncates or zero-extends.
    #[inline]
    pub fn resize(&self, width: u32) -> Self {
        self.extract(0, width)
    }

    /// Truncates or sign-extends.
    pub fn sign_resize(&self, width: u32) -> Self {
        if self.is_negative() { self.not().resize(width).not() } else { self.resize(width) }
    }

    /// `self` in the high bits and `low` below it.
    pub fn concat(&self, low: &Self) -> Self {
        let width = self.width() + low.width();
        self.resize(width).shl(low.width()).or(&low.resize(width))
    }

    pub fn unsigned_cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Digits::Word(_, a), Digits::Word(_, b)) => a.cmp(b),
            _ => self.to_unsigned().cmp(&other.to_unsigned()),
        }
    }

    pub fn signed_cmp(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.unsigned_cmp(other))
    }
}

/// Unsigned decimal.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Digits::Word(_, word) => fmt::Display::fmt(word, f),
            Digits::Wide(_, wide) => fmt::Display::fmt(wide, f),
        }
    }
}

impl fmt::LowerHex for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Digits::Word(_, word) => fmt::LowerHex::fmt(word, f),
            Digits::Wide(_, wide) => fmt::LowerHex::fmt(&**wide, f),
        }
    }
}

impl fmt::Debug for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}:i{}", self.width())
    }
}
