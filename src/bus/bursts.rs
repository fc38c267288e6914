//! Gathers the requests for consecutive elements into bursts, on an address channel.
//!
//! A request passes two registers, is compared with the one before it on the way, and then joins the
//! open burst or opens the next. A burst closes at a request that does not continue it, or once it
//! has been open for as many cycles as it may have beats. It stays within one aligned block of that
//! many elements, and so within a 4 KB page.

use super::unit::{Outlet, Unit};
use crate::base::axi::{Beats, INCR};
use crate::base::bits_to_count;
use crate::base::operator::{Operator, Predicate};
use crate::graph::logic::{self, held};
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{SignalId, Start};

/// `AxCACHE`: normal memory that an interconnect may repack, with no early write response.
const MODIFIABLE: u64 = 0b0010;

/// One direction of a memory's bus.
pub struct Direction<'a> {
    /// What the names of its registers start with.
    pub name: &'static str,
    pub beats: Beats,
    /// The base address, counted in elements.
    pub base: SignalId,
    pub addresses: &'a Outlet,
}

pub struct Request {
    pub valid: SignalId,
    pub index: SignalId,
    /// Values that come out again with its beat.
    pub carried: Vec<SignalId>,
}

/// A request, once it is known whether it ends its burst.
pub struct Beat {
    /// Set for one cycle.
    pub valid: SignalId,
    pub is_last: SignalId,
    /// Where the element lies on a bus that is wider.
    pub lane: Option<SignalId>,
    pub carried: Vec<SignalId>,
}

impl Direction<'_> {
    /// Nothing moves without `has_room` for a beat. Also gives whether the request is taken, which
    /// depends on no signal of the request.
    pub fn gather(
        &self,
        unit: &mut Unit,
        request: Request,
        has_room: SignalId,
    ) -> (Beat, SignalId) {
        let (net, name) = (&mut unit.net, |role: &str| format!("{}_{role}", self.name));
        let [is_asked, is_compared, continues, is_open, is_sent] =
            ["asked", "compared", "continues", "open", "sent"]
                .map(|role| net.flag_register(&name(role)));
        let count_bits = self.beats.longest_burst.ilog2();
        let [length, age] = ["length", "age"].map(|role| {
            let register = net.register(count_bits, Start::Unknown);
            net.named(register, name(role))
        });

        let (is_old, breaks) = (logic::equals(net, age, -1), net.unless(is_compared, continues));
        let must_end = net.any(&[is_old, breaks]);
        let closes = net.all(&[is_open, must_end]);
        let is_refused = net.unless(is_sent, self.addresses.ready);
        let is_blocked = net.all(&[closes, is_refused]);
        let moves = net.unless(has_room, is_blocked);
        let [takes, compares, adds, sends] =
            [request.valid, is_asked, is_compared, closes].map(|event| net.all(&[moves, event]));
        let events = [
            (moves, "moves"),
            (closes, "closes"),
            (compares, "compares"),
            (adds, "adds"),
            (sends, "sends"),
        ];
        events.into_iter().for_each(|(event, role)| _ = net.named(event, name(role)));

        net.drive(is_asked, request.valid, moves);
        net.drive(is_compared, is_asked, moves);
        let index = held(net, &name("index"), request.index, takes);
        let previous = held(net, &name("previous"), index, compares);
        let lane_bits = bits_to_count(self.beats.lanes().into());
        let offset = self.address(net, index, count_bits.max(lane_bits));
        let in_block = logic::extract(net, offset, 0, count_bits);
        let (follows, starts_block) =
            (follows(net, index, previous), logic::equals(net, in_block, 0));
        let joins = net.unless(follows, starts_block);
        net.drive(continues, joins, compares);

        let stays = net.unless(is_open, closes);
        let (next, is_fresh) = (net.any(&[is_compared, stays]), net.not(stays));
        net.drive(is_open, next, moves);
        for (counter, counts) in [(length, adds), (age, moves)] {
            let (more, zero) = (logic::add(net, counter, 1), net.number(count_bits, 0));
            let next = net.select(stays, more, zero);
            net.drive(counter, next, counts);
        }
        let opens = net.all(&[adds, is_fresh]);
        let first = held(net, &name("first"), previous, opens);

        let onward = |net: &mut Netlist, role: &str, value| {
            let value = held(net, &name(role), value, compares);
            held(net, &name(role), value, adds)
        };
        let carried = Vec::from_iter(request.carried.into_iter().map(|value| {
            let value = held(net, &name("carried"), value, takes);
            onward(net, "carried", value)
        }));
        let lane = (lane_bits > 0).then(|| {
            let lane = logic::extract(net, offset, 0, lane_bits);
            onward(net, "lane", lane)
        });
        let is_followed = net.all(&[is_open, adds]);
        let valid = net.any(&[is_followed, sends]);

        logic::drive_flag(net, is_sent, sends, self.addresses.ready);
        let start = self.address(net, first, net.width(self.base));
        let [start, length] = [("address", start), ("beats", length)]
            .map(|(role, value)| held(net, &name(role), value, sends));
        self.send(unit, is_sent, start, length);
        (Beat { valid, is_last: closes, lane, carried }, moves)
    }

    /// The low bits of an element's address, counted in elements.
    fn address(&self, net: &mut Netlist, index: SignalId, bits: u32) -> SignalId {
        let terms = [self.base, index].map(|term| logic::resize(net, term, bits));
        net.apply(Operator::Add, &terms, bits)
    }

    fn send(&self, unit: &mut Unit, valid: SignalId, start: SignalId, length: SignalId) {
        let low = (self.beats.size > 0).then(|| unit.net.number(self.beats.size, 0));
        let address = unit.concat(&Vec::from_iter([start].into_iter().chain(low)));
        let [size, burst, cache] =
            [self.beats.size.into(), INCR, MODIFIABLE].map(|value| unit.net.number(4, value));
        let signals = [
            ("addr", address),
            ("len", length),
            ("size", size),
            ("burst", burst),
            ("cache", cache),
        ];
        unit.send(self.addresses, valid, &signals);
    }
}

/// One bit more keeps element 0 from following the last.
fn follows(net: &mut Netlist, index: SignalId, previous: SignalId) -> SignalId {
    let bits = net.width(index) + 1;
    let [index, previous] = [index, previous].map(|value| logic::resize(net, value, bits));
    let next = logic::add(net, previous, 1);
    net.apply(Operator::Compare(Predicate::Eq), &[index, next], 1)
}
