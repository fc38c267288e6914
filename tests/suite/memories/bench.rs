//! The RAM that `sim` and `check` put outside a design holds it to the rules.

use serde_json::json;

use crate::support::{Finished, Scratch, shakedown};

const DESIGN: &str = r#"handshake.func @top(%m: memref<5xi16>, %a0: i64) -> i16 attributes {resNames = ["x0"]} {
  %go = join %a0 : i64
  %one = constant %go {value = 1 : index} : index
  %x, %done = extmemory[ld = 1, st = 0] (%m : memref<5xi16>) (%one) {id = 0 : i32} : (index) -> (i16, none)
  return %x : i16
}"#;

/// Right at a latency of 2 when its token is 0. Each other token makes it commit one fault: it takes
/// the data early or late, reads past the end, sets `we` alone, writes twice, or reads under a write.
const RTL: &str = "module top (
  input logic clock, reset, a0_valid, x0_ready, input logic [63:0] a0,
  output logic a0_ready, x0_valid, output logic [15:0] x0,
  output logic m_ram0_en, m_ram0_we, m_ram1_en, m_ram1_we,
  output logic [2:0] m_ram0_addr, m_ram1_addr, output logic [15:0] m_ram0_wdata, m_ram1_wdata,
  input logic [15:0] m_ram0_rdata, m_ram1_rdata);
  logic [3:0] age;
  wire [63:0] mode = a0_valid ? a0 : 0;
  logic [63:0] kept;
  assign a0_ready = 1;
  assign m_ram0_en = a0_valid;
  assign m_ram0_we = mode == 5;
  assign m_ram0_addr = mode == 3 ? 5 : 1;
  assign m_ram1_en = mode == 5 || mode == 6;
  assign m_ram1_we = mode == 4 || m_ram1_en;
  assign m_ram1_addr = 1;
  assign m_ram0_wdata = 8;
  assign m_ram1_wdata = 8;
  always_ff @(posedge clock) begin
    age <= reset ? 0 : {age[2:0], a0_valid};
    if (a0_valid) kept <= a0;
    if (age[kept == 1 ? 0 : kept == 2 ? 2 : 1]) x0 <= m_ram0_rdata;
    x0_valid <= !reset && (age[3] || x0_valid && !x0_ready);
  end
endmodule
";

#[test]
fn each_misuse_of_a_ram_fails_the_run() {
    let scratch = Scratch::new();
    let design = scratch.write("top.mlir", DESIGN);
    let rtl = scratch.write("top.sv", RTL);
    let check = |mode: u32, kind: &str, status| -> Finished {
        let memories = json!({"m": {"init": [0, 8, 0, 0, 0]}});
        let vectors =
            json!({"inputs": {"a0": [mode]}, "outputs": {"x0": [8]}, "memories": memories});
        let vectors = scratch.write("top.json", vectors.to_string());
        let flags =
            ["--rtl", &rtl, "--vectors", &vectors, "--latency=2", "--runs=1", "--memory", kind];
        shakedown(["check", &design]).args(flags).exits_with(status)
    };
    check(0, "dual", 0);
    for (mode, kind, message) in [
        (1, "dual", "the vector file expects 8"),
        (2, "dual", "the vector file expects 8"),
        (3, "dual", "m_ram0: address 5 is out of range: the RAM has 5 words"),
        (4, "dual", "`m_ram1` sets `we` without `en`"),
        (5, "dual", "writes the word that the other port writes"),
        (6, "dual", "the vector file expects 8"),
        (0, "simple-dual", "`m_ram0` loads, but is for stores"),
    ] {
        check(mode, kind, 1).reports(message);
    }
}

#[test]
fn a_deadlock_is_explained_through_the_arbiter() {
    let text = "handshake.func @top(%m: memref<4xindex>, %a: index) -> index {
      %at = arith.andi %a, %x : index
      %x, %done = extmemory[ld = 1, st = 0] (%m : memref<4xindex>) (%at) {id = 0 : i32} : (index) -> (index, none)
      return %x : index
    }";
    let vectors = r#"{"inputs": {"a": [1]}, "outputs": {"out0": [0]}, "memories": {"m": {"init": [0, 0, 0, 0]}}}"#;
    let scratch = Scratch::new();
    let sim = shakedown([
        "sim",
        "-",
        "--memory=dual",
        "--latency=3",
        "--vectors",
        &scratch.write("v.json", vectors),
    ]);
    sim.stdin(text).exits_with(1).reports("deadlock").reports("extmemory");
}
