//! Cuts combinational paths that are longer than the clock period, each as late as it can be.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use slotmap::SecondaryMap;

use super::add_buffer;
use crate::analysis::paths::Signal;
use crate::analysis::register_cost::RegisterCost;
use crate::analysis::timing::{Hop, Timing, later};
use crate::analysis::wires::Wires;
use crate::graph::{Buffer, BufferKind, ChannelId, Graph, Op, Purpose};
use crate::target::Target;

/// A register this soon after another, in ns, gains less than its own logic costs.
const LEAST_CUT: f32 = 0.9;

/// The shortest period that cuts on the channels that `may_cut` accepts could reach.
pub fn shortest_period(timing: &Timing, may_cut: impl Fn(ChannelId) -> bool) -> f32 {
    let target = &timing.wires.target;
    let sites = timing.wires.marked(|channel, signal| signal == Signal::Ready || may_cut(channel));
    let tails = Sweep::new(timing, 0.0).tails(&sites, |_| 0.0);
    let span = |((launch, tail), is_site): ((&f32, f32), bool)| match is_site {
        true => later(launch + tail.min(set_up(target)), tail),
        false => launch + tail,
    };
    let spans = timing.wires.launches.iter().zip(tails).zip(sites).map(span);
    target.register + spans.fold(0.0, later)
}

/// The setup time of an added register and its logic, in ns.
fn set_up(target: &Target) -> f32 {
    target.gate_delay(3)
}

/// The ns that the logic behind a channel leaves for what comes before it, since the last register.
#[derive(Clone, Copy)]
pub struct Room {
    pub valid: f32,
    pub data: f32,
}

impl Room {
    pub const AMPLE: Self = Self { valid: f32::INFINITY, data: f32::INFINITY };

    pub fn least(self, other: Self) -> Self {
        Self { valid: self.valid.min(other.valid), data: self.data.min(other.data) }
    }

    pub fn is_short(self) -> bool {
        self.valid < 0.0 || self.data < 0.0
    }
}

/// The channels whose valid and data need a register.
pub struct ForwardCuts<'a> {
    sweep: Sweep<'a>,
    tails: Vec<f32>,
}

impl<'a> ForwardCuts<'a> {
    /// Cuts only channels whose register costs at most `worst`. Valid and data leave up to
    /// `ready_share` of the period for the readies that depend on them.
    pub fn of(
        timing: &'a Timing,
        period: f32,
        register_costs: &SecondaryMap<ChannelId, RegisterCost>,
        worst: RegisterCost,
        ready_share: impl Fn(ChannelId) -> f32,
    ) -> Self {
        let wires = &timing.wires;
        let mut sweep = Sweep::new(timing, period);
        let readies = wires.marked(|_, signal| signal == Signal::Ready);
        let mut reserves = timing.departure();
        for (wire, reserve) in wires.paths.node_indices().zip(&mut reserves) {
            *reserve = match wires.signal(wire) {
                Some((channel, Signal::Ready)) => reserve.min(ready_share(channel) * sweep.budget),
                _ => 0.0,
            };
        }
        let rounds =
            [RegisterCost::Free, RegisterCost::OneCycle].into_iter().filter(|&cost| cost <= worst);
        for cost in rounds.filter(|cost| register_costs.values().any(|own| own == cost)) {
            let ends =
                wires.marked(|c, signal| signal == Signal::Ready || register_costs[c] <= cost);
            let tails = sweep.tails(&ends, |wire| reserves[wire]);
            // Data first: its cuts shorten the paths of valid too.
            for cut in [Signal::Data, Signal::Valid] {
                let sites = wires.marked(|c, signal| signal == cut && register_costs[c] <= cost);
                for channel in sweep.run(&tails, &sites) {
                    for signal in [Signal::Valid, Signal::Data] {
                        sweep.is_cut[wires.wire(channel, signal).index()] = true;
                    }
                }
            }
        }
        let tails = sweep.tails(&readies, |wire| reserves[wire]);
        Self { sweep, tails }
    }

    pub fn contains(&self, channel: ChannelId) -> bool {
        self.sweep.is_cut[self.sweep.wires.wire(channel, Signal::Valid).index()]
    }

    pub fn room(&self, channel: ChannelId) -> Room {
        let tail = |signal| self.tails[self.sweep.wires.wire(channel, signal).index()];
        let budget = self.sweep.budget;
        Room { valid: budget - tail(Signal::Valid), data: budget - tail(Signal::Data) }
    }
}

/// Registers ready wherever its path is too long. It prefers a stage that is there already, then a
/// channel that `may_add` accepts, and last the many results of a fork. Such a buffer adds delay to
/// the data, so unless `insists` it is left out where that delay would be the worse.
pub fn cut_backward(
    graph: &mut Graph,
    timing: &Timing,
    period: f32,
    insists: bool,
    may_add: impl Fn(ChannelId) -> bool,
) {
    let wires = &timing.wires;
    let mut sweep = Sweep::new(timing, period);
    let feeds_stage = |channel| {
        matches!(&graph[graph.consumer(channel).node].op, Op::Buffer(buffer)
            if buffer.kind == BufferKind::Pipe && buffer.initial.is_empty()
                && buffer.purpose != Purpose::Written)
    };
    let stages = sweep.cut_readies(feeds_stage);
    let (arrival, departure) = sweep.keep_late_hops();
    let budget = sweep.budget;
    let data_time = |channel: ChannelId| {
        let data = wires.wire(channel, Signal::Data).index();
        let chosen = later(arrival[data], wires.target.fanout_delay(graph[channel].ty.width()));
        chosen + wires.target.lut + departure[data]
    };
    let ready_time = |channel, arrival: &[f32], departure: &[f32]| {
        let ready = wires.wire(channel, Signal::Ready).index();
        arrival[ready] + departure[ready]
    };
    let is_harmless = |channel| {
        ready_time(channel, &arrival, &departure) > budget
            && may_add(channel)
            && data_time(channel) <= budget
    };
    let is_single = |channel| !matches!(graph.definition(channel).op, Op::Fork);
    let mut others = sweep.cut_readies(|channel| is_harmless(channel) && is_single(channel));
    others.extend(sweep.cut_readies(is_harmless));
    let (arrival, departure) = sweep.keep_late_hops();
    others.extend(sweep.cut_readies(|channel| {
        let time = ready_time(channel, &arrival, &departure);
        time > budget && may_add(channel) && (insists || data_time(channel) < time)
    }));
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
    wires: &'a Wires,
    hops: Cow<'a, [Hop]>,
    /// The time that logic has, in ns.
    budget: f32,
    is_cut: Vec<bool>,
}

impl<'a> Sweep<'a> {
    fn new(timing: &'a Timing, period: f32) -> Self {
        let is_cut = vec![false; timing.wires.count()];
        let (wires, hops) = (&timing.wires, Cow::from(&timing.hops));
        Self { wires, hops, budget: period - wires.target.register, is_cut }
    }

    fn cut_readies(&mut self, is_site: impl Fn(ChannelId) -> bool) -> Vec<ChannelId> {
        let sites = self.wires.marked(|c, signal| signal == Signal::Ready && is_site(c));
        match sites.contains(&true) {
            true => self.run(&self.tails(&sites, |_| 0.0), &sites),
            false => Vec::new(),
        }
    }

    /// Keeps only the hops on paths that are still too long. Returns the delays to and from each wire.
    fn keep_late_hops(&mut self) -> (Vec<f32>, Vec<f32>) {
        let arrival = self.arrivals(|_, _| false);
        let departure = self.tails(&self.is_cut, |_| 0.0);
        let is_late = |Hop { from, to, delay }: &&Hop| {
            let start = if self.is_cut[from.index()] { 0.0 } else { arrival[from.index()] };
            start + delay + departure[to.index()] > self.budget
        };
        self.hops = self.hops.iter().filter(is_late).copied().collect();
        (arrival, departure)
    }

    /// When each wire settles, if those that `is_late` accepts with their times are cut too.
    fn arrivals(&self, is_late: impl Fn(usize, f32) -> bool) -> Vec<f32> {
        let mut arrival = self.wires.launches.clone();
        for Hop { from, to, delay } in self.hops.iter() {
            let (from, to, time) = (from.index(), to.index(), arrival[from.index()]);
            let time = select_unpredictable(self.is_cut[from] | is_late(from, time), 0.0, time);
            arrival[to] = later(arrival[to], time + delay);
        }
        arrival
    }

    /// For each wire, the longest delay from it to a register or to the next of the `sites` for
    /// one. `reserve` is the time to keep free behind a site.
    fn tails(&self, sites: &[bool], reserve: impl Fn(usize) -> f32) -> Vec<f32> {
        let mut tails = self.wires.captures.clone();
        let set_up = set_up(&self.wires.target);
        for Hop { from, to, delay } in self.hops.iter().rev() {
            let (from, to) = (from.index(), to.index());
            let to_register =
                later(reserve(to), if tails[to] < set_up { tails[to] } else { set_up });
            let beyond = select_unpredictable(self.is_cut[to] | sites[to], to_register, tails[to]);
            tails[from] = later(tails[from], delay + beyond);
        }
        tails
    }

    /// Cuts each site from which the next could not be reached in time, and returns the channels.
    fn run(&mut self, tails: &[f32], sites: &[bool]) -> Vec<ChannelId> {
        let wires = self.wires;
        let is_late = |wire: usize, time: f32| {
            sites[wire] & (time > LEAST_CUT) & (time + tails[wire] > self.budget)
        };
        let arrival = self.arrivals(is_late);
        let mut cut = Vec::new();
        for wire in wires.paths.node_indices().filter(|w| is_late(w.index(), arrival[w.index()])) {
            if !std::mem::replace(&mut self.is_cut[wire.index()], true) {
                cut.extend(wires.signal(wire).map(|(channel, _)| channel));
            }
        }
        cut
    }
}
