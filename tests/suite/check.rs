//! `check` on suites, on given RTL and with outside modules.

use serde_json::json;

use crate::support::mlir::LONG_LOOP;
use crate::support::{Run, Scratch, read, shakedown, tool, working_designs};

const GCD: &str = "examples/gcd.mlir";
const INCREMENT: &str = "handshake.func @increment(%a: i8) -> i8 attributes {resNames = [\"b\"]} {
  %one = arith.constant 1 : i8
  %b = arith.addi %a, %one : i8
  return %b : i8
}";

#[test]
fn every_example_passes() {
    let examples = working_designs("examples");
    let closing = format!("{} passed, 0 failed", examples.len());
    shakedown(["check"]).args(examples).succeeds().prints(&closing);
}

/// A folder with a design that passes, one that fails and one that is refused. The copies keep
/// their file name, and so share one compiled model.
fn mixed_suite() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a <&\"' wrong/same.mlir", INCREMENT);
    scratch.write("a <&\"' wrong/same.json", r#"{"inputs": {"a": [1]}, "outputs": {"b": [3]}}"#);
    scratch.write("b refused.mlir", "\u{1}\u{fffe}]]>");
    scratch.write("c/random/same.mlir", INCREMENT);
    scratch.write(".hidden/ignored.mlir", "oops");
    scratch
}

#[test]
fn a_suite_goes_on_after_a_failure_and_reports_all() {
    let suite = mixed_suite();
    let run = shakedown(["check", ".", "--junit", "junit.xml"]).inside(suite.root());
    let finished = run.exits_with(1).prints("1 passed, 2 failed").reports("b refused.mlir:1:1");

    let junit = read(suite.path("junit.xml"));
    assert!(junit.contains(r#"failures="1""#) && junit.contains(r#"errors="1""#), "{junit}");
    assert_eq!(junit.matches("<testcase ").count(), 3);
    assert!(
        junit.contains("a &lt;&amp;&quot;") && !junit.contains(['\u{1}', '\u{fffe}']),
        "{junit}"
    );

    let repeat = finished.stderr.lines().find_map(|line| line.strip_prefix("to repeat: shakedown"));
    let script = format!("\"$0\" {}", repeat.unwrap());
    let again = tool("sh", ["-c", &script, env!("CARGO_BIN_EXE_shakedown")]).inside(suite.root());
    again.exits_with(1).reports(finished.stderr.lines().next().unwrap());
}

#[test]
fn shards_cover_each_file_once() {
    let suite = mixed_suite();
    let files = |flags: &[&str]| -> Vec<String> {
        let json =
            shakedown(["check", ".", "--json"]).args(flags).inside(suite.root()).finish().json();
        json["designs"].as_array().unwrap().iter().map(|each| each["file"].to_string()).collect()
    };
    let mut sharded = [files(&["--shard=1/2"]), files(&["--shard=2/2"])].concat();
    sharded.sort();
    assert_eq!((sharded.len(), &sharded), (3, &files(&[])));
    shakedown(["check", ".", "--shard=4/4"]).inside(suite.root()).succeeds().prints("0 passed");
}

#[test]
fn a_folder_without_designs_does_not_pass() {
    shakedown(["check"]).arg(Scratch::new().root()).exits_with(1).reports("no .mlir file");
}

#[test]
fn c_beside_mlir_is_a_design_only_with_vectors_of_its_own() {
    let scratch = Scratch::new();
    scratch.write("same.mlir", INCREMENT);
    scratch.write("same.json", r#"{"inputs": {"a": [1]}, "outputs": {"b": [2]}}"#);
    scratch.write("same.c", "char increment(char a) { return a + 1; }");
    scratch.write("bench/main.cpp", "#include \"Vincrement.h\"");
    let check = || shakedown(["check", "."]).inside(scratch.root());
    check().succeeds().reports("left out (2)");
    scratch.write("other.c", "no C at all");
    scratch.write("other.json", "{}");
    check().exits_with(1).prints("1 passed, 1 failed");
}

#[test]
fn what_no_run_exercised_is_listed() {
    let equal = r#"{"inputs": {"pair": [[4, 4]]}, "outputs": {"divisor": [4]}}"#;
    let run = shakedown(["check", GCD, "--vectors", "-"]).stdin(equal);
    run.succeeds().prints("no run exercised").prints("true side");
}

#[test]
fn names_that_mean_something_to_a_tool_are_only_names() {
    let scratch = Scratch::new();
    let source = r#"handshake.func @"dut"(%a: i8, %b: i8, %c: none) -> (i8, none)
        attributes {argNames = ["class", "probe", "*/ `x \" \0A"], resNames = ["pin0", "sample"]} {
      %drive = arith.addi %a, %b : i8
      return %drive, %c : i8, none
    }"#;
    let file = scratch.write("-a \"b\" $(c) `d` */ \n.mlir", source);
    let temporary = scratch.write("tmp 'with' $spaces/keep", "");
    let run = shakedown(["check", &file]).env("TMPDIR", temporary.trim_end_matches("keep"));
    run.succeeds().reports("warning");
}

/// A module with the ports of `INCREMENT`, but for the width of `b`.
fn module(width: u32, body: &str) -> String {
    format!(
        "module increment (input clock, reset, input [7:0] a, input a_valid, output a_ready,
                           output [{width}-1:0] b, output b_valid, input b_ready);
           assign a_ready = b_ready;
           {body}
         endmodule"
    )
}

fn check_rtl(scratch: &Scratch, text: &str) -> Run {
    let file = scratch.write("my $rtl/by hand.sv", text);
    shakedown(["check", "-", "--rtl", &file]).stdin(INCREMENT)
}

#[test]
fn given_rtl_is_judged_at_its_ports() {
    let scratch = Scratch::new();
    let cases = [
        ("assign b = a + 1; assign b_valid = a_valid && b_ready;", "valid waits for ready"),
        ("assign b = a + 8'(b_ready); assign b_valid = a_valid;", "data changed"),
        (
            "assign b = a + 1; assign b_valid = a_valid; always @(posedge clock) if (a_valid) $finish;",
            "by hand.sv:4: Verilog $finish",
        ),
    ];
    for (body, message) in cases {
        check_rtl(&scratch, &module(8, body)).exits_with(1).reports(message).reports("--rtl=");
    }
}

#[test]
fn a_valid_that_waits_for_ready_through_a_register_is_found() {
    let text = "module increment (input clock, reset, input [7:0] a, input a_valid, output a_ready,
                                  output [7:0] b, output b_valid, input b_ready);
                  logic was_ready;
                  always @(posedge clock) was_ready <= !reset && (was_ready || b_ready);
                  assign b = a + 1, b_valid = a_valid && was_ready, a_ready = b_valid && b_ready;
                endmodule";
    let scratch = Scratch::new();
    check_rtl(&scratch, text).exits_with(1).reports("if a valid waits for ready");
    check_rtl(&scratch, text).args(["--stall", "30"]).succeeds();
}

#[test]
fn a_change_in_an_included_file_is_seen() {
    let scratch = Scratch::new();
    let text =
        module(8, "`include \"sum.svh\"\nassign b_valid = a_valid; initial $display(\"noise\");");
    scratch.write("my $rtl/sum.svh", "assign b = a + 1;");
    assert_eq!(check_rtl(&scratch, &text).arg("--json").succeeds().json()["passed"], true);
    scratch.write("my $rtl/sum.svh", "assign b = a + 2;");
    let json = check_rtl(&scratch, &text).arg("--json").exits_with(1).json();
    assert_eq!(json["designs"][0]["failure"]["kind"], "wrong_token");
}

#[test]
fn given_rtl_that_does_not_fit_is_refused() {
    let scratch = Scratch::new();
    let cases = [
        (module(8, "assign = ;"), "by hand.sv:4"),
        (module(9, ""), "'b'"),
        (module(8, "").replace("b_valid", "valid"), "b_valid"),
        (module(8, "").replace("increment", "other"), "increment"),
    ];
    for (text, message) in cases {
        check_rtl(&scratch, &text).exits_with(1).reports(message);
    }
    shakedown(["check", GCD, "--rtl", "missing.sv"])
        .exits_with(1)
        .reports("cannot read missing.sv");
}

#[test]
fn outside_modules_come_from_with() {
    let scratch = Scratch::new();
    let source = r#"
      handshake.func private @increment(i8) -> i8 attributes {argNames = ["a"], resNames = ["b"]}
      handshake.func @top(%x: i8) -> i8 {
        %y = instance @increment(%x) : (i8) -> i8
        %z = instance @increment(%y) : (i8) -> i8
        %held = buffer [1] seq %z : i8
        return %held : i8
      }"#;
    let design = scratch.write("top.mlir", source);
    let outside =
        scratch.write("outside.sv", module(8, "assign b = a + 1; assign b_valid = a_valid;"));
    let expect = |last: u8| {
        let vectors =
            format!(r#"{{"inputs": {{"x": [1, 255]}}, "outputs": {{"out0": [3, {last}]}}}}"#);
        scratch.write("top.json", vectors);
    };
    expect(1);
    shakedown(["check", &design]).exits_with(1).reports("--with");
    shakedown(["check", &design, "--with", &outside]).succeeds();
    expect(2);
    shakedown(["check", &design, "--with", &outside]).exits_with(1).reports("out0");

    // The emitted part's assertions watch the channels that an outside module drives.
    scratch.write("outside.sv", module(8, "assign b = a + 8'(b_ready); assign b_valid = a_valid;"));
    let enough_to_stall = json!({"inputs": {"x": vec![1; 30]}, "outputs": {"out0": vec![3; 30]}});
    scratch.write("top.json", enough_to_stall.to_string());
    shakedown(["check", &design, "--with", &outside]).exits_with(1).reports("the RTL stopped");
}

/// Two outside modules in folders of their own. `bodies` set `b`, which is due to be 1 and 2.
fn check_two_folders(scratch: &Scratch, bodies: [&str; 2]) -> Run {
    let source = r#"
      handshake.func private @one(i8) -> i8 attributes {argNames = ["a"], resNames = ["b"]}
      handshake.func private @two(i8) -> i8 attributes {argNames = ["a"], resNames = ["b"]}
      handshake.func @top(%x: i8) -> (i8, i8) {
        %y = instance @one(%x) : (i8) -> i8
        %z = instance @two(%x) : (i8) -> i8
        return %y, %z : i8, i8
      }"#;
    scratch.write("top.mlir", source);
    scratch.write("top.json", r#"{"inputs": {"x": [0]}, "outputs": {"out0": [1], "out1": [2]}}"#);
    let files = ["one/one.sv", "t\"w\\o %s/two.sv"];
    for ((file, name), body) in files.into_iter().zip(["one", "two"]).zip(bodies) {
        let text = module(8, &format!("assign b_valid = a_valid;\n{body}"));
        scratch.write(file, text.replace("increment", name));
    }
    shakedown(["check", "top.mlir", "--with", files[0], "--with", files[1]]).inside(scratch.root())
}

#[test]
fn each_given_file_includes_from_its_own_folder_first() {
    let scratch = Scratch::new();
    scratch.write("one/outer.svh", "`include \"step.svh\"\n`define SUM(x, y = STEP) x + \\\n y\n");
    scratch.write("one/step.svh", "localparam STEP = 1;");
    scratch.write("one/shared.svh", "localparam ZERO = 0;");
    scratch.write("t\"w\\o %s/outer.svh", "`include \"step.svh\"\n`include \"shared.svh\"");
    scratch.write("t\"w\\o %s/step.svh", "localparam STEP = 2;");
    let bodies = ["`SUM(a)", "`SUM(a) + ZERO"];
    let [one, two] = bodies.map(|sum| format!("`include \"outer.svh\"\nassign b = {sum};"));
    check_two_folders(&scratch, [&one, &two]).succeeds();
}

#[test]
fn a_memory_file_is_found_beside_the_header_that_reads_it() {
    let scratch = Scratch::new();
    let header = r#"logic [7:0] rom[1]; initial $readmemh("rom.hex", rom); assign b = rom[0];"#;
    scratch.write("one/tables/rom.svh", header);
    scratch.write("one/tables/rom.hex", "01\n");
    // The second has no file beside its header, so that beside the module is taken.
    scratch.write("t\"w\\o %s/tables/rom.svh", header);
    scratch.write("t\"w\\o %s/rom.hex", "02\n");
    let run = check_two_folders(&scratch, ["`include \"tables/rom.svh\"\n"; 2]).succeeds();
    assert_eq!(run.stderr, "");
}

#[test]
fn a_memory_file_is_found_beside_its_module_or_reported() {
    let scratch = Scratch::new();
    let bodies = [
        r#"logic [7:0] rom[1]; initial $readmemh("rom.hex", rom); assign b = rom[0];"#,
        r#"localparam [127:0] FILE = "rom.hex";
           logic [7:0] rom[1]; initial $readmemb(FILE, rom, 0); assign b = rom[0];"#,
    ];
    let check = || check_two_folders(&scratch, bodies);
    check().exits_with(1).reports("rom.hex: $readmem file not found");
    scratch.write("one/rom.hex", "01\n");
    scratch.write("t\"w\\o %s/rom.hex", "10\n");
    assert_eq!(check().succeeds().stderr, "");
    scratch.write("rom.hex", "01\n");
    check().exits_with(1).reports("takes the file in the working folder");
}

#[test]
fn given_rtl_gets_as_many_runs_as_a_fresh_build() {
    let scratch = Scratch::new();
    let (design, rtl) = (scratch.write("same.mlir", INCREMENT), scratch.path("same.sv"));
    shakedown(["build", &design, "-o", &rtl]).succeeds();
    let runs = |flags: &[&str]| {
        let json = shakedown(["check", &design, "--json"]).args(flags).succeeds().json();
        json["designs"][0]["runs"].as_array().unwrap().len()
    };
    assert_eq!([runs(&[]), runs(&["--rtl", &rtl]), runs(&["--runs", "70"])], [64, 64, 70]);
}

#[test]
fn slow_rtl_gets_as_many_runs_too() {
    let slow = "module increment (input clock, reset, input [7:0] a, input a_valid, output a_ready,
                                  output [7:0] b, output b_valid, input b_ready);
        logic [8:0] waited;
        always @(posedge clock)
          waited <= reset || a_ready ? 0 : waited + 9'(a_valid && waited < 200);
        assign b = a + 1;
        assign b_valid = a_valid && waited == 200;
        assign a_ready = b_valid && b_ready;
      endmodule";
    let json = check_rtl(&Scratch::new(), slow).arg("--json").succeeds().json();
    assert_eq!(json["designs"][0]["runs"].as_array().unwrap().len(), 64);
}

#[test]
fn a_fault_that_needs_a_long_stall_is_caught_and_repeated() {
    let scratch = Scratch::new();
    let wrong_after_waiting = "logic [7:0] waited;
        always @(posedge clock) waited <= reset || b_ready ? 0 : waited + 8'(a_valid && waited < 99);
        assign b = a + 1; assign b_valid = a_valid && waited < 99;";
    let text = module(8, wrong_after_waiting);
    check_rtl(&scratch, &text).args(["--stall", "70"]).succeeds();
    let json = check_rtl(&scratch, &text).arg("--json").exits_with(1).json();
    let repeat = json["designs"][0]["repeat"].as_str().unwrap();
    let flags = &repeat[repeat.find("--seed").unwrap()..];
    assert!(flags.contains("--pauses"), "{repeat}");
    let message = json["designs"][0]["failure"]["message"].as_str().unwrap();
    check_rtl(&scratch, &text).args(flags.split(' ')).exits_with(1).reports(message);
}

#[test]
fn a_token_that_given_rtl_loses_in_a_race_is_missed() {
    let scratch = Scratch::new();
    let source = "handshake.func @top(%a: i8, %b: i8) -> i8 {
      %x = merge %a, %b : i8
      return %x : i8
    }";
    let (design, right) = (scratch.write("top.mlir", source), scratch.path("right.sv"));
    shakedown(["build", &design, "--buffers", "all", "-o", &right]).succeeds();
    shakedown(["check", &design, "--rtl", &right]).succeeds();

    let takes_both_and_keeps_one = "module top (
          input clock, reset, input [7:0] a, b, input a_valid, b_valid, output a_ready, b_ready,
          output logic [7:0] out0, output logic out0_valid, input out0_ready);
        assign a_ready = !out0_valid, b_ready = !out0_valid;
        always @(posedge clock) begin
          out0_valid <= !reset && (out0_valid ? !out0_ready : a_valid || b_valid);
          if (!out0_valid) out0 <= a_valid ? a : b;
        end
      endmodule";
    let wrong = scratch.write("wrong.sv", takes_both_and_keeps_one);
    let check = || shakedown(["check", &design, "--rtl", &wrong]);
    check().exits_with(1).reports("tokens that the source gives");
    let vectors = scratch.write("both.json", r#"{"inputs": {"a": [1, 2], "b": [3, 4]}}"#);
    check().args(["--vectors", &vectors, "--runs", "1"]).exits_with(1).reports("2 of the 4 tokens");
}

#[test]
fn the_stores_of_given_rtl_are_compared_with_those_of_a_printed_pipeline() {
    let kernel = |op: &str| {
        format!(
            "func.func @top(%m: memref<4xi8>, %v: i8) {{
              %first = arith.constant 0 : index
              %x = arith.{op} %v, %v : i8
              memref.store %x, %m[%first] : memref<4xi8>
              return
            }}"
        )
    };
    let lowered = shakedown(["opt", "-", "--passes", "lower-kernels"]).stdin(kernel("addi"));
    let scratch = Scratch::new();
    let design = scratch.write("top.mlir", lowered.succeeds().stdout);
    let check = |op: &str| {
        let rtl = scratch.path(&format!("{op}.sv"));
        shakedown(["build", "-", "-o", &rtl]).stdin(kernel(op)).succeeds();
        shakedown(["check", &design, "--rtl", &rtl, "--runs", "4"])
    };
    check("addi").succeeds();
    check("muli").exits_with(1).reports("element 0 of memory `in0`");
}

#[test]
fn given_rtl_may_be_silent_for_as_long_as_a_call_of_a_vector_file_takes() {
    const TRIPS: u32 = 1_100_000;
    let scratch = Scratch::new();
    let (design, rtl) = (scratch.write("top.mlir", LONG_LOOP), scratch.path("top.sv"));
    shakedown(["build", &design, "-o", &rtl]).succeeds();
    let due = (0..TRIPS).fold(0, |s, i| (s >> 1) ^ i);
    let vectors =
        json!({"inputs": {"in0": [TRIPS], "in1": 1}, "outputs": {"out0": [due], "out1": 1}});
    scratch.write("top.json", vectors.to_string());
    shakedown(["check", &design, "--rtl", &rtl, "--runs", "1"]).succeeds();
}
