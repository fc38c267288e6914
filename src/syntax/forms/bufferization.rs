//! The custom forms of the ops of `bufferization` that the deallocation passes leave among memrefs.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "clone" => super::arith::cast(parser, op),
        "dealloc" => dealloc(parser, op),
        _ => Err(op.unsupported()),
    }
}

/// `(%freed : type) if (%condition) retain (%kept : type)`, where either half may be left out.
fn dealloc(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    if parser.at("(") {
        parser.between("(", ")", |parser| parser.typed_operands(op))?;
        parser.expect_keyword("if")?;
        let conditions = parser.list("(", ")", Parser::operand)?;
        parser.add_operands_of(op, &conditions, &Type::BOOL)?;
    }
    let before = op.operands.len();
    if parser.eat_keyword("retain") {
        parser.between("(", ")", |parser| parser.typed_operands(op))?;
    }
    parser.add_results(op, vec![Type::BOOL; op.operands.len() - before]);
    parser.attributes(op)
}
