//! The ports of a channel whose signals follow a bus's rules, and the wires behind them.

use super::expression::{Value, concat, zeros};
use super::module::Module;
use super::types::Declared;
use crate::graph::Wiring;
use crate::interface::{ChannelPort, RESET};

/// Declares the ports of any channel of a function.
pub fn declare(module: &mut Module, port: &ChannelPort) {
    match port.wiring {
        Wiring::Plain => {
            let data = module.library.types.payload(&port.ty);
            module.channel_port(port.is_input(), data, &port.name);
        }
        Wiring::Stream | Wiring::Axi | Wiring::Level | Wiring::Register => {
            port.port_signals().into_iter().for_each(|signal| {
                module.port(signal.is_input, &Declared::Bits(signal.width), &signal.name)
            })
        }
    }
}

/// Gives a channel the three wires that a plain one has as ports.
pub fn connect(module: &mut Module, port: &ChannelPort) {
    if matches!(port.wiring, Wiring::Plain | Wiring::Register) {
        return;
    }
    let (valid, ready) = (port.valid(), port.ready());
    module.section(format_args!("Port {}", port.prefix()));
    module.declare(format_args!("logic {valid}, {ready}"));
    let Some([outer_valid, outer_ready]) = port.handshake() else {
        let (driven, unread) = if port.is_input() { (valid, ready) } else { (ready, valid) };
        module.assign(driven, zeros(1));
        return module.unread(unread);
    };
    if let Some(ty) = module.library.types.payload(&port.ty) {
        module.declare(format_args!("{ty} {}", port.name));
    }
    // AXI wants every valid low during reset, and the registers are cleared only at its first edge.
    let gated = |signal: &str| format!("{signal} && !{RESET}");
    module.read_reset();
    if port.is_input() {
        module.assign(valid, outer_valid);
        module.assign(outer_ready, gated(&ready));
        gather(module, port);
    } else {
        module.assign(outer_valid, gated(&valid));
        module.assign(ready, outer_ready);
        scatter(module, port);
    }
}

fn gather(module: &mut Module, port: &ChannelPort) {
    let mut pieces = Vec::new();
    for signal in port.payload_signals() {
        let (whole, mut low) = (Value::Wire { name: &signal.name, width: signal.width }, 0);
        for bits in &signal.parts {
            let high = low + bits.len() as u32;
            pieces.push((bits.start, whole.slice(low..high)));
            low = high;
        }
        module.read_only(&whole, 0..low);
    }
    pieces.sort();
    if !pieces.is_empty() {
        module.assign(&port.name, concat(pieces.into_iter().rev().map(|(_, piece)| piece)));
    }
}

fn scatter(module: &mut Module, port: &ChannelPort) {
    let whole = Value::Wire { name: &port.name, width: port.ty.width() };
    for signal in port.payload_signals() {
        let padding = signal.width - signal.parts.iter().map(|bits| bits.len() as u32).sum::<u32>();
        let parts = signal.parts.into_iter().rev().map(|bits| whole.slice(bits));
        module.assign(
            signal.name,
            concat((padding > 0).then(|| zeros(padding)).into_iter().chain(parts)),
        );
    }
}
