//! Puts the ports of a finished design on AXI buses. `docs/guides/buses.md` has the rules.
//!
//! Each bus is a pipeline node in the top's graph, and its AXI channels are channels of the top.
//! So the model, the emitter and the estimate take it as they take the rest of the circuit.

mod bursts;
mod control;
mod elements;
mod manager;
mod ports;
mod streams;
mod unit;

use crate::base::diagnostic::Diagnostic;
use crate::base::memory::MemoryKind;
use crate::graph::{Body, Function};
use crate::target::Target;
use unit::Top;

/// Which buses the top has, beside those of its memories.
#[derive(Clone, Copy)]
pub struct Buses {
    pub has_control: bool,
    pub has_sidebands: bool,
    /// Of every manager.
    pub address_width: u32,
    /// Whether the top was scheduled here, for the round trips of its memories.
    pub serves_kernel: bool,
}

/// `function` is materialized, and stays so.
pub fn attach(function: &mut Function, buses: Buses, target: &Target) -> Result<(), Diagnostic> {
    let is_on_bus = |&param: &usize| function.params[param].memory.kind == MemoryKind::Axi;
    let memories = Vec::from_iter((0..function.params.len()).filter(is_on_bus));
    if buses.has_control {
        ports::move_to_registers(function)?;
    }
    if buses.has_sidebands {
        streams::attach(function, target)?;
    }
    let interface = ports::add(function, &memories, buses.address_width, buses.has_control)?;
    let Body::Graph(graph) = &mut function.body else { return Ok(()) };
    let mut top = Top::new(graph, &interface, function.span, target);
    memories.iter().for_each(|&param| {
        manager::attach(&mut top, param, buses.address_width, buses.serves_kernel)
    });
    if buses.has_control {
        control::attach(&mut top, &memories);
    }
    Ok(())
}
