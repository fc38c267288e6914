//! The AXI4-Lite subordinate whose registers stand in for the channels of a call.
//!
//! A start offers one token on each argument, and the call is done once all have been taken and each
//! result has come. Every output is a register's, so no path leads from the bus back to it.

use super::unit::{Inlet, Top, Unit, port_node, separate};
use crate::base::axi::{AxiChannel, SLVERR, WORD_BITS};
use crate::base::bits::Bits;
use crate::graph::logic::{self, drive_flag};
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{SignalId, Start};
use crate::graph::{BusPort, Carries, ChannelId};
use crate::interface::registers::{
    CONTROL, DONE, ERROR, IDLE, INTERRUPT_ENABLE, Register, START, WORD_BYTES,
};

/// A write, in the one cycle in which both its address and its data are taken.
struct Write {
    happens: SignalId,
    address: SignalId,
    data: SignalId,
    strobes: SignalId,
}

/// `memories` are the positions of the parameters that have managers.
pub fn attach(top: &mut Top, memories: &[usize]) {
    let (mut unit, registers) = (Unit::new(top.span), top.interface.registers());
    let of_source = registers.iter().filter(|own| !matches!(own.port.carries, Carries::Bus(_)));
    let replaced = Vec::from_iter(of_source.map(|own| port_node(top.graph, own.port.role)));
    separate(top.graph, &replaced);
    let (arguments, results): (Vec<_>, Vec<_>) =
        registers.iter().partition(|own| own.port.is_input());
    // The results come first, at the positions that they have among the channels of a call.
    let inlets = Vec::from_iter(results.iter().map(|result| {
        let channel = take_over(top, result);
        unit.input(top.graph, channel)
    }));
    let [aw, w, ar] = [AxiChannel::WriteAddress, AxiChannel::WriteData, AxiChannel::ReadAddress]
        .map(|channel| unit.bus_input(top, BusPort::Control(channel)));
    let [b, r] = [AxiChannel::WriteResponse, AxiChannel::ReadData]
        .map(|channel| unit.bus_output(top, BusPort::Control(channel)));
    let [is_busy, is_done, has_failed, may_interrupt, interrupts, responds, is_refused] =
        ["busy", "done", "error", "interrupt_enable", "interrupt", "responds", "refused"]
            .map(|name| unit.net.flag_register(name));

    let write = Write::take(&mut unit, [&aw, &w], responds);
    let is_idle = unit.net.not(is_busy);
    let [asks_start, clears_done] =
        [START, DONE].map(|bit| write.sets(&mut unit.net, CONTROL, bit));
    let starts = unit.net.all(&[asks_start, is_idle]);
    unit.net.named(starts, "starts");
    let (mut words, mut pending, mut guarded) = (Vec::new(), Vec::new(), vec![asks_start]);
    for argument in arguments {
        let channel = take_over(top, argument);
        let outlet = unit.output(top.graph, channel);
        if let Some(value) = write.argument(&mut unit, argument, is_idle) {
            unit.show(&outlet, value);
            words.extend(split(&mut unit, argument, value));
        }
        guarded.extend(
            argument.each_word().map(|(offset, _)| is_at(&mut unit.net, write.address, offset)),
        );
        if argument.port.carries == Carries::Calls {
            let is_offered = unit.net.flag_register(&format!("{}_offered", argument.port.name));
            drive_flag(&mut unit.net, is_offered, starts, outlet.ready);
            unit.offer(&outlet, is_offered);
            pending.push(is_offered);
        }
    }
    for (result, inlet) in results.into_iter().zip(&inlets) {
        let is_awaited = unit.net.flag_register(&format!("{}_awaited", result.port.name));
        drive_flag(&mut unit.net, is_awaited, starts, inlet.valid);
        let arrives = unit.accept(inlet, is_awaited);
        pending.push(is_awaited);
        if result.words > 0 {
            let value = cleared(&mut unit.net, &result.port.name, inlet.data, arrives);
            words.extend(split(&mut unit, result, value));
        }
    }

    let errors = memories.iter().map(|&param| unit.bus_input(top, BusPort::Error(param)).data);
    let (errors, net) = (Vec::from_iter(errors), &mut unit.net);
    let (is_pending, fails, always) = (net.any(&pending), net.any(&errors), net.flag(true));
    let (ends, forgets) = (net.unless(is_busy, is_pending), net.any(&[starts, clears_done]));
    net.named(ends, "ends");
    drive_flag(net, is_busy, starts, ends);
    drive_flag(net, is_done, ends, forgets);
    drive_flag(net, has_failed, fails, starts);
    let (enable, is_written) =
        (logic::extract(net, write.data, 0, 1), write.reaches(net, INTERRUPT_ENABLE, 0));
    net.drive(may_interrupt, enable, is_written);
    let is_due = net.all(&[is_done, may_interrupt]);
    net.drive(interrupts, is_due, always);
    let line = unit.bus_output(top, BusPort::Interrupt);
    unit.show(&line, interrupts);

    // The arguments must hold while a call runs, so a write to one is refused then, as is a start.
    let is_guarded = unit.net.any(&guarded);
    let refuses = unit.net.all(&[is_guarded, is_busy]);
    unit.net.drive(is_refused, refuses, write.happens);
    drive_flag(&mut unit.net, responds, write.happens, b.ready);
    let [failure, okay] = [SLVERR, 0].map(|code| unit.net.number(2, code));
    let response = unit.net.select(is_refused, failure, okay);
    unit.send(&b, responds, &[("resp", response)]);

    let mut status = [(START, is_busy), (DONE, is_done), (IDLE, is_idle), (ERROR, has_failed)];
    status.sort_by_key(|&(bit, _)| std::cmp::Reverse(bit));
    words.extend([
        (CONTROL, unit.concat(&status.map(|(_, flag)| flag))),
        (INTERRUPT_ENABLE, may_interrupt),
    ]);
    let (answers, word) = read(&mut unit, &ar, r.ready, &words);
    unit.send(&r, answers, &[("data", word)]);
    unit.pipeline.faces_bus = true;
    unit.finish(top.graph, top.target);
}

/// The channel that the registers drive or take in place of a port.
fn take_over(top: &mut Top, register: &Register) -> ChannelId {
    if let Carries::Bus(port) = register.port.carries {
        return top.channel(port);
    }
    let node = port_node(top.graph, register.port.role);
    let ends = &top.graph[node];
    let channel = if register.port.is_input() { ends.outputs()[0] } else { ends.inputs()[0] };
    top.graph.remove_node(node);
    channel
}

impl Write {
    fn take(unit: &mut Unit, [addresses, words]: [&Inlet; 2], responds: SignalId) -> Self {
        let net = &mut unit.net;
        let (happens, always) = (net.flag_register("writes"), net.flag(true));
        let (is_offered, is_taken) =
            (net.all(&[addresses.valid, words.valid]), net.any(&[happens, responds]));
        let next = net.unless(is_offered, is_taken);
        net.drive(happens, next, always);
        [addresses, words].into_iter().for_each(|inlet| _ = unit.accept(inlet, happens));
        let [data, strobes] = ["data", "strb"].map(|name| unit.signal(words, name));
        Self { happens, address: addresses.data, data, strobes }
    }

    /// Whether it writes this byte of the word at `offset`.
    fn reaches(&self, net: &mut Netlist, offset: u32, byte: u32) -> SignalId {
        let terms = [
            self.happens,
            is_at(net, self.address, offset),
            logic::extract(net, self.strobes, byte, 1),
        ];
        net.all(&terms)
    }

    /// Whether it writes a one to this bit.
    fn sets(&self, net: &mut Netlist, offset: u32, bit: u32) -> SignalId {
        let terms = [self.reaches(net, offset, bit / 8), logic::extract(net, self.data, bit, 1)];
        net.all(&terms)
    }

    /// The value of an argument with bits: a register for each byte.
    fn argument(
        &self,
        unit: &mut Unit,
        argument: &Register,
        is_idle: SignalId,
    ) -> Option<SignalId> {
        let (net, width) = (&mut unit.net, argument.port.ty.width());
        let byte = |number: u32| {
            let (word, byte) = (number - number % WORD_BYTES, number % WORD_BYTES);
            let data = logic::extract(net, self.data, 8 * byte, (width - 8 * number).min(8));
            let is_reached = self.reaches(net, argument.offset + word, byte);
            let is_written = net.all(&[is_reached, is_idle]);
            cleared(net, &format!("{}_byte{number}", argument.port.name), data, is_written)
        };
        let bytes = Vec::from_iter((0..width.div_ceil(8)).rev().map(byte));
        (width > 0).then(|| unit.concat(&bytes))
    }
}

/// Gives the valid and the data of the answer. An offset that `words` lacks reads as zero.
fn read(
    unit: &mut Unit,
    addresses: &Inlet,
    is_taken: SignalId,
    words: &[(u32, SignalId)],
) -> (SignalId, SignalId) {
    let answers = unit.net.flag_register("answers");
    let is_free = unit.net.not(answers);
    let reads = unit.accept(addresses, is_free);
    drive_flag(&mut unit.net, answers, reads, is_taken);
    let bits = WORD_BYTES.ilog2()..unit.net.width(addresses.data);
    let mut all = vec![unit.net.number(WORD_BITS, 0); 1 << bits.len()];
    for &(offset, word) in words {
        all[(offset / WORD_BYTES) as usize] = unit.resize(word, WORD_BITS);
    }
    let word = unit.select_by(all, addresses.data, bits);
    (answers, logic::held(&mut unit.net, "read_word", word, reads))
}

/// Each word of a register's value, with its offset.
fn split(unit: &mut Unit, register: &Register, value: SignalId) -> Vec<(u32, SignalId)> {
    let width = register.port.ty.width();
    let word = |(offset, low)| {
        (offset, logic::extract(&mut unit.net, value, low, WORD_BITS.min(width - low)))
    };
    register.each_word().map(word).collect()
}

/// Whether an address lies in the word at `offset`.
fn is_at(net: &mut Netlist, address: SignalId, offset: u32) -> SignalId {
    let low = WORD_BYTES.ilog2();
    let word = logic::extract(net, address, low, net.width(address) - low);
    logic::equals(net, word, (offset / WORD_BYTES).into())
}

/// A register that reset clears, so that the host never reads what it held at power-up.
fn cleared(net: &mut Netlist, name: &str, value: SignalId, when: SignalId) -> SignalId {
    let register = net.register(net.width(value), Start::Reset(Bits::zero(net.width(value))));
    net.drive(register, value, when);
    net.named(register, name)
}
