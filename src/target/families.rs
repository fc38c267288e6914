//! The figures of each FPGA family.

use super::Target;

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
