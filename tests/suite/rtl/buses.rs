//! The AXI buses and `--reset-state`, as other tools and cocotbext-axi see them.

use serde_json::json;

use super::{Built, vectors_beside};
use crate::support::{Scratch, python, repository, tool};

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
