//! The custom forms of the two ops of CIRCT's `comb` dialect that `arith` has no match for.

use crate::base::limits;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "extract" => {
            let operand = parser.operand()?;
            parser.expect_keyword("from")?;
            op.attributes.set("lowBit", Attribute::integer(parser.integer()?));
            parser.functional_type(op, &[operand])
        }
        "concat" => concat(parser, op),
        _ => Err(op.unsupported()),
    }
}

fn concat(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operands = parser.separated(Parser::operand)?;
    parser.attributes(op)?;
    parser.expect(":")?;
    let types = parser.types()?;
    let width = types.iter().try_fold(0, |sum, ty| match ty {
        Type::Integer(width, _) => Some(sum + width).filter(|&sum| sum <= limits::INTEGER_WIDTH),
        _ => None,
    });
    let limit = limits::INTEGER_WIDTH;
    let width =
        width.ok_or_else(|| op.error(format!("needs integers of at most {limit} bits in all")))?;
    parser.add_result(op, Type::int(width));
    parser.add_operands(op, &operands, &types)
}
