//! The custom form of `polygeist.subindex`, which is how Polygeist writes `&a[i]`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if name != "subindex" {
        return Err(op.unsupported());
    }
    let (memory, mut indices) = (parser.operand()?, parser.list("[", "]", Parser::operand)?);
    indices.extend(parser.list("(", ")", Parser::operand)?);
    let from = parser.attributes_and_type(op)?;
    parser.arrow_result(op)?;
    parser.add_operand(op, memory, &from)?;
    parser.add_operands_of(op, &indices, &Type::Index)
}
