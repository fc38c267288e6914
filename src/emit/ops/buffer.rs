//! Buffers. The cells of all four kinds have the same parameters and ports.

use std::fmt::Display;

use super::Link;
use crate::emit::cell::Cell;
use crate::emit::expression::{concat, literal};
use crate::emit::instance::Pin;
use crate::emit::module::Module;
use crate::graph::{Buffer, BufferKind};

pub fn buffer(module: &mut Module, buffer: &Buffer, input: Link, output: Link) {
    let cell = match buffer.kind {
        BufferKind::Seq => Cell::Seq,
        BufferKind::Fifo => Cell::Fifo,
        BufferKind::Pipe => Cell::Pipe,
        BufferKind::Queue => Cell::Queue,
    };
    // A channel without data gets one constant bit that nothing reads, which synthesis removes.
    let width = input.ty.width().max(1);
    let unread = (!input.has_data()).then(|| module.wire("unused_data", 1));
    let (from, to) = unread.as_deref().map_or((input.name, output.name), |bit| ("1'b0", bit));

    let filled = buffer.initial.len();
    let tokens = buffer.initial.iter().rev().map(|token| literal(&token.resize(width)));
    let tokens = if filled == 0 { String::new() } else { concat(tokens) };
    let parameters: [(&str, &dyn Display); 4] =
        [("SLOTS", &buffer.slots), ("WIDTH", &width), ("FILLED", &filled), ("TOKENS", &tokens)];
    let pins = [
        Pin::Signal("in_data", from),
        Pin::Handshake("in", &[input.name]),
        Pin::Signal("out_data", to),
        Pin::Handshake("out", &[output.name]),
    ];
    module.cell(cell, output.name, &parameters[..if filled == 0 { 2 } else { 4 }], &pins);
}
