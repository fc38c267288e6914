//! Declares the wires and pins of a pipeline's RAM ports.

use crate::base::bits_to_count;
use crate::emit::module::Module;
use crate::graph::pipeline::{Driver, Pipeline, Ram, RamHome};
use crate::interface::{Interface, RamPins};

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
