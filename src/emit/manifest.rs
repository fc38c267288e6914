//! The JSON description of a design's ports. `docs/guides/fpga.md` is its reference.

use serde::Serialize;

use super::function::Signature;
use super::header::Control;
use super::types::Types;
use super::wrapper::Wrapper;
use crate::base::axi::AxiChannel;
use crate::base::memory::MemoryInterface;
use crate::base::types::Type;
use crate::graph::{BusPort, Wiring};
use crate::interface::{Access, CLOCK, ChannelPort, Interface, MemoryPort, RESET, RamPins};

/// Rises only when a field is removed or changes its meaning.
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize)]
pub struct Manifest {
    version: u32,
    pub module: String,
    clock: &'static str,
    reset: &'static str,
    ports: Vec<Port>,
    memories: Vec<Memory>,
    renamed: Vec<Renamed>,
    outside_modules: Vec<String>,
    pub wrapper: Option<Wrapper>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Control>,
}

#[derive(Clone, Debug, Serialize)]
struct Port {
    name: String,
    direction: &'static str,
    #[serde(rename = "type")]
    ty: String,
    width: u32,
    typedef: Option<String>,
    data: Option<String>,
    valid: String,
    ready: String,
    fields: Vec<Field>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<Stream>,
}

#[derive(Clone, Debug, Serialize)]
struct Stream {
    prefix: String,
    /// Of `TDATA`.
    width: u32,
    sidebands: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Manager {
    prefix: String,
    address_width: u32,
    data_width: u32,
    element_bytes: u32,
    longest_burst: u32,
    /// A port, or a control register.
    base: String,
    error: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
struct Field {
    name: String,
    source_name: String,
    /// Counted in the whole port.
    low: u32,
    width: u32,
    fields: Vec<Field>,
}

#[derive(Clone, Debug, Serialize)]
struct Memory {
    name: String,
    shape: Vec<u64>,
    size: u64,
    width: u32,
    address_width: u32,
    loads: Vec<Channels>,
    stores: Vec<Channels>,
    kind: &'static str,
    latency: u32,
    banks: u32,
    ram_ports: Vec<RamPort>,
    #[serde(skip_serializing_if = "Option::is_none")]
    axi: Option<Manager>,
}

#[derive(Clone, Debug, Serialize)]
struct RamPort {
    prefix: String,
    bank: u32,
    port: usize,
    words: u64,
    address_width: u32,
    loads: bool,
    stores: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Channels {
    request: String,
    reply: String,
}

#[derive(Clone, Debug, Serialize)]
struct Renamed {
    kind: &'static str,
    from: String,
    to: String,
}

impl Manifest {
    pub fn new(
        top: &Signature,
        types: &Types,
        outside_modules: Vec<String>,
        wrapper: Option<Wrapper>,
    ) -> Self {
        let interface = &top.interface;
        let renamed = interface.renames.iter().map(|rename| Renamed {
            kind: rename.kind,
            from: rename.from.to_string(),
            to: rename.to.clone(),
        });
        Self {
            version: VERSION,
            module: top.module.clone(),
            clock: CLOCK,
            reset: RESET,
            ports: interface.channels.iter().filter_map(|channel| port(channel, types)).collect(),
            memories: interface.memories.iter().map(|each| memory(each, interface)).collect(),
            renamed: renamed.collect(),
            outside_modules,
            wrapper,
            control: Control::of(interface),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the manifest has only string keys") + "\n"
    }
}

/// Nothing for a channel that the manifest lists with its bus.
fn port(channel: &ChannelPort, types: &Types) -> Option<Port> {
    let ([valid, ready], signals) =
        (channel.handshake().filter(|_| channel.wiring != Wiring::Axi)?, channel.payload_signals());
    let stream = (channel.wiring == Wiring::Stream).then(|| Stream {
        prefix: channel.prefix(),
        width: signals[0].width,
        sidebands: signals[1..].iter().map(|signal| signal.name.clone()).collect(),
    });
    Some(Port {
        name: channel.name.clone(),
        direction: if channel.is_input() { "in" } else { "out" },
        ty: channel.ty.to_string(),
        width: channel.ty.width(),
        typedef: types.name(&channel.ty).map(String::from),
        data: signals.first().map(|signal| signal.name.clone()),
        valid,
        ready,
        fields: fields(&channel.ty, 0, types),
        stream,
    })
}

fn manager(memory: &MemoryPort, interface: &Interface) -> Option<Manager> {
    let port = |port| interface.bus_port(port).map(|at| &interface.channels[at]);
    let (base, beats) = (port(BusPort::Base(memory.param))?, memory.beats());
    let reads = &port(BusPort::Manager(memory.param, AxiChannel::ReadData))?.name;
    Some(Manager {
        prefix: reads.strip_suffix("_r").unwrap_or(reads).into(),
        address_width: base.ty.width(),
        data_width: beats.data_width,
        element_bytes: 1 << beats.size,
        longest_burst: beats.longest_burst,
        base: base.name.clone(),
        error: port(BusPort::Error(memory.param)).map(|error| error.name.clone()),
    })
}

fn fields(ty: &Type, offset: u32, types: &Types) -> Vec<Field> {
    let with_bits = ty.fields().iter().zip(types.members(ty)).filter_map(|(field, member)| {
        let low = offset + field.low;
        Some(Field {
            name: member.as_ref()?.name.clone(),
            source_name: field.name.to_string(),
            low,
            width: field.ty.width(),
            fields: fields(&field.ty, low, types),
        })
    });
    with_bits.collect()
}

fn memory(memory: &MemoryPort, interface: &Interface) -> Memory {
    let name = |channel: usize| interface.channels[channel].name.clone();
    let channels =
        |access: &Access| Channels { request: name(access.request), reply: name(access.reply) };
    let MemoryInterface { kind, latency, banks, .. } = memory.interface;
    let ram_port = |&RamPins { ref prefix, bank, port, address_width, .. }| RamPort {
        prefix: prefix.clone(),
        bank,
        port,
        words: memory.interface.bank_words(memory.ty.size(), bank),
        address_width,
        loads: kind.may_load(port),
        stores: kind.may_store(port),
    };
    Memory {
        name: memory.name.clone(),
        shape: memory.ty.shape.clone(),
        size: memory.ty.size(),
        width: memory.ty.element.width(),
        address_width: memory.ty.address_width(),
        loads: memory.loads.iter().map(channels).collect(),
        stores: memory.stores.iter().map(channels).collect(),
        kind: kind.name(),
        latency,
        banks,
        ram_ports: interface.rams[memory.rams.clone()].iter().map(ram_port).collect(),
        axi: manager(memory, interface),
    }
}
