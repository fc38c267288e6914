//! Computes each value with no more bits than it can have and than anyone reads.
//!
//! Every value keeps its width in the new nest, as an extension of the bits that were computed,
//! and the builder takes those extensions apart again for the next user.

use smallvec::SmallVec;

use crate::base::operator::Operator::{self, *};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::{Builder, Id, Kind, Nest, Rewriter, Role};

pub fn narrow(nest: &Nest) -> Nest {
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
            new.resize(value, node.width, widths.is_signed(id))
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

    fn computed(&self, id: Id) -> u32 {
        self.read[id.index()].min(self.ranges.fit(&[id]).0)
    }

    /// Bits that nobody reads are filled with zeros.
    fn is_signed(&self, id: Id) -> bool {
        let (bits, signed) = self.ranges.fit(&[id]);
        signed && bits < self.read[id.index()]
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
            Kind::Apply { operator: Extract { low }, .. } => low + width,
            Kind::Apply { operator: Concat, .. } => width.saturating_sub(below),
            Kind::Apply { operator, ref operands, .. } => {
                self.working_width(id, operator, operands)
            }
            _ => u32::MAX,
        }
    }

    /// The width of the operands of the narrowed op.
    fn working_width(&self, id: Id, operator: Operator, operands: &[Id]) -> u32 {
        let width = self.computed(id);
        let amount = || self.ranges.bits(operands[1], false);
        match operator {
            Add | Sub | Mul | And | Or | Xor | Select | ZeroExtend | SignExtend => width,
            Shl => width.max(amount()),
            ShrU | ShrS => self.ranges.bits(operands[0], operator == ShrS).max(amount()),
            Compare(_) => self.ranges.fit(operands).0,
            _ => self.nest[id].width,
        }
    }

    /// At least the computed bits of `id`, and nothing but its own bits or their extension.
    fn rebuild(&self, new: &mut Rewriter, id: Id, operator: Operator, old: &[Id]) -> Id {
        let (node, width) = (&self.nest[id], self.computed(id));
        let operands: SmallVec<[Id; 3]> = old.iter().map(|&operand| new.get(operand)).collect();
        if operator.is_wiring() {
            let whole = new.apply(operator, &operands, node.width);
            return new.resize(whole, width, false);
        }
        let working = self.working_width(id, operator, old);
        let cut = |&operand: &Id| {
            let width = working.min(new[operand].width);
            new.resize(operand, width, false)
        };
        let operands: SmallVec<[Id; 3]> = operands.iter().map(cut).collect();
        let value = match operator {
            Compare(relation) => {
                let drops_sign = !self.ranges.fit(old).1 && working < self.nest[old[0]].width;
                new.compare(
                    if drops_sign { relation.unsigned() } else { relation },
                    operands[0],
                    operands[1],
                )
            }
            Add | Sub => sum(new, operator, operands[0], operands[1]),
            _ => new.apply(operator, &operands, working),
        };
        new.resize(value, width, operator == ShrS)
    }
}

/// No adder for the low bits that one operand has clear.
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
