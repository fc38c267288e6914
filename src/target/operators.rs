//! The delay and the area of an operator, given what is known of its operands.

use super::{Area, Target};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::Predicate;

/// The share of a LUT that an operator on words takes. Synthesis packs two gates into one LUT, or
/// a select and a gate.
const BITWISE_SHARE: f32 = 0.5;
const SELECT_SHARE: f32 = 0.75;
/// Of a LUT for each level of a barrel shifter, and of an adder for each level of a tree of them.
const SHIFT_SHARE: f32 = 0.6;
const ADDER_TREE_SHARE: f32 = 0.7;
/// Synthesis leaves a product of up to this many bits in logic.
const WIDEST_SMALL_PRODUCT: u32 = 3;

/// What the cost of an operator depends on in one operand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Operand<'a> {
    width: u32,
    /// The low bits that the rest only extend, with zeros or with the sign.
    significant: u32,
    constant: Option<&'a Bits>,
}

impl<'a> Operand<'a> {
    pub fn variable(width: u32) -> Self {
        Self::extended(width, width)
    }

    /// The zero or sign extension of `from` bits.
    pub fn extended(from: u32, width: u32) -> Self {
        Self { width, significant: from, constant: None }
    }

    pub fn constant(value: &'a Bits) -> Self {
        Self { constant: Some(value), ..Self::variable(value.width()) }
    }

    fn significant_bits(&self) -> u32 {
        match self.constant {
            Some(value) if value.is_negative() => value.not().significant_bits() + 1,
            Some(value) => value.significant_bits(),
            None => self.significant,
        }
    }
}

/// An operator as it stands in a circuit.
#[derive(Clone, Copy, Debug)]
pub struct Operation<'a> {
    operator: Operator,
    /// Only a concatenation has more, and it costs nothing.
    operands: [Operand<'a>; 3],
}

/// The hardware that an operation becomes.
#[derive(Clone, Copy)]
enum Hardware {
    /// Also inverters, which the next LUT absorbs.
    Wires,
    /// One function of a few bits.
    Gate {
        inputs: usize,
    },
    Bitwise,
    Multiplexer,
    CarryChain,
    /// A tree of LUTs that ends in one bit.
    Reduction {
        inputs: u32,
    },
    /// A carry chain that drives a multiplexer.
    Extremum,
    Shifter,
    Multiplier {
        factors: [u32; 2],
    },
    Divider,
}

impl<'a> Operation<'a> {
    pub fn new(operator: Operator, operands: impl IntoIterator<Item = Operand<'a>>) -> Self {
        let mut operation = Self { operator, operands: Default::default() };
        operation.operands.iter_mut().zip(operands).for_each(|(own, given)| *own = given);
        operation
    }

    /// On operands of `width` bits of which nothing is known.
    pub fn on_variables(operator: Operator, width: u32) -> Self {
        let first = if operator == Select { 1 } else { width };
        Self::new(operator, [first, width, width].map(Operand::variable))
    }

    /// Of the data: the second operand is never a select's condition.
    fn width(&self) -> u32 {
        self.operands[1].width
    }

    fn hardware(&self) -> Hardware {
        let [a, b, _] = &self.operands;
        let (width, constant) = (self.width(), b.constant.or(a.constant));
        let is_shift = |value: &Bits| value.count_ones() <= 1;
        let hardware = match self.operator {
            ZeroExtend | SignExtend | Extract { .. } | Concat => return Hardware::Wires,
            And | Or | Xor if constant.is_some() => return Hardware::Wires,
            Shl | ShrU | ShrS if b.constant.is_some() => return Hardware::Wires,
            Select if a.constant.is_some() => return Hardware::Wires,
            Mul if constant.is_some_and(is_shift) => return Hardware::Wires,
            DivU | RemU if b.constant.is_some_and(is_shift) => return Hardware::Wires,
            Select if width == 1 => return Hardware::Gate { inputs: 3 },
            And | Or | Xor => Hardware::Bitwise,
            Select => Hardware::Multiplexer,
            Compare(Predicate::Eq | Predicate::Ne) => {
                Hardware::Reduction { inputs: if constant.is_some() { width } else { 2 * width } }
            }
            Add | Sub | Compare(_) => Hardware::CarryChain,
            MinU | MinS | MaxU | MaxS => Hardware::Extremum,
            Shl | ShrU | ShrS => Hardware::Shifter,
            Mul => Hardware::Multiplier { factors: [a, b].map(Operand::significant_bits) },
            DivU | DivS | CeilDivU | CeilDivS | FloorDivS | RemU | RemS => Hardware::Divider,
        };
        if width == 1 { Hardware::Gate { inputs: 2 } } else { hardware }
    }
}

impl Target {
    /// The combinational delay from the operand at `position` to the result, in ns.
    pub fn delay(&self, operation: &Operation, position: usize) -> f32 {
        let width = operation.width();
        let levels = |count: u32| bits_to_count(count.into()) as f32;
        let select = || self.lut + self.fanout_delay(width);
        match operation.hardware() {
            Hardware::Wires => 0.0,
            Hardware::Gate { inputs } => self.gate_delay(inputs),
            Hardware::Bitwise => BITWISE_SHARE * self.lut,
            Hardware::Multiplexer if position == 0 => {
                SELECT_SHARE * self.lut + self.fanout_delay(width)
            }
            Hardware::Multiplexer => SELECT_SHARE * self.lut,
            Hardware::CarryChain => self.carry_delay(width),
            Hardware::Reduction { inputs } => self.tree_delay(inputs),
            Hardware::Extremum => self.carry_delay(width) + select(),
            Hardware::Shifter => select() + self.lut * levels(width) * SHIFT_SHARE,
            Hardware::Multiplier { factors } => match self.dsps(factors, width) {
                0 => self.lut,
                blocks => self.dsp + levels(blocks) * self.carry_delay(width) * ADDER_TREE_SHARE,
            },
            Hardware::Divider => width as f32 * (self.carry_delay(width) + select()),
        }
    }

    /// The delay from the slowest operand, which is always the first.
    pub fn longest_delay(&self, operation: &Operation) -> f32 {
        self.delay(operation, 0)
    }

    pub fn area(&self, operation: &Operation) -> Area {
        let bits = u64::from(operation.width());
        let luts = match operation.hardware() {
            Hardware::Wires => 0,
            Hardware::Gate { .. } => 1,
            Hardware::Bitwise | Hardware::Multiplexer | Hardware::CarryChain => bits,
            Hardware::Reduction { inputs } => inputs.div_ceil(3).into(),
            Hardware::Extremum => 2 * bits,
            Hardware::Shifter => bits * u64::from(bits_to_count(bits)),
            Hardware::Multiplier { factors } => {
                let dsps = u64::from(self.dsps(factors, operation.width()));
                let luts = if dsps == 0 { bits } else { (dsps - 1) * bits / 2 };
                return Area { luts, dsps, ..Area::default() };
            }
            Hardware::Divider => 2 * bits * bits,
        };
        Area::logic(luts, 0)
    }

    fn carry_delay(&self, width: u32) -> f32 {
        if width <= 2 { self.lut } else { self.carry_ends + self.carry_per_bit * width as f32 }
    }

    /// The multiplier blocks that the low `width` bits of a product take.
    fn dsps(&self, factors: [u32; 2], width: u32) -> u32 {
        if width <= WIDEST_SMALL_PRODUCT {
            return 0;
        }
        let pieces = |bits: u32| bits.div_ceil(self.dsp_width);
        let row = |piece: u32| pieces(factors[1].min(width - piece * self.dsp_width));
        (0..pieces(factors[0].min(width))).map(row).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::families::ECP5;

    #[test]
    fn a_one_bit_and_is_the_gate_that_joins_two_valids() {
        assert_eq!(ECP5.delay(&Operation::on_variables(And, 1), 1), ECP5.gate_delay(2));
    }

    #[test]
    fn a_constant_makes_wires_only_in_the_right_place() {
        let eight = Bits::new(32, 8);
        let (fixed, free) = (Operand::constant(&eight), Operand::variable(32));
        let is_free = |operator, operands: [Operand; 2]| {
            let operation = Operation::new(operator, operands);
            ECP5.longest_delay(&operation) == 0.0 && ECP5.area(&operation) == Area::default()
        };
        for operator in [Shl, DivU, RemU] {
            assert!(is_free(operator, [free, fixed]) && !is_free(operator, [fixed, free]));
        }
        assert!(is_free(Mul, [fixed, free]) && !is_free(DivS, [free, fixed]));
    }

    #[test]
    fn a_product_takes_blocks_for_its_significant_bits() {
        let dsps = |a, b, width| {
            let operands = [a, b].map(|bits| Operand::extended(bits, width));
            ECP5.area(&Operation::new(Mul, operands)).dsps
        };
        assert_eq!([dsps(16, 16, 32), dsps(32, 16, 32), dsps(32, 32, 32)], [1, 2, 3]);
        assert_eq!([dsps(32, 32, 64), dsps(3, 3, 3)], [4, 0]);
    }
}
