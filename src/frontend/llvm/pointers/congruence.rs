//! Sets of byte offsets that are evenly spaced.

use crate::base::gcd;

/// No object is this large, so a stride or an offset beyond it says nothing.
const LARGEST: u64 = 1 << 56;

/// The offsets `stride * k + remainder`, for every whole number `k`. With stride 0 that is one offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Congruence {
    pub stride: u64,
    /// Less than a stride that is not 0, and not negative then.
    pub remainder: i64,
}

impl Congruence {
    pub const ZERO: Self = Self { stride: 0, remainder: 0 };
    pub const ANY: Self = Self { stride: 1, remainder: 0 };

    pub fn new(stride: u64, remainder: i64) -> Self {
        match stride {
            _ if stride > LARGEST || remainder.unsigned_abs() > LARGEST => Self::ANY,
            0 => Self { stride, remainder },
            _ => Self { stride, remainder: remainder.rem_euclid(stride as i64) },
        }
    }

    /// The smallest that holds both.
    pub fn join(self, other: Self) -> Self {
        let apart = self.remainder.abs_diff(other.remainder);
        Self::new(gcd(gcd(self.stride, other.stride), apart), self.remainder)
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(gcd(self.stride, other.stride), self.remainder + other.remainder)
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(Self::new(other.stride, -other.remainder))
    }

    /// The first two of its offsets from `low` up and below `high`.
    pub fn within(self, low: i64, high: i64) -> [Option<i64>; 2] {
        let stride = self.stride as i64;
        let first = if stride == 0 {
            self.remainder
        } else {
            low + (self.remainder - low).rem_euclid(stride)
        };
        let second = (stride > 0).then(|| first + stride);
        [Some(first), second].map(|offset| offset.filter(|offset| (low..high).contains(offset)))
    }
}
