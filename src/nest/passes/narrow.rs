//! Bit-width narrowing: computes each value with no more bits than it can have and than anyone
//! reads.
//!
//! ```text
//! %x = extui %a : i32       =>  %x = extui %a : i9
//! %y = extui %b : i32           %y = extui %b : i9
//! %sum = addi %x, %y : i32      %sum = extui (addi %x, %y : i9) : i32
//! ```
//!
//! Every value keeps its width in the new nest, as an extension of the bits that were computed, and
//! the builder takes those extensions apart again for the next user.

use smallvec::SmallVec;

use super::pass::Pass;
use crate::algebra::demand::{self, Demand, Narrowed, Operands};
use crate::base::operator::Operator::{self, *};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Builder, Id, Kind, Nest, Rewriter, Role};

pub const PASS: Pass = Pass {
    name: "narrow-nest",
    help: "Cut each value of a nest to its range and to the bits that are read",
    rewrite: |nest, _| Some(narrow(nest)),
};

fn narrow(nest: &Nest) -> Nest {
    let mut widths = Widths { nest, ranges: Ranges::of(nest), read: vec![0; nest.nodes.len()] };
    widths.propagate();
    Rewriter::run(nest, |new, id| {
        let (node, width) = (&nest[id], widths.computed(id));
        let value = match (&node.kind, widths.constant(id)) {
            (Kind::Apply { .. } | Kind::Phi { .. }, Some(value)) => new.number(node.width, value),
            (Kind::Apply { .. } | Kind::Phi { .. }, None) if width == 0 => {
                new.number(node.width, 0)
            }
            (Kind::Phi { .. }, None) => new.copy_phi(id, width),
            (Kind::Apply { operator, operands, .. }, None) => {
                widths.rebuild(new, id, *operator, operands)
            }
            (Kind::Load { .. } | Kind::Store { .. }, _) => {
                let (predicate, address) = (new.get(node.predicate()), new.get(node.address()));
                let address = new.resize(address, nest.memory(id).address_width(), false);
                new.access_like(id, predicate, address)
            }
            _ => return new.copy(id),
        };
        let whole = if node.width == 0 {
            value
        } else {
            new.resize(value, node.width, widths.demand(id).least().signed)
        };
        new.set(id, whole);
    })
}

struct Widths<'a> {
    nest: &'a Nest,
    ranges: Ranges<'a>,
    /// How many low bits of each value are read.
    read: Vec<u32>,
}

impl Widths<'_> {
    fn constant(&self, id: Id) -> Option<i128> {
        self.ranges.get(id)?.as_point()
    }

    fn demand(&self, id: Id) -> Demand {
        Demand { read: self.read[id.index()], fit: self.ranges.fit(&[id]) }
    }

    fn computed(&self, id: Id) -> u32 {
        self.demand(id).least().bits
    }

    fn propagate(&mut self) {
        let nest = self.nest;
        let mut pending: Vec<Id> = nest.ids().collect();
        while let Some(id) = pending.pop() {
            let mut below = nest[id].width;
            for (role, operand) in nest[id].operands() {
                below = below.saturating_sub(nest[operand].width);
                let bits = self.reads(id, role, below).min(nest[operand].width);
                if bits > self.read[operand.index()] {
                    self.read[operand.index()] = bits;
                    // Earlier nodes are still to come in the first sweep.
                    if pending.len() <= operand.index() || pending[operand.index()] != operand {
                        pending.push(operand);
                    }
                }
            }
        }
    }

    /// How many low bits `id` reads of one operand. In a concatenation, that has `below` bits
    /// under it.
    fn reads(&self, id: Id, role: Role, below: u32) -> u32 {
        let (node, width) = (&self.nest[id], self.computed(id));
        match node.kind {
            Kind::Load { .. } | Kind::Store { .. } if role == Role::Address => {
                self.nest.memory(id).address_width()
            }
            Kind::Apply { .. } | Kind::Phi { .. } if width == 0 || self.constant(id).is_some() => 0,
            Kind::Phi { .. } => width,
            Kind::Apply { operator: Concat, .. } => self.demand(id).of_part(below),
            Kind::Apply { operator, ref operands, .. } => {
                self.narrowed(id, operator, operands).operands
            }
            _ => u32::MAX,
        }
    }

    fn narrowed(&self, id: Id, operator: Operator, operands: &[Id]) -> Narrowed {
        let width = self.nest[operands[operands.len() - 1]].width;
        let bits = |i: usize, signed| self.ranges.bits(operands[i], signed);
        // A shift by a constant is wires already.
        demand::narrow(operator, Operands { width, bits, constant: None }, self.demand(id))
    }

    /// At least the computed bits of `id`, and nothing but its own bits or their extension.
    fn rebuild(&self, new: &mut Rewriter, id: Id, operator: Operator, old: &[Id]) -> Id {
        let (node, width) = (&self.nest[id], self.computed(id));
        let operands: SmallVec<[Id; 3]> = old.iter().map(|&operand| new.get(operand)).collect();
        if operator.is_wiring() {
            let whole = new.apply(operator, &operands, node.width);
            return new.resize(whole, width, false);
        }
        let Narrowed { operator, operands: working, result } = self.narrowed(id, operator, old);
        let cut = |&operand: &Id| {
            let width = working.min(new[operand].width);
            new.resize(operand, width, false)
        };
        let operands: SmallVec<[Id; 3]> = operands.iter().map(cut).collect();
        let value = match matches!(operator, Add | Sub) {
            true => sum(new, operator, operands[0], operands[1]),
            false => new.apply(operator, &operands, result.bits),
        };
        new.resize(value, width, result.signed)
    }
}

/// `{a, x} + {b, 0} = {a + b, x}`: the low bits that one operand has clear need no adder.
fn sum(new: &mut Builder, operator: Operator, a: Id, b: Id) -> Id {
    let zeros = |value: Id| match new.applied(value) {
        Some((Concat, &[.., low])) => new.constant(low).map_or(0, |low| low.trailing_zeros()),
        _ => new.constant(value).map_or(0, |value| value.trailing_zeros()),
    };
    let (kept, low) =
        if operator == Add && zeros(a) > zeros(b) { (b, zeros(a)) } else { (a, zeros(b)) };
    let width = new[a].width;
    if low == 0 || low >= width {
        return new.binary(operator, a, b);
    }
    let [a, b] = [a, b].map(|operand| new.extract(operand, low, width - low));
    let parts = [new.binary(operator, a, b), new.extract(kept, 0, low)];
    new.concat(&parts)
}
