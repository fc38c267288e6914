//! Turns divisions into steps that each fit a clock period: a reciprocal for a constant divisor, a
//! pipeline where every iteration divides, and a loop where there is time for one.
//!
//! ```text
//! %x = divui %a, 10 : i32  =>  %m = muli (extui %a), 3435973837 : i64
//!                              %x = extui (extract %m from 35)
//! %x = divui %a, %b if %p      loop if %p { one step of long division }
//! %x = divui %a, %b : i8       eight steps of long division, by `pipeline-divisions`
//! ```

use rustc_hash::FxHashMap;

use super::dividers::{
    WIDEST_PIPELINED, by_constant, in_one_piece, is_zero, iterated, pipelined, signed_by_constant,
};
use super::iterative::{entry, has_time};
use super::pass::Pass;
use crate::base::bits::Bits;

use crate::base::operator::Operator::{self, *};

use crate::nest::analysis::ranges::Ranges;
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::{Builder, Id, Nest, Rewriter, Role};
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
        let (guard, hints) = entry(new, id);
        let iterate = || iterated(new, dividend, divisor, guard, hints);
        Some(*self.loops.entry([dividend, divisor, guard]).or_insert_with(iterate))
    }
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
