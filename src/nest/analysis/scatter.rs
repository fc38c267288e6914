//! Finds the memories whose accesses jump about, so that a bus need not wait for runs of addresses.

use crate::nest::{Id, Nest};

/// For each memory, whether every address in it comes from a word that the same loop loads, as in a
/// histogram or a linked list. A condition does not pass that on: `n += a[i] > 0` still counts up.
pub fn is_scattered(nest: &Nest) -> Vec<bool> {
    let mut jumps = vec![false; nest.nodes.len()];
    let varies = |jumps: &[bool], operand: Id, user: Id| {
        jumps[operand.index()] && !nest.is_invariant(operand, nest[user].level)
    };
    // The second round sees what comes back through the phis.
    for id in nest.ids().chain(nest.ids()) {
        let node = &nest[id];
        jumps[id.index()] = match node.is_load() {
            true => !nest.is_invariant(node.address(), node.level),
            false => node.width > 1 && node.reads().any(|operand| varies(&jumps, operand, id)),
        };
    }
    let all_jump = |ids: Vec<Id>| {
        !ids.is_empty() && ids.iter().all(|&id| varies(&jumps, nest[id].address(), id))
    };
    nest.accesses().into_iter().map(all_jump).collect()
}
