//! The dialects' custom forms. Each leaves the operands, attributes and regions that the op's
//! generic form would.

mod affine;
mod affine_map;
mod arith;
mod builtin;
mod cf;
mod comb;
mod func;
mod handshake;
mod hw;
mod memref;
mod scf;
mod shakedown;
mod ub;

use super::parser::{Parser, Result};
use super::{Attribute, Operation, Type, dxsa, spirv};

const DIALECTS: &[Dialect] = &[
    Dialect { attribute: affine_map::attribute, ..Dialect::new("affine", affine::operation) },
    Dialect::new("cf", cf::operation),
    Dialect::new("func", func::operation),
    Dialect::new("memref", memref::operation),
    Dialect::new("scf", scf::operation),
    Dialect::new("ub", ub::operation),
    Dialect::new("arith", arith::operation),
    Dialect::new("builtin", builtin::operation),
    Dialect::new("comb", comb::operation),
    Dialect {
        ty: handshake::ty,
        attribute: handshake::attribute,
        ..Dialect::new("handshake", handshake::operation)
    },
    Dialect::new("hw", hw::operation),
    Dialect::new("shakedown", shakedown::operation),
    Dialect { ty: spirv::parse_type, ..Dialect::new("spirv", spirv::operation) },
    Dialect { ty: spirv::parse_type, ..Dialect::new("spv", spirv::operation) },
    Dialect::new("dxsa", dxsa::operation),
];

/// Reads what follows the op's name. The last argument is that name without the dialect.
type OperationForm = fn(&mut Parser<'_>, &mut Operation, &str) -> Result<()>;

/// Reads what follows a name such as `spirv.ptr`, or takes nothing and leaves it opaque.
type NamedForm<T> = fn(&mut Parser<'_>, &str) -> Result<Option<T>>;

pub(super) struct Dialect {
    pub name: &'static str,
    pub operation: OperationForm,
    pub ty: NamedForm<Type>,
    pub attribute: NamedForm<Attribute>,
}

impl Dialect {
    const fn new(name: &'static str, operation: OperationForm) -> Self {
        Self { name, operation, ty: |_, _| Ok(None), attribute: |_, _| Ok(None) }
    }
}

/// The dialect of a name such as `arith.addi`.
pub(super) fn dialect_of(name: &str) -> Option<&'static Dialect> {
    let prefix = name.split('.').next()?;
    DIALECTS.iter().find(|dialect| dialect.name == prefix)
}
