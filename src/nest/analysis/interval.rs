//! Intervals of integers that stand for sets of bit patterns.

/// Wider values have no interval unless they are small, which keeps all sums within an `i128`.
pub const WIDEST: u32 = 100;

/// The integers from `low` to `high`. Of a value, it says that the value equals one of them modulo
/// 2^width, so the same interval serves signed and unsigned readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    /// Every number of `width` bits.
    pub fn all(width: u32, signed: bool) -> Option<Self> {
        let size = (width <= WIDEST).then(|| 1i128 << width)?;
        Some(if signed { Self::new(-size / 2, size / 2 - 1) } else { Self::new(0, size - 1) })
    }

    pub fn as_point(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn spread(self) -> i128 {
        self.high - self.low
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }

    pub fn negated(self) -> Self {
        Self::new(-self.high, -self.low)
    }

    pub fn times(self, other: Self) -> Option<Self> {
        let mut product = Self::point(self.low.checked_mul(other.low)?);
        for (a, b) in [(self.low, other.high), (self.high, other.low), (self.high, other.high)] {
            product = product.hull(Self::point(a.checked_mul(b)?));
        }
        product.is_small().then_some(product)
    }

    fn is_small(self) -> bool {
        self.low >= -(1 << WIDEST) && self.high < 1 << WIDEST
    }

    /// The same patterns of `width` bits, nearest to zero; nothing if that is all of them.
    pub fn normalized(self, width: u32) -> Option<Self> {
        match Interval::all(width, true) {
            Some(all) => (self.spread() < all.spread()).then(|| self.moved_into(all)),
            None => self.is_small().then_some(self),
        }
    }

    /// The patterns of `width` bits as signed or unsigned numbers.
    pub fn read(self, width: u32, signed: bool) -> Option<Self> {
        let Some(all) = Interval::all(width, signed) else {
            return (signed || self.low >= 0).then_some(self);
        };
        let moved = self.moved_into(all);
        Some(if moved.high <= all.high { moved } else { all })
    }

    fn moved_into(self, all: Self) -> Self {
        let low = (self.low - all.low).rem_euclid(all.spread() + 1) + all.low;
        Self::new(low, low + self.spread())
    }

    /// The bits that hold every member, at least 1. Unsigned only if no member is negative.
    pub fn bits(self, signed: bool) -> u32 {
        let needed = |value: i128| i128::BITS - value.max(!value).leading_zeros();
        (needed(self.low).max(needed(self.high)) + u32::from(signed)).max(1)
    }
}
