//! The circuits that divide integers: by a reciprocal, as a pipeline, and as a loop.

use num_bigint::BigUint;

use super::multiply;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::Operator::{DivU, Mul, RemU};
use crate::base::operator::Predicate;
use crate::nest::{Builder, Id, LoopHints};
use crate::target::Target;

/// A wider dividend is left to one combinational operator, unless it can take a loop.
pub const WIDEST_PIPELINED: u32 = (multiply::WIDEST - 1) / 2;

/// The quotient and the remainder of unsigned numbers. The divisor is not 0.
pub fn by_constant(new: &mut Builder, dividend: Id, divisor: &Bits, target: &Target) -> (Id, Id) {
    let (bits, divisor_bits) = (new[dividend].width, divisor.significant_bits());
    if divisor_bits > bits {
        return (new.flag(false), dividend);
    }
    let constant = new.bits(divisor.resize(bits));
    if divisor.exact_log2().is_some() {
        return (new.binary(DivU, dividend, constant), new.binary(RemU, dividend, constant));
    }
    if !takes_reciprocal(bits, divisor_bits, target) {
        let divisor = new.bits(divisor.resize(divisor_bits));
        return pipelined(new, dividend, divisor);
    }
    let (reciprocal, shift) = reciprocal(&divisor.to_unsigned(), bits);
    let width = bits + reciprocal.bits() as u32;
    let factors =
        [new.resize(dividend, width, false), new.bits(Bits::from_unsigned(width, reciprocal))];
    let product = new.binary(Mul, factors[0], factors[1]);
    let quotient = new.extract(product, shift, width - shift);
    let whole = new.resize(quotient, bits, false);
    let multiple = new.binary(Mul, whole, constant);
    let remainder = new.sub(dividend, multiple);
    (quotient, new.extract(remainder, 0, divisor_bits))
}

/// The quotient, rounded toward zero, of a dividend that has `bits` bits with its sign (Granlund and
/// Montgomery). The product rounds down, so a negative one needs 1 more, and no magnitude is taken.
pub fn signed_by_constant(
    new: &mut Builder,
    dividend: Id,
    bits: u32,
    divisor: &Bits,
    target: &Target,
) -> Option<Id> {
    let (width, divisor_bits) = (new[dividend].width, divisor.significant_bits());
    if !(2..bits).contains(&divisor_bits)
        || bits > WIDEST_PIPELINED
        || !takes_reciprocal(bits, divisor_bits, target)
    {
        return None;
    }
    let (reciprocal, shift) = reciprocal(&divisor.to_unsigned(), bits - 1);
    let (short, wide) = (new.resize(dividend, bits, true), bits + reciprocal.bits() as u32);
    let factors = [new.resize(short, wide, true), new.bits(Bits::from_unsigned(wide, reciprocal))];
    let product = new.binary(Mul, factors[0], factors[1]);
    let (floor, negative) = (new.extract(product, shift, wide - shift), new.top_bit(short));
    let one = new.resize(negative, wide - shift, false);
    let quotient = new.add(floor, one);
    Some(new.resize(quotient, width, true))
}

/// Whether a product with the reciprocal is smaller than long division, which takes two LUTs a bit in
/// each step, and registers for the digits.
fn takes_reciprocal(bits: u32, divisor_bits: u32, target: &Target) -> bool {
    let product_luts = target.dsp.map_or(bits * bits / 2, |dsp| {
        dsp.widths.iter().map(|width| bits.div_ceil(width - 1)).product::<u32>() * dsp.luts
    });
    (bits - divisor_bits + 1) * (2 * divisor_bits + bits / 2) > product_luts
}

/// `m` and the least `s` for which `x / divisor == x * m >> s` for every x of `bits` bits.
fn reciprocal(divisor: &BigUint, bits: u32) -> (BigUint, u32) {
    let power = |exponent: u32| BigUint::from(1u8) << exponent;
    let rounded_up = (bits..).map(|shift| (power(shift) / divisor + 1u8, shift));
    let mut exact =
        rounded_up.filter(|(m, shift)| m * divisor - power(*shift) <= power(shift - bits));
    exact.next().expect("the error is below the divisor, and the bound doubles")
}

/// One step of long division: the quotient's next bit, and what is left of `partial`.
fn division_step(new: &mut Builder, partial: Id, divisor: Id) -> (Id, Id) {
    let (width, divisor_width) = (new[partial].width, new[divisor].width);
    let [minuend, low] = [partial, divisor].map(|value| {
        let value = new.resize(value, width, false);
        new.resize(value, width + 1, false)
    });
    let difference = new.sub(minuend, low);
    let borrow = new.top_bit(difference);
    let mut fits = new.not(borrow);
    if divisor_width > width {
        let high = new.extract(divisor, width, divisor_width - width);
        let is_small = is_zero(new, high);
        fits = new.and(fits, is_small);
    }
    let [reduced, kept] =
        [difference, partial].map(|left| new.extract(left, 0, width.min(divisor_width)));
    (fits, new.select(fits, reduced, kept))
}

/// Operators that can still be shared, and that `pipeline-divisions` expands later.
pub fn in_one_piece(new: &mut Builder, dividend: Id, divisor: Id) -> (Id, Id) {
    let (bits, width) = (new[dividend].width, new[dividend].width.max(new[divisor].width));
    let [a, b] = [dividend, divisor].map(|operand| new.resize(operand, width, false));
    let [quotient, remainder] = [DivU, RemU].map(|operator| new.binary(operator, a, b));
    (new.extract(quotient, 0, bits), new.extract(remainder, 0, bits))
}

/// Restoring division, with one step for each bit of the dividend.
pub fn pipelined(new: &mut Builder, dividend: Id, divisor: Id) -> (Id, Id) {
    let (mut quotient, mut remainder) = (Vec::new(), None);
    for position in (0..new[dividend].width).rev() {
        let bit = new.extract(dividend, position, 1);
        let partial = remainder.map_or(bit, |remainder| new.concat(&[remainder, bit]));
        let (fits, left) = division_step(new, partial, divisor);
        quotient.push(fits);
        remainder = Some(left);
    }
    (new.concat(&quotient), remainder.unwrap_or(dividend))
}

/// Restoring division as a loop. The dividend leaves one register at the top as the quotient enters
/// it at the bottom.
pub fn iterated(
    new: &mut Builder,
    dividend: Id,
    divisor: Id,
    guard: Id,
    hints: LoopHints,
) -> (Id, Id) {
    let bits = new[dividend].width;
    let count_width = bits_to_count(bits.into());
    let zeros = [new[divisor].width, count_width].map(|width| new.number(width, 0));
    new.enter(guard, hints);
    let [remainder, count, digits] =
        [zeros[0], zeros[1], dividend].map(|first| new.phi_from(first));
    let parts = [remainder, new.top_bit(digits)];
    let partial = new.concat(&parts);
    let (fits, left) = division_step(new, partial, divisor);
    let parts = [new.extract(digits, 0, bits - 1), fits];
    let (quotient, counted) = (new.concat(&parts), new.offset(count, 1));
    for (phi, next, name) in
        [(remainder, left, "remainder"), (digits, quotient, "digits"), (count, counted, "step")]
    {
        new.set_next(phi, next);
        new.name(phi, Some(&name.into()));
    }
    let last = new.number(count_width, i128::from(bits) - 1);
    let again = new.compare(Predicate::Ne, count, last);
    new.repeat(again, None);
    (quotient, left)
}

pub fn is_zero(new: &mut Builder, value: Id) -> Id {
    let zero = new.number(new[value].width, 0);
    new.compare(Predicate::Eq, value, zero)
}
