//! Proves each handshake cell by induction. `rtl_templates/proofs/common.svh` explains the files.

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::{Finished, Scratch, files_in, read, repository, tool};

/// These have no handshake of their own. The operator and assertion tests cover them.
const NO_HANDSHAKE: [&str; 2] = ["divider", "protocol"];

fn stem(file: &Path) -> String {
    file.file_stem().unwrap().to_str().unwrap().to_owned()
}

/// Each cell's text by its name.
fn cells() -> BTreeMap<String, String> {
    let text = |file| read(file).replace("{{ prefix }}", "cell__");
    let files = files_in("rtl_templates/cells", "sv");
    let mut cells: BTreeMap<_, _> = files.iter().map(|file| (stem(file), text(file))).collect();
    cells.retain(|name, _| !NO_HANDSHAKE.contains(&name.as_str()));
    for file in files_in("rtl_templates/proofs/inside", "sv") {
        let cell = cells.get_mut(&stem(&file)).unwrap();
        *cell = cell.replace("endmodule", &(read(file) + "endmodule"));
    }
    cells
}

struct Case {
    proof: String,
    cell: String,
    macros: String,
    /// Text of the cell, and what replaces it.
    fault: Option<(String, String)>,
}

fn cases() -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    for file in files_in("rtl_templates/proofs", "sv") {
        let proof = read(file);
        for line in proof.lines() {
            if let Some(words) = line.strip_prefix("// PROVE: ") {
                let (cell, macros) = words.split_once(' ').unwrap_or((words, ""));
                let (cell, macros) = (cell.into(), macros.into());
                cases.push(Case { proof: proof.clone(), cell, macros, fault: None });
            } else if let Some(change) = line.strip_prefix("// BREAK: ") {
                let fault = change.split_once(" => ").map(|(from, to)| (from.into(), to.into()));
                let Case { cell, macros, .. } = cases.last().unwrap();
                let (cell, macros) = (cell.clone(), macros.clone());
                cases.push(Case { proof: proof.clone(), cell, macros, fault });
            }
        }
    }
    cases
}

fn prove(case: &Case) -> Finished {
    let mut cells = cells();
    if let Some((from, to)) = &case.fault {
        let cell = cells.get_mut(&case.cell).unwrap();
        assert!(cell.contains(from), "`{from}` is not in {}", case.cell);
        *cell = cell.replacen(from, to, 1);
    }
    let scratch = Scratch::new();
    let common = read(repository("rtl_templates/proofs/common.svh"));
    scratch.write("proof.sv", cells.into_values().collect::<String>() + &common + &case.proof);
    let macros: String = case.macros.split_whitespace().map(|each| format!(" -D{each}")).collect();
    let script = format!(
        "read_verilog -sv -formal -defer -DCELL=cell__{}{macros} proof.sv; \
         hierarchy -check -top proof; proc; flatten; check -assert; \
         memory; setundef -undriven -anyseq; opt_clean; \
         sat -tempinduct -prove-asserts -set-assumes -maxsteps 40",
        case.cell
    );
    tool("yosys", ["-p", &script]).inside(scratch.root()).succeeds()
}

#[track_caller]
fn expect(broken: bool, verdict: &str) {
    let cases: Vec<Case> = cases().into_iter().filter(|c| c.fault.is_some() == broken).collect();
    for cell in cells().keys() {
        assert!(cases.iter().any(|case| case.cell == *cell), "{cell} has no such case");
    }
    for case in cases {
        let log = prove(&case).stdout;
        let end = &log[log.len().saturating_sub(3000)..];
        assert!(log.contains(verdict), "{} {} {:?}\n{end}", case.cell, case.macros, case.fault);
    }
}

#[test]
fn every_cell_keeps_the_protocol_and_its_tokens() {
    expect(false, "Induction step proven: SUCCESS!");
}

#[test]
fn every_broken_cell_has_a_counterexample() {
    expect(true, "model found for base case: FAIL!");
}
