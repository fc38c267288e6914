//! Split output, the manifest, constraints, assertions and the way to a bitstream.

use serde_json::json;

use super::Built;
use crate::support::{Scratch, read, shakedown, tool};

#[test]
fn split_files_hold_one_module_each_and_compile_from_their_list() {
    let scratch = Scratch::new();
    let folder = scratch.path("rtl");
    let build = shakedown(["build", "tests/data/rtl/structs.mlir", "--split", &folder]).succeeds();
    assert_eq!(build.stdout, "");
    let list = read(scratch.path("rtl/top.f"));
    assert!(list.starts_with("top__types.sv\n") && list.ends_with("\ntop.sv\n"), "{list}");

    // Without a waiver, Verilator insists that each file is named after its one module.
    assert!(list.lines().all(|file| !read(format!("{folder}/{file}")).contains("lint_off")));
    tool("verilator", ["--lint-only", "-Wall", "-F", &scratch.path("rtl/top.f")]).succeeds();
    tool("iverilog", ["-g2012", "-o", "top.vvp", "-f", "top.f"]).inside(&folder).succeeds();
    let script = format!("read_verilog -sv {}; hierarchy -check -top top", list.replace('\n', " "));
    tool("yosys", ["-q", "-p", &script]).inside(&folder).succeeds();
}

#[test]
fn the_manifest_gives_field_layouts_and_memories() {
    let manifest = Built::of("tests/data/rtl/structs.mlir", &[]).manifest;
    let field = |name: &str, low: u32, width: u32, fields| json!({"name": name, "source_name": name, "low": low, "width": width, "fields": fields});
    let inner = json!([field("field0", 9, 4, json!([])), field("field1", 8, 1, json!([]))]);
    let port = json!({
        "name": "nested", "direction": "in", "width": 13,
        "type": "!hw.struct<field0: !hw.struct<field0: i4, field1: i1>, field1: i8>",
        "typedef": "top__nested_t", "data": "nested", "valid": "nested_valid", "ready": "nested_ready",
        "fields": [field("field0", 8, 5, inner), field("field1", 0, 8, json!([]))],
    });
    assert_eq!((&manifest["version"], &manifest["ports"][0]), (&json!(1), &port));

    let memory = &Built::of("tests/data/rtl/external.mlir", &[]).manifest["memories"][0];
    assert_eq!((&memory["size"], &memory["address_width"]), (&json!(300), &json!(9)));
    assert_eq!(memory["stores"][0], json!({"request": "m_st0", "reply": "m_st0_done"}));
}

#[test]
fn a_constraint_is_in_the_language_of_its_extension() {
    let scratch = Scratch::new();
    let constraint = |name: &str, flags: &[&str]| {
        let path = scratch.path(name);
        shakedown(["build", "examples/gcd.mlir", "--constraint", &path]).args(flags).succeeds();
        read(path)
    };
    let period = ["--period", "20"];
    let sdc = "create_clock -name clock -period 20.000 [get_ports {clock}]\n";
    assert_eq!(constraint("a.sdc", &period), sdc);
    assert_eq!(constraint("a.pcf", &period), "set_frequency clock 50.000\n");
    assert_eq!(constraint("a.lpf", &period), "FREQUENCY PORT \"clock\" 50.000 MHZ;\n");
    assert!(constraint("b.xdc", &["--axi-stream"]).ends_with("[get_ports {aclk}]\n"));
}

#[test]
fn no_output_is_written_unless_all_can_be() {
    let scratch = Scratch::new();
    let design = scratch.write("gcd.sv", "earlier");
    let build = || shakedown(["build", "examples/gcd.mlir", "-o", &design, "--manifest"]);
    for unwritable in ["missing/gcd.json", "missing/", "gcd.sv/below", &"n".repeat(300)] {
        build().arg(scratch.path(unwritable)).exits_with(1);
    }
    build().arg(&design).exits_with(2).reports("two outputs");
    assert_eq!(read(&design), "earlier");
}

#[test]
fn assertions_catch_a_producer_that_breaks_the_protocol() {
    let design = "handshake.func @top(%a: i8) -> (i8) { return %a : i8 }";
    let built = Built::from_text(design, &["--assertions", "--buffers", "none"]);
    let run = |misdeed: &str| {
        let bench = format!(
            "module bench; logic clock = 0, reset = 1, a_valid = 0; logic [7:0] a = 0;
             top subject (.clock, .reset, .a, .a_valid, .out0_ready(1'b0));
             always #1 clock = !clock;
             initial begin #2 reset = 0; a_valid = 1; #4 {misdeed}; #4 $finish; end endmodule"
        );
        built.scratch.write("bench.sv", bench);
        built.run("iverilog", &["-g2012", "-o", "bench.vvp", "design.sv", "bench.sv"]);
        built.run("vvp", &["-n", "bench.vvp"])
    };
    run("a = 1").prints("protocol__a: data changed");
    run("a_valid = 0").prints("protocol__a: valid fell");
    assert!(!run("a = 0").stdout.contains("ERROR"));
}

#[test]
fn synthesis_never_sees_an_assertion() {
    let seen = |flags: &[&str]| {
        let built = Built::of("examples/gcd.mlir", flags);
        let text = built.run("verilator", &["-E", "-P", "-DSYNTHESIS", "design.sv"]).stdout;
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(seen(&["--assertions"]), seen(&[]));
}

#[test]
fn the_ice40_example_becomes_a_bitstream_that_shows_divisors() {
    let scratch = Scratch::new();
    let flow = ["examples/ice40/flow.sh", env!("CARGO_BIN_EXE_shakedown"), &scratch.path("")];
    tool("sh", flow).succeeds().prints("PASS at 12");
    tool("iceunpack", ["board.bin", "unpacked.asc"]).inside(scratch.root()).succeeds();

    let bench = r#"module bench; logic clock = 0; logic [4:0] leds;
        board #(.PACE(7)) subject (.clock, .leds);
        always #1 clock = !clock;
        initial begin #128 repeat (8) #256 $write("%0d ", leds); $finish; end endmodule"#;
    let (bench, design) = (scratch.write("bench.sv", bench), scratch.path("gcd.sv"));
    let program = scratch.path("bench.vvp");
    tool("iverilog", ["-g2012", "-o", &program, &design, "examples/ice40/board.sv", &bench])
        .succeeds();
    tool("vvp", ["-n", &program]).succeeds().prints("1 2 3 4 1 6 1 8 ");
}
