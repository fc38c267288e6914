//! The signals that a channel has on the module.

use std::ops::Range;

use super::ChannelPort;
use crate::graph::Wiring;

/// The fields of a struct that AXI4-Stream has signals for, beside `tdata`.
const SIDEBANDS: [&str; 3] = ["keep", "last", "user"];

/// A signal that carries all or part of a channel's payload.
#[derive(Clone, Debug)]
pub struct PayloadSignal {
    pub name: String,
    pub width: u32,
    /// The payload's bits that it holds, from its bit 0 up. Any bits above them are padding.
    pub parts: Vec<Range<u32>>,
}

pub struct PortSignal {
    pub name: String,
    pub width: u32,
    pub is_input: bool,
}

impl ChannelPort {
    /// What the names of its signals start with.
    pub fn prefix(&self) -> String {
        match (self.wiring, self.is_input()) {
            (Wiring::Stream, true) => format!("s_axis_{}", self.name),
            (Wiring::Stream, false) => format!("m_axis_{}", self.name),
            (Wiring::Plain | Wiring::Axi | Wiring::Level | Wiring::Register, _) => {
                self.name.clone()
            }
        }
    }

    /// The names of the valid and the ready on the module, if it has them.
    pub fn handshake(&self) -> Option<[String; 2]> {
        let joint = match self.wiring {
            Wiring::Plain => "_",
            Wiring::Stream => "_t",
            Wiring::Axi => "",
            Wiring::Level | Wiring::Register => return None,
        };
        Some(["valid", "ready"].map(|signal| format!("{}{joint}{signal}", self.prefix())))
    }

    pub fn payload_signals(&self) -> Vec<PayloadSignal> {
        let signal = |suffix: &str, bits: Range<u32>| PayloadSignal {
            name: self.prefix() + suffix,
            width: bits.len() as u32,
            parts: vec![bits],
        };
        let fields = self.ty.fields().iter();
        let fields = fields.map(|field| (&*field.name, field.low..field.low + field.ty.width()));
        let mut signals = match self.wiring {
            Wiring::Plain | Wiring::Level => vec![signal("", 0..self.ty.width())],
            Wiring::Axi => fields.map(|(name, bits)| signal(name, bits)).collect(),
            Wiring::Stream => {
                let (sidebands, data): (Vec<_>, Vec<_>) =
                    fields.partition(|(name, _)| SIDEBANDS.contains(name));
                let mut tdata = signal("_tdata", 0..self.ty.width());
                if !sidebands.is_empty() {
                    tdata.parts = data.into_iter().rev().map(|(_, bits)| bits).collect();
                }
                tdata.parts.retain(|bits| !bits.is_empty());
                // Whole bytes, and at least one, since most AXI components need TDATA.
                let bits: usize = tdata.parts.iter().map(Range::len).sum();
                tdata.width = (bits as u32).max(1).next_multiple_of(8);
                let others =
                    sidebands.into_iter().map(|(name, bits)| signal(&format!("_t{name}"), bits));
                [tdata].into_iter().chain(others).collect()
            }
            Wiring::Register => Vec::new(),
        };
        signals.retain(|signal| signal.width > 0);
        signals
    }

    /// The payload's signals, then the valid and the ready.
    pub fn port_signals(&self) -> Vec<PortSignal> {
        let is_input = self.is_input();
        let payload = self.payload_signals().into_iter();
        let payload =
            payload.map(|PayloadSignal { name, width, .. }| PortSignal { name, width, is_input });
        let flags = self.handshake().into_iter().flatten().zip([is_input, !is_input]);
        payload
            .chain(flags.map(|(name, is_input)| PortSignal { name, width: 1, is_input }))
            .collect()
    }
}
