//! Splits multiplications into products that fit one DSP block each, or into shifts and adds.
//!
//! ```text
//! %x = muli %a, 7         =>  %x = subi (shli %a, 3), %a
//! %x = muli %a, %b : i32      %x = lo(a) * lo(b) + (hi(a) * lo(b) + lo(a) * hi(b) << 17)
//! ```

use super::pass::Pass;
use super::reassociate::{Term, combine};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Builder, Id, Nest, Rewriter};
use crate::target::Target;

pub const PASS: Pass = Pass {
    name: "expand-products",
    help: "Split products over DSP blocks, or into shifts and adds",
    rewrite: expand,
};

/// A wider multiplication is left in one piece.
pub const WIDEST: u32 = 260;

fn expand(nest: &Nest, target: &Target) -> Option<Nest> {
    nest.ids().find_map(|id| nest.pair(id, Operator::Mul))?;
    let ranges = Ranges::of(nest);
    Some(Rewriter::run(nest, |new, id| {
        let width = nest[id].width;
        let Some((a, b)) = nest.pair(id, Operator::Mul).filter(|_| width <= WIDEST) else {
            return new.copy(id);
        };
        let [xs, ys] = [a, b].map(|factor| {
            let value = new.get(factor);
            pieces(new, value, ranges.fit(&[factor]), target)
        });
        let pairs = xs.iter().flat_map(|x| ys.iter().map(move |y| (*x, *y)));
        let mut pairs: Vec<(Piece, Piece)> = pairs.filter(|(x, y)| x.low + y.low < width).collect();
        pairs.sort_by_key(|(x, y)| std::cmp::Reverse(x.low + y.low));

        let is_cheaper = |digits: &Vec<(u32, bool)>| {
            let luts: u32 = digits.iter().skip(1).map(|&(position, _)| width - position).sum();
            luts <= target.dsp_luts * pairs.len() as u32
        };
        let product = match nest.constant(b).map(signed_digits).filter(is_cheaper) {
            Some(digits) => {
                let value = new.get(a);
                let terms = digits
                    .iter()
                    .map(|&(low, negative)| (new.shifted(value, low, width), negative));
                let terms = terms.collect();
                total(new, terms)
            }
            None => {
                let terms = pairs
                    .iter()
                    .map(|&(x, y)| (partial_product(new, x, y, width), false))
                    .collect();
                total(new, terms)
            }
        };
        new.set(id, product);
    }))
}

/// The fewest powers of two that add up to `value`: each one's position, and whether it is
/// subtracted. The lowest comes first.
pub fn signed_digits(value: &Bits) -> Vec<(u32, bool)> {
    let (mut digits, mut carry) = (Vec::new(), false);
    for position in 0..value.width() {
        if value.bit(position) != carry {
            carry = position + 1 < value.width() && value.bit(position + 1);
            digits.push((position, carry));
        }
    }
    digits
}

#[derive(Clone, Copy)]
struct Piece {
    value: Id,
    low: u32,
    signed: bool,
}

/// A block multiplies signed numbers, so only the top piece can use its whole width.
fn pieces(
    new: &mut Builder,
    value: Id,
    (bits, signed): (u32, bool),
    target: &Target,
) -> Vec<Piece> {
    let signed = signed || bits == new[value].width;
    let (mut pieces, mut low) = (Vec::new(), 0);
    while low < bits {
        let is_top = bits - low < target.dsp_width + u32::from(signed);
        let width = if is_top { bits - low } else { target.dsp_width - 1 };
        let piece = new.extract(value, low, width);
        pieces.push(Piece { value: piece, low, signed: signed && is_top });
        low += width;
    }
    pieces
}

fn partial_product(new: &mut Builder, x: Piece, y: Piece, width: u32) -> Id {
    let low = x.low + y.low;
    let bits = (new[x.value].width + new[y.value].width).min(width - low);
    let [a, b] = [x, y].map(|piece| new.resize(piece.value, bits, piece.signed));
    let is_flag = |piece: Piece| new[piece.value].width == 1 && !piece.signed;
    let product = match [(x, b), (y, a)].into_iter().find(|&(piece, _)| is_flag(piece)) {
        Some((flag, other)) => {
            let zero = new.number(bits, 0);
            new.select(flag.value, other, zero)
        }
        None => new.binary(Operator::Mul, a, b),
    };
    let extended = new.resize(product, width - low, x.signed || y.signed);
    new.shifted(extended, low, width)
}

fn total(new: &mut Builder, terms: Vec<Term>) -> Id {
    combine(new, Operator::Add, terms.into_iter().map(|term| (0, term)).collect()).1
}
