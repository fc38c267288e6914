//! Cuts adders, subtracters and comparisons that are too wide for the period into pieces.
//!
//! ```text
//! %s = addi %a, %b : i32      %low = addi zext(%a[0 +: 16]), zext(%b[0 +: 16]) : i17
//!                         =>  %high = addi {%a[16 +: 16], 1}, {%b[16 +: 16], %low[16]} : i17
//!                             %s = concat %high[1 +: 16], %low[0 +: 16]
//! ```
//!
//! A carry can then wait in a register. Phis, selects and bitwise ops of such a width are cut at
//! the same places, so each piece of an accumulator is a recurrence of its own, a stage behind the
//! piece below. The pieces of a comparison work side by side, and a tree of gates joins them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pass::Pass;
use crate::base::bits::Bits;
use crate::base::operator::Operator::{self, Add, And, Compare, Extract, Or, Select, Sub, Xor};
use crate::base::operator::Predicate;
use crate::nest::{Builder, Id, LoopId, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "split-adders",
    help: "Cut adders and comparisons that miss the target's shortest period into pieces",
    rewrite: |nest, target| split(nest, target.widest_adder(target.shortest_period)),
};

/// Each piece is taken out of the whole by a search, so time grows with the square of their number.
const MOST_PIECES: u32 = 256;

/// A field of a value.
#[derive(Clone, Copy)]
struct Piece {
    low: u32,
    width: u32,
}

impl Piece {
    fn of(self, new: &mut Builder, value: Id) -> Id {
        new.extract(value, self.low, self.width)
    }
}

/// Nearly equal, the lowest first. Each leaves room in its adder for a carry in and a carry out.
fn pieces(width: u32, widest: u32) -> Vec<Piece> {
    let count = width.div_ceil(widest - 2).min(MOST_PIECES);
    let low = |piece: u32| width * piece / count;
    (0..count).map(|piece| Piece { low: low(piece), width: low(piece + 1) - low(piece) }).collect()
}

/// Leaves no carry chain longer than `widest`, which is at least 3. Nothing if there is none.
pub fn split(nest: &Nest, widest: u32) -> Option<Nest> {
    let is_chain = |operator| matches!(operator, Add | Sub | Compare(_));
    let chains = nest.ids().filter_map(|id| nest.applied(id)).filter(|&(own, _)| is_chain(own));
    let widths = chains.map(|(_, operands)| nest[operands[0]].width);
    let widths: FxHashSet<u32> = widths.filter(|&width| width > widest).collect();
    if widths.is_empty() {
        return None;
    }
    let reads_below_sign = reads_below_sign(nest);
    let mut phis = FxHashMap::default();
    Some(Rewriter::run(nest, |new, id| {
        let last_operand = nest.applied(id).and_then(|(_, operands)| operands.last());
        let width = nest[*last_operand.unwrap_or(&id)].width;
        let cut = widths.contains(&width).then(|| match nest.applied(id) {
            Some((operator, operands)) => {
                let operands = Vec::from_iter(operands.iter().map(|&operand| new.get(operand)));
                match matches!(operator, Add | Sub) && !reads_below_sign[id.index()] {
                    true => Some(sign_alone(new, operator, operands[0], operands[1], widest)),
                    false => in_pieces(new, operator, &operands, &pieces(width, widest)),
                }
            }
            None if nest[id].is_phi() => {
                let own = phis.entry(id).or_insert(open_phis(new, id, &pieces(width, widest)));
                Some(joined(new, own.iter().map(|&(_, phi)| phi).collect()))
            }
            None => None,
        });
        match cut.flatten() {
            Some(value) => new.set(id, value),
            None => new.copy(id),
        }
        let following = &nest[Id::new(id.index() + 1)];
        if following.is_repeat() {
            close_phis(new, following.level, &phis);
        }
    }))
}

/// For each value, whether anything reads more of it than its top bit.
fn reads_below_sign(nest: &Nest) -> Vec<bool> {
    let mut is_read = vec![false; nest.nodes.len()];
    for id in nest.ids() {
        let low = if let Some((Extract { low }, _)) = nest.applied(id) { low } else { 0 };
        nest[id].reads().for_each(|value| is_read[value.index()] |= low + 1 < nest[value].width);
    }
    is_read
}

fn open_phis(new: &mut Rewriter, old: Id, pieces: &[Piece]) -> Vec<(Piece, Id)> {
    let (node, level) = (&new.old[old], new.level());
    let first = node.first().map(|first| new.get(first));
    let open = |&piece: &Piece| {
        let first = first.map(|first| piece.of(new, first));
        let phi = new.phi(level, first, piece.width);
        new.name(phi, node.name.as_ref());
        (piece, phi)
    };
    pieces.iter().map(open).collect()
}

fn close_phis(new: &mut Rewriter, level: LoopId, phis: &FxHashMap<Id, Vec<(Piece, Id)>>) {
    let nest = new.old;
    for old in &nest[level].phis {
        for &(piece, phi) in phis.get(old).into_iter().flatten() {
            let whole = new.get(nest[*old].next());
            let next = piece.of(new, whole);
            new.set_next(phi, next);
        }
    }
}

/// `parts` has the lowest first.
fn joined(new: &mut Builder, mut parts: Vec<Id>) -> Id {
    parts.reverse();
    new.concat(&parts)
}

/// Nothing for an operator that is better left whole.
fn in_pieces(
    new: &mut Builder,
    operator: Operator,
    operands: &[Id],
    pieces: &[Piece],
) -> Option<Id> {
    if let Compare(predicate) = operator {
        let width = new[operands[0]].width;
        // With their sign bits inverted, signed numbers are in the order of unsigned ones.
        let bias = if predicate.is_signed() { Bits::signed_min(width) } else { Bits::zero(width) };
        let bias = new.bits(bias);
        let [a, b] = [0, 1].map(|side| new.xor(operands[side], bias));
        let order = order(new, a, b, pieces);
        return Some(if predicate == Predicate::Eq { order.is_equal } else { order.is_less });
    }
    if matches!(operator, Add | Sub) {
        return Some(ripple(new, operator, operands[0], operands[1], pieces));
    }
    matches!(operator, Select | And | Or | Xor).then(|| {
        let (condition, data) = operands.split_at(operands.len() - 2);
        let part = |piece: &Piece| {
            let data = [data[0], data[1]].map(|operand| piece.of(new, operand));
            new.apply(operator, &[condition, &data].concat(), piece.width)
        };
        let parts = pieces.iter().map(part).collect();
        joined(new, parts)
    })
}

/// A carry enters a piece through an extra low bit: `{a, 1} + {b, carry}`, `{a, 0} - {b, borrow}`.
fn ripple(new: &mut Builder, operator: Operator, a: Id, b: Id, pieces: &[Piece]) -> Id {
    let (mut parts, mut carry) = (Vec::new(), None);
    for (position, piece) in pieces.iter().enumerate() {
        let (mut a, mut b) = (piece.of(new, a), piece.of(new, b));
        if let Some(carry) = carry {
            let passes = new.flag(operator == Add);
            (a, b) = (new.concat(&[a, passes]), new.concat(&[b, carry]));
        }
        let width = new[a].width + u32::from(position + 1 < pieces.len());
        let [a, b] = [a, b].map(|side| new.resize(side, width, false));
        let sum = new.binary(operator, a, b);
        parts.push(new.extract(sum, carry.is_some().into(), piece.width));
        carry = Some(new.top_bit(sum));
    }
    joined(new, parts)
}

/// A sum of which only the top bit is read. The carry into that bit is a comparison:
/// `a < b` in a difference, and `~b < a` in a sum.
fn sign_alone(new: &mut Builder, operator: Operator, a: Id, b: Id, widest: u32) -> Id {
    let width = new[a].width;
    let (left, right) = if operator == Sub { (a, b) } else { (new.not(b), a) };
    let carry = order(new, left, right, &pieces(width - 1, widest)).is_less;
    let [a, b] = [a, b].map(|side| new.top_bit(side));
    let tops = new.xor(a, b);
    let sign = new.xor(tops, carry);
    new.shifted(sign, width - 1, width)
}

/// Of two unsigned numbers.
struct Order {
    is_less: Id,
    is_equal: Id,
}

fn order(new: &mut Builder, a: Id, b: Id, pieces: &[Piece]) -> Order {
    if let [piece] = pieces {
        let [a, b] = [a, b].map(|side| piece.of(new, side));
        let [wide_a, wide_b] = [a, b].map(|side| new.resize(side, piece.width + 1, false));
        let difference = new.sub(wide_a, wide_b);
        return Order {
            is_less: new.top_bit(difference),
            is_equal: new.compare(Predicate::Eq, a, b),
        };
    }
    let (low, high) = pieces.split_at(pieces.len() / 2);
    let (low, high) = (order(new, a, b, low), order(new, a, b, high));
    let decided_below = new.and(high.is_equal, low.is_less);
    Order {
        is_less: new.or(high.is_less, decided_below),
        is_equal: new.and(high.is_equal, low.is_equal),
    }
}
