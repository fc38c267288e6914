//! Piecewise polynomials: the argument's top bits pick coefficients from a table, and Horner's rule
//! does the rest in fixed point.

use super::word::{Word, concat};
use crate::base::float::curves::{Curve, GUARD_BITS};

/// The value of `curve` at the fraction `u`, within `2^-places`. It has two bits before the point, and
/// `places + 1` after it.
pub fn evaluate(curve: Curve, u: Word<'_>, places: u32) -> Word<'_> {
    let table = curve.table(places);
    let u = u.leading(u.width.max(table.index_bits + 2));
    let (index, offset) = (u.high(table.index_bits), u.low(u.width - table.index_bits));
    // Signed, from the middle of the segment.
    let offset = concat(&[!offset.top(), offset.low(offset.width - 1)]);
    let coefficients = table.columns.iter().rev().map(|column| index.look_up(column));
    let sum = coefficients.reduce(|sum, coefficient| {
        let offset = offset.high(offset.width.min(sum.width));
        let product = sum.signed_times(offset).above(offset.width);
        coefficient.named("coefficient") + product.sign_resized(coefficient.width)
    });
    let sum = sum.expect("a polynomial has a coefficient");
    sum.above(GUARD_BITS).resized(places + 3).named("polynomial")
}
