//! The world outside a design: feeds its inputs, takes its outputs and serves its memories.
//!
//! Everything that it drives is registered, and in cycle 0 nothing is valid or ready.

use smallvec::SmallVec;

use super::buses::Buses;
use super::channel_memory::{BadAddress, Port};
use super::device::Fault;
use super::elements::Elements;
use super::rams::Rams;
use super::record::{Record, Traffic};
use super::sender::{offer, withdraw};
use super::toggles::AddressToggles;
use crate::base::bits::Bits;
use crate::cosim::options::Conditions;
use crate::graph::{Carries, Wiring};
use crate::interface::{Interface, Role};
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
    /// Whether `percent` is zero and the run has no pauses.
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
        let (elements, ports) = (Elements::all(interface, stimulus), Port::all(interface));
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
        let traffic = traffic.map_err(|access| access.fault(self.interface))?.max(on_buses);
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
    ) -> Result<Traffic, BadAddress> {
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
            traffic = traffic.max(port.edge(pins, record, cycle, never_stalls, &mut stalls)?);
        }
        Ok(traffic)
    }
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
