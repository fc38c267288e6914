//! Keeps a resource's reply for an iteration that has stalled on its way to take it.

use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{SignalId, Start};

/// A ring with a slot for each stage from the request to the reply. A reply that is due when its
/// iteration is there to take it goes past the ring.
pub struct ReplyBuffer {
    /// The reply of the oldest iteration that has not taken its own.
    pub value: SignalId,
    /// Whether a request was made in each of the last cycles, the latest first.
    asked: Vec<SignalId>,
    /// The slot to read; absent if there is only one.
    oldest: Option<SignalId>,
    /// If there is only one slot: that, and the resource's output.
    only_slot: Option<(SignalId, SignalId)>,
}

impl ReplyBuffer {
    pub fn new(net: &mut Netlist, output: SignalId, latency: u32) -> Self {
        let asked: Vec<SignalId> = (0..latency).map(|_| net.flag_register("asked")).collect();
        let (due, bits) = (asked[asked.len() - 1], bits_to_count(latency.into()));
        let mut pointer = |name: &str| {
            let register =
                (bits > 0).then(|| net.register(bits, Start::Reset(Bits::zero(bits))))?;
            Some(net.named(register, name))
        };
        let (newest, oldest) = (pointer("newest"), pointer("oldest"));
        let equal = |net: &mut Netlist, pointers: Option<(SignalId, SignalId)>| match pointers {
            Some((a, b)) => net.apply(Operator::Compare(Predicate::Eq), &[a, b], 1),
            None => net.flag(true),
        };
        let slot = |position: u64| {
            let position = newest.map(|newest| (newest, net.number(bits, position)));
            let (is_next, slot) =
                (equal(net, position), net.register(net.width(output), Start::Unknown));
            let fills = net.all(&[due, is_next]);
            if bits > 0 {
                net.drive(slot, output, fills);
            }
            net.named(slot, "reply")
        };
        let mut slots: Vec<SignalId> = (0..1 << bits).map(slot).collect();
        for (low, oldest) in (0..bits).zip(oldest.into_iter().cycle()) {
            let bit =
                if bits == 1 { oldest } else { net.apply(Operator::Extract { low }, &[oldest], 1) };
            slots = slots.chunks(2).map(|pair| net.select(bit, pair[1], pair[0])).collect();
        }
        newest.into_iter().for_each(|newest| advance(net, newest, due));
        let is_own = equal(net, newest.zip(oldest));
        let is_fresh = net.all(&[due, is_own]);
        let only_slot = (bits == 0).then_some((slots[0], output));
        Self { value: net.select(is_fresh, output, slots[0]), asked, oldest, only_slot }
    }

    /// An iteration leaves the stage of the request at `asks`, and that of the reply at `takes`.
    pub fn drive(&self, net: &mut Netlist, asks: SignalId, takes: SignalId) {
        let always = net.flag(true);
        let sources = std::iter::once(&asks).chain(&self.asked);
        self.asked.iter().zip(sources).for_each(|(&flag, &source)| net.drive(flag, source, always));
        self.oldest.into_iter().for_each(|oldest| advance(net, oldest, takes));
        if let Some((slot, output)) = self.only_slot {
            // Filled by every reply, it would share the select behind it, and so add a route to
            // the long path out of a block RAM.
            let fills = net.unless(self.asked[0], takes);
            net.drive(slot, output, fills);
        }
    }
}

fn advance(net: &mut Netlist, pointer: SignalId, when: SignalId) {
    let width = net.width(pointer);
    let one = net.number(width, 1);
    let next = net.apply(Operator::Add, &[pointer, one], width);
    net.drive(pointer, next, when);
}
