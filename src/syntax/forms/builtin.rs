//! The custom forms of `module` and `unrealized_conversion_cast`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if name == "unrealized_conversion_cast" {
        super::arith::cast(parser, op)?;
        return parser.attributes(op);
    }
    if name != "module" {
        return Err(op.unsupported());
    }
    if parser.at("@") {
        op.attributes.set("sym_name", Attribute::String(parser.symbol()?));
    }
    parser.keyword_attributes(op)?;
    parser.region(op, Vec::new())
}
