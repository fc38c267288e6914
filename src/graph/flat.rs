//! A design with its instances expanded, as the simulators see it.

use slotmap::SecondaryMap;
use smallvec::SmallVec;

use super::pipeline::{Ram, RamHome};
use super::{ChannelId, Design, Graph, Hierarchy, Node, NodeId, Op};
use crate::base::bits::Bits;
use crate::base::count;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::limits::SIMULATED_OPERATIONS;
use crate::base::types::{INDEX_WIDTH, Type};

/// Nodes, channels and scopes are known by position. An instance's ports have become `Branch`
/// nodes, so `Input` and `Output` are the top's, and an `Instance` is of a function with no graph.
pub struct Flat<'d> {
    pub design: &'d Design,
    /// The top first; a scope follows its parent.
    pub scopes: Vec<Scope>,
    pub nodes: Vec<FlatNode<'d>>,
    /// Each scope's channels stand together, in the order of the scopes.
    pub channels: Vec<FlatChannel<'d>>,
}

/// One copy of a function.
pub struct Scope {
    /// A position in `Design::functions`.
    pub function: usize,
    /// The enclosing scope, and the `Instance` node in it.
    pub parent: Option<(usize, NodeId)>,
}

pub struct FlatNode<'d> {
    pub op: &'d Op,
    pub span: Span,
    pub inputs: Links,
    pub outputs: Links,
}

/// Positions among a node's inputs and outputs.
pub struct Part {
    pub inputs: Links,
    pub outputs: Links,
}

type Links = SmallVec<[usize; 2]>;

pub struct FlatChannel<'d> {
    pub scope: usize,
    pub id: ChannelId,
    pub ty: &'d Type,
    pub name: Option<&'d str>,
    /// The place of the op that produces it.
    pub span: Span,
    pub producer: End,
    pub uses: SmallVec<[End; 1]>,
}

/// An input or an output of a node, by position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct End {
    pub node: usize,
    pub index: usize,
}

static WIRE: Op = Op::Branch;

impl<'d> Flat<'d> {
    /// Empty but for its first scope if `top` has no graph.
    pub fn of(design: &'d Design, top: usize) -> Result<Self, Diagnostic> {
        check_size(design, top)?;
        let scopes = vec![Scope { function: top, parent: None }];
        let mut flat = Self { design, scopes, nodes: Vec::new(), channels: Vec::new() };
        let mut instances = vec![None];
        for scope in 0.. {
            let Some(instance) = instances.get_mut(scope).map(Option::take) else { break };
            if let Some(graph) = design.functions[flat.scopes[scope].function].graph() {
                flat.expand(scope, graph, instance.as_ref(), &mut instances);
            }
        }
        flat.link();
        Ok(flat)
    }

    /// `instance` is the node that this scope stands for; `inner` gets one for each new scope.
    fn expand(
        &mut self,
        scope: usize,
        graph: &'d Graph,
        instance: Option<&FlatNode<'d>>,
        inner: &mut Vec<Option<FlatNode<'d>>>,
    ) {
        let mut positions = SecondaryMap::new();
        for (id, channel) in graph.channels() {
            positions.insert(id, self.channels.len());
            let (ty, name, span) = (&channel.ty, channel.name.as_deref(), graph.span_of(id));
            let (producer, uses) = Default::default();
            self.channels.push(FlatChannel { scope, id, ty, name, span, producer, uses });
        }
        let links = |ids: &[ChannelId]| ids.iter().map(|&id| positions[id]).collect();
        for (id, node) in graph.nodes() {
            let (inputs, outputs) = (links(node.inputs()), links(node.outputs()));
            let mut flat = FlatNode { op: &node.op, span: node.span, inputs, outputs };
            match (&node.op, instance) {
                (&Op::Instance { callee, .. }, _)
                    if self.design.functions[callee].graph().is_some() =>
                {
                    self.scopes.push(Scope { function: callee, parent: Some((scope, id)) });
                    inner.push(Some(flat));
                    continue;
                }
                (&Op::Input(param), Some(instance)) => {
                    flat.op = &WIRE;
                    flat.inputs.push(instance.inputs[param]);
                }
                (&Op::Output(output), Some(instance)) => {
                    flat.op = &WIRE;
                    flat.outputs.push(instance.outputs[output]);
                }
                _ => {}
            }
            self.nodes.push(flat);
        }
    }

    fn link(&mut self) {
        for (node, flat) in self.nodes.iter().enumerate() {
            for (index, &input) in flat.inputs.iter().enumerate() {
                self.channels[input].uses.push(End { node, index });
            }
            for (index, &output) in flat.outputs.iter().enumerate() {
                self.channels[output].producer = End { node, index };
            }
        }
    }

    pub fn producer(&self, channel: usize) -> &FlatNode<'d> {
        &self.nodes[self.channels[channel].producer.node]
    }

    /// The one user of a channel in a materialized design.
    pub fn consumer(&self, channel: usize) -> &FlatNode<'d> {
        &self.nodes[self.channels[channel].uses[0].node]
    }

    /// The `Instance` nodes from the top down to a scope, each with the function that holds it.
    pub fn path(&self, scope: usize) -> Vec<(usize, NodeId)> {
        let parent = |scope: usize| self.scopes[scope].parent;
        let upward = std::iter::successors(parent(scope), |&(outer, _)| parent(outer));
        let mut path: Vec<_> =
            upward.map(|(outer, node)| (self.scopes[outer].function, node)).collect();
        path.reverse();
        path
    }

    /// The channel for a message: its value's name, and its function unless that is the top.
    pub fn describe(&self, channel: usize) -> String {
        let FlatChannel { scope, name, .. } = self.channels[channel];
        let value = name.map_or("an unnamed value".into(), |name| format!("%{}", excerpt(name)));
        match scope {
            0 => value,
            _ => {
                let function = &self.design.functions[self.scopes[scope].function];
                format!("{value} in @{}", excerpt(&function.name))
            }
        }
    }

    /// The fault of a select or an address that is not below `bound` where `at` takes it.
    pub fn out_of_range(&self, at: End, value: &Bits, bound: u64) -> Diagnostic {
        let node = &self.nodes[at.node];
        if let Op::Mux = node.op {
            let inputs = count(bound as usize, "input");
            let message = format!("select {value} is out of range: the mux has {inputs}");
            return Diagnostic::error(node.span, message);
        }
        // The load or store says more than the memory does, and may lie behind buffers.
        let upstream = std::iter::successors(Some(self.producer(node.inputs[at.index])), |node| {
            matches!(node.op, Op::Buffer(_) | Op::Branch).then(|| self.producer(node.inputs[0]))
        });
        let access = upstream.take(self.nodes.len()).last().unwrap_or(node);
        address_fault(access.span, value, bound)
    }
}

pub fn address_fault(access: impl Into<Option<Span>>, address: &Bits, size: u64) -> Diagnostic {
    let elements = count(size as usize, "element");
    // An `index` or a pointer's offset with its top bit set has gone below zero.
    let address = match address.width() {
        INDEX_WIDTH => address.to_signed().to_string(),
        _ => address.to_string(),
    };
    Diagnostic::error(
        access,
        format!("address {address} is out of range: the memory has {elements}"),
    )
}

impl FlatNode<'_> {
    /// The pieces of the node that work independently. A load's data comes before its addresses,
    /// and a memory's loads before its stores.
    pub fn parts(&self) -> Vec<Part> {
        let part = |inputs: &[usize], outputs: &[usize]| Part {
            inputs: inputs.into(),
            outputs: outputs.into(),
        };
        if let Op::Load = self.op {
            let reply = self.inputs.len() - 2;
            let inputs = (0..reply).chain([reply + 1]).collect();
            let addresses = Part { inputs, outputs: (1..self.outputs.len()).collect() };
            return vec![part(&[reply], &[0]), addresses];
        }
        let Some(ports) = self.op.memory_ports() else {
            let (inputs, outputs) = (0..self.inputs.len(), 0..self.outputs.len());
            return vec![Part { inputs: inputs.collect(), outputs: outputs.collect() }];
        };
        let load = |i| part(&[ports.load_address(i)], &[ports.load_data(i), ports.load_done(i)]);
        let store =
            |i| part(&[ports.store_data(i), ports.store_address(i)], &[ports.store_done(i)]);
        (0..ports.loads).map(load).chain((0..ports.stores).map(store)).collect()
    }
}

/// Instances multiply, so the size is worked out before anything is expanded.
fn check_size(design: &Design, top: usize) -> Result<(), Diagnostic> {
    let mut sizes = vec![0usize; design.functions.len()];
    for function in Hierarchy::below(design, [top]).callees_first {
        let size = |(_, node): (NodeId, &Node)| match &node.op {
            Op::Buffer(buffer) => buffer.latency().max(buffer.slots / 64).max(1) as usize,
            Op::Memory(memory) => (memory.ty.words() / 64 + 1) as usize,
            Op::Pipeline(pipeline) => {
                let local = |ram: &&Ram| matches!(ram.home, RamHome::Local { .. });
                let words = |ram: &Ram| ram.words * u64::from(ram.width.div_ceil(64));
                let words: u64 = pipeline.rams.iter().filter(local).map(words).sum();
                pipeline.signals.len().div_ceil(8) + (words / 64) as usize
            }
            Op::Instance { callee, .. } => sizes[*callee].saturating_add(1),
            _ => 1,
        };
        sizes[function] =
            design.functions[function].nodes().map(size).fold(0, usize::saturating_add);
    }
    if sizes[top] <= SIMULATED_OPERATIONS {
        return Ok(());
    }
    Err(Diagnostic::error(
        design.functions[top].span,
        format!(
            "with its instances, buffers and memories expanded, the design has more than \
             {SIMULATED_OPERATIONS} ops, the most that can be simulated"
        ),
    ))
}
