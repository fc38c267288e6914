//! The cycle behaviour of what `--ram-ports` puts between a memory's channels and its RAM.

use super::cells::{Cells, Wires};
use super::netlist::{Gate, Net};
use crate::base::bits::Bits;
use crate::base::operator::{Operator, Predicate};
use crate::graph::{Buffer, BufferKind, MemoryPorts, Purpose};
use crate::interface::MemoryPort;

/// The replies that an access has room for.
const OUTSTANDING: u32 = 2;

/// An access, as its RAM port sees it.
struct Bid {
    valid: Net,
    /// Open until the arbiter drives it.
    granted: Net,
    address: Net,
    stored: Option<Net>,
}

impl Cells {
    /// Returns the request and the reply of each load, then of each store.
    pub fn wrapper(&mut self, memory: &MemoryPort, ports: MemoryPorts) -> Vec<(Wires, Wires)> {
        let (address_bits, width) = (memory.ty.address_width(), memory.ty.element.width());
        let (first, count) = (memory.rams.start, memory.rams.len());
        let mut bids = Vec::from_iter((0..count).map(|_| Vec::new()));
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        for _ in 0..ports.stores {
            let (request, reply) = (self.wires(address_bits + width), self.wires(0));
            let (valid, granted) = self.ram_access(request, reply, self.rams[first].read);
            let address = self.net.extract(request.data, width, address_bits);
            let stored = Some(self.net.extract(request.data, 0, width));
            bids[0].push(Bid { valid, granted, address, stored });
            stores.push((request, reply));
        }
        for load in 0..ports.loads {
            let port = if ports.stores == 0 { load % count } else { count - 1 };
            let (request, reply) = (self.wires(address_bits), self.wires(width));
            let (valid, granted) = self.ram_access(request, reply, self.rams[first + port].read);
            bids[port].push(Bid { valid, granted, address: request.data, stored: None });
            loads.push((request, reply));
        }
        (first..).zip(&bids).for_each(|(port, bids)| self.take_turns(port, bids));
        [loads, stores].concat()
    }

    /// Returns the `valid` and the `granted` of its bid.
    fn ram_access(&mut self, request: Wires, reply: Wires, read: Net) -> (Net, Net) {
        let (granted, owed) = (self.net.add(Gate::Open, 1), self.net.register(Bits::zero(2)));
        let has_room = self.net.compare(Predicate::Ult, owed, OUTSTANDING.into());
        self.net.connect(request.ready, granted);
        let (is_answered, width) = (self.net.flag(), self.net.width(reply.data));
        self.net.update(is_answered, granted);
        let (answer, word) = (self.wires(width), self.net.resize(read, width));
        self.drive(answer, is_answered, word);
        self.queue(&Buffer::new(BufferKind::Fifo, OUTSTANDING, Purpose::SharesPort), answer, reply);
        let taken = self.net.and(reply.valid, reply.ready);
        let [gained, lost] = [granted, taken].map(|event| self.net.resize(event, 2));
        let more = self.net.apply(Operator::Add, &[owed, gained], 2);
        let next = self.net.apply(Operator::Sub, &[more, lost], 2);
        self.net.update(owed, next);
        (self.net.and(request.valid, has_room), granted)
    }

    /// The first bid after the one granted last wins, or else the first of all.
    fn take_turns(&mut self, port: usize, bids: &[Bid]) {
        let mut wires = self.rams[port];
        let is_after = Vec::from_iter(bids.iter().map(|_| self.net.flag()));
        let due = bids.iter().zip(&is_after).map(|(bid, &after)| self.net.and(bid.valid, after));
        let due = Vec::from_iter(due);
        let (any_due, mut is_taken) = (self.net.any(due.iter().copied()), self.net.bit(false));
        wires.enable = self.net.any(bids.iter().map(|bid| bid.valid));
        for ((bid, due), is_after) in bids.iter().zip(due).zip(is_after) {
            let competes = self.net.select(any_due, due, bid.valid);
            let wins = self.net.unless(competes, is_taken);
            self.net.connect(bid.granted, wins);
            self.net.update_if(wires.enable, is_after, is_taken);
            is_taken = self.net.or(is_taken, competes);
            let address = self.net.resize(bid.address, self.net.width(wires.address));
            wires.address = self.net.select(wins, address, wires.address);
            if let Some(stored) = bid.stored {
                let stored = self.net.resize(stored, self.net.width(wires.written));
                wires.written = self.net.select(wins, stored, wires.written);
                wires.writes = self.net.or(wires.writes, wins);
            }
        }
        self.rams[port] = wires;
    }
}
