//! Delays and areas of an FPGA family, as data.

use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};

/// Delays are in ns and include the routing that leads to the cell.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Clock to output, the last route and set-up: what every path pays once.
    pub register: f32,
    /// One level of four-input logic.
    pub lut: f32,
    /// Entering and leaving a carry chain.
    pub carry_ends: f32,
    pub carry_per_bit: f32,
    /// What a signal pays for each doubling of its loads.
    pub fanout: f32,
    /// One multiplier block, without its registers.
    pub dsp: f32,
    /// The widest signed operand of a multiplier block.
    pub dsp_width: u32,
    /// What a multiplier block is worth in LUTs, when either would do.
    pub dsp_luts: u32,
    /// A block RAM's clock to output, beyond a register's.
    pub ram: f32,
    /// The shortest period worth aiming for: below it, handshake logic sets the clock.
    pub shortest_period: f32,
    /// The flip-flops of a large device. A pipeline that needs a real share of them pays for it.
    pub flip_flops: u32,
}

/// Lattice ECP5, speed grade 6, as nextpnr places and times it.
pub const ECP5: Target = Target {
    register: 1.0,
    lut: 0.95,
    carry_ends: 1.9,
    carry_per_bit: 0.032,
    fanout: 0.15,
    dsp: 6.1,
    dsp_width: 18,
    dsp_luts: 48,
    ram: 4.6,
    shortest_period: 4.6,
    flip_flops: 84_000,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub luts: u64,
    pub flip_flops: u64,
    pub dsps: u64,
}

impl std::ops::AddAssign for Area {
    fn add_assign(&mut self, other: Self) {
        // Instances can double the area at each level. The cap leaves room for further sums.
        let sum = |a: u64, b: u64| (a + b).min(1 << 52);
        self.luts = sum(self.luts, other.luts);
        self.flip_flops = sum(self.flip_flops, other.flip_flops);
        self.dsps = sum(self.dsps, other.dsps);
    }
}

impl Target {
    /// A function of `inputs` bits as a tree of LUTs.
    pub fn gate_delay(&self, inputs: u32) -> f32 {
        self.lut * bits_to_count(inputs.into()).div_ceil(2) as f32
    }

    pub fn fanout_delay(&self, loads: u32) -> f32 {
        self.fanout * bits_to_count(loads.into()) as f32
    }

    fn carry_delay(&self, width: u32) -> f32 {
        if width <= 2 { self.lut } else { self.carry_ends + self.carry_per_bit * width as f32 }
    }

    /// The multiplier blocks that the low `width` bits of a product take.
    pub fn dsps(&self, width: u32) -> u32 {
        let pieces = width.div_ceil(self.dsp_width);
        pieces * (pieces + 1) / 2
    }

    /// The combinational delay of an operator on variable operands of `width` bits.
    pub fn delay(&self, operator: Operator, width: u32) -> f32 {
        use Operator::*;
        let select = self.lut + self.fanout_delay(width);
        let levels = |count: u32| bits_to_count(count.into()) as f32;
        match operator {
            ZeroExtend | SignExtend | Extract { .. } | Concat => 0.0,
            And | Or | Xor => self.lut,
            Select => select,
            Add | Sub => self.carry_delay(width),
            Compare(Predicate::Eq | Predicate::Ne) => self.gate_delay(2 * width),
            Compare(_) => self.carry_delay(width),
            MinU | MinS | MaxU | MaxS => self.carry_delay(width) + select,
            Shl | ShrU | ShrS => select + self.lut * levels(width) * 0.6,
            Mul if width <= 3 => self.lut,
            Mul => self.dsp + levels(self.dsps(width)) * self.carry_delay(width) * 0.7,
            DivU | DivS | CeilDivU | CeilDivS | FloorDivS | RemU | RemS => {
                width as f32 * (self.carry_delay(width) + select)
            }
        }
    }

    /// The area of an operator on variable operands of `width` bits.
    pub fn area(&self, operator: Operator, width: u32) -> Area {
        use Operator::*;
        let bits = u64::from(width);
        let dsps = if operator == Mul && width > 3 { self.dsps(width).into() } else { 0 };
        let luts = match operator {
            ZeroExtend | SignExtend | Extract { .. } | Concat => 0,
            Compare(Predicate::Eq | Predicate::Ne) => (2 * bits).div_ceil(3),
            And | Or | Xor | Select | Add | Sub | Compare(_) => bits,
            MinU | MinS | MaxU | MaxS => 2 * bits,
            Shl | ShrU | ShrS => bits * u64::from(bits_to_count(bits).max(1)),
            Mul if dsps == 0 => bits,
            Mul => (dsps - 1) * bits / 2,
            DivU | DivS | CeilDivU | CeilDivS | FloorDivS | RemU | RemS => 2 * bits * bits,
        };
        Area { luts, flip_flops: 0, dsps }
    }
}
