//! Expands each floating-point operator into the integer operators of its unit.
//!
//! A division or a square root is a pipeline where every iteration needs one, and a loop of one
//! bit a cycle where there is time for that.
//!
//! ```text
//! %x = mulf %a, %b : f32  =>  %p = muli (significand of %a), (significand of %b) : i48
//!                             %x = concat (sign), (exponent), (%p, normalized and rounded)
//! ```

use std::cell::RefCell;

use super::divide::has_time;
use super::pass::Pass;
use crate::base::bits::Bits;
use crate::base::float::units::{self, Body, Circuit, Form, Wire, Word};
use crate::base::float::{Elementary, FloatOp, FloatOperator};
use crate::base::operator::Operator;
use crate::nest::analysis::recurrences::on_recurrences;
use crate::nest::{Builder, Id, LoopHints, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "expand-floats",
    help: "Turn each floating-point operator into the integer operators of its unit",
    rewrite: |nest, _| expand(nest),
};

fn expand(nest: &Nest) -> Option<Nest> {
    let float = |id: Id| match nest.applied(id)? {
        (Operator::Float(operator), operands) => Some((operator, operands)),
        _ => None,
    };
    nest.ids().find_map(float)?;
    let recurrent = on_recurrences(nest);
    Some(Rewriter::run(nest, |new, id| {
        let Some((operator, operands)) = float(id) else { return new.copy(id) };
        let mut operands: Vec<Id> = operands.iter().map(|&operand| new.get(operand)).collect();
        let operator = by_reciprocal(new, operator, &mut operands).unwrap_or(operator);
        let iterates = operator.op.may_iterate()
            && has_time(nest, id, &recurrent, operator.format.precision());
        let needed = nest[id].needed();
        let conditional = needed.is_some_and(|needed| !nest.is_invariant(needed, nest[id].level));
        let guard = needed.map(|needed| new.get(needed)).unwrap_or_else(|| new.flag(true));

        let widths = Vec::from_iter(operands.iter().map(|&operand| new[operand].width));
        let circuit = InNest { builder: RefCell::new(new), guard, conditional };
        let words =
            operands.iter().zip(widths).map(|(id, width)| Word::new(&circuit, id.index(), width));
        let form = if iterates { Form::Iterative } else { Form::Unrolled };
        let result = units::build(operator, &Vec::from_iter(words), nest[id].width, form).wire;
        new.set(id, Id::new(result));
    }))
}

/// `x / 2^n` is `x * 2^-n`, to the bit.
fn by_reciprocal(
    new: &mut Builder,
    operator: FloatOperator,
    operands: &mut [Id],
) -> Option<FloatOperator> {
    let divisor = operands.get_mut(1).filter(|_| operator.op == FloatOp::Div)?;
    let reciprocal = operator.format.exact_reciprocal(new.constant(*divisor)?)?;
    *divisor = new.bits(reciprocal);
    Some(FloatOp::Mul.of(operator.format))
}

/// What a unit counts as against the limit on arithmetic, where one step is some ten operators.
pub fn steps(operator: FloatOperator, operand_width: u32) -> u32 {
    use FloatOp::*;
    let precision = operator.format.precision();
    match operator.op {
        FromBits | ToBits => 0,
        Neg | Abs | CopySign | Is(_) => 1,
        Compare(_) | Minimum | Maximum | MinNum | MaxNum => 4,
        Round(_) | Convert(..) | ToInteger { .. } => 16,
        FromInteger { .. } => 8 + operand_width / 4,
        Add | Sub | Mul => 32,
        Fma | Rem | Div | Sqrt => 32 + precision,
        Rsqrt => 64 + 2 * precision,
        Elementary(self::Elementary::Pow) => 16 * precision,
        Elementary(_) => 8 * precision,
    }
}

struct InNest<'a> {
    builder: RefCell<&'a mut Builder>,
    /// Of the loops that the unit has.
    guard: Id,
    conditional: bool,
}

impl Circuit for InNest<'_> {
    fn constant(&self, value: Bits) -> Wire {
        self.builder.borrow_mut().bits(value).index()
    }

    fn apply(&self, operator: Operator, operands: &[Wire], width: u32) -> Wire {
        let operands = Vec::from_iter(operands.iter().copied().map(Id::new));
        self.builder.borrow_mut().apply(operator, &operands, width).index()
    }

    fn value(&self, wire: Wire) -> Option<Bits> {
        self.builder.borrow().constant(Id::new(wire)).cloned()
    }

    fn name(&self, wire: Wire, name: &str) {
        self.builder.borrow_mut().name(Id::new(wire), Some(&name.into()));
    }

    fn repeat(&self, first: &[Wire], body: Body) -> Vec<Wire> {
        let hints = LoopHints { conditional: self.conditional, ..LoopHints::default() };
        self.builder.borrow_mut().enter(self.guard, hints);
        let phi = |&first: &Wire| self.builder.borrow_mut().phi_from(Id::new(first)).index();
        let phis: Vec<Wire> = first.iter().map(phi).collect();
        let (next, again) = body(&phis);
        let mut builder = self.builder.borrow_mut();
        phis.iter()
            .zip(&next)
            .for_each(|(&phi, &next)| builder.set_next(Id::new(phi), Id::new(next)));
        builder.repeat(Id::new(again), None);
        next
    }
}
