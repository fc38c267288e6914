//! The custom form of `polygeist.subindex`, which is how Polygeist writes `&a[i]`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if name != "subindex" {
        return Err(op.unsupported());
    }
    let (memory, mut indices) = (parser.operand()?, parser.list("[", "]", Parser::operand)?);
    indices.extend(parser.list("(", ")", Parser::operand)?);
    parser.attributes(op)?;
    let from = parser.colon_type()?;
    parser.expect("->")?;
    let to = parser.ty()?;
    parser.add_result(op, to);
    parser.add_operand(op, memory, &from)?;
    parser.add_operands_of(op, &indices, &Type::Index)
}
