//! The custom forms of `func`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "func" => {
            let arguments = parser.function_signature(op)?;
            parser.function_body(op, arguments)
        }
        "call" => {
            op.attributes.set("callee", Attribute::Symbol(parser.symbol()?));
            let operands = parser.list("(", ")", Parser::operand)?;
            parser.functional_type(op, &operands)
        }
        "return" => {
            parser.attributes(op)?;
            parser.typed_operands(op)
        }
        _ => Err(op.unsupported()),
    }
}
