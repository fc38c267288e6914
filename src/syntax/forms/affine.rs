//! The custom forms of `affine`.

use super::affine_map::Inputs;
use super::memref::{ATOMIC_KINDS, element_access, prefetch};
use super::mixed::{self, ROUND};
use super::scf::{arrow_results, body, carried_values, if_regions};
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{AffineTerm, Attribute, Operand, Operation, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "for" => for_loop(parser, op),
        "if" => {
            applied_map(parser, op, "condition")?;
            if_regions(parser, op, "affine.yield")
        }
        "load" | "store" | "vector_load" | "vector_store" => element_access(parser, op, subscripts),
        "prefetch" => prefetch(parser, op, subscripts),
        "apply" | "min" | "max" => {
            applied_map(parser, op, "map")?;
            parser.add_result(op, Type::Index);
            parser.attributes(op)
        }
        "parallel" => parallel(parser, op),
        "linearize_index" | "delinearize_index" => {
            basis_change(parser, op, name == "linearize_index")
        }
        "yield" => parser.typed_operands(op),
        _ => Err(op.unsupported()),
    }
}

/// `[%i + 1, %j]`, which becomes the op's `map`.
fn subscripts(parser: &mut Parser<'_>, op: &mut Operation) -> Result<Vec<Operand>> {
    let mut inputs = Inputs::Values(Vec::new());
    let results = parser.list("[", "]", |parser| inputs.expression(parser))?;
    let (map, values) = inputs.into_map(results);
    op.attributes.set("map", map);
    Ok(values)
}

/// `#map(%dimensions)[%symbols]`.
fn applied_map(parser: &mut Parser<'_>, op: &mut Operation, attribute: &'static str) -> Result<()> {
    let map = parser.attribute()?;
    op.attributes.set(attribute, map);
    let mut values = parser.list("(", ")", Parser::operand)?;
    if parser.at("[") {
        values.extend(parser.list("[", "]", Parser::operand)?);
    }
    parser.add_operands_of(op, &values, &Type::Index)
}

fn for_loop(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let mut arguments = vec![parser.argument_name(Type::Index)?];
    parser.expect("=")?;
    bound(parser, op, "lowerBoundMap", "max")?;
    let lower = op.operands.len();
    parser.expect_keyword("to")?;
    bound(parser, op, "upperBoundMap", "min")?;
    let upper = op.operands.len() - lower;
    let step = if parser.eat_keyword("step") { parser.integer()? } else { 1.into() };
    op.attributes.set("step", Attribute::Integer(step, Some(Type::Index)));
    let (carried, initial) = carried_values(parser, op)?;
    let types: Vec<Type> = carried.iter().map(|argument| argument.ty.clone()).collect();
    parser.add_operands(op, &initial, &types)?;
    op.set_segments([lower, upper, initial.len()]);
    arguments.extend(carried);
    body(parser, op, arguments, "affine.yield")?;
    parser.attributes(op)
}

/// A number, a value, or a map with its operands.
fn bound(
    parser: &mut Parser<'_>,
    op: &mut Operation,
    attribute: &'static str,
    prefix: &str,
) -> Result<()> {
    parser.eat_keyword(prefix);
    let (term, values) = if parser.at_number() {
        (AffineTerm::Constant(parser.number()?), Vec::new())
    } else if parser.at("%") {
        (AffineTerm::Input(0), vec![parser.operand()?])
    } else {
        return applied_map(parser, op, attribute);
    };
    let (map, values) = Inputs::Values(values).into_map(vec![vec![term]]);
    op.attributes.set(attribute, map);
    parser.add_operands_of(op, &values, &Type::Index)
}

fn parallel(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let counters = parser.list("(", ")", |parser| parser.argument_name(Type::Index))?;
    parser.expect("=")?;
    grouped_bounds(parser, op, ["lowerBoundsMap", "lowerBoundsGroups"], "max")?;
    parser.expect_keyword("to")?;
    grouped_bounds(parser, op, ["upperBoundsMap", "upperBoundsGroups"], "min")?;
    let steps = match parser.eat_keyword("step") {
        true => parser.list("(", ")", Parser::number::<i64>)?,
        false => vec![1; counters.len()],
    };
    op.attributes.set("steps", Attribute::integers(steps));
    let kinds = match parser.eat_keyword("reduce") {
        true => parser.list("(", ")", |parser| parser.one_of(&ATOMIC_KINDS))?,
        false => Vec::new(),
    };
    op.attributes.set("reductions", Attribute::integers(kinds));
    arrow_results(parser, op)?;
    body(parser, op, counters, "affine.yield")?;
    parser.attributes(op)
}

/// `(0, max(%a, %b))`: one map of all the expressions, and how many of them each bound has.
fn grouped_bounds(
    parser: &mut Parser<'_>,
    op: &mut Operation,
    [map_name, groups_name]: [&'static str; 2],
    prefix: &str,
) -> Result<()> {
    let mut inputs = Inputs::Values(Vec::new());
    let groups = parser.list("(", ")", |parser| match parser.eat_keyword(prefix) {
        true => parser.list("(", ")", |parser| inputs.expression(parser)),
        false => Ok(vec![inputs.expression(parser)?]),
    })?;
    let sizes = groups.iter().map(Vec::len);
    op.attributes.set(groups_name, Attribute::integers(sizes));
    let (map, values) = inputs.into_map(groups.concat());
    op.attributes.set(map_name, map);
    parser.add_operands_of(op, &values, &Type::Index)
}

/// `[%i, %j] by (4, %n) : index`, or `%k into (4, %n) : index, index`.
fn basis_change(parser: &mut Parser<'_>, op: &mut Operation, linearizes: bool) -> Result<()> {
    parser.eat_keyword("disjoint");
    let mut operands = match linearizes {
        true => parser.list("[", "]", Parser::operand)?,
        false => vec![parser.operand()?],
    };
    parser.expect_keyword(if linearizes { "by" } else { "into" })?;
    operands.extend(mixed::list(parser, op, ROUND, "static_basis")?);
    let results = parser.attributes_and_types(op)?;
    parser.add_results(op, results);
    parser.add_operands_of(op, &operands, &Type::Index)
}
