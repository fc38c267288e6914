//! The registers of one stage, grouped by their enables.

use std::collections::BTreeMap;

use askama::Template;

use super::netlist::Netlist;
use crate::emit::expression::literal;
use crate::emit::module::Module;
use crate::graph::pipeline::{Driver, SignalId, Start};
use crate::interface::RESET;

/// A register and the value that it takes.
type Write = (String, String);

#[derive(Default, Template)]
#[template(path = "registers.sv")]
struct Process {
    /// A process that shares a register with an `initial` cannot be an `always_ff`.
    power_up: Vec<Write>,
    /// Later writes win.
    groups: Vec<Group>,
}

struct Group {
    enable: Option<String>,
    writes: Vec<Write>,
}

/// Signals that are not registers are passed over.
pub fn write(module: &mut Module, netlist: &Netlist, signals: &[SignalId]) {
    let (mut plain, mut lasting) = (Process::default(), Process::default());
    let mut by_enable: BTreeMap<(bool, SignalId), Vec<Write>> = BTreeMap::new();
    let mut resets = Vec::new();
    for &id in signals {
        let Driver::Register { next, enable, start } = &netlist.pipeline[id].driver else {
            continue;
        };
        let write = |value: String| (netlist.text(id), value);
        match start {
            Start::Unknown => {}
            Start::Reset(value) => resets.push(write(literal(value))),
            Start::PowerUp(value) => lasting.power_up.push(write(literal(value))),
        }
        let group = (matches!(start, Start::PowerUp(_)), *enable);
        by_enable.entry(group).or_default().push(write(netlist.text(*next)));
    }
    for ((lasts, enable), writes) in by_enable {
        let (process, enable) = match &netlist.pipeline[enable].driver {
            _ if lasts => (&mut lasting, Some(format!("{} && !{RESET}", netlist.enclosed(enable)))),
            Driver::Constant(bit) if bit.is_one() => (&mut plain, None),
            _ => (&mut plain, Some(netlist.text(enable))),
        };
        process.groups.push(Group { enable, writes });
    }
    let has_resets = !resets.is_empty();
    if has_resets {
        plain.groups.push(Group { enable: Some(RESET.into()), writes: resets });
    }
    for (process, reads_reset) in [(plain, has_resets), (lasting, true)] {
        if !process.groups.is_empty() {
            module.process(process, reads_reset);
        }
    }
}
