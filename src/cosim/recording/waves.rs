//! Writes a run as a VCD file, with the source's names and struct fields.

use std::io;

use vcd::{IdCode, TimescaleUnit, Value, VarType, Writer};

use crate::base::bits::Bits;
use crate::base::float::Format;
use crate::base::types::Type;
use crate::cosim::bench::Bench;
use crate::cosim::outcome::Outcome;
use crate::cosim::running::device::Device;
use crate::graph::Wiring;
use crate::graph::flat::Flat;
use crate::interface::names::{Scope, spell};
use crate::interface::{ChannelPort, RamPins};
use crate::model::{Pin, RAM_PINS};

/// Only the end of a longer run is written.
const MOST_CYCLES: u64 = 100_000;
const PERIOD_NS: u64 = 10;

#[derive(Clone, Copy)]
enum Origin {
    Port(usize),
    /// A port whose data counts in every cycle.
    Level(usize),
    Model(usize),
    Rtl(usize),
}

struct Wave {
    origin: Origin,
    /// A RAM port has no ready, and its read data no valid.
    valid: Option<IdCode>,
    ready: Option<IdCode>,
    /// The whole payload and each field in it: its code, lowest bit and width.
    slices: Vec<(IdCode, u32, u32)>,
    /// Each float in the payload once more, as a real: its code, lowest bit and format.
    reals: Vec<(IdCode, u32, Format)>,
    /// Valid, ready, and the data while valid.
    last: Option<(bool, bool, Option<Bits>)>,
}

struct Waves {
    writer: Writer<Vec<u8>>,
    waves: Vec<Wave>,
}

/// Repeats the run that failed, or else the first.
pub fn record(bench: &Bench, outcome: &Outcome, device: &mut dyn Device) -> Vec<u8> {
    let write = |device: &mut dyn Device| -> io::Result<Vec<u8>> {
        let run = outcome.shown_run();
        let mut waves = Waves { writer: Writer::new(Vec::new()), waves: Vec::new() };
        let clock = waves.declare(bench, device)?;
        let mut written = Ok(());
        bench.replay(run.conditions, device, |cycle, device, pins| {
            if cycle + MOST_CYCLES > run.last_cycle && written.is_ok() {
                written = waves.sample(cycle, clock, device, pins);
            }
        });
        written.map(|()| std::mem::take(waves.writer.writer()))
    };
    write(device).expect("writing to memory does not fail")
}

impl Waves {
    /// Returns the clock's code.
    fn declare(&mut self, bench: &Bench, device: &dyn Device) -> io::Result<IdCode> {
        self.writer.timescale(1, TimescaleUnit::NS)?;
        self.writer.add_module(&bench.interface.module)?;
        let clock = self.writer.add_wire(1, "clock")?;
        for (position, port) in bench.interface.channels.iter().enumerate() {
            match port.wiring {
                Wiring::Level => self.declare_level(port, position)?,
                _ => self.declare_channel(&port.name, &port.ty, Origin::Port(position))?,
            }
        }
        let first_pins = (bench.interface.channels.len()..).step_by(RAM_PINS);
        for (first, pins) in first_pins.zip(&bench.interface.rams) {
            self.declare_ram(pins, first)?;
        }
        if let Some(flat) = device.model().map(|model| model.flat()) {
            self.declare_inside("model", flat, Origin::Model)?;
            if !flat.channels.is_empty() && device.probe(0).is_some() {
                self.declare_inside("verilator", flat, Origin::Rtl)?;
            }
        }
        self.writer.upscope()?;
        self.writer.enddefinitions()?;
        Ok(clock)
    }

    fn declare_level(&mut self, port: &ChannelPort, pin: usize) -> io::Result<()> {
        let slices = vec![(self.writer.add_wire(port.ty.width(), &port.name)?, 0, port.ty.width())];
        self.waves.push(Wave::of_data(Origin::Level(pin), slices));
        Ok(())
    }

    fn declare_ram(&mut self, pins: &RamPins, first: usize) -> io::Result<()> {
        let [enable, writes, address, written, read] = pins.signals();
        let pairs = [(Some(enable), address), (Some(writes), written), (None, read)];
        for (pin, (flag, data)) in (first..).zip(pairs) {
            let valid = flag.map(|flag| self.writer.add_wire(1, &flag.name)).transpose()?;
            let slices = vec![(self.writer.add_wire(data.width, &data.name)?, 0, data.width)];
            self.waves.push(Wave { valid, ..Wave::of_data(Origin::Port(pin), slices) });
        }
        Ok(())
    }

    fn declare_inside(
        &mut self,
        name: &str,
        flat: &Flat,
        origin: fn(usize) -> Origin,
    ) -> io::Result<()> {
        let mut children = vec![Vec::new(); flat.scopes.len()];
        for (child, scope) in flat.scopes.iter().enumerate() {
            scope.parent.into_iter().for_each(|(parent, _)| children[parent].push(child));
        }
        // `None` closes a scope.
        let mut pending = vec![Some((0, name.to_string()))];
        while let Some(next) = pending.pop() {
            let Some((scope, name)) = next else {
                self.writer.upscope()?;
                continue;
            };
            self.writer.add_module(&name)?;
            let mut names = Scope::default();
            let first = flat.channels.partition_point(|channel| channel.scope < scope);
            for (position, channel) in (first..)
                .zip(flat.channels[first..].iter().take_while(|channel| channel.scope == scope))
            {
                let name = names.fresh(channel.name.unwrap_or(flat.producer(position).op.name()));
                self.declare_channel(&name, channel.ty, origin(position))?;
            }
            let child = |&child: &usize| {
                Some((child, names.fresh(&flat.design.functions[flat.scopes[child].function].name)))
            };
            let inner: Vec<_> = children[scope].iter().map(child).chain([None]).collect();
            pending.extend(inner.into_iter().rev());
        }
        Ok(())
    }

    fn declare_channel(&mut self, name: &str, ty: &Type, origin: Origin) -> io::Result<()> {
        let valid = self.writer.add_wire(1, &format!("{name}_valid"))?;
        let ready = self.writer.add_wire(1, &format!("{name}_ready"))?;
        let (mut slices, mut pending) = (Vec::new(), vec![(name.to_string(), ty, 0)]);
        let mut reals = Vec::new();
        while let Some((name, ty, low)) = pending.pop() {
            if let Some(format) = ty.format() {
                let code = self.writer.add_var(VarType::Real, 64, &format!("{name}.real"), None)?;
                reals.push((code, low, format));
            }
            if ty.width() > 0 {
                slices.push((self.writer.add_wire(ty.width(), &name)?, low, ty.width()));
                let fields = ty.fields().iter().rev();
                pending.extend(fields.map(|field| {
                    (format!("{name}.{}", spell(&field.name)), &field.ty, low + field.low)
                }));
            }
        }
        let (valid, ready) = (Some(valid), Some(ready));
        self.waves.push(Wave { valid, ready, reals, ..Wave::of_data(origin, slices) });
        Ok(())
    }

    fn sample(
        &mut self,
        cycle: u64,
        clock: IdCode,
        device: &dyn Device,
        pins: &[Pin],
    ) -> io::Result<()> {
        self.writer.timestamp(cycle * PERIOD_NS)?;
        self.writer.change_scalar(clock, true)?;
        for wave in &mut self.waves {
            let pin = match wave.origin {
                Origin::Port(port) => Some(pins[port].clone()),
                Origin::Level(port) => Some(Pin { valid: true, ..pins[port].clone() }),
                Origin::Model(channel) => device.model().map(|model| model.pin(channel)),
                Origin::Rtl(channel) => device.probe(channel),
            };
            pin.map_or(Ok(()), |pin| wave.write_changes(&mut self.writer, pin))?;
        }
        self.writer.timestamp(cycle * PERIOD_NS + PERIOD_NS / 2)?;
        self.writer.change_scalar(clock, false)
    }
}

impl Wave {
    fn of_data(origin: Origin, slices: Vec<(IdCode, u32, u32)>) -> Self {
        Self { origin, valid: None, ready: None, slices, reals: Vec::new(), last: None }
    }

    fn write_changes(&mut self, writer: &mut Writer<Vec<u8>>, pin: Pin) -> io::Result<()> {
        let (last, data) = (self.last.take(), pin.valid.then_some(pin.data));
        if let Some(valid) = self.valid
            && last.as_ref().is_none_or(|last| last.0 != pin.valid)
        {
            writer.change_scalar(valid, pin.valid)?;
        }
        if let Some(ready) = self.ready
            && last.as_ref().is_none_or(|last| last.1 != pin.ready)
        {
            writer.change_scalar(ready, pin.ready)?;
        }
        for &(code, low, width) in
            self.slices.iter().filter(|_| last.as_ref().is_none_or(|last| last.2 != data))
        {
            match &data {
                Some(data) => writer.change_vector(
                    code,
                    (low..low + width).rev().map(|bit| Value::from(data.bit(bit))),
                )?,
                None => writer.change_vector(code, [Value::X])?,
            }
        }
        if let Some(new) = data.as_ref().filter(|_| last.is_none_or(|last| last.2 != data)) {
            for &(code, low, format) in &self.reals {
                writer.change_real(code, format.to_f64(&new.extract(low, format.width())))?;
            }
        }
        self.last = Some((pin.valid, pin.ready, data));
        Ok(())
    }
}
