//! What each op asks of a shared operator, and the operator that serves several such requests.

use smallvec::SmallVec;

use crate::base::bits::Bits;
use crate::base::operator::Operator::{self, DivU, Float, Mul, RemU};
use crate::nest::analysis::ranges::Ranges;
use crate::nest::passes::{dividers, floats, multiply};
use crate::nest::{Builder, Id, Nest, Unit};
use crate::target::{Operand, Operation, Target};

/// A smaller operator is not worth the registers and the control of a shared one.
const FEWEST_LUTS: u64 = 32;

pub type Operands = SmallVec<[Id; 3]>;

/// What an operator must be able to do.
#[derive(Clone)]
pub struct Shape {
    /// `DivU` stands for the remainder too, and a floating-point addition for a subtraction.
    pub operator: Operator,
    /// The bits of each operand, and whether they extend by sign.
    pub operands: SmallVec<[(u32, bool); 3]>,
    pub width: u32,
}

/// One request. A quotient and a remainder of the same values are one.
pub struct Request {
    pub nodes: Vec<Id>,
    pub operands: Operands,
    /// Whether the last operand is a float whose sign must be flipped first.
    pub negates: bool,
    pub shape: Shape,
}

impl Request {
    pub fn of(nest: &Nest, ranges: &Ranges, id: Id, target: &Target) -> Option<Self> {
        let (shape, operands, negates) = match nest.applied(id)? {
            (Float(operator), values) => {
                let (operator, negates) = floats::as_addition(operator);
                let operands = values.iter().map(|&value| (nest[value].width, false)).collect();
                let shape = Shape { operator: Float(operator), operands, width: nest[id].width };
                (shape, values.into(), negates)
            }
            (operator, values) => {
                let values = values.try_into().ok()?;
                let (shape, values) = Shape::of(nest, ranges, id, operator, values, target)?;
                (shape, values[..].into(), false)
            }
        };
        Some(Self { nodes: vec![id], operands, negates, shape })
    }

    /// A constant operand folds away about a third of a floating-point unit.
    pub fn luts_apart(&self, nest: &Nest, target: &Target) -> u64 {
        let has_constant = self.operands.iter().any(|&operand| nest.constant(operand).is_some());
        let luts = self.shape.luts(target);
        if has_constant && self.shape.operator.is_float() { luts - luts / 3 } else { luts }
    }
}

impl Shape {
    /// Of a product or a division of integers, with the operands in the order of the shape. Nothing
    /// for an op that becomes shifts and adds, or that stays in one piece.
    fn of(
        nest: &Nest,
        ranges: &Ranges,
        id: Id,
        operator: Operator,
        mut values: [Id; 2],
        target: &Target,
    ) -> Option<(Self, [Id; 2])> {
        let (width, divides) = (nest[id].width, operator != Mul);
        let is_fixed = nest.constant(values[1]).is_some();
        let fit = |value: Id| {
            if divides { (ranges.bits(value, false), false) } else { ranges.fit(&[value]) }
        };
        if !divides && !is_fixed && fit(values[0]).0 < fit(values[1]).0 {
            values.reverse();
        }
        let operator = if divides { DivU } else { Mul };
        let shape = Self { operator, operands: values.into_iter().map(fit).collect(), width };
        let is_by_shifts = |constant: &Bits| {
            let luts = multiply::shift_and_add_luts(&multiply::signed_digits(constant), width);
            target.dsp.is_none() || u64::from(luts) <= shape.luts(target)
        };
        let may_share = match divides {
            true => !is_fixed && width <= dividers::WIDEST_PIPELINED,
            false => {
                width <= multiply::WIDEST && !nest.constant(values[1]).is_some_and(is_by_shifts)
            }
        };
        (may_share && shape.luts(target) >= FEWEST_LUTS).then_some((shape, values))
    }

    /// The least that serves all of `requests`, of which there is at least one.
    pub fn common(requests: &[Request]) -> Self {
        let shapes = requests.iter().map(|request| request.shape.clone());
        shapes.fold(requests[0].shape.clone(), Self::union)
    }

    fn union(self, other: Self) -> Self {
        if self.operator.is_float() {
            return self;
        }
        let width = self.width.max(other.width);
        let operand = |position: usize| {
            let both = [self.operands[position], other.operands[position]];
            let signed = both.iter().any(|&(_, signed)| signed);
            let bits = both.map(|(bits, own)| bits + u32::from(signed && !own));
            (bits[0].max(bits[1]).min(width), signed)
        };
        Self { operands: (0..2).map(operand).collect(), width, ..self }
    }

    pub fn luts(&self, target: &Target) -> u64 {
        let operand = |&(bits, _): &(u32, bool)| Operand::extended(bits, self.operand_width(bits));
        luts(&Operation::new(self.operator, self.operands.iter().map(operand)), target)
    }

    /// At the operator, of an operand that arrives with so many bits.
    fn operand_width(&self, bits: u32) -> u32 {
        if self.operator.is_float() { bits } else { self.width }
    }

    /// A divider of integers gives the quotient above the remainder.
    pub fn unit(&self, mut body: Builder, copies: u32) -> Unit {
        let operands = self.operands.iter().enumerate().map(|(position, &(bits, signed))| {
            let input = body.input(position, bits);
            body.resize(input, self.operand_width(bits), signed)
        });
        let operands: Operands = operands.collect();
        let result = body.apply(self.operator, &operands, self.width);
        let (name, result) = match self.operator {
            Float(operator) => (operator.name(), result),
            DivU => {
                let remainder = body.apply(RemU, &operands, self.width);
                ("divider", body.concat(&[result, remainder]))
            }
            _ => ("multiplier", result),
        };
        body.output(0, Some(result));
        Unit { name, body: body.finish(), copies }
    }
}

/// The area in LUTs, with DSP blocks at their worth.
pub fn luts(operation: &Operation, target: &Target) -> u64 {
    let area = target.area(operation);
    area.luts + area.dsps * target.dsp.map_or(0, |dsp| u64::from(dsp.luts))
}
