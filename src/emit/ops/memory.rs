//! Memories inside the design, and the ports of those outside it.

use askama::Template;

use super::{Link, copy, fork, ignore, join, wire};
use crate::emit::cell::Cell;
use crate::emit::contents::{Array, Contents};
use crate::emit::expression::{concat, pick, zeros};
use crate::emit::instance::Pin;
use crate::emit::module::Module;
use crate::graph::{Memory, MemoryPorts};
use crate::interface::{Interface, MemoryPort};

/// One write port and registered reads: the shape that synthesis maps to block RAM.
#[derive(Template)]
#[template(path = "memory.sv")]
struct Storage<'a> {
    name: &'a str,
    contents: Contents<'a>,
    write: Option<Access>,
    reads: Vec<Access>,
}

struct Access {
    enable: String,
    address: String,
    data: String,
}

pub fn memory(module: &mut Module, memory: &Memory, inputs: &[Link], outputs: &[Link]) {
    let ports = memory.ports;
    for load in 0..ports.loads {
        let data = outputs[ports.load_data(load)].name;
        let pins = [
            Pin::Handshake("address", &[inputs[ports.load_address(load)].name]),
            Pin::Handshake("data", &[data]),
            Pin::Handshake("done", &[outputs[ports.load_done(load)].name]),
        ];
        module.cell(Cell::LoadPort, data, &[], &pins);
    }
    let claims = store_chain(module, ports, inputs, outputs);
    if ports.loads > 0 && memory.ty.element.width() > 0 {
        storage(module, memory, &claims, inputs, outputs);
    } else {
        inputs.iter().for_each(|&input| ignore(module, input));
        claims.last().iter().for_each(|claim| module.unread(claim));
    }
}

/// Returns for each store the wire that is set when it or an earlier one writes.
fn store_chain(
    module: &mut Module,
    ports: MemoryPorts,
    inputs: &[Link],
    outputs: &[Link],
) -> Vec<String> {
    let mut claims: Vec<String> = Vec::new();
    for store in 0..ports.stores {
        let (data, claimed) = (inputs[ports.store_data(store)].name, module.wire("claimed", 1));
        let pins = [
            Pin::Signal("claimed_before", claims.last().map_or("1'b0", |claim| claim)),
            Pin::Signal("claimed", &claimed),
            Pin::Handshake("data", &[data]),
            Pin::Handshake("address", &[inputs[ports.store_address(store)].name]),
            Pin::Handshake("done", &[outputs[ports.store_done(store)].name]),
        ];
        module.cell(Cell::StorePort, data, &[], &pins);
        claims.push(claimed);
    }
    claims
}

fn storage(
    module: &mut Module,
    memory: &Memory,
    claims: &[String],
    inputs: &[Link],
    outputs: &[Link],
) {
    let (ports, size, width) = (memory.ports, memory.ty.size(), memory.ty.element.width());
    let name = module.name("memory");

    let mut index = |input: usize| {
        address(module, inputs[input], memory.ty.address_width()).unwrap_or_else(|| zeros(1))
    };
    let reads = (0..ports.loads).map(|load| Access {
        enable: format!("{}_ready", inputs[ports.load_address(load)].name),
        address: index(ports.load_address(load)),
        data: outputs[ports.load_data(load)].name.into(),
    });
    let reads = reads.collect();
    let stores = 0..ports.stores;
    let addresses: Vec<_> = stores.clone().map(|store| index(ports.store_address(store))).collect();
    let data: Vec<_> = stores.map(|store| inputs[ports.store_data(store)].name).collect();
    let none_before = |store: usize| format!("!{}", claims[store - 1]);
    let write = claims.last().map(|any| Access {
        enable: any.clone(),
        address: pick(&addresses, &none_before),
        data: pick(&data, &none_before),
    });

    let (words, is_written) = (&memory.contents[..], ports.stores > 0);
    let contents = Contents::new(
        module,
        Array { name: &name, attributes: "", size, width, words, is_written },
    );
    module.process(Storage { name: &name, contents, write, reads }, is_written);
}

/// The low `width` bits of an address, if there are any.
fn address(module: &mut Module, link: Link, width: u32) -> Option<String> {
    module.read_only(&link.value(), 0..width);
    (width > 0).then(|| link.value().resized(width))
}

/// `outputs` lacks those that are tied off, which `is_tied_off` tells by their positions in the node.
pub fn external_memory(
    module: &mut Module,
    interface: &Interface,
    memory: &MemoryPort,
    (inputs, outputs): (&[Link], &[Link]),
    is_tied_off: impl Fn(usize) -> bool,
) {
    let ports = MemoryPorts { loads: memory.loads.len(), stores: memory.stores.len() };
    let width = memory.ty.address_width();
    let port = |channel: usize| Link::from(&interface.channels[channel]);
    let mut dones = outputs[ports.load_done(0)..].iter();
    for (load, access) in memory.loads.iter().enumerate() {
        let (request, reply) = (port(access.request), port(access.reply));
        let wanted = inputs[ports.load_address(load)];
        address(module, wanted, width).iter().for_each(|bits| module.assign(request.name, bits));
        module.connect(wanted.name, request.name);

        let data = outputs[ports.load_data(load)];
        if !is_tied_off(ports.load_done(load))
            && let Some(done) = dones.next()
        {
            fork(module, reply.name, &[data.name, done.name]);
            copy(module, reply, data);
        } else {
            wire(module, reply, data);
        }
    }
    for (store, access) in memory.stores.iter().enumerate() {
        let (data, wanted) = (inputs[ports.store_data(store)], inputs[ports.store_address(store)]);
        let request = port(access.request);
        let fields = [address(module, wanted, width), data.has_data().then(|| data.name.into())];
        if request.has_data() {
            module.assign(request.name, concat(fields.iter().flatten()));
        }
        join(module, &[data.name, wanted.name], request.name);
        module.connect(port(access.reply).name, outputs[ports.store_done(store)].name);
    }
}
