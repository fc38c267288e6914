//! The cycle behaviour of memories, inside the design and at its ports.

use super::cells::{Cells, Wires};
use super::netlist::{Net, Write};
use crate::base::bits::Bits;
use crate::graph::flat::{End, Flat};
use crate::graph::{Memory, MemoryPorts, Op};
use crate::interface::{Access, MemoryPort};

impl Cells {
    pub fn memory(&mut self, node: usize, memory: &Memory, ins: &[Wires], outs: &[Wires]) {
        let (ports, size, width) = (memory.ports, memory.ty.size(), memory.ty.element.width());
        self.check_addresses(node, ports, ins, size);
        let ram = self.net.ram(width, size as usize, &memory.contents);
        let none = self.net.constant(Bits::NONE);
        for load in 0..ports.loads {
            let address = ins[ports.load_address(load)];
            let (data, done) = (outs[ports.load_data(load)], outs[ports.load_done(load)]);
            let free = [data, done].map(|reply| self.net.implies(reply.valid, reply.ready));
            let ready = self.net.all(free);
            self.net.connect(address.ready, ready);
            let accepted = self.net.and(address.valid, ready);
            let (value, word) =
                (self.net.register(Bits::zero(width)), self.net.read(ram, address.data));
            self.net.update_if(accepted, value, word);
            self.reply(data, accepted, value);
            self.reply(done, accepted, none);
        }
        let mut taken = self.net.bit(false);
        for store in 0..ports.stores {
            let (data, address) = (ins[ports.store_data(store)], ins[ports.store_address(store)]);
            let done = outs[ports.store_done(store)];
            let free = self.net.implies(done.valid, done.ready);
            let wants = self.net.all([data.valid, address.valid, free]);
            let granted = self.net.unless(wants, taken);
            taken = self.net.or(taken, wants);
            self.net.connect(data.ready, granted);
            self.net.connect(address.ready, granted);
            self.net.writes.push(Write {
                ram,
                enable: granted,
                address: address.data,
                data: data.data,
            });
            self.reply(done, granted, none);
        }
    }

    /// Valid from the cycle after `accepted` until it is taken.
    fn reply(&mut self, out: Wires, accepted: Net, data: Net) {
        let valid = self.net.flag();
        self.drive(out, valid, data);
        let waits = self.net.unless(valid, out.ready);
        let next = self.net.or(accepted, waits);
        self.net.update(valid, next);
    }

    pub fn outside_memory(
        &mut self,
        flat: &Flat,
        node: usize,
        memory: &MemoryPort,
        ports: MemoryPorts,
        ins: &[Wires],
        outs: &[Wires],
    ) {
        self.check_addresses(node, ports, ins, memory.ty.size());
        let none = self.net.constant(Bits::NONE);
        let at_ports = |access: &Access| (self.ports[access.request], self.ports[access.reply]);
        let channels: Vec<(Wires, Wires)> = match memory.rams.is_empty() {
            true => memory.loads.iter().chain(&memory.stores).map(at_ports).collect(),
            false => self.wrapper(memory, ports),
        };
        let (loads, stores) = channels.split_at(ports.loads);
        for (load, &(request, reply)) in loads.iter().enumerate() {
            let address = ins[ports.load_address(load)];
            let short = self.net.resize(address.data, memory.ty.address_width());
            self.wire(Wires { data: short, ..address }, request);
            let (data, done) = (outs[ports.load_data(load)], outs[ports.load_done(load)]);
            if let Op::Sink = flat.consumer(flat.nodes[node].outputs[ports.load_done(load)]).op {
                self.wire(reply, data);
                let never = self.net.bit(false);
                self.drive(done, never, none);
            } else {
                self.sync(&[reply], &[data, done], &[reply.data, none]);
            }
        }
        for (store, &(request, reply)) in stores.iter().enumerate() {
            let (data, address) = (ins[ports.store_data(store)], ins[ports.store_address(store)]);
            let short = self.net.resize(address.data, memory.ty.address_width());
            let fields = self.net.concat(&[short, data.data]);
            self.sync(&[data, address], &[request], &[fields]);
            self.wire(reply, outs[ports.store_done(store)]);
        }
    }

    pub fn check_addresses(&mut self, node: usize, ports: MemoryPorts, ins: &[Wires], size: u64) {
        let loads = (0..ports.loads).map(|load| ports.load_address(load));
        for index in loads.chain((0..ports.stores).map(|store| ports.store_address(store))) {
            self.check_range(End { node, index }, ins[index], size);
        }
    }
}
