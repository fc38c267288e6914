//! For tests: the operators and operands on which another implementation must agree with `eval`.

use super::bits::Bits;
use super::operator::{BINARY_OPERATORS, Operator, Predicate};

/// Half are corners or small shifts.
pub fn operand(random: &mut fastrand::Rng, width: u32) -> Bits {
    match random.u8(..8) {
        0 => Bits::ones(width),
        1 => Bits::signed_min(width),
        2 => Bits::new(width, random.u64(..2)),
        3 => Bits::new(width, random.u64(..u64::from(width) + 2)),
        _ => Bits::from_words(width, (0..4).map(|_| random.u64(..))),
    }
}

/// Calls `check` with each operator at each of `widths`, its operands' widths and its result's.
/// One concatenation has a part of `odd_part` bits among the others.
pub fn for_each_operator(
    widths: &[u32],
    odd_part: u32,
    mut check: impl FnMut(&mut fastrand::Rng, Operator, &[u32], u32),
) {
    let random = &mut fastrand::Rng::with_seed(1);
    for &width in widths {
        for (_, operator) in BINARY_OPERATORS {
            check(random, operator, &[width; 2], width);
        }
        for predicate in Predicate::ALL {
            check(random, Operator::Compare(predicate), &[width; 2], 1);
        }
        check(random, Operator::Select, &[1, width, width], width);
        for &wider in widths.iter().filter(|&&wider| wider >= width) {
            check(random, Operator::ZeroExtend, &[width], wider);
            check(random, Operator::SignExtend, &[width], wider);
            for low in [0, random.u32(..=wider - width), wider - width] {
                check(random, Operator::Extract { low }, &[wider], width);
            }
            for parts in [&[width, wider][..], &[width, odd_part, wider, width]] {
                check(random, Operator::Concat, parts, parts.iter().sum());
            }
        }
    }
}
