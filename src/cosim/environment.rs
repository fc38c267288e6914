//! The world outside a design: feeds its inputs, takes its outputs and serves its memories.
//!
//! Everything that it drives is registered, and in cycle 0 nothing is valid or ready.

use super::options::Conditions;
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::graph::flat::address_fault;
use crate::interface::{Access, Interface, Role};
use crate::model::Pin;
use crate::reference::Tokens;

/// The requests that a memory port takes before the first reply has left.
const OUTSTANDING: usize = 2;

pub struct Environment<'a> {
    interface: &'a Interface,
    stimulus: &'a Tokens,
    /// How many tokens each output may give.
    room: &'a [usize],
    stalls: Stalls,
    pub pins: Vec<Pin>,
    /// Positions in `pins`.
    inputs: Vec<usize>,
    outputs: Vec<usize>,
    /// Loads first: in one cycle they see memory as it was.
    ports: Vec<Port>,
    pub record: Record,
}

/// What has happened at the ports.
#[derive(Default)]
pub struct Record {
    pub tokens: Tokens,
    /// The cycle of each output token.
    pub arrivals: Vec<Vec<u64>>,
    /// The tokens that each input has taken.
    pub taken: Vec<usize>,
    pub last_store: Option<u64>,
}

/// What the outside did at an edge, or still means to do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Traffic {
    Nothing,
    LoadsOnly,
    Tokens,
}

struct Stalls {
    percent: u8,
    random: fastrand::Rng,
}

impl Stalls {
    #[inline]
    fn now(&mut self) -> bool {
        self.percent > 0 && self.random.u8(..100) < self.percent
    }
}

struct Port {
    memory: usize,
    is_store: bool,
    pins: Access,
    /// A ring. Each entry is a request until it has been served, and then the reply.
    entries: [Bits; OUTSTANDING],
    /// How many requests have come, been served, and had their reply taken.
    requested: usize,
    served: usize,
    answered: usize,
}

impl Port {
    fn has_room(&self) -> bool {
        self.requested - self.answered < OUTSTANDING
    }
}

impl<'a> Environment<'a> {
    pub fn new(
        interface: &'a Interface,
        stimulus: &'a Tokens,
        room: &'a [usize],
        conditions: Conditions,
    ) -> Self {
        let with_role = |is: fn(Role) -> bool| -> Vec<usize> {
            (0..interface.channels.len()).filter(|&pin| is(interface.channels[pin].role)).collect()
        };
        let (inputs, outputs) = (
            with_role(|role| matches!(role, Role::Input(_))),
            with_role(|role| matches!(role, Role::Output(_))),
        );
        let mut ports = Vec::new();
        for (memory, definition) in interface.memories.iter().enumerate() {
            let port = |is_store, pins| Port {
                memory,
                is_store,
                pins,
                entries: [Bits::NONE; OUTSTANDING],
                requested: 0,
                answered: 0,
                served: 0,
            };
            ports.extend(definition.loads.iter().map(|&pins| port(false, pins)));
            ports.extend(definition.stores.iter().map(|&pins| port(true, pins)));
        }
        let record = Record {
            tokens: Tokens {
                channels: vec![Vec::new(); outputs.len()],
                memories: stimulus.memories.clone(),
            },
            arrivals: vec![Vec::new(); outputs.len()],
            taken: vec![0; inputs.len()],
            last_store: None,
        };
        let stalls = Stalls {
            percent: conditions.stall,
            random: fastrand::Rng::with_seed(!conditions.seed),
        };
        let pins = interface.channels.iter().map(|port| Pin::idle(port.ty.width())).collect();
        Self { interface, stimulus, room, stalls, pins, inputs, outputs, ports, record }
    }

    /// Samples the settled pins at the edge that ends `cycle`, and drives them for the next.
    pub fn edge(&mut self, cycle: u64) -> Result<Traffic, Diagnostic> {
        let is_busy = self.feed() | self.drain(cycle);
        let mut traffic = if is_busy { Traffic::Tokens } else { Traffic::Nothing };
        for port in 0..self.ports.len() {
            if self.serve(port, cycle)? {
                traffic = traffic.max(if self.ports[port].is_store {
                    Traffic::Tokens
                } else {
                    Traffic::LoadsOnly
                });
            }
        }
        Ok(traffic)
    }

    fn feed(&mut self) -> bool {
        let mut is_busy = false;
        for ((&pin, tokens), taken) in
            self.inputs.iter().zip(&self.stimulus.channels).zip(&mut self.record.taken)
        {
            let pin = &mut self.pins[pin];
            if pin.moves() {
                (*taken, is_busy) = (*taken + 1, true);
                withdraw(pin);
            }
            if !pin.valid
                && let Some(token) = tokens.get(*taken)
            {
                is_busy = true;
                if !self.stalls.now() {
                    offer(pin, token);
                }
            }
        }
        is_busy
    }

    fn drain(&mut self, cycle: u64) -> bool {
        let mut is_busy = false;
        for (output, &pin) in self.outputs.iter().enumerate() {
            let (pin, tokens) = (&mut self.pins[pin], &mut self.record.tokens.channels[output]);
            is_busy |= pin.valid && tokens.len() < self.room[output];
            if pin.moves() {
                tokens.push(pin.data.clone());
                self.record.arrivals[output].push(cycle);
            }
            pin.ready = tokens.len() < self.room[output] && !self.stalls.now();
        }
        is_busy
    }

    /// Without stalls an access happens as its reply is raised, a cycle after the request. With
    /// them it may happen at any time in between.
    fn serve(&mut self, index: usize, cycle: u64) -> Result<bool, Diagnostic> {
        let port = &mut self.ports[index];
        let Access { request, reply } = port.pins;
        let mut is_busy = self.pins[reply].moves();
        if is_busy {
            withdraw(&mut self.pins[reply]);
            port.answered += 1;
        }
        is_busy |= self.pins[request].valid && port.has_room();
        if self.pins[request].moves() {
            port.entries[port.requested % OUTSTANDING].assign(&self.pins[request].data);
            port.requested += 1;
        }
        let is_due = !self.pins[reply].valid && port.answered < port.requested;
        let replies = is_due && !self.stalls.now();
        self.pins[request].ready = port.has_room() && !self.stalls.now();
        if replies && port.served == port.answered
            || port.served < port.requested && self.stalls.now()
        {
            self.access(index, cycle)?;
        }
        if replies {
            let port = &self.ports[index];
            offer(&mut self.pins[reply], &port.entries[port.answered % OUTSTANDING]);
        }
        Ok(is_busy || is_due)
    }

    fn access(&mut self, port: usize, cycle: u64) -> Result<(), Diagnostic> {
        let port = &mut self.ports[port];
        let (ty, contents) = (
            &self.interface.memories[port.memory].ty,
            &mut self.record.tokens.memories[port.memory],
        );
        let entry = &mut port.entries[port.served % OUTSTANDING];
        let data_width = if port.is_store { ty.element.width() } else { 0 };
        let address =
            if port.is_store { entry.extract(data_width, 64).low_word() } else { entry.low_word() };
        let Some(element) = contents.get_mut(address as usize) else {
            let fault = address_fault(None, &Bits::new(64, address), ty.size());
            let message =
                format!("{}: {}", self.interface.channels[port.pins.request].name, fault.message);
            return Err(Diagnostic { message, ..fault });
        };
        if port.is_store {
            *element = std::mem::replace(entry, Bits::NONE).resize(data_width);
            self.record.last_store = Some(cycle);
        } else {
            entry.assign(element);
        }
        port.served += 1;
        Ok(())
    }
}

#[inline(always)]
fn offer(pin: &mut Pin, token: &Bits) {
    pin.valid = true;
    pin.data.assign(token);
}

/// Spoils the data too, so that a circuit that reads it late is found out.
#[inline(always)]
fn withdraw(pin: &mut Pin) {
    pin.valid = false;
    match pin.data.as_word() {
        Some(word) => pin.data.assign(&Bits::new(pin.data.width().min(64), !word)),
        None => pin.data = pin.data.not(),
    }
}
