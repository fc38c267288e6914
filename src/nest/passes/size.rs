//! How many ops the products, divisions and float operators of a nest expand into, and the limit on that.

use super::{dividers, floats, multiply};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits::ARITHMETIC_STEPS;
use crate::base::operator::Operator;
use crate::base::operator::{bitwise, division, extremum, shift, wiring};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Id, Nest};
use crate::target::Target;

/// Refuses a nest that takes too many steps. A product counts its partial products, and a division the
/// bits of its dividend.
pub fn check(nest: &Nest, target: &Target) -> Result<(), Diagnostic> {
    let first_past_limit = |bits: &dyn Fn(Id) -> u32| {
        let mut total = 0;
        nest.ids().find(|&id| {
            total += u64::from(steps(nest, id, bits, target));
            total > ARITHMETIC_STEPS
        })
    };
    // Ranges take time to find, and can only lower the count.
    let culprit = first_past_limit(&|id| nest[id].width).and_then(|_| {
        let ranges = Ranges::of(nest);
        first_past_limit(&|id| ranges.fit(&[id]).0)
    });
    let Some(id) = culprit else { return Ok(()) };
    let message =
        format!("products and divisions take more than {ARITHMETIC_STEPS} steps up to here");
    Err(Diagnostic::error(nest[id].span, message).with_help("in a loop, one op serves many values"))
}

/// About how many ops `id` becomes.
pub fn weight(nest: &Nest, id: Id, target: &Target) -> u64 {
    1 + u64::from(steps(nest, id, &|id| nest[id].width, target))
}

fn steps(nest: &Nest, id: Id, bits: &dyn Fn(Id) -> u32, target: &Target) -> u32 {
    let Some((operator, operands)) = nest.applied(id) else { return 0 };
    match operator {
        Operator::Mul if nest[id].width <= multiply::WIDEST => {
            let (a, b) = (bits(operands[0]), bits(operands[1]));
            let blocks =
                |[wide, narrow]: [u32; 2]| a.max(b).div_ceil(wide) * a.min(b).div_ceil(narrow);
            target.dsp.map_or(a.min(b), |dsp| blocks(dsp.widths))
        }
        division!() => {
            let is_shift = nest.constant(operands[1]).is_some_and(|k| k.exact_log2().is_some());
            if is_shift { 0 } else { bits(operands[0]).min(dividers::WIDEST_PIPELINED) }
        }
        Operator::Float(operator) => floats::steps(operator, nest[operands[0]].width),
        Operator::Add
        | Operator::Sub
        | Operator::Mul
        | bitwise!()
        | shift!()
        | extremum!()
        | Operator::Compare(_)
        | Operator::Select
        | wiring!() => 0,
    }
}
