//! The forms of our own dialect, in which a scheduled pipeline is printed.

use crate::syntax::Operation;
use crate::syntax::parser::{Parser, Result};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    let operands = parser.list("(", ")", Parser::operand)?;
    if name == "pipeline" {
        parser.functional_type(op, &operands)?;
        return parser.region(op, Vec::new());
    }
    op.operands.extend(operands);
    parser.attributes(op)?;
    if parser.at(":") {
        let ty = parser.colon_type()?;
        parser.add_result(op, ty);
    }
    Ok(())
}
