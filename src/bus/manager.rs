//! Replaces the `ExtMemory` of a memory argument with an AXI4 manager.
//!
//! The loads take turns on the read channels and the stores on the write channels, all with one ID,
//! so the answers come in order. An access bids only while it has room for its reply: a stalled reply
//! holds up neither another access nor the bus. A store is done once its burst has a response, so
//! whatever the circuit orders after that store, the bus sees after it too.

use super::bursts::{Beat, Direction, Request};
use super::elements::{element_of, image_of};
use super::unit::{Inlet, Outlet, Top, Unit, separate};
use crate::base::axi::{AxiChannel, Beats, SLVERR};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::operator::Operator;
use crate::graph::logic::{self, Counter, Fork, RamQueue, RoundRobin};
use crate::graph::netlist::Netlist;
use crate::graph::pipeline::{SignalId, Start};
use crate::graph::{BusPort, ChannelId, MemoryPorts, Op};
use crate::interface::MemoryPort;

/// A load or a store.
struct Client {
    address: Inlet,
    /// Only a store has any.
    data: Option<Inlet>,
    /// A store's done; a load's data, and its done if that is read.
    replies: Vec<Outlet>,
}

struct Manager<'a> {
    unit: Unit,
    memory: &'a MemoryPort,
    beats: Beats,
    /// Counted in elements.
    base: SignalId,
    serves_kernel: bool,
}

/// What the handling of responses needs to know of the requests.
struct Asked {
    beat: Beat,
    credits: Vec<Credit>,
}

/// Counts the replies that a client has yet to hand on, unless it cannot ask for too many.
struct Credit {
    owed: Option<Counter>,
    is_granted: SignalId,
}

impl Credit {
    fn repay(&self, net: &mut Netlist, is_taken: SignalId) {
        self.owed.iter().for_each(|owed| owed.drive(net, self.is_granted, is_taken));
    }
}

pub fn attach(top: &mut Top, param: usize, address_width: u32, serves_kernel: bool) {
    let memory = top.interface.memory_of(param);
    let (mut unit, loads, stores) = take_clients(top, param);
    let port = |channel| BusPort::Manager(param, channel);
    let [aw, w, ar] = [AxiChannel::WriteAddress, AxiChannel::WriteData, AxiChannel::ReadAddress]
        .map(|channel| unit.bus_output(top, port(channel)));
    let [b, r] = [AxiChannel::WriteResponse, AxiChannel::ReadData]
        .map(|channel| unit.bus_input(top, port(channel)));
    let (base, error) =
        (unit.bus_input(top, BusPort::Base(param)), unit.bus_output(top, BusPort::Error(param)));
    let beats = memory.beats();
    let base = logic::extract(&mut unit.net, base.data, beats.size, address_width - beats.size);
    unit.pipeline.faces_bus = true;
    unit.pipeline.figures.latency = memory.interface.round_trip(&memory.ty, false);

    let mut manager = Manager { unit, memory, beats, base, serves_kernel };
    let mut failures = Vec::new();
    failures.extend((!loads.is_empty()).then(|| manager.read(&loads, &ar, &r)));
    failures.extend((!stores.is_empty()).then(|| manager.write(&stores, [&aw, &w], &b)));
    let mut unit = manager.unit;
    let (fails, has_failed) = (unit.net.any(&failures), unit.net.flag_register("error"));
    // The control registers remember an error themselves, and forget it at the next start.
    let is_kept_outside = top.interface.bus_port(BusPort::Error(param)).is_none();
    let forgets = unit.net.flag(is_kept_outside);
    logic::drive_flag(&mut unit.net, has_failed, fails, forgets);
    unit.show(&error, has_failed);
    unit.finish(top.graph, top.target);
}

/// Removes the memory's node, and starts a unit with its channels. Gives the loads and the stores
/// that ever get an address.
fn take_clients(top: &mut Top, param: usize) -> (Unit, Vec<Client>, Vec<Client>) {
    let graph = &mut *top.graph;
    let found = graph.nodes().find_map(|(id, node)| {
        node.op.ext_memory().filter(|own| own.0 == param).map(|(_, ports)| (id, ports))
    });
    let Some((id, ports)) = found else {
        let mut unit = Unit::new(top.span);
        unit.pipeline.stands_for = Some((param, MemoryPorts::default()));
        return (unit, Vec::new(), Vec::new());
    };
    separate(graph, &[id]);
    let node = graph[id].clone();
    let mut unit = Unit::new(node.span);
    unit.pipeline.stands_for = Some((param, ports));
    let inputs = Vec::from_iter(node.inputs().iter().map(|&channel| unit.input(graph, channel)));
    let outputs = Vec::from_iter(node.outputs().iter().map(|&channel| unit.output(graph, channel)));
    let is_sunk = |channel: ChannelId| matches!(graph[graph.consumer(channel).node].op, Op::Sink);
    let client = |address: usize, data: Option<usize>, reply: usize, done: Option<usize>| {
        let done = done.filter(|&done| !is_sunk(node.outputs()[done]));
        let replies = [reply].into_iter().chain(done).map(|at| outputs[at].clone()).collect();
        let is_idle = matches!(graph.definition(node.inputs()[address]).op, Op::Never);
        let (address, data) = (inputs[address].clone(), data.map(|at| inputs[at].clone()));
        (!is_idle).then_some(Client { address, data, replies })
    };
    let load =
        |i| client(ports.load_address(i), None, ports.load_data(i), Some(ports.load_done(i)));
    let store =
        |i| client(ports.store_address(i), Some(ports.store_data(i)), ports.store_done(i), None);
    let loads = (0..ports.loads).filter_map(load).collect();
    let stores = (0..ports.stores).filter_map(store).collect();
    graph.remove_node(id);
    (unit, loads, stores)
}

impl Manager<'_> {
    /// The requests that one access may have under way: enough for one in every cycle.
    fn room(&self, is_store: bool) -> u32 {
        (self.memory.interface.round_trip(&self.memory.ty, is_store) + 1).next_power_of_two()
    }

    /// Takes the clients' requests in turn. A beat carries the stored data, if any, and then the
    /// client's number, if there are several.
    fn ask(&mut self, clients: &[Client], addresses: &Outlet, has_room: SignalId) -> Asked {
        let is_store = clients[0].data.is_some();
        let (room, unit) = (self.room(is_store), &mut self.unit);
        // A kernel's access has at most one request in each stage of its round trip.
        let count = |_| (!self.serves_kernel).then(|| Counter::new(&mut unit.net, "owed", room));
        let owed = Vec::from_iter(clients.iter().map(count));
        let bids = Vec::from_iter(clients.iter().zip(&owed).map(|(client, owed)| {
            let offers = client.data.iter().chain([&client.address]).map(|own| own.valid);
            let needs =
                Vec::from_iter(offers.chain(owed.iter().map(|owed| owed.has_room(&mut unit.net))));
            unit.net.all(&needs)
        }));
        let arbiter = RoundRobin::new(&mut unit.net, &bids);
        let (index_bits, number_bits) =
            (self.memory.ty.address_width().max(1), number_bits(clients));
        let mut chosen = |value: &dyn Fn(&mut Unit, usize) -> Option<SignalId>| {
            let options =
                (0..clients.len()).filter_map(|at| Some((arbiter.wins[at], value(unit, at)?)));
            let options = Vec::from_iter(options);
            logic::pick(&mut unit.net, &options)
        };
        let index = chosen(&|unit, at| Some(unit.resize(clients[at].address.data, index_bits)));
        let data = chosen(&|_, at| clients[at].data.as_ref().map(|own| own.data));
        let number =
            chosen(&|unit, at| (number_bits > 0).then(|| unit.net.number(number_bits, at as u64)));
        let request = Request {
            valid: arbiter.is_wanted,
            index: index.expect("there is a client"),
            carried: data.into_iter().chain(number).collect(),
        };
        let name = if is_store { "write" } else { "read" };
        let direction = Direction { name, beats: self.beats, base: self.base, addresses };
        let (beat, moves) = direction.gather(unit, request, has_room);
        let is_served = unit.net.all(&[arbiter.is_wanted, moves]);
        arbiter.drive(&mut unit.net, is_served);
        let grants = clients.iter().zip(&arbiter.wins).map(|(client, &wins)| {
            let granted = unit.net.all(&[wins, moves]);
            client
                .data
                .iter()
                .chain([&client.address])
                .for_each(|own| _ = unit.accept(own, granted));
            granted
        });
        let credits =
            owed.into_iter().zip(grants).map(|(owed, is_granted)| Credit { owed, is_granted });
        Asked { beat, credits: credits.collect() }
    }

    /// A queue for what each beat under way needs on its return, and whether it has room for more.
    fn tags(&mut self, clients: &[Client], name: &str, width: u32) -> (RamQueue, SignalId) {
        let (slots, unit) = (self.room(clients[0].data.is_some()) - 1, &mut self.unit);
        let queue = RamQueue::new(&mut unit.net, &mut unit.pipeline, name, slots, width);
        // One client alone cannot have more under way than the queue holds.
        let has_room =
            if clients.len() > 1 { queue.has_room(&mut unit.net) } else { unit.net.flag(true) };
        (queue, has_room)
    }

    /// For each client, whether `event` is for it. Its number is in the low bits of `tag`.
    fn route(&mut self, clients: &[Client], event: SignalId, tag: SignalId) -> Vec<SignalId> {
        let (net, bits) = (&mut self.unit.net, number_bits(clients));
        if bits == 0 {
            return vec![event];
        }
        let number = logic::extract(net, tag, 0, bits);
        let is_for = |client| {
            let is_own = logic::equals(net, number, client as i64);
            net.all(&[event, is_own])
        };
        (0..clients.len()).map(is_for).collect()
    }

    /// Gives whether a response moves that is an error.
    fn fails(&mut self, responses: &Inlet, moves: SignalId) -> SignalId {
        let response = self.unit.signal(responses, "resp");
        let is_error = logic::extract(&mut self.unit.net, response, SLVERR.ilog2(), 1);
        self.unit.net.all(&[moves, is_error])
    }

    fn read(&mut self, loads: &[Client], addresses: &Outlet, words: &Inlet) -> SignalId {
        let (number_bits, lane_bits) = (number_bits(loads), self.beats.lanes().ilog2());
        let (always, tag_bits) = (self.unit.net.flag(true), lane_bits + number_bits);
        let tags = (tag_bits > 0).then(|| self.tags(loads, "read_tags", tag_bits));
        let Asked { beat, credits } =
            self.ask(loads, addresses, tags.as_ref().map_or(always, |own| own.1));
        let unit = &mut self.unit;
        let (ready, tag) = tags.as_ref().map_or((always, always), |(own, _)| (own.valid, own.data));
        let arrives = unit.accept(words, ready);
        if let Some((tags, _)) = tags {
            let tag = unit.concat(&Vec::from_iter(beat.lane.into_iter().chain(beat.carried)));
            tags.drive(&mut unit.net, &mut unit.pipeline, (beat.valid, tag), words.valid);
        }
        let bus = unit.signal(words, "data");
        let lane = |lane| element_of(unit, &self.memory.parts, bus, lane * self.beats.lane_width());
        let lanes = Vec::from_iter((0..self.beats.lanes()).map(lane));
        let word = unit.select_by(lanes, tag, number_bits..tag_bits);
        let arrivals = self.route(loads, arrives, tag);
        for ((load, credit), arrives) in loads.iter().zip(credits).zip(arrivals) {
            let taken = self.reply(load, arrives, word);
            credit.repay(&mut self.unit.net, taken);
        }
        self.fails(words, arrives)
    }

    /// Keeps a load's words until they are taken, and gives whether one is. They leave from a
    /// register, since a block RAM is slow to answer.
    fn reply(&mut self, load: &Client, arrives: SignalId, word: SignalId) -> SignalId {
        let (slots, Unit { net, pipeline, .. }) = (self.room(false) - 1, &mut self.unit);
        let queue = RamQueue::new(net, pipeline, "replies", slots, net.width(word));
        let fork = Fork::new(net, &Vec::from_iter(load.replies.iter().map(|own| own.position)));
        let valid = net.flag_register("has_reply");
        let waits = net.unless(valid, fork.ready);
        let (is_free, refills) = (net.not(waits), net.unless(queue.valid, waits));
        queue.drive(net, pipeline, (arrives, word), is_free);
        net.drive(valid, queue.valid, is_free);
        fork.drive(net, pipeline, valid);
        let reply = logic::held(net, "reply", queue.data, refills);
        self.unit.show(&load.replies[0], reply);
        self.unit.net.all(&[valid, fork.ready])
    }

    fn write(
        &mut self,
        stores: &[Client],
        [addresses, words]: [&Outlet; 2],
        responses: &Inlet,
    ) -> SignalId {
        let (number_bits, most) = (number_bits(stores), self.room(true));
        let (tags, has_room_for_tag) = self.tags(stores, "write_tags", 1 + number_bits);
        let Unit { net, pipeline, .. } = &mut self.unit;
        // A whole burst fits, since a subordinate may take no data before it has the address.
        let slots = self.beats.longest_burst + 7;
        let width = 1 + self.beats.lanes().ilog2() + self.memory.ty.element.width();
        let queue = RamQueue::new(net, pipeline, "write_beats", slots, width);
        let has_room_for_beat = queue.has_room(net);
        let has_room = net.all(&[has_room_for_tag, has_room_for_beat]);
        let Asked { beat, credits } = self.ask(stores, addresses, has_room);

        let (unit, (&data, number)) =
            (&mut self.unit, beat.carried.split_first().expect("a store has data"));
        let entry = unit.concat(&[&[beat.is_last], beat.lane.as_slice(), &[data]].concat());
        queue.drive(&mut unit.net, &mut unit.pipeline, (beat.valid, entry), words.ready);
        // A response is kept while the stores of its burst are told, one in each cycle.
        let (tag, is_answered) =
            (unit.concat(&[&[beat.is_last], number].concat()), unit.net.flag_register("answered"));
        tags.drive(&mut unit.net, &mut unit.pipeline, (beat.valid, tag), is_answered);
        let (tells, is_last) = (
            unit.net.all(&[is_answered, tags.valid]),
            logic::extract(&mut unit.net, tags.data, number_bits, 1),
        );
        let ends = unit.net.all(&[tells, is_last]);
        let is_busy = unit.net.unless(is_answered, ends);
        let is_free = unit.net.not(is_busy);
        let arrives = unit.accept(responses, is_free);
        unit.net.drive(is_answered, responses.valid, is_free);

        self.send_beat(words, &queue);
        let told = self.route(stores, tells, tags.data);
        for ((store, credit), is_told) in stores.iter().zip(credits).zip(told) {
            let (net, done) = (&mut self.unit.net, &store.replies[0]);
            let valid = keep_dones(net, most, is_told, done.ready);
            let taken = net.all(&[valid, done.ready]);
            credit.repay(net, taken);
            self.unit.offer(done, valid);
        }
        self.fails(responses, arrives)
    }

    /// The element goes on every lane, and the strobes choose one.
    fn send_beat(&mut self, words: &Outlet, queue: &RamQueue) {
        let (unit, width, lanes) =
            (&mut self.unit, self.memory.ty.element.width(), self.beats.lanes());
        let element = logic::extract(&mut unit.net, queue.data, 0, width);
        let element = image_of(unit, &self.memory.parts, element, self.beats.lane_width());
        let lane =
            (lanes > 1).then(|| logic::extract(&mut unit.net, queue.data, width, lanes.ilog2()));
        let strobes = match lane {
            Some(lane) => {
                let strobe = |byte: u32| {
                    logic::equals(&mut unit.net, lane, (byte >> self.beats.size).into())
                };
                let strobes = Vec::from_iter((0..self.beats.data_width / 8).rev().map(strobe));
                unit.concat(&strobes)
            }
            None => logic::number(&mut unit.net, self.beats.data_width / 8, -1),
        };
        let last = logic::extract(&mut unit.net, queue.data, width + lanes.ilog2(), 1);
        let data = unit.concat(&vec![element; lanes as usize]);
        unit.send(words, queue.valid, &[("data", data), ("strb", strobes), ("last", last)]);
    }
}

fn number_bits(clients: &[Client]) -> u32 {
    bits_to_count(clients.len() as u64)
}

/// Counts up to `most` dones that wait to be taken, and gives whether there is one.
fn keep_dones(net: &mut Netlist, most: u32, arrives: SignalId, ready: SignalId) -> SignalId {
    let bits = bits_to_count(u64::from(most) + 1);
    // One less than their number, so that the sign says that there is none.
    let count = net.register(bits, Start::Reset(Bits::ones(bits)));
    net.named(count, "dones");
    let is_empty = logic::extract(net, count, bits - 1, 1);
    let (taken, [up, down]) =
        (net.unless(ready, is_empty), [1, -1].map(|step| logic::number(net, bits, step)));
    let (step, changes) =
        (net.select(arrives, up, down), net.apply(Operator::Xor, &[arrives, taken], 1));
    let next = net.apply(Operator::Add, &[count, step], bits);
    net.drive(count, next, changes);
    net.not(is_empty)
}
