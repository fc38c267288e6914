//! The custom forms of `math`.

use super::float;
use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "absi" | "ctlz" | "cttz" | "ctpop" | "ipowi" => super::arith::uniform(parser, op),
        _ if float::claims(op) => float::operation(parser, op),
        _ => Err(op.unsupported()),
    }
}
