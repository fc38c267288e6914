//! The emitted SystemVerilog, as other tools see it.

mod bench;
mod buses;
mod flows;
mod names;
mod operators;
mod proofs;
mod rams;
mod signals;
mod wrappers;

use serde_json::Value;

use crate::support::{Finished, Scratch, read, shakedown, tool, working_designs};

/// A design as `build` wrote it, in `design.sv`.
struct Built {
    scratch: Scratch,
    manifest: Value,
    warnings: String,
}

impl Built {
    #[track_caller]
    fn of(source: &str, flags: &[&str]) -> Self {
        let scratch = Scratch::new();
        let (design, manifest) = (scratch.path("design.sv"), scratch.path("design.json"));
        let build = shakedown(["build", source, "-o", &design, "--manifest", &manifest]);
        let warnings = build.args(flags).succeeds().stderr;
        Self { manifest: serde_json::from_str(&read(manifest)).unwrap(), scratch, warnings }
    }

    #[track_caller]
    fn from_text(text: &str, flags: &[&str]) -> Self {
        Self::of(&Scratch::new().write("design.mlir", text), flags)
    }

    fn text(&self) -> String {
        read(self.scratch.path("design.sv"))
    }

    /// The wrapper, if there is one.
    fn top(&self) -> &str {
        let wrapper = self.manifest["wrapper"]["module"].as_str();
        wrapper.unwrap_or_else(|| self.manifest["module"].as_str().unwrap())
    }

    #[track_caller]
    fn run(&self, program: &str, arguments: &[&str]) -> Finished {
        tool(program, arguments).inside(self.scratch.root()).succeeds()
    }

    #[track_caller]
    fn run_silently(&self, program: &str, arguments: &[&str]) {
        let finished = self.run(program, arguments);
        // Newer Verilators sum up their work on standard output.
        assert!(finished.stderr.is_empty() && !finished.stdout.contains("arning"), "{finished}");
    }

    /// Yosys also leaves what it understood in `yosys.v`.
    #[track_caller]
    fn is_accepted_by_every_tool(&self) {
        let top = self.top();
        self.run_silently("verilator", &["--lint-only", "-Wall", "--top-module", top, "design.sv"]);
        self.run_silently("iverilog", &["-g2012", "-o", "design.vvp", "-s", top, "design.sv"]);
        let script = format!(
            "read_verilog -sv design.sv; hierarchy -check -top {top}; proc; flatten; \
             opt_clean; check -assert; memory_collect; write_verilog -noattr yosys.v"
        );
        self.run_silently("yosys", &["-q", "-p", &script]);
    }

    /// Runs the text, and the netlist that Yosys makes of it, in Icarus.
    #[track_caller]
    fn is_accepted_and_gives(&self, vectors: &Value) {
        self.is_accepted_by_every_tool();
        bench::passes(self, "design.sv", vectors);
        bench::passes(self, "yosys.v", vectors);
    }

    /// How many cells of a type Yosys maps the design to.
    fn count_cells(&self, more_files: &str, synthesis: &str, cell: &str) -> u32 {
        let script = format!(
            "read_verilog -sv {more_files} design.sv; {synthesis}; tee -o cells.json stat -json"
        );
        self.run("yosys", &["-q", "-p", &script]);
        let stat: Value = serde_json::from_str(&read(self.scratch.path("cells.json"))).unwrap();
        stat["design"]["num_cells_by_type"][cell].as_u64().unwrap_or(0) as u32
    }
}

fn vectors_beside(source: &str) -> Value {
    let path = crate::support::repository(source).with_extension("json");
    serde_json::from_str(&read(path)).unwrap()
}

fn run_folder(folder: &str, flags: &[&str]) {
    for file in working_designs(folder) {
        let source = file.to_str().unwrap();
        if file.with_extension("json").exists() {
            println!("{source}");
            Built::of(source, flags).is_accepted_and_gives(&vectors_beside(source));
        }
    }
}

#[test]
fn every_op_as_written_has_the_right_values_in_icarus() {
    run_folder("tests/data/rtl", &["--buffers", "minimal", "--assertions"]);
}

#[test]
fn every_op_optimized_has_the_right_values_in_icarus() {
    run_folder("tests/data/rtl", &[]);
}

#[test]
fn the_examples_have_the_right_values_in_icarus() {
    run_folder("examples", &[]);
}

#[test]
fn an_internal_memory_becomes_block_ram() {
    let built = Built::of("tests/data/rtl/memory.mlir", &[]);
    // The memory has two loads, and each reads a copy of its own.
    assert_eq!(built.count_cells("", "synth_ecp5 -run :map_ffram", "DP16KD"), 2);
    assert_eq!(built.count_cells("", "synth_ice40 -run :map_ffram", "SB_RAM40_4K"), 8);
}

#[test]
fn the_text_has_the_sources_names_and_lines_and_only_the_cells_in_use() {
    let text = Built::of("examples/gcd.mlir", &["--buffers", "minimal"]).text();
    for expected in ["assign differ = a != b;", "// cmpi, gcd.mlir:8", "module gcd__fork"] {
        assert!(text.contains(expected), "no `{expected}` in\n{text}");
    }
    assert!(!text.contains("gcd__merge") && text.lines().all(|line| line.len() <= 100));
    let waivers = text.lines().filter(|line| line.contains("lint_off"));
    assert_eq!(waivers.collect::<Vec<_>>(), ["/* verilator lint_off DECLFILENAME */"]);
}
