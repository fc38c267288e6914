//! A pipeline's RAMs: the storage of local ones, and the ports to those outside.

use askama::Template;

use super::netlist::Netlist;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::emit::contents::Contents;
use crate::emit::expression::zeros;
use crate::emit::module::Module;
use crate::emit::types::Declared;
use crate::graph::pipeline::{Driver, Pipeline, Ram, RamHome};
use crate::interface::{Interface, RESET, RamPins};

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

/// What the module calls one port of a RAM.
pub struct PortNames {
    /// Absent if the RAM is local and the port's data has no signal.
    pub data: Option<String>,
    /// Of an argument, the port's position in `Interface::rams`, and its pins on this module.
    pub pins: Option<(usize, RamPins)>,
    /// The bits of the address that count.
    pub address_width: u32,
}

/// By RAM and port.
pub fn declare(
    module: &mut Module,
    pipeline: &Pipeline,
    interface: &Interface,
) -> Vec<Vec<PortNames>> {
    let mut declare = |ram: &Ram, port: usize| match ram.home {
        RamHome::Local { .. } => {
            PortNames { data: None, pins: None, address_width: bits_to_count(ram.words) }
        }
        RamHome::Argument { param, bank } => {
            let position = interface.first_port(param, bank) + port;
            let outer = &interface.rams[position];
            let prefix = module.port_prefix(outer.prefix.clone(), &RamPins::SUFFIXES);
            let pins = RamPins { prefix, ..*outer };
            module.ram_port(&pins);
            let (data, address_width) = (format!("{}_rdata", pins.prefix), pins.address_width);
            PortNames { data: Some(data), pins: Some((position, pins)), address_width }
        }
    };
    let of_ram = |ram: &Ram| (0..ram.ports.len()).map(|port| declare(ram, port)).collect();
    let mut names: Vec<Vec<PortNames>> = pipeline.rams.iter().map(of_ram).collect();
    for signal in &pipeline.signals {
        if let Driver::RamData { ram, port } = signal.driver {
            let hint = || format!("{}_ram{port}_rdata", pipeline.rams[ram].name);
            names[ram][port].data.get_or_insert_with(|| module.plain_wire(&hint(), signal.width));
        }
    }
    names
}

/// A local RAM that nothing reads is left out.
pub fn is_built(names: &[PortNames]) -> bool {
    names.iter().any(|port| port.data.is_some())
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
    // Without the attribute, Yosys adds logic for a read that meets a write.
    let (ty, size) = (Declared::Bits(ram.width), ram.words.max(1));
    module.declare(format_args!("(* no_rw_check *) {ty} {name}[{size}]"));
    let ports = ram.ports.iter().zip(names).map(|(port, names)| StoragePort {
        enable: netlist.text(port.enable),
        address: netlist.resized(port.address, names.address_width),
        write: port.write.map(|write| (netlist.enclosed(write.enable), netlist.text(write.data))),
        read: names.data.as_deref(),
    });
    let contents = Contents::new(module, &name, size, ram.width, words);
    let writes = ram.ports.iter().any(|port| port.write.is_some());
    module.process(Storage { name: &name, contents, ports: ports.collect() }, writes);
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
