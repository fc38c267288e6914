//! The float ops of SPIR-V and dxsa, on operands whose results are exact or known.

use serde_json::{Value, json};

use crate::support::mlir::listed;
use crate::support::{Scratch, shakedown, tool};

/// Runs the text, and then what `opt` prints of it.
fn expect(text: &str, vectors: &Value) {
    let scratch = Scratch::new();
    let vectors = scratch.write("shader.json", vectors.to_string());
    let printed = shakedown(["opt", "-"]).stdin(text).succeeds().stdout;
    for text in [text, &printed] {
        let flags = ["--vectors", &vectors, "--period", "1000", "--tolerance", "0"];
        shakedown(["sim", "-"]).args(flags).stdin(text).succeeds();
    }
    if text.contains("spirv.") {
        tool("mlir-opt-22", ["-"]).stdin(printed).succeeds();
    }
}

/// Each line is an op, its result's type and its value. `T` is `f32`, and `V` a vector of three.
const SPIRV_OPS: &str = r#"FAdd %x, %y : T | T | -5.5
FSub %x, %y : T | T | -9.5
FMul %p, %q : V | V | [0, 6, 16]
FDiv %x, %y : T | T | -3.75
FRem %x, %y : T | T | -1.5
FMod %x, %y : T | T | 0.5
FNegate %x : T | T | 7.5
GL.FAbs %x : T | T | 7.5
GL.FSign %p : V | V | [0, 1, 1]
GL.Floor %x : T | T | -8
GL.Ceil %x : T | T | -7
GL.Round %x : T | T | -8
CL.rint %x : T | T | -8
GL.Fract %x : T | T | 0.5
GL.FMin %x, %nan : T | T | -7.5
GL.FMax %x, %y : T | T | 2
GL.FClamp %nan, %x, %y : T | T | -7.5
GL.Fma %x, %y, %y : T | T | -13
GL.FMix %x : T, %y : T, %y : T -> T | T | 11.5
CL.mix %x, %y, %y : T | T | 11.5
GL.Sqrt %y : T | T | 1.4142135
GL.Exp2 %y : T | T | 4
GL.Log2 %y : T | T | 1
GL.Pow %x, %y : T | T | 56.25
GL.Exp %y : T | T | 7.389056
GL.Sin %y : T | T | 0.9092974
Dot %p, %q : V -> T | T | 22
VectorTimesScalar %p, %y : (V, T) -> V | V | [0, 6, 8]
GL.Length %p : V -> T | T | 5
GL.Distance %p, %q : V, V -> T | T | 1.4142135
GL.Normalize %p : V | V | [0, 0.6, 0.8]
GL.Cross %p, %q : V | V | [4, 4, -3]
GL.Reflect %p, %q : V | V | [-44, -85, -172]
FOrdLessThanEqual %p, %q : V | vector<3xi1> | [1, 0, 1]
FOrdNotEqual %x, %nan : T | i1 | 0
FUnordGreaterThan %x, %nan : T | i1 | 1
Ordered %x, %y : T | i1 | 1
IsNan %nan : T | i1 | 1
ConvertFToS %x : T to i32 | i32 | -7
ConvertFToU %x : T to i32 | i32 | 0
ConvertSToF %word : i32 to T | T | -1073726464
ConvertUToF %word : i32 to f64 | f64 | 3221240832
FConvert %p : V to vector<3xf16> | vector<3xf16> | [0, 3, 4]
Bitcast %y : T to i32 | i32 | "0x40000000"
GL.UnpackHalf2x16 %word : i32 -> vector<2xf32> | vector<2xf32> | [1, -2]
GL.PackHalf2x16 %pair : vector<2xf32> -> i32 | i32 | "0x7c003800""#;

#[test]
fn spirv_ops_give_their_values() {
    let cases = SPIRV_OPS.lines().map(|line| Vec::from_iter(line.split(" | ")));
    let (mut body, mut types, mut outputs) = (String::new(), Vec::new(), json!({}));
    for (i, case) in cases.enumerate() {
        body += &format!("%r{i} = spirv.{}\n", case[0]);
        types.push(case[1]);
        outputs[format!("out{i}")] = json!([case[2].parse::<Value>().unwrap()]);
    }
    outputs[format!("out{}", types.len())] = json!(1);
    let (results, types) = (listed((0..types.len()).map(|i| format!("%r{i}"))), listed(types));
    let text = format!(
        "func.func @top(%x: T, %y: T, %p: V, %q: V, %word: i32) -> ({types}) {{
           %nan = spirv.Constant 0x7fc00000 : T
           %pair = spirv.Constant dense<[0.5, 0x7f800000]> : vector<2xf32>
           {body} return {results} : {types}\n}}"
    );
    let spell = |word: &str| match word.trim_end_matches(|c: char| !c.is_alphanumeric()) {
        "T" => word.replace('T', "f32"),
        "V" => word.replace('V', "vector<3xf32>"),
        _ => word.to_owned(),
    };
    let text = String::from_iter(text.split_inclusive(|c: char| !c.is_alphanumeric()).map(spell));
    let inputs = json!({
        "in0": [-7.5], "in1": [2], "in2": [[0, 3, 4]], "in3": [[1, 2, 4]], "in4": ["0xc0003c00"], "in5": 1,
    });
    expect(&text, &json!({"inputs": inputs, "outputs": outputs}));
}

fn singles(values: [f32; 4]) -> [u32; 4] {
    values.map(f32::to_bits)
}

fn doubles(values: [f64; 2]) -> [u32; 4] {
    [0, 1, 2, 3].map(|lane| (values[lane / 2].to_bits() >> (lane % 2 * 32)) as u32)
}

#[test]
fn dxsa_instructions_give_their_values() {
    let inputs = [
        singles([1.5, -2.25, 4.0, 0.25]),
        singles([2.0, 2.0, -1.0, f32::NAN]),
        doubles([0.1, -3.5]),
        [3, -2i32 as u32, 0x3c00, 0],
    ];
    let (nan, all) = (f32::from_bits(0x7fc0_0000), u32::MAX);
    let cases = [
        ("add O>, v<0>, -|v<1>|", singles([-0.5, -4.25, 3.0, nan])),
        ("mul_sat O>, v<0>, v<1>", singles([1.0, 0.0, 0.0, 0.0])),
        ("mad O>, v<0>, v<1, <x>>, l(0x3F800000)", singles([4.0, -3.5, 9.0, 1.5])),
        ("mov O>, -v<0, <w, z, y, x>>", singles([-0.25, -4.0, 2.25, -1.5])),
        ("movc O>, v<3>, |v<0>|, v<1, <z>>", singles([1.5, 2.25, 4.0, -1.0])),
        ("min O>, v<0>, v<1>", singles([1.5, -2.25, -1.0, 0.25])),
        ("frc O>, v<0>", singles([0.5, 0.75, 0.0, 0.25])),
        ("round_ne O>, v<0>", singles([2.0, -2.0, 4.0, 0.0])),
        ("rsq O, <z, w>>, v<0>", singles([0.0, 0.0, 0.5, 2.0])),
        ("rcp O, <z>>, v<0>", singles([0.0, 0.0, 0.25, 0.0])),
        ("exp O, <z>>, v<0>", singles([0.0, 0.0, 16.0, 0.0])),
        ("log O, <w>>, v<0>", singles([0.0, 0.0, 0.0, -2.0])),
        ("sincos O, <x>>, O, <y>>, v<3, <w>>", singles([0.0, 1.0, 0.0, 0.0])),
        ("dp3 O, <y, w>>, v<0>, v<1>", singles([0.0, -5.5, 0.0, -5.5])),
        ("ne O>, v<1>, v<1>", [0, 0, 0, all]),
        ("ge O>, v<0>, v<1>", [0, 0, all, 0]),
        ("ftoi O>, v<0>", [1, -2i32 as u32, 4, 0]),
        ("itof O>, -v<3>", singles([-3.0, 2.0, -15360.0, 0.0])),
        ("f16tof32 O, <z>>, v<3>", singles([0.0, 0.0, 1.0, 0.0])),
        ("f32tof16 O, <x>>, l(0x3FFFFFFF)", [0x3fff, 0, 0, 0]),
        ("dadd O>, v<2>, -v<2, <z, w, x, y>>", doubles([0.1 + 3.5, -3.5 - 0.1])),
        ("dmul O, <z, w>>, |v<2>|, d(0, 0x4000000000000000)", doubles([0.0, 7.0])),
        ("dlt O, <y, w>>, v<2>, d(0, 0)", [0, 0, 0, all]),
        ("dtof O, <z, w>>, v<2>", singles([0.0, 0.0, 0.1, -3.5])),
        ("itod O>, v<3>", doubles([3.0, -2.0])),
    ];
    let mut text = String::from("dxsa.module {\n");
    let mut vectors = json!({"inputs": {"in4": 1}, "outputs": {format!("out{}", cases.len()): 1}});
    for (i, lanes) in inputs.iter().enumerate() {
        text += &format!("dxsa.dcl_input v<{i}>\n");
        vectors["inputs"][format!("in{i}")] = json!([lanes]);
    }
    (0..cases.len()).for_each(|i| text += &format!("dxsa.dcl_output o<{i}>\n"));
    for (i, (instruction, lanes)) in cases.iter().enumerate() {
        text += &format!("dxsa.{}\n", instruction.replace('O', &format!("o<{i}")));
        vectors["outputs"][format!("out{i}")] = json!([lanes]);
    }
    expect(&(text + "}\n"), &vectors);
}

/// `data[0] = exp(data[0])`, beside a count that is left alone and a buffer of integers.
const EXPONENTIAL: &str = r#"spirv.module Logical GLSL450 {
  spirv.GlobalVariable @data bind(0, 0) : !spirv.ptr<!spirv.struct<(f32 [0], i32 [4])>, StorageBuffer>
  spirv.GlobalVariable @counts bind(0, 1) : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
  spirv.func @main() -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(f32 [0], i32 [4])>, StorageBuffer>
    %at = spirv.AccessChain %data[%zero]
      : !spirv.ptr<!spirv.struct<(f32 [0], i32 [4])>, StorageBuffer>, i32 -> !spirv.ptr<f32, StorageBuffer>
    %x = spirv.Load "StorageBuffer" %at : f32
    %y = spirv.GL.Exp %x : f32
    spirv.Store "StorageBuffer" %at, %y : f32
    %counts = spirv.mlir.addressof @counts : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
    %first = spirv.AccessChain %counts[%zero]
      : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>, i32 -> !spirv.ptr<i32, StorageBuffer>
    %count = spirv.Load "StorageBuffer" %first : i32
    spirv.ReturnValue %count : i32
  }
}"#;

#[test]
fn a_vector_file_gives_a_buffer_floats_or_their_bits() {
    let scratch = Scratch::new();
    let run = |init: Value, last: Value| {
        let vectors = json!({
            "inputs": {"in0": 1}, "outputs": {"out0": [2], "out1": 1},
            "memories": {"data": {"init": init, "final": last}, "counts": {"init": [2.0]}},
        });
        scratch.write("exp.json", vectors.to_string());
        shakedown(["sim", &scratch.write("exp.mlir", EXPONENTIAL), "--period", "1000"])
    };
    run(json!([2.0, 9_000_000]), json!([7.389_056, 9_000_000])).succeeds();
    run(json!([2f32.to_bits(), 5]), json!([7.389_058, 5])).succeeds();
    run(json!(["-inf", 5]), json!([0.0, 5])).succeeds();
    run(json!([2.0, 5]), json!([7.4, 5])).exits_with(1).reports("(7.4 as f32)");
    run(json!([2.0, 5]), json!([7.389_056, 6])).exits_with(1);
}

#[test]
fn the_lanes_of_a_float_shader_are_mostly_ordinary_floats() {
    let text = "dxsa.module {\n dxsa.dcl_input v<0>\n dxsa.dcl_output o<0>
                dxsa.mov o<0>, -v<0>\n}";
    let vectors = json!({
        "inputs": {"in0": [[1.5, -2.0, "inf", 1]], "in1": 1},
        "outputs": {"out0": [[-1.5, 2.0, "-inf", 0x8000_0001_u32]], "out1": 1},
    });
    expect(text, &vectors);

    let mut lanes = Vec::new();
    for seed in 0..8 {
        let flags = ["sim", "-", "--json", "--runs", "1", "--seed", &seed.to_string()];
        let tokens = shakedown(flags).stdin(text).succeeds().json()["outputs"]["out0"].take();
        lanes.extend(serde_json::from_value::<Vec<[u32; 4]>>(tokens).unwrap().concat());
    }
    let is_ordinary = |&&lane: &&u32| (0.01..100.0).contains(&f32::from_bits(lane).abs());
    assert!(3 * lanes.iter().filter(is_ordinary).count() > lanes.len());
}
