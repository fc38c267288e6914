//! The custom forms of `func`.

use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "func" => {
            let arguments = parser.function_signature(op)?;
            parser.function_body(op, arguments)
        }
        "call" => parser.call(op, "callee"),
        "return" => {
            parser.attributes(op)?;
            parser.typed_operands(op)
        }
        _ => Err(op.unsupported()),
    }
}
