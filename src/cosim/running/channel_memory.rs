//! Serves the loads and stores of a memory that lies behind request and reply channels.

use super::device::Fault;
use super::record::{Record, Traffic};
use super::sender::{offer, withdraw};
use crate::base::bits::Bits;
use crate::interface::{Access, Interface};
use crate::model::Pin;

pub struct Port {
    memory: usize,
    /// The width of the data below a store's address.
    stored: Option<u32>,
    pins: Access,
    /// The cycles from a request to its reply without stalls. The port takes one request more than
    /// that before the first reply has left.
    latency: usize,
    /// A ring, whose length is a power of two. Each entry is a request until it has been served,
    /// and then the reply. With it is the first cycle at whose end the reply may be raised.
    entries: Vec<(Bits, u64)>,
    /// How many requests have come, been served, and had their reply taken.
    requested: usize,
    served: usize,
    answered: usize,
}

/// A request for an element that its memory does not have.
pub struct BadAddress {
    memory: usize,
    pin: usize,
    address: u64,
}

impl BadAddress {
    #[cold]
    pub fn fault(&self, interface: &Interface) -> Fault {
        let size = interface.memories[self.memory].ty.size();
        Fault::bad_address(&interface.channels[self.pin].name, self.address, size)
    }
}

impl Port {
    /// Each memory's loads come before its stores, so that in one cycle they see it as it was.
    pub fn all(interface: &Interface) -> Vec<Self> {
        let mut ports = Vec::new();
        for (memory, definition) in interface.memories.iter().enumerate() {
            let latency = definition.interface.latency as usize;
            let port = |stored, pins| Self {
                memory,
                stored,
                pins,
                latency,
                entries: vec![(Bits::NONE, 0); (latency + 1).next_power_of_two()],
                requested: 0,
                served: 0,
                answered: 0,
            };
            let width = definition.ty.element.width();
            ports.extend(definition.loads.iter().map(|&pins| port(None, pins)));
            ports.extend(definition.stores.iter().map(|&pins| port(Some(width), pins)));
        }
        ports
    }

    /// Samples its two pins at the edge that ends `cycle`, and drives them for the next.
    #[inline(always)]
    pub fn edge(
        &mut self,
        pins: &mut [Pin],
        record: &mut Record,
        cycle: u64,
        never_stalls: bool,
        stalls: &mut impl FnMut(usize) -> bool,
    ) -> Result<Traffic, BadAddress> {
        let pins = pins.get_disjoint_mut([self.pins.request, self.pins.reply]);
        let [request, reply] = pins.expect("a port has two pins");
        let is_busy = match never_stalls && self.keeps_up(reply) {
            true => self.serve_at_once(request, reply, record, cycle)?,
            false => self.serve(request, reply, record, cycle, stalls)?,
        };
        Ok(match (is_busy, self.stored) {
            (false, _) => Traffic::Nothing,
            (true, None) => Traffic::LoadsOnly,
            (true, Some(_)) => Traffic::Tokens,
        })
    }

    #[inline(always)]
    fn has_room(&self) -> bool {
        self.requested - self.answered <= self.latency
    }

    #[inline(always)]
    fn slot(&self, number: usize) -> usize {
        number & (self.entries.len() - 1)
    }

    /// Without stalls an access happens as its reply is raised, a latency after the request. With
    /// them it may happen at any time in between. Says whether the port has been busy.
    #[inline(never)]
    fn serve(
        &mut self,
        request: &mut Pin,
        reply: &mut Pin,
        record: &mut Record,
        cycle: u64,
        stalls: &mut impl FnMut(usize) -> bool,
    ) -> Result<bool, BadAddress> {
        let mut is_busy = reply.moves();
        if is_busy {
            withdraw(reply);
            self.answered += 1;
        }
        is_busy |= request.valid && self.has_room();
        if request.moves() {
            let slot = self.slot(self.requested);
            self.entries[slot].0.assign(&request.data);
            self.entries[slot].1 = cycle + self.latency as u64 - 1;
            self.requested += 1;
        }
        let is_due = !reply.valid && self.answered < self.requested;
        let replies =
            is_due && self.entries[self.slot(self.answered)].1 <= cycle && !stalls(self.pins.reply);
        request.ready = self.has_room() && !stalls(self.pins.request);
        if replies && self.served == self.answered
            || self.served < self.requested && stalls(self.pins.request)
        {
            let position = self.slot(self.served);
            let answer = self.access(&self.entries[position].0, record, cycle)?;
            self.entries[position].0.assign(answer);
            self.served += 1;
        }
        if replies {
            offer(reply, &self.entries[self.slot(self.answered)].0);
        }
        Ok(is_busy || is_due)
    }

    /// Whether no request is left once this edge has passed.
    #[inline(always)]
    fn keeps_up(&self, reply: &Pin) -> bool {
        self.latency == 1 && self.requested - self.answered == usize::from(reply.moves())
    }

    /// What `serve` does for a port that keeps up and never stalls.
    #[inline(always)]
    fn serve_at_once(
        &mut self,
        request: &mut Pin,
        reply: &mut Pin,
        record: &mut Record,
        cycle: u64,
    ) -> Result<bool, BadAddress> {
        let is_busy = reply.valid || request.valid;
        self.answered = self.requested;
        if request.moves() {
            offer(reply, self.access(&request.data, record, cycle)?);
            self.requested += 1;
            self.served = self.requested;
        } else if reply.valid {
            withdraw(reply);
        }
        request.ready = true;
        Ok(is_busy)
    }

    /// Gives the reply.
    #[inline(always)]
    fn access<'r>(
        &self,
        request: &Bits,
        record: &'r mut Record,
        cycle: u64,
    ) -> Result<&'r Bits, BadAddress> {
        let address = match self.stored {
            Some(width) => request.extract(width, 64).low_word(),
            None => request.low_word(),
        };
        let element = record.tokens.memories[self.memory].get_mut(address as usize);
        let element =
            element.ok_or(BadAddress { memory: self.memory, pin: self.pins.request, address })?;
        let toggles = &mut record.addresses[self.memory];
        let Some(width) = self.stored else {
            toggles.loads.note(address);
            return Ok(element);
        };
        toggles.stores.note(address);
        element.assign(&request.resize(width));
        record.stores[self.memory] += 1;
        record.last_store = Some(cycle);
        Ok(const { &Bits::NONE })
    }
}
