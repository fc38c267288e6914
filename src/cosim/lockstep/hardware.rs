//! Verilator's model of a module, seen at its ports.

use super::protocol::{Monitor, has_unguarded_lazy_fork};
use crate::base::bits::Bits;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::compile::Circuit;
use crate::cosim::running::device::{Device, Fault};
use crate::graph::Wiring;
use crate::interface::{ChannelPort, Interface, PayloadSignal, RamPins};
use crate::model::{Model, Pin};
use crate::verilator::{Bench, Library, Simulator, Slot};

/// Where a channel's signals lie on the bench's buses.
#[derive(Clone, Copy)]
pub struct Wires {
    pub valid: Slot,
    pub ready: Slot,
    pub data: Slot,
}

impl Wires {
    fn read(self, simulator: &Simulator) -> Pin {
        let (valid, ready) = (simulator.flag(self.valid), simulator.flag(self.ready));
        Pin { valid, ready, data: simulator.get(self.data) }
    }
}

pub struct Port {
    pub name: String,
    enters: bool,
    pub wiring: Wiring,
    /// The valid and the ready.
    handshake: Option<[Slot; 2]>,
    payload: Vec<(Slot, PayloadSignal)>,
}

impl Port {
    /// An input's data is noise while it is not valid, and so is its padding.
    fn drive(&self, simulator: &mut Simulator, pin: &Pin, noise: &mut fastrand::Rng) {
        if let Some([valid, ready]) = self.handshake {
            let (slot, flag) = if self.enters { (valid, pin.valid) } else { (ready, pin.ready) };
            simulator.set_flag(slot, flag);
        }
        for (slot, signal) in self.payload.iter().filter(|_| self.enters) {
            match self.wiring {
                Wiring::Plain | Wiring::Stream | Wiring::Axi if !pin.valid => {
                    simulator.scramble(*slot, noise)
                }
                Wiring::Plain | Wiring::Level => simulator.set(*slot, &pin.data),
                _ => {
                    let parts = signal.parts.iter().rev();
                    let parts = parts.map(|bits| pin.data.extract(bits.start, bits.len() as u32));
                    let padded =
                        parts.fold(Bits::new(8, noise.u64(..256)), |high, low| high.concat(&low));
                    simulator.set(*slot, &padded.resize(signal.width));
                }
            }
        }
    }

    fn sample(&self, simulator: &Simulator, pin: &mut Pin) {
        match self.handshake {
            Some([_, ready]) if self.enters => pin.ready = simulator.flag(ready),
            Some([valid, _]) => pin.valid = simulator.flag(valid),
            None => {}
        }
        match (self.wiring, &self.payload[..]) {
            (_, []) => {}
            _ if self.enters => {}
            (Wiring::Plain | Wiring::Level, [(slot, _)]) => pin.data = simulator.get(*slot),
            (_, signals) => {
                let width = pin.data.width();
                pin.data = Bits::zero(width);
                for (slot, signal) in signals {
                    let mut rest = simulator.get(*slot);
                    for bits in &signal.parts {
                        let part = rest.resize(bits.len() as u32).resize(width);
                        (pin.data, rest) =
                            (pin.data.or(&part.shl(bits.start)), rest.shr(bits.len() as u32));
                    }
                }
            }
        }
    }
}

/// One of the `RAM_PINS` pins of a RAM port: its signals' names and places. Read data has no flag.
pub struct RamPin {
    pub flag: Option<(String, Slot)>,
    pub data: (String, Slot),
}

pub struct Ports {
    pub channels: Vec<Port>,
    pub rams: Vec<RamPin>,
}

/// Connects every signal of the interface to the bench.
pub fn connect(bench: &mut Bench, interface: &Interface) -> Ports {
    let connect_one = |channel: &ChannelPort| {
        let enters = channel.is_input();
        let mut pin = |name: &str, width, driven| match driven {
            true => bench.input(name, width),
            false => bench.output(name, width),
        };
        let payload = channel.payload_signals().into_iter();
        let payload =
            payload.map(|signal| (pin(&signal.name, signal.width, enters), signal)).collect();
        let handshake = channel.handshake();
        let handshake =
            handshake.map(|[valid, ready]| [pin(&valid, 1, enters), pin(&ready, 1, !enters)]);
        Port { name: channel.name.clone(), enters, wiring: channel.wiring, handshake, payload }
    };
    let channels = interface.channels.iter().map(connect_one).collect();
    let connect_ram = |pins: &RamPins| {
        let [enable, writes, address, written, read] = pins.signals().map(|signal| {
            let slot = match signal.is_input {
                true => bench.input(&signal.name, signal.width),
                false => bench.output(&signal.name, signal.width),
            };
            (signal.name, slot)
        });
        [(Some(enable), address), (Some(writes), written), (None, read)]
            .map(|(flag, data)| RamPin { flag, data })
    };
    Ports { channels, rams: interface.rams.iter().flat_map(connect_ram).collect() }
}

pub struct Hardware<'a> {
    library: &'a Library,
    pub ports: Vec<Port>,
    pub rams: Vec<RamPin>,
    /// The place of the function that has these ports.
    pub span: Span,
    /// Absent until the first reset.
    simulator: Option<Simulator<'a>>,
    /// Fills the data of inputs that are not valid, which a design must ignore.
    noise: fastrand::Rng,
    /// The ports in the cycle that was settled last.
    pins: Vec<Pin>,
    /// Absent if the ports may break the protocol.
    monitor: Option<Monitor>,
}

impl<'a> Hardware<'a> {
    pub fn new(library: &'a Library, ports: Ports, circuit: &Circuit) -> Self {
        let Ports { channels: ports, rams } = ports;
        let span = circuit.design.functions[circuit.top].span;
        let monitor = (!has_unguarded_lazy_fork(circuit)).then(|| Monitor::new(ports.len()));
        let noise = fastrand::Rng::with_seed(0);
        Self { library, ports, rams, span, simulator: None, noise, pins: Vec::new(), monitor }
    }

    /// A channel in the cycle that was settled last.
    pub fn read(&self, wires: Wires) -> Pin {
        wires.read(self.simulator.as_ref().expect("a run starts with a reset"))
    }

    pub fn pins(&self) -> &[Pin] {
        &self.pins
    }

    /// Fails if an output gave up or changed its token, or is valid only because it is ready.
    fn check_protocol(&mut self) -> Result<(), Fault> {
        let (Some(monitor), Some(simulator)) = (&mut self.monitor, &mut self.simulator) else {
            return Ok(());
        };
        let span = self.span;
        let broken =
            |port: &Port, how| mismatch(span, format!("the RTL's port `{}` {how}", port.name));
        let outputs = || {
            let ports = self.ports.iter().zip(&self.pins).enumerate();
            let leaving = ports.filter(|(_, (port, _))| !port.enters);
            leaving
                .filter_map(|(position, (port, pin))| Some((position, port, pin, port.handshake?)))
        };
        for (position, port, pin, _) in outputs() {
            monitor.observe(position, pin).map_err(|how| broken(port, how))?;
        }
        if !outputs().any(|(_, _, pin, _)| pin.moves()) {
            return Ok(());
        }
        outputs().for_each(|(.., [_, ready])| simulator.set_flag(ready, false));
        simulator.settle().map_err(stopped)?;
        for (_, port, pin, [valid, ready]) in outputs() {
            if pin.valid && !simulator.flag(valid) {
                return Err(broken(port, "breaks the protocol: valid waits for ready".into()));
            }
            simulator.set_flag(ready, pin.ready);
        }
        simulator.settle().map_err(stopped)
    }
}

impl Device for Hardware<'_> {
    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        self.noise.seed(seed);
        self.monitor.iter_mut().for_each(Monitor::clear);
        self.simulator = Some(Simulator::start(self.library, seed).map_err(stopped)?);
        Ok(())
    }

    fn settle(&mut self, pins: &mut [Pin]) -> Result<(), Fault> {
        let simulator = self.simulator.as_mut().expect("a run starts with a reset");
        for (port, pin) in self.ports.iter().zip(&*pins) {
            port.drive(simulator, pin, &mut self.noise);
        }
        for (ram, pin) in self.rams.iter().zip(&pins[self.ports.len()..]) {
            if ram.flag.is_none() {
                simulator.set(ram.data.1, &pin.data);
            }
        }
        simulator.settle().map_err(stopped)?;
        for (ram, pin) in self.rams.iter().zip(&mut pins[self.ports.len()..]) {
            if let Some((_, flag)) = ram.flag {
                (pin.valid, pin.data) = (simulator.flag(flag), simulator.get(ram.data.1));
            }
        }
        self.ports.iter().zip(&mut *pins).for_each(|(port, pin)| port.sample(simulator, pin));
        pins.clone_into(&mut self.pins);
        Ok(())
    }

    fn clock(&mut self) -> Result<(), Fault> {
        self.check_protocol()?;
        self.simulator.iter_mut().try_for_each(Simulator::tick).map_err(stopped)
    }

    fn model(&self) -> Option<&Model<'_>> {
        None
    }

    fn hides_its_handshakes(&self) -> bool {
        self.monitor.is_some()
    }
}

pub fn mismatch(span: Span, message: String) -> Fault {
    Fault::Rtl(Diagnostic::error(span, message))
}

fn stopped(printed: String) -> Fault {
    Fault::Rtl(Diagnostic::error(None, format!("the RTL stopped: {}", printed.trim())))
}
