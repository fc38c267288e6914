//! Lists of numbers and values, as in `[%i, 4]`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operand, Operation};

/// What stands for a value in the attribute of such a list, as in MLIR.
pub const DYNAMIC: i64 = i64::MIN;

/// Sets `attribute` to the list, and gives its values, which are not yet operands of the op.
pub fn list(
    parser: &mut Parser<'_>,
    op: &mut Operation,
    [open, close]: [&str; 2],
    attribute: &'static str,
) -> Result<Vec<Operand>> {
    let mut values = Vec::new();
    let numbers = parser.list(open, close, |parser| match parser.at("%") {
        true => parser.operand().map(|value| values.push(value)).map(|()| DYNAMIC),
        false => parser.number(),
    })?;
    op.attributes.set(attribute, Attribute::integers(numbers));
    Ok(values)
}

pub const SQUARE: [&str; 2] = ["[", "]"];
pub const ROUND: [&str; 2] = ["(", ")"];
