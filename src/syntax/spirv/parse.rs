//! The custom forms of the ops that stand inside a function.

use super::ops::modern_name;
use super::parse_enums::{enum_attribute, word};
use super::{
    ChainIndex, Form, Lanewise, chain_result, indexed_part, parse_declarations as declarations,
};
use crate::base::count;
use crate::syntax::parser::{Parser, Result};
use crate::syntax::{Attribute, Block, Operand, Operation, Region, Type};

pub fn operation(parser: &mut Parser<'_>, op: &mut Operation, _: &str) -> Result<()> {
    let form: fn(&mut Parser<'_>, &mut Operation) -> Result<()> = match Form::of(op)? {
        Form::Lanewise(kind) => return lanewise(parser, op, kind),
        Form::Module => declarations::module,
        Form::Function => declarations::function,
        Form::GlobalVariable => declarations::global_variable,
        Form::SpecConstant => declarations::spec_constant,
        Form::SpecConstantComposite => declarations::spec_constant_composite,
        Form::EntryPoint => declarations::entry_point,
        Form::ExecutionMode => declarations::execution_mode,
        Form::ModuleEnd | Form::Unreachable => |parser, op| parser.attributes(op),
        Form::Constant => constant,
        Form::Undef => result_type,
        Form::ReferenceOf => |parser, op| reference(parser, op, "spec_const"),
        Form::AddressOf => |parser, op| reference(parser, op, "variable"),
        Form::SpecConstantOperation => wrapped,
        Form::Extended => extended,
        Form::Convert => convert,
        Form::Dot => dot,
        Form::FloatVector => super::floats::parse,
        Form::CompositeConstruct => composite_construct,
        Form::CompositeExtract => composite_extract,
        Form::CompositeInsert => composite_insert,
        Form::VectorExtractDynamic => |parser, op| dynamic_lane(parser, op, None),
        Form::VectorInsertDynamic => |parser, op| {
            let lane = operand_and_comma(parser)?;
            dynamic_lane(parser, op, Some(lane))
        },
        Form::VectorShuffle => shuffle,
        Form::Variable => variable,
        Form::AccessChain => access_chain,
        Form::ArrayLength => |_, op| Err(op.error("has only the generic form")),
        Form::Load => load,
        Form::Store => store,
        Form::CopyMemory => copy_memory,
        Form::Call => |parser, op| parser.call(op, "callee"),
        Form::Selection => |parser, op| structured(parser, op, "selection_control"),
        Form::Loop => |parser, op| structured(parser, op, "loop_control"),
        Form::Merge | Form::Return => |parser, op| parser.typed_operands(op),
        Form::Branch => |parser, op| parser.successor(op),
        Form::BranchConditional => branch_conditional,
        Form::Switch => switch,
    };
    form(parser, op)
}

/// Gives a finished op, of either form, today's name, and notes a constant for later chains.
pub fn finish(parser: &mut Parser<'_>, op: &mut Operation) {
    if op.dialect() == "spv" {
        op.name = format!("spirv.{}", modern_name(op.mnemonic())).into();
    }
    if let ("spirv.Constant", &[result]) = (&*op.name, &op.results[..])
        && let Some(value) = op.attributes.get("value").and_then(Attribute::as_integer)
    {
        parser.spirv_constants.insert(result, value.clone());
    }
}

fn operand_and_comma(parser: &mut Parser<'_>) -> Result<Operand> {
    let operand = parser.operand()?;
    parser.expect(",").map(|()| operand)
}

fn result_type(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let ty = parser.attributes_and_type(op)?;
    parser.add_result(op, ty);
    Ok(())
}

fn lanewise(parser: &mut Parser<'_>, op: &mut Operation, kind: Lanewise) -> Result<()> {
    let operands = parser.operands()?;
    let written = parser.attributes_and_types(op)?;
    let positions = kind.operand_types();
    let wanted = positions[positions.len() - 1] + 1;
    if operands.len() != positions.len() || written.len() != wanted {
        let (operands, types) = (count(positions.len(), "operand"), count(wanted, "type"));
        return Err(op.error(format!("is written with {operands} and {types}")));
    }
    let types: Vec<Type> = positions.iter().map(|&at| written[at].clone()).collect();
    let leading = &types[kind.leading_operand()];
    let compares = matches!(kind, Lanewise::Compare | Lanewise::FloatTest(_));
    parser.add_result(op, if compares { leading.with_bool_lanes() } else { leading.clone() });
    parser.add_operands(op, &operands, &types)
}

fn constant(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let value = parser.attribute()?;
    let ty = match (value.ty(), &value) {
        (Some(Type::Tensor(_)), _) | (None, Attribute::Array(_)) => parser.colon_type()?,
        (Some(ty), _) => ty.clone(),
        (None, Attribute::Integer(..)) => Type::int(64),
        (None, Attribute::Float(..)) => Type::Float("f64".into()),
        (None, _) => return Err(op.error("needs a value with its type, such as `1 : i32`")),
    };
    op.attributes.set("value", value);
    parser.add_result(op, ty);
    Ok(())
}

fn reference(parser: &mut Parser<'_>, op: &mut Operation, name: &'static str) -> Result<()> {
    op.attributes.set(name, Attribute::Symbol(parser.symbol()?));
    result_type(parser, op)
}

/// The wrapped op stands in a region that yields its results.
fn wrapped(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    parser.expect_keyword("wraps")?;
    if !parser.at("\"") {
        return Err(parser.expected("an op in generic form"));
    }
    let inner = parser.nested(Parser::operation)?;
    if !inner.successors.is_empty() {
        return Err(inner.error("cannot be wrapped"));
    }
    let mut yields = Operation::new("spirv.mlir.yield".into(), op.span);
    for &value in &inner.results {
        yields.operands.push(Operand { value, span: inner.span });
        parser.add_result(op, parser.type_of(value).clone());
    }
    let block = Block { span: op.span, arguments: Vec::new(), operations: vec![inner, yields] };
    op.regions.push(Region { blocks: vec![block] });
    Ok(())
}

fn extended(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operands = parser.operands()?;
    let ty = parser.attributes_and_type(op)?;
    let member = ty.part(0).ok_or_else(|| op.error("gives a struct of two members"))?;
    parser.add_operands_of(op, &operands, member)?;
    parser.add_result(op, ty);
    Ok(())
}

fn convert(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operand = parser.operand()?;
    let from = match parser.eat_keyword("from") {
        true => parser.ty()?,
        false => parser.attributes_and_type(op)?,
    };
    parser.expect_keyword("to")?;
    let to = parser.ty()?;
    parser.add_result(op, to);
    parser.add_operand(op, operand, &from)
}

fn dot(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operands = [operand_and_comma(parser)?, parser.operand()?];
    if parser.eat(",") {
        let kind = "packed_vector_format";
        parser.between("<", ">", |parser| enum_attribute(parser, op, "format", kind))?;
    }
    let ty = parser.attributes_and_type(op)?;
    parser.arrow_result(op)?;
    parser.add_operands_of(op, &operands, &ty)
}

fn composite_construct(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operands = parser.operands()?;
    let ty = match parser.attributes_and_type(op)? {
        Type::Function(function) => {
            parser.add_results(op, function.results.iter().cloned());
            return parser.add_operands(op, &operands, &function.inputs);
        }
        older => older,
    };
    op.operands.extend(operands);
    parser.add_result(op, ty);
    Ok(())
}

fn index_list(parser: &mut Parser<'_>, op: &mut Operation, name: &'static str) -> Result<()> {
    op.attributes.set(name, Attribute::array(parser.list("[", "]", Parser::attribute)?));
    Ok(())
}

fn composite_extract(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let composite = parser.operand()?;
    index_list(parser, op, "indices")?;
    let ty = parser.attributes_and_type(op)?;
    let part = indexed_part(op, &ty)?.clone();
    parser.add_result(op, part);
    parser.add_operand(op, composite, &ty)
}

fn composite_insert(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let operands = [operand_and_comma(parser)?, parser.operand()?];
    index_list(parser, op, "indices")?;
    let part = parser.attributes_and_type(op)?;
    parser.expect_keyword("into")?;
    let composite = parser.ty()?;
    parser.add_result(op, composite.clone());
    parser.add_operands(op, &operands, &[part, composite])
}

fn dynamic_lane(parser: &mut Parser<'_>, op: &mut Operation, new: Option<Operand>) -> Result<()> {
    let vector = parser.operand()?;
    let index = parser.between("[", "]", Parser::operand)?;
    let ty = parser.attributes_and_type(op)?;
    parser.expect(",")?;
    let index_type = parser.ty()?;
    parser.add_operand(op, vector, &ty)?;
    parser.add_operands_of(op, new.as_slice(), ty.lane())?;
    parser.add_result(op, if new.is_some() { &ty } else { ty.lane() }.clone());
    parser.add_operand(op, index, &index_type)
}

fn shuffle(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    parser.attributes(op)?;
    index_list(parser, op, "components")?;
    parser.typed_operands(op)?;
    parser.arrow_result(op)
}

fn variable(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    if parser.eat_keyword("init") {
        op.operands.push(parser.between("(", ")", Parser::operand)?);
    }
    result_type(parser, op)
}

fn access_chain(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let mut operands = vec![parser.operand()?];
    operands.extend(parser.list("[", "]", Parser::operand)?);
    let types = parser.attributes_and_types(op)?;
    let states_result = parser.at("->");
    if types.len() != operands.len() && (types.len() > 1 || states_result) {
        let (listed, indices) = (count(types.len() - 1, "index type"), operands.len() - 1);
        return Err(op.error(format!("lists {listed}, and needs one for each index: {indices}")));
    }
    parser.add_operands(op, &operands[..types.len()], &types)?;
    op.operands.extend_from_slice(&operands[types.len()..]);
    if states_result {
        return parser.arrow_result(op);
    }
    let indices = operands[1..].iter().map(|&Operand { value, span }| ChainIndex {
        ty: parser.type_of(value),
        constant: parser.spirv_constants.get(&value),
        span,
    });
    let ty = chain_result(op, &types[0], &indices.collect::<Vec<_>>())?;
    parser.add_result(op, ty);
    Ok(())
}

/// An optional `["Aligned", 4]`.
fn memory_access(
    parser: &mut Parser<'_>,
    op: &mut Operation,
    [access, alignment]: [&'static str; 2],
) -> Result<()> {
    if !parser.eat("[") {
        return Ok(());
    }
    enum_attribute(parser, op, access, "memory_access")?;
    if parser.eat(",") {
        op.attributes.set(alignment, Attribute::Integer(parser.integer()?, Some(Type::int(32))));
    }
    parser.expect("]")
}

pub(super) const ACCESS: [&str; 2] = ["memory_access", "alignment"];
pub(super) const SOURCE_ACCESS: [&str; 2] = ["source_memory_access", "source_alignment"];

fn load(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let (class, pointer) = (word(parser)?, parser.operand()?);
    memory_access(parser, op, ACCESS)?;
    let ty = parser.attributes_and_type(op)?;
    parser.add_result(op, ty.clone());
    parser.add_operand(op, pointer, &Type::pointer(ty, class))
}

fn store(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let class = word(parser)?;
    let operands = [operand_and_comma(parser)?, parser.operand()?];
    memory_access(parser, op, ACCESS)?;
    let ty = parser.attributes_and_type(op)?;
    parser.attributes(op)?;
    parser.add_operands(op, &operands, &[Type::pointer(ty.clone(), class), ty])
}

fn copy_memory(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let (target_class, target) = (word(parser)?, operand_and_comma(parser)?);
    let (source_class, source) = (word(parser)?, parser.operand()?);
    memory_access(parser, op, ACCESS)?;
    if parser.eat(",") {
        memory_access(parser, op, SOURCE_ACCESS)?;
    }
    let ty = parser.attributes_and_type(op)?;
    parser.attributes(op)?;
    let types = [target_class, source_class].map(|class| Type::pointer(ty.clone(), class));
    parser.add_operands(op, &[target, source], &types)
}

fn structured(parser: &mut Parser<'_>, op: &mut Operation, control: &'static str) -> Result<()> {
    if parser.eat_keyword("control") {
        parser.between("(", ")", |parser| enum_attribute(parser, op, control, control))?;
    }
    let results = if parser.eat("->") { parser.types()? } else { Vec::new() };
    parser.region(op, Vec::new())?;
    parser.add_results(op, results);
    Ok(())
}

fn branch_conditional(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let condition = parser.operand()?;
    parser.add_operand(op, condition, &Type::BOOL)?;
    if parser.at("[") {
        index_list(parser, op, "branch_weights")?;
    }
    parser.two_successors(op)
}

fn switch(parser: &mut Parser<'_>, op: &mut Operation) -> Result<()> {
    let (literals, sizes) = parser.switch(op)?;
    op.attributes.set("literals", Attribute::Dense(literals.into()));
    op.attributes.set("case_operand_segments", Attribute::integers(sizes.into_iter().skip(1)));
    parser.attributes(op)
}
