//! The custom form of `bufferization.clone`, which the deallocation passes leave among memrefs.

use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if name == "clone" { super::arith::cast(parser, op) } else { Err(op.unsupported()) }
}
