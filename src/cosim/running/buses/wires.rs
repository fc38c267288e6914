//! The pins of AXI channels at one edge, signal by signal.

use crate::base::axi;
use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::cosim::running::device::Fault;
use crate::interface::Interface;
use crate::model::Pin;

/// A channel is known by its position in `pins`.
pub struct Wires<'a> {
    pub interface: &'a Interface,
    pub pins: &'a mut [Pin],
    /// For each pin, whether a pause stalls it. Empty in a run without pauses.
    pub held: &'a [bool],
    pub stall: u8,
    pub random: &'a mut fastrand::Rng,
}

impl Wires<'_> {
    pub fn stalls(&mut self, channel: usize) -> bool {
        self.stall > 0 && self.random.u8(..100) < self.stall
            || self.held.get(channel) == Some(&true)
    }

    pub fn signal(&self, channel: usize, name: &str) -> Bits {
        axi::signal(&self.interface.channels[channel].ty, &self.pins[channel].data, name)
    }

    pub fn number(&self, channel: usize, name: &str) -> u64 {
        self.signal(channel, name).low_word()
    }

    /// Withdraws a token that moves, and says whether one did.
    pub fn hand_over(&mut self, channel: usize) -> bool {
        let (pin, moves) = (&self.pins[channel], self.pins[channel].moves());
        if moves {
            // A circuit that reads it late is found out.
            self.pins[channel] = Pin { valid: false, ready: false, data: pin.data.not() };
        }
        moves
    }

    /// Whether a token may be raised for the next cycle.
    pub fn is_free(&mut self, channel: usize) -> bool {
        !self.pins[channel].valid && !self.stalls(channel)
    }

    pub fn offer(&mut self, channel: usize, signals: &[(&str, Bits)]) {
        self.pins[channel].valid = true;
        self.pins[channel].data = axi::payload(&self.interface.channels[channel].ty, signals);
    }

    pub fn accept(&mut self, channel: usize, has_room: bool) {
        self.pins[channel].ready = has_room && !self.stalls(channel);
    }

    /// `how` continues a sentence about the channel.
    pub fn misuse(&self, channel: usize, how: impl AsRef<str>) -> Fault {
        let message = format!("`{}` {}", self.interface.channels[channel].name, how.as_ref());
        Fault::Rtl(Diagnostic::error(None, message))
    }
}
