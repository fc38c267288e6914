//! The one model of delay and area, and a table of figures for each FPGA family.
//!
//! It knows operators and widths, and no IR. The graph's analysis, a pipeline's signals and the
//! scheduler each describe an operator as an [`Operation`], and ask the `Target` they were given.

mod area;
mod families;
mod floats;
mod memories;
mod operators;
#[cfg(test)]
mod tests;

pub use area::{Area, Spending};
pub use families::Family;
pub use memories::{Mapping, PortCounts};
pub use operators::{Operand, Operation};

use crate::base::bits_to_count;

/// Delays are in ns and include the routing that leads to the cell.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Clock to output, the last route and set-up: what every path pays once.
    pub register: f32,
    /// One level of LUTs among neighbours.
    pub lut: f32,
    /// One level of LUTs whose inputs come from all over a word, as in a shifter.
    scattered_lut: f32,
    /// Entering and leaving a carry chain.
    carry_ends: f32,
    carry_per_bit: f32,
    /// What a signal pays for each doubling of its loads.
    fanout: f32,
    /// A block RAM's clock to output and its set-up, each beyond a register's.
    pub ram: f32,
    pub ram_setup: f32,
    /// The shortest period worth aiming for: below it, handshake logic sets the clock.
    pub shortest_period: f32,
    lut_inputs: u32,
    /// Whether a carry chain can subtract. If not, one operand passes a LUT before it.
    carry_inverts: bool,
    /// The LUTs for each two-way select of one bit: in a tree of them, and in a barrel shifter.
    select_luts: f32,
    shifter_luts: f32,
    pub dsp: Option<Dsp>,
    memories: memories::Memories,
    /// The flip-flops of a large device. A pipeline that needs a real share of them pays for it.
    pub flip_flops: u32,
    /// What a large device holds. It fills in the resources that a user's budget leaves out.
    pub device: Area,
    pub spending: Spending,
}

/// A multiplier block.
#[derive(Clone, Copy, Debug)]
pub struct Dsp {
    /// Without its registers.
    delay: f32,
    /// Of its two signed operands, the wider first.
    pub widths: [u32; 2],
    /// Synthesis leaves a product of fewer bits in logic.
    narrowest: u32,
    /// What it is worth in LUTs, when either would do.
    pub luts: u32,
}

impl Default for Target {
    fn default() -> Self {
        Family::default().figures()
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
        let levels =
            inputs.saturating_sub(1).checked_ilog(self.lut_inputs).map_or(0, |log| log + 1);
        // Two levels lie side by side. Past that, the routes grow with the tree.
        let doublings = (inputs as f32 / self.lut_inputs.pow(2) as f32).log2().max(0.0);
        self.lut * levels as f32 + (self.scattered_lut - self.lut) * doublings
    }

    /// Whether each port of a block RAM may read and write. If not, one reads and one writes.
    pub fn has_true_dual_port(&self) -> bool {
        self.memories.block.has_true_dual_port
    }

    pub fn fanout_delay(&self, loads: u32) -> f32 {
        self.fanout * bits_to_count(loads.into()) as f32
    }
}
