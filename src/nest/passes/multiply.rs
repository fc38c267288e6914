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
use crate::target::{Dsp, Target};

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
        let [x, y] = [a, b].map(|factor| {
            let (bits, signed) = ranges.fit(&[factor]);
            Factor { value: new.get(factor), bits, signed }
        });
        let blocks = target.dsp.map(|dsp| (dsp, block_operands(new, x, y, dsp)));
        let is_cheaper = |digits: &Vec<(u32, bool)>| {
            let luts = shift_and_add_luts(digits, width);
            blocks.as_ref().is_none_or(|(dsp, pairs)| luts <= dsp.luts * pairs.len() as u32)
        };
        let terms = match (nest.constant(b).map(signed_digits).filter(is_cheaper), blocks) {
            (Some(digits), _) => {
                let shifted = |(low, negative)| (new.shifted(x.value, low, width), negative);
                digits.into_iter().map(shifted).collect()
            }
            (None, Some((_, pairs))) => {
                pairs.into_iter().map(|(x, y)| (partial_product(new, x, y, width), false)).collect()
            }
            (None, None) if x.bits < y.bits => rows(new, y, x),
            (None, None) => rows(new, x, y),
        };
        let product = total(new, terms);
        new.set(id, product);
    }))
}

/// Of a product of `width` bits with the constant that has these `signed_digits`.
pub fn shift_and_add_luts(digits: &[(u32, bool)], width: u32) -> u32 {
    digits.iter().skip(1).map(|&(position, _)| width - position).sum()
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

#[derive(Clone, Copy)]
struct Factor {
    value: Id,
    /// The low bits that the rest only extend.
    bits: u32,
    signed: bool,
}

/// Long multiplication, for a device without blocks: `x` or zero for each bit of `y`. The adders
/// that join these rows can then lie in several stages.
fn rows(new: &mut Builder, x: Factor, y: Factor) -> Vec<Term> {
    let (width, bits) = (new[x.value].width, new.extract(x.value, 0, x.bits));
    let zero = new.number(x.bits, 0);
    let row = |position: u32| {
        let digit = new.extract(y.value, position, 1);
        let row = new.select(digit, bits, zero);
        let row = new.resize(row, width, x.signed);
        // A sign bit has a negative weight.
        (new.shifted(row, position, width), y.signed && position == y.bits - 1)
    };
    (0..y.bits).map(row).collect()
}

/// The pieces that each block multiplies, the most significant first.
fn block_operands(new: &mut Builder, x: Factor, y: Factor, dsp: Dsp) -> Vec<(Piece, Piece)> {
    let ([wide, narrow], width) = (dsp.widths, new[x.value].width);
    let (x_width, y_width) = if x.bits < y.bits { (narrow, wide) } else { (wide, narrow) };
    let (xs, ys) = (pieces(new, x, x_width), pieces(new, y, y_width));
    let pairs = xs.iter().flat_map(|x| ys.iter().map(move |y| (*x, *y)));
    let mut pairs: Vec<(Piece, Piece)> = pairs.filter(|(x, y)| x.low + y.low < width).collect();
    pairs.sort_by_key(|(x, y)| std::cmp::Reverse(x.low + y.low));
    pairs
}

/// A block multiplies signed numbers, so only the top piece can use all its `block_width` bits.
fn pieces(
    new: &mut Builder,
    Factor { value, bits, signed }: Factor,
    block_width: u32,
) -> Vec<Piece> {
    let signed = signed || bits == new[value].width;
    let (mut pieces, mut low) = (Vec::new(), 0);
    while low < bits {
        let is_top = bits - low < block_width + u32::from(signed);
        let width = if is_top { bits - low } else { block_width - 1 };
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
