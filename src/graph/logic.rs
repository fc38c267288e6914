//! The counters, delays, queues and multiplexers that arbiters and buses are made of.

use super::netlist::Netlist;
use super::pipeline::{Driver, Pipeline, Ram, RamHome, RamPort, RamWrite, SignalId, Start};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};

pub fn number(net: &mut Netlist, width: u32, value: i64) -> SignalId {
    net.signal(Driver::Constant(Bits::from_i64(width, value)), width)
}

pub fn add(net: &mut Netlist, id: SignalId, value: i64) -> SignalId {
    let width = net.width(id);
    let value = number(net, width, value);
    net.apply(Operator::Add, &[id, value], width)
}

pub fn equals(net: &mut Netlist, id: SignalId, value: i64) -> SignalId {
    let value = number(net, net.width(id), value);
    match net.value(id) {
        Some(_) => net.flag(id == value),
        None => net.apply(Operator::Compare(Predicate::Eq), &[id, value], 1),
    }
}

pub fn extract(net: &mut Netlist, id: SignalId, low: u32, bits: u32) -> SignalId {
    if bits == net.width(id) { id } else { net.apply(Operator::Extract { low }, &[id], bits) }
}

pub fn resize(net: &mut Netlist, id: SignalId, bits: u32) -> SignalId {
    match bits > net.width(id) {
        true => net.apply(Operator::ZeroExtend, &[id], bits),
        false => extract(net, id, 0, bits),
    }
}

/// The quotient and the remainder. `value` is wide enough for every remainder.
pub fn divide(net: &mut Netlist, value: SignalId, divisor: u32) -> (SignalId, SignalId) {
    let (all, bits) = (net.width(value), bits_to_count(divisor.into()));
    let zero = net.flag(false);
    if divisor.is_power_of_two() {
        let quotient = if all > bits { extract(net, value, bits, all - bits) } else { zero };
        return (quotient, if bits > 0 { extract(net, value, 0, bits) } else { zero });
    }
    // Long division, in which each step is only a bit wider than the divisor.
    let first = extract(net, value, all + 1 - bits, bits - 1);
    let (mut rest, mut digits) = (resize(net, first, bits), vec![zero]);
    for low in (0..=all - bits).rev() {
        let next = extract(net, value, low, 1);
        let both = net.apply(Operator::Concat, &[rest, next], bits + 1);
        let bound = number(net, bits + 1, divisor.into());
        let fits = net.apply(Operator::Compare(Predicate::Uge), &[both, bound], 1);
        let kept = resize(net, both, bits);
        let less = add(net, kept, -i64::from(divisor));
        rest = net.select(fits, less, kept);
        digits.push(fits);
    }
    (net.apply(Operator::Concat, &digits, digits.len() as u32), rest)
}

/// Of pairs of a flag and a value, the value whose flag is set. At most one flag is.
pub fn pick(net: &mut Netlist, options: &[(SignalId, SignalId)]) -> Option<SignalId> {
    let mut level = options.to_vec();
    while level.len() > 1 {
        let pair = |two: &[(SignalId, SignalId)]| {
            let (first, last) = (two[0], two[two.len() - 1]);
            (net.any(&[first.0, last.0]), net.select(first.0, first.1, last.1))
        };
        level = level.chunks(2).map(pair).collect();
    }
    level.first().map(|&(_, value)| value)
}

pub fn delay(net: &mut Netlist, id: SignalId, cycles: u32) -> SignalId {
    delay_from(net, id, cycles, ("source", &Start::Unknown))
}

/// `delay` for one bit, in registers that reset clears.
pub fn delay_flag(net: &mut Netlist, id: SignalId, cycles: u32) -> SignalId {
    delay_from(net, id, cycles, ("asked", &Start::Reset(Bits::zero(1))))
}

fn delay_from(
    net: &mut Netlist,
    id: SignalId,
    cycles: u32,
    (name, start): (&str, &Start),
) -> SignalId {
    let always = net.flag(true);
    (0..cycles).fold(id, |earlier, _| {
        let register = net.register(net.width(id), start.clone());
        net.drive(register, earlier, always);
        net.named(register, name)
    })
}

/// Counts from zero to `most` and back.
pub struct Counter {
    value: SignalId,
    most: u32,
}

impl Counter {
    pub fn new(net: &mut Netlist, name: &str, most: u32) -> Self {
        let bits = bits_to_count(u64::from(most) + 1);
        let register = net.register(bits, Start::Reset(Bits::zero(bits)));
        Self { value: net.named(register, name), most }
    }

    pub fn has_room(&self, net: &mut Netlist) -> SignalId {
        let is_full = match self.most.is_power_of_two() {
            true => extract(net, self.value, self.most.ilog2(), 1),
            false => equals(net, self.value, self.most.into()),
        };
        net.not(is_full)
    }

    pub fn is_positive(&self, net: &mut Netlist) -> SignalId {
        let is_zero = equals(net, self.value, 0);
        net.not(is_zero)
    }

    /// `up` and `down` come late in the cycle, so they only choose among sums.
    pub fn drive(&self, net: &mut Netlist, up: SignalId, down: SignalId) {
        let [more, fewer] = [1, -1].map(|step| add(net, self.value, step));
        let (next, changes) =
            (net.select(up, more, fewer), net.apply(Operator::Xor, &[up, down], 1));
        net.drive(self.value, next, changes);
    }
}

/// Offers one token on several outputs, and each leaves as soon as it can.
pub struct Fork {
    /// Each output, with whether its copy has left, and whether it has left or is leaving.
    outputs: Vec<(usize, SignalId, SignalId)>,
    pub ready: SignalId,
}

impl Fork {
    pub fn new(net: &mut Netlist, outputs: &[usize]) -> Self {
        let state = |&output: &usize| {
            let has_left =
                if outputs.len() > 1 { net.flag_register("sent") } else { net.flag(false) };
            let ready = net.signal(Driver::OutputReady(output), 1);
            (output, has_left, net.any(&[has_left, ready]))
        };
        let outputs = Vec::from_iter(outputs.iter().map(state));
        let ready = net.all(&Vec::from_iter(outputs.iter().map(|&(.., is_settled)| is_settled)));
        Self { outputs, ready }
    }

    pub fn drive(&self, net: &mut Netlist, unit: &mut Pipeline, valid: SignalId) {
        for &(output, has_left, is_settled) in &self.outputs {
            unit.outputs[output].valid = net.unless(valid, has_left);
            let stays_left = net.unless(is_settled, self.ready);
            net.drive(has_left, stays_left, valid);
        }
    }
}

/// A round-robin arbiter: the first bidder after the one served last wins, or else the first of all.
pub struct RoundRobin {
    /// For each bidder, whether it is the one.
    pub wins: Vec<SignalId>,
    pub is_wanted: SignalId,
    /// For each bidder but the first, the register that gives it a turn before those ahead of it,
    /// and that register's next value.
    turns: Vec<(SignalId, SignalId)>,
}

impl RoundRobin {
    pub fn new(net: &mut Netlist, bids: &[SignalId]) -> Self {
        let never = net.flag(false);
        let turn = |position| if position == 0 { never } else { net.flag_register("turn") };
        let has_turn = Vec::from_iter((0..bids.len()).map(turn));
        let due = bids.iter().zip(&has_turn).map(|(&bid, &turn)| net.all(&[bid, turn]));
        let due = Vec::from_iter(due);
        let (any_due, is_wanted) = (net.any(&due), net.any(bids));
        let (mut wins, mut turns, mut is_taken) = (Vec::new(), Vec::new(), never);
        for (position, &bid) in bids.iter().enumerate() {
            let out_of_turn = net.unless(bid, any_due);
            let competes = net.any(&[due[position], out_of_turn]);
            wins.push(net.unless(competes, is_taken));
            turns.extend((position > 0).then_some((has_turn[position], is_taken)));
            is_taken = net.any(&[is_taken, competes]);
        }
        Self { wins, is_wanted, turns }
    }

    pub fn drive(&self, net: &mut Netlist, is_served: SignalId) {
        self.turns.iter().for_each(|&(turn, next)| net.drive(turn, next, is_served));
    }
}

/// A queue in a RAM of the unit. A word is offered two cycles after it arrives.
pub struct RamQueue {
    pub valid: SignalId,
    pub data: SignalId,
    head: SignalId,
    tail: SignalId,
    ram: usize,
}

impl RamQueue {
    /// The RAM has more words than `slots`, so its two pointers are equal only when it is empty.
    pub fn new(net: &mut Netlist, unit: &mut Pipeline, name: &str, slots: u32, width: u32) -> Self {
        let (bits, ram) = (bits_to_count(u64::from(slots) + 1), unit.rams.len());
        let [head, tail] = ["head", "tail"].map(|end| {
            let pointer = net.register(bits, Start::Reset(Bits::zero(bits)));
            net.named(pointer, format!("{name}_{end}"))
        });
        let (name, valid) = (name.into(), net.flag_register(&format!("{name}_held")));
        let home = RamHome::Local { contents: [].into() };
        unit.rams.push(Ram { name, span: net.span, words: 1 << bits, width, home, ports: vec![] });
        Self { valid, data: net.signal(Driver::RamData { ram, port: 1 }, width), head, tail, ram }
    }

    /// The answer is a cycle old, so it is set only while there is room for two more words.
    pub fn has_room(&self, net: &mut Netlist) -> SignalId {
        let bits = net.width(self.head);
        let held = net.apply(Operator::Sub, &[self.tail, self.head], bits);
        let pairs = extract(net, held, 1, bits - 1);
        let (is_full, always) = (equals(net, pairs, -1), net.flag(true));
        let was_full = net.flag_register("queue_full");
        net.drive(was_full, is_full, always);
        net.not(was_full)
    }

    pub fn drive(
        &self,
        net: &mut Netlist,
        unit: &mut Pipeline,
        (arrives, data): (SignalId, SignalId),
        ready: SignalId,
    ) {
        let Self { valid, head, tail, ram, .. } = *self;
        let holds = net.apply(Operator::Compare(Predicate::Ne), &[head, tail], 1);
        let waits = net.unless(valid, ready);
        let (reads, is_free) = (net.unless(holds, waits), net.not(waits));
        net.drive(valid, holds, is_free);
        for (pointer, steps) in [(head, reads), (tail, arrives)] {
            let next = add(net, pointer, 1);
            net.drive(pointer, next, steps);
        }
        let write = Some(RamWrite { enable: arrives, data });
        unit.rams[ram].ports = vec![
            RamPort { enable: arrives, address: tail, write },
            RamPort { enable: reads, address: head, write: None },
        ];
    }
}

/// A register without a reset that takes `value` in the cycles of `when`.
pub fn held(net: &mut Netlist, name: &str, value: SignalId, when: SignalId) -> SignalId {
    let register = net.register(net.width(value), Start::Unknown);
    net.drive(register, value, when);
    net.named(register, name)
}

/// Drives a one-bit register that rises after `set` and falls after `clear`. `set` wins.
pub fn drive_flag(net: &mut Netlist, flag: SignalId, set: SignalId, clear: SignalId) {
    let changes = net.any(&[set, clear]);
    net.drive(flag, set, changes);
}
