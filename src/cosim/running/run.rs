//! Steps a device from reset until nothing more can happen.

use super::device::{Device, Fault};
use super::environment::Environment;
use super::pauses::Pauses;
use super::record::{Record, Traffic};
use crate::cosim::options::Conditions;
use crate::interface::Interface;
use crate::model::{Pin, Snapshot};
use crate::reference::Tokens;

/// For how many cycles at the end of a run it is noted which channels move.
const WATCHED_CYCLES: u64 = 1024;

#[derive(Clone)]
pub struct Plan<'a> {
    pub interface: &'a Interface,
    pub stimulus: &'a Tokens,
    pub conditions: Conditions,
    pub max_cycles: u64,
    /// For each output, the tokens to wait for, and the most to take.
    pub wanted: Vec<usize>,
    pub room: Vec<usize>,
    /// The cycles without a token or a store that end a run once the wanted tokens are there, if the
    /// state keeps changing.
    pub idle_timeout: u64,
    /// A longer timeout, which holds until each memory has had its `stores`, or always without those.
    pub store_timeout: u64,
    pub stores: Option<Vec<u64>>,
    /// The timeout before the wanted tokens are there. Only a device with no view inside has one.
    pub output_timeout: u64,
}

pub enum Ending {
    /// The ports are silent, and the model's state repeats with this period.
    Repeats(u64),
    /// The ports have been silent for long.
    Silent,
    /// The cycles ran out.
    Limit {
        ports_were_busy: bool,
    },
    Fault(Fault),
}

pub struct Trace {
    pub record: Record,
    pub ending: Ending,
    /// The device is left settled in this cycle.
    pub last_cycle: u64,
    /// The last cycle in which something happened at the ports.
    pub last_traffic: u64,
    /// Which of the model's channels moved in the last cycles.
    pub moving: Vec<bool>,
}

impl Trace {
    /// The cycle of the last output token, or of the last store if no token came out.
    pub fn cycles(&self) -> u64 {
        let arrivals = self.record.arrivals.iter().filter_map(|arrivals| arrivals.last().copied());
        arrivals.max().or(self.record.last_store).unwrap_or(0)
    }

    pub fn output_tokens(&self) -> usize {
        self.record.arrivals.iter().map(Vec::len).sum()
    }
}

impl Plan<'_> {
    pub fn is_met_by(&self, arrivals: &[Vec<u64>]) -> bool {
        arrivals.iter().zip(&self.wanted).all(|(arrivals, &wanted)| arrivals.len() >= wanted)
    }

    /// Whether the outside raises each ready only after it has seen the valid, as a receiver may. A
    /// valid that waits for that ready, even through a register, then never comes.
    pub fn waits_for_valid(&self, device: &dyn Device) -> bool {
        self.conditions.pauses && self.conditions.seed % 2 == 1 && device.hides_its_handshakes()
    }

    pub fn run(&self, device: &mut dyn Device) -> Trace {
        self.observe(device, |_, _, _| {})
    }

    /// `observer` sees every cycle after it has settled, even one with a fault.
    pub fn observe(
        &self,
        device: &mut dyn Device,
        mut observer: impl FnMut(u64, &dyn Device, &[Pin]),
    ) -> Trace {
        let mut environment =
            Environment::new(self.interface, self.stimulus, &self.room, self.conditions);
        let mut moving = vec![false; device.model().map_or(0, |model| model.flat().channels.len())];
        let mut watchdog = Watchdog::new(self.max_cycles);
        let Conditions { seed, pauses, .. } = self.conditions;
        let mut pauses = pauses.then(|| Pauses::new(self.interface, seed, self.max_cycles));
        let waits_for_valid = self.waits_for_valid(device);
        let mut cycle = 0;
        let mut step_to_end = || {
            device.reset(seed)?;
            loop {
                let settled = device.settle(&mut environment.pins);
                observer(cycle, device, &environment.pins);
                settled?;
                if cycle >= watchdog.first_watched
                    && let Some(model) = device.model()
                {
                    moving
                        .iter_mut()
                        .enumerate()
                        .for_each(|(channel, moving)| *moving |= model.moves(channel));
                }
                let is_paused = pauses.as_mut().is_some_and(|pauses| {
                    pauses.step(cycle, &environment.pins, &mut environment.held)
                });
                let least = if is_paused { Traffic::Paused } else { Traffic::Nothing };
                let traffic = match waits_for_valid {
                    true => environment.edge_waiting_for_valid(cycle)?.max(least),
                    false => environment.edge(cycle)?.max(least),
                };
                watchdog
                    .note(cycle, traffic, device, || self.timeout(environment.record(), device));
                if cycle == watchdog.last_cycle {
                    return Ok(());
                }
                device.clock()?;
                cycle += 1;
            }
        };
        let fault = step_to_end().err().map(Ending::Fault);
        let limit =
            Ending::Limit { ports_were_busy: watchdog.last_traffic >= watchdog.first_watched };
        let ending = fault.or(watchdog.ending).unwrap_or(limit);
        Trace {
            record: environment.into_record(),
            ending,
            last_cycle: cycle,
            last_traffic: watchdog.last_traffic,
            moving,
        }
    }

    fn timeout(&self, record: &Record, device: &dyn Device) -> Option<u64> {
        let are_done =
            |due: &Vec<u64>| record.stores.iter().zip(due).all(|(done, due)| done >= due);
        let has_stored_all = self.stores.as_ref().is_some_and(are_done);
        let for_stores = if has_stored_all { 0 } else { self.store_timeout };
        self.is_met_by(&record.arrivals)
            .then_some(self.idle_timeout.max(for_stores))
            .or(device.model().is_none().then_some(self.output_timeout))
    }
}

/// Decides when a run is over.
struct Watchdog {
    ending: Option<Ending>,
    first_watched: u64,
    last_cycle: u64,
    last_traffic: u64,
    /// The last cycle with traffic or in a pause.
    last_busy: u64,
    /// The last cycle with a token or a store, and the longest gap between two such.
    last_tokens: u64,
    longest_silence: u64,
    /// A state since the last traffic, and its cycle. Renewed at doubling distances, it meets any
    /// period in the end (Brent's method).
    earlier: Option<(Snapshot, u64)>,
}

impl Watchdog {
    fn new(last_cycle: u64) -> Self {
        let first_watched = last_cycle.saturating_sub(WATCHED_CYCLES);
        Self {
            ending: None,
            first_watched,
            last_cycle,
            last_traffic: 0,
            last_busy: 0,
            last_tokens: 0,
            longest_silence: 0,
            earlier: None,
        }
    }

    fn note(
        &mut self,
        cycle: u64,
        traffic: Traffic,
        device: &dyn Device,
        timeout: impl Fn() -> Option<u64>,
    ) {
        if traffic != Traffic::Nothing {
            (self.last_busy, self.earlier) = (cycle, None);
        }
        if traffic > Traffic::Paused {
            self.last_traffic = cycle;
        }
        if traffic == Traffic::Tokens {
            self.longest_silence = self.longest_silence.max(cycle - self.last_tokens);
            self.last_tokens = cycle;
        }
        if self.ending.is_some() {
            return;
        }
        let (idle, silence) = (cycle - self.last_busy, cycle - self.last_tokens);
        if let Some((snapshot, then)) = &self.earlier
            && device.model().is_some_and(|model| model.is_back_at(snapshot))
        {
            let period = cycle - then;
            self.end(Ending::Repeats(period), cycle, period);
        } else if silence % WATCHED_CYCLES == WATCHED_CYCLES - 1
            && timeout().is_some_and(|timeout| silence + 1 >= timeout.max(2 * self.longest_silence))
        {
            let cycles_to_watch = if device.model().is_some() { WATCHED_CYCLES } else { 0 };
            self.end(Ending::Silent, cycle, cycles_to_watch);
        } else if idle >= 8 && idle.is_power_of_two() {
            self.earlier = device.model().map(|model| (model.snapshot(), cycle));
        }
    }

    fn end(&mut self, ending: Ending, cycle: u64, cycles_to_watch: u64) {
        self.ending = Some(ending);
        self.first_watched = cycle + 1;
        self.last_cycle = self.last_cycle.min(cycle + cycles_to_watch);
    }
}
