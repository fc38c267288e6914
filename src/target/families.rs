//! The figures of each FPGA family. `scripts/calibrate` measures the circuits that they rest on.

use super::memories::{BlockRam, LutRam, LutRamShape, Memories};
use super::{Area, Dsp, Spending, Target};

/// An FPGA family. It changes estimates and choices; the SystemVerilog stays portable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// Lattice ECP5, speed grade 6.
    #[default]
    Ecp5,
    /// Lattice iCE40 HX, which has no DSP blocks and no LUT RAM.
    Ice40,
    /// Xilinx 7 series. Its delays have not been checked by place and route.
    Xc7,
}

impl Family {
    pub(crate) const ALL: [Self; 3] = [Self::Ecp5, Self::Ice40, Self::Xc7];

    /// As `--target` takes it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Ecp5 => "ecp5",
            Self::Ice40 => "ice40",
            Self::Xc7 => "xc7",
        }
    }

    pub(crate) fn figures(self) -> Target {
        match self {
            Self::Ecp5 => ECP5,
            Self::Ice40 => ICE40,
            Self::Xc7 => XC7,
        }
    }
}

/// Of a block of 18 kbit, with two ports that may each read and write.
const TRUE_DUAL_18K: &[(u64, u32)] = &[(16384, 1), (8192, 2), (4096, 4), (2048, 9), (1024, 18)];

pub const ECP5: Target = Target {
    register: 1.0,
    lut: 0.95,
    scattered_lut: 1.5,
    carry_ends: 1.9,
    carry_per_bit: 0.032,
    fanout: 0.15,
    ram: 5.85,
    ram_setup: 0.95,
    shortest_period: 4.6,
    lut_inputs: 4,
    carry_inverts: true,
    select_luts: 1.2,
    shifter_luts: 2.4,
    dsp: Some(Dsp { delay: 6.1, widths: [18, 18], narrowest: 4, luts: 48 }),
    memories: Memories {
        block: BlockRam {
            shapes: TRUE_DUAL_18K,
            has_true_dual_port: true,
            simple_dual_shape: Some((512, 36)),
            byte: 9,
            weight: 128.0,
        },
        lut: Some(LutRam {
            shapes: &[LutRamShape { words: 16, width: 4, reads: 1 }],
            luts: 6,
            read: 1.2,
            weight: 4.0,
        }),
        rom_bits_per_lut: 16,
        rom_bit_weight: 1.0 / 16.0,
    },
    flip_flops: 84_000,
    device: Area { luts: 83_640, flip_flops: 0, dsps: 156, block_rams: 208 },
    spending: Spending::Balanced,
};

const ICE40: Target = Target {
    register: 1.0,
    lut: 0.85,
    scattered_lut: 1.5,
    carry_ends: 0.55,
    carry_per_bit: 0.15,
    fanout: 0.25,
    ram: 2.6,
    ram_setup: 1.55,
    shortest_period: 7.5,
    lut_inputs: 4,
    carry_inverts: false,
    select_luts: 0.9,
    shifter_luts: 1.3,
    dsp: None,
    memories: Memories {
        block: BlockRam {
            shapes: &[(2048, 2), (1024, 4), (512, 8), (256, 16)],
            has_true_dual_port: false,
            simple_dual_shape: None,
            byte: 1,
            weight: 64.0,
        },
        lut: None,
        rom_bits_per_lut: 7,
        rom_bit_weight: 1.0 / 16.0,
    },
    flip_flops: 7_680,
    device: Area { luts: 7_680, flip_flops: 0, dsps: 0, block_rams: 32 },
    spending: Spending::Balanced,
};

/// The delays are guesses for a slow Artix-7. Only the areas are measured.
const XC7: Target = Target {
    register: 0.9,
    lut: 0.65,
    scattered_lut: 0.95,
    carry_ends: 1.1,
    carry_per_bit: 0.029,
    fanout: 0.1,
    ram: 2.7,
    ram_setup: 0.8,
    shortest_period: 3.5,
    lut_inputs: 6,
    carry_inverts: true,
    select_luts: 0.45,
    shifter_luts: 0.85,
    dsp: Some(Dsp { delay: 4.7, widths: [25, 18], narrowest: 9, luts: 48 }),
    memories: Memories {
        block: BlockRam {
            shapes: TRUE_DUAL_18K,
            has_true_dual_port: true,
            simple_dual_shape: Some((512, 36)),
            byte: 9,
            weight: 129.0,
        },
        lut: Some(LutRam {
            shapes: &[
                LutRamShape { words: 32, width: 8, reads: 0 },
                LutRamShape { words: 64, width: 4, reads: 0 },
                LutRamShape { words: 128, width: 2, reads: 0 },
                LutRamShape { words: 256, width: 1, reads: 0 },
                LutRamShape { words: 32, width: 6, reads: 1 },
                LutRamShape { words: 64, width: 3, reads: 1 },
                LutRamShape { words: 128, width: 1, reads: 1 },
                LutRamShape { words: 32, width: 2, reads: 3 },
                LutRamShape { words: 64, width: 1, reads: 3 },
            ],
            luts: 4,
            read: 1.0,
            weight: 8.0,
        }),
        rom_bits_per_lut: 64,
        rom_bit_weight: 1.0 / 64.0,
    },
    flip_flops: 126_800,
    device: Area { luts: 63_400, flip_flops: 0, dsps: 240, block_rams: 270 },
    spending: Spending::Balanced,
};
