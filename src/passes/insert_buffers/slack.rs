//! Slack matching: where routes of unequal latency meet, the shorter gets room for the tokens that
//! wait, so that only recurrences limit the rate.

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::visit::EdgeRef;

use crate::analysis::flow::{Link, Unit};
use crate::analysis::places::keeps_order;
use crate::analysis::throughput::{Passage, Throughput};
use crate::base::limits;
use crate::graph::{Buffer, BufferKind, Graph, Op, Purpose};

/// Registers are cheaper than a queue in LUT RAM up to this many stages, or this many bits.
const LONGEST_PIPE: u32 = 4;
const LARGEST_PIPE: u32 = 24;
/// What a stage's handshake costs, in bits of data.
const CONTROL_BITS: u64 = 2;

/// Takes no account of spare room in the buffers that are there, so some slack may be needless.
pub fn match_slack(graph: &mut Graph, callees: &[Passage]) {
    let throughput = Throughput::of(graph, callees);
    let mut schedule = Schedule::earliest(graph, &throughput);
    for _ in 0..2 {
        throughput.order.iter().rev().for_each(|&unit| schedule.slide(unit, Outgoing));
        throughput.order.iter().for_each(|&unit| schedule.slide(unit, Incoming));
    }
    let ordered = keeps_order(graph, &throughput);
    for link in throughput.flow.units.edge_indices() {
        let wait = schedule.wait(link);
        if schedule.costs[link.index()] > 0 && !ordered[link.index()] && wait > 0.01 {
            let channel = throughput.flow.channel(graph, link);
            let buffer = cheapest(wait, schedule.interval(link), graph[channel].ty.width());
            graph.insert_after(channel, Op::Buffer(buffer));
        }
    }
}

/// A buffer in which a token that comes every `interval` cycles can stay for `wait`.
fn cheapest(wait: f64, interval: f64, width: u32) -> Buffer {
    let held = ((wait / interval - 0.01).ceil() as u32).clamp(1, limits::BUFFER_SLOTS - 1);
    let (kind, slots) = if wait + 0.01 < held.into() {
        (BufferKind::Fifo, held + 1)
    } else if held <= LONGEST_PIPE || held.saturating_mul(width + 1) <= LARGEST_PIPE {
        (BufferKind::Pipe, held)
    } else {
        (BufferKind::Queue, held + 1)
    };
    Buffer::new(kind, slots, Purpose::Slack)
}

/// The cycle in which each unit fires.
struct Schedule<'a> {
    throughput: &'a Throughput,
    times: Vec<f64>,
    /// For each zone, the cycles for each token that its recurrences allow.
    intervals: Vec<f64>,
    /// For each link, the bits in one stage of slack; 0 where waiting slows nothing.
    costs: Vec<u64>,
}

impl<'a> Schedule<'a> {
    fn earliest(graph: &Graph, throughput: &'a Throughput) -> Self {
        let Throughput { flow, zones, .. } = throughput;
        let reconverging = zones.reconverging(flow);
        let cost = |link: Link| {
            let is_outer = zones.is_outer[zones.of_unit(flow.ends(link).1)];
            let bits = || u64::from(graph[flow.channel(graph, link)].ty.width()) + CONTROL_BITS;
            if reconverging[link.index()] && !is_outer { bits() } else { 0 }
        };
        let costs: Vec<u64> = flow.units.edge_indices().map(cost).collect();
        let solution = throughput.schedule(|link| costs[link.index()] > 0);
        let intervals = solution.limits.iter().map(|limit| limit.ratio).collect();
        Self { throughput, times: solution.times, intervals, costs }
    }

    fn interval(&self, link: Link) -> f64 {
        self.intervals[self.throughput.zones.of_unit(self.throughput.flow.ends(link).1)]
    }

    /// For how many cycles a token stands on the link.
    fn wait(&self, link: Link) -> f64 {
        let (from, to) = self.throughput.flow.ends(link);
        let transit = self.throughput.transits[link.index()];
        let gap = f64::from(transit.latency) - self.interval(link) * f64::from(transit.tokens);
        self.times[to.index()] - self.times[from.index()] - gap
    }

    /// Moves the unit as close to its neighbours on one side as it can go, unless the waits that
    /// this makes on its other side cost more.
    fn slide(&mut self, unit: Unit, toward: Direction) {
        let links = |side| self.throughput.flow.units.edges_directed(unit, side).map(|l| l.id());
        let cost = |side| links(side).map(|link| self.costs[link.index()]).sum::<u64>();
        let binding = links(toward).filter(|link| self.costs[link.index()] > 0);
        if let Some(room) = binding.map(|link| self.wait(link)).reduce(f64::min)
            && room > 0.0
            && cost(toward) >= cost(toward.opposite())
        {
            self.times[unit.index()] += if toward == Outgoing { room } else { -room };
        }
    }
}
