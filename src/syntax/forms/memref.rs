//! The custom forms of `memref`.

use super::mixed::{self, SQUARE};
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operand, Operation, Shaped, Type};

/// The reductions of `memref.atomic_rmw` and `affine.parallel`, by their numbers.
pub const ATOMIC_KINDS: [&str; 16] = [
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf",
    "mins", "minu", "mulf", "muli", "ori", "xori",
];

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "load" | "store" => {
            element_access(parser, op, |parser, _| parser.list("[", "]", Parser::operand))
        }
        "alloc" | "alloca" => {
            let mut sizes = parser.list("(", ")", Parser::operand)?;
            if parser.at("[") {
                sizes.extend(parser.list("[", "]", Parser::operand)?);
            }
            parser.add_operands_of(op, &sizes, &Type::Index)?;
            typed_result(parser, op)
        }
        "get_global" => {
            op.attributes.set("name", Attribute::Symbol(parser.symbol()?));
            typed_result(parser, op)
        }
        "dealloc" => parser.typed_operands(op),
        "copy" => {
            let operands = parser.operands()?;
            let types = two_types(parser, op, "to")?;
            parser.add_operands(op, &operands, &types)
        }
        "dim" => {
            parser.attributes(op)?;
            let operands = parser.operands()?;
            let ty = parser.colon_type()?;
            parser.add_result(op, Type::Index);
            parser.add_operands(op, &operands, &[ty, Type::Index])
        }
        "cast" | "memory_space_cast" | "collapse_shape" | "expand_shape" | "subview"
        | "reinterpret_cast" | "view" | "transpose" => view(parser, op, name),
        "reshape" => {
            let operands = [parser.operand()?, parser.between("(", ")", Parser::operand)?];
            parser.functional_type(op, &operands)
        }
        "extract_strided_metadata" | "extract_aligned_pointer_as_index" | "rank" => {
            let (operands, ty) = parser.operands_and_type(op)?;
            let results = if parser.eat("->") { parser.types()? } else { vec![Type::Index] };
            parser.add_results(op, results);
            parser.add_operands_of(op, &operands, &ty)?;
            parser.attributes(op)
        }
        "assume_alignment" => {
            let memory = parser.operand()?;
            parser.expect(",")?;
            op.attributes.set("alignment", Attribute::integer(parser.integer()?));
            typed_result(parser, op)?;
            let ty = parser.type_of(op.results[0]).clone();
            parser.add_operand(op, memory, &ty)
        }
        "alloca_scope" => {
            super::scf::arrow_results(parser, op)?;
            super::scf::body(parser, op, Vec::new(), "memref.alloca_scope.return")?;
            parser.attributes(op)
        }
        "alloca_scope.return" => parser.typed_operands(op),
        "atomic_rmw" => {
            op.attributes.set("kind", Attribute::integer(parser.one_of(&ATOMIC_KINDS)?));
            let operands = parser.separated(Parser::operand)?;
            let indices = parser.list("[", "]", Parser::operand)?;
            parser.functional_type(op, &operands)?;
            parser.add_operands_of(op, &indices, &Type::Index)
        }
        "prefetch" => prefetch(parser, op, |parser, _| parser.list("[", "]", Parser::operand)),
        "global" => global(parser, op),
        _ => Err(op.unsupported()),
    }
}

/// `: type`, which gives the op a result. Attributes may come before or after it.
pub fn typed_result(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let ty = parser.attributes_and_type(op)?;
    parser.add_result(op, ty);
    parser.attributes(op)
}

/// `{attributes} : first to second`, with `between` for `to`.
pub fn two_types(parser: &mut Parser<'_>, op: &mut Operation, between: &str) -> Result<[Type; 2]> {
    let first = parser.attributes_and_type(op)?;
    parser.expect_keyword(between)?;
    Ok([first, parser.ty()?])
}

/// Reads what stands in the square brackets of an access.
type Indices = fn(&mut Parser<'_>, &mut Operation) -> Result<Vec<Operand>>;

/// The hints, such as `read, locality<3>, data`, are dropped.
pub fn prefetch(parser: &mut Parser<'_>, op: &mut Operation, indices: Indices) -> Result<()> {
    let (memory, indices) = (parser.operand()?, indices(parser, op)?);
    while parser.eat(",") {
        if parser.keyword()? == "locality" {
            parser.between("<", ">", Parser::integer)?;
        }
    }
    let ty = parser.attributes_and_type(op)?;
    parser.add_operand(op, memory, &ty)?;
    parser.add_operands_of(op, &indices, &Type::Index)
}

/// A load or a store.
pub fn element_access(parser: &mut Parser<'_>, op: &mut Operation, indices: Indices) -> Result<()> {
    let stored = op.mnemonic().ends_with("store").then(|| parser.operand()).transpose()?;
    if stored.is_some() {
        parser.expect(",")?;
    }
    let memory = parser.operand()?;
    let indices = indices(parser, op)?;
    let ty = parser.attributes_and_type(op)?;
    let Type::MemRef(shaped) = &ty else { return Err(op.error("needs the type of its memref")) };
    // The accesses of several elements give their vector's type too.
    let value_type = if parser.eat(",") { parser.ty()? } else { shaped.element.clone() };
    match stored {
        Some(value) => parser.add_operand(op, value, &value_type)?,
        None => parser.add_result(op, value_type),
    }
    parser.add_operand(op, memory, &ty)?;
    parser.add_operands_of(op, &indices, &Type::Index)
}

/// The ops that give another view of one memref.
fn view(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    let (memory, mut indices) = (parser.operand()?, Vec::new());
    let regroups = name.ends_with("_shape");
    match name {
        _ if regroups => {
            op.attributes.set("reassociation", parser.attribute()?);
            if parser.eat_keyword("output_shape") {
                indices = mixed::list(parser, op, SQUARE, "static_output_shape")?;
            }
        }
        "subview" | "reinterpret_cast" => {
            let lists = ["static_offsets", "static_sizes", "static_strides"];
            let labels = [("to", "offset"), (",", "sizes"), (",", "strides")];
            for (list, (separator, label)) in lists.into_iter().zip(labels) {
                if name != "subview" {
                    [separator, label, ":"].into_iter().try_for_each(|word| parser.expect(word))?;
                }
                indices.extend(mixed::list(parser, op, SQUARE, list)?);
            }
        }
        "view" => {
            indices = parser.list("[", "]", Parser::operand)?;
            indices.extend(parser.list("[", "]", Parser::operand)?);
        }
        "transpose" => {
            let map = super::affine_map::map(parser)?;
            op.attributes.set("permutation", Attribute::Affine(map.into()));
        }
        _ => {}
    }
    let [from, to] = two_types(parser, op, if regroups { "into" } else { "to" })?;
    parser.add_result(op, to);
    parser.add_operand(op, memory, &from)?;
    parser.add_operands_of(op, &indices, &Type::Index)
}

fn global(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    if parser.at("\"") {
        op.attributes.set("sym_visibility", Attribute::String(parser.string()?));
    }
    if parser.eat_keyword("constant") {
        op.attributes.set("constant", Attribute::Unit);
    }
    op.attributes.set("sym_name", Attribute::String(parser.symbol()?));
    let ty = parser.colon_type()?;
    let Type::MemRef(shaped) = &ty else { return Err(op.error("needs a memref type")) };
    if parser.eat("=") {
        let start = parser.span();
        let tensor = Type::Tensor(Shaped { attributes: Vec::new(), ..(**shaped).clone() }.into());
        let value = match parser.eat_keyword("uninitialized") {
            true => Attribute::Unit,
            false => {
                let literal = parser.dense_literal()?;
                parser.typed_dense(literal, tensor, start)?
            }
        };
        op.attributes.set("initial_value", value);
    }
    op.attributes.set("type", Attribute::Type(ty));
    parser.attributes(op)
}
