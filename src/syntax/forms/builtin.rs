//! The custom form of `module`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if name != "module" {
        return Err(op.unsupported());
    }
    if parser.at("@") {
        op.attributes.set("sym_name", Attribute::String(parser.symbol()?));
    }
    parser.keyword_attributes(op)?;
    parser.region(op, Vec::new())
}
