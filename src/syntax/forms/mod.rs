//! The dialects' custom forms. Each leaves the operands, attributes and regions that the op's
//! generic form would.

mod affine;
mod affine_map;
mod arith;
mod bufferization;
mod builtin;
mod cf;
mod comb;
mod float;
mod func;
mod handshake;
mod hw;
mod index;
mod llvm;
mod math;
mod memref;
mod mixed;
mod polygeist;
mod scf;
mod shakedown;
mod ub;
mod vector;

pub use float::claims as is_float_operation;
pub use memref::ATOMIC_KINDS;
pub use mixed::DYNAMIC;

use super::parser::Dialect;
use super::{dxsa, spirv};

pub const DIALECTS: &[Dialect] = &[
    Dialect { attribute: affine_map::attribute, ..Dialect::new("affine", affine::operation) },
    Dialect::new("cf", cf::operation),
    Dialect::new("func", func::operation),
    Dialect::new("memref", memref::operation),
    Dialect::new("scf", scf::operation),
    Dialect::new("ub", ub::operation),
    Dialect::new("vector", vector::operation),
    Dialect::new("bufferization", bufferization::operation),
    Dialect::new("llvm", llvm::operation),
    Dialect::new("polygeist", polygeist::operation),
    Dialect::new("index", index::operation),
    Dialect::new("arith", arith::operation),
    Dialect::new("math", math::operation),
    Dialect::new("builtin", builtin::operation),
    Dialect::new("comb", comb::operation),
    Dialect {
        ty: handshake::ty,
        attribute: handshake::attribute,
        ..Dialect::new("handshake", handshake::operation)
    },
    Dialect::new("hw", hw::operation),
    Dialect::new("shakedown", shakedown::operation),
    Dialect {
        ty: spirv::parse_type,
        finish: spirv::finish,
        ..Dialect::new("spirv", spirv::operation)
    },
    Dialect {
        ty: spirv::parse_type,
        finish: spirv::finish,
        ..Dialect::new("spv", spirv::operation)
    },
    Dialect::new("dxsa", dxsa::operation),
];
