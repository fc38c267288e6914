//! Floating point, end to end. `src/base/float_units/tests/` tests the units' arithmetic in depth.

mod loops;
mod ops;
mod shaders;
mod software;
mod vectors;

use fastrand::Rng;

use crate::support::run_data_tests;

#[test]
fn data() {
    run_data_tests("floats");
}

/// A float type's name, and the bits of its exponent and its fraction.
#[derive(Clone, Copy, PartialEq)]
struct Format(&'static str, u32, u32);

const F16: Format = Format("f16", 5, 10);
const BF16: Format = Format("bf16", 8, 7);
const F32: Format = Format("f32", 8, 23);
const F64: Format = Format("f64", 11, 52);
const FORMATS: [Format; 4] = [F16, BF16, F32, F64];

impl Format {
    fn width(self) -> u32 {
        1 + self.1 + self.2
    }

    fn nan(self) -> u64 {
        ((2 << self.1) - 1) << (self.2 - 1)
    }

    /// The bits of a value: near 1 but for `corners` in 16, which are at the ends of the range.
    fn draw(self, random: &mut Rng, corners: u8) -> u64 {
        let (top, all) = ((1u64 << self.1) - 1, (1u64 << self.2) - 1);
        let some = random.u64(..=all);
        let fraction = [0, all, some & all << random.u32(..self.2), some, some][random.usize(..5)];
        let exponent = match random.u8(..16) < corners {
            true => [0, 0, 1, top - 1, top, random.u64(..top)][random.usize(..6)],
            false => top / 2 + random.u64(..8) - 3,
        };
        match exponent == top && fraction != 0 {
            true => self.nan(),
            false => (u64::from(random.bool()) << self.1 | exponent) << self.2 | fraction,
        }
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.0)
    }
}

const RELATIONS: [&str; 16] = [
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule",
    "une", "uno", "true",
];
