//! The custom form of `ub.poison`, which MLIR's own passes leave in kernels.

use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if name != "poison" {
        return Err(op.unsupported());
    }
    parser.attributes(op)?;
    let ty = parser.colon_type()?;
    parser.add_result(op, ty);
    Ok(())
}
