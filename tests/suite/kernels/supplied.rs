//! Calls of functions without a body, which are modules that the user supplies.

use serde_json::json;

use crate::support::{Scratch, read, repository, shakedown};

const EXAMPLE: &str = "tests/data/supplied/gain.mlir";
const MODULE: &str = "tests/data/supplied/scale.sv";

fn cycles(text: &str) -> u64 {
    let run = shakedown(["check", "-", "--with", MODULE, "--json", "--runs", "3", "--vectors"]);
    let run = run.arg("tests/data/supplied/gain.json").stdin(text).succeeds();
    run.json()["designs"][0]["cycles"].as_u64().unwrap()
}

#[test]
fn a_loop_keeps_its_rate_up_to_the_stated_latency_and_is_right_at_any() {
    let text = read(repository(EXAMPLE));
    let [stated, too_low] =
        [text.clone(), text.replace("latency = 3", "latency = 0")].map(|text| cycles(&text));
    assert!(stated < 32 + 12 && too_low > 48, "{stated} and {too_low} cycles for 32 elements");
}

#[test]
fn printed_forms_keep_the_module() {
    let built = shakedown(["build", EXAMPLE]).succeeds().prints("scale ").stdout;
    assert!(!built.contains("module scale"));
    for passes in ["prepare-kernels", "lower-kernels"] {
        let printed = shakedown(["opt", EXAMPLE, "--passes", passes]).succeeds().stdout;
        shakedown(["build", "-"]).stdin(printed).succeeds().prints("scale ");
    }
    shakedown(["sim", EXAMPLE]).exits_with(1).reports("--with");
}

/// `count` answers in the cycle of its arguments, and adds each to its total.
#[test]
fn calls_reach_a_module_with_state_in_the_order_of_the_source() {
    let scratch = Scratch::new();
    let source = "func.func private @count(index) -> (index, i1)
      func.func private @unused(memref<*xf32>)
      func.func private @twice(%x: index) -> index {
        %a:2 = call @count(%x) : (index) -> (index, i1)
        %b:2 = call @count(%x) : (index) -> (index, i1)
        return %b#0 : index
      }
      func.func @top(%n: index) -> index {
        %c0 = arith.constant 0 : index
        %minus = arith.constant -20 : index
        affine.for %i = 0 to %n {
          %a:2 = func.call @count(%i) : (index) -> (index, i1)
          scf.if %a#1 { %b = func.call @twice(%minus) : (index) -> index }
        }
        %total:2 = call @count(%c0) : (index) -> (index, i1)
        return %total#0 : index
      }";
    let module = "module count(input logic clock, reset,
        input logic [15:0] in0, input logic in0_valid, output logic in0_ready,
        input logic in1_valid, output logic in1_ready,
        output logic [15:0] out0, output logic out0_valid, input logic out0_ready,
        output logic out1, output logic out1_valid, input logic out1_ready,
        output logic out2_valid, input logic out2_ready);
      logic [15:0] total;
      assign {out0, out1} = {total + in0, in0[0]};
      assign {out0_valid, out1_valid, out2_valid} = {3{in0_valid && in1_valid}};
      assign {in0_ready, in1_ready} = {2{out0_valid && out0_ready && out1_ready && out2_ready}};
      always_ff @(posedge clock) if (reset) total <= 0; else if (in0_ready) total <= out0;
    endmodule";
    let vectors = json!({"inputs": {"in0": [3, 0, 5], "in1": 3}, "outputs": {"out0": [-37, -37, -107], "out1": 3}});
    scratch.write("top.json", vectors.to_string());
    let files = [scratch.write("top.mlir", source), scratch.write("count.sv", module)];
    shakedown(["check", &files[0], "--with", &files[1], "--index-width", "16"]).succeeds();
}

#[test]
fn a_graph_and_its_kernel_may_both_use_modules_of_any_signature() {
    let source = "func.func private @tick()
      func.func private @mix(f32, vector<2xi8>) -> vector<2xi8>
      func.func @kernel(%a: f32, %v: vector<2xi8>) -> vector<2xi8> {
        call @tick() : () -> ()
        %r = call @mix(%a, %v) : (f32, vector<2xi8>) -> vector<2xi8>
        return %r : vector<2xi8>
      }
      handshake.func @top(%a: f32, %v: tuple<i8, i8>, %go: none) -> (tuple<i8, i8>, none) {
        %r:2 = instance @kernel(%a, %v, %go) : (f32, tuple<i8, i8>, none) -> (tuple<i8, i8>, none)
        %done = instance @tick(%r#1) : (none) -> none
        return %r#0, %done : tuple<i8, i8>, none
      }";
    let built = shakedown(["build", "-"]).stdin(source).succeeds().stdout;
    let instances = |name| built.lines().filter(|line| line.trim().starts_with(name)).count();
    assert_eq!(["tick ", "mix "].map(instances), [2, 1]);
    shakedown(["sim", "-"]).stdin(source).exits_with(1).reports("is an outside module");
}
