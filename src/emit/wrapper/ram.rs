//! A memory's loads and stores on one or two ports of a RAM that answers in one cycle.

use serde::Serialize;

use crate::base::bits_to_count;
use crate::emit::cell::Cell;
use crate::emit::expression::{Value, pick_by_index, zeros};
use crate::emit::instance::Pin;
use crate::emit::module::Module;
use crate::interface::{Access, MemoryPort, RESET, RamPins};

#[derive(Clone, Debug, Serialize)]
pub struct Ram {
    memory: String,
    /// What stands before `_en`, `_we`, `_addr`, `_wdata` and `_rdata`, for each port.
    pub prefixes: Vec<String>,
}

/// A load or a store, and its channels inside the wrapper.
struct Client<'a> {
    writes: bool,
    request: &'a str,
    reply: &'a str,
}

/// A signal has at least one bit, whatever the memory's shape.
fn widths(memory: &MemoryPort) -> (u32, u32) {
    (memory.ty.address_width().max(1), memory.ty.element.width().max(1))
}

impl Ram {
    /// `position` is the memory's in `Interface::memories`.
    pub fn declare(module: &mut Module, position: usize, memory: &MemoryPort, ports: u8) -> Self {
        let (address_width, width) = widths(memory);
        let prefixes = (0..ports.into()).map(|port: usize| {
            let prefix =
                module.port_prefix(format!("{}_ram{port}", memory.name), &RamPins::SUFFIXES);
            let pins = RamPins { prefix, memory: position, bank: 0, port, address_width, width };
            module.ram_port(&pins);
            pins.prefix
        });
        Self { prefixes: prefixes.collect(), memory: memory.name.clone() }
    }

    /// Only the first port writes, and only the last reads a memory that is written: every block
    /// RAM has that mode. `channels` names the wires of the interface's channels.
    pub fn connect(&self, module: &mut Module, memory: &MemoryPort, channels: &[String]) {
        let count = self.prefixes.len();
        let mut clients: Vec<Vec<Client>> = self.prefixes.iter().map(|_| Vec::new()).collect();
        let client = |writes, access: &Access| Client {
            writes,
            request: &channels[access.request],
            reply: &channels[access.reply],
        };
        clients[0].extend(memory.stores.iter().map(|store| client(true, store)));
        for (position, load) in memory.loads.iter().enumerate() {
            let port = if memory.stores.is_empty() { position % count } else { count - 1 };
            clients[port].push(client(false, load));
        }
        for (prefix, clients) in self.prefixes.iter().zip(&clients) {
            module.section(format_args!("RAM port {prefix}"));
            share(module, memory, prefix, clients);
        }
    }
}

fn share(module: &mut Module, memory: &MemoryPort, port: &str, clients: &[Client]) {
    let (address_bits, word_bits) = (memory.ty.address_width(), memory.ty.element.width());
    let read_data = format!("{port}_rdata");
    let reads = |client: &Client| !client.writes && word_bits > 0;
    let bid = |client| access(module, client, reads(client).then_some((&*read_data, word_bits)));
    let bids: Vec<String> = clients.iter().map(bid).collect();
    if !clients.iter().any(reads) {
        module.unread(&read_data);
    }
    let (granted, choice) = arbitrate(module, port, &bids);
    let choice = Value::Wire { name: &choice, width: bits_to_count(bids.len() as u64) };

    // A request is the address, with a store's data below it.
    let field = |client: &Client, low: u32, width: u32| {
        let data_bits = if client.writes { word_bits } else { 0 };
        let request = Value::Wire { name: client.request, width: address_bits + data_bits };
        if width == 0 { zeros(1) } else { request.slice(low..low + width) }
    };
    let address =
        |client: &Client| field(client, u32::from(client.writes) * word_bits, address_bits);
    let addresses: Vec<_> = clients.iter().map(address).collect();
    let stores = clients.iter().filter(|client| client.writes);
    // Stores come first, so they keep their positions.
    let data: Vec<_> = stores.map(|client| field(client, 0, word_bits)).collect();

    let (address, word) = widths(memory);
    let steer = |options: &[String], width| match options {
        [] => zeros(width),
        _ => pick_by_index(options, &choice),
    };
    module.assign(format_args!("{port}_en"), format_args!("{granted} && !{RESET}"));
    let writes = match data.len() {
        0 => zeros(1),
        all if all == clients.len() => format!("{port}_en"),
        some => format!("{port}_en && {choice} < {}'d{some}", choice.width()),
    };
    module.assign(format_args!("{port}_we"), writes);
    module.assign(format_args!("{port}_addr"), steer(&addresses, address));
    module.assign(format_args!("{port}_wdata"), steer(&data, word));
}

/// Returns the channel on which the client bids for the RAM.
fn access(module: &mut Module, client: &Client, read_data: Option<(&str, u32)>) -> String {
    let bid = module.channel(&format!("{}_bid", client.request), None);
    let (from, to, width) = match read_data {
        Some((signal, width)) => (signal, client.reply.to_owned(), width),
        None => ("1'b0", module.wire("unused_data", 1), 1),
    };
    let pins = [
        Pin::Handshake("request", &[client.request]),
        Pin::Handshake("ram", &[&bid]),
        Pin::Signal("ram_data", from),
        Pin::Signal("reply_data", &to),
        Pin::Handshake("reply", &[client.reply]),
    ];
    module.cell(Cell::RamAccess, client.request, &[("WIDTH", &width)], &pins);
    bid
}

/// Returns what says that a bid won, and the wire that says which if there are several.
fn arbitrate(module: &mut Module, port: &str, bids: &[String]) -> (String, String) {
    match bids {
        [] => (zeros(1), String::new()),
        [only] => {
            module.assign(format_args!("{only}_ready"), "1'b1");
            (format!("{only}_valid"), String::new())
        }
        _ => {
            let granted = module.wire(&format!("{port}_granted"), 1);
            let choice = module.wire(&format!("{port}_choice"), bits_to_count(bids.len() as u64));
            let bids: Vec<&str> = bids.iter().map(String::as_str).collect();
            let pins = [
                Pin::Handshake("in", &bids),
                Pin::Signal("choice", &choice),
                Pin::Signal("granted", &granted),
            ];
            module.cell(Cell::Arbiter, port, &[("INPUTS", &bids.len())], &pins);
            (granted, choice)
        }
    }
}
