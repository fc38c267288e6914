//! Longest combinational paths: within a function, and between its ports as an instance sees them.

use petgraph::Direction::Incoming;
use petgraph::graph::EdgeReference;
use petgraph::visit::EdgeRef;

use super::order::topological;
use super::paths::{self, Path, Pin, Signal};
use super::wires::{WireId, Wires};
use crate::graph::pipeline::PathOp;
use crate::graph::{Design, Function, Graph, Hierarchy, NodeId, Op, ParamKind};
use crate::target::Target;

/// The most port wires that one wire is traced to before they are gathered at an inner pin.
const MOST_SOURCES: usize = 32;

/// A wire of a function, and the pin that it is on an instance.
type PortWire = (WireId, Pin);

/// The slowest path from a register to a register.
#[derive(Clone, Debug, Default)]
pub struct CriticalPath {
    /// The clock period that it allows, in ns.
    pub period: f32,
    /// The position in the design of the function that it lies in.
    pub function: usize,
    /// The ops on it, in order. An instance is one step, and a pipeline several of one node.
    pub steps: Vec<(NodeId, PathOp)>,
}

/// `design` is materialized. A function with a combinational loop is passed over.
pub fn critical_path(design: &Design, target: &Target) -> CriticalPath {
    let mut slowest = CriticalPath::default();
    let hierarchy = Hierarchy::of(design);
    let mut boundaries: Vec<_> = design.functions.iter().map(unknown_boundary).collect();
    for &function in &hierarchy.callees_first {
        let Some(graph) = design.functions[function].graph() else { continue };
        let Ok(timing) = Timing::of(Wires::of(graph, &boundaries, target)) else { continue };
        if hierarchy.is_called[function] {
            boundaries[function] = timing.boundary(graph);
        }
        let mut offer = |period: f32, steps: &dyn Fn() -> Vec<(NodeId, PathOp)>| {
            // A path that lies wholly inside an instance is reported from that function, where its
            // ops show.
            if period > slowest.period + 0.005 {
                slowest = CriticalPath { period, function, steps: steps() };
            }
        };
        for (id, node) in graph.nodes() {
            if let Op::Pipeline(pipeline) = &node.op {
                let steps = pipeline.figures.critical_path.iter().map(|step| (id, step.clone()));
                offer(pipeline.figures.period, &|| steps.clone().collect());
            }
        }
        if !super::holds_kernel(graph) {
            offer(timing.period(), &|| timing.slowest_steps(graph));
        }
    }
    slowest
}

/// The node as a step of a path, under the name of its first result.
pub fn step(graph: &Graph, node: NodeId, delay: f32) -> PathOp {
    let node = &graph[node];
    let name = node.outputs().first().and_then(|&output| graph[output].name.clone());
    PathOp { op: node.op.name(), name, span: node.span, delay }
}

/// A path from one wire to another through one op.
#[derive(Clone, Copy)]
pub struct Hop {
    pub from: WireId,
    pub to: WireId,
    pub delay: f32,
}

/// The times of a function that has no combinational loop. Ports count as registers.
pub struct Timing {
    pub wires: Wires,
    /// In topological order. Buffer placement spends most of its time in sweeps over these, so they
    /// lie in one array.
    pub hops: Vec<Hop>,
    /// When each wire settles, in ns after the registers do.
    arrival: Vec<f32>,
}

impl Timing {
    /// Gives the wires back if they hold a combinational loop.
    pub fn of(wires: Wires) -> Result<Self, Box<Wires>> {
        let hops = sorted_hops(&wires);
        if hops.len() < wires.paths.edge_count() {
            return Err(Box::new(wires));
        }
        let mut arrival = wires.launches.clone();
        for Hop { from, to, delay } in &hops {
            arrival[to.index()] = later(arrival[to.index()], arrival[from.index()] + delay);
        }
        Ok(Self { wires, hops, arrival })
    }

    /// The shortest clock period that the function's wires allow, in ns.
    pub fn period(&self) -> f32 {
        let finishes = self.wires.paths.node_indices().map(|wire| self.finish(wire));
        self.wires.target.register + finishes.fold(0.0, later)
    }

    fn finish(&self, wire: WireId) -> f32 {
        self.arrival[wire.index()] + self.wires.captures[wire.index()]
    }

    fn slowest_steps(&self, graph: &Graph) -> Vec<(NodeId, PathOp)> {
        let paths = &self.wires.paths;
        let last = paths.node_indices().max_by(|&a, &b| self.finish(a).total_cmp(&self.finish(b)));
        let before = |&wire: &WireId| {
            let mut leading = paths.edges_directed(wire, Incoming);
            let time = self.arrival[wire.index()];
            Some(leading.find(|p| self.arrival[p.source().index()] + p.weight() >= time)?.source())
        };
        let wires: Vec<WireId> = std::iter::successors(last, before).collect();
        let (mut steps, mut time) = (Vec::<(NodeId, PathOp)>::new(), 0.0);
        let mut add = |node: NodeId, until: f32| {
            let delay = until - std::mem::replace(&mut time, until);
            match steps.last_mut() {
                Some((last, step)) if *last == node => step.delay += delay,
                _ => steps.push((node, step(graph, node, delay))),
            }
        };
        for &wire in wires.iter().rev() {
            add(self.wires.driver(graph, wire), self.arrival[wire.index()]);
        }
        if let Some(last) = last {
            add(self.wires.reader(graph, last), self.finish(last));
        }
        steps
    }

    /// The paths between the ports of `graph`, which is the body of an instance.
    pub fn boundary(&self, graph: &Graph) -> Vec<Path> {
        let (read, driven) = self.port_pins(graph);
        let departure = self.departure();
        let mut found = self.port_to_port(&read, &driven);
        let to_register =
            read.iter().map(|&(wire, from)| (from, Pin::Register, departure[wire.index()]));
        let from_register =
            driven.iter().map(|&(wire, to)| (Pin::Register, to, self.arrival[wire.index()]));
        let registered = to_register.chain(from_register);
        found.extend(registered.map(|(from, to, delay)| Path { from, to, delay }));
        found
    }

    /// For each wire, the longest delay from it to a register.
    pub fn departure(&self) -> Vec<f32> {
        let mut departure = self.wires.captures.clone();
        for Hop { from, to, delay } in self.hops.iter().rev() {
            departure[from.index()] = later(departure[from.index()], delay + departure[to.index()]);
        }
        departure
    }

    /// The port wires that the function reads and those that it drives, as pins of an instance.
    fn port_pins(&self, graph: &Graph) -> (Vec<PortWire>, Vec<PortWire>) {
        let (mut read, mut driven) = (Vec::new(), Vec::new());
        for (_, node) in graph.nodes() {
            for signal in [Signal::Valid, Signal::Data, Signal::Ready] {
                let (channel, pin) = match node.op {
                    Op::Input(i) => (node.outputs()[0], Pin::In(i, signal)),
                    Op::Output(i) => (node.inputs()[0], Pin::Out(i, signal)),
                    _ => break,
                };
                let is_read = matches!(node.op, Op::Input(_)) != (signal == Signal::Ready);
                let list = if is_read { &mut read } else { &mut driven };
                list.push((self.wires.wire(channel, signal), pin));
            }
        }
        (read, driven)
    }

    fn port_to_port(&self, read: &[PortWire], driven: &[PortWire]) -> Vec<Path> {
        let paths = &self.wires.paths;
        let mut leads_out = vec![false; paths.node_count()];
        driven.iter().for_each(|(wire, _)| leads_out[wire.index()] = true);
        for hop in self.hops.iter().rev() {
            leads_out[hop.from.index()] |= leads_out[hop.to.index()];
        }
        let mut sources: Vec<Vec<(Pin, f32)>> = vec![Vec::new(); paths.node_count()];
        read.iter().for_each(|&(wire, pin)| sources[wire.index()].push((pin, 0.0)));
        let (mut found, mut inner) = (Vec::new(), (0..).map(Pin::Inner));
        for wire in topological(paths, |_| true).into_iter().filter(|wire| leads_out[wire.index()])
        {
            let mut own = std::mem::take(&mut sources[wire.index()]);
            for path in paths.edges_directed(wire, Incoming) {
                for &(pin, delay) in &sources[path.source().index()] {
                    let delay = delay + path.weight();
                    match own.iter_mut().find(|(known, _)| *known == pin) {
                        Some((_, longest)) => *longest = longest.max(delay),
                        None => own.push((pin, delay)),
                    }
                }
                if own.len() > MOST_SOURCES
                    && let Some(to) = inner.next()
                {
                    found.extend(own.drain(..).map(|(from, delay)| Path { from, to, delay }));
                    own.push((to, 0.0));
                }
            }
            sources[wire.index()] = own;
        }
        for &(wire, to) in driven {
            found.extend(sources[wire.index()].iter().map(|&(from, delay)| Path {
                from,
                to,
                delay,
            }));
        }
        found
    }
}

/// Leaves out the paths on a combinational loop or behind one.
fn sorted_hops(wires: &Wires) -> Vec<Hop> {
    let paths = &wires.paths;
    let mut waiting = vec![0u32; wires.count()];
    paths.raw_edges().iter().for_each(|path| waiting[path.target().index()] += 1);
    let hop = |path: EdgeReference<f32>| Hop {
        from: path.source(),
        to: path.target(),
        delay: *path.weight(),
    };
    let mut hops = Vec::with_capacity(paths.edge_count());
    let mut is_taken = |hop: &Hop| {
        let is_free = waiting[hop.from.index()] == 0;
        if is_free {
            hops.push(*hop);
            waiting[hop.to.index()] -= 1;
        }
        is_free
    };
    // Valid and data mostly run with the source and ready against it, so two scans take nearly
    // all, and in the order in which they lie in memory.
    let mut rest: Vec<Hop> = paths.edge_references().map(hop).filter(|h| !is_taken(h)).collect();
    rest.reverse();
    rest.retain(|hop| !is_taken(hop));
    let mut next = hops.len();
    hops.extend(rest.into_iter().filter(|hop| waiting[hop.from.index()] == 0));
    while let Some(&Hop { to, .. }) = hops.get(next) {
        next += 1;
        waiting[to.index()] -= 1;
        if waiting[to.index()] == 0 {
            hops.extend(paths.edges(to).map(hop));
        }
    }
    hops
}

/// `f32::max` takes several instructions more, for the sake of NaN, which no time is.
pub fn later(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The paths through a function that has no graph.
pub fn unknown_boundary(function: &Function) -> Vec<Path> {
    let channels = function.params.iter().filter(|p| matches!(p.kind, ParamKind::Channel(_)));
    paths::of_outside_module(channels.count(), function.outputs.len())
}
