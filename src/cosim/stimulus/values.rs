//! Draws the values of one field.
//!
//! Each run leans to one `Mix` of values, as in swarm testing: a fault that needs many values of a
//! kind at once hardly ever shows under one blend of all kinds.

use fastrand::Rng;

use super::fields::Field;
use crate::base::bits::{Bits, word_mask};
use crate::base::float::Format;
use crate::reference::Scale;

/// The integers from `low` to `high`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub low: i64,
    pub high: u64,
}

impl Interval {
    pub const fn new(low: i64, high: u64) -> Self {
        Self { low, high }
    }

    /// Without the numbers above `high`.
    pub fn up_to(self, high: u64) -> Self {
        Self { low: self.low.min(high.try_into().unwrap_or(i64::MAX)), high: self.high.min(high) }
    }

    /// With both ends nearer to zero by so many bits.
    pub fn shrunk(self, bits: u32) -> Self {
        let shrink = |magnitude: u64| magnitude.checked_shr(bits).unwrap_or(0);
        match u64::try_from(self.low) {
            Ok(low) => Self { high: shrink(self.high).max(low), ..self },
            Err(_) => Self::new(
                (shrink(self.low.unsigned_abs()) as i64).wrapping_neg(),
                shrink(self.high),
            ),
        }
    }

    /// The bits of `high`.
    pub fn bits(self) -> u32 {
        u64::BITS - self.high.leading_zeros()
    }

    /// Few values are negative: a loop's bound may be, but then the loop does nothing.
    pub fn draw(self, random: &mut Rng, width: u32) -> Bits {
        match self.low < 0 && random.u8(..8) == 0 {
            true => Bits::from_i64(width, random.i64(self.low..0)),
            false => Bits::new(width, random.u64(self.low.max(0) as u64..=self.high)),
        }
    }

    fn contains(self, value: &Bits) -> bool {
        let is_above =
            value.to_u64().is_some_and(|n| (self.low.max(0) as u64..=self.high).contains(&n));
        let magnitude = || value.neg().to_u64();
        is_above
            || self.low < 0
                && value.is_negative()
                && magnitude().is_some_and(|n| n <= self.low.unsigned_abs())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mix {
    /// Corners, the source's constants, repeats and uniform values.
    Varied,
    Uniform,
    /// Mostly the few values of the run's palette, so that fields are equal to each other.
    Palette,
    /// Uniform in a few low bits, so that sums and products do not overflow.
    Narrow,
    /// `Narrow` on both sides of zero.
    NarrowSigned,
    /// `Varied`, in rising order, as tables of offsets and of keys are.
    Sorted,
}

/// Seeds take these in turn. Their number shares no factor with that of the stall percentages.
const MIXES: [Mix; 11] = {
    use Mix::{Narrow, NarrowSigned, Palette, Sorted, Uniform, Varied};
    [
        Varied,
        Varied,
        Palette,
        NarrowSigned,
        Uniform,
        Narrow,
        Palette,
        Sorted,
        Varied,
        Palette,
        NarrowSigned,
    ]
};

impl Mix {
    pub fn of(seed: u64) -> Self {
        MIXES[(seed % MIXES.len() as u64) as usize]
    }
}

/// The values of one draw.
pub struct Values<'a> {
    random: &'a mut Rng,
    scale: &'a Scale,
    mix: Mix,
    palette: Vec<Bits>,
    narrow_bits: u32,
}

impl<'a> Values<'a> {
    pub fn new(random: &'a mut Rng, scale: &'a Scale, mix: Mix) -> Self {
        let most = random.choice([4, 8, 16, 32]).expect("the list is not empty");
        let narrow_bits = random.u32(most / 2..=most);
        Self { random, scale, mix, palette: Vec::new(), narrow_bits }
    }

    /// Within `interval`, if there is one.
    pub fn column_of(
        &mut self,
        field: Field,
        interval: Option<Interval>,
        length: usize,
    ) -> Vec<Bits> {
        // A word that has an interval is an address or a count. Any other may be one as well.
        let is_single = field.is_float_word && interval.is_none() && self.random.u8(..4) > 0;
        match field.format.or(is_single.then_some(Format::F32)) {
            Some(format) => float_column(self.random, format, self.mix, interval, length),
            None => self.column(field.width, interval, length),
        }
    }

    fn column(&mut self, width: u32, interval: Option<Interval>, length: usize) -> Vec<Bits> {
        let mix = match self.mix {
            Mix::Varied | Mix::Uniform => self.mix,
            _ if self.random.u8(..4) == 0 => Mix::of(self.random.u64(..)),
            mix => mix,
        };
        if mix == Mix::Palette && self.palette.len() < 6 {
            for _ in 0..self.random.u8(1..=2) {
                let value = match self.random.bool().then(|| self.constant(width)).flatten() {
                    Some(constant) => constant,
                    None => self.value(Mix::Varied, width, interval, &[]),
                };
                self.palette.push(value);
            }
        }
        let mut column = Vec::with_capacity(length);
        for _ in 0..length {
            column.push(self.value(mix, width, interval, &column));
        }
        if mix == Mix::Sorted {
            column.sort_by(if self.random.bool() { Bits::signed_cmp } else { Bits::unsigned_cmp });
        }
        column
    }

    fn value(
        &mut self,
        mix: Mix,
        width: u32,
        interval: Option<Interval>,
        earlier: &[Bits],
    ) -> Bits {
        let special = match (mix, self.random.u8(..16)) {
            (Mix::Varied | Mix::Sorted, 0..=5) => Some(self.corner(width, interval)),
            (Mix::Varied | Mix::Sorted, 6..=7) | (Mix::Palette, 0) => self.constant(width),
            (Mix::Varied | Mix::Sorted, 8..=9) => self.repeat(earlier),
            (Mix::Palette, 1..=14) => {
                let value = self.random.choice(&self.palette).map(|value| fitted(value, width));
                value.map(|value| self.at_times_nudged(value, 6))
            }
            (Mix::Narrow, _) => {
                Some(Bits::new(width, self.random.u64(..) & word_mask(self.narrow_bits)))
            }
            (Mix::NarrowSigned, _) => {
                Some(Bits::from_i64(width, self.random.i64(..) >> (64 - self.narrow_bits)))
            }
            _ => None,
        };
        match (special, interval) {
            (Some(value), _) if interval.is_none_or(|interval| interval.contains(&value)) => value,
            (_, Some(interval)) => interval.draw(self.random, width),
            (_, None) => Bits::from_words(
                width,
                std::iter::repeat_with(|| self.random.u64(..)).take(width.div_ceil(64) as usize),
            ),
        }
    }

    fn corner(&mut self, width: u32, interval: Option<Interval>) -> Bits {
        let random = &mut *self.random;
        let bits = interval.map_or(width, |interval| interval.bits().clamp(1, width));
        match (random.u8(..9), interval) {
            (0, _) => Bits::zero(width),
            (1, _) => Bits::new(width, 1),
            (2, _) => Bits::ones(width),
            (3, None) => Bits::signed_min(width),
            (3, Some(interval)) => Bits::from_i64(width, interval.low),
            (4, None) => Bits::signed_min(width).not(),
            (4, Some(interval)) => Bits::new(width, interval.high),
            (5, _) => {
                let power = Bits::new(width, 1).shl(random.u32(..bits));
                power.sub(&Bits::new(width, random.u64(..2)))
            }
            (6, _) => Bits::from_i64(width, random.i64(-8..8)),
            (7, _) => Bits::new(width, random.u64(..=self.scale.largest_memory)),
            _ => Bits::new(width, random.u64(..=u64::from(width) + 1)),
        }
    }

    /// A constant of the source or a neighbour. The sum of two meets a test such as `x - 48 < 10`.
    fn constant(&mut self, width: u32) -> Option<Bits> {
        let Scale { compared, constants, .. } = self.scale;
        let any = fitted(self.random.choice(constants)?, width);
        let compared = self.random.choice(compared).map(|value| fitted(value, width));
        let value = match (self.random.u8(..8), compared) {
            (0..=4, Some(compared)) => compared,
            (5, Some(compared)) if self.random.bool() => compared.add(&any),
            (5, Some(compared)) => compared.sub(&any),
            _ => any,
        };
        Some(self.at_times_nudged(value, 2))
    }

    /// One of the last few values again: equal addresses close together make hazards.
    fn repeat(&mut self, earlier: &[Bits]) -> Option<Bits> {
        let value = self.random.choice(&earlier[earlier.len().saturating_sub(4)..])?;
        Some(self.at_times_nudged(value.clone(), 3))
    }

    /// Once in `times`, moves the value by one or flips one of its bits.
    fn at_times_nudged(&mut self, value: Bits, times: u8) -> Bits {
        let one = Bits::new(value.width(), 1);
        match self.random.u8(..3 * times) {
            0 => value.add(&one),
            1 => value.sub(&one),
            2 => value.xor(&one.shl(self.random.u32(..value.width()))),
            _ => value,
        }
    }
}

/// In a short column, one float in so many is a corner.
const CORNER_ODDS: usize = 8;

/// Within `interval` if there is one, and otherwise mostly from 1/16 to 16 in magnitude. Only a
/// varied column has corners, and about one of them, since one NaN spoils a whole sum.
fn float_column(
    random: &mut Rng,
    format: Format,
    mix: Mix,
    interval: Option<Interval>,
    length: usize,
) -> Vec<Bits> {
    let (bias, top) = (format.bias() as u64, word_mask(format.exponent_bits()));
    let value = |_| {
        let fraction = random.u64(..) & word_mask(format.fraction_bits());
        let (exponent, fraction) = match (interval, mix) {
            (Some(Interval { low, high }), _) => {
                let low = low.max(0) as f64;
                return format.nearest(low + random.f64() * (high as f64 - low));
            }
            // Few values, so that some are equal and some sums are exact.
            (None, Mix::Palette) => return format.nearest(f64::from(random.i8(-4..=4)) / 2.0),
            (None, Mix::Varied) if random.usize(..length.max(CORNER_ODDS)) == 0 => {
                let exponents = [0, 0, 1, top - 1, top, random.u64(1..top)];
                (exponents[random.usize(..exponents.len())], fraction * u64::from(random.bool()))
            }
            (None, _) => (random.u64(bias - 4..bias + 4), fraction),
        };
        format.with_fields(random.bool() && mix != Mix::Narrow, exponent, fraction)
    };
    (0..length).map(value).collect()
}

fn fitted(value: &Bits, width: u32) -> Bits {
    if width > value.width() { value.sign_resize(width) } else { value.resize(width) }
}
