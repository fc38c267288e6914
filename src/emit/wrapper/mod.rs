//! A module around the top that speaks the protocols of an FPGA design.

mod axi;
mod ram;

use serde::Serialize;

use super::function::Signature;
use super::instance::Pin;
use super::library::Library;
use super::module::Module;
use super::{Options, bus_ports};
use crate::graph::Wiring;
use crate::interface::names::Scope;
use crate::interface::{CLOCK, ChannelPort, RESET};

/// The wrapper's ports, as the manifest lists them.
#[derive(Clone, Debug, Serialize)]
pub struct Wrapper {
    pub module: String,
    pub clock: &'static str,
    reset: &'static str,
    streams: Vec<axi::Stream>,
    rams: Vec<ram::Ram>,
    /// Of the top, inside the wrapper.
    #[serde(skip)]
    pub instance: String,
}

impl Wrapper {
    /// For each memory, what the signals of its RAM ports start with.
    pub fn ram_prefixes(&self) -> impl Iterator<Item = &[String]> {
        self.rams.iter().map(|ram| &ram.prefixes[..])
    }
}

pub fn write(library: &mut Library, top: &Signature, options: &Options) -> Wrapper {
    let name = library.scope.fresh_spelled(format!("{}wrapper", library.prefix));
    let (clock, reset) = if options.axi_stream { ("aclk", "aresetn") } else { (CLOCK, RESET) };
    let mut module = Module::clocked_by(library, Scope::default(), clock, reset);
    let interface = &top.interface;
    let has_ram = |port: &ChannelPort| options.ram_ports.is_some() && port.memory().is_some();
    let (plain, on_buses): (Vec<_>, Vec<_>) =
        interface.channels.iter().partition(|port| port.wiring == Wiring::Plain);
    let passed = || plain.iter().copied().filter(|port| !has_ram(port));

    // Ports first, so that the wires inside take other names.
    interface.rams.iter().for_each(|pins| module.ram_port(pins));
    on_buses.iter().for_each(|port| bus_ports::declare(&mut module, port));
    let mut streams = Vec::new();
    if options.axi_stream {
        streams = passed().map(|port| axi::Stream::declare(&mut module, port)).collect();
    } else {
        passed().for_each(|port| bus_ports::declare(&mut module, port));
    }
    let mut rams = Vec::new();
    if let Some(ports) = options.ram_ports {
        let declare = |(at, memory)| ram::Ram::declare(&mut module, at, memory, ports);
        rams = interface.memories.iter().enumerate().map(declare).collect();
    }
    if options.axi_stream {
        axi::reset(&mut module);
    }

    let mut channel = |port: &ChannelPort| match port.wiring == Wiring::Plain
        && (options.axi_stream || has_ram(port))
    {
        true => module.flat_channel(&port.name, port.ty.width()),
        false => port.name.clone(),
    };
    let channels: Vec<String> = interface.channels.iter().map(&mut channel).collect();
    let inside = || {
        interface.channels.iter().zip(&channels).filter(|(port, _)| port.wiring == Wiring::Plain)
    };
    let of_buses = Vec::from_iter(on_buses.iter().flat_map(|port| port.port_signals()));
    module.section("The design");
    let pins = inside().map(|(port, wire)| Pin::Channel(&port.name, wire, port.data().is_some()));
    let pins = pins.chain(interface.rams.iter().map(|pins| Pin::Ram(&pins.prefix, &pins.prefix)));
    let pins = pins.chain(of_buses.iter().map(|signal| Pin::Signal(&signal.name, &signal.name)));
    let instance = module.instance_name(&top.module, "core");
    module.instantiate(&top.module, &instance, &[], true, &pins.collect::<Vec<_>>());

    for (stream, (port, wire)) in streams.iter().zip(inside().filter(|(port, _)| !has_ram(port))) {
        stream.connect(&mut module, port, wire);
    }
    for (ram, memory) in rams.iter().zip(&interface.memories) {
        ram.connect(&mut module, memory, &channels);
    }
    module.finish(name.clone(), &format!("A wrapper around {}.", top.module));
    Wrapper { module: name, clock, reset, streams, rams, instance }
}
