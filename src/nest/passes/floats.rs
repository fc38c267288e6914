//! Expands each floating-point operator into the integer operators of its unit.
//!
//! A division or a square root becomes a loop of one bit a cycle where there is time for that. Every
//! other large unit is a pipeline, and stays in one piece until operators have been shared.
//!
//! ```text
//! %x = mulf %a, %b : f32  =>  %p = muli (significand of %a), (significand of %b) : i48
//!                             %x = concat (sign), (exponent), (%p, normalized and rounded)
//! ```

use std::cell::{OnceCell, RefCell};

use super::iterative::{entry, has_time};
use super::pass::Pass;
use crate::base::bits::Bits;
use crate::base::float::{Elementary, FloatOp, FloatOperator};
use crate::base::float_units::{self, Body, Circuit, Form, Wire, Word};
use crate::base::operator::Operator;
use crate::nest::analysis::frequency::Frequencies;
use crate::nest::analysis::recurrences::on_any_recurrences;
use crate::nest::{Builder, Id, LoopHints, Nest, Rewriter};

pub const PASS: Pass = Pass {
    name: "expand-floats",
    help: "Turn small floating-point operators into integer ones, and slow ones into loops",
    rewrite: |nest, _| expand(nest),
};

pub const PIPELINING: Pass = Pass {
    name: "pipeline-floats",
    help: "Turn each floating-point operator that is left into the integer operators of its unit",
    rewrite: |nest, _| pipeline(nest),
};

/// A unit of fewer `steps` costs less than the selects that would share it.
const FEWEST_SHARED_STEPS: u32 = 12;
/// About how many nodes a step is.
const NODES_PER_STEP: usize = 8;

pub fn float(nest: &Nest, id: Id) -> Option<(FloatOperator, &[Id])> {
    match nest.applied(id)? {
        (Operator::Float(operator), operands) => Some((operator, operands)),
        _ => None,
    }
}

/// The nodes that a nest has once its floating-point operators are expanded, roughly.
pub fn expanded_size(nest: &Nest) -> usize {
    let floats = nest.ids().filter_map(|id| float(nest, id));
    let steps = floats.map(|(operator, operands)| steps(operator, nest[operands[0]].width));
    nest.nodes.len() + steps.map(|steps| steps as usize * NODES_PER_STEP).sum::<usize>()
}

fn expand(nest: &Nest) -> Option<Nest> {
    nest.ids().find_map(|id| float(nest, id))?;
    let (recurrent, frequencies) = (OnceCell::new(), Frequencies::of(nest));
    let iterates = |id: Id, operator: FloatOperator| {
        let cycles = operator.format.precision();
        operator.op == FloatOp::Rem
            || operator.op.may_iterate()
                && (has_time(nest, id, recurrent.get_or_init(|| on_any_recurrences(nest)), cycles)
                    || frequencies.is_cold(nest[id].level, cycles))
    };
    Some(Rewriter::run(nest, |new, id| {
        let Some((operator, operands)) = float(nest, id) else { return new.copy(id) };
        let mut operands: Vec<Id> = operands.iter().map(|&operand| new.get(operand)).collect();
        let operator = by_reciprocal(new, operator, &mut operands).unwrap_or(operator);
        let value = if iterates(id, operator) {
            build(new, id, operator, &operands, Form::Iterative)
        } else if steps(operator, new[operands[0]].width) < FEWEST_SHARED_STEPS {
            build(new, id, operator, &operands, Form::Unrolled)
        } else {
            new.apply(Operator::Float(operator), &operands, nest[id].width)
        };
        new.set(id, value);
    }))
}

fn pipeline(nest: &Nest) -> Option<Nest> {
    let unit = |id: Id| float(nest, id).filter(|(operator, _)| operator.op != FloatOp::Rem);
    Rewriter::run_if(nest.ids().any(|id| unit(id).is_some()), nest, |new, id| {
        let Some((operator, operands)) = unit(id) else { return new.copy(id) };
        let operands: Vec<Id> = operands.iter().map(|&operand| new.get(operand)).collect();
        let value = build(new, id, operator, &operands, Form::Unrolled);
        new.set(id, value);
    })
}

/// The unit for the old node `id`, on operands of the new nest.
fn build(new: &mut Rewriter, id: Id, operator: FloatOperator, operands: &[Id], form: Form) -> Id {
    let (nest, (guard, hints)) = (new.old, entry(new, id));
    let widths = Vec::from_iter(operands.iter().map(|&operand| new[operand].width));
    let circuit = InNest { builder: RefCell::new(new), guard, hints };
    let words =
        operands.iter().zip(widths).map(|(id, width)| Word::new(&circuit, id.index(), width));
    Id::new(float_units::build(operator, &Vec::from_iter(words), nest[id].width, form).wire)
}

/// A subtraction as the addition of a negated operand, to the bit, so that both fit one unit. Gives
/// the operator, and whether to negate.
pub fn as_addition(operator: FloatOperator) -> (FloatOperator, bool) {
    let subtracts = operator.op == FloatOp::Sub;
    (if subtracts { FloatOp::Add } else { operator.op }.of(operator.format), subtracts)
}

pub fn negated(new: &mut Builder, value: Id) -> Id {
    let width = new[value].width;
    let (sign, magnitude) = (new.top_bit(value), new.extract(value, 0, width - 1));
    let sign = new.not(sign);
    new.concat(&[sign, magnitude])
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

/// Lets the float units build their operators and loops in a nest.
struct InNest<'a> {
    builder: RefCell<&'a mut Builder>,
    /// Of the loops that the unit has.
    guard: Id,
    hints: LoopHints,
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
        self.builder.borrow_mut().enter(self.guard, self.hints);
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
