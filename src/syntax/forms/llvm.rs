//! The custom forms of the constants of `llvm`, which C front ends leave among other dialects' ops.

use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "mlir.undef" | "mlir.poison" | "mlir.zero" => {}
        "mlir.constant" => op.attributes.set("value", parser.between("(", ")", Parser::attribute)?),
        _ => return Err(op.unsupported()),
    }
    super::memref::typed_result(parser, op)
}
