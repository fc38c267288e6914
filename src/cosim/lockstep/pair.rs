//! The model and Verilator as one device, compared on every channel in every cycle.

use super::hardware::{Hardware, Wires, mismatch};
use super::protocol::{Monitor, shown};
use crate::base::count;
use crate::base::diagnostic::Diagnostic;
use crate::cosim::running::device::{Device, Fault};
use crate::emit::Rtl;
use crate::graph::Wiring;
use crate::graph::flat::{Flat, FlatChannel};
use crate::model::{Model, Pin};
use crate::verilator::Bench;

/// Watches every channel of the design, in the order of `flat`.
pub fn probe(bench: &mut Bench, flat: &Flat, rtl: &Rtl) -> Vec<Option<Wires>> {
    let prefix = |scope| -> String {
        let instances = flat.path(scope).into_iter();
        let core = rtl.manifest.wrapper.iter().map(|wrapper| &*wrapper.instance);
        let names = core.chain(instances.map(|(function, node)| rtl.instance(function, node)));
        names.flat_map(|name| [name, "."]).collect()
    };
    let prefixes: Vec<String> = (0..flat.scopes.len()).map(prefix).collect();
    let probe_one = |channel: &FlatChannel| {
        let names = rtl.channel(flat.scopes[channel.scope].function, channel.id)?;
        let mut wire =
            |name: &str, width| bench.probe(&format!("{}{name}", prefixes[channel.scope]), width);
        Some(Wires {
            valid: wire(&names.valid, 1),
            ready: wire(&names.ready, 1),
            data: wire(names.data.as_deref().unwrap_or(""), channel.ty.width()),
        })
    };
    flat.channels.iter().map(probe_one).collect()
}

pub struct Pair<'a> {
    model: Model<'a>,
    hardware: Hardware<'a>,
    /// Absent for a channel that is tied off.
    probes: Vec<Option<Wires>>,
    /// The channels that the monitor skips.
    exempt: Vec<bool>,
    monitor: Monitor,
    /// Verilator's view of each channel in the cycle that was settled last.
    sampled: Vec<Pin>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Signal {
    Valid,
    Data,
    Ready,
}

/// Ready and data mean nothing without valid.
fn difference(ours: &Pin, theirs: &Pin) -> Option<Signal> {
    if ours.valid != theirs.valid {
        Some(Signal::Valid)
    } else if ours.valid && ours.data != theirs.data {
        Some(Signal::Data)
    } else {
        (ours.valid && ours.ready != theirs.ready).then_some(Signal::Ready)
    }
}

fn describe(signal: Signal, channel: &str, ours: &Pin, theirs: &Pin) -> String {
    let (name, [ours, theirs]) = match signal {
        Signal::Valid => ("valid", [ours, theirs].map(|pin| u8::from(pin.valid).to_string())),
        Signal::Ready => ("ready", [ours, theirs].map(|pin| u8::from(pin.ready).to_string())),
        Signal::Data => ("data", [ours, theirs].map(|pin| shown(&pin.data))),
    };
    format!("mismatch on {channel}: {name} is {ours} in the model and {theirs} in Verilator")
}

impl<'a> Pair<'a> {
    pub fn new(
        model: Model<'a>,
        hardware: Hardware<'a>,
        probes: Vec<Option<Wires>>,
        exempt: Vec<bool>,
    ) -> Self {
        let monitor = Monitor::new(probes.len());
        Self { model, hardware, probes, exempt, monitor, sampled: Vec::new() }
    }

    fn difference(&self, channel: usize) -> Option<Signal> {
        difference(&self.model.pin(channel), &self.sampled[channel])
    }

    fn compare_channels(&self) -> Result<(), Fault> {
        let first = (0..self.sampled.len()).find(|&channel| self.difference(channel).is_some());
        first.map_or(Ok(()), |channel| Err(Fault::Rtl(self.explain(channel))))
    }

    fn check_protocol(&mut self) -> Result<(), Fault> {
        let flat = self.model.flat();
        for (channel, pin) in self.sampled.iter().enumerate().filter(|(i, _)| !self.exempt[*i]) {
            self.monitor.observe(channel, pin).map_err(|how| {
                mismatch(flat.channels[channel].span, format!("{} {how}", flat.describe(channel)))
            })?;
        }
        Ok(())
    }

    /// A difference spreads within its cycle, so this follows it back to the op where it starts.
    fn explain(&self, first: usize) -> Diagnostic {
        let flat = self.model.flat();
        let differences: Vec<Option<Signal>> =
            (0..self.sampled.len()).map(|channel| self.difference(channel)).collect();
        let driver = |channel: usize| match differences[channel] {
            Some(Signal::Ready) => flat.consumer(channel),
            _ => flat.producer(channel),
        };
        let cause = |&channel: &usize| {
            let is_ready = |other: &&usize| differences[**other] == Some(Signal::Ready);
            let is_forward = |other: &&usize| differences[**other].is_some() && !is_ready(other);
            let node = driver(channel);
            let from_behind = || node.outputs.iter().find(is_ready).filter(|_| is_ready(&&channel));
            node.inputs.iter().find(is_forward).or_else(from_behind).copied()
        };
        let trail = std::iter::successors(Some(first), cause).take(differences.len());
        let origin = trail.last().unwrap_or(first);

        let signal = differences[origin].expect("the trail holds only channels that differ");
        let message = describe(
            signal,
            &flat.describe(origin),
            &self.model.pin(origin),
            &self.sampled[origin],
        );
        let mut diagnostic = Diagnostic::error(flat.channels[origin].span, message);
        if signal == Signal::Ready {
            diagnostic = diagnostic.with_label(driver(origin).span, "drives the ready");
        }
        let differing = count(differences.iter().flatten().count(), "channel");
        diagnostic.with_help(format!(
            "this is a fault of Shakedown, not of the design; the simulators differ on {differing}"
        ))
    }

    fn compare_ports(&self, pins: &[Pin]) -> Result<(), Fault> {
        let pins = pins.iter().zip(self.hardware.pins());
        self.hardware.ports.iter().zip(pins).try_for_each(|(port, (ours, theirs))| {
            let of_level =
                (port.wiring == Wiring::Level && ours.data != theirs.data).then_some(Signal::Data);
            let Some(signal) = difference(ours, theirs).or(of_level) else { return Ok(()) };
            let message = describe(signal, &format!("the port `{}`", port.name), ours, theirs);
            Err(mismatch(self.hardware.span, message))
        })
    }

    fn compare_rams(&self, pins: &[Pin]) -> Result<(), Fault> {
        let pins = pins.iter().zip(self.hardware.pins()).skip(self.hardware.ports.len());
        self.hardware.rams.iter().zip(pins).try_for_each(|(ram, (ours, theirs))| {
            let (name, [ours, theirs]) = match (difference(ours, theirs), &ram.flag) {
                (Some(Signal::Valid), Some((flag, _))) => {
                    (flag, [ours, theirs].map(|pin| u8::from(pin.valid).to_string()))
                }
                (Some(_), _) => (&ram.data.0, [ours, theirs].map(|pin| shown(&pin.data))),
                (None, _) => return Ok(()),
            };
            let message = format!(
                "mismatch on the port `{name}`: it is {ours} in the model and {theirs} in Verilator"
            );
            Err(mismatch(self.hardware.span, message))
        })
    }
}

impl Device for Pair<'_> {
    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        self.monitor.clear();
        self.model.reset(seed);
        self.hardware.reset(seed)
    }

    fn settle(&mut self, pins: &mut [Pin]) -> Result<(), Fault> {
        self.hardware.settle(pins)?;
        self.sampled.clear();
        let read = |wires: Option<Wires>| wires.map_or(Pin::idle(0), |own| self.hardware.read(own));
        self.sampled.extend(self.probes.iter().copied().map(read));
        self.model.settle(pins).map_err(Fault::Range)?;
        self.compare_channels()?;
        self.compare_ports(pins)?;
        self.compare_rams(pins)
    }

    fn clock(&mut self) -> Result<(), Fault> {
        self.check_protocol()?;
        self.model.clock();
        self.hardware.clock()
    }

    fn model(&self) -> Option<&Model<'_>> {
        Some(&self.model)
    }

    fn probe(&self, channel: usize) -> Option<Pin> {
        self.sampled.get(channel).cloned()
    }
}
