//! The instructions inside a block, as ops of MLIR's SPIR-V dialect.

use std::sync::LazyLock;

use spirv::{GlslStd450Op, Op, OpenclStd100Op};

use super::body::Body;
use super::types::{Kind, Type};
use super::words::Instruction;
use crate::base::diagnostic::excerpt;
use crate::base::listed;
use crate::frontend::shaders::Result;
use crate::syntax::spirv::{Form, refusal};

static BOOL: LazyLock<Type> = LazyLock::new(|| Type { text: "i1".into(), kind: Kind::Integer(1) });

pub fn write(body: &mut Body, instruction: &Instruction) -> Result<()> {
    let name = format!("{:?}", instruction.op);
    match instruction.op {
        // Invocations run one after another, so memory needs no fence.
        Op::Nop | Op::MemoryBarrier | Op::LifetimeStart | Op::LifetimeStop => Ok(()),
        Op::Store | Op::CopyMemory | Op::AtomicStore => {
            let (pointer, value) = match instruction.op {
                Op::AtomicStore => instruction.split().map(|([to, _, _, from], _)| (to, from))?,
                _ => instruction.split().map(|([to, from], _)| (to, from))?,
            };
            let operands = body.values(instruction, &[pointer, value])?;
            body.write(None, name.trim_start_matches("Atomic"), &operands, "");
            Ok(())
        }
        Op::CopyObject => {
            let ([_, id, source], _) = instruction.split()?;
            body.value(instruction, source).map(|source| body.alias(id, source))
        }
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => extended(body, instruction),
        Op::FunctionCall => {
            let ([_, _, callee], arguments) = instruction.split()?;
            let function = body.declarations.functions.get(&callee);
            let function = function.ok_or_else(|| instruction.malformed("calls no function"))?;
            body.symbols.push(callee);
            with_result(
                body,
                instruction,
                &name,
                arguments,
                &format!("callee = @{}", function.name),
            )
        }
        Op::Load | Op::AtomicLoad => {
            let ([_, _, pointer], _) = instruction.split()?;
            with_result(body, instruction, "Load", &[pointer], "")
        }
        Op::InBoundsAccessChain => {
            with_result(body, instruction, "AccessChain", instruction.split::<2>()?.1, "")
        }
        Op::Variable => with_result(body, instruction, &name, instruction.split::<3>()?.1, ""),
        Op::CompositeExtract => with_literals::<3>(body, instruction, "indices"),
        Op::CompositeInsert => with_literals::<4>(body, instruction, "indices"),
        Op::VectorShuffle => with_literals::<4>(body, instruction, "components"),
        Op::ArrayLength => {
            let ([_, _, block, member], _) = instruction.split()?;
            with_result(body, instruction, &name, &[block], &format!("array_member = {member}"))
        }
        Op::SDot | Op::UDot | Op::SUDot => {
            let ([_, _, a, b], _) = instruction.split()?;
            with_result(body, instruction, &name, &[a, b], "")
        }
        _ if name.starts_with("Atomic") => atomic(body, instruction),
        _ => {
            check_is_plain(instruction, &name)?;
            with_result(body, instruction, &name, instruction.split::<2>()?.1, "")
        }
    }
}

/// Refuses all but the supported ops that have a result and only values as operands.
fn check_is_plain(instruction: &Instruction, name: &str) -> Result<()> {
    use Form::*;
    match Form::named(name) {
        Some(
            Lanewise(_) | Extended | Convert | FloatVector | CompositeConstruct
            | VectorExtractDynamic | VectorInsertDynamic | AccessChain | Undef,
        ) => Ok(()),
        _ if instruction.op == Op::ExtInst => {
            Err(instruction.error(format!("is `{name}`, which is not supported")))
        }
        _ => Err(instruction.error(refusal(name).unwrap_or("is not supported".into()))),
    }
}

fn with_result(
    body: &mut Body,
    instruction: &Instruction,
    name: &str,
    operands: &[u32],
    attributes: &str,
) -> Result<()> {
    let ([ty, id], _) = instruction.split()?;
    let (operands, ty) = (body.values(instruction, operands)?, body.ty(instruction, ty)?);
    let result = (ty.kind != Kind::Void).then(|| body.define(id, ty));
    body.write(result.as_ref(), name, &operands, attributes);
    Ok(())
}

/// For an instruction whose operands from the `N`th on are numbers.
fn with_literals<const N: usize>(
    body: &mut Body,
    instruction: &Instruction,
    key: &str,
) -> Result<()> {
    let (ids, literals) = instruction.split::<N>()?;
    let literals = listed(literals.iter().map(|&literal| format!("{} : i32", literal as i32)));
    let name = format!("{:?}", instruction.op);
    with_result(body, instruction, &name, &ids[2..], &format!("{key} = [{literals}]"))
}

fn extended(body: &mut Body, instruction: &Instruction) -> Result<()> {
    let ([_, _, set, number], operands) = instruction.split()?;
    let set = body.declarations.annotations.strings.get(&set).map_or("", String::as_str);
    let name = match set {
        "GLSL.std.450" => GlslStd450Op::from_u32(number).map(|op| format!("GL.{op:?}")),
        "OpenCL.std" => OpenclStd100Op::from_u32(number).map(|op| format!("CL.{op:?}")),
        _ if set.starts_with("NonSemantic.") || set.contains("DebugInfo") => return Ok(()),
        _ => None,
    };
    let unknown = || instruction.error(format!("of the set `{}` is not supported", excerpt(set)));
    let name = name.ok_or_else(unknown)?;
    match (&*name, operands) {
        ("GL.PackDouble2x32" | "GL.UnpackDouble2x32", _) => {
            with_result(body, instruction, "Bitcast", operands, "")
        }
        ("GL.Modf" | "GL.ModfStruct", &[number, ref pointer @ ..]) => {
            split_number(body, instruction, number, pointer.first().copied())
        }
        _ => {
            check_is_plain(instruction, &name)?;
            with_result(body, instruction, &name, operands, "")
        }
    }
}

/// `modf`. The whole part goes to `pointer`, or else into a struct behind the fraction.
fn split_number(
    body: &mut Body,
    instruction: &Instruction,
    number: u32,
    pointer: Option<u32>,
) -> Result<()> {
    let (([ty, id], _), number) = (instruction.split()?, body.value(instruction, number)?);
    let whole = body.step("GL.Trunc", std::slice::from_ref(&number), "", number.ty);
    let mut result = body.step("FSub", &[number, whole.clone()], "", whole.ty);
    if let Some(pointer) = pointer {
        let operands = [body.value(instruction, pointer)?, whole];
        body.write(None, "Store", &operands, "");
    } else {
        result = body.step("CompositeConstruct", &[result, whole], "", body.ty(instruction, ty)?);
    }
    body.alias(id, result);
    Ok(())
}

/// Invocations run one after another, so a load and a store are atomic enough.
fn atomic(body: &mut Body, instruction: &Instruction) -> Result<()> {
    let ([_, id, pointer, _scope, _semantics], rest) = instruction.split()?;
    let pointer = body.value(instruction, pointer)?;
    let ty = body.pointee(instruction, &pointer)?;
    let old = body.step("Load", std::slice::from_ref(&pointer), "", ty);
    let new = match (instruction.op, rest) {
        (Op::AtomicExchange, &[value]) => body.value(instruction, value)?,
        (Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak, &[_, value, expected]) => {
            let compared = [old.clone(), body.value(instruction, expected)?];
            let is_equal = body.step("IEqual", &compared, "", &BOOL);
            let choice = [is_equal, body.value(instruction, value)?, old.clone()];
            body.step("Select", &choice, "", ty)
        }
        (Op::AtomicIIncrement | Op::AtomicIDecrement, []) => {
            let step = if instruction.op == Op::AtomicIIncrement { 1 } else { -1 };
            let step = body.step("Constant", &[], &format!("value = {step} : {}", ty.text), ty);
            body.step("IAdd", &[old.clone(), step], "", ty)
        }
        (op, &[value]) => {
            let name = update(op).ok_or_else(|| instruction.error("is not supported"))?;
            let operands = [old.clone(), body.value(instruction, value)?];
            body.step(name, &operands, "", ty)
        }
        _ => return Err(instruction.error("is not supported")),
    };
    body.write(None, "Store", &[pointer, new], "");
    body.alias(id, old);
    Ok(())
}

/// The op that an atomic instruction applies to the old value and its operand.
fn update(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::AtomicIAdd => "IAdd",
        Op::AtomicISub => "ISub",
        Op::AtomicSMin => "GL.SMin",
        Op::AtomicUMin => "GL.UMin",
        Op::AtomicSMax => "GL.SMax",
        Op::AtomicUMax => "GL.UMax",
        Op::AtomicAnd => "BitwiseAnd",
        Op::AtomicOr => "BitwiseOr",
        Op::AtomicXor => "BitwiseXor",
        Op::AtomicFAddEXT => "FAdd",
        Op::AtomicFMinEXT => "GL.FMin",
        Op::AtomicFMaxEXT => "GL.FMax",
        _ => return None,
    })
}
