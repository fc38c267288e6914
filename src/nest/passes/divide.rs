//! Turns divisions into steps that each fit a clock period: a reciprocal for a constant divisor, a
//! pipeline where every iteration divides, and a loop where there is time for one.
//!
//! ```text
//! %x = divui %a, 10 : i32  =>  %m = muli (extui %a), 3435973837 : i64
//!                              %x = extui (extract %m from 35)
//! %x = divui %a, %b if %p      loop if %p { one step of long division }
//! %x = divui %a, %b : i8       eight steps of long division, by `pipeline-divisions`
//! ```

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::multiply;
use super::pass::Pass;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::Predicate;
use crate::nest::analysis::induction::constant_trips;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::{Builder, Id, LoopHints, Nest, Rewriter, Role};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "expand-divisions",
    help: "Turn each division into shifts, a reciprocal, a loop, or one of magnitudes",
    rewrite: |nest, target| expand(nest, target, false),
};

/// Runs after operators have been shared, since until then a division must stay in one piece.
pub const PIPELINING: Pass = Pass {
    name: "pipeline-divisions",
    help: "Turn each division that is left into one subtraction for each bit",
    rewrite: |nest, target| expand(nest, target, true),
};

/// A wider dividend is left to one combinational operator, unless it can take a loop.
pub const WIDEST_PIPELINED: u32 = (multiply::WIDEST - 1) / 2;
/// A narrower dividend is never worth a loop.
const NARROWEST_ITERATED: u32 = 6;

fn expand(nest: &Nest, target: &Target, pipelines: bool) -> Option<Nest> {
    let is_division = |id: Id| nest.applied(id).is_some_and(|(operator, _)| operator.is_division());
    if !nest.ids().any(is_division) {
        return None;
    }
    let (ranges, recurrent) = (Ranges::of(nest), on_recurrences(nest));
    let mut divider = Divider { target, pipelines, ranges, recurrent, loops: FxHashMap::default() };
    Some(Rewriter::run(nest, |new, id| match nest.applied(id) {
        Some((operator, _)) if is_division(id) => {
            let value = divider.expand(new, id, operator);
            new.set(id, value);
        }
        _ => new.copy(id),
    }))
}

/// Whether a loop of `steps` cycles in the place of `id` would cost its own loop little.
pub(super) fn has_time(nest: &Nest, id: Id, recurrent: &[bool], steps: u32) -> bool {
    let is_long =
        |&child: &_| constant_trips(nest, child).is_none_or(|trips| trips >= u64::from(steps) / 2);
    // A loop could be neither shared nor part of a pipeline.
    let is_spoken_for = nest.ancestors(nest[id].level).any(|level| {
        let wishes = &nest[level].hints.wishes;
        wishes.dividers.is_some() || wishes.interval.is_some()
    });
    !is_spoken_for && (recurrent[id.index()] || nest[nest[id].level].children.iter().any(is_long))
}

struct Divider<'a> {
    target: &'a Target,
    /// Whether every division by a variable becomes a pipeline. If not, those that become no loop
    /// are left as unsigned divisions.
    pipelines: bool,
    ranges: Ranges<'a>,
    recurrent: Vec<bool>,
    /// Quotient and remainder by dividend, divisor and guard, so that the two share one loop.
    loops: FxHashMap<[Id; 3], (Id, Id)>,
}

impl Divider<'_> {
    fn expand(&mut self, new: &mut Rewriter, id: Id, operator: Operator) -> Id {
        let (node, width) = (&new.old[id], new.old[id].width);
        let old = [0, 1].map(|position| node.operand(Role::Operand(position)));
        let [a, b] = old.map(|operand| new.get(operand));
        let is_signed = matches!(operator, DivS | CeilDivS | FloorDivS | RemS);
        let may_be_negative = old.map(|o| is_signed && self.ranges.bits(o, false) == width);
        let shift =
            new.constant(b).filter(|divisor| !divisor.is_negative()).and_then(Bits::exact_log2);
        if let Some(shift) = shift.filter(|_| may_be_negative[0] && operator != CeilDivS) {
            return by_power_of_two(new, operator, a, shift);
        }

        let is_truncating = matches!(operator, DivS | RemS) && may_be_negative[0];
        if let Some(divisor) =
            new.constant(b).filter(|b| is_truncating && !b.is_negative()).cloned()
        {
            let bits = self.ranges.bits(old[0], true);
            if let Some(quotient) = signed_by_constant(new, a, bits, &divisor, self.target) {
                let multiple = new.binary(Mul, quotient, b);
                let remainder = new.sub(a, multiple);
                let remainder = new.extract(remainder, 0, divisor.significant_bits() + 1);
                return if operator == DivS {
                    quotient
                } else {
                    new.resize(remainder, width, true)
                };
            }
        }

        let [(a_negative, dividend), (b_negative, divisor)] = [0, 1].map(|i| {
            let value = [a, b][i];
            let negative = if may_be_negative[i] { new.top_bit(value) } else { new.flag(false) };
            let magnitude = negate_if(new, negative, value);
            (negative, new.resize(magnitude, self.ranges.bits(old[i], may_be_negative[i]), false))
        });
        let Some((quotient, remainder)) = self.unsigned(new, id, dividend, divisor) else {
            return new.binary(operator, a, b);
        };
        let is_right_for_zero = operator == DivU && new[dividend].width == width
            || matches!(operator, RemU | RemS) && new[remainder].width >= new[dividend].width;
        let (value, by_zero) = if matches!(operator, RemU | RemS) {
            let remainder = new.resize(remainder, width, false);
            (negate_if(new, a_negative, remainder), a)
        } else {
            let negative = new.xor(a_negative, b_negative);
            let quotient = new.resize(quotient, width, false);
            (signed_quotient(new, operator, quotient, remainder, negative), new.number(width, -1))
        };
        if is_right_for_zero || self.ranges.read(old[1], false).is_some_and(|range| range.low > 0) {
            return value;
        }
        let is_zero = is_zero(new, b);
        new.select(is_zero, by_zero, value)
    }

    /// Quotient and remainder, each of any width that holds it.
    fn unsigned(
        &mut self,
        new: &mut Rewriter,
        id: Id,
        dividend: Id,
        divisor: Id,
    ) -> Option<(Id, Id)> {
        let (nest, bits) = (new.old, new[dividend].width);
        // Cutting a divisor to its range can leave the constant 0, which has no reciprocal.
        if let Some(constant) = new.constant(divisor).filter(|own| !own.is_zero()).cloned() {
            return (bits <= WIDEST_PIPELINED)
                .then(|| by_constant(new, dividend, &constant, self.target));
        }
        if self.pipelines {
            return (bits <= WIDEST_PIPELINED).then(|| pipelined(new, dividend, divisor));
        }
        if !has_time(nest, id, &self.recurrent, bits) || bits < NARROWEST_ITERATED {
            return (bits <= WIDEST_PIPELINED).then(|| in_one_piece(new, dividend, divisor));
        }
        let needed = nest[id].needed();
        let conditional = needed.is_some_and(|needed| !nest.is_invariant(needed, nest[id].level));
        let guard = needed.map(|needed| new.get(needed)).unwrap_or_else(|| new.flag(true));
        let iterate = || iterated(new, dividend, divisor, guard, conditional);
        Some(*self.loops.entry([dividend, divisor, guard]).or_insert_with(iterate))
    }
}

fn is_zero(new: &mut Builder, value: Id) -> Id {
    let zero = new.number(new[value].width, 0);
    new.compare(Predicate::Eq, value, zero)
}

fn negate_if(new: &mut Builder, negative: Id, value: Id) -> Id {
    let [mask, one] = [true, false].map(|signed| new.resize(negative, new[value].width, signed));
    let flipped = new.xor(value, mask);
    new.add(flipped, one)
}

/// Rounds the quotient of the magnitudes as `operator` asks, and gives it its sign.
fn signed_quotient(
    new: &mut Builder,
    operator: Operator,
    quotient: Id,
    remainder: Id,
    negative: Id,
) -> Id {
    let away_from_zero = if operator == FloorDivS {
        negative
    } else if matches!(operator, CeilDivS | CeilDivU) {
        new.not(negative)
    } else {
        new.flag(false)
    };
    let exact = is_zero(new, remainder);
    let inexact = new.not(exact);
    let rounds = new.and(away_from_zero, inexact);
    let rounds = new.resize(rounds, new[quotient].width, false);
    let magnitude = new.add(quotient, rounds);
    negate_if(new, negative, magnitude)
}

/// `DivS`, `FloorDivS` or `RemS` by 2^`shift`.
fn by_power_of_two(new: &mut Builder, operator: Operator, dividend: Id, shift: u32) -> Id {
    let width = new[dividend].width;
    let mut biased = dividend;
    if operator != FloorDivS && shift > 0 {
        let negative = new.top_bit(dividend);
        let bias = new.resize(negative, shift, true);
        let bias = new.resize(bias, width, false);
        biased = new.add(dividend, bias);
    }
    let quotient = new.extract(biased, shift, width - shift);
    if operator != RemS {
        return new.resize(quotient, width, true);
    }
    // The remainder's magnitude is below the divisor, so one more bit than `shift` holds it.
    let multiple = new.shifted(quotient, shift, width);
    let remainder = new.sub(dividend, multiple);
    let remainder = new.extract(remainder, 0, shift + 1);
    new.resize(remainder, width, true)
}

pub(super) fn by_constant(
    new: &mut Builder,
    dividend: Id,
    divisor: &Bits,
    target: &Target,
) -> (Id, Id) {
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
fn signed_by_constant(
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

fn in_one_piece(new: &mut Builder, dividend: Id, divisor: Id) -> (Id, Id) {
    let (bits, width) = (new[dividend].width, new[dividend].width.max(new[divisor].width));
    let [a, b] = [dividend, divisor].map(|operand| new.resize(operand, width, false));
    let [quotient, remainder] = [DivU, RemU].map(|operator| new.binary(operator, a, b));
    (new.extract(quotient, 0, bits), new.extract(remainder, 0, bits))
}

fn pipelined(new: &mut Builder, dividend: Id, divisor: Id) -> (Id, Id) {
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

/// The dividend leaves one register at the top as the quotient enters it at the bottom.
fn iterated(
    new: &mut Builder,
    dividend: Id,
    divisor: Id,
    guard: Id,
    conditional: bool,
) -> (Id, Id) {
    let bits = new[dividend].width;
    let count_width = bits_to_count(bits.into());
    let zeros = [new[divisor].width, count_width].map(|width| new.number(width, 0));
    new.enter(guard, LoopHints { conditional, ..LoopHints::default() });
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
