//! Longest combinational paths: within a function, and between its ports as an instance sees them.

use petgraph::Direction::Incoming;
use petgraph::visit::EdgeRef;

use super::cost::TARGET;
use super::paths::{self, Path, Pin, Signal};
use super::wires::{WireId, Wires};
use crate::graph::{Function, Graph, Op, ParamKind};

/// The most port wires that one wire is traced to before they are gathered at an inner pin.
const MOST_SOURCES: usize = 32;

/// The times of a function that has no combinational loop. Ports count as registers.
pub struct Timing {
    pub wires: Wires,
    order: Vec<WireId>,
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
    fn departure(&self) -> Vec<f32> {
        let paths = &self.wires.paths;
        let mut departure = vec![0f32; paths.node_count()];
        for &wire in self.order.iter().rev() {
            let onward = paths.edges(wire).map(|p| p.weight() + departure[p.target().index()]);
            departure[wire.index()] = onward.fold(paths[wire].capture, f32::max);
        }
        departure
    }

    /// The port wires that the function reads and those that it drives, as pins of an instance.
    fn port_pins(&self, graph: &Graph) -> (Vec<(WireId, Pin)>, Vec<(WireId, Pin)>) {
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

    fn port_to_port(&self, read: &[(WireId, Pin)], driven: &[(WireId, Pin)]) -> Vec<Path> {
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
