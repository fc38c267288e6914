//! Longest combinational paths: within a function, and between its ports as an instance sees them.

use petgraph::Direction::Incoming;
use petgraph::visit::EdgeRef;

use super::cost::TARGET;
use super::order::Hierarchy;
use super::paths::{self, Path, Pin, Signal};
use super::wires::{WireId, Wires};
use crate::graph::pipeline::Step;
use crate::graph::{Design, Function, Graph, NodeId, Op, ParamKind};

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
    pub steps: Vec<(NodeId, Step)>,
}

/// `design` is materialized. A function with a combinational loop is passed over.
pub fn critical_path(design: &Design) -> CriticalPath {
    let mut slowest = CriticalPath::default();
    let hierarchy = Hierarchy::of(design);
    let mut boundaries: Vec<_> = design.functions.iter().map(unknown_boundary).collect();
    for &function in &hierarchy.callees_first {
        let Some(graph) = design.functions[function].graph() else { continue };
        let Ok(timing) = Timing::of(Wires::of(graph, &boundaries)) else { continue };
        if hierarchy.is_called[function] {
            boundaries[function] = timing.boundary(graph);
        }
        let mut offer = |period: f32, steps: &dyn Fn() -> Vec<(NodeId, Step)>| {
            // A path that only repeats one inside an instance says less than that one.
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
pub fn step(graph: &Graph, node: NodeId, delay: f32) -> Step {
    let node = &graph[node];
    let name = node.outputs().first().and_then(|&output| graph[output].name.clone());
    Step { op: node.op.name(), name, span: node.span, delay }
}

/// The times of a function that has no combinational loop. Ports count as registers.
pub struct Timing {
    pub wires: Wires,
    pub order: Vec<WireId>,
    /// When each wire settles, in ns after the registers do.
    arrival: Vec<f32>,
}

impl Timing {
    /// Gives the wires back if they hold a combinational loop.
    pub fn of(wires: Wires) -> Result<Self, Box<Wires>> {
        let Some(order) = wires.order() else { return Err(Box::new(wires)) };
        let mut arrival: Vec<f32> = wires.paths.node_weights().map(|wire| wire.launch).collect();
        for &wire in &order {
            for path in wires.paths.edges(wire) {
                let time = arrival[wire.index()] + path.weight();
                arrival[path.target().index()] = arrival[path.target().index()].max(time);
            }
        }
        Ok(Self { wires, order, arrival })
    }

    /// The shortest clock period that the function's wires allow, in ns.
    pub fn period(&self) -> f32 {
        TARGET.register + self.order.iter().map(|&wire| self.finish(wire)).fold(0.0, f32::max)
    }

    fn finish(&self, wire: WireId) -> f32 {
        self.arrival[wire.index()] + self.wires.paths[wire].capture
    }

    fn slowest_steps(&self, graph: &Graph) -> Vec<(NodeId, Step)> {
        let paths = &self.wires.paths;
        let last =
            self.order.iter().copied().max_by(|&a, &b| self.finish(a).total_cmp(&self.finish(b)));
        let before = |&wire: &WireId| {
            let mut leading = paths.edges_directed(wire, Incoming);
            let time = self.arrival[wire.index()];
            Some(leading.find(|p| self.arrival[p.source().index()] + p.weight() >= time)?.source())
        };
        let wires: Vec<WireId> = std::iter::successors(last, before).collect();
        let (mut steps, mut time) = (Vec::<(NodeId, Step)>::new(), 0.0);
        let mut add = |node: NodeId, until: f32| {
            let delay = until - std::mem::replace(&mut time, until);
            match steps.last_mut() {
                Some((last, step)) if *last == node => step.delay += delay,
                _ => steps.push((node, step(graph, node, delay))),
            }
        };
        wires.iter().rev().for_each(|&wire| add(paths[wire].driver, self.arrival[wire.index()]));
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
        let paths = &self.wires.paths;
        let mut departure = vec![0f32; paths.node_count()];
        for &wire in self.order.iter().rev() {
            let onward = paths.edges(wire).map(|p| p.weight() + departure[p.target().index()]);
            departure[wire.index()] = onward.fold(paths[wire].capture, f32::max);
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
        for &wire in self.order.iter().rev() {
            leads_out[wire.index()] |= paths.neighbors(wire).any(|next| leads_out[next.index()]);
        }
        let mut sources: Vec<Vec<(Pin, f32)>> = vec![Vec::new(); paths.node_count()];
        read.iter().for_each(|&(wire, pin)| sources[wire.index()].push((pin, 0.0)));
        let (mut found, mut inner) = (Vec::new(), (0..).map(Pin::Inner));
        for &wire in self.order.iter().filter(|wire| leads_out[wire.index()]) {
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

/// The paths through a function that has no graph.
pub fn unknown_boundary(function: &Function) -> Vec<Path> {
    let channels = function.params.iter().filter(|p| matches!(p.kind, ParamKind::Channel(_)));
    paths::of_outside_module(channels.count(), function.outputs.len())
}
