//! The map of the control registers, as the manifest lists it and as a C header.

use askama::Template;
use serde::Serialize;

use crate::graph::{BusPort, Carries};
use crate::interface::Interface;
use crate::interface::registers::{self, CONTROL, DONE, ERROR, IDLE, INTERRUPT_ENABLE, START};

#[derive(Clone, Debug, Serialize)]
pub struct Control {
    prefix: &'static str,
    address_width: u32,
    interrupt: String,
    registers: Vec<Register>,
}

#[derive(Clone, Debug, Serialize)]
struct Register {
    name: String,
    /// `control`, `argument`, `base` or `result`.
    kind: &'static str,
    offset: u32,
    width: u32,
    /// The flags of a control register.
    bits: Vec<Bit>,
    /// What follows the module's name in the header.
    #[serde(skip)]
    symbol: String,
    #[serde(skip)]
    about: String,
}

#[derive(Clone, Debug, Serialize)]
struct Bit {
    name: &'static str,
    position: u32,
    #[serde(skip)]
    about: &'static str,
}

#[derive(Template)]
#[template(path = "registers.h", escape = "none")]
struct Header<'a> {
    module: &'a str,
    /// What every macro's name starts with.
    prefix: String,
    control: &'a Control,
}

impl Control {
    pub fn of(interface: &Interface) -> Option<Self> {
        let interrupt = &interface.channels[interface.bus_port(BusPort::Interrupt)?];
        let flags = |name: &str,
                     offset,
                     about: &str,
                     bits: &[(&'static str, u32, &'static str)]| Register {
            name: name.into(),
            kind: "control",
            offset,
            width: bits.len() as u32,
            bits: bits
                .iter()
                .map(|&(name, position, about)| Bit { name, position, about })
                .collect(),
            symbol: name.to_uppercase(),
            about: about.into(),
        };
        let status = [
            ("start", START, "Write 1 to start a call. Reads 1 while it runs."),
            ("done", DONE, "A call has ended. A start clears it, and so does writing 1."),
            ("idle", IDLE, "No call runs."),
            ("error", ERROR, "A memory has answered with an error since the last start."),
        ];
        let fixed = [
            flags("control", CONTROL, "Starts a call and tells its state.", &status),
            flags(
                "interrupt",
                INTERRUPT_ENABLE,
                "Controls the interrupt line.",
                &[("enable", 0, "The line follows done.")],
            ),
        ];
        let with_bits = interface.registers().into_iter().filter(|own| own.words > 0);
        let values = with_bits.map(|registers::Register { port, offset, .. }| {
            let (kind, name, about) = match port.carries {
                Carries::Bus(BusPort::Base(param)) => {
                    let name = port.name.strip_suffix("_base").unwrap_or(&port.name);
                    let (memory, beats) =
                        (interface.memory_of(param), interface.memory_of(param).beats());
                    let (size, bytes) = (memory.ty.size(), 1 << beats.size);
                    (
                        "base",
                        name,
                        format!("The address of {size} x {bytes} bytes, a multiple of {bytes}."),
                    )
                }
                _ if port.is_input() => {
                    ("argument", &*port.name, format!("An argument of {} bits.", port.ty.width()))
                }
                _ => ("result", &*port.name, format!("A result of {} bits.", port.ty.width())),
            };
            let symbol = format!("{}_{name}", kind.to_uppercase());
            Register {
                name: port.name.clone(),
                kind,
                offset,
                width: port.ty.width(),
                bits: Vec::new(),
                symbol,
                about,
            }
        });
        Some(Self {
            prefix: registers::PREFIX,
            address_width: interface.control_address_width(),
            interrupt: interrupt.name.clone(),
            registers: fixed.into_iter().chain(values).collect(),
        })
    }

    pub fn header(&self, module: &str) -> String {
        Header { module, prefix: module.to_uppercase(), control: self }.to_string()
    }
}
