//! How many cycles a graph takes for each token, and what limits that.
//!
//! The model is a marked graph: every branch sends to both sides and every merge waits for both,
//! so the figures are those of the slower side. Each unit has two events, being offered its inputs
//! and being done with them. Tokens lead forward from offer to offer, and free slots lead back.

use petgraph::Direction::Incoming;
use petgraph::visit::EdgeRef;

use super::flow::{Flow, Link, Unit};
use super::loops::Loops;
use super::order::topological;
use super::ratio::{self, Arc, Solution};
use super::regions::Regions;
use crate::graph::{BufferKind, Graph, Op};

/// How tokens pass through a function, as an instance sees it.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    /// The cycle in which each input is taken and each output sent, in a run without waits.
    pub inputs: Vec<f32>,
    pub outputs: Vec<f32>,
    /// Cycles from one set of inputs to the next.
    pub interval: f32,
    /// Whether the time taken depends on the data.
    pub iterates: bool,
}

/// The latency and the room of the buffers on one link.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transit {
    pub latency: f32,
    /// Those there at the start, or left by the iteration before.
    pub tokens: f32,
    capacity: f32,
    /// Cycles until a freed slot can be filled.
    refill: f32,
}

/// The rate of a region or a loop, and the critical cycle that sets it.
#[derive(Clone, Debug)]
pub struct Rate {
    /// Cycles for each token.
    pub interval: f32,
    /// The units on the limiting cycle, in order; empty at a token a cycle.
    pub cycle: Vec<Unit>,
    /// Whether that cycle waits for a free slot, so that a larger buffer would help.
    pub lacks_room: bool,
}

pub struct Throughput {
    pub flow: Flow,
    pub loops: Loops,
    pub regions: Regions,
    /// The units, each after those that feed it within an iteration.
    pub order: Vec<Unit>,
    /// For each link.
    pub transits: Vec<Transit>,
    /// For each unit, the cycles between its firings when nothing holds it up.
    intervals: Vec<f32>,
}

impl Throughput {
    pub fn of(graph: &Graph, callees: &[Passage]) -> Self {
        let flow = Flow::of(graph);
        let loops = Loops::of(graph, &flow);
        let mut regions = Regions::of(graph, &flow, &loops);
        let order = topological(&flow.units, |link| !loops.is_back(link));
        let transits = transits(graph, callees, &flow, &loops);
        let mut intervals = Vec::with_capacity(order.len());
        for (&region, &node) in regions.region.iter().zip(flow.units.node_weights()) {
            let (interval, iterates) = pace(&graph[node].op, callees);
            regions.is_outer[region as usize] |= iterates;
            intervals.push(interval);
        }
        Self { flow, loops, regions, order, transits, intervals }
    }

    /// Each region's rate, with the buffers that are there.
    pub fn rates(&self) -> Vec<Rate> {
        let done = self.order.len() as u32;
        let mut arcs = self.forward_arcs(&self.transits, |link| self.single_rate_region(link));
        for &unit in self.order.iter().rev() {
            let (offer, group) = (unit.index() as u32, self.regions.region[unit.index()]);
            arcs.push(Arc { from: offer, to: done + offer, delay: 0.0, tokens: 0.0, group });
            for link in
                self.flow.units.edges(unit).filter(|l| self.regions.is_single_rate[l.id().index()])
            {
                let Transit { tokens, capacity, refill, .. } = self.transits[link.id().index()];
                let from = done + link.target().index() as u32;
                let tokens = capacity - tokens;
                arcs.push(Arc { from, to: done + offer, delay: refill, tokens, group });
            }
            arcs.push(Arc { from: done + offer, to: offer, delay: 1.0, tokens: 1.0, group });
        }
        self.limits(&arcs, 2 * self.order.len(), self.regions.is_outer.len())
    }

    /// The earliest time of each unit, and each region's rate, if no buffer were ever full. Only the
    /// links that `binds` accepts count, and they take as long as `transits` says.
    pub fn schedule(&self, transits: &[Transit], binds: impl Fn(Link) -> bool) -> Solution {
        let arcs = self.forward_arcs(transits, |l| self.single_rate_region(l).filter(|_| binds(l)));
        ratio::solve(self.order.len(), self.regions.is_outer.len(), &arcs)
    }

    /// The rate of each loop, when the loops inside it run once.
    pub fn loop_rates(&self, region_rates: &[Rate]) -> Vec<Rate> {
        let all = &self.loops.all;
        let region_of = |head| self.regions.of_unit(self.flow.unit(head));
        let mut rates: Vec<Rate> =
            all.iter().map(|l| region_rates[region_of(l.head)].clone()).collect();
        let depth_of = |id: u32| all[id as usize].depth;
        for depth in 0..all.iter().map(|found| found.depth).max().unwrap_or(0) {
            let at_depth = |unit| self.loops.around(unit).find(|&id| depth_of(id) == depth);
            let arcs = self.forward_arcs(&self.transits, |link| {
                let (from, to) = self.flow.ends(link);
                let id = at_depth(from).filter(|&id| at_depth(to) == Some(id))?;
                self.loops.closes[link.index()].is_none_or(|closed| closed == id).then_some(id)
            });
            for (rate, through) in
                rates.iter_mut().zip(self.limits(&arcs, self.order.len(), all.len()))
            {
                if through.interval > rate.interval {
                    *rate = through;
                }
            }
        }
        rates
    }

    /// Cycles from the inputs to the last output, when every loop runs once.
    pub fn latency(&self) -> f32 {
        let mut times = vec![0f32; self.order.len()];
        for &unit in &self.order {
            let links = self.flow.units.edges_directed(unit, Incoming);
            let forward = links.filter(|link| !self.loops.is_back(link.id()));
            let time =
                forward.map(|l| times[l.source().index()] + self.transits[l.id().index()].latency);
            times[unit.index()] = time.fold(0.0, f32::max);
        }
        times.into_iter().fold(0.0, f32::max)
    }

    pub fn passage(&self, graph: &Graph) -> Passage {
        let reconverging = self.regions.reconverging(&self.flow);
        let earliest = self.schedule(&self.transits, |link| reconverging[link.index()]);
        // Where there is only one route, nothing need wait on it.
        let mut times = vec![0f32; self.order.len()];
        for &(unit, link) in &self.regions.tree {
            let Some(link) = link else { continue };
            let (from, to) = self.flow.ends(link);
            let Transit { latency, tokens, .. } = self.transits[link.index()];
            let gap = match reconverging[link.index()] {
                true => (earliest.times[to.index()] - earliest.times[from.index()]) as f32,
                false => latency - tokens * earliest.limits[self.regions.of_unit(to)].ratio as f32,
            };
            times[unit.index()] =
                if unit == to { times[from.index()] + gap } else { times[to.index()] - gap };
        }
        let rates = self.rates();
        let mut passage = Passage { interval: 1.0, ..Passage::default() };
        for (id, node) in graph.nodes() {
            let (ports, position) = match node.op {
                Op::Input(position) => (&mut passage.inputs, position),
                Op::Output(position) => (&mut passage.outputs, position),
                _ => continue,
            };
            let unit = self.flow.unit(id);
            ports.resize(ports.len().max(position + 1), 0.0);
            ports[position] = times[unit.index()];
            passage.interval = passage.interval.max(rates[self.regions.of_unit(unit)].interval);
            passage.iterates |= self.regions.is_outer[self.regions.of_unit(unit)];
        }
        passage
    }

    fn single_rate_region(&self, link: Link) -> Option<u32> {
        let region = self.regions.region[self.flow.ends(link).1.index()];
        self.regions.is_single_rate[link.index()].then_some(region)
    }

    /// The arcs between offers, for the links to which `group` gives a group.
    fn forward_arcs(&self, transits: &[Transit], group: impl Fn(Link) -> Option<u32>) -> Vec<Arc> {
        let mut arcs = Vec::with_capacity(transits.len());
        for &unit in &self.order {
            let (to, interval) = (unit.index() as u32, self.intervals[unit.index()]);
            for link in self.flow.units.edges_directed(unit, Incoming) {
                let Some(group) = group(link.id()) else { continue };
                let Transit { latency, tokens, .. } = transits[link.id().index()];
                let from = link.source().index() as u32;
                arcs.push(Arc { from, to, delay: latency, tokens, group });
                if interval > 1.0 {
                    arcs.push(Arc { from: to, to, delay: interval, tokens: 1.0, group });
                }
            }
        }
        arcs
    }

    fn limits(&self, arcs: &[Arc], events: usize, groups: usize) -> Vec<Rate> {
        let units = self.order.len();
        let rate = |limit: ratio::Limit| {
            let events = limit.cycle.iter().map(|&arc| arcs[arc].to as usize);
            let mut cycle: Vec<Unit> = events.clone().map(|e| Unit::new(e % units)).collect();
            cycle.dedup();
            let lacks_room = events.clone().any(|event| event >= units);
            Rate { interval: limit.ratio as f32, cycle, lacks_room }
        };
        ratio::solve(events, groups, arcs).limits.into_iter().map(rate).collect()
    }
}

/// The cycles between an op's firings, and whether they depend on its data.
fn pace(op: &Op, callees: &[Passage]) -> (f32, bool) {
    match op {
        Op::Buffer(buffer) if buffer.kind == BufferKind::Queue && buffer.slots == 1 => (2.0, false),
        Op::Instance { callee, .. } => {
            (callees[*callee].interval.max(1.0), callees[*callee].iterates)
        }
        Op::Pipeline(pipeline) => {
            let loops = &pipeline.figures.loops;
            (loops.first().map_or(1, |calls| calls.interval.max(1)) as f32, loops.len() > 1)
        }
        _ => (1.0, false),
    }
}

fn transits(graph: &Graph, callees: &[Passage], flow: &Flow, loops: &Loops) -> Vec<Transit> {
    let into = |link| {
        let port = flow.port(link);
        transit(&graph[port.node].op, port.index as usize, callees)
    };
    let mut transits: Vec<Transit> = flow.units.edge_indices().map(into).collect();
    let instances = graph.nodes().filter_map(|(id, node)| match node.op {
        Op::Instance { callee, .. } => Some((id, &callees[callee])),
        _ => None,
    });
    // An instance moves as a whole: each port's events are shifted by its place in the passage.
    let mut shift = |link: Link, cycles: f32| {
        transits[link.index()].latency += cycles;
        transits[link.index()].refill -= cycles;
    };
    for (id, passage) in instances {
        for (input, &time) in (0..graph[id].inputs().len()).zip(&passage.inputs) {
            shift(flow.link(id, input), -time);
        }
        for (&output, &time) in graph[id].outputs().iter().zip(&passage.outputs) {
            for port in graph[output].uses() {
                shift(flow.link(port.node, port.index as usize), time);
            }
        }
    }
    for link in loops.all.iter().flat_map(|found| &found.back) {
        transits[link.index()].tokens = transits[link.index()].tokens.max(1.0);
    }
    transits
}

/// An op is timed at its outputs, so its own latency and room count towards the links into it.
fn transit(op: &Op, input: usize, callees: &[Passage]) -> Transit {
    let stages = |latency: f32| Transit {
        latency,
        capacity: latency / pace(op, callees).0,
        ..Transit::default()
    };
    match op {
        Op::Buffer(buffer) => Transit {
            latency: buffer.latency() as f32,
            tokens: buffer.initial.len() as f32,
            capacity: buffer.capacity() as f32,
            refill: match buffer.kind {
                BufferKind::Seq => buffer.slots as f32,
                BufferKind::Fifo | BufferKind::Queue => 1.0,
                BufferKind::Pipe => 0.0,
            },
        },
        Op::Memory(_) => stages(1.0),
        Op::ExtMemory { latency, .. } => stages(*latency as f32),
        Op::Pipeline(_) if op.before_bus().is_some_and(|(own, _)| input >= own) => {
            Transit::default()
        }
        Op::Pipeline(pipeline) if pipeline.faces_bus => stages(pipeline.figures.latency as f32),
        // A store to a RAM is done once it is issued.
        Op::Pipeline(_) if op.ext_memory().is_some_and(|(_, ports)| input < 2 * ports.stores) => {
            stages(1.0)
        }
        Op::Pipeline(pipeline) => stages(pipeline.figures.latency as f32),
        _ => Transit::default(),
    }
}
