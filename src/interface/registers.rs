//! The map of the control registers behind AXI4-Lite. `docs/guides/buses.md` has the rules.

use super::{ChannelPort, Interface};
use crate::base::axi::WORD_BITS;
use crate::base::bits_to_count;
use crate::graph::Wiring;

pub const PREFIX: &str = "s_axi_control";
pub const INTERRUPT: &str = "irq";
pub const WORD_BYTES: u32 = WORD_BITS / 8;

/// Byte offsets.
pub const CONTROL: u32 = 0x00;
pub const INTERRUPT_ENABLE: u32 = 0x04;
const FIRST_VALUE: u32 = 0x10;

/// The bits of `CONTROL`.
pub const START: u32 = 0;
pub const DONE: u32 = 1;
pub const IDLE: u32 = 2;
pub const ERROR: u32 = 3;

/// An argument, a base address or a result, in words from the least significant up.
pub struct Register<'a> {
    /// A position in `Interface::channels`.
    pub channel: usize,
    pub port: &'a ChannelPort,
    pub offset: u32,
    /// None for a channel without bits.
    pub words: u32,
}

impl Register<'_> {
    /// Each word's offset, and the lowest bit of the value in it.
    pub fn each_word(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let offset = self.offset;
        (0..self.words).map(move |word| (offset + word * WORD_BYTES, word * WORD_BITS))
    }
}

impl Interface {
    /// In the order of the channels. Empty without AXI4-Lite.
    pub fn registers(&self) -> Vec<Register<'_>> {
        let ports = self.channels.iter().enumerate();
        let mut next = FIRST_VALUE;
        let place = |(channel, port): (usize, _)| {
            let (port, offset): (&ChannelPort, _) = (port, next);
            let words = port.ty.width().div_ceil(WORD_BITS);
            next += words * WORD_BYTES;
            Register { channel, port, offset, words }
        };
        ports.filter(|(_, port)| port.wiring == Wiring::Register).map(place).collect()
    }

    /// The width of an address that reaches every register.
    pub fn control_address_width(&self) -> u32 {
        let end = self.registers().last().map(|last| last.offset + last.words * WORD_BYTES);
        bits_to_count(end.unwrap_or(FIRST_VALUE).into())
    }
}
