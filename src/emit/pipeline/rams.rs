//! A pipeline's RAMs: the storage of local ones, and the ports to those outside.

use askama::Template;

use super::netlist::Netlist;
use super::ram_ports::{PortNames, is_built};
use crate::base::bits::Bits;
use crate::emit::contents::{Array, Contents};
use crate::emit::expression::zeros;
use crate::emit::module::Module;
use crate::graph::pipeline::{Ram, RamHome};
use crate::interface::RESET;

/// Each port has a process of its own, so that synthesis sees no order between two writes.
#[derive(Template)]
#[template(path = "ram.sv")]
struct Storage<'a> {
    name: &'a str,
    contents: Contents<'a>,
    ports: Vec<StoragePort<'a>>,
}

struct StoragePort<'a> {
    enable: String,
    address: String,
    /// The enable and the data.
    write: Option<(String, String)>,
    read: Option<&'a str>,
}

pub fn write(module: &mut Module, netlist: &Netlist, ram: &Ram, names: &[PortNames]) {
    if !is_built(names) {
        return;
    }
    module.section_at("RAM", ram.span);
    match &ram.home {
        RamHome::Local { contents } => local(module, netlist, ram, contents, names),
        RamHome::Argument { .. } => argument(module, netlist, ram, names),
    }
}

fn local(module: &mut Module, netlist: &Netlist, ram: &Ram, words: &[Bits], names: &[PortNames]) {
    let name = module.name(&format!("{}_words", ram.name));
    let ports = ram.ports.iter().zip(names).map(|(port, names)| StoragePort {
        enable: netlist.text(port.enable),
        address: netlist.resized(port.address, names.address_width),
        write: port.write.map(|write| (netlist.enclosed(write.enable), netlist.text(write.data))),
        read: names.data.as_deref(),
    });
    let is_written = ram.ports.iter().any(|port| port.write.is_some());
    // Without the attribute, Yosys adds logic for a read that meets a write.
    let (attributes, size, width) = ("(* no_rw_check *) ", ram.words.max(1), ram.width);
    let contents =
        Contents::new(module, Array { name: &name, attributes, size, width, words, is_written });
    module.process(Storage { name: &name, contents, ports: ports.collect() }, is_written);
}

fn argument(module: &mut Module, netlist: &Netlist, ram: &Ram, names: &[PortNames]) {
    let gated = |enable| format!("{} && !{RESET}", netlist.enclosed(enable));
    for (port, (_, pins)) in ram.ports.iter().zip(names.iter().flat_map(|names| &names.pins)) {
        let values = [
            gated(port.enable),
            port.write.map_or_else(|| zeros(1), |write| gated(write.enable)),
            netlist.resized(port.address, pins.address_width),
            port.write.map_or_else(|| zeros(ram.width), |write| netlist.text(write.data)),
        ];
        pins.signals().iter().zip(values).for_each(|(pin, value)| module.assign(&pin.name, value));
    }
    module.read_reset();
}
