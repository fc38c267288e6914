//! Tells control from data among the nets of one bit.
//!
//! Control repeats a few patterns, so it goes into the cached blocks of `logic`. The signs and
//! sticky bits of a float unit never repeat and would spoil that cache, so they count as words.

use super::netlist::{Net, Netlist};

/// Whether each net is a bit that leads, by way of single bits alone, to an enable or to a bit in
/// `watched`.
pub fn control_bits(netlist: &Netlist, watched: &[Net]) -> Vec<bool> {
    let mut next = vec![None; netlist.gates.len()];
    netlist.updates.iter().for_each(|update| next[update.register.index()] = Some(update.next));
    let enables = netlist.updates.iter().map(|update| update.enable);
    let enables = enables.chain(netlist.writes.iter().map(|write| write.enable));
    let mut pending: Vec<Net> = enables.chain(watched.iter().copied()).collect();
    let mut is_control = vec![false; netlist.gates.len()];
    while let Some(net) = pending.pop() {
        let (gate, width) = &netlist.gates[net.index()];
        if *width == 1 && !std::mem::replace(&mut is_control[net.index()], true) {
            pending.extend(gate.operands().iter().chain(&next[net.index()]));
        }
    }
    is_control
}
