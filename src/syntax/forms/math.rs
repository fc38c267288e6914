//! The custom forms of `math`.

use super::float;
use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, _: &str) -> Result<()> {
    if float::claims(op) { float::operation(parser, op) } else { Err(op.unsupported()) }
}
