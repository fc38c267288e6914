//! Random errors of the size that another order of a sum would make.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::{FloatOperator, Format};
use crate::base::bits::Bits;

/// A sum is split into this many parts, so one part reaches about this share of its terms' magnitudes.
const PARTS: f64 = 16.0;

/// Perturbs the sums that `fastmath<reassoc>` lets the compiler regroup, to show how far a result
/// may move.
#[derive(Clone)]
pub struct Noise {
    random: Rng,
    /// The result of a sum that may overflow in some order. It is NaN for even seeds and 0 for odd
    /// ones, so that one of them differs from whatever the source's order gives.
    overflow: f64,
    /// For each sum that nothing has been added to yet, by its bits: the sum of its terms' magnitudes.
    magnitudes: FxHashMap<(Format, u64), f64>,
}

impl Noise {
    pub fn new(seed: u64) -> Self {
        let overflow = [f64::NAN, 0.0][seed as usize % 2];
        Self { random: Rng::with_seed(seed), overflow, magnitudes: FxHashMap::default() }
    }

    /// Another source of noise, independent of this one.
    pub fn fork(&mut self) -> Self {
        Self {
            random: self.random.fork(),
            overflow: self.overflow,
            magnitudes: FxHashMap::default(),
        }
    }

    /// If `operator` may be regrouped, moves its `result` by up to a unit in the last place of the
    /// largest partial sum that is to be expected. That is twice what rounding does.
    pub fn disturb(&mut self, operator: FloatOperator, operands: &[Bits], result: Bits) -> Bits {
        let format = operator.format;
        if !operator.reassociates {
            return result;
        }
        let (mut terms, mut largest) = (0.0, 0.0_f64);
        for operand in operands {
            let own = format.to_f64(operand).abs();
            if !own.is_finite() {
                return result;
            }
            terms += self.magnitudes.remove(&(format, operand.low_word())).unwrap_or(own);
            largest = largest.max(own);
        }
        let largest = largest.max(terms / PARTS);
        if !format.to_f64(&format.nearest(2.0 * largest)).is_finite() {
            return format.nearest(self.overflow);
        }
        let unit = largest * 2f64.powi(-(format.fraction_bits() as i32));
        let result =
            format.nearest(format.to_f64(&result) + unit * (2.0 * self.random.f64() - 1.0));
        self.magnitudes.insert((format, result.low_word()), terms);
        result
    }
}
