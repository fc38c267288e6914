//! What a run steps: the model, Verilator, or both in lockstep.

use crate::base::bits::Bits;
use crate::base::diagnostic::Diagnostic;
use crate::graph::flat::address_fault;
use crate::model::{Model, Pin};

/// Why a device cannot go on.
pub enum Fault {
    /// A select or an address is out of range.
    Range(Diagnostic),
    /// The RTL differs from the model, or breaks the protocol.
    Rtl(Diagnostic),
}

impl Fault {
    /// `port` asks for an element that its memory of `size` elements does not have.
    pub fn bad_address(port: &str, address: u64, size: u64) -> Self {
        let fault = address_fault(None, &Bits::new(64, address), size);
        Self::Range(Diagnostic { message: format!("{port}: {}", fault.message), ..fault })
    }
}

/// A cycle is `settle`, then `clock`.
pub trait Device {
    /// Powers up and resets. `seed` fills whatever has no reset.
    fn reset(&mut self, seed: u64) -> Result<(), Fault>;

    /// `pins` are in the order of the interface's channels. Reads the signals that the outside
    /// drives, and fills in the others.
    fn settle(&mut self, pins: &mut [Pin]) -> Result<(), Fault>;

    fn clock(&mut self) -> Result<(), Fault>;

    /// The view inside that tells a finished run from a deadlock.
    fn model(&self) -> Option<&Model<'_>>;

    /// Whether nothing but the ports can show that a valid waits for its ready, which it must not.
    fn hides_its_handshakes(&self) -> bool {
        false
    }

    /// The RTL's signals on one of the model's channels, where both run.
    fn probe(&self, _channel: usize) -> Option<Pin> {
        None
    }
}

impl Device for Model<'_> {
    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        Model::reset(self, seed);
        Ok(())
    }

    fn settle(&mut self, pins: &mut [Pin]) -> Result<(), Fault> {
        Model::settle(self, pins).map_err(Fault::Range)
    }

    fn clock(&mut self) -> Result<(), Fault> {
        Model::clock(self);
        Ok(())
    }

    fn model(&self) -> Option<&Model<'_>> {
        Some(self)
    }
}
