//! Cuts combinational paths that are longer than the clock period, each as late as it can be.

use petgraph::visit::EdgeRef;
use slotmap::SecondaryMap;

use super::add_buffer;
use crate::analysis::cost::{self, TARGET};
use crate::analysis::paths::Signal;
use crate::analysis::places::Place;
use crate::analysis::timing::Timing;
use crate::analysis::wires::WireId;
use crate::graph::{Buffer, BufferKind, ChannelId, Graph, Op, Purpose};

/// The share of the period that valid and data leave for the readies that depend on them.
const READY_SHARE: f32 = 0.4;
/// A register this soon after another, in ns, gains less than its own logic costs.
const LEAST_CUT: f32 = 0.9;

/// The shortest period that cuts on the channels that `may_cut` accepts could reach.
pub fn shortest_period(timing: &Timing, may_cut: impl Fn(ChannelId) -> bool) -> f32 {
    let sweep = Sweep::new(timing, 0.0);
    let is_site = |wire| {
        let signal = timing.wires.signal(wire);
        signal.is_some_and(|(channel, signal)| signal == Signal::Ready || may_cut(channel))
    };
    let tails = sweep.tails(is_site, |_| 0.0);
    let spans = timing.wires.paths.node_weights().zip(tails).map(|(wire, tail)| wire.launch + tail);
    TARGET.register + spans.fold(0.0, f32::max)
}

/// Puts a register on valid and data wherever it is needed, at `places` up to `worst`.
pub fn cut_forward(
    graph: &mut Graph,
    timing: &Timing,
    period: f32,
    places: &SecondaryMap<ChannelId, Place>,
    worst: Place,
) {
    let wires = &timing.wires;
    let mut sweep = Sweep::new(timing, period);
    let departure = timing.departure();
    let is_ready = |wire| matches!(wires.signal(wire), Some((_, Signal::Ready)));
    let budget = sweep.budget;
    let reserve = |wire: WireId| match is_ready(wire) {
        true => departure[wire.index()].min(READY_SHARE * budget),
        false => 0.0,
    };
    let rounds = [Place::OffCycles, Place::OnCycle].into_iter().filter(|&place| place <= worst);
    let mut chosen = Vec::new();
    for place in rounds.filter(|place| places.values().any(|own| own == place)) {
        let is_open =
            |wire| wires.signal(wire).is_some_and(|(channel, _)| places[channel] <= place);
        let tails = sweep.tails(|wire| is_ready(wire) || is_open(wire), reserve);
        // Data first: its cuts shorten the paths of valid too.
        for signal in [Signal::Data, Signal::Valid] {
            let is_site = |wire| is_open(wire) && wires.signal(wire).is_some_and(|s| s.1 == signal);
            let cut = sweep.run(&tails, is_site);
            for &channel in &cut {
                let both = [Signal::Valid, Signal::Data].map(|signal| wires.wire(channel, signal));
                both.iter().for_each(|wire| sweep.is_cut[wire.index()] = true);
            }
            chosen.extend(cut);
        }
    }
    for channel in chosen {
        add_buffer(graph, channel, BufferKind::Pipe, 1, Purpose::MeetsPeriod);
    }
}

/// Puts a register on ready wherever it is needed: by choice in a stage that is there already,
/// then on a channel that `may_add` accepts, and there last on the many results of a fork.
pub fn cut_backward(
    graph: &mut Graph,
    timing: &Timing,
    period: f32,
    may_add: impl Fn(&Graph, ChannelId) -> bool,
) {
    let wires = &timing.wires;
    let mut sweep = Sweep::new(timing, period);
    let ready_of = |wire| wires.signal(wire).filter(|s| s.1 == Signal::Ready).map(|s| s.0);
    let feeds_stage = |channel| {
        matches!(&graph[graph.consumer(channel).node].op, Op::Buffer(buffer)
            if buffer.kind == BufferKind::Pipe && buffer.initial.is_empty()
                && buffer.purpose != Purpose::Written)
    };
    let is_single = |channel| !matches!(graph[graph.producer(channel).node].op, Op::Fork);
    let mut round = |is_open: &dyn Fn(ChannelId) -> bool| {
        let is_site = |wire| ready_of(wire).is_some_and(is_open);
        let tails = sweep.tails(is_site, |_| 0.0);
        sweep.run(&tails, is_site)
    };
    let stages = round(&feeds_stage);
    let mut others = round(&|channel| is_single(channel) && may_add(graph, channel));
    others.extend(round(&|channel| may_add(graph, channel)));
    for channel in others {
        add_buffer(graph, channel, BufferKind::Fifo, 1, Purpose::MeetsPeriod);
    }
    stages.into_iter().for_each(|channel| register_ready(graph, channel));
}

/// Gives a second slot to the first stage of the pipe that `channel` feeds.
fn register_ready(graph: &mut Graph, channel: ChannelId) {
    let node = graph.consumer(channel).node;
    let Op::Buffer(buffer) = graph.op_mut(node) else { return };
    if buffer.slots == 1 {
        buffer.kind = BufferKind::Seq;
    } else {
        buffer.slots -= 1;
        let first = Buffer::new(BufferKind::Seq, 1, buffer.purpose);
        graph.insert_after(channel, Op::Buffer(first));
    }
}

struct Sweep<'a> {
    timing: &'a Timing,
    /// The time that logic has, in ns.
    budget: f32,
    is_cut: Vec<bool>,
}

impl<'a> Sweep<'a> {
    fn new(timing: &'a Timing, period: f32) -> Self {
        let is_cut = vec![false; timing.order.len()];
        Self { timing, budget: period - TARGET.register, is_cut }
    }

    /// For each wire, the longest delay from it to a register or to the next site for one.
    /// `reserve` is the time to keep free behind a site.
    fn tails(&self, is_site: impl Fn(WireId) -> bool, reserve: impl Fn(WireId) -> f32) -> Vec<f32> {
        let paths = &self.timing.wires.paths;
        let mut tails = vec![0f32; paths.node_count()];
        let mut beyond = vec![0f32; paths.node_count()];
        for &wire in self.timing.order.iter().rev() {
            let onward =
                paths.edges(wire).map(|path| path.weight() + beyond[path.target().index()]);
            let tail = onward.fold(paths[wire].capture, f32::max);
            tails[wire.index()] = tail;
            let ends = self.is_cut[wire.index()] || is_site(wire);
            beyond[wire.index()] =
                if ends { reserve(wire).max(tail.min(cost::gate(3))) } else { tail };
        }
        tails
    }

    /// Cuts each site from which the next could not be reached in time, and returns the channels.
    fn run(&mut self, tails: &[f32], is_site: impl Fn(WireId) -> bool) -> Vec<ChannelId> {
        let paths = &self.timing.wires.paths;
        let mut arrival: Vec<f32> = paths.node_weights().map(|wire| wire.launch).collect();
        let mut cut = Vec::new();
        for &wire in &self.timing.order {
            let time = arrival[wire.index()];
            let is_late = time > LEAST_CUT && time + tails[wire.index()] > self.budget;
            if is_late && !self.is_cut[wire.index()] && is_site(wire) {
                self.is_cut[wire.index()] = true;
                cut.extend(paths[wire].channel);
            }
            let time = if self.is_cut[wire.index()] { 0.0 } else { time };
            for path in paths.edges(wire) {
                let next = &mut arrival[path.target().index()];
                *next = next.max(time + path.weight());
            }
        }
        cut
    }
}
