//! Where a load's words wait while its user stalls.

use crate::base::operator::Operator;
use crate::graph::logic::RamQueue;
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{Pipeline, SignalId, Start};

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
        false => {
            let queue = RamQueue::new(net, unit, "replies", slots, net.width(arrival.1));
            queue.drive(net, unit, arrival, ready);
            (queue.valid, queue.data)
        }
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
        let register = net.register(net.width(word), Start::Unknown);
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
