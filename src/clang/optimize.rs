//! Runs LLVM's optimizer, with loops and branches left as the source has them.
//!
//! What it does to those for a processor costs a circuit cycles or LUTs, and the passes on the nest
//! do the same work with the circuit in view.

use super::tool::Clang;
use crate::base::error::Error;

const RESTRAINTS: &[&str] = &[
    // No table or call of `memset` in place of a loop.
    "-disable-loop-idiom-all",
    // No 64-bit counters, and no exit test for equality, which bounds no range.
    "-indvars-widen-indvars=false",
    "-disable-lftr",
    // A rotated loop computes its test behind its body, in the same cycle.
    "-rotation-max-header-size=0",
    // Selects are rewritten to arithmetic that has the condition ahead of the carry chain.
    "-phi-node-folding-threshold=0",
    "-two-entry-phi-node-folding-threshold=0",
    // Accesses that are merged go through a pointer that is chosen at run time.
    "-simplifycfg-sink-common=false",
    "-simplifycfg-hoist-common=false",
];

const MARKER: &str = "@llvm.sideeffect()";

/// Takes the IR as clang's front end writes it.
pub fn optimize(clang: &Clang, ir: &str) -> Result<String, Error> {
    clang.workspace.write("top.ll", with_loops_kept_whole(ir))?;
    let mut restraints = RESTRAINTS.to_vec();
    loop {
        let options = restraints.iter().flat_map(|&option| ["-mllvm", option]);
        let flags = Vec::from_iter(options.chain(["-S", "-emit-llvm", "-o", "-"]));
        let result = clang.text(&flags, &clang.workspace.path("top.ll"));
        // LLVM does not promise to keep an option, and the result is right without it.
        let log = result.as_ref().err().map(Error::to_string).unwrap_or_default();
        let is_unknown =
            |option: &mut &str| log.contains(&format!("Unknown command line argument '{option}'"));
        if restraints.extract_if(.., is_unknown).count() == 0 {
            return result;
        }
    }
}

/// LLVM splits a loop with two ways back into two nested loops, unless it holds a convergent call.
/// A loop that goes back through its increment has only one.
fn with_loops_kept_whole(ir: &str) -> String {
    let (mut marked, mut is_increment) = (String::with_capacity(ir.len()), false);
    for line in ir.split_inclusive('\n') {
        if !line.starts_with(' ') {
            is_increment = line.starts_with("for.inc");
        } else if !is_increment && line.starts_with("  br label ") && line.contains("!llvm.loop") {
            marked += &format!("  call void {MARKER} convergent\n");
        }
        marked += line;
    }
    if !ir.contains(MARKER) {
        marked += &format!("declare void {MARKER}\n");
    }
    marked
}
