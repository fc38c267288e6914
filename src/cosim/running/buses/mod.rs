//! The other ends of a design's AXI buses: a memory for each manager, and a host for the registers.

mod host;
mod memory;
mod wires;

use super::device::Fault;
use super::record::{Record, Traffic};
use crate::cosim::options::Conditions;
use crate::interface::Interface;
use crate::model::Pin;
use host::Host;
use memory::Memory;
use wires::Wires;

pub struct Buses<'a> {
    interface: &'a Interface,
    memories: Vec<Memory<'a>>,
    host: Option<Host<'a>>,
    stall: u8,
    random: fastrand::Rng,
}

impl<'a> Buses<'a> {
    /// Nothing if the design has none. Drives the base addresses.
    pub fn new(interface: &'a Interface, pins: &mut [Pin], conditions: Conditions) -> Option<Self> {
        let mut random = fastrand::Rng::with_seed(conditions.seed.rotate_left(16) ^ 2);
        let memory = |position| Memory::new(interface, position, pins, conditions, &mut random);
        let memories = Vec::from_iter((0..interface.memories.len()).filter_map(memory));
        let host = Host::new(interface, pins);
        let has_any = host.is_some() || !memories.is_empty();
        has_any.then_some(Self { interface, memories, host, stall: conditions.stall, random })
    }

    /// Samples the buses at the edge that ends `cycle`, and drives them for the next. It comes
    /// before the rest of the environment, which sees at the same edge what the host takes and gives.
    pub fn edge(
        &mut self,
        pins: &mut [Pin],
        held: &[bool],
        record: &mut Record,
        cycle: u64,
    ) -> Result<Traffic, Fault> {
        let Self { interface, stall, .. } = *self;
        let mut wires = Wires { interface, pins, held, stall, random: &mut self.random };
        let mut traffic = Traffic::Nothing;
        for memory in &mut self.memories {
            traffic = traffic.max(memory.edge(&mut wires, record, cycle)?);
        }
        if let Some(host) = &mut self.host {
            let errors = self.memories.iter().map(|memory| memory.errors).sum();
            traffic = traffic.max(host.edge(&mut wires, errors)?);
        }
        Ok(traffic)
    }
}
