//! The integer, bit, logical, comparison and conversion ops.

use crate::base::operator::{Operator, Predicate};
use crate::frontend::bit_ops::{self, Field, sign_bit, test, with_number};
use crate::kernel::ir::{Builder, Value};

/// A scalar operand beside vectors goes to every lane.
pub fn lanewise(builder: &mut Builder, name: &str, operands: &[&[Value]]) -> Vec<Value> {
    let lanes = operands.iter().map(|operand| operand.len()).max().unwrap_or(0);
    let lane = |lane: usize| Vec::from_iter(operands.iter().map(|all| all[lane % all.len()]));
    (0..lanes).map(|position| one_lane(builder, name, &lane(position))).collect()
}

fn one_lane(builder: &mut Builder, name: &str, operands: &[Value]) -> Value {
    let a = operands[0];
    if let Some(operator) = binary_operator(name) {
        let b = amount(builder, operands[1], a);
        let width = if let Operator::Compare(_) = operator { 1 } else { builder.width(a) };
        return builder.apply(operator, &[a, b], width);
    }
    match (name, operands) {
        ("SNegate", _) => bit_ops::negate(builder, a),
        ("Not" | "LogicalNot", _) => bit_ops::not(builder, a),
        ("BitCount", _) => bit_ops::count_ones(builder, a),
        ("BitReverse", _) => bit_ops::reverse(builder, a),
        ("GL.FindILsb", _) => bit_ops::lowest_set(builder, a),
        ("GL.FindUMsb", _) => bit_ops::highest_set(builder, a),
        ("GL.FindSMsb", _) => {
            let differing = bit_ops::unlike_sign(builder, a);
            bit_ops::highest_set(builder, differing)
        }
        ("GL.SAbs" | "CL.s_abs", _) => {
            let (negative, negated) = (sign_bit(builder, a), bit_ops::negate(builder, a));
            builder.select(negative, negated, a)
        }
        ("GL.SSign", _) => sign(builder, a),
        ("SMod", &[a, b]) => modulo(builder, a, b),
        ("GL.SClamp", _) => clamp(builder, [Operator::MaxS, Operator::MinS], operands),
        ("GL.UClamp", _) => clamp(builder, [Operator::MaxU, Operator::MinU], operands),
        ("Select", &[condition, a, b]) => builder.select(condition, a, b),
        ("BitFieldInsert", _) => field(builder, operands).insert(builder, a, operands[1]),
        ("BitFieldSExtract", _) => field(builder, operands).signed(builder, a),
        ("BitFieldUExtract", _) => field(builder, operands).unsigned(builder, a),
        _ => unreachable!("`{name}` has a lanewise form but no lowering"),
    }
}

/// For the ops that are one operator.
pub fn binary_operator(name: &str) -> Option<Operator> {
    use Operator::*;
    Some(match name {
        "IAdd" => Add,
        "ISub" => Sub,
        "IMul" => Mul,
        "UDiv" => DivU,
        "SDiv" => DivS,
        "UMod" => RemU,
        "SRem" => RemS,
        "BitwiseAnd" | "LogicalAnd" => And,
        "BitwiseOr" | "LogicalOr" => Or,
        "BitwiseXor" => Xor,
        "ShiftLeftLogical" => Shl,
        "ShiftRightLogical" => ShrU,
        "ShiftRightArithmetic" => ShrS,
        "GL.SMin" | "CL.s_min" => MinS,
        "GL.SMax" | "CL.s_max" => MaxS,
        "GL.UMin" | "CL.u_min" => MinU,
        "GL.UMax" | "CL.u_max" => MaxU,
        "IEqual" | "LogicalEqual" => Compare(Predicate::Eq),
        "INotEqual" | "LogicalNotEqual" => Compare(Predicate::Ne),
        "SLessThan" => Compare(Predicate::Slt),
        "SLessThanEqual" => Compare(Predicate::Sle),
        "SGreaterThan" => Compare(Predicate::Sgt),
        "SGreaterThanEqual" => Compare(Predicate::Sge),
        "ULessThan" => Compare(Predicate::Ult),
        "ULessThanEqual" => Compare(Predicate::Ule),
        "UGreaterThan" => Compare(Predicate::Ugt),
        "UGreaterThanEqual" => Compare(Predicate::Uge),
        _ => return None,
    })
}

/// A number of bits, made as wide as `like`. One that is too large stays too large.
fn amount(builder: &mut Builder, mut amount: Value, like: Value) -> Value {
    let width = builder.width(like);
    if builder.width(amount) > width {
        amount = with_number(builder, Operator::MinU, amount, width.into());
    }
    builder.resize(amount, width)
}

/// The last two operands are the offset and the count.
fn field(builder: &mut Builder, operands: &[Value]) -> Field {
    let [offset, count] =
        [2, 1].map(|back| amount(builder, operands[operands.len() - back], operands[0]));
    Field { offset, count }
}

fn sign(builder: &mut Builder, value: Value) -> Value {
    let bits = [sign_bit(builder, value), test(builder, value, Predicate::Ne, 0)];
    let two_bits = builder.concat(&bits);
    builder.sign_resize(two_bits, builder.width(value))
}

/// The remainder with the divisor's sign.
fn modulo(builder: &mut Builder, dividend: Value, divisor: Value) -> Value {
    let remainder = builder.binary(Operator::RemS, dividend, divisor);
    let signs = builder.binary(Operator::Xor, remainder, divisor);
    let (differs, inexact) = (sign_bit(builder, signs), test(builder, remainder, Predicate::Ne, 0));
    let wrong_side = builder.binary(Operator::And, differs, inexact);
    let moved = builder.binary(Operator::Add, remainder, divisor);
    builder.select(wrong_side, moved, remainder)
}

fn clamp(builder: &mut Builder, [max, min]: [Operator; 2], operands: &[Value]) -> Value {
    let raised = builder.binary(max, operands[0], operands[1]);
    builder.binary(min, raised, operands[2])
}

/// The lanes of the first member, then those of the second.
pub fn extended(builder: &mut Builder, name: &str, a: &[Value], b: &[Value]) -> Vec<Value> {
    let pairs = a.iter().zip(b).map(|(&a, &b)| match name {
        "IAddCarry" => bit_ops::add_with_carry(builder, a, b),
        "ISubBorrow" => bit_ops::subtract_with_borrow(builder, a, b),
        "SMulExtended" => bit_ops::full_product(builder, Operator::SignExtend, a, b),
        _ => bit_ops::full_product(builder, Operator::ZeroExtend, a, b),
    });
    let (first, second): (Vec<_>, Vec<_>) = pairs.map(|[first, second]| (first, second)).unzip();
    [first, second].concat()
}

/// `width` is that of the result's lanes.
pub fn convert(builder: &mut Builder, name: &str, lanes: &[Value], width: u32) -> Vec<Value> {
    match name {
        "SConvert" => lanes.iter().map(|&lane| builder.sign_resize(lane, width)).collect(),
        "UConvert" => lanes.iter().map(|&lane| builder.resize(lane, width)).collect(),
        "CopyLogical" => lanes.into(),
        "Any" | "All" => {
            let operator = if name == "Any" { Operator::Or } else { Operator::And };
            vec![bit_ops::balanced(lanes.into(), |a, b| builder.binary(operator, a, b))]
        }
        _ => bitcast(builder, lanes, width),
    }
}

fn bitcast(builder: &mut Builder, lanes: &[Value], width: u32) -> Vec<Value> {
    match builder.width(lanes[0]) == width {
        true => lanes.into(),
        false => bit_ops::regroup(builder, lanes, width),
    }
}

/// A scalar operand holds four lanes of 8 bits.
pub fn dot(builder: &mut Builder, name: &str, operands: [&[Value]; 2], width: u32) -> Value {
    let signed = [name != "UDot", name == "SDot"];
    let [a, b] = [0, 1].map(|side| {
        let lanes = operands[side];
        let lanes = if lanes.len() == 1 { bitcast(builder, lanes, 8) } else { lanes.into() };
        convert(builder, if signed[side] { "SConvert" } else { "UConvert" }, &lanes, width)
    });
    let products = lanewise(builder, "IMul", &[&a, &b]);
    bit_ops::balanced(products, |a, b| builder.binary(Operator::Add, a, b))
}
