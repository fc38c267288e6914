//! Breaks each cell in turn, and sees the lockstep check name the place.

use super::*;
use crate::base::diagnostic::Source;
use crate::compile::{Circuit, Options, compile};
use crate::cosim::RunOptions;
use crate::passes::BufferStrategy;
use crate::verilator::tests::verilator;

const EVERY_CELL: &str = include_str!("../../../tests/data/every_cell.mlir");

/// A cell, a piece of its template, what breaks it, and a piece of the line that gets the blame.
const FAULTS: &[(&str, &str, &str, &str)] = &[
    ("branch", "false_valid && false_ready", "false_valid && true_ready", "cond_br"),
    ("divider", "negative ? -magnitude", "negative ? ~magnitude", "divsi"),
    ("fifo", "held_valid ? held : in_data", "in_valid ? in_data : held", "fifo"),
    ("fork", "reset || ", "", "%sum = "),
    ("join", "out_valid && out_ready", "out_ready", "= arith."),
    ("lazy_fork", "in_valid && second_ready", "in_valid", "lazy_fork"),
    ("load_port", "(!done_valid || done_ready)", "1'b1", "= memory"),
    ("merge", "in_valid & ~barred_q", "in_valid", "merge"),
    ("mux", "select_valid && ", "", "mux"),
    ("pipe", "blocked = blocked && full[i]", "blocked = blocked || full[i]", "pipe"),
    ("queue", "if (in_ready) ring_q", "ring_q", "= buffer"),
    ("seq", "if (!spare_valid_q[i]) spare_q", "spare_q", "%staged = "),
    ("store_port", "wants && !claimed_before", "wants", "= memory"),
];

/// The cells of assertions and wrappers, which are no part of what the model runs.
const UNMODELLED: [&str; 3] = ["arbiter", "protocol", "ram_access"];

fn circuit() -> Circuit {
    let options = Options { buffers: BufferStrategy::None, ..Options::default() };
    compile(Source::new("cells.mlir", EVERY_CELL), &options).unwrap()
}

fn check(circuit: &Circuit, rtl: &Rtl, verilator: &Verilator) -> Checked {
    let bench = Bench::new(circuit, &RunOptions::default()).unwrap();
    Check { bench, verilator, records_waves: true }.in_lockstep(rtl).unwrap()
}

#[test]
fn every_cell_has_a_fault() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/rtl_templates/cells");
    for template in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let cell = template.file_stem().unwrap();
        let is_covered =
            FAULTS.iter().map(|fault| fault.0).chain(UNMODELLED).any(|name| name == cell);
        assert!(is_covered, "{cell:?} has no row in FAULTS");
    }
}

#[test]
fn each_broken_cell_is_caught_at_its_op() {
    let (circuit, verilator) = (circuit(), verilator());
    let sound = circuit.rtl(&emit::Options::default());
    let outcome = check(&circuit, &sound, &verilator).outcome;
    assert!(outcome.passed(), "{:?}", outcome.messages());

    let (text, mut missed) = (sound.text.to_string(), Vec::new());
    for &(cell, right, wrong, blamed) in FAULTS {
        let start = text.find(&format!("module top__{cell} ")).expect(cell);
        let module = &text[start..start + text[start..].find("endmodule").unwrap()];
        assert!(module.contains(right), "the {cell} cell no longer holds `{right}`");
        let mut broken = sound.clone();
        broken.text = text.replace(module, &module.replacen(right, wrong, 1)).into();
        let Checked { outcome, waves } = check(&circuit, &broken, &verilator);
        let message = outcome.messages().pop().unwrap_or_default();
        let parts = ["error: cycle ", "in the model and", "in Verilator", "cells.mlir:", blamed];
        if !parts.iter().all(|part| message.contains(part)) {
            missed.push(format!("a broken {cell} gives:\n{message}"));
        }
        let waves = String::from_utf8(waves.unwrap()).unwrap();
        assert!(waves.contains("module model") && waves.contains("module verilator"));
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}
