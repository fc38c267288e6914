//! Where a load's words wait while its user stalls.

use super::logic;
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{Driver, Pipeline, Ram, RamHome, RamPort, RamWrite, SignalId, Start};

/// Past this latency the words wait in a RAM, which is smaller than registers and slower.
const LONGEST_IN_REGISTERS: u32 = 8;

/// A valid and its data.
type Offer = (SignalId, SignalId);

/// The cycles from a load's address to its word, given those of the memory.
pub fn latency(of_memory: u32) -> u32 {
    if of_memory <= LONGEST_IN_REGISTERS { of_memory } else { of_memory + 2 }
}

/// A queue with room for one word more than `latency` gives, which is what the full rate takes.
pub fn buffer(
    net: &mut Netlist,
    unit: &mut Pipeline,
    of_memory: u32,
    arrival: Offer,
    ready: SignalId,
) -> Offer {
    let slots = latency(of_memory) + 1;
    match of_memory <= LONGEST_IN_REGISTERS {
        true => in_registers(net, slots as usize, arrival, ready),
        false => in_ram(net, unit, slots, arrival, ready),
    }
}

/// Words shift in as they arrive, so that no ready enables them. One passes an empty queue at once.
fn in_registers(net: &mut Netlist, slots: usize, (arrives, word): Offer, ready: SignalId) -> Offer {
    let is_held = Vec::from_iter((0..slots).map(|_| net.flag_register("held")));
    let valid = net.any(&[is_held[0], arrives]);
    let leaves = net.all(&[valid, ready]);
    let changes = net.apply(Operator::Xor, &[arrives, leaves], 1);
    let (mut newer, mut oldest) = (word, word);
    for slot in 0..slots {
        let register = net.register(logic::width(net, word), Start::Unknown);
        net.drive(register, newer, arrives);
        (newer, oldest) =
            (net.named(register, "reply"), net.select(is_held[slot], register, oldest));
        let before = slot.checked_sub(1).map_or(net.flag(true), |slot| is_held[slot]);
        let after = is_held.get(slot + 1).copied().unwrap_or(net.flag(false));
        let next = net.select(arrives, before, after);
        net.drive(is_held[slot], next, changes);
    }
    (valid, oldest)
}

/// The RAM has more words than `slots`, so its two pointers are equal only when it is empty.
fn in_ram(
    net: &mut Netlist,
    unit: &mut Pipeline,
    slots: u32,
    (arrives, word): Offer,
    ready: SignalId,
) -> Offer {
    let (bits, width) = (bits_to_count(u64::from(slots) + 1), logic::width(net, word));
    let [head, tail] = [(); 2].map(|()| net.register(bits, Start::Reset(Bits::zero(bits))));
    let holds = net.apply(Operator::Compare(Predicate::Ne), &[head, tail], 1);
    let valid = net.flag_register("held");
    let waits = net.unless(valid, ready);
    let (reads, is_free) = (net.unless(holds, waits), net.not(waits));
    net.drive(valid, holds, is_free);
    for (pointer, name, steps) in [(head, "head", reads), (tail, "tail", arrives)] {
        let next = logic::add(net, pointer, 1);
        net.drive(pointer, next, steps);
        net.named(pointer, name);
    }
    let write = Some(RamWrite { enable: arrives, data: word });
    unit.rams.push(Ram {
        name: "replies".into(),
        span: net.span,
        words: 1 << bits,
        width,
        home: RamHome::Local { contents: [].into() },
        ports: vec![
            RamPort { enable: arrives, address: tail, write },
            RamPort { enable: reads, address: head, write: None },
        ],
    });
    (valid, net.signal(Driver::RamData { ram: unit.rams.len() - 1, port: 1 }, width))
}
