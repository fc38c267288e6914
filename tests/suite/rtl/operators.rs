//! Every integer operator at the widths where tools change their ways, against plain arithmetic.

use std::fmt::Write;

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use serde_json::{Value, json};

use super::Built;
use crate::support::mlir::PREDICATES;
use crate::support::{Scratch, shakedown};

const BINARY: &str = "addi subi muli divui divsi ceildivui ceildivsi floordivsi remui remsi \
                      andi ori xori shli shrui shrsi minui minsi maxui maxsi";

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// `a` and `b` are unsigned. The result may be outside the width.
fn expected(op: &str, a: &BigInt, b: &BigInt, width: u32) -> BigInt {
    let signed = |x: &BigInt| if x.bit((width - 1).into()) { x - power(width) } else { x.clone() };
    let is_signed = op.ends_with("si") || (op.len() == 3 && op.starts_with('s'));
    let amount = b.to_u32().map_or(width, |amount| amount.min(width));
    let (a, b) = if is_signed { (signed(a), signed(b)) } else { (a.clone(), b.clone()) };
    let inexact =
        |negative| !(&a % &b).is_zero() && (a.is_negative() != b.is_negative()) == negative;
    match op {
        _ if op.contains("div") && b.is_zero() => (-1).into(),
        "remui" | "remsi" if b.is_zero() => a,
        "addi" => a + b,
        "subi" => a - b,
        "muli" => a * b,
        "divui" | "divsi" => a / b,
        "ceildivui" | "ceildivsi" => &a / &b + u8::from(inexact(false)),
        "floordivsi" => &a / &b - u8::from(inexact(true)),
        "remui" | "remsi" => a % b,
        "andi" => a & b,
        "ori" => a | b,
        "xori" => a ^ b,
        "shli" => a << amount,
        "shrui" | "shrsi" => a >> amount,
        "minui" | "minsi" => a.min(b),
        "maxui" | "maxsi" => a.max(b),
        "extui" | "extsi" => a,
        "eq" => (a == b).into(),
        "ne" => (a != b).into(),
        "slt" | "ult" => (a < b).into(),
        "sle" | "ule" => (a <= b).into(),
        "sgt" | "ugt" => (a > b).into(),
        "sge" | "uge" => (a >= b).into(),
        _ => panic!("{op}"),
    }
}

/// Every value of a narrow type; the corners and a random one of a wide type.
fn samples(width: u32) -> Vec<BigInt> {
    if width <= 3 {
        return (0..1 << width).map(BigInt::from).collect();
    }
    let mut random = fastrand::Rng::with_seed(width.into());
    let noise = (0..width).fold(BigInt::zero(), |high, _| high * 2 + random.u8(..2));
    let (top, half) = (power(width - 1), &noise >> (width / 2));
    let small = [0, 1, 3, width - 1, width].map(BigInt::from);
    small.into_iter().chain([&top - 1, power(width) - 1, top, half, noise]).collect()
}

/// One function with the inputs `aW` and `bW` for each width, and its vectors.
fn design(widths: &[u32]) -> (String, Value) {
    let (mut params, mut body, mut names, mut types) = (vec![], String::new(), vec![], vec![]);
    let mut vectors = json!({"inputs": {}, "outputs": {}});
    for &w in widths {
        let values = samples(w);
        let pairs: Vec<_> =
            values.iter().flat_map(|a| values.iter().map(move |b| (a, b))).collect();
        params.push(format!("%a{w}: i{w}, %b{w}: i{w}"));
        vectors["inputs"][format!("a{w}")] = pairs.iter().map(|pair| pair.0.to_string()).collect();
        vectors["inputs"][format!("b{w}")] = pairs.iter().map(|pair| pair.1.to_string()).collect();

        let (both, wide) = (format!("%a{w}, %b{w} : i{w}"), w + 5);
        let binary = BINARY.split_whitespace().map(|op| (op, format!("{op} {both}"), w));
        let compare = PREDICATES.iter().map(|&op| (op, format!("cmpi {op}, {both}"), 1));
        let extend =
            ["extui", "extsi"].map(|op| (op, format!("{op} %a{w} : i{w} to i{wide}"), wide));
        for (op, text, result) in binary.chain(compare).chain(extend) {
            writeln!(body, "%{op}{w} = arith.{text}").unwrap();
            let bits =
                |&(a, b): &(_, _)| (expected(op, a, b, w) & (power(result) - 1u8)).to_string();
            vectors["outputs"][format!("{op}{w}")] = pairs.iter().map(bits).collect();
            names.push(format!("{op}{w}"));
            types.push(format!("i{result}"));
        }
    }
    let (params, types) = (params.join(", "), types.join(", "));
    let text = format!(
        "handshake.func @top({params}) -> ({types}) attributes {{resNames = {names:?}}} {{\n\
         {body}return %{} : {types}\n}}",
        names.join(", %")
    );
    (text, vectors)
}

#[test]
fn every_operator_is_right_in_icarus_and_yosys() {
    let (text, vectors) = design(&[1, 2, 7, 33, 64]);
    Built::from_text(&text, &["--buffers", "none"]).is_accepted_and_gives(&vectors);
}

/// Not on Yosys's netlist, which has the wide division operator that Icarus gets wrong.
#[test]
fn every_wide_operator_is_right_in_icarus() {
    let (text, vectors) = design(&[65, 130]);
    let built = Built::from_text(&text, &["--buffers", "none"]);
    built.is_accepted_by_every_tool();
    super::bench::passes(&built, "design.sv", &vectors);
}

#[test]
fn every_operator_is_right_in_verilator() {
    let (text, vectors) = design(&[1, 3, 32, 33, 64, 65, 513]);
    let scratch = Scratch::new();
    scratch.write("operators.json", vectors.to_string());
    let source = scratch.write("operators.mlir", text);
    shakedown(["check", &source, "--buffers", "none", "--runs", "1", "--stall", "0"]).succeeds();
}

#[test]
fn the_widest_integers_are_right_in_verilator_and_icarus() {
    let text = "!w = i65536
        handshake.func @top(%a: !w, %n: i16) -> (!w, i1, tuple<!w, !w>) attributes {resNames = [\"x\", \"less\", \"no\"]} {
          %k = arith.constant -3 : !w
          %signed = arith.extsi %n : i16 to !w
          %amount = arith.extui %n : i16 to !w
          %sum = arith.addi %a, %k : !w
          %shifted = arith.shrsi %sum, %amount : !w
          %x = buffer [2] seq %shifted {initValues = [-1, 2]} : !w
          %less = arith.cmpi slt, %a, %signed : !w
          %no = never : tuple<!w, !w>
          return %x, %less, %no : !w, i1, tuple<!w, !w>
        }";
    let vectors = json!({
        "inputs": {"a": [format!("0x8{}", "0".repeat(16383)), "1"], "n": [65533, 0]},
        "outputs": {"x": [2, -1, 3, -2], "less": [1, 0], "no": []},
    });
    let built = Built::from_text(text, &["--buffers", "none"]);
    built.run_silently("verilator", &["--lint-only", "-Wall", "design.sv"]);
    super::bench::passes(&built, "design.sv", &vectors);
    built.scratch.write("wide.json", vectors.to_string());
    let source = built.scratch.write("wide.mlir", text);
    shakedown(["check", &source, "--buffers", "none", "--runs", "1"]).succeeds();
}
