//! The RTL can be read and debugged: its signals say what they hold or guard, and none is dead.

use serde_json::json;

use crate::support::{Scratch, shakedown, working_designs};

const UPDATES: &str = "tests/data/report/updates.mlir";

fn rtl(arguments: &[&str]) -> String {
    shakedown(["build", "-o", "-"]).args(arguments).succeeds().stdout
}

/// The signals that the text declares.
fn signals(text: &str) -> Vec<&str> {
    let declarations = text.lines().filter_map(|line| line.trim().strip_prefix("logic "));
    let words = declarations.flat_map(|line| line.split([' ', ',', ';']));
    words.filter(|word| word.starts_with(|first: char| first.is_alphabetic())).collect()
}

#[test]
fn no_signal_of_a_kernel_is_named_for_its_operator_alone_or_is_dead() {
    let nameless =
        ["value", "unread", "ori", "andi", "xori", "addi", "muli", "cmpi", "select", "extract"];
    for design in working_designs("examples/kernels") {
        for memory in ["channels", "single"] {
            let text = rtl(&[design.to_str().unwrap(), "--memory", memory]);
            let all = signals(&text);
            assert!(all.len() > 10 && !text.contains("// sink"), "{design:?}");
            for signal in all {
                let first = signal.split('_').next().unwrap();
                assert!(!nameless.contains(&first) && first != "extmemory", "{design:?}: {signal}");
            }
        }
    }
}

#[test]
fn an_axi_manager_has_no_channel_that_only_a_sink_takes() {
    let text = rtl(&["examples/kernels/fir.mlir", "--memory", "axi"]);
    assert!(text.contains("axi_manager") && !text.contains("// sink"), "{text}");
}

#[test]
fn a_stall_says_what_it_guards() {
    let text = rtl(&[UPDATES, "--period", "8", "--named-ports"]);
    assert!(text.contains("assign wait_for_same_address_in_cells_s"), "{text}");
    let text = rtl(&["examples/series.mlir", "--period", "8"]);
    assert!(
        text.contains("assign wait_for_interval_s") || text.contains("assign wait_for_power_s")
    );
}

#[test]
fn registers_take_the_names_of_c_variables() {
    let scratch = Scratch::new();
    let program = "unsigned top(const unsigned samples[64], unsigned seed) {
          unsigned checksum = seed;
          for (int index = 0; index < 64; index++) checksum = (checksum >> 3) ^ samples[index];
          return checksum;
        }";
    let text = rtl(&[&scratch.write("sum.c", program)]);
    let has_register = |name: &str| {
        signals(&text).iter().any(|signal| signal.starts_with(name) && signal.ends_with("_q"))
    };
    assert!(has_register("checksum_s") && has_register("index_s"), "{text}");
}

#[test]
fn a_kernels_ports_take_its_arguments_names_on_request() {
    let flags = [UPDATES, "--named-ports", "--memory", "cells=dual"];
    let text = rtl(&flags);
    for port in ["cells_ram0_addr", "key_ld0_addr", "by_valid", "start_valid", "done_ready"] {
        assert!(text.contains(&format!(" {port}")), "no {port} in {text}");
    }
    assert!(!text.contains("in0") && rtl(&[UPDATES]).contains("in2_valid"));

    let (scratch, ramp) = (Scratch::new(), |length: u32| Vec::from_iter(0..length));
    let vectors = json!({"inputs": {"by": [3], "start": 1}, "memories": {"key": {"init": ramp(64)}, "cells": {"init": ramp(256)}}});
    let vectors = scratch.write("named.json", vectors.to_string());
    let run = shakedown(["sim", "--json", "--vectors", &vectors]).args(flags).succeeds().json();
    assert_eq!(run["memories"]["cells"][2], 12);

    let kernel = "func.func @top(%open: memref<?xi8>, %0: index) -> i8 {
          %v = memref.load %open[%0] : memref<?xi8>
          return %v : i8
        }";
    let text = rtl(&[&scratch.write("open.mlir", kernel), "--named-ports", "--size", "open=8"]);
    assert!(["[2:0] open_ld0_addr", " in1_valid", "[7:0] result"].iter().all(|p| text.contains(p)));
}
