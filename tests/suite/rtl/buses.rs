//! The AXI buses and `--reset-state`, as other tools and cocotbext-axi see them.

use serde_json::json;

use super::{Built, vectors_beside};
use crate::support::{Scratch, python, repository, shakedown, tool};

const FRAMES: &str = "tests/data/buses/frames.c";

#[track_caller]
fn passes_in_cocotb(built: &Built, bench: &str, tests: u32) {
    built.is_accepted_by_every_tool();
    let run = python(bench).arg(built.scratch.root());
    run.succeeds().prints(&format!("PASS={tests} FAIL=0"));
}

#[test]
fn a_host_in_c_sets_the_registers_and_finds_the_result_in_memory() {
    let folder = Scratch::new();
    let header = format!("--header={}", folder.path("amplify.h"));
    let flags = ["--memory=axi", "--axi-lite", "--axi-stream", "--assertions", &header];
    let built = Built::of("examples/soc/amplify.c", &flags);
    tool(
        "cc",
        ["-std=c99", "-Wall", "-Werror", "-shared", "-fPIC", "-o", &built.scratch.path("host.so")],
    )
    .args(["-I".as_ref(), folder.root(), &repository("examples/soc/host.c")])
    .succeeds();
    passes_in_cocotb(&built, "tests/axi/soc.py", 5);

    let base =
        json!({"name": "samples_base", "kind": "base", "offset": 0x14, "width": 32, "bits": []});
    assert_eq!(built.manifest["control"]["registers"][3], base);
    let manager = json!({
        "prefix": "m_axi_samples", "address_width": 32, "data_width": 32, "element_bytes": 2,
        "longest_burst": 16, "base": "samples_base", "error": null,
    });
    assert_eq!(
        (&built.manifest["memories"][0]["axi"], &built.manifest["ports"]),
        (&manager, &json!([]))
    );
}

#[test]
fn fields_become_tlast_tkeep_and_tuser_only_on_request() {
    let source = "tests/data/buses/packets.mlir";
    passes_in_cocotb(
        &Built::of(source, &["--axi-stream", "--axi-sidebands"]),
        "tests/axi/packets.py",
        1,
    );
    assert!(!Built::of(source, &["--axi-stream"]).text().contains("tlast"));
}

#[test]
fn a_streamed_memory_is_a_packet_and_reset_restores_every_variable() {
    let flags =
        ["--memory=stream", "--axi-stream", "--axi-sidebands", "--reset-state", "--assertions"];
    let built = Built::of(FRAMES, &flags);
    assert!(!built.text().contains("initial") && Built::of(FRAMES, &[]).text().contains("initial"));
    passes_in_cocotb(&built, "tests/axi/frames.py", 1);
}

#[test]
fn a_graphs_memory_needs_no_initial() {
    let source = "tests/data/rtl/memory.mlir";
    let built = Built::of(source, &["--reset-state", "--buffers=minimal"]);
    assert!(!built.text().contains("initial"));
    built.is_accepted_and_gives(&vectors_beside(source));
}

#[test]
fn a_channel_may_lead_from_a_bus_straight_back_to_it() {
    let returned = "handshake.func @top(%a: i8) -> i8 { return %a : i8 }";
    let chased = "handshake.func @top(%m: memref<4xindex>, %i: index) -> index {
      %p, %d, %x, %y = extmemory[ld = 2, st = 0] (%m : memref<4xindex>) (%i, %p) {id = 0 : i32}
        : (index, index) -> (index, index, none, none)
      return %d : index
    }";
    for (design, bus) in [(returned, "--axi-lite"), (chased, "--memory=axi")] {
        let flags = [bus, "--buffers=minimal"];
        Built::from_text(design, &flags).is_accepted_by_every_tool();
        shakedown(["sim", "-"]).args(flags).stdin(design).succeeds().prints("passed");
    }
}
