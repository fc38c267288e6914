//! Names are only names: none breaks the RTL or adds to it.

use serde_json::json;

use super::Built;
use crate::support::{Scratch, shakedown};

/// Passes each port through a struct field of the same name, an instance and a buffer.
fn design(function: &str, ports: &[&str]) -> String {
    let quote = |name: &str| {
        let escape = |byte: u8| format!("\\{byte:02X}");
        format!("\"{}\"", name.bytes().map(escape).collect::<String>())
    };
    let each =
        |item: &dyn Fn(usize) -> String| (0..ports.len()).map(item).collect::<Vec<_>>().join(", ");
    let (params, types) = (each(&|i| format!("%p{i}: i8")), each(&|_| "i8".into()));
    let names = each(&|i| quote(ports[i]));
    let fields = each(&|i| format!("{}: i8", quote(ports[i])));
    let (values, count) = (each(&|i| format!("%p{i}")), ports.len());
    let (top, inner) = (quote(function), quote(&format!("{function}*/`inner")));
    format!(
        "!s = !hw.struct<{fields}>
         handshake.func @{inner}({params}) -> (i8) attributes {{argNames = [{names}]}} {{
           %module = hw.struct_create ({values}) : !s
           %unused = buffer [1] seq %module : !s
           %x_valid:{count} = hw.struct_explode %unused : !s
           return %x_valid#0 : i8
         }}
         handshake.func @{top}({params}) -> (i8) attributes {{argNames = [{names}], resNames = [\"x\"]}} {{
           %clock = instance @{inner}({values}) : ({types}) -> (i8)
           return %clock : i8
         }}"
    )
}

#[test]
fn awkward_names_give_a_working_design() {
    let long = "n".repeat(3000);
    let ports = [
        "wire",
        "wire_0",
        "switch",
        "clock",
        "reset",
        "a",
        "a_valid",
        "x",
        "unused",
        "",
        "9",
        "*/ `define",
        "line\nbreak",
        "\"quoted\"",
        "../up",
        "größe",
        "top",
        "top__fork",
        "seq__unused",
        "top__module_t",
        "aclk",
        "process",
        &long,
    ];
    for (function, flags) in [("top", &[][..]), ("module", &["--axi-stream"]), ("../*/\n`x", &[])] {
        let flags = [flags, &["--buffers", "minimal", "--assertions"]].concat();
        let built = Built::from_text(&design(function, &ports), &flags);
        built.is_accepted_by_every_tool();
        if built.manifest["wrapper"].is_null() {
            let ports = built.manifest["ports"].as_array().unwrap();
            let mut vectors = json!({"inputs": {}, "outputs": {}});
            for (position, port) in ports.iter().enumerate() {
                let (side, value) =
                    if port["direction"] == "in" { ("inputs", position) } else { ("outputs", 0) };
                vectors[side][port["name"].as_str().unwrap()] = json!([value + 7]);
            }
            super::bench::passes(&built, "design.sv", &vectors);
        }
    }
}

#[test]
fn a_changed_name_is_reported_and_displaces_no_other() {
    let built = Built::from_text(&design("top", &["wire", "wire_0", "clock", "b c"]), &[]);
    let renamed = [("wire", "wire_1"), ("clock", "clock_0"), ("b c", "b_c")];
    let listed = renamed.map(|(from, to)| json!({"kind": "port", "from": from, "to": to}));
    assert_eq!(built.manifest["renamed"], json!(listed));
    for (_, name) in renamed {
        assert!(built.warnings.contains(&format!("so it is named `{name}`")), "{}", built.warnings);
    }
}

#[test]
fn a_file_name_stays_inside_its_comment() {
    let text = design("top", &["a"]);
    let code = |name: &str| {
        let scratch = Scratch::new();
        let built = Built::of(&scratch.write(name, &text), &[]);
        built.is_accepted_by_every_tool();
        built.text().lines().map(|line| line.split("//").next().unwrap()).collect::<String>()
    };
    assert_eq!(code("verilator lint_off\nwire x; `y synopsys translate_off.mlir"), code("a.mlir"));
}

#[test]
fn a_function_name_never_leaves_the_output_folder() {
    let scratch = Scratch::new();
    let source = scratch.write("in/design.mlir", design("../../escape", &["a"]));
    shakedown(["build", &source, "--split", &scratch.path("out/deep")]).succeeds();
    let count = |folder: &str| scratch.root().join(folder).read_dir().unwrap().count();
    assert_eq!((count(""), count("out")), (2, 1));
    assert!(scratch.root().join("out/deep/______escape.sv").exists());
}

#[test]
fn two_designs_compile_together() {
    let [first, second] =
        ["a", "a_seq"].map(|top| Built::from_text(&design(top, &["p", "q"]), &[]));
    first.scratch.write("second.sv", second.text());
    first.run_silently("iverilog", &["-g2012", "-o", "both.vvp", "design.sv", "second.sv"]);
    first.run_silently(
        "verilator",
        &["--lint-only", "-Wall", "-Wno-MULTITOP", "design.sv", "second.sv"],
    );
}

/// The instance is named after its result, and the cell after its operand, which is the same wire.
#[test]
fn a_function_may_have_the_name_of_a_cell() {
    let text = "handshake.func @branch(%p: i8) -> (i8) { return %p : i8 }
        handshake.func @top(%a: i8, %c: i1) -> (i8, i8) {
          %x = instance @branch(%a) : (i8) -> (i8)
          %t, %f = cond_br %c, %x : i8
          return %t, %f : i8, i8
        }";
    let built = Built::from_text(text, &[]);
    assert!(built.text().contains(" branch__x (") && built.text().contains(" own_branch__x ("));
    built.is_accepted_by_every_tool();
}

#[test]
fn an_outside_module_keeps_its_name_even_if_a_cell_would_have_it() {
    let text = "handshake.func private @top__fork(i8) -> (i8) attributes {argNames = [\"p\"], resNames = [\"q\"]}
        handshake.func @top(%a: i8) -> (i8, i8) {
          %x = instance @top__fork(%a) : (i8) -> (i8)
          return %x, %a : i8, i8
        }";
    let built = Built::from_text(text, &[]);
    assert_eq!(built.manifest["outside_modules"], json!(["top__fork"]));
    let outside = "module top__fork (
          input logic clock, reset, p_valid, q_ready, input logic [7:0] p,
          output logic p_ready, q_valid, output logic [7:0] q);
          assign {q, q_valid} = {~p, p_valid};
          assign p_ready = q_ready;
        endmodule\n";
    built.scratch.write("whole.sv", built.text() + outside);
    let vectors = json!({"inputs": {"a": [1, 2]}, "outputs": {"out0": [254, 253], "out1": [1, 2]}});
    super::bench::passes(&built, "whole.sv", &vectors);
}

#[test]
fn a_changed_outside_module_displaces_no_other() {
    for (first, second, plain) in [("a.b", "a_b", "z"), ("a_b", "a.b", "y")] {
        let design = format!(
            r#"handshake.func private @"{first}"(i8) -> i8
               handshake.func private @"{second}"(i8) -> i8
               handshake.func @top(%x: i8) -> i8 {{
                 %y = handshake.instance @"{first}"(%x) : (i8) -> i8
                 %z = handshake.instance @"{second}"(%y) : (i8) -> i8
                 return %z : i8
               }}"#
        );
        let built = shakedown(["build", "-"]).stdin(design).succeeds();
        built.prints(&format!("  a_b a_b__{plain} (")).reports("so it is named `a_b_0`");
    }
}

#[test]
fn the_manifest_has_the_interrupt_line_under_its_changed_name() {
    let built = Built::from_text("func.func @irq() { return }", &["--axi-lite"]);
    assert_eq!(built.manifest["control"]["interrupt"], "irq_0");
}
