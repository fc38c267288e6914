//! Gives each ordering comparison its cheapest hardware: a test of a few bits, or the borrow of a
//! subtraction that it may share.
//!
//! ```text
//! %x = cmpi ult, %a, 16  =>  %x = cmpi eq, (extract %a from 4), 0
//! %x = cmpi ult, %a, %b      %d = subi (extui %a), (extui %b) : i33
//!                            %x = extract %d from 32
//! ```

use rustc_hash::FxHashMap;

use super::pass::Pass;
use crate::base::operator::{Operator, Predicate};
use crate::nest::{Builder, Id, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "expand-comparisons",
    help: "Compare by the borrow of a subtraction, or by a few bits",
    rewrite: |nest, _| expand(nest),
};

/// Up to this many variable bits, a comparison is a LUT or two.
const FEW_BITS: u32 = 6;

fn expand(nest: &Nest) -> Option<Nest> {
    let ordering = |id: Id| match nest.applied(id)? {
        (Operator::Compare(relation), &[a, b]) if relation != Predicate::Eq => {
            Some(((a, b), relation.is_signed()))
        }
        _ => None,
    };
    let by_borrow = |&((a, b), _): &((Id, Id), bool)| {
        let variables = [a, b].into_iter().filter(|&side| nest.constant(side).is_none());
        variables.map(|side| nest[side].width).sum::<u32>() > FEW_BITS
    };
    let subtracted: FxHashMap<(Id, Id), bool> =
        nest.ids().filter_map(ordering).filter(by_borrow).collect();
    Rewriter::run_if(!subtracted.is_empty(), nest, |new, id| {
        let shared =
            || nest.pair(id, Operator::Sub).and_then(|pair| Some((pair, *subtracted.get(&pair)?)));
        let Some(((a, b), signed)) = ordering(id).filter(by_borrow).or_else(shared) else {
            return new.copy(id);
        };
        let (a, b) = (new.get(a), new.get(b));
        let value = match ordering(id) {
            Some(_) => by_bits(new, a, b, signed).unwrap_or_else(|| {
                let difference = difference(new, a, b, signed);
                new.top_bit(difference)
            }),
            None => {
                let difference = difference(new, a, b, signed);
                new.extract(difference, 0, nest[id].width)
            }
        };
        new.set(id, value);
    })
}

/// One bit wider than the operands, so that its top bit says that `a` is less.
fn difference(new: &mut Builder, a: Id, b: Id, signed: bool) -> Id {
    let [a, b] = [a, b].map(|side| new.resize(side, new[side].width + 1, signed));
    new.sub(a, b)
}

/// `a < b` where one side is a constant next to zero or a power of two.
fn by_bits(new: &mut Builder, a: Id, b: Id, signed: bool) -> Option<Id> {
    let Some(bound) = new.constant(b).cloned() else {
        // k < x is the opposite of x < k + 1, if that is not past the largest number.
        let is_largest = new.constant(a).map(|bound| !signed && bound.is_ones())?;
        let next = new.offset(a, 1);
        let below = if is_largest { None } else { by_bits(new, b, next, signed) }?;
        return Some(new.not(below));
    };
    let (width, negative) = (bound.width(), if signed { new.top_bit(a) } else { new.flag(false) });
    if bound.is_zero() {
        return Some(negative);
    }
    let low = bound.exact_log2().filter(|_| !(signed && bound.is_negative()))?;
    let (high, zero) = (new.extract(a, low, width - low), new.number(width - low, 0));
    let is_small = new.compare(Predicate::Eq, high, zero);
    Some(new.or(negative, is_small))
}
