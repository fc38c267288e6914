//! Each integer op of SPIR-V against its definition, on scalars and vectors of several widths.

use std::fmt::Write;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Scratch, shakedown};

/// One lane of the operands, as unsigned and as signed numbers, and a bit field inside a lane.
#[derive(Clone, Copy)]
struct Lane {
    width: i128,
    a: i128,
    b: i128,
    sa: i128,
    sb: i128,
    offset: i128,
    count: i128,
}

type Definition<T> = fn(Lane) -> T;

fn highest(bits: i128) -> i128 {
    127 - i128::from(bits.leading_zeros())
}

fn field(l: Lane) -> i128 {
    l.a >> l.offset & ((1 << l.count) - 1)
}

/// The text after `%r = spirv.`, where T is the operands' type.
const OPS: &[(&str, Definition<i128>)] = &[
    ("IAdd %a, %b : T", |l| l.a + l.b),
    ("ISub %a, %b : T", |l| l.a - l.b),
    ("IMul %a, %b : T", |l| l.sa * l.sb),
    ("SNegate %a : T", |l| -l.a),
    ("UDiv %a, %b : T", |l| l.a.checked_div(l.b).unwrap_or(-1)),
    ("SDiv %a, %b : T", |l| l.sa.checked_div(l.sb).unwrap_or(-1)),
    ("UMod %a, %b : T", |l| l.a.checked_rem(l.b).unwrap_or(l.a)),
    ("SRem %a, %b : T", |l| l.sa.checked_rem(l.sb).unwrap_or(l.a)),
    ("SMod %a, %b : T", |l| if l.b == 0 { l.a } else { (l.sa % l.sb + l.sb) % l.sb }),
    ("BitwiseAnd %a, %b : T", |l| l.a & l.b),
    ("BitwiseOr %a, %b : T", |l| l.a | l.b),
    ("BitwiseXor %a, %b : T", |l| l.a ^ l.b),
    ("Not %a : T", |l| !l.a),
    ("BitCount %a : T", |l| l.a.count_ones().into()),
    ("BitReverse %a : T", |l| l.a.reverse_bits() >> (128 - l.width)),
    ("BitFieldUExtract %a, %offset, %count : T, i16, i16", field),
    ("BitFieldSExtract %a, %offset, %count : T, i16, i16", |l| {
        field(l) - ((2 * field(l)) & (1 << l.count))
    }),
    ("BitFieldInsert %a, %b, %offset, %count : T, i16, i16", |l| {
        l.a ^ (field(l) ^ l.b & ((1 << l.count) - 1)) << l.offset
    }),
    ("ShiftLeftLogical %a, %b : T, T", |l| l.a << l.b.min(l.width)),
    ("ShiftRightLogical %a, %b : T, T", |l| l.a >> l.b.min(l.width)),
    ("ShiftRightArithmetic %a, %b : T, T", |l| l.sa >> l.b.min(l.width)),
    ("GL.SAbs %a : T", |l| l.sa.abs()),
    ("GL.SSign %a : T", |l| l.sa.signum()),
    ("GL.SMin %a, %b : T", |l| l.sa.min(l.sb)),
    ("GL.SMax %a, %b : T", |l| l.sa.max(l.sb)),
    ("GL.UMin %a, %b : T", |l| l.a.min(l.b)),
    ("GL.UMax %a, %b : T", |l| l.a.max(l.b)),
    ("GL.SClamp %a, %b, %hundred : T", |l| l.sa.max(l.sb).min(100)),
    ("GL.UClamp %a, %b, %hundred : T", |l| l.a.max(l.b).min(100)),
    ("GL.FindILsb %a : T", |l| highest(l.a & -l.a)),
    ("GL.FindUMsb %a : T", |l| highest(l.a)),
    ("GL.FindSMsb %a : T", |l| highest(l.sa.max(!l.sa))),
    ("CL.s_abs %a : T", |l| l.sa.abs()),
    ("CL.s_min %a, %b : T", |l| l.sa.min(l.sb)),
    ("CL.s_max %a, %b : T", |l| l.sa.max(l.sb)),
    ("CL.u_min %a, %b : T", |l| l.a.min(l.b)),
    ("CL.u_max %a, %b : T", |l| l.a.max(l.b)),
    ("Select %less, %a, %b : B, T", |l| l.a.min(l.b)),
    ("CompositeExtract %carry[0 : i32] : P", |l| l.a + l.b),
    ("CompositeExtract %carry[1 : i32] : P", |l| (l.a + l.b) >> l.width),
    ("CompositeExtract %borrow[0 : i32] : P", |l| l.a - l.b),
    ("CompositeExtract %borrow[1 : i32] : P", |l| (l.a < l.b).into()),
    ("CompositeExtract %unsigned[0 : i32] : P", |l| l.sa * l.sb),
    ("CompositeExtract %unsigned[1 : i32] : P", |l| {
        ((l.a as u128 * l.b as u128) >> l.width) as i128
    }),
    ("CompositeExtract %signed[1 : i32] : P", |l| (l.sa * l.sb) >> l.width),
];

/// These give a B, which has an `i1` for each lane.
const TESTS: &[(&str, Definition<bool>)] = &[
    ("IEqual %a, %b : T", |l| l.a == l.b),
    ("INotEqual %a, %b : T", |l| l.a != l.b),
    ("SLessThan %a, %b : T", |l| l.sa < l.sb),
    ("SLessThanEqual %a, %b : T", |l| l.sa <= l.sb),
    ("SGreaterThan %a, %b : T", |l| l.sa > l.sb),
    ("SGreaterThanEqual %a, %b : T", |l| l.sa >= l.sb),
    ("ULessThanEqual %a, %b : T", |l| l.a <= l.b),
    ("UGreaterThan %a, %b : T", |l| l.a > l.b),
    ("UGreaterThanEqual %a, %b : T", |l| l.a >= l.b),
    ("LogicalNot %less : B", |l| l.a >= l.b),
    ("LogicalAnd %less, %small : B", |l| l.a < l.b && l.a < 100),
    ("LogicalOr %less, %small : B", |l| l.a < l.b || l.a < 100),
    ("LogicalEqual %less, %small : B", |l| (l.a < l.b) == (l.a < 100)),
    ("LogicalNotEqual %less, %small : B", |l| (l.a < l.b) != (l.a < 100)),
];

/// A function with one result for each op.
fn function(width: i128, lanes: usize) -> String {
    let shaped =
        |width| if lanes == 1 { format!("i{width}") } else { format!("vector<{lanes}xi{width}>") };
    let types = [vec!["!t"; OPS.len()], vec!["!b"; TESTS.len()]].concat().join(", ");
    let mut text = format!(
        "!t = {}\n!b = {}\n!p = !spirv.struct<(!t, !t)>
        func.func @top(%a: !t, %b: !t, %offset: i16, %count: i16) -> ({types}) {{
        %hundred = spirv.Constant {} : !t
        %less = spirv.ULessThan %a, %b : !t
        %small = spirv.ULessThan %a, %hundred : !t
        %carry = spirv.IAddCarry %a, %b : !p
        %borrow = spirv.ISubBorrow %a, %b : !p
        %unsigned = spirv.UMulExtended %a, %b : !p
        %signed = spirv.SMulExtended %a, %b : !p\n",
        shaped(width),
        shaped(1),
        if lanes == 1 { "100" } else { "dense<100>" },
    );
    let mut results = Vec::new();
    for op in OPS.iter().map(|op| op.0).chain(TESTS.iter().map(|test| test.0)) {
        let (op, types) = op.rsplit_once(':').unwrap();
        let types = types.replace('T', "!t").replace('B', "!b").replace('P', "!p");
        results.push(format!("%r{}", results.len()));
        writeln!(text, "{} = spirv.{op}:{types}", results[results.len() - 1]).unwrap();
    }
    format!("{text}return {} : {types}\n}}\n", results.join(", "))
}

fn draw_call(rng: &mut Rng, width: i128, lanes: usize) -> Vec<Lane> {
    let offset = rng.i128(0..=width);
    let count = rng.i128(0..=width - offset);
    let mut operand = || {
        let any = rng.i128(..);
        let edges = [0, 1, -1, 3, -7, width, 1 << (width - 1), any, any >> 100, any % width];
        let unsigned = rng.choice(edges).unwrap() & ((1 << width) - 1);
        (unsigned, unsigned << (128 - width) >> (128 - width))
    };
    let lane = |_| {
        let ((a, sa), (b, sb)) = (operand(), operand());
        Lane { width, a, b, sa, sb, offset, count }
    };
    (0..lanes).map(lane).collect()
}

fn vectors(calls: &[Vec<Lane>]) -> Value {
    let tokens = |definition: &dyn Fn(Lane) -> i128| -> Value {
        let lane = |lane: &Lane| json!((definition(*lane) & ((1 << lane.width) - 1)) as u64);
        let token = |call: &Vec<Lane>| {
            if call.len() == 1 { lane(&call[0]) } else { call.iter().map(lane).collect() }
        };
        calls.iter().map(token).collect()
    };
    let numbers = OPS.iter().map(|(_, definition)| tokens(definition));
    let flags = TESTS.iter().map(|(_, test)| tokens(&|lane| test(lane).into()));
    let outputs = numbers.chain(flags).chain([json!(calls.len())]).enumerate();
    let outputs: serde_json::Map<_, _> =
        outputs.map(|(i, tokens)| (format!("out{i}"), tokens)).collect();
    let (offsets, counts): (Vec<_>, Vec<_>) =
        calls.iter().map(|call| (call[0].offset, call[0].count)).unzip();
    json!({
        "inputs": {"in0": tokens(&|l| l.a), "in1": tokens(&|l| l.b), "in2": offsets, "in3": counts, "in4": calls.len()},
        "outputs": outputs,
    })
}

#[test]
fn each_op_gives_what_its_definition_does() {
    let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(1));
    for (width, lanes) in [(8, 3), (32, 1), (64, 1)] {
        let calls: Vec<_> = (0..300).map(|_| draw_call(&mut rng, width, lanes)).collect();
        scratch.write("ops.json", vectors(&calls).to_string());
        shakedown(["sim", &scratch.write("ops.mlir", function(width, lanes))]).succeeds();
    }
}
