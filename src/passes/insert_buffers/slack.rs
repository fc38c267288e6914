//! Slack matching: where routes of unequal latency meet, the shorter gets room for the tokens that
//! wait, so that only recurrences limit the rate.

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::visit::EdgeRef;

use crate::analysis::flow::{Link, Unit};
use crate::analysis::throughput::{Throughput, Transit};
use crate::graph::Graph;

/// What a stage's handshake costs, in bits of data.
const CONTROL_BITS: u64 = 2;

/// The cycle in which each unit fires. It takes no account of spare room in the buffers that are
/// there, so some waits may need no slack.
pub struct Schedule<'a> {
    throughput: &'a Throughput,
    transits: Vec<Transit>,
    times: Vec<f64>,
    /// For each region, the cycles for each token that its recurrences allow.
    intervals: Vec<f64>,
    /// For each link, the bits in one stage of slack; 0 where waiting slows nothing.
    costs: Vec<u64>,
}

impl<'a> Schedule<'a> {
    /// Once a register is added to each link that `is_cut`.
    pub fn of(graph: &Graph, throughput: &'a Throughput, is_cut: impl Fn(Link) -> bool) -> Self {
        let mut transits = throughput.transits.clone();
        for link in throughput.flow.units.edge_indices().filter(|&link| is_cut(link)) {
            transits[link.index()].latency += 1.0;
        }
        let mut schedule = Self::earliest(graph, throughput, transits);
        for _ in 0..2 {
            throughput.order.iter().rev().for_each(|&unit| schedule.slide(unit, Outgoing));
            throughput.order.iter().for_each(|&unit| schedule.slide(unit, Incoming));
        }
        schedule
    }

    /// The cycles for which a token must be stored on the link, if it is not to slow others.
    pub fn slack(&self, link: Link) -> f64 {
        if self.costs[link.index()] > 0 { self.wait(link) } else { 0.0 }
    }

    fn earliest(graph: &Graph, throughput: &'a Throughput, transits: Vec<Transit>) -> Self {
        let Throughput { flow, regions, .. } = throughput;
        let reconverging = regions.reconverging(flow);
        let cost = |link: Link| {
            let is_outer = regions.is_outer[regions.of_unit(flow.ends(link).1)];
            let bits = || u64::from(graph[flow.channel(link)].ty.width()) + CONTROL_BITS;
            if reconverging[link.index()] && !is_outer { bits() } else { 0 }
        };
        let costs: Vec<u64> = flow.units.edge_indices().map(cost).collect();
        let solution = throughput.schedule(&transits, |link| costs[link.index()] > 0);
        let intervals = solution.limits.iter().map(|limit| limit.ratio).collect();
        Self { throughput, transits, times: solution.times, intervals, costs }
    }

    pub fn interval(&self, link: Link) -> f64 {
        self.intervals[self.throughput.regions.of_unit(self.throughput.flow.ends(link).1)]
    }

    /// For how many cycles a token stands on the link.
    fn wait(&self, link: Link) -> f64 {
        let (from, to) = self.throughput.flow.ends(link);
        let transit = self.transits[link.index()];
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
