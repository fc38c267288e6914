//! The custom forms of `cf`.

use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Dense, Operation, Shaped, Type};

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

pub fn set_segments(op: &mut Operation, sizes: impl IntoIterator<Item = usize>) {
    op.attributes.set("operandSegmentSizes", integers(sizes));
}

fn integers(values: impl IntoIterator<Item = usize>) -> Attribute {
    Attribute::array(values.into_iter().map(Attribute::integer))
}

/// A successor after `separator`; gives the number of its arguments.
fn successor(parser: &mut Parser<'_>, op: &mut Operation, separator: &str) -> Result<usize> {
    let before = op.operands.len();
    parser.expect(separator)?;
    parser.successor(op)?;
    Ok(op.operands.len() - before)
}

fn conditional_branch(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let condition = parser.operand()?;
    parser.add_operand(op, condition, &Type::BOOL)?;
    if parser.eat_keyword("weights") {
        parser.between("(", ")", Parser::attribute)?;
    }
    let sizes = [1, successor(parser, op, ",")?, successor(parser, op, ",")?];
    set_segments(op, sizes);
    Ok(())
}

fn switch(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let selector = parser.operand()?;
    let element = parser.colon_type()?;
    parser.add_operand(op, selector, &element)?;
    parser.expect(",")?;
    parser.expect("[")?;
    parser.expect_keyword("default")?;
    let default = successor(parser, op, ":")?;
    let (mut elements, mut sizes) = (Vec::new(), Vec::new());
    while parser.eat(",") {
        elements.push(Attribute::integer(parser.integer()?));
        sizes.push(successor(parser, op, ":")?);
    }
    set_segments(op, [1, default, sizes.iter().sum()]);
    op.attributes.set("case_operand_segments", integers(sizes));
    if !elements.is_empty() {
        let shape = vec![Some(elements.len() as u64)];
        let ty = Type::Vector(Shaped { shape, element, attributes: Vec::new() }.into());
        op.attributes.set("case_values", Attribute::Dense(Dense { elements, ty }.into()));
    }
    parser.expect("]")
}
