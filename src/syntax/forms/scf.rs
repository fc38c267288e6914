//! The custom forms of `scf`, and the pieces that `affine` shares.

use super::mixed::{self, ROUND};
use crate::syntax::parser::{Argument, Parser, Result};
use crate::syntax::{Attribute, Block, FunctionType, Operand, Operation, Region, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "for" => for_loop(parser, op),
        "while" => while_loop(parser, op),
        "parallel" => parallel(parser, op),
        "forall" => forall(parser, op),
        "forall.in_parallel" => parser.region(op, Vec::new()).and_then(|()| parser.attributes(op)),
        "if" => {
            let condition = parser.operand()?;
            parser.add_operand(op, condition, &Type::BOOL)?;
            if_regions(parser, op, "scf.yield")
        }
        "index_switch" => index_switch(parser, op),
        "execute_region" => {
            arrow_results(parser, op)?;
            parser.eat_keyword("no_inline");
            parser.region(op, Vec::new())?;
            parser.attributes(op)
        }
        "condition" => {
            let condition = parser.between("(", ")", Parser::operand)?;
            parser.add_operand(op, condition, &Type::BOOL)?;
            terminator(parser, op)
        }
        "reduce" => reduce(parser, op),
        "yield" | "reduce.return" => terminator(parser, op),
        _ => Err(op.unsupported()),
    }
}

fn terminator(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    parser.attributes(op)?;
    parser.typed_operands(op)
}

/// An optional `-> types`, which become the op's results.
pub fn arrow_results(parser: &mut Parser<'_>, op: &mut Operation) -> Result<Vec<Type>> {
    let types = if parser.eat("->") { parser.result_types()? } else { Vec::new() };
    parser.add_results(op, types.iter().cloned());
    Ok(types)
}

/// A region that may leave out its last op, `terminator` without operands.
pub fn body<'a>(
    parser: &mut Parser<'a>,
    op: &mut Operation,
    arguments: Vec<Argument<'a>>,
    terminator: &str,
) -> Result<()> {
    parser.region(op, arguments)?;
    let blocks = &mut op.regions.last_mut().expect("a region was just read").blocks;
    if blocks.is_empty() {
        blocks.push(Block { span: op.span, ..Block::default() });
    }
    if let [Block { operations, .. }] = &mut blocks[..]
        && operations.last().is_none_or(|last| {
            &*last.name != terminator && !matches!(last.mnemonic(), "yield" | "reduce")
        })
    {
        operations.push(Operation::new(terminator.into(), op.span));
    }
    Ok(())
}

/// What follows the condition of an `if`.
pub fn if_regions(parser: &mut Parser<'_>, op: &mut Operation, terminator: &str) -> Result<()> {
    arrow_results(parser, op)?;
    body(parser, op, Vec::new(), terminator)?;
    if parser.eat_keyword("else") {
        body(parser, op, Vec::new(), terminator)?;
    } else {
        op.regions.push(Region::default());
    }
    parser.attributes(op)
}

/// Block arguments, and the values that they start with.
type Assignments<'a> = (Vec<Argument<'a>>, Vec<Operand>);

/// `(%a = %x, ...)`.
fn assignments<'a>(parser: &mut Parser<'a>) -> Result<Assignments<'a>> {
    let pairs = parser.list("(", ")", |parser| {
        let argument = parser.argument_name(Type::None)?;
        parser.expect("=")?;
        Ok((argument, parser.operand()?))
    })?;
    Ok(pairs.into_iter().unzip())
}

fn give_types(arguments: &mut [Argument<'_>], types: &[Type], op: &Operation) -> Result<()> {
    if arguments.len() != types.len() {
        return Err(op.error("needs one type for each value that it carries"));
    }
    arguments.iter_mut().zip(types).for_each(|(argument, ty)| argument.ty = ty.clone());
    Ok(())
}

/// An optional `iter_args(%a = %x, ...) -> types`.
pub fn carried_values<'a>(parser: &mut Parser<'a>, op: &mut Operation) -> Result<Assignments<'a>> {
    let (mut arguments, initial) =
        if parser.eat_keyword("iter_args") { assignments(parser)? } else { Default::default() };
    give_types(&mut arguments, &arrow_results(parser, op)?, op)?;
    Ok((arguments, initial))
}

fn for_loop(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    if parser.eat_keyword("unsigned") {
        op.attributes.set("unsignedCmp", Attribute::Unit);
    }
    let mut counter = parser.argument_name(Type::Index)?;
    parser.expect("=")?;
    let mut operands = vec![parser.operand()?];
    for keyword in ["to", "step"] {
        parser.expect_keyword(keyword)?;
        operands.push(parser.operand()?);
    }
    let (mut arguments, initial) = carried_values(parser, op)?;
    if parser.at(":") {
        counter.ty = parser.colon_type()?;
    }
    parser.add_operands_of(op, &operands, &counter.ty)?;
    let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
    parser.add_operands(op, &initial, &types)?;
    arguments.insert(0, counter);
    body(parser, op, arguments, "scf.yield")?;
    parser.attributes(op)
}

fn while_loop(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let (mut arguments, initial) =
        if parser.at("(") { assignments(parser)? } else { Default::default() };
    parser.expect(":")?;
    let FunctionType { inputs, results } = parser.function_type()?;
    give_types(&mut arguments, &inputs, op)?;
    parser.add_operands(op, &initial, &inputs)?;
    parser.add_results(op, results);
    parser.region(op, arguments)?;
    parser.expect_keyword("do")?;
    parser.region(op, Vec::new())?;
    parser.keyword_attributes(op)
}

fn parallel(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let counters = parser.list("(", ")", |parser| parser.argument_name(Type::Index))?;
    let mut sizes = Vec::new();
    for separator in ["=", "to", "step"] {
        parser.expect(separator)?;
        let values = parser.list("(", ")", Parser::operand)?;
        parser.add_operands_of(op, &values, &Type::Index)?;
        sizes.push(values.len());
    }
    let initial = match parser.eat_keyword("init") {
        true => parser.list("(", ")", Parser::operand)?,
        false => Vec::new(),
    };
    let types = arrow_results(parser, op)?;
    parser.add_operands(op, &initial, &types)?;
    op.set_segments(sizes.into_iter().chain([initial.len()]));
    body(parser, op, counters, "scf.reduce")?;
    parser.attributes(op)
}

fn forall(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let counters = parser.list("(", ")", |parser| parser.argument_name(Type::Index))?;
    let lists = match parser.at("=") {
        true => {
            &[("=", "staticLowerBound"), ("to", "staticUpperBound"), ("step", "staticStep")][..]
        }
        false => {
            for (list, number) in [("staticLowerBound", 0), ("staticStep", 1)] {
                op.attributes.set(list, Attribute::integers(counters.iter().map(|_| number)));
            }
            &[("in", "staticUpperBound")]
        }
    };
    for &(separator, list) in lists {
        parser.expect(separator)?;
        let values = mixed::list(parser, op, ROUND, list)?;
        parser.add_operands_of(op, &values, &Type::Index)?;
    }
    if parser.peek_keyword() == Some("shared_outs") {
        return Err(op.tensor_refusal());
    }
    body(parser, op, counters, "scf.forall.in_parallel")?;
    parser.attributes(op)
}

fn reduce(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    if parser.at("(") {
        parser.between("(", ")", |parser| parser.typed_operands(op))?;
    }
    for position in 0..op.operands.len() {
        if position > 0 {
            parser.expect(",")?;
        }
        parser.region(op, Vec::new())?;
    }
    parser.attributes(op)
}

fn index_switch(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let selector = parser.operand()?;
    parser.add_operand(op, selector, &Type::Index)?;
    parser.attributes(op)?;
    if parser.eat("->") {
        let types = if parser.at("(") { parser.result_types()? } else { parser.types()? };
        parser.add_results(op, types);
    }
    let mut cases = Vec::new();
    while parser.eat_keyword("case") {
        cases.push(Attribute::integer(parser.integer()?));
        body(parser, op, Vec::new(), "scf.yield")?;
    }
    op.attributes.set("cases", Attribute::array(cases));
    parser.expect_keyword("default")?;
    body(parser, op, Vec::new(), "scf.yield")?;
    op.regions.rotate_right(1);
    Ok(())
}
