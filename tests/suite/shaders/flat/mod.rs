//! Flat dxsa programs for the random tests: their text, a generator and a direct interpreter.
//! None of it shares code with the product.

pub mod generator;
pub mod interpreter;

use std::fmt::{self, Write};

use crate::support::mlir::listed;

pub const TEMPS: u32 = 10;
/// The rows of `x<0>`, which has two components.
pub const INDEXABLE_ROWS: u32 = 5;
/// The stride of `u<1>`, in bytes.
pub const STRIDE: u32 = 12;
/// Each buffer and its size in words.
pub const BUFFERS: [(&str, usize); 4] = [("cb0", 12), ("t0", 8), ("u0", 11), ("u1", 12)];

const DECLARATIONS: &str = "\
dxsa.dcl_constant_buffer <id = 0, size = 3>, <dynamicIndexed>
dxsa.dcl_resource_raw <id = 0> {shakedown.words = 8}
dxsa.dcl_uav_raw <id = 0> {shakedown.words = 11}
dxsa.dcl_uav_structured <id = 1, struct_byte_stride = 12> {shakedown.words = 12}
dxsa.dcl_input v<0, <x, y, z, w>>
dxsa.dcl_input v<1, <x, y, z, w>>
dxsa.dcl_output o<0, <x, y, z, w>>
dxsa.dcl_temps 10
dxsa.dcl_indexable_temp x<0>[5], 2
";

#[derive(Clone)]
pub struct Instruction {
    pub name: &'static str,
    pub operands: Vec<Operand>,
}

#[derive(Clone)]
pub enum Operand {
    Null,
    Immediate(Vec<u32>),
    Register(Register),
}

#[derive(Clone)]
pub struct Register {
    pub kind: &'static str,
    pub number: u32,
    /// For `cb` and `x`: a constant, and the temp and lane added to it.
    pub row: Option<(u32, Option<(u32, usize)>)>,
    /// The mask or the swizzle.
    pub lanes: Vec<usize>,
    pub negated: bool,
}

pub fn text(program: &[Instruction]) -> String {
    let mut text = format!("dxsa.module {{\n{DECLARATIONS}");
    for Instruction { name, operands } in program {
        writeln!(text, "dxsa.{name} {}", listed(operands)).unwrap();
    }
    text + "}\n"
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lane = |lane: &usize| ["x", "y", "z", "w"][*lane];
        let Register { kind, number, row, lanes, negated } = match self {
            Self::Null => return f.write_str("null"),
            Self::Immediate(words) => {
                return write!(f, "l({})", listed(words.iter().map(|&word| word as i32)));
            }
            Self::Register(register) => register,
        };
        let index = match row {
            None => number.to_string(),
            Some((row, None)) => format!("[{number}, {row}]"),
            Some((row, Some((temp, at)))) => {
                format!("[{number}, {row} + r<{temp}, <{}>>]", lane(at))
            }
        };
        let sign = if *negated { "-" } else { "" };
        let count = if matches!(*kind, "cb" | "t" | "u") { "vector, " } else { "" };
        write!(f, "{sign}{kind}<{index}, {count}<{}>>", listed(lanes.iter().map(lane)))
    }
}
