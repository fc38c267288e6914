//! The world outside a design: feeds its inputs, takes its outputs and serves its memories.
//!
//! Everything that it drives is registered, and in cycle 0 nothing is valid or ready.

use smallvec::SmallVec;

use super::buses::Buses;
use super::device::Fault;
use super::elements::Elements;
use super::rams::Rams;
use super::record::{Record, Traffic};
use super::toggles::AddressToggles;
use crate::base::bits::{Bits, word_mask};
use crate::base::diagnostic::Diagnostic;
use crate::cosim::options::Conditions;
use crate::graph::flat::address_fault;
use crate::graph::{Carries, Wiring};
use crate::interface::{Access, Interface, Role};
use crate::model::Pin;
use crate::reference::{Interlude, Tokens};

pub struct Environment<'a> {
    interface: &'a Interface,
    stalls: Stalls,
    pub pins: Vec<Pin>,
    /// For each pin, whether a pause stalls it. Empty in a run without pauses.
    pub held: Vec<bool>,
    inputs: Vec<Input<'a>>,
    outputs: Vec<Output>,
    elements: Vec<Elements>,
    /// Loads first: in one cycle they see memory as it was.
    ports: Vec<Port>,
    rams: Rams<'a>,
    buses: Option<Buses<'a>>,
    record: Record,
    stimulus: &'a Tokens,
    /// The interludes still to come. The inputs hold back the calls from the first of them on.
    interludes: &'a [Interlude],
}

#[derive(Clone)]
struct Stalls {
    percent: u8,
    /// Whether there are no pauses either.
    never: bool,
    random: fastrand::Rng,
}

impl Stalls {
    #[inline(always)]
    fn now(&mut self) -> bool {
        self.random.u8(..100) < self.percent
    }
}

struct Input<'a> {
    /// A position in `Environment::pins`, as are the others.
    pin: usize,
    /// Begins with the token on offer, if there is one.
    left: &'a [Bits],
}

struct Output {
    pin: usize,
    /// How many more tokens it may give.
    room: usize,
}

struct Port {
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

impl<'a> Environment<'a> {
    pub fn new(
        interface: &'a Interface,
        stimulus: &'a Tokens,
        room: &[usize],
        conditions: Conditions,
    ) -> Self {
        let with_role = |is: fn(Role) -> bool| -> Vec<usize> {
            (0..interface.channels.len()).filter(|&pin| is(interface.channels[pin].role)).collect()
        };
        let inputs = with_role(|role| matches!(role, Role::Input(_))).into_iter();
        let interludes = &stimulus.interludes[..];
        let released = |pin: usize, all: &[Bits]| match interludes.first() {
            Some(first) if interface.channels[pin].carries == Carries::Calls => first.call,
            _ => all.len(),
        };
        let inputs = inputs.zip(&stimulus.channels);
        let inputs: Vec<_> =
            inputs.map(|(pin, all)| Input { pin, left: &all[..released(pin, all)] }).collect();
        let outputs = with_role(|role| matches!(role, Role::Output(_))).into_iter();
        let outputs: Vec<_> = outputs.zip(room).map(|(pin, &room)| Output { pin, room }).collect();
        let (elements, mut ports) = (Elements::all(interface, stimulus), Vec::new());
        for (memory, definition) in interface.memories.iter().enumerate() {
            let latency = definition.interface.latency as usize;
            let port = |stored, pins| Port {
                memory,
                stored,
                pins,
                latency,
                entries: vec![(Bits::NONE, 0); (latency + 1).next_power_of_two()],
                requested: 0,
                answered: 0,
                served: 0,
            };
            ports.extend(definition.loads.iter().map(|&pins| port(None, pins)));
            ports.extend(
                definition
                    .stores
                    .iter()
                    .map(|&pins| port(Some(definition.ty.element.width()), pins)),
            );
        }
        let record = Record {
            tokens: Tokens {
                channels: vec![Vec::new(); outputs.len()],
                memories: stimulus.memories.clone(),
                interludes: Vec::new(),
            },
            arrivals: vec![Vec::new(); outputs.len()],
            taken: inputs.iter().map(|input| input.left.len()).collect(),
            stores: vec![0; stimulus.memories.len()],
            last_store: None,
            addresses: vec![AddressToggles::default(); stimulus.memories.len()],
        };
        let stalls = Stalls {
            percent: conditions.stall,
            never: conditions.stall == 0 && !conditions.pauses,
            random: fastrand::Rng::with_seed(!conditions.seed),
        };
        let mut pins = interface.channels.iter().map(|port| Pin::idle(port.ty.width())).collect();
        let rams = Rams::new(interface, &mut pins, conditions.seed);
        let buses = Buses::new(interface, &mut pins, conditions);
        let held = vec![false; if conditions.pauses { interface.channels.len() } else { 0 }];
        Self {
            interface,
            stalls,
            pins,
            held,
            inputs,
            outputs,
            elements,
            ports,
            rams,
            buses,
            record,
            stimulus,
            interludes,
        }
    }

    /// What has happened so far. `Record::taken` is right only after `into_record`.
    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn into_record(mut self) -> Record {
        self.record
            .taken
            .iter_mut()
            .zip(self.inputs)
            .for_each(|(all, input)| *all -= input.left.len());
        self.record
    }

    /// Samples the settled pins at the edge that ends `cycle`, and drives them for the next.
    #[inline]
    pub fn edge(&mut self, cycle: u64) -> Result<Traffic, Fault> {
        if !self.interludes.is_empty() {
            self.play_interlude();
        }
        for elements in &self.elements {
            elements.check_last(&self.pins[elements.pin], self.interface)?;
        }
        let on_buses = match &mut self.buses {
            Some(buses) => buses.edge(&mut self.pins, &self.held, &mut self.record, cycle)?,
            None => Traffic::Nothing,
        };
        let traffic = match self.stalls.never {
            true => self.edge_with(cycle, |_| false),
            false => {
                let (mut stalls, held) = (self.stalls.clone(), std::mem::take(&mut self.held));
                let traffic =
                    self.edge_with(cycle, |pin| stalls.now() || held.get(pin) == Some(&true));
                (self.stalls, self.held) = (stalls, held);
                traffic
            }
        };
        let traffic = traffic.map_err(|stray| Fault::Range(self.fault(&stray)))?.max(on_buses);
        if self.rams.is_empty() {
            return Ok(traffic);
        }
        Ok(traffic.max(self.rams.edge(&mut self.pins, &mut self.record, cycle)?))
    }

    /// `edge`, but a channel that leaves the design is ready only for a token that it has offered.
    pub fn edge_waiting_for_valid(&mut self, cycle: u64) -> Result<Traffic, Fault> {
        let channels = self.interface.channels.iter().zip(&self.pins).enumerate();
        let leaving =
            channels.filter(|(_, (port, _))| !port.is_input() && port.wiring != Wiring::Register);
        let idle = leaving.filter(|(_, (_, pin))| !pin.valid || pin.ready);
        let idle: SmallVec<[usize; 16]> = idle.map(|(position, _)| position).collect();
        let traffic = self.edge(cycle)?;
        idle.into_iter().for_each(|position| self.pins[position].ready = false);
        Ok(traffic)
    }

    /// Once the calls before the next interlude have finished, refills the memories and lets the
    /// calls up to the one after it start.
    #[cold]
    fn play_interlude(&mut self) {
        let (Interlude { call, memories }, later) = (&self.interludes[0], &self.interludes[1..]);
        let is_of_calls = |pin: usize| self.interface.channels[pin].carries == Carries::Calls;
        let mut outputs = self.outputs.iter().zip(&self.record.arrivals);
        if outputs.any(|(output, arrivals)| is_of_calls(output.pin) && arrivals.len() < *call) {
            return;
        }
        self.record.tokens.exchange(*call, memories);
        let calls = later.first().map_or(self.stimulus.channels[0].len(), |next| next.call);
        let inputs =
            self.inputs.iter_mut().zip(&self.stimulus.channels).zip(&mut self.record.taken);
        for ((input, all), taken) in inputs.filter(|((input, _), _)| is_of_calls(input.pin)) {
            (input.left, *taken) = (&all[call - input.left.len()..calls], calls);
        }
        self.elements.iter_mut().for_each(|elements| elements.release(calls, memories));
        self.interludes = later;
    }

    #[inline(never)]
    fn edge_with(
        &mut self,
        cycle: u64,
        mut stalls: impl FnMut(usize) -> bool,
    ) -> Result<Traffic, Stray> {
        let (pins, record, mut has_tokens) = (&mut self.pins[..], &mut self.record, false);
        for input in &mut self.inputs {
            has_tokens |= input.feed(&mut pins[input.pin], &mut stalls);
        }
        for (index, Output { pin: position, room }) in self.outputs.iter_mut().enumerate() {
            let pin = &mut pins[*position];
            if pin.valid {
                has_tokens |= *room > 0;
                if pin.ready {
                    record.tokens.channels[index].push(pin.data.clone());
                    record.arrivals[index].push(cycle);
                    *room -= 1;
                }
            }
            pin.ready = *room > 0 && !stalls(*position);
        }
        for elements in &mut self.elements {
            let stalls = stalls(elements.pin);
            has_tokens |= elements.edge(&mut pins[elements.pin], record, cycle, stalls);
        }
        let mut traffic = if has_tokens { Traffic::Tokens } else { Traffic::Nothing };
        let never_stalls = self.stalls.never;
        for port in &mut self.ports {
            let pins = pins.get_disjoint_mut([port.pins.request, port.pins.reply]);
            let [request, reply] = pins.expect("a port has two pins");
            let is_busy = match never_stalls && port.keeps_up(reply) {
                true => port.serve_at_once(request, reply, record, cycle)?,
                false => port.serve(request, reply, record, cycle, &mut stalls)?,
            };
            if is_busy {
                let own = if port.stored.is_some() { Traffic::Tokens } else { Traffic::LoadsOnly };
                traffic = traffic.max(own);
            }
        }
        Ok(traffic)
    }

    #[cold]
    fn fault(&self, stray: &Stray) -> Diagnostic {
        let size = self.interface.memories[stray.memory].ty.size();
        let fault = address_fault(None, &Bits::new(64, stray.address), size);
        let message = format!("{}: {}", self.interface.channels[stray.pin].name, fault.message);
        Diagnostic { message, ..fault }
    }
}

/// A request for an element that its memory does not have.
struct Stray {
    memory: usize,
    pin: usize,
    address: u64,
}

impl Input<'_> {
    /// Says whether it has been busy.
    #[inline(always)]
    fn feed(&mut self, pin: &mut Pin, stalls: &mut impl FnMut(usize) -> bool) -> bool {
        let has_moved = pin.valid;
        if pin.valid {
            if !pin.ready {
                return false;
            }
            self.left = &self.left[1..];
        }
        match self.left.first() {
            Some(token) if !stalls(self.pin) => offer(pin, token),
            _ if has_moved => withdraw(pin),
            _ => {}
        }
        has_moved || !self.left.is_empty()
    }
}

impl Port {
    fn has_room(&self) -> bool {
        self.requested - self.answered <= self.latency
    }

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
    ) -> Result<bool, Stray> {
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
    ) -> Result<bool, Stray> {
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
    ) -> Result<&'r Bits, Stray> {
        let address = match self.stored {
            Some(width) => request.extract(width, 64).low_word(),
            None => request.low_word(),
        };
        let element = record.tokens.memories[self.memory].get_mut(address as usize);
        let element =
            element.ok_or(Stray { memory: self.memory, pin: self.pins.request, address })?;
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
        Some(word) => pin.data.set_word(word ^ word_mask(pin.data.width())),
        None => pin.data = pin.data.not(),
    }
}
