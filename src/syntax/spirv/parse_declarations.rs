//! The custom forms of `spirv.module` and of the ops that stand directly in it.

use super::parse_enums::enum_attribute;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operation, Type};

pub fn module(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    if parser.at("@") {
        symbol_name(parser, op)?;
    }
    enum_attribute(parser, op, "addressing_model", "addressing_model")?;
    enum_attribute(parser, op, "memory_model", "memory_model")?;
    if parser.eat_keyword("requires") {
        op.attributes.set("vce_triple", parser.attribute()?);
    }
    parser.keyword_attributes(op)?;
    parser.region(op, Vec::new())?;
    // In 2019 the attributes came last.
    parser.keyword_attributes(op)
}

pub fn function(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let arguments = parser.function_signature(op)?;
    if parser.at("\"") {
        enum_attribute(parser, op, "function_control", "function_control")?;
    }
    parser.function_body(op, arguments)
}

pub fn global_variable(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    symbol_name(parser, op)?;
    if parser.eat_keyword("initializer") {
        let symbol = parser.between("(", ")", Parser::symbol)?;
        op.attributes.set("initializer", Attribute::Symbol(symbol));
    }
    if parser.eat_keyword("bind") {
        parser.expect("(")?;
        op.attributes.set("descriptor_set", word_literal(parser)?);
        parser.expect(",")?;
        op.attributes.set("binding", word_literal(parser)?);
        parser.expect(")")?;
    }
    if parser.eat_keyword("built_in") {
        let name = parser.between("(", ")", Parser::string)?;
        op.attributes.set("built_in", Attribute::String(name));
    }
    declared_type(parser, op)
}

pub fn spec_constant(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    symbol_name(parser, op)?;
    if parser.eat_keyword("spec_id") {
        op.attributes.set("spec_id", parser.between("(", ")", word_literal)?);
    }
    parser.expect("=")?;
    op.attributes.set("default_value", parser.attribute()?);
    Ok(())
}

pub fn spec_constant_composite(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    symbol_name(parser, op)?;
    op.attributes.set("constituents", Attribute::array(parser.list("(", ")", symbol)?));
    declared_type(parser, op)
}

pub fn entry_point(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    enum_attribute(parser, op, "execution_model", "execution_model")?;
    op.attributes.set("fn", symbol(parser)?);
    op.attributes.set("interface", after_commas(parser, symbol)?);
    Ok(())
}

pub fn execution_mode(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    op.attributes.set("fn", symbol(parser)?);
    enum_attribute(parser, op, "execution_mode", "execution_mode")?;
    op.attributes.set("values", after_commas(parser, word_literal)?);
    Ok(())
}

fn symbol_name(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    op.attributes.set("sym_name", Attribute::String(parser.symbol()?));
    Ok(())
}

fn declared_type(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let declared = parser.attributes_and_type(op)?;
    op.attributes.set("type", Attribute::Type(declared));
    Ok(())
}

fn symbol(parser: &mut Parser<'_>) -> Result<Attribute> {
    parser.symbol().map(Attribute::Symbol)
}

fn word_literal(parser: &mut Parser<'_>) -> Result<Attribute> {
    Ok(Attribute::Integer(parser.integer()?, Some(Type::int(32))))
}

fn after_commas(
    parser: &mut Parser<'_>,
    item: fn(&mut Parser<'_>) -> Result<Attribute>,
) -> Result<Attribute> {
    Ok(Attribute::array(if parser.eat(",") { parser.separated(item)? } else { Vec::new() }))
}
