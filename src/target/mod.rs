//! The one model of delay and area, and a table of figures for each FPGA family.
//!
//! It knows operators and widths, and no IR. The graph's analysis, a pipeline's signals and the
//! scheduler each describe an operator as an [`Operation`], and ask the `Target` they were given.

mod area;
mod families;
mod operators;

pub use area::Area;
pub use operators::{Operand, Operation};

use crate::base::bits_to_count;

/// Delays are in ns and include the routing that leads to the cell.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Clock to output, the last route and set-up: what every path pays once.
    pub register: f32,
    /// One level of LUTs.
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

impl Default for Target {
    fn default() -> Self {
        families::ECP5
    }
}

/// The share of a LUT for each doubling of a one-bit gate's inputs, fitted to routed loops.
const GATE_SHARE: f32 = 0.27;

impl Target {
    /// What a one-bit gate of `inputs` bits adds to a path. It is a fraction of a LUT, because
    /// synthesis packs neighbouring gates together and balances their chains.
    pub fn gate_delay(&self, inputs: usize) -> f32 {
        self.lut * (inputs.max(1) as f32).log2() * GATE_SHARE
    }

    /// A function of `inputs` bits that needs a tree of LUTs to itself.
    pub fn tree_delay(&self, inputs: u32) -> f32 {
        self.lut * bits_to_count(inputs.into()).div_ceil(2) as f32
    }

    pub fn fanout_delay(&self, loads: u32) -> f32 {
        self.fanout * bits_to_count(loads.into()) as f32
    }
}
