//! Gives the top's signature the ports of its buses.

use crate::base::axi::{AxiChannel, WIDEST_BUS};
use crate::base::bits_to_count;
use crate::base::diagnostic::{Diagnostic, excerpt};
use crate::base::types::Type;
use crate::graph::{BusPort, Carries, Function, Output, Param, ParamKind, Wiring};
use crate::interface::{Interface, MemoryPort, registers};

/// Puts the channels that have one token in each call behind the control registers.
pub fn move_to_registers(top: &mut Function) -> Result<(), Diagnostic> {
    let params = top.params.iter_mut().filter(|param| param.kind.channel().is_some());
    let inputs = Vec::from_iter(params.map(|own| (own.carries, &mut own.wiring)));
    let outputs = Vec::from_iter(top.outputs.iter_mut().map(|own| (own.carries, &mut own.wiring)));
    for (mut ports, noun, verb) in [(inputs, "argument", "start"), (outputs, "result", "end")] {
        ports.retain(|(carries, _)| *carries == Carries::Calls);
        if ports.is_empty() {
            let message = format!(
                "--axi-lite runs one call at a time, but `@{}` has no {noun} to {verb} one",
                excerpt(&top.name)
            );
            return Err(Diagnostic::error(top.span, message).with_help("add one of type `none`"));
        }
        ports.into_iter().for_each(|(_, wiring)| *wiring = Wiring::Register);
    }
    Ok(())
}

/// `memories` are positions among the parameters.
pub fn add(
    top: &mut Function,
    memories: &[usize],
    address_width: u32,
    has_control: bool,
) -> Result<Interface, Diagnostic> {
    let before = Interface::of(top);
    for &param in memories {
        let memory = before.memory_of(param);
        check(memory, address_width)
            .map_err(|(message, help)| Diagnostic::error(top.span, message).with_help(help))?;
        let (name, data_width) = (stem(&before, memory), memory.beats().data_width);
        for channel in AxiChannel::ALL {
            let (name, ty) = (
                format!("m_axi_{name}_{}", channel.name()),
                channel.full(address_width, data_width),
            );
            push(
                top,
                !channel.is_request(),
                (name, ty),
                BusPort::Manager(param, channel),
                Wiring::Axi,
            );
        }
        let base = (format!("{name}_base"), Type::Int(address_width));
        let wiring = if has_control { Wiring::Register } else { Wiring::Level };
        push(top, true, base, BusPort::Base(param), wiring);
        if !has_control {
            let error = (format!("{name}_error"), Type::BOOL);
            push(top, false, error, BusPort::Error(param), Wiring::Level);
        }
    }
    if has_control {
        let address_width = Interface::of(top).control_address_width();
        for channel in AxiChannel::ALL {
            let port =
                (format!("{}_{}", registers::PREFIX, channel.name()), channel.lite(address_width));
            push(top, channel.is_request(), port, BusPort::Control(channel), Wiring::Axi);
        }
        let interrupt = (registers::INTERRUPT.into(), Type::BOOL);
        push(top, false, interrupt, BusPort::Interrupt, Wiring::Level);
    }
    Ok(Interface::of(top))
}

/// The memory's part in the names of its ports. Had two memories the same, or were it cut short with
/// the whole name, the signals of one bus would no longer share a prefix.
fn stem(interface: &Interface, memory: &MemoryPort) -> String {
    const LONGEST: usize = 80;
    let name = &memory.name[..memory.name.len().min(LONGEST)];
    let mut earlier = interface.memories.iter().take_while(|other| other.param < memory.param);
    match earlier.any(|other| other.name[..other.name.len().min(LONGEST)] == *name) {
        true => format!("{name}_{}", memory.param),
        false => name.into(),
    }
}

/// Fails with a message and its help.
fn check(memory: &MemoryPort, address_width: u32) -> Result<(), (String, String)> {
    let (name, width) = (excerpt(&memory.source_name), memory.ty.element.width());
    if !(1..=WIDEST_BUS).contains(&width) {
        let message =
            format!("`{name}` has elements of {width} bits, but AXI carries 1 to {WIDEST_BUS}");
        return Err((message, format!("choose another kind, as with --memory {name}=channels")));
    }
    let needed = bits_to_count(memory.ty.size()) + memory.beats().size;
    if needed > address_width {
        let message = format!("`{name}` is too large for AXI addresses of {address_width} bits");
        return Err((message, format!("add --axi-address-width {needed}, or more")));
    }
    Ok(())
}

fn push(
    top: &mut Function,
    is_input: bool,
    (name, ty): (String, Type),
    port: BusPort,
    wiring: Wiring,
) {
    let carries = Carries::Bus(port);
    match is_input {
        true => top.params.push(Param {
            carries,
            wiring,
            ..Param::new(name.into(), ParamKind::Channel(ty))
        }),
        false => top.outputs.push(Output { carries, wiring, ..Output::new(name.into(), ty) }),
    }
}
