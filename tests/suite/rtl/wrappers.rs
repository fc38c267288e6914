//! The AXI4-Stream and RAM wrappers.

use super::{Built, bench, vectors_beside};
use crate::support::{python, repository};

const DESIGN: &str = "tests/data/rtl/external.mlir";

#[test]
fn accesses_that_share_a_ram_keep_every_reply() {
    for ports in ["1", "2"] {
        let built = Built::of(DESIGN, &["--ram-ports", ports, "--assertions"]);
        built.is_accepted_and_gives(&vectors_beside(DESIGN));
    }
}

#[test]
fn a_kernel_runs_on_shared_rams() {
    let source = "tests/data/rtl/kernel.mlir";
    for ports in ["1", "2"] {
        let built = Built::of(source, &["--ram-ports", ports]);
        bench::passes(&built, "design.sv", &vectors_beside(source));
    }
}

#[test]
fn block_ram_is_inferred_behind_the_ram_ports() {
    for ports in ["1", "2"] {
        let built = Built::of(DESIGN, &["--ram-ports", ports]);
        let system =
            format!("-DPORTS_{ports} {}", repository("tests/data/rtl/system.sv").display());
        let synthesis = "synth_ice40 -top system -run :map_ffram";
        assert_eq!(built.count_cells(&system, synthesis, "SB_RAM40_4K"), 1);
    }
}

#[test]
fn streams_pass_cocotbext_axi_under_back_pressure() {
    let built = Built::of("tests/data/rtl/structs.mlir", &["--axi-stream", "--assertions"]);
    built.is_accepted_by_every_tool();
    let vectors = repository("tests/data/rtl/structs.json");
    python("tests/axi/streams.py")
        .args([built.scratch.root(), &vectors])
        .succeeds()
        .prints("PASS=1 FAIL=0");
}
