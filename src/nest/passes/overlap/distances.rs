//! The dependence distances between accesses of two loop nests that move through a memory alike.

use super::footprint::{Footprint, scaled};
use crate::nest::analysis::interval::Interval;

/// The most distances that are listed one by one.
const MOST_LISTED: i128 = 4;

/// Two accesses meet where the earlier's iteration is the later's plus a distance `d`, one number
/// for each fused loop, for which the sum of `strides * d` lies in `gap`.
pub struct Distances {
    strides: Vec<i128>,
    gap: Interval,
    /// For each fused loop, the distances that the iterations in which the accesses happen allow.
    allowed: Vec<Interval>,
}

impl Distances {
    /// Within the first `depth` loops of both. Nothing if their distances cannot be told.
    pub fn of(earlier: &Footprint, later: &Footprint, depth: usize) -> Option<Self> {
        let (first, second) = (earlier.axes.get(..depth)?, later.axes.get(..depth)?);
        let modulus = earlier.modulus.min(later.modulus);
        let above =
            (later.constant - earlier.constant + modulus / 2).rem_euclid(modulus) - modulus / 2;
        let difference = |from: usize| {
            let own = later.spread_from(from).plus(earlier.spread_from(from).negated());
            own.plus(Interval::point(above))
        };
        // Then addresses that are equal modulo the modulus are equal.
        let is_exact = -modulus < difference(0).low && difference(0).high < modulus;
        let pairs = || first.iter().zip(second);
        let is_uniform = earlier.base == later.base && pairs().all(|(a, b)| a.stride == b.stride);
        (is_exact && is_uniform).then(|| Self {
            strides: first.iter().map(|axis| axis.stride).collect(),
            gap: difference(depth),
            allowed: pairs().map(|(a, b)| a.iterations.plus(b.iterations.negated())).collect(),
        })
    }

    /// Bounds on the next number of a distance that begins with `prefix`. Nothing if there is none.
    pub fn next(&self, prefix: &[i128]) -> Option<Interval> {
        let (at, mut gap) = (prefix.len(), self.gap);
        for (position, (&stride, &allowed)) in self.strides.iter().zip(&self.allowed).enumerate() {
            let own = match prefix.get(position) {
                Some(&given) => {
                    (allowed.low..=allowed.high).contains(&given).then(|| Interval::point(given))?
                }
                None if position == at => continue,
                None => allowed,
            };
            gap = gap.plus(scaled(own, -stride));
        }
        let (stride, allowed) = (self.strides[at], self.allowed[at]);
        if stride == 0 {
            return (gap.low <= 0 && 0 <= gap.high).then_some(allowed);
        }
        let (gap, stride) = (scaled(gap, stride.signum()), stride.abs());
        let low = allowed.low.max(-(-gap.low).div_euclid(stride));
        let high = allowed.high.min(gap.high.div_euclid(stride));
        (low <= high).then(|| Interval::new(low, high))
    }

    /// All distances, if they are few.
    pub fn listed(&self) -> Option<Vec<Vec<i128>>> {
        self.strides.iter().try_fold(vec![Vec::new()], |prefixes, _| {
            let mut longer = Vec::new();
            for prefix in prefixes {
                let Some(next) = self.next(&prefix) else { continue };
                (longer.len() as i128 + next.spread() < MOST_LISTED).then_some(())?;
                longer.extend((next.low..=next.high).map(|own| [&prefix[..], &[own]].concat()));
            }
            Some(longer)
        })
    }
}
