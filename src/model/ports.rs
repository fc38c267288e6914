//! Carries the signals of the top's channels into the machine and out of it.

use super::cells::{PER_WORD, RamWires, Wires};
use super::lower::Layout;
use super::machine::Program;
use super::netlist::Net;
use super::words::{Field, Fields, Slot, Store};
use super::{Pin, RAM_PINS};
use crate::base::bits::word_mask;
use crate::graph::Wiring;
use crate::interface::Interface;

/// Ports of one kind stand together, so that no loop has to choose. Each has its pin's position.
#[derive(Default)]
pub struct Ports {
    channels: usize,
    handshakes: Vec<Slot>,
    words_in: Vec<(usize, Slot)>,
    /// With the first slot.
    wide_in: Vec<(usize, Slot)>,
    readies: Vec<(usize, Field)>,
    valids: Vec<(usize, Field)>,
    /// With the field's mask.
    words_out: Vec<(usize, Field, u64)>,
    wide_out: Vec<(usize, Fields)>,
}

impl Ports {
    pub fn new(
        interface: &Interface,
        wires: &[Wires],
        rams: &[RamWires],
        handshakes: &[Net],
        layout: &Layout,
    ) -> Self {
        let handshakes = handshakes.iter().map(|&net| layout.of(net)[0].slot).collect();
        let mut ports = Self { channels: wires.len(), handshakes, ..Self::default() };
        for (pin, (port, wires)) in interface.channels.iter().zip(wires).enumerate() {
            if port.wiring == Wiring::Register {
                continue;
            }
            match port.is_input() {
                true => ports.readies.push((pin, layout.of(wires.ready)[0])),
                false => ports.valids.push((pin, layout.of(wires.valid)[0])),
            }
            ports.add_data(pin, port.is_input(), layout.of(wires.data));
        }
        for (first, ram) in (wires.len()..).step_by(RAM_PINS).zip(rams) {
            for (pin, (valid, data)) in
                (first..).zip([(ram.enable, ram.address), (ram.writes, ram.written)])
            {
                ports.valids.push((pin, layout.of(valid)[0]));
                ports.add_data(pin, false, layout.of(data));
            }
            ports.add_data(first + 2, true, layout.of(ram.read));
        }
        ports
    }

    fn add_data(&mut self, pin: usize, is_input: bool, fields: &[Field]) {
        match (is_input, fields) {
            (_, []) => {}
            (true, [word]) => self.words_in.push((pin, word.slot)),
            (true, [first, ..]) => self.wide_in.push((pin, first.slot)),
            (false, &[word]) => self.words_out.push((pin, word, word_mask(word.bits.into()))),
            (false, fields) => self.wide_out.push((pin, fields.into())),
        }
    }

    /// Runs `program` between the pins, and gives the bit `watched`.
    #[inline(always)]
    pub fn settle(
        &self,
        program: &mut Program,
        words: &mut (impl Store + ?Sized),
        pins: &mut [Pin],
        watched: Field,
    ) -> bool {
        let mut left = &pins[..self.channels];
        for &slot in &self.handshakes {
            let (pins, rest) = left.split_at(left.len().min(PER_WORD));
            left = rest;
            let bits = |pin: &Pin| 2 * u64::from(pin.ready) + u64::from(pin.valid);
            words.set(slot, pins.iter().fold(0, |word, pin| 4 * word + bits(pin)));
        }
        for &(pin, slot) in &self.words_in {
            words.set(slot, pins[pin].data.as_word().unwrap_or(0));
        }
        for &(pin, first) in &self.wide_in {
            words.write(first, &pins[pin].data);
        }
        program.settle(words);
        for &(pin, ready) in &self.readies {
            pins[pin].ready = words.bit(ready);
        }
        for &(pin, valid) in &self.valids {
            pins[pin].valid = words.bit(valid);
        }
        for &(pin, Field { slot, low, .. }, mask) in &self.words_out {
            pins[pin].data.set_word(words.get(slot) >> low & mask);
        }
        for (pin, fields) in &self.wide_out {
            if let pin @ Pin { valid: true, .. } = &mut pins[*pin] {
                pin.data = words.read(fields, pin.data.width());
            }
        }
        words.bit(watched)
    }
}
