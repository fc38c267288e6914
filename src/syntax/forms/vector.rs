//! The custom forms of `vector`.

use super::memref::{element_access, two_types};
use super::mixed::{self, SQUARE};
use crate::base::limits::VECTOR_LANES;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Operand, Operation, Shaped, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    match name {
        "load" | "store" => element_access(parser, op, |parser, _| indices(parser)),
        "maskedload" | "maskedstore" | "expandload" | "compressstore" | "gather" | "scatter" => {
            masked_access(parser, op)
        }
        "mask" => mask(parser, op),
        "yield" => parser.attributes(op).and_then(|()| parser.typed_operands(op)),
        "deinterleave" => {
            let (operands, from) = parser.operands_and_type(op)?;
            let half = parser.expect("->").and_then(|()| parser.ty())?;
            parser.add_results(op, [half.clone(), half]);
            parser.add_operands_of(op, &operands, &from)
        }
        "transfer_read" | "transfer_write" => transfer(parser, op, name == "transfer_write"),
        "broadcast"
        | "bitcast"
        | "shape_cast"
        | "type_cast"
        | "transpose"
        | "extract_strided_slice" => {
            let operand = parser.operand()?;
            if name == "transpose" {
                parser.expect(",")?;
                op.attributes.set("permutation", parser.attribute()?);
            }
            let [from, to] = two_types(parser, op, "to")?;
            parser.add_result(op, to);
            parser.add_operand(op, operand, &from)
        }
        "extract" | "insert" | "insert_strided_slice" => extract_or_insert(parser, op, name),
        "splat" | "from_elements" | "create_mask" | "constant_mask" | "step" => {
            if name == "constant_mask" {
                op.attributes.set("mask_dim_sizes", parser.attribute()?);
            }
            let (operands, ty) = parser.operands_and_type(op)?;
            let element =
                if name == "create_mask" { Type::Index } else { shaped(op, &ty)?.element };
            parser.add_result(op, ty);
            parser.add_operands_of(op, &operands, &element)
        }
        "to_elements" => {
            let (operands, ty) = parser.operands_and_type(op)?;
            let Shaped { shape, element, .. } = shaped(op, &ty)?;
            let lanes = shape.iter().flatten().fold(1u64, |n, &extent| n.saturating_mul(extent));
            let lanes = lanes.min(VECTOR_LANES) as usize;
            parser.add_results(op, vec![element; lanes]);
            parser.add_operands_of(op, &operands, &ty)
        }
        "fma" => super::arith::uniform(parser, op),
        "reduction" | "multi_reduction" => reduction(parser, op),
        "shuffle" | "interleave" | "outerproduct" | "contract" => combination(parser, op, name),
        _ => Err(op.unsupported()),
    }
}

fn indices(parser: &mut Parser<'_>) -> Result<Vec<Operand>> {
    parser.list("[", "]", Parser::operand)
}

fn shaped(op: &Operation, ty: &Type) -> Result<Shaped> {
    match ty {
        Type::Vector(shaped) => Ok(Shaped::clone(shaped)),
        _ => Err(op.error("needs a vector type")),
    }
}

/// `%mask, %otherwise { op } : type -> results`.
fn mask(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operands = parser.separated(Parser::operand)?;
    parser.region(op, Vec::new())?;
    let mut types = vec![parser.attributes_and_type(op)?];
    let results = super::scf::arrow_results(parser, op)?;
    types.extend(results.into_iter().take(usize::from(operands.len() > 1)));
    parser.add_operands(op, &operands, &types)
}

/// `%memory[%i] [%steps], %mask, %value : types`. Only a gather and a scatter have steps.
fn masked_access(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let (memory, indices) = (parser.operand()?, indices(parser)?);
    let steps = if parser.at("[") { self::indices(parser)? } else { Vec::new() };
    parser.expect(",")?;
    let (operands, memory_type) = parser.operands_and_type(op)?;
    if matches!(memory_type, Type::Tensor(_)) {
        return Err(op.tensor_refusal());
    }
    let operands = [steps, operands].concat();
    parser.expect(",")?;
    let types = parser.types()?;
    if parser.eat_keyword("into") {
        let result = parser.ty()?;
        parser.add_result(op, result);
    }
    parser.add_operand(op, memory, &memory_type)?;
    parser.add_operands_of(op, &indices, &Type::Index)?;
    parser.add_operands(op, &operands, &types)
}

/// The mask's type is not written, and is left to the front end.
fn transfer(parser: &mut Parser<'_>, op: &mut Operation, writes: bool) -> Result<()> {
    let leading = parser.separated(Parser::operand)?;
    let indices = indices(parser)?;
    let mut trailing = if parser.eat(",") { parser.operands()? } else { Vec::new() };
    let types = parser.attributes_and_types(op)?;
    let Ok([first, second]) = <[Type; 2]>::try_from(types) else {
        return Err(op.error("needs the types of a memref and of a vector"));
    };
    if matches!(if writes { &second } else { &first }, Type::Tensor(_)) {
        return Err(op.tensor_refusal());
    }
    let mask = trailing.split_off(trailing.len().min(usize::from(!writes)));
    let element = first.as_shaped().map_or(Type::None, |memory| memory.element.clone());
    if writes {
        parser.add_operands(op, &leading, &[first, second])?;
    } else {
        parser.add_operands(op, &leading, &[first])?;
        parser.add_result(op, second);
    }
    parser.add_operands_of(op, &indices, &Type::Index)?;
    parser.add_operands_of(op, &trailing, &element)?;
    op.operands.extend_from_slice(&mask);
    let sizes = if writes { [1, 1, indices.len()] } else { [1, indices.len(), 1] };
    op.set_segments(sizes.into_iter().chain([mask.len()]));
    Ok(())
}

/// `%whole[1, %i] : part from whole`, or `%part, %whole[1, %i] : part into whole`.
fn extract_or_insert(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    let operands = parser.separated(Parser::operand)?;
    let positions = match name {
        "insert_strided_slice" => Vec::new(),
        _ => mixed::list(parser, op, SQUARE, "static_position")?,
    };
    if name == "extract" {
        let [part, whole] = two_types(parser, op, "from")?;
        parser.add_result(op, part);
        parser.add_operands(op, &operands, &[whole])?;
    } else {
        let types = two_types(parser, op, "into")?;
        parser.add_result(op, types[1].clone());
        parser.add_operands(op, &operands, &types)?;
    }
    parser.add_operands_of(op, &positions, &Type::Index)
}

/// `<add>, %vector, %start [dimensions] : vector to result`.
fn reduction(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let kind = parser.between("<", ">", Parser::keyword)?;
    op.attributes.set("kind", Attribute::Opaque(format!("#vector.kind<{kind}>").into()));
    parser.expect(",")?;
    let operands = parser.separated(Parser::operand)?;
    super::float::fast_math(parser, op)?;
    parser.attributes(op)?;
    let has_dimensions = parser.at("[");
    if has_dimensions {
        op.attributes.set("reduction_dims", parser.attribute()?);
    }
    let [from, to] = two_types(parser, op, if has_dimensions { "to" } else { "into" })?;
    parser.add_result(op, to.clone());
    parser.add_operand(op, operands[0], &from)?;
    parser.add_operands_of(op, &operands[1..], &to)
}

/// The ops of two vectors. A third operand has the result's type.
fn combination(parser: &mut Parser<'_>, op: &mut Operation, name: &str) -> Result<()> {
    if name == "contract" {
        let Attribute::Dictionary(traits) = parser.attribute()? else {
            return Err(op.error("needs its `indexing_maps` first"));
        };
        traits.iter().for_each(|(name, value)| op.attributes.set(name.to_owned(), value.clone()));
    }
    let operands = parser.separated(Parser::operand)?;
    let mask = (name == "shuffle").then(|| parser.list("[", "]", Parser::scalar)).transpose()?;
    let first = parser.attributes_and_type(op)?;
    let second = if parser.eat(",") { parser.ty()? } else { first.clone() };
    let mut result = shaped(op, &first)?;
    let result = match mask {
        Some(mask) => {
            result.shape.splice(..result.shape.len().min(1), [Some(mask.len() as u64)]);
            op.attributes.set("mask", Attribute::array(mask));
            Type::Vector(result.into())
        }
        None if name == "outerproduct" => {
            result.shape.extend(second.as_shaped().iter().flat_map(|second| &second.shape));
            Type::Vector(result.into())
        }
        None => parser
            .expect(if name == "contract" { "into" } else { "->" })
            .and_then(|()| parser.ty())?,
    };
    parser.add_result(op, result.clone());
    let types = [first, second, result];
    parser.add_operands(op, &operands, &types[..operands.len().clamp(2, 3)])
}
