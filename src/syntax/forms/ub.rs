//! The custom forms of `ub`, which MLIR's own passes leave in kernels.

use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "poison" => {
            parser.attributes(op)?;
            if parser.at("<") {
                parser.skip_brackets()?;
            }
            super::memref::typed_result(parser, op)
        }
        "unreachable" => parser.attributes(op),
        _ => Err(op.unsupported()),
    }
}
