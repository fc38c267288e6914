//! The delay and the area of an operator, given what is known of its operands.

use super::{Area, Dsp, Target};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::float::FloatOperator;
use crate::base::operator::Operator::{self, *};
use crate::base::operator::{Predicate, division, wiring};

/// The share of a LUT that an operator on words takes. Synthesis packs two gates into one LUT, or
/// a select and a gate.
const BITWISE_SHARE: f32 = 0.5;
const SELECT_SHARE: f32 = 0.75;
/// Of an adder, for each level of a tree of them behind multiplier blocks.
const ADDER_TREE_SHARE: f32 = 0.7;
/// A product in logic: the levels of LUTs that halve its rows, and the LUTs for a bit in a row.
const LEVELS_PER_HALVING: f32 = 1.25;
const LUTS_PER_PRODUCT_BIT: f32 = 2.5;
/// A product of up to this many bits is one level of LUTs.
const WIDEST_SMALL_PRODUCT: u32 = 3;
/// No adder is cut into narrower pieces than this.
const NARROWEST_PIECE: u32 = 8;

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
    /// The first three. Only a concatenation has more, and it costs nothing.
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
    CarryChain {
        subtracts: bool,
    },
    /// A tree of LUTs that ends in one bit.
    Reduction {
        inputs: u32,
    },
    /// A carry chain that drives a multiplexer.
    Extremum,
    Shifter {
        levels: u32,
    },
    Multiplier {
        factors: [u32; 2],
    },
    Divider,
    FloatUnit(FloatOperator),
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

    /// The width of the data. It is the second operand's, since the first may be a select's condition.
    fn width(&self) -> u32 {
        self.operands[1].width
    }

    fn hardware(&self) -> Hardware {
        let [a, b, _] = &self.operands;
        let (width, constant) = (self.width(), b.constant.or(a.constant));
        let is_shift = |value: &Bits| value.count_ones() <= 1;
        let hardware = match self.operator {
            wiring!() => return Hardware::Wires,
            And | Or | Xor if constant.is_some() => return Hardware::Wires,
            Shl | ShrU | ShrS if b.constant.is_some() => return Hardware::Wires,
            Select if a.constant.is_some() => return Hardware::Wires,
            Mul if constant.is_some_and(is_shift) => return Hardware::Wires,
            DivU | RemU if b.constant.is_some_and(is_shift) => return Hardware::Wires,
            Float(operator) => return Hardware::FloatUnit(operator),
            Select if width == 1 => return Hardware::Gate { inputs: 3 },
            And | Or | Xor => Hardware::Bitwise,
            Select => Hardware::Multiplexer,
            Compare(Predicate::Eq | Predicate::Ne) => {
                Hardware::Reduction { inputs: if constant.is_some() { width } else { 2 * width } }
            }
            Add | Sub | Compare(_) => {
                Hardware::CarryChain { subtracts: self.operator != Add && constant.is_none() }
            }
            MinU | MinS | MaxU | MaxS => Hardware::Extremum,
            Shl | ShrU | ShrS => {
                Hardware::Shifter { levels: bits_to_count(width.into()).min(b.significant) }
            }
            Mul => Hardware::Multiplier { factors: [a, b].map(Operand::significant_bits) },
            division!() => Hardware::Divider,
        };
        if width == 1 { Hardware::Gate { inputs: 2 } } else { hardware }
    }
}

impl Target {
    /// The combinational delay from the operand at `position` to the result, in ns.
    pub fn delay(&self, operation: &Operation, position: usize) -> f32 {
        let width = operation.width();
        let levels = |count: u32| bits_to_count(count.into()) as f32;
        let compare_and_select =
            || self.carry_delay(width, true) + self.lut + self.fanout_delay(width);
        match operation.hardware() {
            Hardware::Wires => 0.0,
            Hardware::Gate { inputs } => self.gate_delay(inputs),
            Hardware::Bitwise => BITWISE_SHARE * self.lut,
            Hardware::Multiplexer if position == 0 => {
                SELECT_SHARE * self.lut + self.fanout_delay(width)
            }
            Hardware::Multiplexer => SELECT_SHARE * self.lut,
            Hardware::CarryChain { subtracts } => self.carry_delay(width, subtracts),
            Hardware::Reduction { inputs } => self.tree_delay(inputs),
            Hardware::Extremum => compare_and_select(),
            Hardware::Shifter { levels } => self.scattered_lut * levels as f32,
            Hardware::Multiplier { factors } => match self.dsp_for(width) {
                Some(dsp) => {
                    let adders = levels(dsp.blocks(factors, width)) * ADDER_TREE_SHARE;
                    dsp.delay + adders * self.carry_delay(width, false)
                }
                None if width <= WIDEST_SMALL_PRODUCT => self.lut,
                None => {
                    let rows = levels(factors[0].min(factors[1])) * LEVELS_PER_HALVING;
                    rows * self.scattered_lut + self.carry_delay(width, false)
                }
            },
            Hardware::Divider => width as f32 * compare_and_select(),
            Hardware::FloatUnit(operator) => self.float_delay(operator),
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
            // The LUT that inverts an operand is all that a comparison needs.
            Hardware::CarryChain { subtracts: true }
                if !self.carry_inverts && operation.operator == Sub =>
            {
                2 * bits
            }
            Hardware::Bitwise | Hardware::Multiplexer | Hardware::CarryChain { .. } => bits,
            Hardware::Reduction { inputs } => inputs.div_ceil(3).into(),
            Hardware::Extremum => 2 * bits,
            Hardware::Shifter { levels } => {
                ((bits * u64::from(levels)) as f32 * self.shifter_luts) as u64
            }
            Hardware::Multiplier { factors } => match self.dsp_for(operation.width()) {
                Some(dsp) => {
                    let dsps = u64::from(dsp.blocks(factors, operation.width()));
                    return Area {
                        luts: dsps.saturating_sub(1) * bits / 2,
                        dsps,
                        ..Area::default()
                    };
                }
                None => {
                    let [a, b] = factors.map(u64::from);
                    let further_rows: u64 = (1..a.min(b)).map(|row| a.max(b).min(bits - row)).sum();
                    a.max(b) + (further_rows as f32 * LUTS_PER_PRODUCT_BIT) as u64
                }
            },
            Hardware::Divider => 2 * bits * bits,
            Hardware::FloatUnit(operator) => return self.float_area(operator),
        };
        Area::logic(luts, 0)
    }

    /// The widest adder, subtracter or comparison that fits between registers in `period`. Where
    /// none does, the width below which cutting it gains next to nothing.
    pub fn widest_adder(&self, period: f32) -> u32 {
        let ends = self.carry_ends + self.inverter_delay();
        let bits = ((period - self.register - ends).max(ends / 4.0) / self.carry_per_bit) as u32;
        bits.max(NARROWEST_PIECE)
    }

    fn carry_delay(&self, width: u32, subtracts: bool) -> f32 {
        let inverter = if subtracts { self.inverter_delay() } else { 0.0 };
        let chain = inverter + self.carry_ends + self.carry_per_bit * width as f32;
        if width <= 2 { self.lut } else { chain }
    }

    fn inverter_delay(&self) -> f32 {
        if self.carry_inverts { 0.0 } else { self.lut }
    }

    /// The block that synthesis takes for a product of `width` bits, if any.
    fn dsp_for(&self, width: u32) -> Option<Dsp> {
        self.dsp.filter(|dsp| width >= dsp.narrowest)
    }
}

impl Dsp {
    /// How many the low `width` bits of a product take.
    fn blocks(self, [a, b]: [u32; 2], width: u32) -> u32 {
        let ([wide, narrow], [long, short]) = (self.widths, [a.max(b), a.min(b)]);
        let row = |piece: u32| short.min(width - piece * wide).div_ceil(narrow);
        (0..long.min(width).div_ceil(wide)).map(row).sum()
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
