//! Where tokens go: the graph with each op split into the units that fire on their own, such as
//! the ports of a memory.

use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use slotmap::SecondaryMap;

use crate::graph::{ChannelId, Graph, Node, NodeId, Op, Port};

pub type Unit = NodeIndex;
/// One use of a channel.
pub type Link = EdgeIndex;

pub struct Flow {
    /// A link's weight is the position of the input that it ends at.
    pub units: DiGraph<NodeId, u32>,
    first: SecondaryMap<NodeId, First>,
    /// For each link.
    channels: Vec<ChannelId>,
}

/// A node's units follow one another, and so do the links to its inputs.
#[derive(Clone, Copy)]
struct First {
    unit: u32,
    link: u32,
    is_only_unit: bool,
}

impl Flow {
    pub fn of(graph: &Graph) -> Self {
        let nodes = graph.nodes_in_source_order();
        let mut units = DiGraph::with_capacity(nodes.len(), graph.channels().len());
        let mut first = SecondaryMap::with_capacity(nodes.len());
        let mut channels = Vec::with_capacity(graph.channels().len());
        for &(id, node) in &nodes {
            let (unit, link) = (units.node_count() as u32, channels.len() as u32);
            first.insert(id, First { unit, link, is_only_unit: unit_count(node) == 1 });
            channels.extend(node.inputs());
            (0..unit_count(node)).for_each(|_| _ = units.add_node(id));
        }
        let mut flow = Self { units, first, channels };
        for &(id, node) in &nodes {
            for (input, &channel) in node.inputs().iter().enumerate() {
                let from = flow.unit_of_output(graph, graph.producer(channel));
                let to = Unit::new(flow.unit(id).index() + unit_of_input(node, input));
                flow.units.add_edge(from, to, input as u32);
            }
        }
        flow
    }

    /// The node's first unit, which for most is the only one.
    pub fn unit(&self, node: NodeId) -> Unit {
        Unit::new(self.first[node].unit as usize)
    }

    /// The link that ends at this input of `node`.
    pub fn link(&self, node: NodeId, input: usize) -> Link {
        Link::new(self.first[node].link as usize + input)
    }

    pub fn ends(&self, link: Link) -> (Unit, Unit) {
        let edge = &self.units.raw_edges()[link.index()];
        (edge.source(), edge.target())
    }

    pub fn other_end(&self, link: Link, unit: Unit) -> Unit {
        let (from, to) = self.ends(link);
        if unit == from { to } else { from }
    }

    /// The input that the link ends at.
    pub fn port(&self, link: Link) -> Port {
        Port { node: self.units[self.ends(link).1], index: self.units[link] }
    }

    pub fn channel(&self, link: Link) -> ChannelId {
        self.channels[link.index()]
    }

    fn unit_of_output(&self, graph: &Graph, port: Port) -> Unit {
        if self.first[port.node].is_only_unit {
            return self.unit(port.node);
        }
        let (node, output) = (&graph[port.node], port.index as usize);
        let offset = match node.op.memory_ports() {
            _ if node.op.before_bus().is_some_and(|(_, own)| output >= own) => unit_count(node) - 1,
            Some(ports) => output % (ports.loads + ports.stores),
            None => usize::from(matches!(node.op, Op::Load) && output == 0),
        };
        Unit::new(self.unit(port.node).index() + offset)
    }
}

/// A memory has a unit for each load, then for each store. A load has one for its addresses,
/// then one for its data. The end of a bus has two more: for what enters, and for what leaves.
fn unit_count(node: &Node) -> usize {
    match node.op.memory_ports() {
        ports if node.op.before_bus().is_some() => {
            ports.map_or(0, |own| own.loads + own.stores) + 2
        }
        Some(ports) => (ports.loads + ports.stores).max(1),
        None => 1 + usize::from(matches!(node.op, Op::Load)),
    }
}

fn unit_of_input(node: &Node, input: usize) -> usize {
    match node.op.memory_ports() {
        _ if node.op.before_bus().is_some_and(|(own, _)| input >= own) => unit_count(node) - 2,
        Some(ports) if input < 2 * ports.stores => ports.loads + input / 2,
        Some(ports) => input - 2 * ports.stores,
        None => usize::from(matches!(node.op, Op::Load) && input == node.inputs().len() - 2),
    }
}
