//! The custom forms of `cf`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "br" => parser.successor(op)?,
        "cond_br" => conditional_branch(parser, op)?,
        "assert" => {
            let condition = parser.operand()?;
            parser.add_operand(op, condition, &Type::BOOL)?;
            parser.expect(",")?;
            op.attributes.set("msg", Attribute::String(parser.string()?));
        }
        "switch" => switch(parser, op)?,
        _ => return Err(op.unsupported()),
    }
    parser.attributes(op)
}

fn conditional_branch(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let condition = parser.operand()?;
    parser.add_operand(op, condition, &Type::BOOL)?;
    if parser.eat_keyword("weights") {
        parser.between("(", ")", Parser::attribute)?;
    }
    parser.two_successors(op)
}

fn switch(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let (values, sizes) = parser.switch(op)?;
    let (default, cases) = (sizes[0], &sizes[1..]);
    op.set_segments([1, default, cases.iter().sum()]);
    op.attributes.set("case_operand_segments", Attribute::integers(cases.iter().copied()));
    if !cases.is_empty() {
        op.attributes.set("case_values", Attribute::Dense(values.into()));
    }
    Ok(())
}
